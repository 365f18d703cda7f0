import pytest

from regbook.explore.engine.controls import positions


@pytest.fixture
def sweep():
    """Move each control of an explorer to both ends and back; return the values seen."""

    def run(explorer):
        start, first_picture, seen = explorer.settings, explorer.png, []
        for name, control in explorer.controls.items():
            low, *_, high = positions(control)
            pictures = set()
            for end in (low, high):
                explorer.set(**{name: end})
                pictures.add(explorer.png)
                seen.append(explorer.values)
            assert len(pictures) == 2, f"{name} does not change the picture"
            explorer.set(**start)
        assert explorer.png == first_picture, "the same settings give another picture"
        return seen

    return run
