"""Against real worker processes on loopback."""

import os
import signal
import time

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import regbook as rb
from regbook.models.big import dask_tasks as running

FORMULA = "y ~ scale(x) + g + h"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "local_directory": tmp_path_factory.mktemp("workers"),
    }
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def dying_once(marker, function):
    """Wrap a function so that the first worker to call it dies on the spot."""
    tester = os.getpid()

    def call(*arguments):
        assert os.getpid() != tester
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return function(*arguments)
        os._exit(1)

    return call


@pytest.mark.usefixtures("small_parts")
def test_big_lm_from_each_source(client, table, tmp_path, assert_same_fit):
    table.to_csv(tmp_path / "t.csv.gz", index=False)
    table.to_parquet(tmp_path / "t.parquet", row_group_size=200)
    for data in (table, tmp_path / "t.csv.gz", tmp_path / "t.parquet"):
        assert_same_fit(rb.big_lm(FORMULA, data, client=client), rb.lm(FORMULA, table))


def test_predictions_equal_those_made_here(client, table):
    here, there = (
        rb.chunk_average("y ~ x + z", table, model=rb.knn, k=5, chunks=3, client=where)
        for where in (None, client)
    )
    pd.testing.assert_series_equal(there.predict(table), here.predict(table), check_exact=True)


def test_an_error_on_a_worker_arrives_in_plain_words(client, table):
    with pytest.raises(ValueError, match=r"Chunk \d of 4, .* k is 500"):
        rb.chunk_average("y ~ x", table, model=rb.knn, k=500, chunks=4, client=client)


@pytest.mark.parametrize("on_cluster", [False, True])
def test_an_interrupt_stops_the_run(on_cluster, client, table, tmp_path, monkeypatch):
    def slow(formula, chunk):
        (tmp_path / f"{chunk.index[0]}.started").touch()
        time.sleep(0.05)
        return rb.lm(formula, chunk)

    class Interrupting(running.progress(label="").__class__):
        def update(self, steps=1):
            if steps:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(running, "progress", lambda **_: Interrupting(disable=True))
    monkeypatch.setattr(running, "CPU_COUNT", 2)
    with pytest.raises(KeyboardInterrupt):
        rb.chunk_average(
            "y ~ x", table, model=slow, chunks=50, client=client if on_cluster else None
        )
    assert 0 < len(list(tmp_path.glob("*.started"))) < 10
    assert client.submit(abs, -1).result() == 1
    assert not any(client.processing().values())


def test_chunk_average_outlives_a_worker(client, table, tmp_path):
    model = dying_once(tmp_path / "died", rb.lm)
    fit = rb.chunk_average(FORMULA, table, model=model, chunks=6, client=client)
    assert (tmp_path / "died").exists()
    assert fit.params.equals(rb.chunk_average(FORMULA, table, chunks=6).params)


def test_big_lm_outlives_a_worker(client, table, tmp_path, assert_same_fit):
    die = dying_once(tmp_path / "died", lambda part: part)
    parts = dd.from_pandas(table, npartitions=6)
    parts = parts.map_partitions(lambda p: die(p) if 400 in p.index else p, meta=parts._meta)
    fit = rb.big_lm("y ~ x + g + h", parts, client=client)
    assert (tmp_path / "died").exists()
    assert_same_fit(fit, rb.lm("y ~ x + g + h", table))
