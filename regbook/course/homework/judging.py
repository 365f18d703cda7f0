"""Comparing a recorded answer with the instructor's, by the rule that marks the exercises."""

from math import isclose
from typing import Any

from regbook.exercises.figures import FIGURES, rounded
from regbook.exercises.trials import Trial

Record = dict[str, Any]  # as `hand_in` makes it


def fault(given: Record | None, right: Record) -> str | None:
    """Say what is wrong with an answer, or return None if it is right."""
    if given is None or given["values"] is None:
        return "Not answered."
    values, expected = _in_order(given, right), right["values"]
    kind = "one value" if len(expected) == 1 else f"{len(expected)} values"
    return Trial(kind, _comparable(values), _comparable(expected)).fault()


def _in_order(given: Record, right: Record) -> list[Any]:
    """The order of values does not matter where both answers have the same labels."""
    values, labels, wanted = given["values"], given["labels"] or [], right["labels"] or []
    if len(set(labels)) == len(values) == len(wanted) and set(labels) == set(wanted):
        return [values[labels.index(label)] for label in wanted]
    return values


def _comparable(values: list[Any]) -> list[Any]:
    return [value.strip().casefold() if isinstance(value, str) else value for value in values]


def is_right(given: Record | None, right: Record) -> bool:
    """Say whether an answer is right."""
    return fault(given, right) is None


def is_copy(given: Record, theirs: Record) -> bool:
    """Say whether an answer is another's, perhaps rounded. In a large class, many are near."""

    def is_same(got: Any, value: Any) -> bool:
        if isinstance(value, float) and isinstance(got, float):
            is_near = isclose(got, value, rel_tol=0.01)
            return is_near and any(isclose(got, rounded(value, n)) for n in range(FIGURES, 11))
        return got == value

    values, expected = _comparable(_in_order(given, theirs)), _comparable(theirs["values"])
    return len(values) == len(expected) and all(map(is_same, values, expected))
