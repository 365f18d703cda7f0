"""Stepwise selection by AIC."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regbook.common.arguments import require_choice, require_whole
from regbook.common.progress import progress
from regbook.common.threads import one_blas_thread
from regbook.formula import Design, design
from regbook.formula.gaps import rows_note
from regbook.models.base.summary import Summarised, Summary
from regbook.models.classification.multinomial import MultinomialFit
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.linear import LinearFit
from regbook.models.selection.submodels import (
    LeastSquaresSubmodels,
    Score,
    SharedColumnSubmodels,
    Submodels,
    Terms,
    codes_alike,
)

__all__ = ["step_aic"]

NO_MOVE = "<none>"
_TIE = 1e-7


@one_blas_thread()
def step_aic(
    fit: Any,
    *,
    direction: str = "backward",
    scope: str | None = None,
    keep: str | Iterable[str] = (),
    k: float = 2,
    max_steps: int | None = None,
) -> "Stepwise":
    """Drop or add one term at a time while AIC falls: MASS's `stepAIC` (Section 9.7).

    `fit` comes from `lm`, `glm` or `multinomial`. Minimises -2 log-likelihood + k × coefficients,
    the intercept included; for `lm` the first part is n log(RSS/n), as in R's tables, which is a
    constant away from `fit.aic`. `k=np.log(n)` gives BIC. A negative binomial's θ is estimated
    anew for each model. Its AIC counts θ, as `fit.aic` does, and so is 2 above R's tables.

    `"backward"` only drops, `"forward"` only adds, and `"both"` may do either. The search chooses
    among the terms of `fit`, and starts with all of them; unlike R's, a forward one starts with
    none. Or give further terms as `scope`, such as `"~ ."` for every other column, and it starts
    from `fit`; they may outnumber the rows. The terms named in `keep` stay in throughout.

    A factor moves with all its dummies. An interaction enters after its main effects, and leaves
    before them. Every model uses the same rows. Of tied moves, the first in the formula wins.

    >>> step_aic(rb.lm("mpg ~ wt + qsec + drat + disp", rb.load("mtcars"))).fit.formula
    'mpg ~ wt + qsec + drat'
    """
    _require_searchable(fit)
    require_choice("direction", direction, ("backward", "forward", "both"))
    if isinstance(k, bool) or not isinstance(k, Real) or not 0 <= float(k) < np.inf:
        raise ValueError(f"k, the cost of a coefficient, must be a number, 0 or more; got {k!r}.")
    if max_steps is not None:
        require_whole("max_steps", max_steps, 0)
    if scope is not None and direction == "backward":
        raise ValueError('A backward search adds nothing. With a scope, say direction="both".')

    models = _submodels(fit, fit.design if scope is None else _widened(fit.design, scope))
    rules = _Rules(models, direction, [keep] if isinstance(keep, str) else list(keep))
    start = rules.among(fit.design)
    if direction == "forward" and scope is None:
        start = rules.kept
        if not start and not fit.design.formula.intercept:
            raise ValueError("With no intercept, name a term to start from, as in keep='x'.")
    if not rules.kept <= start:
        raise ValueError("Every term in keep must be in the fit that the search starts from.")
    search = progress(_search(models, rules, start, k, max_steps), label="Steps")
    return Stepwise(models, list(search), direction, k)


class Stage(NamedTuple):
    """A model and its possible moves. Entry 0 is to stay, and `chosen` is the entry taken."""

    terms: Terms
    moves: list[str]
    scores: list[Score]
    aic: np.ndarray
    chosen: int


class Stepwise(Summarised):
    """A finished search. `fit` is the chosen model, whose p-values ignore the search (Section 9.8).

    `path` has a row for each model visited, from step 0. `steps` has a table for each, of the
    moves that were open from there.
    """

    def __init__(self, models: Submodels, stages: list[Stage], direction: str, k: float) -> None:
        self.direction, self.k, self.design = direction, k, models.design
        self._stages, self._labels = stages, models.labels
        self._models, self._measure = models, models.measure
        self.fit = self.fit_at(len(stages) - 1)

    def fit_at(self, step: int) -> Any:
        """Fit the model that was reached after `step` moves."""
        stage = self._stages[require_whole("step", step, 0, len(self.moves))]
        return self._models.fit.refit(self._models.with_terms(stage.terms))

    @property
    def moves(self) -> list[str]:
        """The moves made, such as `- knee` and `+ age`."""
        return [stage.moves[stage.chosen] for stage in self._stages[:-1]]

    @cached_property
    def path(self) -> pd.DataFrame:
        """Each model visited: the move that led to it, its size, its RSS or deviance, its AIC."""
        rows = [
            (move, stage.scores[0].size, stage.scores[0].deviance, stage.aic[0])
            for move, stage in zip(["start", *self.moves], self._stages, strict=True)
        ]
        names = ["move", "coefficients", self._measure, "aic"]
        return pd.DataFrame(rows, pd.RangeIndex(len(rows), name="step"), names)

    @cached_property
    def included(self) -> pd.DataFrame:
        """Whether each term is in the model, at each step."""
        places = range(len(self._labels))
        marks = [[term in stage.terms for term in places] for stage in self._stages]
        return pd.DataFrame(marks, self.path.index, self._labels)

    @cached_property
    def steps(self) -> list[pd.DataFrame]:
        """At each step, every move in order of AIC; `<none>` is to stay.

        `df` counts the coefficients moved, and `change` is by how much the RSS or deviance moves.
        Deviances at different θ cannot be compared, so for a negative binomial `change` is the
        move in -2 log-likelihood.
        """
        return [self._table(stage) for stage in self._stages]

    def summary(self) -> Summary:
        """List the moves, and the chosen model."""
        way = "in both directions" if self.direction == "both" else self.direction
        cost = "" if self.k == 2 else f", at {self.k:.4g} a coefficient"
        last, rows = self._stages[-1], len(self.design)
        notes = [rows_note(self.design), f"Chosen: {self.fit.formula}"]
        if last.chosen:
            notes.append("Stopped at max_steps, with moves still to make.")
        if 2 * self.fit.kept.sum() > rows:
            notes.append("With under two rows a coefficient, AIC overfits badly. Set max_steps.")
        table = self.path.assign(aic=self.path.aic.map("{:.2f}".format))
        table[self._measure] = [f"{value:#.6g}".rstrip(".") for value in table[self._measure]]
        return Summary(f"Stepwise search by AIC, {way}{cost}", table, notes)

    def _table(self, stage: Stage) -> pd.DataFrame:
        sizes, deviances, _, compared = np.array(stage.scores).T
        order = np.argsort(stage.aic.round(7), kind="stable")
        columns = {
            "df": abs(sizes - sizes[0]).astype(int),
            "change": abs(compared - compared[0]),
            self._measure: deviances,
            "aic": stage.aic,
        }
        index = pd.Index(np.array(stage.moves)[order], name="move")
        return pd.DataFrame({name: values[order] for name, values in columns.items()}, index)


class _Rules:
    """Which terms may move: a term is in a model only with those that it contains."""

    def __init__(self, models: Submodels, direction: str, keep: list[str]) -> None:
        formula = models.design.formula
        self._term_variables = [frozenset(term) for term in formula.terms]
        self._direction, self._least = direction, int(not formula.intercept)
        self._parts = [
            {j for j, part in enumerate(self._term_variables) if part < whole}
            if len(whole) > 1
            else ()
            for whole in self._term_variables
        ]
        for label in keep:
            require_choice("A term in keep", label, models.labels)
        named = [models.labels.index(label) for label in keep]
        self.kept = frozenset(named).union(*(self._parts[term] for term in named))

    def among(self, smaller: Design) -> Terms:
        """Find another design's terms, however their variables are ordered."""
        wanted = {frozenset(term) for term in smaller.formula.terms}
        return frozenset(
            j for j, variables in enumerate(self._term_variables) if variables in wanted
        )

    def movable(self, terms: Terms) -> list[int]:
        """List the terms that may leave, and then those that may enter."""
        movable = []
        if self._direction != "forward" and len(terms) > self._least:
            movable += sorted(terms.difference(self.kept, *(self._parts[j] for j in terms)))
        if self._direction != "backward":
            outside = (j for j in range(len(self._parts)) if j not in terms)
            movable += [j for j in outside if terms.issuperset(self._parts[j])]
        return movable


def _search(
    models: Submodels, rules: _Rules, terms: Terms, k: float, max_steps: int | None
) -> Iterator[Stage]:
    made = 0
    while True:
        movable = [term for term in rules.movable(terms) if models.has_room(terms ^ {term})]
        scores = models.scores(terms, [terms ^ {term} for term in movable])
        moves = [NO_MOVE] + [f"{'-' if j in terms else '+'} {models.labels[j]}" for j in movable]
        aic = np.array([score.misfit + k * score.size for score in scores])
        chosen = int(np.argmax(aic <= aic.min() + _TIE))
        # As in R, a term that adds nothing to the others leaves first, the last of them soonest.
        for entry, term in enumerate(movable, 1):
            same = scores[entry].size == scores[0].size and abs(aic[entry] - aic[0]) < 1e-4
            if same and term in terms:
                chosen = entry
        yield Stage(terms, moves, scores, aic, chosen)
        if not chosen or made == max_steps:
            return
        terms, made = terms ^ {movable[chosen - 1]}, made + 1


def _require_searchable(fit: Any) -> None:
    if not isinstance(fit, LinearFit | GeneralizedFit | MultinomialFit):
        raise TypeError(
            "step_aic takes a fit from rb.lm(), rb.glm() or rb.multinomial(), as in "
            f'rb.step_aic(rb.lm("y ~ .", data)); got {type(fit).__name__}.'
        )
    if np.isnan(fit.aic):
        raise ValueError("A quasi family has no likelihood, and so no AIC. Choose another family.")
    if fit.kept.sum() >= fit.nobs:
        raise ValueError(
            "This fit has a coefficient for every row, so its AIC means nothing. Start from "
            '"y ~ 1", with direction="forward" and scope="~ .".'
        )


def _widened(narrow: Design, scope: str) -> Design:
    """Return the same rows and response, with the terms of `scope` as well."""
    if not isinstance(scope, str) or not scope.strip().startswith("~"):
        raise ValueError(f'scope is a formula with no response, such as "~ a + b"; got {scope!r}.')
    spelt_out = narrow.with_terms(narrow.term_columns).formula.text
    terms = re.sub(r"^\s*~(\s*1\s*\+)?", "", scope)  # A 1 may not stand in brackets.
    text, rows = f"{spelt_out} + ({terms})", narrow.data[narrow.complete]
    read = partial(design, text, response="either", weights=narrow.weight_name, allow_offset=True)
    # `scale` and its like learn from all the rows, as they would in a plain fit.
    wide = read(rows, memory=read(narrow.data, memory=narrow.coding.memory).coding.memory)
    before, after = narrow.formula, wide.formula
    if (before.intercept, before.offsets) != (after.intercept, after.offsets):
        raise ValueError("scope only adds terms. Set the intercept and any offset in the fit.")
    if wide.dropped:
        raise ValueError(
            f"The terms of scope are missing in {wide.dropped:,} of the fitted rows, and AIC "
            "compares models only on the same rows. Fit to data.dropna(), or narrow the scope."
        )
    return replace(narrow, coding=wide.coding, values=wide.values)


def _submodels(fit: Any, largest: Design) -> Submodels:
    """Choose the quickest way to score models of this kind."""
    if not isinstance(fit, LinearFit):
        return Submodels(fit, largest)
    return (SharedColumnSubmodels if codes_alike(largest) else LeastSquaresSubmodels)(fit, largest)
