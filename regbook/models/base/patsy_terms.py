"""One of our formulas, as the `DesignInfo` through which statsmodels reads new rows and terms.

patsy's own parser would not read R's syntax, and would order and code the terms differently.
"""

from collections import OrderedDict
from dataclasses import dataclass, field, replace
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


def design_info(coding: Coding) -> patsy.DesignInfo:
    """Describe the columns of a design matrix."""
    codings: OrderedDict = OrderedDict()
    if coding.formula.intercept:
        codings[patsy.INTERCEPT] = [patsy.SubtermInfo([], {}, 1)]
    for term, ranges in coding.parts.items():
        factors = [_Factor(variable, coding) for variable in term]
        contrasts = {
            factor: _dummies(coding.levels[factor.variable], used)
            for factor, used in zip(factors, ranges, strict=True)
            if factor.variable in coding.levels
        }
        width = prod(map(len, ranges))
        codings[patsy.Term(factors)] = [patsy.SubtermInfo(factors, contrasts, width)]
    infos = {factor: factor.info() for term in codings for factor in term.factors}
    return patsy.DesignInfo(coding.columns.tolist(), infos, codings)


def _dummies(levels: Any, used: range) -> patsy.ContrastMatrix:
    matrix = np.equal.outer(np.arange(len(levels)), used).astype(float)
    return patsy.ContrastMatrix(matrix, [f"[{levels[place]}]" for place in used])
