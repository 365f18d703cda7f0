import shutil
import subprocess
import sys
import tomllib
from base64 import b64encode
from io import BytesIO
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4
from PIL import Image

from regbook.common.outputs import MARK
from regbook.course import rendering
from regbook.course.site import build_site
from regbook.course.site_contents import book_contents, course_contents
from regbook.course.wheel import CARRIED
from regbook.paths import NOTEBOOKS, SHIPPED

CHAPTER = NOTEBOOKS / "08-shrinkage.ipynb"
AWKWARD = '</pre><script>alert(1)</script> ``` $x$ {a}: "b" #c'
HEADING = 'Is "no change" &lt;i&gt;best&lt;/i&gt;, 100%20?'


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(path, text, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=[v4.new_markdown_cell(text), *cells]), path)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A small project, whose one chapter has awkward text in every place."""
    root = tmp_path_factory.mktemp("my projé")
    (root / "docs").mkdir()
    (root / "LICENSE").write_text("Free.", encoding="utf-8")
    (root / "README.md").write_text("# Front\n\n[One](docs/one.md)", encoding="utf-8")
    (root / "docs" / "one.md").write_text("# One\n\n[Home](../README.md)", encoding="utf-8")
    png = BytesIO()
    Image.new("RGB", (3, 2)).save(png, "png")
    still = {"image/png": b64encode(png.getvalue()).decode(), "text/plain": f"k = 3\n{AWKWARD}"}
    outputs = [
        v4.new_output("stream", text=AWKWARD),
        v4.new_output("display_data", still, metadata={"regbook shows": "explorer"}),
    ]
    code = v4.new_code_cell(f"'''\n```\n{AWKWARD}'''", outputs=outputs)
    write(root / "notebooks/01.ipynb", f"# Chapter\n\n## 1.2 Größe\n\n## {HEADING}", code)
    links = "[back](../01.ipynb#1.2-Größe) and [the *answers*](../solutions/01.ipynb)"
    write(root / "notebooks/exercises/01.ipynb", f"# Exercises\n\n{links}")
    write(root / "notebooks/solutions/01.ipynb", "# Solutions\n\nxyzzy")
    return root


@pytest.fixture(scope="module")
def small(project, tmp_path_factory):
    return build_site(
        tmp_path_factory.mktemp("my sité"), book_contents(project, True, []), stills=True
    ).parent


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The project's own site, as the command builds it: its folder, its pages and the run."""
    folder = tmp_path_factory.mktemp("whole")
    command = [sys.executable, "-m", "regbook", "site", "--solutions", "--stills"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    site = (folder / "regbook-site").resolve()
    return site, {path: read(path) for path in site.rglob("*.html")}, run


def test_the_command_warns_of_nothing_and_names_the_front_page(whole):
    site, _, run = whole
    assert run.stderr == ""
    assert str(site / "index.html") in run.stdout


def test_the_menu_lists_every_notebook_and_page(whole):
    site, pages, _ = whole
    sources = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("[es]*/*.ipynb")]
    sources += SHIPPED.glob("docs/*.md")
    menu = {link["href"] for link in pages[site / "index.html"].select(".sidebar-tree a")}
    sources = [*sources, SHIPPED / "CHANGELOG.md", SHIPPED / "README.md"]
    assert menu == {path.relative_to(SHIPPED).with_suffix(".html").as_posix() for path in sources}


def test_links_lead_somewhere_and_nothing_is_loaded_from_outside(whole):
    _, pages, _ = whole
    ids = {path: {tag["id"] for tag in page.find_all(id=True)} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.find_all(["a", "img", "link", "script", "iframe"]):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if link.scheme or link.netloc:
                assert tag.name == "a", tag
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file(), (path, tag)
            assert not link.fragment or unquote(link.fragment) in ids[target], (path, tag)


def test_every_stored_table_check_and_picture_is_kept(whole):
    site, pages, _ = whole
    for path in NOTEBOOKS.glob("*.ipynb"):
        page = site / "notebooks" / f"{path.stem}.html"
        cells = nbformat.read(path, as_version=4).cells
        stored = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        tables = [BeautifulSoup(d["text/html"], "html.parser") for d in stored if "text/html" in d]
        text = "".join(pages[page].text.split())
        assert all("".join(table.text.split()) in text for table in tables)
        assert len(pages[page].select(".output_png img")) == sum("image/png" in d for d in stored)
        marks = [out.get("metadata", {}).get(MARK) for c in cells for out in c.get("outputs", [])]
        assert len(pages[page].select(".still")) == marks.count("explorer")


def test_drawing_code_and_the_checks_against_the_book_are_folded(whole):
    site, pages, _ = whole
    page, cells = pages[site / "notebooks/08-shrinkage.html"], nbformat.read(CHAPTER, 4).cells
    folded = sum(cell.metadata.get("jupyter", {}).get("source_hidden", False) for cell in cells)
    assert len(page.select("details.folded > .input")) == folded > 0
    assert "Agrees with the book" in page.select_one("[id='Against-the-book'] > details").text


def test_exercises_link_to_their_solutions_and_download_under_their_own_name(whole):
    site, pages, _ = whole
    offers = [
        pages[site / f"notebooks/{kind}08-shrinkage.html"].select(".offer a")
        for kind in ("", "exercises/")
    ]
    assert [links[0]["download"] for links in offers] == [
        CHAPTER.name,
        "08-shrinkage-exercises.ipynb",
    ]
    assert offers[1][1]["href"] == "../solutions/08-shrinkage.html"


def test_code_and_printed_text_stay_text(small):
    article = read(small / "notebooks/01.html").article
    assert article.select("script") == []
    assert article.select_one(".highlight").text.strip() == f"'''\n```\n{AWKWARD}'''"
    assert article.select_one(".output_stream").text.strip() == AWKWARD
    assert article.select_one(".output_png img")["alt"] == f"k = 3\n{AWKWARD}"


def test_a_heading_stays_text_in_its_own_link(small):
    page = read(small / "notebooks/01.html")
    heading = page.article("h2")[-1]
    assert page.select("article i, .toc-tree i") == []
    assert unquote(heading.a["href"]) == '#Is-"no-change"-<i>best</i>,-100%20?'
    assert unquote(heading.a["href"]) == f"#{heading.parent['id']}"


def test_links_to_notebooks_their_headings_and_the_readme_become_links_to_pages(small):
    back, answers = read(small / "notebooks/exercises/01.html").select("article p")[-1]("a")
    heading = read(small / "notebooks/01.html").article.h2.parent["id"]
    assert unquote(back["href"]) == f"../01.html#{heading}"
    assert answers["href"] == "../solutions/01.html"
    assert read(small / "docs/one.html").article.p.a["href"] == "../README.html"


def test_a_rebuild_without_solutions_leaves_no_trace_of_them_and_keeps_added_files(
    project, small, tmp_path, capfd
):
    site = shutil.copytree(small, tmp_path / "site")
    assert any(b"xyzzy" in content for content in files(site).values())
    (site / "notebooks" / "mine.txt").write_bytes(b"mine")
    build_site(site, book_contents(project, False, []), stills=True)
    assert not any(b"xyzzy" in content for content in files(site).values())
    assert (site / "notebooks" / "mine.txt").read_bytes() == b"mine"
    paragraph = read(site / "notebooks/exercises/01.html").article("p")[-1]
    assert (paragraph.text, len(paragraph("a"))) == ("back and the answers", 1)
    assert capfd.readouterr().err == ""


def test_a_file_of_the_users_is_never_replaced(project, small, tmp_path):
    site = shutil.copytree(small, tmp_path / "site")
    record = site / ".regbook-site"
    record.write_bytes(record.read_bytes().replace(b"docs/one.html", b""))
    before = files(site)
    with pytest.raises(ValueError, match=r"one\.html, which a file of yours has"):
        build_site(site, book_contents(project, False, []), stills=True)
    assert files(site) == before


def test_a_folder_that_it_did_not_make_is_refused(tmp_path):
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(ValueError, match="did not make"):
        build_site(tmp_path, book_contents(SHIPPED, False, []))
    with pytest.raises(ValueError, match="is a file"):
        build_site(tmp_path / "index.html", book_contents(SHIPPED, False, []))
    assert files(tmp_path) == {tmp_path / "index.html": b"mine"}


def test_an_instructor_adds_notebooks_to_a_site_in_a_new_repository(project, tmp_path, capsys):
    (tmp_path / "site" / ".git").mkdir(parents=True)
    cells = ["import regbook as rb", "rb.explore.knn('mpg ~ wt', rb.load('mtcars'))"]
    cells.append("rb.explore.knn('y ~ x', rb.load('lost'))")
    words = "Choose **Run ▸ Run All Cells** now. See Section 1.2.7, not Section 3.1."
    write(tmp_path / "Week 3.ipynb", words, *map(v4.new_code_cell, cells))
    site = build_site(tmp_path / "site", book_contents(project, False, [tmp_path / "Week 3.ipynb"]))
    page = site.parent / "course/week-3.html"
    article = read(page).article
    download, mention = article.select("p a")
    assert (page.parent / download["href"]).read_bytes() == (tmp_path / "Week 3.ipynb").read_bytes()
    assert mention.parent.text == words.replace("*", "")
    assert mention["href"].startswith("../notebooks/01.html#")
    assert (page.parent / article.select_one(".regbook-player")["data-src"]).is_file()
    assert "Week 3.ipynb has 1 explorers that could not be made" in capsys.readouterr().out


def test_a_course_has_only_its_own_pages_and_its_edited_chapter(tmp_path):
    links = (
        "[exercises](exercises/08-shrinkage.ipynb), [next](09-selection.ipynb), [later](w2.ipynb)"
    )
    write(tmp_path / CHAPTER.name, f"# Chapter 8 · Our own\n\n{links}")
    write(tmp_path / "w2.ipynb", "# Later\n\nxyzzy", v4.new_code_cell("open('ran', 'w')"))
    (tmp_path / "home.md").write_text(f"# Welcome\n\n[Week 1]({CHAPTER.name})", encoding="utf-8")
    lines = 'title = "Stats <b>2 & 3"', 'home = "home.md"', f'pages = ["{CHAPTER.name}"]'
    (tmp_path / "course.toml").write_text("\n".join([*lines, "exercises = [8]"]), encoding="utf-8")
    site = build_site(tmp_path / "site", course_contents(tmp_path / "course.toml")).parent

    home, chapter = read(site / "index.html"), read(site / "notebooks/08-shrinkage.html")
    assert home.select_one(".sidebar-brand-text").text == "Stats <b>2 & 3" in home.title.text
    assert home.article.p.a["href"] == "notebooks/08-shrinkage.html"
    last = chapter.article("p")[-1]
    assert (last.text, [a.text for a in last("a")]) == ("exercises, next, later", ["exercises"])
    built = {path.relative_to(site).as_posix() for path in site.glob("[nc]*/**/*.html")}
    assert built == {"notebooks/08-shrinkage.html", "notebooks/exercises/08-shrinkage.html"}
    assert not (site / "docs/contributing.html").exists() and not (tmp_path / "ran").exists()
    assert not any(b"xyzzy" in content for content in files(site).values())
    assert not any("/solutions/" in name for name in ZipFile(next(site.glob("*.whl"))).namelist())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pages = [1", "not TOML"),
        ("page = [1]", "has the key 'page'"),
        ("pages = 3", "must be a list"),
        ('title = "Mine"', "lists no pages"),
        ("pages = [14]", "no chapter '14'"),
        ("pages = [1, 1]", "Two pages"),
        ('pages = ["lost.ipynb"]', "no notebook or Markdown file"),
        ("pages = [1]\nexercises = [13]", "13 under exercises"),
    ],
)
def test_a_wrong_course_file_is_explained(text, message, tmp_path):
    (tmp_path / "course.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        course_contents(tmp_path / "course.toml")


def test_the_sites_wheel_carries_what_the_projects_does():
    settings = tomllib.loads((SHIPPED / "pyproject.toml").read_text(encoding="utf-8"))
    carried = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert carried == {name: f"regbook/shipped/{name}" for name in CARRIED}


def test_a_rebuild_converts_only_the_course_s_own_pages_and_gives_the_same_site(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("REGBOOK_CACHE", str(cache := tmp_path / "cache"))
    (course := tmp_path / "course.toml").write_text('pages = ["start", "week.md"]')
    (tmp_path / "week.md").write_text("# Week\n\nxyzzy")
    first = files(build_site(tmp_path / "site", course_contents(course), stills=True).parent)
    assert files(cache) and not any(b"xyzzy" in kept for kept in files(cache).values())

    (cache / "pages" / "docs" / "data.json").write_text('{"cut sho')
    converted, convert = [], rendering._converted

    def counted(notebook, cells):
        converted.append(cells[0].source.partition("\n")[0])
        return convert(notebook, cells)

    monkeypatch.setattr(rendering, "_converted", counted)
    second = files(build_site(tmp_path / "site", course_contents(course), stills=True).parent)
    assert converted == ["# Week", (SHIPPED / "docs/data.md").read_text("utf-8").split("\n")[0]]
    assert not any(title.startswith("# Glossary") for title in converted)
    assert {p: b for p, b in first.items() if p.suffix == ".html"}.items() <= second.items()
