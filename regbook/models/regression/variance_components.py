"""Having statsmodels' `MixedLM` find a mixed model's variances, and confirming its answer."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import optimize
from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams, VCSpec

from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread
from regbook.formula.values import joint_codes
from regbook.models.regression.group_least_squares import Block, Point, Profile

_SIZES = (0.0, *np.logspace(-3, 7, 31))  # of a random effect, in residual standard deviations
_MOST_WORK = 1e7  # about a minute


class Layout:
    """Random terms as `MixedLM` takes them: independent `groups` of rows, and effects within each.

    The `main` term varies between those groups, and alone may have correlated effects. Any other
    effect is a variance component. Crossed terms put all the rows in one group.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        outermost = [b for b in blocks if all(_nests(other, b) for other in blocks)]
        self.main = max(outermost, key=lambda block: block.shape[1], default=None)
        self.groups = self.main.codes if self.main else np.zeros_like(blocks[0].codes)
        self.others = [block for block in blocks if block is not self.main]
        widths = np.zeros(self.groups.max() + 1)
        for block in self.others:
            firsts = np.unique(block.codes, return_index=True)[1]
            widths += np.bincount(self.groups[firsts]) * block.shape[1]
        if np.sum(np.bincount(self.groups) * widths + widths**3 / 500) > _MOST_WORK:
            raise ValueError(
                f"statsmodels' MixedLM would take too long: it must handle {widths.max():,.0f} "
                f"crossed or nested effects at once, in a table of {len(self.groups):,} rows. Keep "
                "one grouping random and make a small one a factor(), or sample the groups."
            )

    def options(self, *, own_units: bool = False) -> dict[str, Any]:
        """Return `MixedLM`'s arguments for the random effects."""

        def columns(block: Block) -> np.ndarray:
            return block.z @ block.units if own_units else block.z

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

    def roots(self, results: Any) -> list[np.ndarray]:
        """Read each block's Cholesky factor from `MixedLM`'s results."""
        sizes = iter(np.sqrt(results.vcomp / results.scale))
        return [
            np.linalg.cholesky(results.cov_re_unscaled + 1e-12 * np.eye(block.shape[1]))
            if block is self.main
            else np.diag([next(sizes) for _ in block.effects])
            for block in self.blocks
        ]


def effect_name(block: Block, effect: str) -> str:
    """Name a random effect: by its groups alone, if it is their intercept."""
    return block.name if effect == "Intercept" else f"{block.name}: {effect}"


def _dummies(codes: np.ndarray) -> np.ndarray:
    return codes[:, None] == np.unique(codes)


def _nests(inner: Block, outer: Block) -> bool:
    return inner is outer or joint_codes([inner.codes, outer.codes]).max() == inner.codes.max()


def require_distinct_variances(blocks: list[Block], x: np.ndarray, y: np.ndarray) -> None:
    """Refuse data that cannot tell the variances apart. `x` is a `Basis`."""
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
        if {*one.effects} & {*other.effects} and _nests(one, other) and _nests(other, one):
            raise ValueError(
                f"{one.name!r} and {other.name!r} divide the rows into the same groups, so their "
                "variances cannot be told apart. Drop one; beside (1 | g), a slope is (0 + x | g)."
            )
    if np.linalg.norm(y - x @ (x.T @ y) / len(y)) <= 1e-12 * np.linalg.norm(y):
        raise _no_spread_within(blocks)


def _no_spread_within(blocks: list[Block]) -> ValueError:
    finest = max(blocks, key=lambda block: block.shape)
    return ValueError(
        f"Given the predictors, the response does not vary within any value of {finest.name!r}. "
        "Keep one row for each group, and use rb.lm()."
    )


@one_blas_thread()
@quietly()
def best_point(profile: Profile, layout: Layout, x: np.ndarray, y: np.ndarray) -> Point:
    """Have `MixedLM` find the variances, from the best of a coarse grid.

    The likelihood can have two peaks, or one at a variance of 0, which `MixedLM` cannot reach.
    """
    widths = [block.shape[1] for block in profile.blocks]
    is_simple = widths == [1]
    sizes = _SIZES if is_simple else _SIZES[4::3]
    grid = [profile.at([size * np.eye(width) for width in widths]) for size in sizes]
    size, start = min(zip(sizes, grid, strict=True), key=lambda pair: pair[1].deviance)
    if size == sizes[-1]:
        raise _no_spread_within(profile.blocks)
    if size == 0:
        return start
    if size > 100:  # Here `MixedLM` loses digits, by subtracting nearly equal numbers.
        return _finished(profile, start)
    rest = y - x @ (x.T @ y) / len(y)
    model = MixedLM(rest / rest.std(), x, layout.groups, **layout.options())
    ratios = layout.start([root @ root.T for root in start.roots])
    try:
        results = model.fit(ratios, reml=profile.reml, method="bfgs")
        rough = min(profile.at(layout.roots(results)), start, key=lambda point: point.deviance)
    except np.linalg.LinAlgError:  # It has met a variance of 0.
        return _finished(profile, start)
    if not is_simple:
        return _finished(profile, rough)
    # Its search stops at about five digits. The root of its score gives the rest.
    fine = profile.at([optimize.root(model.score, rough.roots[0][0], tol=1e-9).x[:, None]])
    return fine if fine.deviance <= rough.deviance + 1e-7 else rough


def _finished(profile: Profile, rough: Point) -> Point:
    """Go on with SciPy to the peak itself, which may have a variance of 0 or a correlation of 1."""
    lower = [np.tril_indices(len(root)) for root in rough.roots]
    sizes = [np.maximum(np.linalg.norm(root, axis=1, keepdims=True), 0.03) for root in rough.roots]

    def at(packed: np.ndarray) -> Point:
        roots, numbers = [np.zeros_like(root) for root in rough.roots], iter(packed)
        for root, places, size in zip(roots, lower, sizes, strict=True):
            root[places] = [next(numbers) for _ in places[0]]
            root *= size
        return profile.at(roots)

    # At 0 the slope is always 0, so the search starts clear of it.
    clear = [root / size for root, size in zip(rough.roots, sizes, strict=True)]
    for root in clear:
        np.fill_diagonal(root, np.maximum(np.diag(root), 0.1))
    start = np.concatenate([root[places] for root, places in zip(clear, lower, strict=True)])
    options = {"gtol": 1e-6}
    found = optimize.minimize(lambda p: at(p).deviance, start, jac="3-point", options=options)
    if not abs(found.jac * np.maximum(abs(found.x), 1)).max() < 0.01:
        raise ValueError("The variances did not converge. Use fewer random effects.")
    packed = found.x
    for place in range(len(packed)):
        without = np.where(np.arange(len(packed)) == place, 0, packed)
        packed = without if at(without).deviance <= found.fun + 1e-8 else packed
    return at(packed)
