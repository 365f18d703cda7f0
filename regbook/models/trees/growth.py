"""Growing a tree, and sending rows down it. Node k has the children 2k and 2k + 1, as in rpart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.formula import Design, Rows
from regbook.formula.limits import require_memory
from regbook.models.trees.splits import MAX_LEVELS, Classes, Numbers, Split, Target


@dataclass(frozen=True)
class Node:
    """`value` is a mean or class shares; `risk` a sum of squares or a count misclassified."""

    size: int
    value: np.ndarray
    risk: float
    split: Split | None = None


Nodes = dict[int, Node]  # Each parent comes before its children.


def as_lines(rows: Rows) -> np.ndarray:
    """The predictors with a line for each, factors as their level codes."""
    variables = rows.variables
    factors = variables.select_dtypes("category")
    coded = variables.assign(**{name: column.cat.codes for name, column in factors.items()})
    return np.ascontiguousarray(coded.to_numpy(float).T)


def visits(nodes: Nodes, x: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each node's number, with the positions of the rows of `x` that reach it."""
    waiting = {1: np.arange(x.shape[1])}
    for number, node in nodes.items():
        rows = waiting.pop(number)
        yield number, rows
        if node.split:
            first = node.split.goes_first(x[node.split.column].take(rows))
            waiting[2 * number] = rows.compress(first)
            waiting[2 * number + 1] = rows.compress(~first)


class Grower:
    """Splits the rows again and again. A subclass says how, in `choose`."""

    standardise = False

    def __init__(
        self, design: Design, min_split: int = 20, min_leaf: int | None = None, max_depth: int = 30
    ) -> None:
        require_whole("min_split", min_split, 2)
        min_leaf = round(min_split / 3) if min_leaf is None else min_leaf
        self.min_leaf = require_whole("min_leaf", min_leaf)
        self.min_split = max(min_split, 2 * self.min_leaf)
        self.max_depth = require_whole("max_depth", max_depth, 1, 60)
        _require_suitable(design)
        self.x = as_lines(design)
        self.is_factor = (design.variables.dtypes == "category").to_numpy()
        self.numeric = self.x[~self.is_factor] if self.is_factor.any() else self.x
        self.classes = 0 if design.classes is None else len(design.classes)
        self.y = design.numbers

    def choose(self, node: Node, rows: np.ndarray, order: np.ndarray) -> Split | None:
        """Return the node's split, if any. `order` sorts its rows by each numeric predictor."""
        raise NotImplementedError

    def may_pay(self, number: int, node: Node) -> bool:
        """Say whether a split of this node could be of any use."""
        return node.risk > 0

    def grow(self) -> Nodes:
        """Grow the tree. Each predictor is sorted once, and the children inherit its order."""
        nodes: Nodes = {}
        marks = np.empty(len(self.y), bool)
        waiting = [(1, np.arange(len(self.y)), np.argsort(self.numeric, axis=1))]
        while waiting:
            number, rows, order = waiting.pop()
            node = nodes[number] = self.leaf(rows)
            may_split = node.size >= self.min_split and number < 2**self.max_depth
            may_split = may_split and self.may_pay(number, node)
            if may_split and (split := self.choose(node, rows, order)):
                nodes[number] = Node(node.size, node.value, node.risk, split)
                first = split.goes_first(self.x[split.column].take(rows))
                orders = [order, order]
                if len(order):
                    marks[rows] = first
                    picks = marks.take(order).ravel()
                    orders = [order.compress(p).reshape(len(order), -1) for p in (picks, ~picks)]
                waiting.append((2 * number + 1, rows.compress(~first), orders[1]))
                waiting.append((2 * number, rows.compress(first), orders[0]))
        return nodes

    def leaf(self, rows: np.ndarray) -> Node:
        """Describe some rows."""
        y = self.y.take(rows)
        if self.classes:
            counts = np.bincount(y, minlength=self.classes)
            return Node(len(y), counts / len(y), len(y) - max(counts.tolist()))
        shifted = y - y[0]  # So that a constant response has a risk of exactly 0.
        shifted -= shifted.sum() / len(y)
        return Node(len(y), y.sum() / len(y), float(shifted @ shifted))

    def target(self, node: Node, rows: np.ndarray) -> Target:
        """The response at a node. Two classes rank the splits just as their two codes do."""
        if self.classes and np.count_nonzero(node.value) > 2:
            return Classes(self.y, rows, self.standardise)
        return Numbers(self.y, rows)

    def codes(self, column: int, rows: np.ndarray) -> np.ndarray:
        """A factor's level codes at some rows."""
        return self.x[column, rows].astype(int)


def _require_suitable(design: Design) -> None:
    if not design.formula.terms:
        raise ValueError(f"A tree needs a predictor to split on; got {design.formula.text!r}.")
    if any(len(term) > 1 for term in design.formula.terms):
        raise ValueError(
            'A tree finds interactions by itself. Join the predictors with "+"; '
            f"got {design.formula.text!r}."
        )
    require_memory(32 * design.variables.size, "This tree", "Use fewer rows or predictors.")
    if design.classes is not None and len(design.classes) > 2:
        for name, kind in design.variables.dtypes.items():
            if isinstance(kind, pd.CategoricalDtype) and len(kind.categories) > MAX_LEVELS:
                raise ValueError(
                    f"{name!r} has {len(kind.categories):,} levels. With three or more classes "
                    f"every subset of the levels is tried, so the limit is {MAX_LEVELS}. "
                    "Merge some levels, or leave the column out."
                )
