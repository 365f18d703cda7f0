import hashlib
import struct

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from regbook.datastore.integrity import fingerprint

numbers = st.floats(-1e9, 1e9).map(lambda x: x + 0.0) | st.just(np.nan)
rows = st.lists(
    st.tuples(numbers, st.none() | st.text('ab,"é', max_size=2)), min_size=1, max_size=3
)


def test_the_digest_is_of_documented_bytes():
    table = pd.DataFrame({"n": [1, 2], "t": ["b", None]})
    spelt_out = b'[2, "n", "t"]' + struct.pack("<2d", 1, 2) + b'["b"]' + struct.pack("<2q", 0, -1)
    assert fingerprint(table) == hashlib.sha256(spelt_out).hexdigest()


def test_the_kind_of_nan_and_the_text_dtype_do_not_matter():
    r_na = np.frombuffer(bytes.fromhex("7ff80000000007a2"), ">f8").astype(float)
    table = pd.DataFrame({"x": [np.nan], "t": pd.array(["a"], dtype="string")})
    assert fingerprint(table) == fingerprint(table.assign(x=r_na).astype({"t": object}))


@given(rows, st.data())
def test_digests_agree_just_when_tables_do(first, data):
    second = data.draw(rows | st.permutations(first))
    one, other = (pd.DataFrame(r, columns=["x", "t"]) for r in (first, second))
    assert (fingerprint(one) == fingerprint(other)) == one.equals(other)
