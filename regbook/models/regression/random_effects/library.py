"""Describing the random terms to statsmodels' `MixedLM`, for a fit's `library`."""

from typing import Any

import numpy as np
from statsmodels.regression.mixed_linear_model import MixedLMParams, VCSpec

from regbook.models.base.library import NoLibraryError
from regbook.models.regression.random_effects.blocks import Block, effect_name, nests

_MOST_WORK = 1e7  # about a minute


class Layout:
    """Random terms as `MixedLM` takes them: independent `groups` of rows, and effects within each.

    The `main` term varies between those groups, and alone may have correlated effects. Any other
    effect is a variance component. Crossed terms put all the rows in one group.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        outermost = [b for b in blocks if all(nests(other, b) for other in blocks)]
        self.main = max(outermost, key=lambda block: block.shape[1], default=None)
        self.groups = self.main.codes if self.main else np.zeros_like(blocks[0].codes)
        self.others = [block for block in blocks if block is not self.main]
        widths = np.zeros(self.groups.max() + 1)
        for block in self.others:
            firsts = np.unique(block.codes, return_index=True)[1]
            widths += np.bincount(self.groups[firsts]) * block.shape[1]
        if np.sum(np.bincount(self.groups) * widths + widths**3 / 500) > _MOST_WORK:
            raise NoLibraryError(
                f"statsmodels' MixedLM would take too long: it must handle {widths.max():,.0f} "
                f"crossed or nested effects at once, in a table of {len(self.groups):,} rows. Use "
                "this fit's own methods, or take .library from a fit to a sample of the groups."
            )
        if any(block.shape[1] > 1 for block in self.others):
            raise NoLibraryError(
                "MixedLM has correlated effects only for groups that hold all the others. Write "
                "(x || g) for the rest, or use this fit's own methods."
            )

    def options(self) -> dict[str, Any]:
        """Return `MixedLM`'s arguments for the random effects, in the data's units."""

        def columns(block: Block) -> np.ndarray:
            return block.z @ block.units

        options = {"exog_re": columns(self.main) if self.main else None}
        if self.others:
            order = np.argsort(self.groups, kind="stable")
            members = np.split(order, np.bincount(self.groups).cumsum()[:-1])
            names, matrices = [], []
            for block in self.others:
                for effect, z in zip(block.effects, columns(block).T, strict=True):
                    names.append(effect_name(block, effect))
                    matrices.append([_dummies(block.codes[m]) * z[m, None] for m in members])
            labels = [[list(range(m.shape[1])) for m in each] for each in matrices]
            options["exog_vc"] = VCSpec(names, labels, matrices)
        return options

    def start(self, covariances: list[np.ndarray]) -> MixedLMParams:
        """Give `MixedLM` each block's covariance ratios, moved clear of 0."""
        clear = [cov + 1e-9 * np.eye(len(cov)) for cov in covariances]
        pairs = list(zip(self.blocks, clear, strict=True))
        main = next((cov for block, cov in pairs if block is self.main), np.empty((0, 0)))
        others = [value for block, cov in pairs if block is not self.main for value in np.diag(cov)]
        return MixedLMParams.from_components(None, main, vcomp=np.array(others))


def _dummies(codes: np.ndarray) -> np.ndarray:
    return codes[:, None] == np.unique(codes)
