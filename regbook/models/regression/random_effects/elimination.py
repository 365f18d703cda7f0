"""Planning a mixed model's Cholesky factor: the order of the terms, and which of them stay sparse.

The term with the most effects comes first. Its groups are independent, so its part of the matrix
is block diagonal. Once it is eliminated, two groups of the next term are linked if a chain of rows
joins them, so that term's blocks are the connected components. Nested terms have small blocks. A
crossed term has one large one, and from there on the matrix is treated as dense.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from regbook.formula.limits import require_memory
from regbook.models.regression.random_effects.blocks import Block

# A term stays sparse if the dense matrix would have this many times its entries, and be this many
# times as wide as its largest block. Past either, BLAS is the quicker.
_FEWER_ENTRIES, _NARROWER = 2, 10
_BYTES_SPARSE, _BYTES_DENSE = 80, 48  # for each entry, with the working copies


class Plan(NamedTuple):
    """`places` says where each term's effects lie in the matrix: a row for each of its groups.

    `stages` has the diagonal blocks of each sparse term, in the order of elimination. Blocks of one
    size share an array, each row of which lists a block's effects, counted from the term's first.
    """

    places: list[np.ndarray]
    stages: list[list[np.ndarray]]


def plan_elimination(blocks: list[Block]) -> Plan:
    """Order the terms and find their diagonal blocks. Refuse a factor that is too large to hold."""
    order = sorted(range(len(blocks)), key=lambda term: -blocks[term].size)
    ordered = [blocks[term] for term in order]
    starts = dict(zip(order, np.cumsum([0, *(block.size for block in ordered)]), strict=False))
    places = [starts[t] + np.arange(b.size).reshape(b.shape) for t, b in enumerate(blocks)]

    stages: list[list[np.ndarray]] = []
    components, entries = ordered[0].codes, 0
    dense = sum(block.size for block in blocks)
    for count, block in enumerate(ordered, 1):
        if stages:
            components = _joined(components, block.codes)
        labels = [_component_of_effects(earlier, components) for earlier in ordered[:count]]
        widths = np.bincount(labels[-1])
        fill = int(widths @ np.bincount(np.concatenate(labels)))
        if stages and (_FEWER_ENTRIES * fill > dense**2 or _NARROWER * widths.max() > dense):
            break
        stages.append(_members_by_size(labels[-1]))
        entries, dense = entries + fill, dense - block.size

    _require_room(ordered, entries, dense)
    return Plan(places, stages)


def _joined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number each row's connected component, where rows are linked by sharing either code."""
    offset = one.max() + 1
    size = offset + other.max() + 1
    links = sparse.coo_array((np.ones(len(one), bool), (one, offset + other)), (size, size))
    return connected_components(links, directed=False)[1][one]


def _component_of_effects(block: Block, components: np.ndarray) -> np.ndarray:
    of_groups = np.empty(block.shape[0], int)
    of_groups[block.codes] = components
    return np.repeat(of_groups, block.shape[1])


def _members_by_size(labels: np.ndarray) -> list[np.ndarray]:
    members = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)[labels[members]]
    return [members[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def _require_room(ordered: list[Block], entries: int, dense: int) -> None:
    width = sum(block.shape[1] for block in ordered)
    size = _BYTES_SPARSE * (entries + len(ordered[0].codes) * width) + _BYTES_DENSE * dense**2
    counts = {b.name: sum(same.size for same in ordered if same.name == b.name) for b in ordered}
    effects = " and ".join(f"{count:,} effects of {name!r}" for name, count in counts.items())
    cure = "Drop a random term or slope, or fit a sample of the groups."
    if _BYTES_DENSE * dense**2 > size / 2:
        cure = (
            f"The groupings are crossed, which ties {dense:,} of the effects together. Keep only "
            "the commoner groups of the second largest grouping, or drop its term or its slopes."
        )
    require_memory(size, f"A fit of {effects}", cure)
