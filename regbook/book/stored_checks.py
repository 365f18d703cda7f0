"""Judging again the checks that a notebook's outputs hold."""

from dataclasses import dataclass

from nbformat import NotebookNode

from regbook.book.key import all_results
from regbook.book.running import outputs_of


@dataclass(frozen=True)
class Judgement:
    """The ids whose every check is right, and what each wrong check displayed."""

    passed: set[str]
    failed: dict[str, str]

    def unchecked(self, ids: list[str]) -> list[str]:
        """Return those of `ids` that no output checks."""
        return [id for id in ids if id not in self.passed and id not in self.failed]


def judge(notebook: NotebookNode) -> Judgement:
    """Compare the values in the outputs' metadata with the key. Their ticks are not trusted."""
    results, seen, failed = all_results(), set(), {}
    for output in outputs_of(notebook):
        record = output.get("metadata", {}).get("regbook", {})
        if "id" not in record:
            continue
        id = record["id"]
        seen.add(id)
        if id not in results or not results[id].admits(record["values"]):
            failed[id] = output.data.get("text/plain", id)
    return Judgement(seen - failed.keys(), failed)
