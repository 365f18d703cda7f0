"""Random terms as numbers, and the check that the data can tell their variances apart."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from regbook.formula.values import joint_codes


@dataclass(frozen=True, eq=False)
class Block:
    """One random term. `codes` number its groups, and `z @ units` are its effects' columns."""

    name: str
    effects: list[str]
    codes: np.ndarray
    z: np.ndarray
    units: np.ndarray

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The numbers of groups, and of effects in each."""
        return int(self.codes.max()) + 1, len(self.effects)

    @property
    def size(self) -> int:
        """The number of effects in all the groups."""
        return self.shape[0] * self.shape[1]


def effect_name(block: Block, effect: str) -> str:
    """Name a random effect: by its groups alone, if it is their intercept."""
    return block.name if effect == "Intercept" else f"{block.name}: {effect}"


def nests(inner: Block, outer: Block) -> bool:
    """Say whether each of `inner`'s groups lies within one of `outer`'s."""
    return inner is outer or joint_codes([inner.codes, outer.codes]).max() == inner.codes.max()


def require_distinct_variances(blocks: list[Block], x: np.ndarray, y: np.ndarray) -> None:
    """Refuse data that cannot tell the variances apart. `x` is a `Basis.x`."""
    for block in blocks:
        groups, effects = block.shape
        if groups * effects >= len(y):
            rows = "one row" if effects == 1 else f"too few rows for {effects} effects"
            raise ValueError(
                f"Each value of {block.name!r} has {rows}, so the variance between groups cannot "
                "be told from that within them. Choose a column whose values repeat more, or use "
                "rb.lm()."
            )
        for effect, z in zip(block.effects, (block.z @ block.units).T, strict=True):
            explained = sum(np.sum(np.bincount(block.codes, z * column) ** 2) for column in x.T)
            if explained > (1 - 1e-9) * len(y) * (z @ z):
                own = "mean" if effect == "Intercept" else f"slope for {effect!r}"
                raise ValueError(
                    f"The predictors already give each value of {block.name!r} its own {own}, "
                    "which leaves nothing for a random effect. Drop one or the other."
                )
    for one, other in combinations(blocks, 2):
        if {*one.effects} & {*other.effects} and nests(one, other) and nests(other, one):
            raise ValueError(
                f"{one.name!r} and {other.name!r} divide the rows into the same groups, so their "
                "variances cannot be told apart. Drop one; beside (1 | g), a slope is (0 + x | g)."
            )
    if np.linalg.norm(y - x @ (x.T @ y) / len(y)) <= 1e-12 * np.linalg.norm(y):
        raise no_spread_within(blocks)


def no_spread_within(blocks: list[Block]) -> ValueError:
    """The error for a residual variance of 0."""
    finest = max(blocks, key=lambda block: block.shape)
    return ValueError(
        f"Given the predictors, the response does not vary within any value of {finest.name!r}. "
        "Keep one row for each group, and use rb.lm()."
    )
