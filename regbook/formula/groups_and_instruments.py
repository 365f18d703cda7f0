"""Formulas with a bar in them: random effects, or a list of instruments."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, dropwhile
from typing import Any, NamedTuple

from regbook.formula.damage import refuse_two_spellings
from regbook.formula.designs import Design, require_shape, with_companion
from regbook.formula.expressions import Expression
from regbook.formula.functions import FACTOR_FUNCTIONS
from regbook.formula.parse import Formula, parse
from regbook.formula.table import Table
from regbook.formula.tokens import Token, quote, tokenize

_OPEN, _CLOSE = ("symbol", "("), ("symbol", ")")
_RANDOM_TERM = "Add a random term, such as (1 | group)"
_INSTRUMENTS = 'Put the instruments after one bar, as in "y ~ x + control | instrument + control"'


def has_groups(formula: str) -> bool:
    """Say whether a formula has a term such as (1 | group)."""
    return bool(_bars(_right_side(formula), depth=1))


def has_instruments(formula: str) -> bool:
    """Say whether a formula has the form "y ~ x | z"."""
    return bool(_bars(_right_side(formula), depth=0))


class RandomTerm(NamedTuple):
    """The `effects` that vary together between the groups that some columns make."""

    groups: tuple[str, ...]
    effects: Formula

    @property
    def name(self) -> str:
        """The grouping as lme4 names it: `a/b` gives "a" and "b:a"."""
        return ":".join(self.groups)

    @property
    def factors(self) -> list[Expression]:
        """The grouping columns, as variables of the companion design."""
        return [Expression.parse(f"factor({quote(name)})") for name in self.groups]


def with_groups(formula: str, data: Any) -> Design:
    """Read "y ~ x + (1 | group)": return the fixed part, with the groups as its `companion`.

    The companion also holds the variables of any random slopes. A `.` does not take in the groups.
    """
    spans, terms, fixed = _random_spans(formula), random_terms(formula), formula
    for tokens in reversed(spans):
        left = fixed[: tokens[0].start].rstrip()
        fixed = (left[:-1] if left.endswith("+") else f"{left} 1") + fixed[tokens[-1].end :]
    groups = {
        g: factor for term in terms for g, factor in zip(term.groups, term.factors, strict=True)
    }
    variables = [*groups.values(), *(v for term in terms for v in term.effects.predictors)]
    companion = "~ " + " + ".join(variable.text for variable in variables)
    rows = with_companion(with_dot_leaving(fixed, groups), companion, data)
    written = [formula[tokens[0].start : tokens[-1].end] for tokens in spans]
    for name, factor in groups.items():
        if rows.companion is not None and factor.text not in "".join(written):
            refuse_two_spellings(Table(data)[name], rows.companion.values[factor])
    return rows.written_as(formula, "".join(f" + {term}" for term in written))


def with_dot_leaving(formula: str, names: Iterable[str]) -> str:
    """Rewrite a formula so that its `.` does not take in some columns."""
    others = f"(.{''.join(f' - {quote(name)}' for name in names)})"
    for token in reversed(_tokens(formula)):
        if token.kind == "dot":
            formula = formula[: token.start] + others + formula[token.end :]
    return formula


def random_terms(formula: str) -> list[RandomTerm]:
    """Read each `(effects | groups)`. Two bars, or a nesting `a/b`, make several terms of one."""
    terms = []
    for tokens in _random_spans(formula):
        bars = _bars(tokens, depth=1)
        first, last = bars[0], bars[-1]
        left = tokens[1:first]
        if last > first + 1 or not left or any(token.kind == "dot" for token in left):
            raise _misshapen(formula)
        effects = parse(f"~ {formula[left[0].start : left[-1].end]}", [])
        require_shape(effects, None, allow_offset=False)
        parts = [effects]
        if last > first:
            parts = [replace(effects, terms=())] if effects.intercept else []
            parts += [replace(effects, terms=(term,), intercept=False) for term in effects.terms]
        for groups in _groupings(tokens[last + 1 : -1], formula):
            terms += [RandomTerm(groups, part) for part in parts]
    return terms


def _random_spans(formula: str) -> list[list[Token]]:
    """The tokens of each random term, brackets included."""
    tokens, spans = _right_side(formula), {}
    depths = list(accumulate((t[:2] == _OPEN) - (t[:2] == _CLOSE) for t in tokens))
    for bar in _bars(tokens, depth=1):
        start = max(place for place in range(bar) if depths[place] == 0) + 1
        end = next((place for place in range(bar, len(tokens)) if depths[place] == 0), 0) + 1
        before, after = tokens[start - 1].text, [token.text for token in tokens[end : end + 1]]
        if end <= start or before not in ("~", "+") or after not in ([], ["+"], ["-"]):
            raise _misshapen(formula)
        spans[start] = tokens[start:end]
    if not spans:
        raise ValueError(f"{_RANDOM_TERM}; {formula!r} has 0 such terms.")
    return list(spans.values())


def _groupings(tokens: list[Token], formula: str) -> list[tuple[str, ...]]:
    """Read `a`, `a:b` or `a/b`, in which a column may stand in `factor()`."""
    wrapping = {_OPEN, _CLOSE, *(("function", name) for name in FACTOR_FUNCTIONS)}
    words = [token for token in tokens if token[:2] not in wrapping]
    names, joins = words[::2], [token.text for token in words[1::2]]
    if len(names) != len(joins) + 1 or {n.kind for n in names} != {"column"} or {*joins} - {*":/"}:
        raise _misshapen(formula)
    found: list[tuple[str, ...]] = []
    inner: tuple[str, ...] = ()
    for name, join in zip(names, [*joins, "/"], strict=True):
        inner += (name.text,)
        if join == "/":
            found.append(inner + (found[-1] if found else ()))
            inner = ()
    return found


def _misshapen(formula: str) -> ValueError:
    return ValueError(
        f"{_RANDOM_TERM}, (x | group) or (1 | outer/inner), each in its own brackets, with "
        f"columns after the bar; got {formula!r}."
    )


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
