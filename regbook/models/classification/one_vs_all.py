"""One logit for each class, against all the others."""

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.progress import progress
from regbook.formula import Design, Rows, design
from regbook.models.base.basis import Basis
from regbook.models.base.priors import Priors
from regbook.models.classification.linear_classifier import LinearClassifier, separation_note
from regbook.models.classification.logits import binary_logit

__all__ = ["one_vs_all"]


def one_vs_all(formula: str, data: pd.DataFrame, *, priors: Priors | None = None) -> "OneVsAllFit":
    """Fit a logit for each class against the rest: regtools' `ovalogtrn` (Section 5.5).

    Each logit is by maximum likelihood, with no penalty. `predict_proba` rescales their
    probabilities to sum to 1, and `predict` takes the largest.

    `priors`, the true class shares, reweights those probabilities by (5.7) and leaves `params`
    alone. With two classes that is the book's change of intercept (Section 5.8.2.2); with more,
    it also allows for the changed mixture of classes within "the rest".

    >>> fit = one_vs_all("Species ~ Petal.Length + Petal.Width", rb.load("iris"))
    >>> fit.predict({"Petal.Length": 4.2, "Petal.Width": 1.3}).tolist()
    ['versicolor']
    """
    return OneVsAllFit(design(formula, data, response="classes"), priors)


class OneVsAllFit(LinearClassifier):
    """`params` has a column for each class. `separated` marks those with no finite estimate."""

    title = "One-vs-all logits"

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        super().__init__(design, priors)
        basis = Basis(design.x.to_numpy())
        codes = progress(range(len(self.classes)), label="Classes")
        params, separated = zip(*(binary_logit(basis, self.codes == c) for c in codes), strict=True)
        self.params = pd.DataFrame(np.column_stack(params), design.x.columns, self.classes)
        self.separated = pd.Series(separated, self.classes, name="separated")

    def _probabilities(self, rows: Rows) -> np.ndarray:
        log_odds = rows.alike(self._x(rows) @ self.params.fillna(0).to_numpy())
        return special.softmax(special.log_expit(log_odds) + self._log_reweighting, axis=1)

    def _notes(self) -> list[str]:
        scheme = f"A logit for each of the {len(self.classes):,} classes, against the rest."
        return [scheme, *super()._notes(), *separation_note(self.separated)]
