"""What a homework notebook calls: `own_rows` and `hand_in`."""

import unicodedata
from collections.abc import Mapping
from hashlib import shake_256
from math import ceil, isfinite, isnan
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from regbook.book.checking import flattened
from regbook.book.rendering import BLUE, with_rule
from regbook.common.text import plain_html, some_of
from regbook.exercises.figures import rounded
from regbook.formula.row_order import by_label
from regbook.formula.table import as_frame

__all__ = ["hand_in", "own_rows"]

ANSWER = "application/vnd.regbook.answer+json"  # the type of the output that holds an answer
FORMAT = 1  # of that output. docs/homework.md describes it.
MOST_VALUES, LONGEST_ID = 1000, 100

_latest = {"student": ""}  # whose rows this notebook last took


def plain_id(student: object) -> str:
    """Return an id without the differences of case and spacing that typing brings."""
    if isinstance(student, bool) or not isinstance(student, str | Integral):
        raise TypeError(f'Give your id as text, as in student = "ab123"; got {student!r}.')
    letters = unicodedata.normalize("NFKC", str(student)).casefold()
    plain = "".join(letter for letter in letters if letter.isprintable() and letter != " ")
    if not 0 < len(plain) <= LONGEST_ID:
        raise ValueError(
            f"Your id is {'too long' if plain else 'blank'}. Type it between the quotation marks "
            'of student = "", near the top, and choose Run ▸ Run All Cells.'
        )
    return plain


def own_rows(table: pd.DataFrame, student: str) -> pd.DataFrame:
    """Return a student's own sample of a table: two thirds of its rows, in their usual order.

    The same id gives the same rows on any system and in any release, whatever its case or spaces.

    >>> len(own_rows(rb.load("iris"), "ab123"))
    100
    """
    frame, plain = as_frame(table), plain_id(student)
    # A hash, since a library's random numbers may change from one release to the next.
    lots = np.frombuffer(shake_256(plain.encode()).digest(8 * len(frame)), ">u8")
    drawn = lots.argsort(kind="stable")[: ceil(2 * len(frame) / 3)]
    _latest["student"] = plain
    return frame.iloc[np.sort(by_label(frame.index)[drawn])].copy()


def hand_in(id: str, value: Any, points: float = 1) -> None:
    """Record an answer in the notebook, to be marked later. It shows the answer, and no verdict.

    The value is a number, a word, or a list, Series or table of them. `...` means not answered.
    Only the `points` in the instructor's own copy count.

    >>> hand_in("1a", 2.5, points=2)
    Question 1a (2 points): recorded 2.5.
    """
    if not isinstance(id, str | Integral) or not str(id).strip():
        raise ValueError(f'Name the question first, as in hand_in("1a", slope); got {id!r}.')
    if not isinstance(points, Real) or not 0 <= float(points) < np.inf:
        raise ValueError(f"points must be a number, 0 or more; got {points!r}.")
    value = pd.Series(value) if isinstance(value, Mapping) else value
    record = {
        "format": FORMAT,
        "student": _latest["student"],
        "question": str(id).strip(),
        "points": float(points),
        "values": None if value is ... else _storable(id, value),
        "labels": list(map(str, value.index)) if isinstance(value, pd.Series) else None,
    }
    display(Receipt(record))


class Receipt:
    """What `hand_in` shows. A saved notebook keeps its `record`."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.record = record

    def __repr__(self) -> str:
        question, points, values = (self.record[key] for key in ("question", "points", "values"))
        news = "not answered yet" if values is None else f"recorded {as_words(values)}"
        return f"Question {question} ({points:g} point{'' if points == 1 else 's'}): {news}."

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {"text/html": with_rule(plain_html(self), BLUE), ANSWER: self.record}


def as_words(values: list[Any]) -> str:
    """Write the first few of an answer's values."""
    words = {type(None): lambda _: "NaN", float: "{:.6g}".format}
    return some_of((words.get(type(value), str)(value) for value in values), 12)


def _storable(id: str, value: Any) -> list[Any]:
    if value is None:
        raise ValueError(f"The answer to question {id} is None. Does a function lack its return?")
    values: list[Any] = []
    for each in flattened(value):
        if isinstance(each, bool | np.bool_):
            values.append(bool(each))
        elif isinstance(each, Integral | str):
            values.append(str(each) if isinstance(each, str) else int(each))
        elif isinstance(each, Real):  # JSON has no NaN and no infinity.
            number = float(each)
            odd = None if isnan(number) else str(number)
            values.append(rounded(number, 10) if isfinite(number) else odd)
        elif each is None or each is pd.NA:
            values.append(None)
        else:
            raise TypeError(
                f"Hand in numbers or words for question {id}, not a {type(each).__name__}."
            )
        if len(values) > MOST_VALUES:
            raise ValueError(
                f"The answer to question {id} has over {MOST_VALUES:,} values. Hand in a summary."
            )
    return values
