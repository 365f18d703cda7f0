"""Running notebooks afresh, several at once, each in a kernel of this interpreter."""

import asyncio
import os
import re
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from regbook.book import CELL_SECONDS
from regbook.paths import folder_named_by

MOST_KERNELS = min(os.cpu_count() or 1, 4)  # each can hold a gigabyte
KERNEL_SETTINGS = {
    "TQDM_DISABLE": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
PATH_SETTINGS = ("REGBOOK_DATA", "REGBOOK_CACHE")


@dataclass(frozen=True)
class Failure:
    """Why a notebook stopped, and in which cell, counting every cell from 1."""

    cell: int
    reason: str
    traceback: str = ""


@dataclass
class Run:
    """A notebook with the outputs of this run only, and the seconds that each cell took.

    It runs in `folder`, or else in an empty one.
    """

    path: Path
    notebook: NotebookNode
    seconds: dict[int, float] = field(default_factory=dict)
    failure: Failure | None = None
    folder: Path | None = None


def read_cleared(path: Path) -> Run:
    """Read a notebook and forget its stored outputs, so that none can pass for a fresh one."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook.") from error
    for cell in code_cells(notebook):
        cell.outputs, cell.execution_count = [], None
    return Run(path, notebook)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that there is something to run in."""
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def outputs_of(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """Yield every output, in order."""
    for cell in code_cells(notebook):
        yield from cell.outputs


def execute(
    runs: Sequence[Run],
    cell_seconds: int = CELL_SECONDS,
    after_cell: Callable[[], object] = lambda: None,
) -> None:
    """Fill in each run, stopping it at its first error. No kernel outlives the call."""

    async def execute_all() -> None:
        cores = asyncio.Semaphore(MOST_KERNELS)

        async def execute_one(run: Run) -> None:
            async with cores, _client(run, cell_seconds) as client:
                await _execute_cells(run, client, after_cell)

        async with asyncio.TaskGroup() as tasks:
            for run in runs:
                tasks.create_task(execute_one(run))

    if _is_in_event_loop():
        _run_in_thread(execute_all())
        return
    # ZeroMQ needs a selector loop, which is not the default on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(execute_all())


def _is_in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _run_in_thread(work: Coroutine[None, None, None]) -> None:
    """A notebook's cell runs in an event loop already, and a thread can run only one."""
    with closing(asyncio.SelectorEventLoop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(work)
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # After an interrupt, this stops the kernels.


@asynccontextmanager
async def _client(run: Run, cell_seconds: int) -> AsyncIterator[NotebookClient]:
    """Start a kernel, and kill it and its children afterwards."""
    # With no folders to search, the only kernel is ipykernel's own, on this interpreter.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        run.notebook, manager, timeout=cell_seconds, record_timing=False, coalesce_streams=True
    )
    with TemporaryDirectory(prefix="regbook-", ignore_cleanup_errors=True) as folder:
        try:
            await client.async_start_new_kernel(
                cwd=str(run.folder or folder),
                env=_environment(Path(folder)),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            await client.async_start_new_kernel_client()
            yield client
        finally:
            if client.kc is not None:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)


def absolute_path_settings() -> dict[str, str]:
    """Return regbook's environment variables in a form that holds in a kernel's own folder."""
    given = {name: folder_named_by(name) for name in PATH_SETTINGS}
    return {name: str(path.resolve()) for name, path in given.items() if path}


def _environment(folder: Path) -> dict[str, str]:
    empty_profile = {"IPYTHONDIR": str(folder / ".ipython")}
    return {**os.environ, **absolute_path_settings(), **KERNEL_SETTINGS, **empty_profile}


async def _execute_cells(
    run: Run, client: NotebookClient, after_cell: Callable[[], object]
) -> None:
    for number, cell in enumerate(run.notebook.cells, start=1):
        start = time.perf_counter()
        try:
            await client.async_execute_cell(cell, number - 1)
        except CellExecutionError as error:
            traceback = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            run.failure = Failure(number, f"{error.ename}: {error.evalue}", traceback)
        except CellTimeoutError:
            run.failure = Failure(number, f"still running after {client.timeout} s")
        except DeadKernelError:
            run.failure = Failure(number, "the kernel died, perhaps for want of memory")
        run.seconds[number] = time.perf_counter() - start
        if run.failure:
            return
        after_cell()
