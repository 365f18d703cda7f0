"""The linear model with a random intercept for each group."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams

from regbook.formula import Design, Rows
from regbook.formula.groups_and_instruments import with_groups
from regbook.formula.values import without_unused_levels
from regbook.models.base.basis import Basis
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import copied_property
from regbook.models.base.least_squares import require_room
from regbook.models.base.library import guarded, library_model, require_agreement
from regbook.models.regression.group_least_squares import Point, Profile, no_spread_within
from regbook.quiet import quietly
from regbook.threads import one_blas_thread

__all__ = ["mixed"]

_FEW_GROUPS = 20
_RATIOS = (0.0, *np.logspace(-8, 14, 45))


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
    return MixedFit(with_groups(formula, data), reml)


class MixedFit(CoefficientFit):
    """A fitted random-intercept model.

    `params` are the fixed effects, `group_variance` and `scale` the variances of α and ε, and
    `random_effects` each group's predicted α: R's `ranef`.
    """

    def __init__(self, design: Design, reml: bool) -> None:
        require_room(design, copies=3)
        assert design.companion is not None
        self._groups = design.companion
        self.group, self.reml = self._groups.formula.predictors[0].columns[0], reml
        self.title = f"Mixed model, by {'REML' if reml else 'maximum likelihood'}"
        basis, factor = Basis(design.x.to_numpy()), without_unused_levels(_factor(self._groups))
        y = design.y.to_numpy()
        columns = np.column_stack([design.x.to_numpy()[:, basis.kept], y])
        profile = Profile(columns, factor.codes, reml=reml)
        profile.require_two_variances(self.group)
        best = _best(profile, basis.x, y, factor.codes, self.group)
        self.scale, self.group_variance = best.scale, best.ratio * best.scale
        self.llf = -best.deviance / 2
        self.random_effects = pd.Series(best.effects, factor.categories.rename(self.group))
        params = pd.Series(best.params, design.x.columns[basis.kept]).reindex(design.x.columns)
        super().__init__(design, params, best.cov)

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
        """statsmodels' result for this model, as from `smf.mixedlm`. Its `bse` differs."""
        ratio = np.array([[max(self.group_variance / self.scale, 1e-9)]])
        start = MixedLMParams.from_components(self.params[self.kept].to_numpy(), ratio)
        with quietly():
            model = library_model(self, MixedLM, groups=np.asarray(_factor(self._groups)))
            results = model.fit(start, reml=self.reml)
        require_agreement(self.params[self.kept], results.fe_params, 1e-3 * self.bse[self.kept])
        return guarded(self, results)

    def _refit(self, design: Design) -> "MixedFit":
        return MixedFit(design, self.reml)

    def _effect(self, groups: Rows) -> np.ndarray:
        factor = _factor(groups)
        return self.random_effects.reindex(factor.categories, fill_value=0).to_numpy()[factor.codes]

    def _notes(self) -> list[str]:
        share = self.group_variance / (self.group_variance + self.scale)
        count = len(self.random_effects)
        caution = " (so few that intervals may be too narrow)" if count < _FEW_GROUPS else ""
        return [
            f"{count:,} groups by {self.group}{caution}",
            f"Variance between groups {self.group_variance:.4g} ({share:.0%} of the total), "
            f"within them {self.scale:.4g}",
            *super()._notes(),
        ]


def _factor(groups: Rows) -> pd.Categorical:
    (factor,) = groups.values.values()
    return factor


@one_blas_thread()
@quietly()
def _best(profile: Profile, x: np.ndarray, y: np.ndarray, codes: np.ndarray, group: str) -> Point:
    """Have `MixedLM` find the variances, from the best of a coarse grid.

    The likelihood can have two peaks, or one at a variance of 0, which `MixedLM` cannot reach.
    """
    start = min(map(profile.at, _RATIOS), key=lambda point: point.deviance)
    if start.ratio == _RATIOS[-1]:
        raise no_spread_within(group)
    if start.ratio == 0:
        return start
    if start.ratio > 1e4:  # Here `MixedLM` loses digits, by subtracting nearly equal numbers.
        ends = np.log(start.ratio) + np.array([-1.2, 1.2])
        found = optimize.minimize_scalar(
            lambda log: profile.at(np.exp(log)).deviance, bounds=ends, options={"xatol": 1e-9}
        )
        return profile.at(np.exp(found.x))
    rest = y - x @ (x.T @ y) / len(y)
    model = MixedLM(rest / rest.std(), x, codes)
    found = model.fit(np.sqrt([start.ratio]), reml=profile.reml, method="bfgs")
    # Its search stops at about five digits. The root of its score gives the rest.
    rough = np.sqrt(found.cov_re_unscaled[0])
    fine = optimize.root(model.score, rough, tol=1e-9).x
    points = [profile.at(float(root[0] ** 2)) for root in (fine, rough)]
    return points[0] if points[0].deviance <= points[1].deviance + 1e-7 else points[1]
