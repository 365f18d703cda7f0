"""The manual and the docstrings: examples run, names exist and links lead somewhere."""

import doctest
import os
import re
import runpy
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import pytest

import regbook as rb
from regbook.book.comparison import CROSS
from regbook.course.rendering import HEADINGS, as_notebook, render

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


@cache
def html(page):
    return render(as_notebook(read(page)))[0].html


def examples(page):
    """The blocks fenced as plain `python`, each at its own line. `python no-run` is left out."""
    blocks = re.finditer(r"(?ms)^( *)```python\n(.*?)^\1```", text := read(page))
    return ["\n" * text.count("\n", 0, block.start(2)) + dedent(block[2]) for block in blocks]


def links(page):
    return [tag.get("href") or tag["src"] for tag in html(page).select("a[href], img")]


def anchors(page):
    """As GitHub makes them."""
    return [re.sub(r"[^\w-]", "", heading["id"].lower()) for heading in html(page)(HEADINGS)]


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def fresh_start(tmp_path, monkeypatch):
    """An empty folder to work in. Figures, style and environment are put back afterwards."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context(), patch.dict(os.environ):
        yield
    plt.close("all")


@for_each([page for page in PAGES if examples(page)])
def test_a_pages_examples_run(page, fresh_start, capsys):
    names = {"__name__": "__main__", "rb": rb}
    for block in examples(page):
        exec(compile(block, page, "exec"), names)
    assert CROSS not in capsys.readouterr().out


@pytest.mark.parametrize(
    "module",
    [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in sorted(ROOT.glob("regbook/**/*.py"))
        if ">>> " in read(path)
    ],
)
def test_docstring_examples_give_what_they_show(module, fresh_start):
    found = doctest.DocTestFinder().find(import_module(module), extraglobs={"rb": rb})
    assert any(test.examples for test in found)
    for test in found:
        try:
            doctest.DebugRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
        except doctest.UnexpectedException as failure:
            raise failure.exc_info[1] from None  # A want of data is then a skip, as elsewhere.
        except doctest.DocTestFailure as failure:
            pytest.fail(f"{failure.example.source}shows {failure.example.want}gives {failure.got}")


@for_each(PAGES)
def test_each_name_exists(page):
    for name in re.findall(r"\brb((?:\.\w+)+)", read(page)):
        reduce(getattr, name.split(".")[1:], rb)


@for_each(PAGES)
def test_each_relative_link_resolves(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            if link.fragment and target.suffix == ".md":
                assert anchors(target).count(unquote(link.fragment)) == 1, link.geturl()


def test_the_readme_lists_every_page_of_the_manual():
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= set(links(PAGES[0]))


def test_the_api_page_is_up_to_date():
    script = runpy.run_path(ROOT / "scripts" / "write_api.py")
    is_current = read(script["PAGE"]) == script["page"]()
    assert is_current, "run python scripts/write_api.py"
