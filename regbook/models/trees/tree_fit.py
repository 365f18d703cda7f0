"""A fitted tree, however it was grown."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows
from regbook.models.base.classifier import Classifier
from regbook.models.base.summary import Summary
from regbook.models.trees.growth import Nodes, as_lines, visits

_MOST_LINES = 63


class TreeFit(Classifier):
    """A tree. Its tables are indexed by node: 1 is the root, and k has children 2k and 2k + 1."""

    title = "Tree"

    def __init__(self, design: Design, structure: Nodes, grow: Callable[[Design], Any]) -> None:
        self.design, self.structure, self._grow = design, structure, grow

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return (len(self.structure) + 1) // 2

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """Each node's `rule`, `n`, `risk`, `prediction`, and whether it is a `leaf`.

        The risk is the number of rows misclassified (rpart's loss), or for a numeric response the
        sum of squares about the mean (rpart's deviance).
        """
        nodes = self.structure.values()
        columns = {
            "rule": [self.rule(number) for number in self.structure],
            "n": [node.size for node in nodes],
            "risk": [node.risk for node in nodes],
            "prediction": self._predictions,
            "leaf": [node.split is None for node in nodes],
        }
        return pd.DataFrame(columns, self._numbers)

    @cached_property
    def splits(self) -> pd.DataFrame:
        """The `predictor` that each inner node splits, and its `cut` (NaN for a factor)."""
        splits = {k: node.split for k, node in self.structure.items() if node.split}
        columns = {
            "predictor": self.design.variables.columns[[s.column for s in splits.values()]],
            "cut": [split.cut for split in splits.values()],
        }
        return pd.DataFrame(columns, pd.Index(list(splits), int, name="node"))

    @property
    def class_shares(self) -> pd.DataFrame:
        """The share of each class among each node's rows."""
        classes = self._require_classes("class_shares")
        return pd.DataFrame(self._values, self._numbers, classes, copy=True)

    def apply(self, new: Any = None) -> pd.Series:
        """The number of the leaf that each new row reaches, or without `new` each fitted row."""
        rows = self._rows(new)
        leaves = pd.Series(self._numbers[self._places(rows)], dtype="Int64", name="leaf")
        return self._labelled(leaves, rows)

    def rule(self, number: int, *, digits: int = 7) -> str:
        """Write the condition that leads from its parent to a node."""
        if number not in self.structure:
            raise ValueError(f"The tree has no node {number!r}; `nodes` lists those that it has.")
        if number == 1 or not (split := self.structure[number // 2].split):
            return "root"
        column = self.design.variables.iloc[:, split.column]
        levels = column.cat.categories if split.first else None
        return f"{column.name} {split.condition(number % 2 == 1, levels, digits)}"

    def summary(self) -> Summary:
        """List the nodes, each indented under its parent; of a large tree, the top levels."""
        plain, shown = super().summary(), self.nodes
        notes = [f"{self.n_leaves:,} {'leaves' if self.n_leaves > 1 else 'leaf'}, marked *"]
        if len(shown) > _MOST_LINES:
            shown = shown[shown.index < 16]
            notes[0] += f". These are the top {len(shown)} nodes; `nodes` has them all."
        table = shown[["n", "risk", "prediction"]]
        if self.classes is None:
            table = table.set_axis(["n", "sum of squares", "mean"], axis=1)
        else:
            table = table.rename(columns={"risk": "misclassified"})
            if len(self.classes) <= 6:
                table = pd.concat([table, self.class_shares.loc[shown.index].round(3)], axis=1)
        labels = [
            "│  " * (number.bit_length() - 1) + f"{number}) {rule}" + (" *" if leaf else "")
            for number, rule, leaf in shown[["rule", "leaf"]].itertuples()
        ]
        return _Outline(plain.title, table.set_axis(labels), [*plain.notes, *notes])

    @cached_property
    def _numbers(self) -> pd.Index:
        return pd.Index(list(self.structure), name="node")

    @cached_property
    def _values(self) -> np.ndarray:
        return np.array([node.value for node in self.structure.values()])

    @cached_property
    def _predictions(self) -> Any:
        if self.classes is None:
            return self._values
        return self._as_classes(self._values.argmax(axis=1))

    def _places(self, rows: Rows) -> np.ndarray:
        """Where each row's leaf stands among the nodes."""
        places = np.empty(len(rows), int)
        for place, (_, reached) in enumerate(visits(self.structure, as_lines(rows))):
            places[reached] = place
        return places

    def split_strengths(self) -> dict[int, float]:
        """How much each split matters, for a drawing that cannot show them all."""
        return self.nodes["n"][self.splits.index].to_dict()

    def _refit(self, design: Design) -> "TreeFit":
        return self._grow(design)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        return self._values[self._places(rows)]

    def _predict(self, rows: Rows) -> Any:
        return self._predictions[self._places(rows)]


@dataclass(frozen=True, repr=False)
class _Outline(Summary):
    """A summary whose row labels stand to the left, so that their indents show."""

    def _repr_html_(self) -> str:
        return re.sub(r"(<tr>\s*<th)>", r'\1 style="text-align:left">', super()._repr_html_())
