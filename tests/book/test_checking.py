import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regbook.book import checking
from regbook.book.comparison import compare
from regbook.book.key import Result, Row, all_results, look_up
from regbook.book.layout import WIDTH, table_of, widths
from regbook.book.rendering import as_html, as_text


def shown(id, values):
    """Return the one output that a check displays."""
    outputs = []

    def display(rendering, metadata):
        text, html = repr(rendering), rendering._repr_html_()
        outputs.append(SimpleNamespace(text=text, html=html, **metadata["regbook"]))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checking, "display", display)
        assert checking.check(id, values) is None
    (output,) = outputs
    json.dumps(output.values, allow_nan=False)
    return output


def right_values(result):
    return [row.expected for row in result.rows]


def right(id):
    return shown(id, np.array(right_values(look_up(id)), dtype=float))


def words(output):
    return [line.split() for line in output.text.splitlines()]


def test_a_scalar_takes_one_line():
    output = shown("1.6.3:se-at-72", 0.68596550891234567)
    assert output.text == "✓ 1.6.3:se-at-72  book 0.6859655  ours 0.6859655  Agrees with the book."
    assert (output.id, output.values) == ("1.6.3:se-at-72", [0.685965508912])
    assert "<table" not in output.html


@pytest.mark.parametrize(
    "pack",
    [
        list,
        lambda v: (np.float64(v[0]), pd.Series([v[1]]), np.array(v[2]), v[3]),
        lambda v: np.asfortranarray(np.reshape(v, (2, 2))),
        lambda v: [v[:2], v[2:]],
        lambda v: pd.Series(v, index=[3, 2, 1, 0], dtype="Float64"),
        lambda v: pd.DataFrame({"z": v[::2], "a": v[1::2]}),
        lambda v: dict(enumerate(v)).values(),
    ],
)
def test_containers_are_read_row_by_row(pack):
    values = [-0.70710678, -0.70710679, 0.70710678, 0.70710679]
    output = shown("1.21:scaled", pack(values))
    assert output.values == values
    assert output.text.startswith("✓")


@pytest.mark.parametrize("missing", [np.nan, pd.NA])
def test_a_missing_value_matches_only_na(missing):
    values = right_values(look_up("1.6.2:sd-by-height"))[:-1]
    output = shown("1.6.2:sd-by-height", [*values, missing])
    assert output.text.startswith("✓") and output.values[-1] is None
    assert shown("1.6.2:sd-by-height", [*values, 0]).text.startswith("✗")
    assert shown("1.6:n", missing).text.startswith("✗")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([1015, 1015], "expected 1 value, got 2"),
        ([], "expected 1 value, got 0"),
        ("1015", "got text"),
        (None, "got NoneType"),
        (1015 + 1j, "got complex"),
        ({"n": 1015}, "got dict"),
        (len, "got builtin_function"),
        (pd.DataFrame, "got type"),
        (np.timedelta64(1015, "s"), "got timedelta64"),
        (np.inf, "infinite"),
        (10**400, "infinite"),
    ],
)
def test_unusable_values_get_a_cross_and_a_reason(values, reason):
    output = shown("1.6:n", values)
    assert output.text.startswith("✗") and reason in output.text
    assert output.values == []


@given(st.sampled_from(sorted(all_results())), st.floats())
def test_no_number_makes_it_raise(id, value):
    output = shown(id, [value] * len(look_up(id).rows))
    assert output.text[0] == ("✓" if look_up(id).admits(output.values) else "✗")


def test_a_mismatch_marks_its_place_and_shows_the_hint():
    hint = look_up("1.6.3:ci-at-72").notes[0]
    output = shown("1.6.3:ci-at-72", [191.9221, 194.7])
    assert "1 of 2 values" in output.text and hint in output.text
    assert ["ours", "191.9221", "✗", "194.7000"] in words(output)
    assert hint not in right("1.6.3:ci-at-72").text


def test_a_near_miss_shows_enough_digits_to_be_seen():
    counts = [2.001, *right_values(look_up("1.6.2:count-by-height"))[1:]]
    assert "ours ✗ 2.001 7" in " ".join(shown("1.6.2:count-by-height", counts).text.split())


def test_an_erratum_shows_both_values_and_rejects_the_printed_one():
    id = "1.16.1:female-effect-phd"
    assert "book -25138.44  ours -24338.43  Erratum" in right(id).text
    assert f"Cause: {look_up(id).notes[0]}" in right(id).text
    assert shown(id, -25138.44).text.startswith(f"✗ {id}  book -25138.44  expected -24338.43")
    assert "ours 1.414e-81" in right("2.5.1:p-height").text


def test_a_repeated_note_is_shown_once():
    rows = (Row("a", "1", 2, 0.5, "Why."), Row("b", "1", 2, 0.5, "Why."))
    assert as_text(compare(Result("0:x", "erratum", rows), [2, 2])).count("Why.") == 1


def test_agreement_with_the_book_is_claimed_only_for_its_own_digits():
    for result in all_results().values():
        verdict = compare(result, right_values(result)).verdict
        printed = [bool(row.printed) for row in result.rows]
        claims = verdict.startswith("Agrees with the book")
        assert claims == (result.kind in ("exact", "seeded") and any(printed)), result.id
        assert not claims or all(printed) or "with R in the rest" in verdict, result.id


def test_rs_values_stay_out_of_the_books_line():
    lines = words(right("1.6.2:count-by-height"))
    assert lines[2] == ["book", "150", "162", "173", "155", "101", "1"]
    assert lines[3][:3] == ["R", "2", "7"]


def test_round_off_does_not_reach_the_output():
    noise = np.random.default_rng(0).normal(scale=2e-16, size=(3, 3))
    outputs = [shown("a.11:u-times-inverse", np.eye(3) + sign * noise) for sign in (1, -1)]
    assert outputs[0].text == outputs[1].text and outputs[0].html == outputs[1].html


def test_a_random_result_has_three_significant_digits_at_least():
    assert "book 0.7  ours 0.665 " in shown("2.9.3:median-r2-n25", 0.6647).text


def test_an_exact_half_shows_the_books_rounding():
    result = Result("0:x", "exact", (Row("", "63", 62.5, 0.5, ""),))
    assert compare(result, [62.5]).lines["ours"] == ["63"]


def test_a_matrix_reads_as_a_matrix():
    assert words(right("1.21:scaled"))[1:] == [
        ["book", "c1", "c2", "ours", "c1", "c2"],
        ["r1", "-0.7071068", "-0.7071068"] * 2,
        ["r2", "0.7071068", "0.7071068"] * 2,
    ]


def test_every_table_fits_the_page_and_loses_no_value():
    for result in all_results().values():
        comparison = compare(result, right_values(result))
        assert comparison.passed
        table = table_of(comparison)
        ours = [
            text
            for row in table
            for text, source in zip(row.cells, row.sources or [], strict=False)
            if text and source.endswith("ours")
        ]
        assert sorted(ours) == sorted(comparison.lines["ours"]), result.id
        assert sum(widths(table)) <= WIDTH and len(table) <= 20, result.id


def test_labels_and_notes_stay_text():
    rows = (Row("<i>$a$", "1", 2, 0.5, "From $5 to <script>$6."), Row("b", "1", 2, 0.5, ""))
    html = as_html(compare(Result("0:x", "erratum", rows), [2, 2]))
    assert "&lt;script&gt;" in html and "&lt;i&gt;" in html
    assert {text for text in re.split(r"<[^>]*>", html) if "$" in text} == {"$"}


def test_outside_a_notebook_it_prints_the_text(capsys):
    checking.check("1.6:n", 1015)
    assert "✓ 1.6:n  book 1015  ours 1015" in capsys.readouterr().out
