"""Formulas with a bar in them: a random intercept, or a list of instruments."""

from itertools import dropwhile
from typing import Any

from regbook.formula.damage import refuse_two_spellings
from regbook.formula.designs import Design, with_companion
from regbook.formula.table import Table
from regbook.formula.tokens import Token, quote, tokenize

_ONE_INTERCEPT = 'Add one random intercept, as in "y ~ x + (1 | group)"'
_INSTRUMENTS = 'Put the instruments after one bar, as in "y ~ x + control | instrument + control"'


def has_groups(formula: str) -> bool:
    """Say whether a formula has a term such as (1 | group)."""
    return bool(_bars(_right_side(formula), depth=1))


def has_instruments(formula: str) -> bool:
    """Say whether a formula has the form "y ~ x | z"."""
    return bool(_bars(_right_side(formula), depth=0))


def with_groups(formula: str, data: Any) -> Design:
    """Read "y ~ x + (1 | group)": return the fixed part, with the groups as its `companion`.

    A `.` does not take in the groups.
    """
    tokens = _tokens(formula)
    bars = _bars(tokens, depth=1)
    if len(bars) != 1:
        raise ValueError(f"{_ONE_INTERCEPT}; {formula!r} has {len(bars)}.")
    start, end = bars[0] - 2, bars[0] + 3
    shape = ["name" if token.kind == "column" else token.text for token in tokens]
    before, term, after = shape[start - 1 : start], shape[start:end], shape[end : end + 1]
    stands_alone = before in (["~"], ["+"]) and after in ([], ["+"], ["-"])
    if term != ["(", "1", "|", "name", ")"] or not stands_alone:
        raise ValueError(
            f"{_ONE_INTERCEPT}, where group is a column; got {formula!r}. For random slopes or "
            "nested groups, use statsmodels' MixedLM."
        )
    group = tokens[end - 2].text
    edits = [(t.start, t.end, f"(. - {quote(group)})") for t in tokens if t.kind == "dot"]
    if before == ["~"]:
        edits.append((tokens[start].start, tokens[end - 1].end, "1"))
    else:
        edits.append((tokens[start - 1].start, tokens[end - 1].end, ""))
    fixed = formula
    for first, last, text in sorted(edits, reverse=True):
        fixed = fixed[:first] + text + fixed[last:]
    rows = with_companion(fixed, f"~ factor({quote(group)})", data)
    if not rows.is_part:
        refuse_two_spellings(Table(data)[group], rows.companion.variables.iloc[:, 0].array)
    return rows.written_as(formula, f" + (1 | {quote(group)})")


def with_instruments(formula: str, data: Any) -> Design:
    """Read "y ~ x | z": return the model, with the instruments as its `companion`."""
    tokens = _tokens(formula)
    bars = _bars(tokens, depth=0)
    if len(bars) != 1 or bars[0] == len(tokens) - 1:
        raise ValueError(f"{_INSTRUMENTS}; got {formula!r}.")
    if any(token.kind == "dot" for token in tokens[bars[0] :]):
        raise ValueError(f'Name each instrument in {formula!r}; "." cannot stand for them.')
    bar = tokens[bars[0]]
    instruments = formula[bar.end :].strip()
    model = with_companion(formula[: bar.start], f"~ {instruments}", data)
    if model.companion and model.formula.response in model.companion.formula.predictors:
        raise ValueError(f"The response, {model.y.name!r}, cannot be an instrument. Leave it out.")
    return model.written_as(formula, f" | {instruments}")


def _tokens(formula: str) -> list[Token]:
    if not isinstance(formula, str):
        raise TypeError(f"The formula comes first and is text; got {type(formula).__name__}.")
    return tokenize(formula)


def _right_side(formula: str) -> list[Token]:
    """Skip the response, in which a bar means "or"."""
    return list(dropwhile(lambda token: token[:2] != ("symbol", "~"), _tokens(formula)))


def _bars(tokens: list[Token], depth: int) -> list[int]:
    """Find the bars inside `depth` brackets. One inside a call, such as I(a | b), means "or"."""
    places, in_call = [], list[bool]()
    for place, token in enumerate(tokens):
        symbol = token.text if token.kind == "symbol" else ""
        if symbol == "(":
            in_call.append(tokens[place - 1].kind == "function")
        elif symbol == ")":
            del in_call[-1:]
        elif symbol == "|" and len(in_call) == depth and not any(in_call):
            places.append(place)
    return places
