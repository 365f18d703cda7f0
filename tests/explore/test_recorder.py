import gzip
import json
import re
from base64 import b64decode
from itertools import product
from math import prod

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import regbook as rb
from regbook.explore import choice, logarithmic, real, whole
from regbook.explore.engine import recorder
from regbook.explore.engine.thinning import thinned


def unpacked(recording):
    return json.loads(gzip.decompress(b64decode(recording)))


def test_every_recorded_position_has_the_live_numbers_and_recording_changes_nothing():
    explorer = rb.explore.class_regions(
        "Species ~ Sepal.Length + Sepal.Width", rb.load("iris"), max_k=4
    )
    before = explorer.png, repr(explorer)
    recording = unpacked(explorer.recording())
    assert (explorer.png, repr(explorer)) == before
    methods, ks = (control["written"] for control in recording["controls"])
    assert len({frame[2] for frame in recording["frames"]}) == 1  # One background serves all.
    for (method, k), frame in zip(product(methods, ks), recording["frames"], strict=True):
        explorer.set(method=method, k=int(k))
        html, text = (recording["texts"][number] for number in frame[:2])
        assert explorer.widget.children[-1].value.startswith(html)
        assert text == re.sub(r";\s+best k = \d+", "", repr(explorer))


@given(st.integers(1, 300), st.floats(0.011, 0.99), st.integers(200, 3000))
def test_thinning_keeps_the_ends_the_start_the_menus_and_what_is_named(k, share, most):
    controls = {
        "k": whole("k", 1, 300, 20),
        "λ": logarithmic("λ", 0.01, 100, 3),
        "way": choice("way", "abc", "b"),
    }
    kept = thinned(controls, most, [float(k), share])
    assert most / 3 < prod(map(len, kept.values())) <= most
    assert {1, 20, 300, k} <= set(kept["k"]) and kept["way"] == list("abc")
    assert all(np.isclose(kept["λ"], value, 5e-3).any() for value in (0.01, 3, 100, share))


def test_a_heavy_explorer_is_thinned_to_fit(monkeypatch):
    monkeypatch.setattr(recorder, "MOST_BYTES", 40_000)
    figure, ax = rb.explore.panels()
    x = np.random.default_rng(0).random(200)
    (points,) = ax.plot(x, x, "o", animated=True)
    explorer = rb.explore.Explorer(
        figure, lambda a: points.set_ydata((50 * a * x) % 1), a=real("a", 0, 1, 0.5)
    )
    recording = explorer.recording()
    assert 20_000 < len(recording) <= 40_000 and len(unpacked(recording)["frames"]) < 101


@given(st.integers(600, 3000))
def test_thinning_keeps_the_values_that_a_class_asks_for(most):
    controls = {
        "k": whole("k", 1, 300, 20),
        "rho": real("ρ", -0.95, 0.95, 0.6, step=0.05),
        "threshold": real("threshold", 0.01, 0.99, 0.5),
    }
    kept = thinned(controls, most, [13])
    assert {5, 10, 13} <= set(kept["k"]) and 0 in kept["rho"]
    assert {0.1, 0.25} <= set(kept["threshold"])
