"""Planning a mixed model's Cholesky factor: the order of the terms, and which of them stay sparse.

The term with the most effects comes first. Its groups are independent, so its part of the matrix
is block diagonal. Once it is eliminated, two groups of the next term are linked if a chain of rows
joins them, so that term's blocks are the connected components. Nested terms have small blocks. A
crossed term has one large one, and from there on the matrix is treated as dense, unless its groups
can be put in an order in which each meets only its neighbours.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from regbook.formula.limits import require_memory
from regbook.models.regression.random_effects.blocks import Block

# A term stays sparse if the dense matrix would have this many times its entries, and be this many
# times as wide as its largest block. Past either, BLAS is the quicker.
_FEWER_ENTRIES, _NARROWER = 2, 10
_SMALL = 300  # So few crossed effects are quick in any case.
_MOST_LINKS = 30  # for each row, among the crossed effects, if a band is worth looking for
_WIDEST_BAND = 0.25  # of the matrix. Past this, the dense factor is the quicker.
_BYTES_SPARSE, _BYTES_DENSE = 80, 48  # for each entry, with the working copies


class Plan(NamedTuple):
    """`places` says where each term's effects lie in the matrix: a row for each of its groups.

    `stages` has the diagonal blocks of each sparse term, in the order of elimination. Blocks of one
    size share an array, each row of which lists a block's effects, counted from the term's first.
    `is_banded` says that the crossed terms, which come after these, have a sparse factor too.
    """

    places: list[np.ndarray]
    stages: list[list[np.ndarray]]
    is_banded: bool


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
        joined = _joined(components, block.codes) if stages else components
        labels = [_component_of_effects(earlier, joined) for earlier in ordered[:count]]
        widths = np.bincount(labels[-1])
        fill = int(widths @ np.bincount(np.concatenate(labels)))
        if stages and (_FEWER_ENTRIES * fill > dense**2 or _NARROWER * widths.max() > dense):
            break
        stages.append(_members_by_size(labels[-1]))
        components, entries, dense = joined, entries + fill, dense - block.size

    band = 0
    if dense > _SMALL:
        crossed = np.hstack([places[term][blocks[term].codes] for term in order[len(stages) :]])
        band = _narrow_band(components, crossed - crossed.min())
    _require_room(ordered, entries + band, 0 if band else dense)
    return Plan(places, stages, band > 0)


def _narrow_band(components: np.ndarray, crossed: np.ndarray) -> int:
    """Count the entries of a band that holds the crossed terms' factor, or 0 if it is wide.

    `crossed` lists each row's effects. Two are linked if they occur in one of the `components`.
    """
    rows = np.repeat(components, crossed.shape[1])
    meets = sparse.csr_array((np.ones(len(rows), bool), (rows, crossed.ravel())))
    if np.sum(np.diff(meets.indptr).astype(float) ** 2) > _MOST_LINKS * crossed.size:
        return 0
    links = (meets.T @ meets).tocsr()
    place = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
    widths = 1 + place - np.minimum.reduceat(place[links.indices], links.indptr[:-1])
    return int(widths.sum()) if widths.mean() < _WIDEST_BAND * len(place) else 0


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
