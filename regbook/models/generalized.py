"""Generalised linear models."""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from regbook.arguments import require_choice
from regbook.formula import Design, Rows, design
from regbook.models.coefficients import CoefficientFit
from regbook.models.least_squares import independent, require_room, triangle

__all__ = ["glm"]

_FAMILIES = {"binomial": families.Binomial, "poisson": families.Poisson}


def glm(formula: str, data: pd.DataFrame, *, family: str = "binomial") -> "GeneralizedFit":
    """Fit a generalised linear model by maximum likelihood: R's `glm` (Section 1.17.2).

    A binomial response is 0/1, true/false or two classes, of which the second counts as 1.
    `predict` gives the mean, a probability for the binomial, where R's gives the linear predictor.
    """
    require_choice("family", family, _FAMILIES)
    response: Any = "binary" if family == "binomial" else "number"
    return GeneralizedFit(design(formula, data, response=response, allow_offset=True), family)


class GeneralizedFit(CoefficientFit):
    """A fitted generalised linear model; `library` is statsmodels' own result."""

    def __init__(self, design: Design, family: str) -> None:
        require_room(design, copies=6)
        self.family = family
        self.title = f"Generalised linear model ({family})"
        x = design.x
        kept, _ = independent(triangle(x.to_numpy()), x.shape[1])
        offset = design.offset + np.zeros(len(x))
        self.library = GLM(design.y, x.loc[:, kept], _FAMILIES[family](), offset=offset).fit()
        params = self.library.params.reindex(x.columns)
        super().__init__(design, params, self.library.cov_params().to_numpy())

    def _predict(self, rows: Rows) -> np.ndarray:
        return self.library.family.link.inverse(super()._predict(rows))

    def _notes(self) -> list[str]:
        classes = self.design.classes
        modelled = [] if classes is None else [f"Models P({self.design.y.name} = {classes[1]})"]
        return [*modelled, *super()._notes()]
