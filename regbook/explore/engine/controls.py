"""The sliders and menus of an explorer."""

import re
from collections.abc import Iterable
from math import ceil, log10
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
    if not (low <= high and step > 0):
        raise ValueError(f"{label} needs low <= high and step > 0; got {low}, {high} and {step}.")
    digits = max(4, ceil(log10(max(abs(low), abs(high), step) / min(step, 1))) + 1)
    scale = {"min": low, "max": high, "step": step, "readout_format": f".{digits}"}
    return _started(widgets.FloatSlider(low, **scale, **_look(label)), start)


def logarithmic(label: str, low: float, high: float, start: float, steps: int = 100) -> Control:
    """A slider over positive numbers, each step a fixed multiple of the last."""
    scale = {"min": log10(low), "max": log10(high), "step": log10(high / low) / steps}
    notation = ".3r" if high >= 1000 and low >= 1e-4 else ".3"  # "r" writes 42500, not 4.25e+4.
    slider = widgets.FloatLogSlider(low, **scale, readout_format=notation, **_look(label))
    return _started(slider, start)


def stepped(label: str, options: Iterable[Any], start: Any) -> Control:
    """A slider over the listed values only."""
    pairs = [(written(option), option) for option in options]
    return _started(widgets.SelectionSlider(options=pairs, **_look(label)), start)


def choice(label: str, options: Iterable[Any], start: Any) -> Control:
    """A menu."""
    look = {"style": {"description_width": "initial"}, "layout": {"width": "max-content"}}
    return _started(widgets.Dropdown(options=list(options), description=label, **look), start)


def written(value: Any, digits: int = 4) -> str:
    """Write a control's value, with no exponent unless it is tiny or huge."""
    if not isinstance(value, float):
        return str(value)
    if 10**digits - 0.5 <= abs(value) < 1e12:
        return f"{value:.0f}"
    return f"{round(value, 12) + 0.0:.{digits}g}"


def digits_shown(control: Control) -> int:
    """Return the significant figures of a control's readout."""
    found = re.search(r"\.(\d+)[gr]?$", getattr(control, "readout_format", ""))
    return int(found[1]) if found else 4


def as_shown(control: Control, value: Any) -> Any:
    """Round a slider's position as its readout does, so that the number shown is the one used."""
    if not isinstance(control, widgets.FloatSlider | widgets.FloatLogSlider):
        return value
    is_even = isinstance(control, widgets.FloatSlider)
    low, high = ends(control)
    value = round(value, 12) if is_even else float(f"{value:.12g}")  # Noise must not break a tie.
    return min(max(float(f"{value:.{digits_shown(control)}g}") + 0.0, low), high)


def ends(slider: Control) -> tuple[float, float]:
    """Return a slider's least and greatest values."""
    if isinstance(slider, widgets.FloatLogSlider):
        return float(f"{10**slider.min:.14g}"), float(f"{10**slider.max:.14g}")
    return slider.min, slider.max


def positions(control: Control) -> list[Any]:
    """Return every value that a hand can give a control, in order."""
    if hasattr(control, "options"):
        return [option[1] if isinstance(option, tuple) else option for option in control.options]
    count = round((control.max - control.min) / control.step)
    places = [control.min + step * control.step for step in range(count)] + [control.max]
    is_logarithmic = isinstance(control, widgets.FloatLogSlider)
    return [as_shown(control, 10**place if is_logarithmic else place) for place in places]


def require_reachable(name: str, control: Control, value: Any) -> None:
    """Refuse a value outside a control's range, which ipywidgets would silently clamp."""
    if hasattr(control, "options"):
        require_choice(name, value, positions(control))
    elif isinstance(control, widgets.IntSlider):
        require_whole(name, value, control.min, control.max)
    else:
        low, high = ends(control)
        least, most = low - 1e-9 * abs(low), high + 1e-9 * abs(high)
        if not isinstance(value, Real) or not least <= float(value) <= most:
            raise ValueError(f"{name} must be a number from {low:g} to {high:g}; got {value!r}.")


def require_control(name: str, control: Any) -> None:
    """Refuse what is neither a slider over one value nor a menu."""
    kinds = widgets.IntSlider, widgets.FloatSlider, widgets.FloatLogSlider, widgets.SelectionSlider
    if not isinstance(control, (*kinds, widgets.Dropdown)):
        raise TypeError(
            f"{name} must be a control from rb.explore: whole, real, logarithmic, stepped or "
            f"choice; got {type(control).__name__}."
        )
