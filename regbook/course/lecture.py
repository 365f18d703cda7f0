"""`regbook lecture`: a notebook as slides, or its explorers alone, in one page."""

from pathlib import Path

from regbook.course.chapters import find_notebook
from regbook.course.linked_files import embed_files
from regbook.course.one_file import one_file, require_html_file
from regbook.course.recordings import failures, recorded
from regbook.course.rendering import render
from regbook.course.serving import serve
from regbook.course.slides import explorer_screens, slide_type, slides

_BAR = """<nav aria-label="Lecture">
<button data-key="PageUp" title="Page Up" aria-label="Previous slide">‹</button><output></output>
<button data-key="PageDown" title="Page Down" aria-label="Next slide">›</button>
<span class="help"></span>
<button data-key="r"><u>R</u>eveal</button><button data-key="t">No<u>t</u>es</button>
<button data-key="d"><u>D</u>ark</button><button data-key="f"><u>F</u>ull screen</button>
<button data-save="png">PNG</button><button data-save="svg">SVG</button>
<button data-save="pdf">PDF</button><button class="letters" aria-pressed="true">Letter keys</button>
</nav>"""


def lecture(
    name: str, port: int, open_browser: bool, export: Path | None = None, sliders: bool = False
) -> int:
    """Serve the lecture of a chapter, or of the notebook at a path; or write it to a file."""
    path = find_notebook(name)
    export = export and require_html_file("--export", export)
    notebook = recorded([path])[path]
    cells = render(notebook)
    has_slides = not sliders and any(slide_type(cell) != "-" for cell in cells)
    deck = slides(cells, path.stem) if has_slides else list(explorer_screens(cells))
    if not deck:
        raise ValueError(
            f"{path.name} has no explorer and no slides. Give its cells a Slide Type in "
            "JupyterLab's property inspector, or end one with a call such as rb.explore.knn(...)."
        )
    for part in (part for slide in deck for part in [*slide.content, *slide.notes]):
        embed_files(part, path)
    for failure in (failed := failures(notebook)):
        print(f"An explorer could not be made. {failure}")
    body = f'<main class="{"slides" if has_slides else "sliders"}">{"".join(map(str, deck))}</main>'
    page = one_file(path.stem, body + _BAR, "lecture")
    if export is None:
        serve(page, port, open_browser)
        return 0
    export.write_text(page, encoding="utf-8")
    print(f"Wrote {export}. It needs only a browser.")
    return 1 if failed else 0
