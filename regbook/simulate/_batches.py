"""Repetitions in batches, so that a simulation is vectorised and its memory is bounded."""

from collections.abc import Iterator

from regbook.common.arguments import require_whole
from regbook.common.progress import progress
from regbook.formula.limits import require_memory

_BATCH_CELLS = 2**19
MAX_REPS = 10_000_000


def batches(reps: int, cells_per_rep: int, label: str) -> Iterator[int]:
    """Yield batch sizes that add up to `reps`, with a progress bar if they take long."""
    require_whole("reps", reps, 1, MAX_REPS)
    require_memory(32 * cells_per_rep, "One repetition", "Use a smaller sample.")
    size = max(_BATCH_CELLS // cells_per_rep, 1)
    with progress(label=label, total=reps) as bar:
        for start in range(0, reps, size):
            yield (count := min(size, reps - start))
            bar.update(count)
