"""What to write in place of one of the book's R functions, as the manual's table gives it."""

import re

from regbook.paths import SHIPPED


def in_place_of(name: str) -> str:
    """Return advice on an R function's name, or nothing if the table lacks it."""
    if name.startswith("_"):
        return ""
    page = (SHIPPED / "docs" / "r-to-python.md").read_text(encoding="utf-8")
    calls = page.partition("## The book's calls")[2].partition("\n## ")[0]
    is_called = re.compile(rf"(?:`|::){re.escape(name)}[(`]")
    for in_r, in_python in re.findall(r"(?m)^\| (.*?) \| (.*?) \|", calls):
        if is_called.search(in_r):
            advice = f"regbook has no {name!r}. For the book's {in_r}, write {in_python}."
            return advice.replace("\\|", "|")
    return ""
