import json
from hashlib import shake_256

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regbook as rb
from regbook.exercises import homework

TABLE = pd.DataFrame({"x": range(12)})


def test_an_ids_rows_follow_the_published_rule_and_never_change():
    digest = shake_256(b"ab123").digest(8 * 12)
    by_lot = sorted(range(12), key=lambda row: digest[8 * row : 8 * row + 8])
    assert rb.own_rows(TABLE, "ab123").x.tolist() == sorted(by_lot[:8]) == [0, 1, 3, 5, 6, 8, 9, 11]


@given(st.text("abcXYZ0189é", min_size=1, max_size=12), st.permutations(range(12)))
def test_case_spaces_and_the_tables_order_change_nothing(id, order):
    typed = f" {id[0].upper()}\u00a0{id[1:].swapcase()}\u200b\n"
    assert rb.own_rows(TABLE.iloc[order], typed).sort_index().equals(rb.own_rows(TABLE, id))


def test_a_class_shares_the_rows_evenly():
    taken = [tuple(rb.own_rows(pd.DataFrame({"x": range(30)}), id).x) for id in range(300)]
    assert len(set(taken)) == 300
    assert abs(np.bincount(np.ravel(taken)) - 200).max() < 4 * np.sqrt(300 * 2 / 9)


@pytest.mark.parametrize("id", ["", "  ", None, ..., 1.5])
def test_a_blank_id_is_refused(id):
    with pytest.raises((ValueError, TypeError), match='student = "'):
        rb.own_rows(TABLE, id)


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        (np.float32(0.5), [0.5]),
        ([np.int64(3), np.True_, "wt", np.nan, -np.inf], [3, True, "wt", None, "-inf"]),
        ({"b": 2.5, "a": 1.5}, [2.5, 1.5]),
        (..., None),
    ],
)
def test_an_answer_is_stored_as_plain_json(monkeypatch, value, stored):
    shown = []
    monkeypatch.setattr(homework, "display", shown.append)
    rb.hand_in("1", value)
    assert json.loads(json.dumps(shown[0].record, allow_nan=False))["values"] == stored


@pytest.mark.parametrize(
    ("value", "cause"), [(None, "return"), (len, "numbers or words"), (range(5000), "summary")]
)
def test_what_cannot_be_marked_is_refused(value, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        rb.hand_in("1", value)
