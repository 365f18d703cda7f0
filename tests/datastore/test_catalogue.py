"""The real data sets, against the catalogue, the book and the docs."""

import hashlib
from pathlib import Path

import pandas as pd
import pytest

import regbook as rb
from regbook.datastore.catalogue import catalogue
from regbook.datastore.integrity import fingerprint
from regbook.paths import DATA

DOCS = Path(__file__).parents[2] / "docs" / "data.md"


@pytest.mark.parametrize("name", catalogue())
def test_every_data_set_loads_plain_and_as_catalogued(name):
    entry, table = catalogue()[name], rb.load(name)
    assert table.shape == (entry.rows, entry.columns)
    assert fingerprint(table) == entry.fingerprint
    pd.testing.assert_index_equal(table.index, pd.RangeIndex(entry.rows), exact=True)
    plain = {"int64", "float64", str(pd.Series(["text"]).dtype)}
    assert set(table.drop(columns=list(entry.levels)).dtypes.map(str)) <= plain
    assert rb.load(name).equals(table)


def test_the_bundle_holds_just_the_shipped_files():
    files = (DATA / "bundle").iterdir()
    found = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    assert found == {entry.file: entry.sha256 for entry in catalogue().values() if entry.shipped}


def test_sources_are_https_and_only_three_files_lack_a_checksum():
    entries = catalogue().values()
    assert all(source.url.startswith("https://") for entry in entries for source in entry.sources)
    assert {e.name for e in entries if not e.sha256} == {"vertebrae", "bank", "evaluations"}


def test_only_movielens_rests_on_one_host():
    lone = [e.name for e in catalogue().values() if len({s.host for s in e.sources}) == 1]
    assert all(name.startswith("movielens") for name in lone)


def test_currency_is_numeric_and_keeps_its_incomplete_last_row():
    currency = rb.load("currency")
    assert list(currency) == ["Canada", "Mark", "Franc", "Pound", "Yen"]
    assert (currency.dtypes == "float64").all()
    assert currency.iloc[-1].dropna().index.tolist() == ["Franc"]


def test_coded_columns_carry_their_meanings():
    assert rb.load("spam").attrs["labels"]["A.57"] == "capitalTotal"
    assert rb.load("movielens_movies").attrs["labels"]["GN23"] == "War"


def test_admissions_have_r_levels_and_the_books_rates():
    counts = rb.load("ucb_admissions").pivot_table("Freq", "Gender", "Admit", "sum", observed=True)
    rates = (100 * counts["Admitted"] / counts.sum(axis=1)).round(1)
    assert list(rates.items()) == [("Male", 44.5), ("Female", 30.4)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("basebal", "'baseball'"),
        (" Pima", "'pima'"),
        ("mlb", "'baseball'"),
        ("prgeng", "'census'"),
        ("u.user", "'movielens_users'"),
        ("movielens", "'movielens_ratings' or 'movielens_users' or 'movielens_movies'"),
    ],
)
def test_a_wrong_name_gets_a_suggestion(typed, meant):
    with pytest.raises(ValueError, match=f"Did you mean {meant}\\?"):
        rb.load(typed)


@pytest.mark.parametrize(("given", "error"), [("../zzz.csv", ValueError), (Path("a"), TypeError)])
def test_a_file_is_pointed_to_pandas(given, error):
    with pytest.raises(error, match=r"pandas\.read_csv"):
        rb.load(given)


def test_the_docs_list_the_catalogue():
    expected = [
        f"| `{row.Index}` | {row.about} | {row.section} | {row.rows:,} × {row.columns} "
        f"| {'shipped' if row.shipped else 'downloaded'} | {row.credit} | {row.terms} |"
        for row in rb.datasets().itertuples()
    ]
    section = DOCS.read_text(encoding="utf-8").split("## Credits and terms")[1].split("\n## ")[0]
    assert [line for line in section.splitlines() if line.startswith("| `")] == expected
