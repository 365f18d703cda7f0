"""Watching how a student's function behaves, apart from the values that it returns."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

LIBRARIES = ("regbook.", "statsmodels.", "sklearn.")


class Misconduct(Exception):
    """A function did not do as the task says. The message is for the student."""


def returning(function: Callable) -> Callable:
    """Wrap a function so that it must return something, unless it is given axes to draw on."""
    from matplotlib.axes import Axes

    def watched(*given: Any) -> Any:
        result = function(*given)
        if result is None and not any(isinstance(each, Axes) for each in given):
            raise Misconduct("Your function returned nothing. End it with a return statement.")
        return result

    return watched


def without(function: Callable, *barred: str) -> Callable:
    """Wrap a function so that it may not reach the libraries' functions of these names."""

    def watched(*given: Any) -> Any:
        used: list[str] = []

        def note_call(frame: FrameType, event: str, _: Any) -> None:
            name = frame.f_code.co_name
            if name in barred and frame.f_globals.get("__name__", "").startswith(LIBRARIES):
                used.append(name)

        profiler = sys.getprofile()
        sys.setprofile(note_call)
        try:
            result = function(*given)
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
        if used:
            raise Misconduct(f"Your function uses {used[0]}, which this exercise does without.")
        return result

    return watched
