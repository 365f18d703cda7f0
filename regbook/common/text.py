"""Showing users' text, such as a column's name, as itself."""

import html
from collections.abc import Iterable


def literal(text: object) -> str:
    """Return text that matplotlib draws as it is: no mathematics, and not hidden from a legend."""
    escaped = str(text).replace("$", r"\$")
    return f"\u200b{escaped}" if escaped.startswith("_") else escaped


def some_of(words: Iterable[str], most: int) -> str:
    """List the first `most` words, with dots if there are more."""
    listed = list(words)
    return ", ".join(listed if len(listed) <= most else [*listed[:most], "..."])


def plain_html(text: object) -> str:
    """Return HTML that shows the text, and that MathJax leaves alone."""
    return f'<span class="tex2jax_ignore mathjax_ignore">{html.escape(str(text))}</span>'


def probability_of(response: object, outcome: object) -> str:
    """Write P(y = yes), or just P(y > 3) for a response that is itself a condition."""
    return f"P({response})" if str(outcome) == "True" else f"P({response} = {outcome})"


def printable(text: str) -> str:
    """Spell out line breaks and other characters that a terminal would act on."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
