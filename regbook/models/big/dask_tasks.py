"""Handing work to Dask: this machine's cores, or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import dask
from dask.callbacks import Callback
from dask.delayed import Delayed
from dask.system import CPU_COUNT

from regbook.common.progress import progress
from regbook.common.threads import one_blas_thread

_TASKS_PER_THREAD = 4


def require_client(client: Any) -> None:
    """Refuse anything but None or a `distributed.Client`."""
    if client is not None:
        from distributed import Client

        if not isinstance(client, Client):
            raise TypeError(
                f"client must be a distributed.Client; got {type(client).__name__}. "
                "Make one with Client(cluster) or Client(address)."
            )


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    """Describe a call for Dask to make. An argument may be a task, standing for its result."""
    # Left to itself, Dask would take our dataclasses apart in search of tasks.
    return dask.delayed(function)(*(dask.delayed(a, traverse=False) for a in arguments))


def results(
    tasks: Iterable[Delayed], client: Any, label: str, *, count: int | None, at_once: bool = False
) -> Iterator[Any]:
    """Yield the results of `count` tasks in their order, so that no answer depends on timing.

    Only a few tasks for each thread are made at a time, which bounds the data that they hold,
    unless `at_once`.
    """
    threads = CPU_COUNT if client is None else max(sum(client.nthreads().values()), 1)
    size, waiting = None if at_once else _TASKS_PER_THREAD * threads, iter(tasks)
    with progress(label=label, total=count, unit=" parts") as bar:
        while batch := list(islice(waiting, size)):
            done = _here(batch, bar) if client is None else _on_cluster(batch, bar, client)
            batch.clear()
            yield from done


def _here(batch: list[Delayed], bar: Any) -> tuple[Any, ...]:
    keys = {one.key for one in batch}
    ticks = Callback(posttask=lambda key, *_: bar.update(key in keys))
    with one_blas_thread(), ticks:
        return dask.compute(*batch, scheduler="threads")


def _on_cluster(batch: list[Delayed], bar: Any, client: Any) -> list[Any]:
    from distributed import as_completed

    # Rows travel inside the tasks, so the scheduler can send them again if a worker dies.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        futures = client.compute(batch)
    try:
        for future in as_completed(futures, loop=client.loop):
            if future.status == "error":
                future.result()
            bar.update()
        return client.gather(futures)
    finally:
        client.cancel(futures)
