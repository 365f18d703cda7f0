"""Do the named jobs in this process, and print a line of JSON for each. `run.py` starts this."""

import inspect
import json
import sys
import time
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from importlib import import_module

import matplotlib.pyplot as plt
import numpy as np
from awkward import AWKWARD_CALLS, SHAPES
from calls import CALLS, REFUSALS, prepared
from meters import race, watched
from tables import book, resampled
from targets import COMPARISONS, MANY_ROWS, SIZES
from waits import WAITS

import regbook as rb
from regbook.explore.engine.controls import positions

CAP = 60  # seconds for one call of the survey
STOPS = 40  # positions tried on each control


def compare(name):
    """Race us against the peers, and insist that their answers are ours."""
    comparison = COMPARISONS[name]
    make = getattr(import_module(comparison.module), name)
    opened = contextmanager(make)() if inspect.isgeneratorfunction(make) else nullcontext(make())
    with opened as (ours, peers, *settled):

        def check(answers):
            agree(answers, comparison.tolerance, *settled)

        return race(ours, peers, check, comparison.rest)


def agree(answers, tolerance, settled=...):
    """Fail unless, in the `settled` places, each answer is ours to this relative tolerance.

    A value near zero is held to that share of the answer's typical size.
    """
    ours = np.asarray(answers["ours"], float)[settled]
    if not ours.size or not np.isfinite(ours).all():
        raise AssertionError("Our answer is empty, or not finite.")
    floor = tolerance * np.median(abs(ours))
    for name, answer in answers.items():
        theirs = np.asarray(answer, float)[settled]
        np.testing.assert_allclose(theirs, ours, tolerance, floor, err_msg=name, strict=True)


def survey(name):
    """The rows, seconds and bytes of a call on the book's data and on larger copies of it."""
    data = CALLS[name].data
    tables = [resampled(data, times * len(book(data))) for times in SIZES] if data else [None]
    costs = []
    for rows in tables:
        call = prepared(name, rows)
        _, seconds, memory = watched(lambda call=call: _shown(call()), cap=CAP)
        costs.append((0 if rows is None else len(rows), seconds, memory))
    return costs


def awkward(name):
    """The seconds of a call on each awkward table, then on ten times its rows; None if refused."""
    costs = []
    for make in SHAPES.values():
        for times in SIZES[:2]:
            call = partial(AWKWARD_CALLS[name], make(times))
            try:
                costs.append(watched(lambda call=call: _shown(call()), cap=CAP)[1])
            except ValueError:
                costs.append(None)
    return costs


def _shown(result):
    """Do what a notebook does with a result, and any work that it has put off."""
    repr(result), getattr(result, "fittedvalues", None)
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def moves(name):
    """The seconds to the first picture; and for 95% of moves, on the book's and on many rows."""
    data = CALLS[name].data
    tables = [book(data), resampled(data, MANY_ROWS)] if data else [None]
    make = prepared(name, tables[0])
    first = np.median([watched(lambda: make()._repr_mimebundle_())[1] for _ in range(3)])
    return [first] + [np.percentile(list(_sweep(prepared(name, rows)())), 95) for rows in tables]


def _sweep(explorer):
    """Time each control's moves from end to end; a menu's, with the sliders swept at each item."""
    while explorer._waiting:  # A kernel does this while the reader looks at the first picture.
        explorer._get_ready()
    menus = {n: c for n, c in explorer.controls.items() if type(c).__name__ == "Dropdown"}
    sliders = {n: c for n, c in explorer.controls.items() if n not in menus}
    items = [{name: item} for name, menu in menus.items() for item in positions(menu)]
    for item in items or [{}]:
        start = explorer.settings
        yield _seconds(explorer, item)
        for name, slider in sliders.items():
            places = positions(slider)
            stops = max(STOPS // max(len(items), 1), 10)
            for place in np.linspace(0, len(places) - 1, stops).round().astype(int):
                yield _seconds(explorer, {name: places[place]})
            explorer.set(**{name: start[name]})
    explorer.close()


def _seconds(explorer, settings):
    start = time.perf_counter()
    explorer.set(**settings)
    return time.perf_counter() - start


def refusal(name):
    """The seconds in which a request that no laptop could meet is refused."""
    rows = resampled("currency", 1_000_000)

    def attempt():
        try:
            _shown(REFUSALS[name](rows))
        except ValueError:
            return
        raise AssertionError("It was not refused.")

    return watched(attempt, cap=10)[1]


def waits(name):
    """The seconds of one wait."""
    return WAITS[name]()


def _import_everything():
    """Imports and Matplotlib's first figure are no part of any call's cost."""
    for module in (rb, rb.plot, rb.explore, rb.simulate):
        for name in module.__all__:
            getattr(module, name)
    _shown(plt.plot([0, 1]))


if __name__ == "__main__":
    plt.switch_backend("agg")
    jobs = (compare, waits, survey, awkward, moves, refusal)
    job = {each.__name__: each for each in jobs}[sys.argv[1]]
    _import_everything()
    for name in sys.argv[2:]:
        with redirect_stdout(sys.stderr):
            result = job(name)
        print(json.dumps(result), flush=True)
