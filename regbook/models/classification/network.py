"""A small feed-forward neural network, trained by resilient backpropagation."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from regbook.common.arguments import generator_from, require_share, require_whole
from regbook.common.progress import progress
from regbook.formula import Design, Rows, design
from regbook.formula.limits import require_memory
from regbook.formula.standardising import Standardiser
from regbook.models.base.classifier import Classifier

__all__ = ["network"]

_LARGEST_STEP, _SMALLEST_STEP, _GROWTH, _SHRINKAGE = 0.1, 1e-10, 1.2, 0.5


def network(
    formula: str,
    data: pd.DataFrame,
    hidden: int | Sequence[int] = 3,
    *,
    scale: bool = True,
    decay: float = 0.05,
    seed: Any = 0,
    threshold: float | None = None,
    max_steps: int = 100_000,
) -> "NetworkFit":
    """Train a network of logistic units: R's `neuralnet` (Section 11.2.2).

    `hidden` is the number of units in the hidden layer, or a list with one for each layer. Classes
    get a logistic output each, with 0/1 targets; a number gets one linear output. It minimises

        ½ Σ (output - target)² + ½ decay Σ weight²,

    where the second sum omits the biases, and stops when no derivative exceeds `threshold`. That is
    by default 0.01; as the derivatives are sums, past 1,000 rows it grows in step with the rows.
    The minimum is a local one: the starting weights are standard normal, drawn from `seed`, an
    integer or `rb.RRandom`. With `scale`, predictors and a numeric response are standardised first.

    `scale=False, decay=0, threshold=0.01` gives neuralnet's defaults. For many rows and large
    layers, scikit-learn's `MLPClassifier` and `MLPRegressor` are the better tools.

    >>> iris = rb.load("iris")
    >>> bool((network("Species ~ .", iris).fittedvalues == iris.Species).mean() > 0.95)
    True
    """
    layers = list(hidden) if isinstance(hidden, list | tuple) else [hidden]
    widths = [require_whole("hidden", width) for width in layers]
    if not isinstance(decay, Real) or not 0 <= decay < np.inf:
        raise ValueError(f"decay must be a number, 0 or more; got {decay!r}.")
    rows = design(formula, data, response="either")
    usual = 0.01 * max(len(rows) / 1000, 1)
    threshold = usual if threshold is None else require_share("threshold", threshold)
    stop = threshold, require_whole("max_steps", max_steps)
    return NetworkFit(rows, widths, scale, decay, seed, *stop)


class NetworkFit(Classifier):
    """A trained network.

    `weights` holds a table for each layer, with a row for the bias and each input, and a column for
    each unit. `error` is half the sum of squared errors, in the units that the network works in.
    `steps` counts the passes over the data.
    """

    title = "Neural network"

    def __init__(
        self,
        design: Design,
        hidden: list[int],
        scale: bool,
        decay: float,
        seed: Any,
        threshold: float,
        max_steps: int,
    ) -> None:
        super().__init__(design)
        design, self.is_scaled, self.decay = self.design, scale, decay
        self._options = hidden, scale, decay, deepcopy(seed), threshold, max_steps
        names = _unit_names(design, hidden)
        self._x_units = Standardiser(design.predictors.to_numpy(), centre=scale, scale=scale)
        if self.classes is None:
            y = design.y.to_numpy()[:, None]
            self._y_units = Standardiser(y, centre=scale, scale=scale)
            targets = self._y_units(y).T
        else:
            targets = np.eye(len(self.classes))[:, design.y.cat.codes]
        self._net = _Net([len(layer) for layer in names], self.classes is not None, seed)
        inputs = self._inputs(design)
        self.steps = self._net.train(inputs, targets, decay, threshold, max_steps)
        self.error = float(np.sum((self._net.forward(inputs)[-1] - targets) ** 2) / 2)
        self.weights = [
            pd.DataFrame(layer.T, ["bias", *before], after, copy=True)
            for layer, (before, after) in zip(self._net.layers, pairwise(names), strict=True)
        ]

    def outputs(self, new: Any = None) -> pd.DataFrame:
        """The output units' values at each new row, or without `new` at each fitted row.

        Each class has a unit of its own, so a row's outputs need not sum to 1. `predict_proba`
        rescales them so that they do.
        """
        rows = self._rows(new)
        table = pd.DataFrame(self._outputs(rows), columns=self.weights[-1].columns)
        return self._labelled(table, rows)

    def _refit(self, design: Design) -> "NetworkFit":
        return NetworkFit(design, *deepcopy(self._options))

    def _inputs(self, rows: Rows) -> np.ndarray:
        return np.ascontiguousarray(self._x_units(rows.predictors.to_numpy()).T)

    def _outputs(self, rows: Rows) -> np.ndarray:
        outputs = rows.alike(self._net.forward(self._inputs(rows))[-1].T)
        return (
            outputs * self._y_units.spreads + self._y_units.means
            if self.classes is None
            else outputs
        )

    def _predict(self, rows: Rows) -> Any:
        return self._outputs(rows)[:, 0] if self.classes is None else self._likeliest(rows)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        outputs = np.maximum(self._outputs(rows), np.finfo(float).tiny)
        return outputs / outputs.sum(axis=1, keepdims=True)

    def _notes(self) -> list[str]:
        widths = [len(self.weights[0]) - 1, *(layer.shape[1] for layer in self.weights)]
        units = "Standardised" if self.is_scaled else "Unscaled"
        return [
            f"Layers of {', '.join(map(str, widths))} units, with {self._net.flat.size:,} weights",
            f"{units} predictors; decay = {self.decay:g}",
        ]


class _Net:
    """The weights, as one vector and as views of it: a row for each unit, its bias first.

    Values pass through with a row for each unit and a column for each case.
    """

    def __init__(self, widths: list[int], squash_output: bool, seed: Any) -> None:
        self._shapes = [(after, before + 1) for before, after in pairwise(widths)]
        self._ends = np.cumsum([units * inputs for units, inputs in self._shapes])
        draw = seed.rnorm if hasattr(seed, "rnorm") else generator_from(seed).standard_normal
        self.flat = np.array(draw(int(self._ends[-1])))
        self.layers, self._squash_output = self._by_layer(self.flat), squash_output

    def _by_layer(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, self._ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def forward(self, inputs: np.ndarray) -> list[np.ndarray]:
        """The values in every layer, from the inputs to the outputs."""
        values = [inputs]
        for layer in self.layers:
            sums = layer[:, 1:] @ values[-1] + layer[:, :1]
            is_linear = layer is self.layers[-1] and not self._squash_output
            values.append(sums if is_linear else expit(sums))
        return values

    def gradient(self, inputs: np.ndarray, targets: np.ndarray, decay: float) -> np.ndarray:
        """The objective's derivatives, by the chain rule, from the last layer back."""
        *values, outputs = self.forward(inputs)
        blame = (outputs - targets) * (outputs * (1 - outputs) if self._squash_output else 1)
        parts = []
        for layer, before in zip(self.layers[::-1], values[::-1], strict=True):
            slopes = blame @ before.T + decay * layer[:, 1:]
            parts.append(np.hstack([blame.sum(axis=1, keepdims=True), slopes]).ravel())
            if before is not inputs:
                blame = layer[:, 1:].T @ blame * (before * (1 - before))
        return np.concatenate(parts[::-1])

    def train(
        self, inputs: np.ndarray, targets: np.ndarray, decay: float, threshold: float, most: int
    ) -> int:
        """Move each weight downhill by a step of its own, and return the number of passes.

        A step grows while the slope keeps its sign. When the sign turns, the weight has overshot:
        its last move is undone and its step is halved.
        """
        steps, last = np.full(self.flat.size, _LARGEST_STEP), np.zeros(self.flat.size)
        with progress(label="Training") as bar:
            for count in range(1, most + 1):
                gradient = self.gradient(inputs, targets, decay)
                if np.abs(gradient).max() <= threshold:
                    return count
                signs = np.sign(gradient)
                agreed, turned = signs * last > 0, signs * last < 0
                self.flat += turned * steps * last
                factors = np.where(agreed, _GROWTH, np.where(turned, _SHRINKAGE, 1))
                steps = np.clip(steps * factors, _SMALLEST_STEP, _LARGEST_STEP)
                last = signs * ~turned
                self.flat -= steps * last
                bar.update()
        raise ValueError(
            f"The network had not settled after {most:,} steps. Keep scale=True, and try a larger "
            "decay, threshold or max_steps, or fewer hidden units."
        )


def _unit_names(design: Design, hidden: list[int]) -> list[list[Any]]:
    """Name the units of every layer, having checked that they fit in memory."""
    inputs = list(design.predictors.columns)
    if not inputs:
        raise ValueError(f"A network needs a predictor; got {design.formula.text!r}.")
    outputs = [design.y.name] if design.classes is None else list(design.classes)
    widths = [len(inputs), *hidden, len(outputs)]
    numbers = 4 * len(design) * sum(widths) + 10 * sum(a * b for a, b in pairwise(widths))
    require_memory(8 * numbers, "This network", "Use fewer hidden units or rows.")
    prefixes = [f"H{layer}." if len(hidden) > 1 else "H" for layer in range(1, len(hidden) + 1)]
    middle = [[f"{p}{j + 1}" for j in range(n)] for p, n in zip(prefixes, hidden, strict=True)]
    return [inputs, *middle, outputs]
