"""One of our formulas, as the `DesignInfo` through which statsmodels reads new rows and terms.

patsy's own parser would not read R's syntax, and would order and code the terms differently.
"""

from collections import OrderedDict
from dataclasses import dataclass, field, replace
from itertools import compress, product
from math import prod
from typing import Any

import numpy as np
import patsy

from regbook.formula.coding import Coding
from regbook.formula.expressions import Expression
from regbook.formula.rows import encode


@dataclass(frozen=True)
class _Factor:
    """A variable, under patsy's protocol for a factor."""

    variable: Expression
    coding: Coding = field(compare=False, repr=False)
    origin = None

    def name(self) -> str:
        return self.variable.label

    def eval(self, state: dict, data: Any) -> Any:
        alone = replace(self.coding.formula, terms=((self.variable,),), offsets=())
        rows = encode(replace(self.coding, formula=alone), data)
        return rows.spread(rows.values[self.variable])

    def info(self) -> patsy.FactorInfo:
        if self.variable in self.coding.levels:
            levels = self.coding.levels[self.variable].tolist()
            return patsy.FactorInfo(self, "categorical", {}, categories=levels)
        return patsy.FactorInfo(self, "numerical", {}, self.coding.widths.get(self.variable, 1))


def design_info(coding: Coding, kept: np.ndarray) -> patsy.DesignInfo:
    """Describe the `kept` columns of a design matrix."""
    codings: OrderedDict = OrderedDict()
    if coding.formula.intercept:
        codings[patsy.INTERCEPT] = [patsy.SubtermInfo([], {}, 1)]
    start = len(codings)
    for term, ranges in coding.parts.items():
        factors = [_Factor(variable, coding) for variable in term]
        own = kept[start : start + prod(map(len, ranges))]
        start += len(own)
        if own.all():
            codings[patsy.Term(factors)] = [_subterm(factors, ranges)]
        elif own.any():
            choices = (choice[::-1] for choice in product(*reversed(ranges)))
            single = [[[part] for part in choice] for choice in compress(choices, own)]
            codings[patsy.Term(factors)] = [_subterm(factors, parts) for parts in single]
    infos = {factor: factor.info() for term in codings for factor in term.factors}
    return patsy.DesignInfo(coding.columns[kept].tolist(), infos, codings)


def _subterm(factors: list[_Factor], chosen: list[Any]) -> patsy.SubtermInfo:
    """Describe the products of the `chosen` levels or columns of each factor."""
    contrasts = {}
    for factor, parts in zip(factors, chosen, strict=True):
        info = factor.info()
        if info.type == "categorical":
            dummies = np.equal.outer(np.arange(len(info.categories)), parts).astype(float)
            suffixes = [f"[{info.categories[part]}]" for part in parts]
            contrasts[factor] = patsy.ContrastMatrix(dummies, suffixes)
        elif len(parts) < info.num_columns:
            raise ValueError(
                f"Some columns of {factor.name()!r} are redundant, and statsmodels takes such a "
                "term only whole. Lower its degree, or drop the terms that it repeats."
            )
    return patsy.SubtermInfo(factors, contrasts, prod(map(len, chosen)))
