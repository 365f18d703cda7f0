"""Comparing a recorded answer with the instructor's, by the rule that marks the exercises."""

from typing import Any

from regbook.exercises.trials import Trial

Record = dict[str, Any]  # as `hand_in` makes it


def fault(given: Record | None, right: Record) -> str | None:
    """Say what is wrong with an answer, or return None if it is right."""
    if given is None or given["values"] is None:
        return "Not answered."
    values, expected = given["values"], right["values"]
    labels, wanted = given.get("labels") or [], right["labels"] or []
    if len(set(labels)) == len(values) == len(wanted) and set(labels) == set(wanted):
        values = [values[labels.index(label)] for label in wanted]  # Their order does not matter.
    kind = "one value" if len(expected) == 1 else f"{len(expected)} values"
    return Trial(kind, _comparable(values), _comparable(expected)).fault()


def _comparable(values: list[Any]) -> list[Any]:
    return [value.strip().casefold() if isinstance(value, str) else value for value in values]


def is_right(given: Record | None, right: Record) -> bool:
    """Say whether an answer is right. It is quick where a lone number is far off."""
    match given and given["values"], right["values"]:
        case [int(got) | float(got)], [int(expected) | float(expected)]:
            if abs(got - expected) > 0.02 * abs(expected) + 1e-9:
                return False
    return fault(given, right) is None
