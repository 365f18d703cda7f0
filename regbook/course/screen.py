"""One recorded explorer, with the text around it."""

from typing import NamedTuple

RECORDING = "application/vnd.regbook.recording+json"


class Screen(NamedTuple):
    """The explorer in the cell at `place`, or its `failure`. `question` and `notes` are HTML."""

    place: int
    question: str
    notes: str
    alt: str
    recording: str = ""
    failure: str = ""
