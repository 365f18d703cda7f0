import pytest

from regbook.book.key import CHAPTERS, KINDS, Row, all_results, chapter_named, look_up, notebook_of
from regbook.paths import DATA


def test_the_key_holds_the_whole_book():
    results = all_results().values()
    assert len(results) == 443
    assert sum(len(result.rows) for result in results) == 2029
    assert {result.kind for result in results} == set(KINDS)
    assert {path.stem for path in (DATA / "key").glob("*.csv")} == set(CHAPTERS)


def test_every_erratum_and_slip_gives_its_cause():
    differing = [r for r in all_results().values() if r.kind in ("erratum", "slip")]
    assert [result.id for result in differing if not result.notes] == []


def test_a_row_admits_only_values_within_its_tolerance():
    row, missing = Row("", "2.5", 2.5, 0.05, ""), Row("", "NA", None, 0, "")
    assert row.admits(2.45) and row.admits(2.55) and missing.admits(None)
    assert not any([row.admits(2.5501), row.admits(2.4499), row.admits(None), missing.admits(0)])


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(ValueError, match=r"Did you mean '1\.9\.1\.1:coef'"):
        look_up("1.9.1.1:coefs")
    with pytest.raises(ValueError, match="An id looks like"):
        look_up("zzz")
    with pytest.raises(TypeError, match="id comes first"):
        look_up([1015])


def test_chapters_have_several_spellings():
    assert set(map(chapter_named, ["1", "01", "ch01", "ch1", "CH01"])) == {"ch01"}
    assert set(map(chapter_named, ["a", "A", "appendix-a"])) == {"appendix-a"}
    assert chapter_named("12") == "ch12"


@pytest.mark.parametrize("name", ["0", "13", "b", "", "../ch01"])
def test_other_names_are_refused(name):
    with pytest.raises(ValueError, match="no chapter"):
        chapter_named(name)


def test_a_chapters_notebook_is_preferred_to_its_copies(tmp_path):
    for name in ["01-stage-Copy1", "01-stage", "01-stage.new", "appendix-a-matrices"]:
        (tmp_path / f"{name}.ipynb").touch()
    assert notebook_of("ch01", tmp_path).stem == "01-stage"
    assert notebook_of("appendix-a", tmp_path).stem == "appendix-a-matrices"
    assert notebook_of("ch10", tmp_path) is None
