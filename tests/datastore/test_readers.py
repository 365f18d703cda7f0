from base64 import b64decode
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import regbook as rb
from regbook.datastore.catalogue import catalogue
from regbook.datastore.readers import parse


@pytest.mark.parametrize("name", [name for name, entry in catalogue().items() if entry.shipped])
def test_shipped_files_are_read_as_r_reads_them(name, r_answers):
    in_r = r_answers("datasets")["bundle"][catalogue()[name].file]
    table = rb.load(name)
    numbers = table.apply(lambda c: c if c.dtype.kind in "if" else c.str.len())
    sums = numbers.mul(table.index + 1, axis=0).sum()
    np.testing.assert_allclose(sums, in_r["sums"], rtol=1e-12)
    assert table.isna().sum().tolist() == in_r["missing"]


def test_a_data_frame_saved_by_r(r_answers):
    entry = replace(catalogue()["enzyme"], options={"integers": ["code"]})
    expected = {
        "whole": [3, 1, 2],
        "gaps": [1, np.nan, 3],
        "real": [0.5, np.nan, 2],
        "text": ["NA", None, ""],
        "group": ["b", None, "a"],
        "code": [7, 2, 7],
    }
    table = parse(entry, b64decode(r_answers("datasets")["frame"]))
    assert_frame_equal(table, pd.DataFrame(expected))


def test_documents_that_share_a_name_are_all_kept(r_answers):
    table = parse(catalogue()["quizzes"], b64decode(r_answers("datasets")["documents"]))
    assert table.to_dict("list") == {
        "course": ["A", "B", "A"],
        "text": ["one\ntwo", "three", "\nfour"],
    }
