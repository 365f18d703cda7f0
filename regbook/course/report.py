"""`regbook report`: a notebook as one page to hand in."""

from pathlib import Path

from regbook.book.running import outputs_of
from regbook.common.files import write_whole
from regbook.common.outputs import is_unattended
from regbook.course.chapters import find_notebook
from regbook.course.linked_files import embed_files
from regbook.course.one_file import one_file, require_html_file
from regbook.course.recordings import failures, recorded
from regbook.course.rendering import remove, render


def report(name: str, output: Path | None, with_code: bool) -> int:
    """Write the report. The exit status is 1 if it shows an error."""
    if is_unattended():  # Making a report may run this very cell.
        print("Run this cell yourself to make the report.")
        return 0
    path = find_notebook(name)
    beside = (
        path.with_suffix(".html") if name.lower().endswith(".ipynb") else Path(f"{path.stem}.html")
    )
    output = require_html_file("-o", output or beside)
    notebook = recorded([path])[path]
    notebook.cells = [c for c in notebook.cells if "prompt" not in c.metadata.get("tags", [])]
    cells, title = [cell.html for cell in render(notebook)], None
    for html in cells:
        if not with_code:
            remove(html, ".folded:has(> .input), .input")
        embed_files(html, path)
        title = title or html.find("h1")
    body = f"<main>{''.join(map(str, cells))}</main>"
    write_whole(output, one_file(title.get_text() if title else path.stem, body, "report").encode())
    outputs = outputs_of(notebook)
    errors = [f"{o.ename}: {o.evalue}" for o in outputs if o.output_type == "error"]
    for error in (errors := errors + failures(notebook)):
        print(f"The report shows an error. {error}")
    print(f"Wrote {output}. It needs only a browser.")
    return 1 if errors else 0
