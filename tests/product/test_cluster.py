"""A real Dask scheduler and two worker processes on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial

import numpy as np
import polars as pl
import pytest
from support import write_scenes

import segue
from segue import cluster
from segue.domains.importing import shards
from segue.recommender import batch

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


class Cluster:
    def __init__(self, folder):
        self._start = partial(
            subprocess.Popen, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self._dask, file = (sys.executable, "-m", "dask"), folder / "scheduler.json"
        loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._common = (*loopback, "--scheduler-file", file)
        self.scheduler = self._start([*self._dask, "scheduler", "--port", "0", *self._common])
        self.workers = []
        self._file = file

    def fill(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            self.workers.append(
                self._start([*self._dask, "worker", "--nthreads", "1", "--no-nanny", *self._common])
            )
        with distributed.Client(scheduler_file=str(self._file), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        self.address = json.loads(self._file.read_text())["address"]

    def stop(self):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        running.fill()
        yield running
    finally:
        running.stop()


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """Ratings in Parquet partitions, and limits low enough to give several shards and chunks."""
    monkeypatch.setattr(shards, "SHARD_ROWS", 200)
    monkeypatch.setattr(batch, "CHUNK", 5)
    monkeypatch.chdir(write_scenes(tmp_path))
    for name in ("films", "music"):
        (tmp_path / name).mkdir()
        for number, rows in enumerate(pl.read_csv(f"{name}.csv").iter_slices(130)):
            rows.write_parquet(f"{name}/part-{number}.parquet")
    return tmp_path


def whole_job(cli, *where):
    for command in (
        ("domain", "add", "films", "films", "--community", "club"),
        ("domain", "add", "music", "music", "--community", "club"),
        ("build", "--strategy", "markov"),
        ("recommend", "music", "--batch", "films.csv", "--output", "answers.tsv"),
    ):
        outcome = cli(*command, *where)
        assert outcome.code == 0, outcome.err
    report = cli("evaluate", "music", "--from", "films", "--json", *where).json["reports"][0]
    return pl.read_csv("answers.tsv", separator="\t"), report


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(inner) for key, inner in value.items() if "second" not in key}
    return [without_times(inner) for inner in value] if isinstance(value, list) else value


def test_a_cluster_gives_the_answers_of_one_machine(cli, home, tables, running):
    cli("vocab", "import", "links.csv")
    answers, report = whole_job(cli)
    assert len(home.snapshot().under("domain/music/ratings")) == 4
    shutil.rmtree(home.path)
    cli("vocab", "import", "links.csv")
    there, their_report = whole_job(cli, "--scheduler", running.address)
    assert there.equals(answers)
    assert without_times(their_report) == without_times(report)


def test_a_worker_killed_mid_job_loses_and_repeats_no_row(home, tables, running):
    segue.import_links(home, "links.csv")
    for name in ("films", "music"):
        segue.add_domain(home, name, name)
    segue.build(home)
    recommender = segue.load(home)
    segue.recommend_batch(recommender, "music", "films.csv", "here.tsv")

    with cluster.connect(running.address) as mapper:

        def killing(function, tasks):
            for number, result in enumerate(mapper(function, tasks)):
                if number == 7:
                    running.workers[0].kill()
                    running.workers[0].wait()
                yield result

        segue.recommend_batch(recommender, "music", "films.csv", "there.tsv", mapper=killing)
    assert running.workers[0].poll() is not None
    assert (tables / "there.tsv").read_bytes() == (tables / "here.tsv").read_bytes()
    running.fill()


def test_the_model_is_not_sent_with_each_task(running):
    def which_copy(model, task):
        time.sleep(0.05)
        return os.getpid(), model.ctypes.data

    with cluster.connect(running.address) as mapper:
        copies = set(mapper(partial(which_copy, np.zeros(1000)), range(40)))
    assert {worker for worker, _ in copies} == {worker.pid for worker in running.workers}
    assert len(copies) <= 2 * len(running.workers)  # Dask may drop the copy of a worker that is idle


def test_a_bad_row_on_a_worker_is_reported_as_it_is_here(cli, tables, running):
    pl.DataFrame({"user": ["a"], "article": ["b"], "rating": ["five"]}).write_parquet("films/part-9.parquet")
    here, there = (
        cli("domain", "add", "f", "films", *where) for where in ((), ("--scheduler", running.address))
    )
    assert (there.code, there.err) == (1, here.err)


def test_no_scheduler_is_a_short_message(cli, tables, monkeypatch):
    import socket

    monkeypatch.setattr(cluster, "TIMEOUT", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        outcome = cli("build", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert "No Dask scheduler answers" in outcome.err
