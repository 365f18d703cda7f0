"""Set-up shared by the unit tests and the notebooks, whose kernels inherit the environment."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

from regbook.datastore import cache
from regbook.datastore.missing import MissingDataError
from regbook.datastore.needs import SOME_SKIPPED

ROOT = Path(__file__).resolve().parent
MIRROR = ROOT.parent / "shared" / "data" / "mirror"
NO_DATA = "needs data that could not be downloaded; set REGBOOK_DATA to a folder of its files"
LACKS_DATA = pytest.StashKey[bool]()

settings.register_profile(
    "regbook",
    derandomize=True,
    max_examples=25,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("regbook")


def pytest_configure(config):
    """Point the run at the source files and at a cache of its own. Workers inherit both."""
    if hasattr(config, "workerinput"):
        return
    os.environ.update(TQDM_DISABLE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.setdefault(
        "REGBOOK_DATA", str(MIRROR if MIRROR.is_dir() else cache.sources_folder())
    )
    scratch = TemporaryDirectory(prefix="regbook-cache-")
    config.add_cleanup(scratch.cleanup)
    os.environ["REGBOOK_CACHE"] = scratch.name


def is_missing_data(error, item):
    """Recognise the error here, or in the traceback or output that nbval brings from a kernel."""
    if any(SOME_SKIPPED in o.get("text", "") for o in getattr(item, "test_outputs", None) or ()):
        return True
    in_kernel = getattr(error, "inner_traceback", None) or ""
    return isinstance(error, MissingDataError) or "MissingDataError: " in in_kernel


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Report a want of data as a skip, except under CI=true."""
    report = yield
    if (
        call.excinfo
        and is_missing_data(call.excinfo.value, item)
        and os.environ.get("CI") != "true"
    ):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 1, f"Skipped: {NO_DATA}")
        if item.path.suffix == ".ipynb":
            item.parent.stash[LACKS_DATA] = True
    return report


def pytest_runtest_setup(item):
    """Skip the rest of a notebook once one of its cells has lacked data."""
    if item.parent.stash.get(LACKS_DATA, False):
        pytest.skip(NO_DATA)


@pytest.fixture(scope="session")
def r_answers():
    """Give a function that returns what tests/r/NAME.R wrote to tests/r/NAME.json."""

    def read(name):
        return json.loads((ROOT / "tests" / "r" / f"{name}.json").read_text(encoding="utf-8"))

    return read
