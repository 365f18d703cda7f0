"""The words of an R formula."""

import re
from typing import NamedTuple

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_PLAIN = re.compile(_NAME)
_TOKEN = re.compile(
    rf"""
      (?P<quoted>`(?:[^`\\]|\\.)+`)
    | Q\(\s*(?P<patsy>"[^"]+"|'[^']+')\s*\)
    | (?P<string>"[^"]*"|'[^']*')
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<function>{_NAME})(?=\s*\()
    | (?P<keyword>{_NAME})(?=\s*=(?!=))
    | (?P<name>{_NAME})
    | (?P<symbol>%%|%/%|\*\*|[<>=!]=|[-+*/^:~(),<>=!&|])
    | (?P<stray>\S)
    """,
    re.VERBOSE | re.DOTALL,
)
CONSTANTS = {"TRUE": "True", "True": "True", "FALSE": "False", "False": "False"}
# T and F are names of columns, except as the value of an option that is true or false.
_SHORT = {"T": "TRUE", "F": "FALSE"}
_SWITCHES = [
    [option, "="] for option in ("raw", "center", "scale", "intercept", "right", "include.lowest")
]


class Token(NamedTuple):
    """`kind` is column, dot, constant, string, number, function, keyword or symbol."""

    kind: str
    text: str
    start: int
    end: int


def tokenize(source: str) -> list[Token]:
    """Split a formula into tokens; a name loses its backticks, or its Q("")."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match.group()
        if kind == "stray":
            raise ValueError(
                f"Unexpected {text!r} in {source!r}. Name columns on their own (Weight, not "
                "data$Weight), and put a name with spaces or signs between backticks: `my name`."
            )
        if kind == "quoted":
            kind, text = "column", re.sub(r"\\([`\\])", r"\1", text[1:-1])
        elif kind == "patsy":
            kind, text = "column", match[kind][1:-1]
        elif text == "Inf" and any(token[:2] == ("function", "c") for token in tokens):
            kind = "number"
        elif text in _SHORT and [token.text for token in tokens[-2:]] in _SWITCHES:
            kind, text = "constant", _SHORT[text]
        elif kind == "name":
            kind = "dot" if text == "." else "constant" if text in CONSTANTS else "column"
        tokens.append(Token(kind, text, *match.span()))
    return tokens


def quote(column: object) -> str:
    """Write a column's name as a formula needs it, between backticks unless it is a plain name."""
    name = str(column)
    if _PLAIN.fullmatch(name) and name != "." and name not in CONSTANTS:
        return name
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"
