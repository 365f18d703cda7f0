"""Any scikit-learn estimator, fitted to a formula."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.arguments import require_whole
from regbook.formula import Design, Rows, design
from regbook.models.base.classifier import Classifier

__all__ = ["fit"]


def fit(
    estimator: Any, formula: str, data: pd.DataFrame, *, weights: Any = None, seed: int = 0
) -> "EstimatorFit":
    """Fit any scikit-learn estimator or `Pipeline` to a formula: R's `randomForest` or `svm`.

    Factors become dummies and incomplete rows are left out, as for `lm`. Nothing is scaled, so put
    a `StandardScaler` before an estimator that measures distances. A copy is fitted, and is the
    result's `library`. Wherever its `random_state` is None, it gets `seed`.

    >>> from sklearn.ensemble import RandomForestClassifier
    >>> forest = fit(RandomForestClassifier(), "Species ~ .", rb.load("iris"))
    >>> forest.classify(rb.load("iris").head(1)).tolist()
    ['setosa']
    """
    from sklearn.base import clone, is_classifier, is_regressor

    if not is_estimator(estimator) or not (is_classifier(estimator) or is_regressor(estimator)):
        raise TypeError(
            "A scikit-learn classifier or regressor comes first, with its brackets, as in "
            f'rb.fit(SVC(), "y ~ x", data); got {estimator!r}.'
        )
    seeds = {
        name: require_whole("seed", seed, 0, 2**32 - 1)
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    }
    kind: Any = "classes" if is_classifier(estimator) else "number"
    rows = design(formula, data, response=kind, weights=weights)
    if not rows.formula.intercept:
        raise ValueError(
            f'An estimator has its own intercept. Remove the "- 1" or "+ 0" from {formula!r}, and '
            "give the estimator fit_intercept=False."
        )
    return EstimatorFit(rows, clone(estimator).set_params(**seeds))


def is_estimator(model: Any) -> bool:
    """Tell a scikit-learn estimator from a function, and from its own class."""
    return hasattr(model, "__sklearn_tags__") and not isinstance(model, type)


def as_model(model: Any) -> Callable[..., Any]:
    """Return a function of a formula and a table, from one such or from an estimator."""
    if is_estimator(model):
        return partial(fit, model)
    if not callable(model) or isinstance(model, type):
        raise TypeError(
            "The model comes first, as in (rb.lm, formula, data). It is a function such as rb.lm, "
            "without quotes, or an estimator such as SVC(), with its brackets."
        )
    return model


class EstimatorFit(Classifier):
    """A scikit-learn estimator that takes rows as a table has them. `library` is the estimator.

    A classifier's `predict` gives classes. Its `library` was fitted to `design.predictors`.
    """

    def __init__(self, design: Design, estimator: Any) -> None:
        from sklearn.base import clone

        super().__init__(design)
        rows, self._estimator = self.design, estimator
        if not rows.formula.terms:
            raise ValueError(f"An estimator needs a predictor; got {rows.formula.text!r}.")
        self.title = type(_last_step(estimator)[1]).__name__
        weights = {} if rows.weights is None else {_weight_name(estimator): rows.weights}
        y = rows.y.to_numpy() if self.classes is None else self.classes.to_numpy()[self.codes]
        self._fitted = clone(estimator).fit(rows.predictors, y, **weights)
        self.has_probabilities = hasattr(self._fitted, "predict_proba")

    @property
    def library(self) -> Any:
        """The fitted estimator."""
        return self._fitted

    def _refit(self, design: Design) -> "EstimatorFit":
        return EstimatorFit(design, self._estimator)

    def _predict(self, rows: Rows) -> Any:
        if self.classes is not None:
            return self._likeliest(rows)
        return rows.alike(np.ravel(self._ask("predict", rows))) if len(rows) else np.empty(0)

    def _likeliest(self, rows: Rows) -> pd.Categorical:
        guesses = self._ask("predict", rows) if len(rows) else np.empty(0)
        return self._as_classes(self._require_classes("This").get_indexer(pd.Index(guesses)))

    def _probabilities(self, rows: Rows) -> np.ndarray:
        classes = self._require_classes("predict_proba")
        if not self.has_probabilities:
            raise ValueError(
                f"{self.title} gives no probabilities. Wrap it in CalibratedClassifierCV(), from "
                "sklearn.calibration, or use classify()."
            )
        if not len(rows):
            return np.empty((0, len(classes)))
        order = pd.Index(self._fitted.classes_).get_indexer(classes)  # scikit-learn sorts them.
        return rows.alike(self._ask("predict_proba", rows)[:, order])

    def ranking_scores(self, new: Any = None) -> np.ndarray:
        """A margin of 0, where the class changes, is taken to 0.5."""
        if self.classes is None or self.has_probabilities:
            return self.mean_response(new)
        rows = self._rows(new)
        if not hasattr(self._fitted, "decision_function") or not len(rows):
            return np.asarray(self._labelled(pd.Series(self._likeliest(rows).codes), rows), float)
        sign = 1 if self._fitted.classes_[1] == self.classes[1] else -1
        margins = rows.alike(sign * self._ask("decision_function", rows))
        return np.asarray(self._labelled(pd.Series(special.expit(margins)), rows))

    def _ask(self, method: str, rows: Rows) -> np.ndarray:
        return np.asarray(getattr(self._fitted, method)(rows.predictors))

    def _notes(self) -> list[str]:
        return [" ".join(repr(self._fitted).split())]


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The estimator at the end of any pipelines, and the prefix of its options."""
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _weight_name(estimator: Any) -> str:
    from sklearn.utils.validation import has_fit_parameter

    prefix, last = _last_step(estimator)
    if not has_fit_parameter(last, "sample_weight"):
        raise TypeError(f"{type(last).__name__} takes no weights. Leave weights= out.")
    return f"{prefix}sample_weight"
