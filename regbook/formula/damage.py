"""Recognising columns that would give a wrong model without any sign of it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from regbook.formula.tokens import quote
from regbook.formula.values import Value

_MISSING = re.compile(r"[.?*\-–—]+|n[./]?a\.?|nan|null|#[a-z/0]+[!?]|#n/?[a-z]", re.IGNORECASE)
_ALSO_WORDS = ("NA", "Na", "Nan")  # North America, sodium and a name.
_NUMBER = re.compile(
    r"[-+−(<>$€£¥'=\" ]*[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?[-%)$€£¥\" ]*", re.IGNORECASE
)
_AROUND_A_NUMBER = re.compile(r"(?P<before>\D*?)(?P<number>[-+]?\.?\d+(?:[.,]\d+)*)(?P<after>.*)")
_ORDINAL = re.compile(r"(st|nd|rd|th)\b", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{_MONTH}[-, ]+\d+|{_MONTH} \d\d?,? \d+)"
    r"([T ]\d.*)?",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z]I[dD]|Unnamed: \d+")
# Spaces, invisible characters, a terminal's colour codes and closing punctuation.
_STRAY = re.compile(r"\x1b\[[\d;]*m|[\s\x00-\x1f\xad\u200b-\u200f\ufeff]|[.,;]+\s*$")
_ENOUGH_ROWS = 10  # Fewer distinct values than this are no evidence of an id or a measurement.


def _mostly(test: Callable[[str], object], counts: dict[str, int]) -> bool:
    return 2 * sum(count for text, count in counts.items() if test(text)) > sum(counts.values())


def _plain(level: object) -> str:
    return _STRAY.sub("", unicodedata.normalize("NFKC", str(level)))


def refuse_new_spellings(name: str, new: pd.Index, fitted: pd.Index) -> None:
    """Refuse a new level that is a fitted one in another case, or with stray characters."""
    known, spellings = set(fitted), {_plain(level).casefold(): level for level in fitted}
    for level in new:
        if level not in known and (plain := _plain(level).casefold()) in spellings:
            raise ValueError(
                f"Column {name!r} has {level!r}, where the fitted data had {spellings[plain]!r}. "
                "Spell them alike."
            )


def refuse_two_spellings(column: pd.Series, factor: pd.Categorical, declared: bool = False) -> None:
    """Refuse levels that differ only in stray characters or, unless `declared`, in case."""
    keep_case = declared or isinstance(column.dtype, pd.CategoricalDtype)
    spellings: dict[str, object] = {}
    for level in factor.categories:
        plain = _plain(level)
        first = spellings.setdefault(plain if keep_case else plain.casefold(), level)
        if first != level and first in factor and level in factor:
            name = f"data[{column.name!r}]"
            in_case = plain != _plain(first)
            other = f"write factor({quote(column.name)})" if in_case else "rename one"
            raise ValueError(
                f"Column {column.name!r} has both {first!r} and {level!r}. If they are two levels, "
                f"{other}. If they are one, spell them alike: "
                f"{name} = {name}.replace({level!r}, {first!r})."
            )


def refuse_misread_text(name: str, factor: pd.Categorical) -> None:
    """Refuse text that is really numbers or dates, or that has a mark for missing values."""
    rows = np.bincount(factor.codes + 1, minlength=len(factor.categories) + 1)[1:]
    counts = {str(text).strip(): int(n) for text, n in zip(factor.categories, rows, strict=True)}
    marks = [text for text in counts if _MISSING.fullmatch(text)]
    counts = {text: count for text, count in counts.items() if text not in marks}
    or_factor = f"If its values are categories, write factor({quote(name)})."
    if _mostly(_DATE.fullmatch, counts):
        raise ValueError(
            f"Column {name!r} holds dates as text, such as {next(iter(counts))!r}. Convert it with "
            f"pd.to_datetime(data[{name!r}], format=...), or leave it out. {or_factor}"
        )
    with_units = len(counts) >= _ENOUGH_ROWS and _are_measurements(counts)
    bands = all(text[0] in "<>" for text in counts if _NUMBER.fullmatch(text))  # "<30", ">=30"
    numbers = with_units or (not bands and _mostly(_NUMBER.fullmatch, counts))
    if any(numbers or not _is_level(mark, factor.categories) for mark in marks):
        raise ValueError(
            f"Column {name!r} has {marks[0]!r}, which looks like a mark for a missing value. "
            f"Read the file with pd.read_csv(path, na_values={marks!r}). {or_factor}"
        )
    words = [text for text in counts if not re.search(r"\d", text)]
    if numbers and words:
        raise ValueError(
            f"Column {name!r} holds numbers as text, beside words such as {words[0]!r}. "
            f"{or_factor} If those words mark missing values, read the file with "
            f"pd.read_csv(path, na_values={words[:10]!r})."
        )
    if numbers:
        raise ValueError(
            f"Column {name!r} holds numbers as text{_why_text(name, list(counts))}. {or_factor}"
        )


def _are_measurements(counts: dict[str, int]) -> bool:
    """Tell numbers with units, such as "12 mmol/L" and "US$12", from labels, such as "Site 12".

    A unit follows its number, and the same few recur. Words before a number make a label, unless
    they hold a sign for money, or the numbers have decimals or neither repeat nor count off.
    """
    found = [match for text in counts if (match := _AROUND_A_NUMBER.fullmatch(text))]
    found = [match for match in found if not _ORDINAL.match(match["after"])]
    tails = Counter(match["after"].strip() for match in found if not match["before"].strip("<>~≈ "))
    del tails[""]
    plain = [tail for tail in tails if not re.search(r"\d", tail)]
    recurring = 3 * len(plain) <= sum(tails[tail] for tail in plain)
    with_units = max([*tails.values(), sum(tails[tail] for tail in plain) if recurring else 0])
    led = [match for match in found if match["before"].strip("<>~≈ ")]
    if 2 * len(led) <= len(counts):
        return 2 * with_units > len(counts)
    prefix, count = Counter(match["before"].strip() for match in led).most_common(1)[0]
    numbers = [match["number"] for match in led]
    if any(unicodedata.category(sign) == "Sc" for sign in prefix):
        return True
    if 2 * count <= len(counts):
        return False
    if not all(number.lstrip("-").isdigit() for number in numbers):
        return True
    counts_off = np.ptp([abs(float(number)) for number in numbers]) < 2 * len(numbers)
    is_a_currency_code = re.fullmatch(r"[A-Z]{3} ", led[0]["before"]) is not None
    return not counts_off and (is_a_currency_code or 5 * len(counts) > 3 * sum(counts.values()))


def _is_level(mark: str, levels: pd.Index) -> bool:
    """Tell whether what looks like a mark for missing is a word, or a step of a scale."""
    if set(mark) == {"-"}:
        return "+" * len(mark) in levels
    if set(mark) == {"*"}:
        return mark + "*" in levels or mark[1:] in levels
    return mark in _ALSO_WORDS and mark in levels


def _why_text(name: str, texts: list[str]) -> str:
    unread = pd.to_numeric(pd.Series(texts), errors="coerce").isna()
    odd = next((text for text, bad in zip(texts, unread, strict=True) if bad), None)
    if odd is None:
        return f". Convert it with pd.to_numeric(data[{name!r}])"
    if re.fullmatch(r"[-+]?[\d.]*(,[\d.]+)+", odd):
        return (
            f", such as {odd!r}. Tell pd.read_csv what the comma means: "
            'decimal="," or thousands=","'
        )
    return (
        f", because of entries such as {odd!r}. Remove signs and units from the numbers, as with "
        f"data[{name!r}] = data[{name!r}].str.extract(r'(-?\\d*\\.?\\d+)')[0].astype(float) if all "
        "have one unit and no commas"
    )


def is_id_name(name: str) -> bool:
    """Tell whether a column is named as an id would be."""
    return _ID_NAME.fullmatch(name) is not None


def refuse_identifier(name: str, value: Value, is_date: bool) -> None:
    """Refuse a column that `.` swept in, if it names or dates the rows and measures nothing."""
    if is_date:
        reason = "holds dates"
    elif is_id_name(name) or _tells_rows_apart(value):
        reason = "looks like a row number or an id"
    else:
        return
    raise ValueError(
        f"Column {name!r} {reason}, and would be used as a measurement. Drop it from the data. "
        f'In a formula, ". - {quote(name)}" leaves it out and ". + {quote(name)}" keeps it.'
    )


def _tells_rows_apart(value: Value) -> bool:
    if isinstance(value, pd.Categorical):
        distinct = np.count_nonzero(np.bincount(value.codes + 1)[1:])
        return bool(distinct >= _ENOUGH_ROWS and distinct > 0.8 * np.sum(value.codes >= 0))
    if not isinstance(value, np.ndarray) or np.fmin.reduce(value) not in (0, 1):
        return False
    known = value[~np.isnan(value)]
    counts_up = len(known) >= _ENOUGH_ROWS and np.ptp(known) == len(known) - 1
    return bool(counts_up and (np.diff(np.sort(known)) == 1).all())
