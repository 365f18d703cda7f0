"""The linear model with a random intercept for each group."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows
from regbook.formula.groups_and_instruments import with_groups
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import copied_property
from regbook.models.base.least_squares import independent, require_room, triangle
from regbook.models.regression.variance_ratio import Profile

__all__ = ["mixed"]

_FEW_GROUPS = 20


def mixed(formula: str, data: pd.DataFrame, *, reml: bool = True) -> "MixedFit":
    """Fit y = x'β + α + ε, where each group has its own normal α: R's `lmer` (Section 7.4.2).

    The formula has one random intercept, written `(1 | group)`. The variances of α and ε maximise
    the restricted likelihood, or with `reml=False` the ordinary one. As in `lmer`, the fitted
    values include each group's predicted α. Tests and intervals use the normal distribution, and
    so need a fair number of groups.

    >>> fit = mixed("y ~ service + (1 | d)", rb.load("insteval"))
    >>> fit.variances["variance"].round(2).tolist()
    [0.27, 1.49]
    """
    return MixedFit(formula, *with_groups(formula, data), reml=reml)


class MixedFit(CoefficientFit):
    """A fitted random-intercept model.

    `params` are the fixed effects, `group_variance` and `scale` the variances of α and ε, and
    `random_effects` each group's predicted α: R's `ranef`.
    """

    def __init__(
        self, formula: str, design: Design, groups: Design, group: str, *, reml: bool
    ) -> None:
        require_room(design, copies=3)
        self._formula, self._groups, self.group, self.reml = formula, groups, group, reml
        self.title = f"Mixed model, by {'REML' if reml else 'maximum likelihood'}"
        x, factor = design.x.to_numpy(), _factor(groups)
        kept, _ = independent(triangle(x), x.shape[1])
        columns = np.column_stack([x[:, kept], design.y])
        best = Profile(columns, factor.codes, reml=reml).best(group)
        self.scale, self.group_variance = best.scale, best.ratio * best.scale
        self.llf = -best.deviance / 2
        self.random_effects = pd.Series(best.effects, factor.categories.rename(group))
        params = pd.Series(best.params, design.x.columns[kept]).reindex(design.x.columns)
        super().__init__(design, params, best.cov)

    @property
    def formula(self) -> str:
        """The model's formula."""
        return self._formula

    @property
    def variances(self) -> pd.DataFrame:
        """The variance and standard deviation between groups and within them: R's `VarCorr`."""
        variance = pd.Series([self.group_variance, self.scale], [self.group, "residual"])
        return pd.DataFrame({"variance": variance, "std. dev.": variance**0.5})

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row, with its group's intercept."""
        return pd.Series(self._predict(self.design) + self._effect(self._groups), self.design.index)

    def predict(self, new: Any, *, by_group: bool = True) -> pd.Series:
        """Predict each new row. For a group that was not in the data, pass `by_group=False`."""
        fixed = super().predict(new)
        if not by_group:
            return fixed
        try:
            groups = self._groups.encode(new)
        except ValueError as error:
            raise ValueError(f"{error} To predict for any group, pass by_group=False.") from None
        return fixed + groups.spread(self._effect(groups)).to_numpy()

    @cached_property
    def library(self) -> Any:
        """statsmodels' own fit of this model, started from ours. It takes seconds on large data."""
        from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams
        from statsmodels.tools.sm_exceptions import ModelWarning

        model = MixedLM(self.design.y, self.design.x.loc[:, self.kept], _factor(self._groups).codes)
        ratio = np.array([[max(self.group_variance / self.scale, 1e-8)]])
        start = MixedLMParams.from_components(self.params[self.kept].to_numpy(), ratio)
        with warnings.catch_warnings(action="ignore", category=ModelWarning):
            return model.fit(start, reml=self.reml, method="powell")

    def _effect(self, groups: Rows) -> np.ndarray:
        return self.random_effects.to_numpy()[_factor(groups).codes]

    def _notes(self) -> list[str]:
        share = self.group_variance / (self.group_variance + self.scale)
        count = len(self.random_effects)
        caution = " (so few that intervals may be too narrow)" * (count < _FEW_GROUPS)
        return [
            f"{count:,} groups by {self.group}{caution}",
            f"Variance between groups {self.group_variance:.4g} ({share:.0%} of the total), "
            f"within them {self.scale:.4g}",
            *super()._notes(),
        ]


def _factor(groups: Rows) -> pd.Categorical:
    (factor,) = groups.values.values()
    return factor
