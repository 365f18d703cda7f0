import ast

import pytest
from nbformat import read, v4, write

from regbook.commands.deck import deck_of, find_notebook
from regbook.commands.pruning import prune
from regbook.paths import NOTEBOOKS

code, prose = v4.new_code_cell, v4.new_markdown_cell


def screens(deck):
    return [cell.metadata.screen for cell in deck.cells if cell.metadata.get("screen")]


@pytest.fixture
def deck_from(tmp_path):
    def derive(*cells):
        write(v4.new_notebook(cells=list(cells)), tmp_path / "mine.ipynb")
        return deck_of(find_notebook(str(tmp_path / "mine.ipynb")))

    return derive


@pytest.mark.parametrize(
    ("name", "start"), [("8", "08-"), ("0", "00-"), ("start", "00-"), ("A", "appendix-a-")]
)
def test_a_chapter_is_found_by_name(name, start):
    assert find_notebook(name).name.startswith(start)


def test_a_screen_has_its_question_and_notes(deck_from):
    deck = deck_from(
        prose("## 1.2 Topic\n\nBefore.\n\n### Explore: how many?\n\nThe data."),
        code("mine()"),
        prose("**Try this.** Slide.\n\n## 1.3 Next\n\nAfter."),
        code("rb.explore.knn(f, d)"),
        prose("### Explore: k or λ?"),
        code("mine()"),
    )
    assert screens(deck) == [
        {"question": "How many?", "notes": "The data.\n\n**Try this.** Slide."},
        {"question": "1.3 Next", "notes": ""},
        {"question": "k or λ?", "notes": ""},
    ]
    assert len({cell.source for cell in deck.cells}) == len(deck.cells)


def test_an_instructors_code_runs_whole_up_to_the_last_explorer(deck_from):
    deck = deck_from(code("d.dropna(inplace=True)"), code("rb.explore.knn(f, d)"), code("later()"))
    sources = [cell.source.splitlines()[0] for cell in deck.cells[1:]]
    assert sources == ["d.dropna(inplace=True)", "rb.explore.knn(f, d)"]


def test_a_notebook_with_no_explorer_is_refused(deck_from):
    with pytest.raises(ValueError, match=r"mine\.ipynb has no explorer"):
        deck_from(prose("### Explore: nothing?"), prose("Only words."), code("1"))


def test_pruning_keeps_what_an_explorer_depends_on():
    lines = {
        "import a.b, unused": True,
        "d = slow()": False,
        "rng = a.generator()": True,
        "skipped = rng.normal()": True,
        "d = a.load(rng)": True,
        "print(d)": False,
        "d['x'] = d.y": True,
        "other = slow(d)": False,
        "d = d.head()": True,
    }
    cells = [code(line, metadata={"screen": None}) for line in lines]
    kept = prune([*cells, code("show(d)", metadata={"screen": {"question": "?"}})])
    assert [cell.source for cell in kept] == [*filter(lines.get, lines), "show(d)"]


def stored_explorers(path):
    cells = read(path, as_version=4).cells
    found = [cell for cell in cells if cell.cell_type == "code" and "rb.explore." in cell.source]
    return [cell.outputs[-1].data["text/plain"] for cell in found]


@pytest.mark.parametrize(
    "path", list(filter(stored_explorers, sorted(NOTEBOOKS.glob("*.ipynb")))), ids=lambda p: p.stem
)
def test_a_pruned_chapter_gives_the_explorers_that_the_whole_one_did(path):
    names, shown = {}, []
    for cell in deck_of(path).cells[1:]:
        module = ast.parse(cell.source)
        last = module.body.pop() if cell.metadata.screen else None
        exec(ast.unparse(module), names)
        if last:
            explorer = eval(ast.unparse(last), names)
            shown.append(repr(explorer))
            explorer.resize(1850, 700)
            assert repr(explorer) == shown[-1]
    assert shown == stored_explorers(path)
