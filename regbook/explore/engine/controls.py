"""The sliders and menus of an explorer."""

from collections.abc import Iterable
from math import log10
from numbers import Real
from typing import Any, TypeAlias

import ipywidgets as widgets

from regbook.common.arguments import require_choice, require_whole
from regbook.plot._style import BLUE

Control: TypeAlias = widgets.ValueWidget


def _look(label: str) -> dict[str, Any]:
    width = f"calc(26em + {len(label)}ch)"  # A long label must not shorten the track.
    style = widgets.SliderStyle(description_width="initial", handle_color=BLUE)
    return {"description": label, "style": style, "layout": {"width": width, "max_width": "98%"}}


def _started(control: Control, start: Any) -> Control:
    require_reachable(control.description, control, start)
    control.value = start
    return control


def whole(label: str, low: int, high: int, start: int) -> Control:
    """A slider over the whole numbers from `low` to `high`."""
    return _started(widgets.IntSlider(int(low), int(low), int(high), **_look(label)), start)


def real(label: str, low: float, high: float, start: float, step: float = 0.01) -> Control:
    """A slider over a range of numbers. `Explorer.set` may give any number in the range."""
    ends = {"min": low, "max": high, "step": step}
    return _started(widgets.FloatSlider(low, **ends, readout_format=".4", **_look(label)), start)


def logarithmic(label: str, low: float, high: float, start: float, steps: int = 100) -> Control:
    """A slider over positive numbers, each step a fixed multiple of the last."""
    ends = {"min": log10(low), "max": log10(high), "step": log10(high / low) / steps}
    slider = widgets.FloatLogSlider(low, **ends, readout_format=".3", **_look(label))
    return _started(slider, start)


def stepped(label: str, options: Iterable[Any], start: Any) -> Control:
    """A slider over the listed values only."""
    pairs = [(written(option), option) for option in options]
    return _started(widgets.SelectionSlider(options=pairs, **_look(label)), start)


def choice(label: str, options: Iterable[Any], start: Any) -> Control:
    """A menu."""
    look = {"style": {"description_width": "initial"}, "layout": {"width": "max-content"}}
    return _started(widgets.Dropdown(options=list(options), description=label, **look), start)


def written(value: Any) -> str:
    """Write a control's value."""
    return f"{round(value, 12) + 0.0:.4g}" if isinstance(value, float) else str(value)


def positions(control: Control) -> list[Any]:
    """Return every value that a hand can give a control, in order."""
    if hasattr(control, "options"):
        return [option[1] if isinstance(option, tuple) else option for option in control.options]
    count = round((control.max - control.min) / control.step)
    places = [control.min + step * control.step for step in range(count)] + [control.max]
    return [10**v for v in places] if isinstance(control, widgets.FloatLogSlider) else places


def require_reachable(name: str, control: Control, value: Any) -> None:
    """Refuse a value outside a control's range, which ipywidgets would silently clamp."""
    if hasattr(control, "options"):
        require_choice(name, value, positions(control))
    elif isinstance(control, widgets.IntSlider):
        require_whole(name, value, control.min, control.max)
    else:
        low, *_, high = positions(control)
        least, most = low - 1e-9 * abs(low), high + 1e-9 * abs(high)
        if not isinstance(value, Real) or not least <= value <= most:
            raise ValueError(f"{name} must be a number from {low:g} to {high:g}; got {value!r}.")


def require_control(name: str, control: Any) -> None:
    """Refuse what is neither a slider over one value nor a menu."""
    kinds = widgets.IntSlider, widgets.FloatSlider, widgets.FloatLogSlider, widgets.SelectionSlider
    if not isinstance(control, (*kinds, widgets.Dropdown)):
        raise TypeError(
            f"{name} must be a control from rb.explore: whole, real, logarithmic, stepped or "
            f"choice; got {type(control).__name__}."
        )
