"""One notebook with every kind of content, through the site, the lecture and the report."""

import subprocess
import sys
from base64 import b64encode
from io import BytesIO

import nbformat
import pytest
from nbformat import v4
from PIL import Image
from playwright.sync_api import expect

PROSE = r"""## Pictures and links

![beside](pic.png) ![pasted](attachment:pasted.png) [marks](marks.csv) [next](Week%202.ipynb)

$$a < b_1$$

Choose Run All now.

\begin{align}
x &= 1 \\ y &= 2
\end{align}
"""
NOTES = "![in the notes](pic.png)\n\n| left | right |\n| --- | --- |\n| one | two |"
QUESTION = """**Question.** Which?

<details><summary>This</summary>No. Not this.</details>
<details><summary>That</summary>Yes. That one.</details>"""
OUTPUTS = """
import matplotlib.pyplot as plt, pandas as pd
from IPython.display import Markdown, Math
%config InlineBackend.figure_formats = ["svg"]
plt.plot([1, 2])
plt.show()
display(Markdown("**shown in bold**"), Math(r"\\frac{1}{3}"), pd.read_csv("marks.csv"))
"""
BY_NAME = "from regbook.explore import knn\nknn('mark ~ hours', pd.read_csv('marks.csv'))"
IN_A_BOX = (
    "from ipywidgets import VBox\nVBox([knn('hours ~ mark', pd.read_csv('marks.csv')).widget])"
)
MARKS = "hours,mark\n1,52\n2,61\n3,58\n4,77\n"


def main(words):
    """In a process, since the browser holds this one's event loop."""
    return subprocess.run([sys.executable, "-m", "regbook", *words]).returncode


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, png = tmp_path_factory.mktemp("wéek"), BytesIO()
    Image.new("RGB", (30, 20), "teal").save(png, "png")
    (folder / "pic.png").write_bytes(png.getvalue())
    (folder / "marks.csv").write_text(MARKS, encoding="utf-8")
    pasted = {"pasted.png": {"image/png": b64encode(png.getvalue()).decode()}}
    cells = {
        "slide": v4.new_markdown_cell("# Week 1"),
        "fragment": v4.new_markdown_cell("A second thought."),
        "skip": v4.new_markdown_cell("For the authors only.", metadata={"tags": ["remove-cell"]}),
        "slide 2": v4.new_markdown_cell(PROSE, attachments=pasted),
        "notes": v4.new_markdown_cell(NOTES),
        "slide 3": v4.new_code_cell(OUTPUTS),
        "slide 4": v4.new_markdown_cell(QUESTION),
        "slide 5": v4.new_markdown_cell("### Explore: how many?\n\n```python\n# a comment\n```"),
        "-": v4.new_code_cell(BY_NAME),
        "slide 6": v4.new_code_cell(IN_A_BOX),
    }
    for kind, cell in cells.items():
        cell.metadata["slideshow"] = {"slide_type": kind.split()[0]}
    nbformat.write(v4.new_notebook(cells=list(cells.values())), folder / "Week 1.ipynb")
    nbformat.write(v4.new_notebook(cells=[v4.new_markdown_cell("# Two")]), folder / "Week 2.ipynb")
    (folder / "course.toml").write_text('pages = ["Week 1.ipynb", "Week 2.ipynb"]', "utf-8")
    week = str(folder / "Week 1.ipynb")
    assert main(["report", week]) == 0
    assert main(["lecture", week, "--export", str(folder / "lecture.html")]) == 0
    assert main(["site", str(folder / "site"), "--course", str(folder / "course.toml")]) == 0
    return folder


@pytest.mark.parametrize("name", ["Week 1.html", "lecture.html", "site/course/week-1.html"])
def test_everything_comes_through(visit, folder, name):
    with visit((folder / name).as_uri()) as page:
        page.emulate_media(media="print")  # A lecture then shows all its slides and notes.
        body = page.locator("article, main").last
        expect(body.locator("mjx-container")).to_have_count(3)
        assert body.locator("merror").count() == 0
        loaded = "async (all) => Promise.all(all.map((i) => (i.loading = 'eager', i.decode())))"
        assert len(body.locator("img").evaluate_all(loaded)) == 4
        expect(body.locator("strong", has_text="shown in bold")).to_be_visible()
        for words in ("two", "77"):
            expect(body.get_by_role("cell", name=words)).to_be_visible()
        text = body.inner_text()
        assert "Run All now" in text and "authors only" not in text and " object>" not in text
        assert body.locator("h1, h2, h3", has_text="a comment").count() == 0
        page.emulate_media(media="screen")
        players = (
            "(all) => Promise.all(all.map(async (p) => (await regbook.start(p)).frames.length))"
        )
        assert body.locator(".regbook-player").evaluate_all(players) == [3, 3]

        marks, following = (body.locator("a", has_text=words).last for words in ("marks", "next"))
        if "site" in name:
            assert (folder / name).parent.joinpath(marks.get_attribute("href")).read_text() == MARKS
            assert following.get_attribute("href") == "week-2.html"
        else:
            assert (
                page.evaluate("(a) => fetch(a).then((r) => r.text())", marks.get_attribute("href"))
                == MARKS
            )
            assert following.get_attribute("download") == "Week 2.ipynb"


def test_a_lecture_has_fragments_notes_and_answers_that_wait_for_their_key(visit, folder):
    with visit((folder / "lecture.html").as_uri()) as page:
        for key, words in [
            ("PageDown", "A second thought"),
            ("ArrowRight", "Choose Run All"),
            ("t", "left"),
            ("PageDown", "shown in bold"),
            ("PageDown", "Which?"),
            ("r", "No. Not this."),
            ("r", "Yes. That one."),
        ]:
            assert words not in page.inner_text("main")
            page.keyboard.press(key)
            expect(page.locator("main")).to_contain_text(words, use_inner_text=True)
        page.get_by_role("button", name="Letter keys").click()
        page.keyboard.press("r")
        assert "Yes. That one." in page.inner_text("main")
        page.keyboard.press("PageDown")
        expect(page.locator("h1:visible")).to_have_text("How many?")
        page.locator("[type=text]:visible").fill("1")
        page.keyboard.press("Escape")
        expect(page.get_by_role("slider")).to_be_focused()
        expect(page.locator("[type=text]:visible")).to_have_value("3")


def test_a_report_can_leave_its_code_out(folder, tmp_path):
    assert (
        main(["report", str(folder / "Week 1.ipynb"), "-o", str(tmp_path / "r.html"), "--no-code"])
        == 0
    )
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "read_csv" not in text and "<strong>shown in bold" in text


def test_a_notebook_run_by_nbconvert_has_a_picture_and_no_empty_output(
    folder, tmp_path, monkeypatch
):
    monkeypatch.delenv("TQDM_DISABLE")
    slow = "import time\nfrom regbook.common.progress import progress\n"
    slow += "for _ in progress(range(6), label='Slow'): time.sleep(0.25)"
    cells = [slow, "import regbook as rb\nrb.explore.knn('mpg ~ wt', rb.load('mtcars'))"]
    path = tmp_path / "n.ipynb"
    nbformat.write(v4.new_notebook(cells=list(map(v4.new_code_cell, cells))), path)
    options = ["--execute", "--to", "notebook", "--inplace"]
    subprocess.run([sys.executable, "-m", "nbconvert", *options, path], check=True)
    waited, (shown,) = (cell.outputs for cell in nbformat.read(path, 4).cells)
    assert waited == [] and set(shown.data) == {"image/png", "text/plain"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_report_and_every_slide_meet_wcag(visit, folder, violations, scheme):
    with visit((folder / "Week 1.html").as_uri(), 390, 800, color_scheme=scheme) as page:
        expect(page.get_by_role("slider")).to_have_count(2)
        assert violations(page) == []
    with visit((folder / "lecture.html").as_uri(), color_scheme=scheme) as page:
        for _ in range(7):
            page.keyboard.press("t")
            assert violations(page) == []
            page.keyboard.press("PageDown")
