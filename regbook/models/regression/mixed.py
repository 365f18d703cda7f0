"""The linear model with random effects for groups of rows."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from statsmodels.regression.mixed_linear_model import MixedLM

from regbook.common.quiet import quietly
from regbook.formula import Design, Rows
from regbook.formula.expressions import Expression
from regbook.formula.groups_and_instruments import RandomTerm, random_terms, with_groups
from regbook.formula.values import joint_codes
from regbook.models.base.basis import Basis
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import copied_property
from regbook.models.base.information import aic, bic
from regbook.models.base.least_squares import require_room
from regbook.models.base.library import library_model, require_agreement
from regbook.models.base.summary import few_groups_note
from regbook.models.regression.random_effects.blocks import (
    Block,
    effect_name,
    require_distinct_variances,
)
from regbook.models.regression.random_effects.library import Layout
from regbook.models.regression.random_effects.likelihood import Profile
from regbook.models.regression.random_effects.search import best_point

__all__ = ["mixed"]


def mixed(formula: str, data: pd.DataFrame, *, reml: bool = True) -> "MixedFit":
    """Fit y = x'β + z'α + ε, where each group has its own normal α: R's `lmer` (Section 7.4.2).

    A random intercept is `(1 | g)`. `(x | g)` adds a slope, and `(x || g)` one that is
    uncorrelated with it. Groups may be nested, `(1 | a/b)`, or crossed, `(1 | a) + (1 | b)`.

    The variances maximise the restricted likelihood, or with `reml=False` the ordinary one. As in
    `lmer`, the fitted values include each group's predicted α. Tests and intervals use the normal
    distribution, and so need a fair number of groups.

    >>> fit = mixed("y ~ service + (1 | d)", rb.load("insteval"))
    >>> fit.variances["variance"].round(2).tolist()
    [0.27, 1.49]
    """
    return MixedFit(with_groups(formula, data), reml)


class MixedFit(CoefficientFit):
    """A fitted mixed model. `params` are the fixed effects, and `scale` is the variance of ε.

    `group` names the first random term's groups, and `group_variance` is its first variance. By
    REML, `aic` and `bic` compare only models with the same fixed effects.
    """

    n_variances = 0  # `n_parameters` includes them already.
    aic, bic = property(aic), property(bic)

    def __init__(self, design: Design, reml: bool) -> None:
        require_room(design, copies=5)
        assert design.companion is not None
        self._groups, self._terms = design.companion, random_terms(design.formula.text)
        self.title, self.reml = f"Mixed model, by {'REML' if reml else 'maximum likelihood'}", reml
        self._blocks = blocks = [_block(term, self._groups) for term in self._terms]
        basis, y = Basis(design.x.to_numpy()), design.y.to_numpy()
        require_distinct_variances(blocks, basis.x, y)
        best = best_point(Profile(basis, y, blocks, reml=reml))
        self.scale, self.llf = best.scale, -best.deviance / 2
        self._ratios, self._effects = [], []
        for term, block, root, effects in zip(
            self._terms, blocks, best.roots, best.effects, strict=True
        ):
            root, effects = (linalg.solve_triangular(block.units, m) for m in (root, effects.T))
            labels = _labels(term, self._groups)[np.unique(block.codes, return_index=True)[1]]
            self._ratios.append(root @ root.T)
            self._effects.append(pd.DataFrame(effects.T, labels, block.effects))
        self.group, self.group_variance = blocks[0].name, float(self._ratios[0][0, 0] * self.scale)
        params = pd.Series(best.params, design.x.columns[basis.kept]).reindex(design.x.columns)
        super().__init__(design, params, best.cov)

    @property
    def variances(self) -> pd.DataFrame:
        """The variance and standard deviation of each random effect, and of ε: R's `VarCorr`."""
        names = [effect_name(b, effect) for b in self._blocks for effect in b.effects]
        ratios = np.concatenate([*map(np.diag, self._ratios), [1]])
        variance = pd.Series(ratios * self.scale, [*names, "residual"])
        return pd.DataFrame({"variance": variance, "std. dev.": variance**0.5})

    @property
    def correlations(self) -> pd.Series:
        """The correlation of each pair of effects that share a random term."""
        found = {}
        for block, cov in zip(self._blocks, self._ratios, strict=True):
            for (i, one), (j, other) in combinations(enumerate(block.effects), 2):
                sizes = np.sqrt(cov[i, i] * cov[j, j]) or np.nan
                found[f"{block.name}: {one} and {other}"] = cov[i, j] / sizes
        return pd.Series(found, dtype=float, name="correlation")

    @property
    def random_effects(self) -> Any:
        """Each group's predicted α: R's `ranef`. For one effect this is a Series.

        Otherwise it has a column for each effect; and for several groupings, a part for each.
        """
        parts: dict[str, pd.DataFrame] = {}
        for term, table in zip(self._terms, self._effects, strict=True):
            if len(term.groups) > 1:
                table = table.set_axis([":".join(map(str, labels)) for labels in table.index])
            table = table.rename_axis(term.name)
            parts[term.name] = parts[term.name].join(table) if term.name in parts else table
        if len(parts) > 1:
            return pd.concat(parts, names=["groups", "group"])
        return table.iloc[:, 0].rename(None) if len(self.variances) == 2 else parts[self.group]

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row, with its groups' effects."""
        return pd.Series(self._predict(self.design) + self._effect(self._groups), self.design.index)

    def predict(self, new: Any, *, by_group: bool = True, **interval: Any) -> Any:
        """Predict each new row. For a group that was not in the data, pass `by_group=False`."""
        if not by_group:
            return super().predict(new, **interval)
        if interval.get("interval"):
            raise ValueError("The interval is for the mean over all groups. Pass by_group=False.")
        fixed = super().predict(new, **interval)
        try:
            groups = self._groups.encode(new)
            return fixed + groups.spread(self._effect(groups)).to_numpy()
        except ValueError as error:
            raise ValueError(f"{error} To predict for any group, pass by_group=False.") from None

    def mean_response(self, new: Any = None) -> np.ndarray:
        """The estimated mean. A group that was not in the data is taken to be average."""
        if new is None:
            return self.fittedvalues.to_numpy()
        means = self.predict(new, by_group=False).to_numpy(copy=True)
        for term, effects in zip(self._terms, self._effects, strict=True):
            variables = [*term.factors, *term.effects.predictors]
            own = self._groups.with_terms(variable.label for variable in variables)
            groups = own.encode(new, drop_unseen=True)
            means[groups.complete] += _effect_of(term, effects, groups)
        return means

    def random_effects_beyond(self, other: "MixedFit", order: np.ndarray) -> list[str]:
        """Name the random terms that `other` lacks. `order` puts these rows in its order."""
        return [
            f"({' + '.join(block.effects)} | {block.name})"
            for block in self._blocks
            if not any(
                {*block.effects} <= {*theirs.effects}
                and joint_codes([block.codes[order], theirs.codes]).max() + 1
                == block.shape[0]
                == theirs.shape[0]
                for theirs in other._blocks
            )
        ]

    @cached_property
    def library(self) -> Any:
        """statsmodels' result for this model, as from `smf.mixedlm`. Its `bse` differs.

        It is fitted when first asked for, and refused for large crossed groupings.
        """
        layout = Layout(self._blocks)
        options, groups = layout.options(), layout.groups
        if layout.main is not None:
            place = [block is layout.main for block in layout.blocks].index(True)
            groups = self._effects[place].index.to_flat_index().to_numpy()[groups]
            named = pd.DataFrame(options["exog_re"], self.design.index, layout.main.effects)
            options["exog_re"] = (
                None if len(self.variances) == 2 and "Intercept" in named else named
            )
        with quietly():
            model = library_model(self, MixedLM, groups=groups, **options)
            results = model.fit(layout.start(self._ratios), reml=self.reml)
        require_agreement(self.params, results.fe_params, 1e-3 * self.bse)
        return results

    @property
    def n_parameters(self) -> int:
        """The coefficients, variances and correlations."""
        return int(self.kept.sum()) + len(self.variances) + len(self.correlations)

    @property
    def misfit(self) -> float:
        """Minus twice the log-likelihood, by maximum likelihood."""
        return -2 * (MixedFit(self.design, reml=False) if self.reml else self).llf

    @property
    def input_variables(self) -> list[Expression]:
        """The predictors and the groups."""
        return [*super().input_variables, *self._groups.formula.predictors]

    def mean_and_band(self, new: Any, alpha: float) -> pd.DataFrame:
        """The mean over all groups, with its limits."""
        return self.predict(new, by_group=False, interval="confidence", alpha=alpha)

    def _refit(self, design: Design) -> "MixedFit":
        return MixedFit(design, self.reml)

    def _effect(self, groups: Rows) -> np.ndarray:
        total = np.zeros(len(groups))
        for term, effects in zip(self._terms, self._effects, strict=True):
            labels = _labels(term, groups)
            if len(unseen := labels[effects.index.get_indexer(labels) < 0]):
                raise ValueError(
                    f"{term.name!r} has no group {unseen.tolist()[0]} in the fitted data."
                )
            total += _effect_of(term, effects, groups)
        return total

    def _notes(self) -> list[str]:
        counts = {block.name: block.shape[0] for block in self._blocks}
        groups = ", ".join(f"{count:,} groups by {name}" for name, count in counts.items())
        groups += few_groups_note(min(counts.values()))
        if [block.effects for block in self._blocks] == [["Intercept"]]:
            share = self.group_variance / (self.group_variance + self.scale)
            spread = [
                f"Variance between groups {self.group_variance:.4g} ({share:.0%} of the total), "
                f"within them {self.scale:.4g}"
            ]
        else:
            spread = [f"Variance of {k} = {v:.4g}" for k, v in self.variances["variance"].items()]
            spread += [f"Correlation in {k} = {v:.2f}" for k, v in self.correlations.items()]
        return [groups, *spread, *super()._notes()]


def _effect_of(term: RandomTerm, effects: pd.DataFrame, groups: Rows) -> np.ndarray:
    """What one random term adds to each row's mean: nothing, for a group that has no `effects`."""
    own = effects.reindex(_labels(term, groups), fill_value=0).to_numpy()
    return np.sum(own * _columns(term, groups).to_numpy(), axis=1)


def _columns(term: RandomTerm, groups: Rows) -> pd.DataFrame:
    coding = replace(groups.coding, formula=term.effects)
    return Rows(coding, groups.values, groups.given, groups.complete).x


def _labels(term: RandomTerm, groups: Rows) -> pd.Index:
    """Each row's group."""
    factors = [groups.values[factor] for factor in term.factors]
    if len(factors) > 1:
        return pd.MultiIndex.from_arrays(factors)
    return factors[0].categories[factors[0].codes]


def _block(term: RandomTerm, groups: Rows) -> Block:
    columns = _columns(term, groups)
    if not columns.any(axis=None) or not (basis := Basis(columns.to_numpy())).kept.all():
        raise ValueError(
            f"A random slope for {term.name!r} is constant, or follows from the term's other "
            "effects. Leave it out."
        )
    codes = joint_codes([groups.values[factor].codes for factor in term.factors])
    return Block(term.name, columns.columns.tolist(), codes, basis.x, basis.r)
