"""Showing users' text, such as a column's name, as itself."""

import html


def literal(text: object) -> str:
    """Return text that matplotlib draws as it is: no mathematics, and not hidden from a legend."""
    return str(text).replace("$", r"\$").replace("_", "\u200b_", str(text).startswith("_"))


def plain_html(text: object) -> str:
    """Return HTML that shows the text, and that MathJax leaves alone."""
    return f'<span class="tex2jax_ignore mathjax_ignore">{html.escape(str(text))}</span>'


def probability_of(response: object, outcome: object) -> str:
    """Write P(y = yes), or just P(y > 3) for a response that is itself a condition."""
    return f"P({response})" if str(outcome) == "True" else f"P({response} = {outcome})"
