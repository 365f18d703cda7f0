"""Long work shows one bar."""

import io
import sys
import time
from weakref import WeakSet

import pytest

from regbook.common.progress import progress


@pytest.fixture(autouse=True)
def no_bar_is_open(monkeypatch):
    """A bar that an earlier test's error cut short lives until its traceback is collected."""
    monkeypatch.setattr("regbook.common.progress._Bar._open", WeakSet())


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr("regbook.common.progress._is_watched", lambda: True)
    return io.StringIO()


def test_a_bar_within_a_bar_only_keeps_the_outer_one_alive(screen):
    for _ in progress(range(1), label="Folds", file=screen):
        for _ in progress(range(5), label="Steps", file=screen):
            time.sleep(0.25)
        assert "Folds" in screen.getvalue()
        assert "0/1" in screen.getvalue()
    assert "Steps" not in screen.getvalue()


def test_a_bar_counts_only_its_own_steps(screen):
    outer = progress(range(3), label="Folds", file=screen)
    assert [list(progress("ab", label="Steps")) for _ in outer] == [["a", "b"]] * 3
    assert outer.n == 3


def test_work_that_failed_does_not_hide_the_next_bar(screen, monkeypatch):
    with pytest.raises(ZeroDivisionError) as kept:
        [1 / step for step in progress([1, 0], label="Folds", file=screen)]
    monkeypatch.setattr(sys, "last_value", kept.value, raising=False)  # as a shell does
    with progress(label="Next", file=screen) as bar:
        assert not bar.disable


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_bar_shows_on_a_terminal_and_never_in_a_log(monkeypatch, is_terminal):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    stream.isatty = lambda: is_terminal
    for _ in progress(range(5), label="Steps"):
        time.sleep(0.25)
    assert ("Steps" in stream.getvalue()) == is_terminal
