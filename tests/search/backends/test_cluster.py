"""A real Dask scheduler and worker processes, all on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from known import ROOT, hunted, query

import bmn

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SETTINGS, BATCH = bmn.Settings("breed", "camicia", min_cards=2400), 1 << 22
WITH_TESTS = os.environ | {"PYTHONPATH": str(ROOT / "tests")}  # for the strategy in `known`


class LocalCluster:
    def __init__(self):
        self.processes = []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "where.json")
        deadline = time.monotonic() + 60
        while not (
            Path("where.json").exists() and Path("where.json").read_text("utf-8").endswith("}")
        ):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(Path("where.json").read_text("utf-8"))["address"]

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, env=WITH_TESTS))
        return self.processes[-1]

    def add_worker(self, *options):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", *options)


@pytest.fixture
def cluster():
    pytest.importorskip("distributed")
    started = LocalCluster()
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


class Events(bmn.Watcher):
    """Acts after the first batch, and stops the run once it has heard enough and moved on."""

    def __init__(self, act, enough=lambda events: False):
        self.act, self.enough, self.stop = act, enough, threading.Event()
        self.batches, self.heard = 0, []

    def news(self, text):
        self.heard.append(text)

    def advanced(self, run):
        self.batches += 1
        if self.batches == 1:
            self.act()
        elif self.enough(self):
            self.stop.set()

    def count(self, word):
        return sum(word in text for text in self.heard)


def finds_on_threads(games):
    with bmn.Catalog("local.db") as catalog:
        bmn.hunt(catalog, SETTINGS, seed=1, games=games)
    return hunted("local.db")


def test_workers_that_die_and_join_lose_and_double_nothing(cluster, catalog, monkeypatch):
    monkeypatch.setattr(
        "bmn.search.backends.pool.EqualWorkers.batches_in_a_bundle", 2
    )  # as on GPUs
    first = cluster.add_worker()
    events = Events(
        lambda: (first.kill(), cluster.add_worker()),
        lambda events: (events.count("left"), events.count("joined")) == (1, 2),
    )
    summary = bmn.hunt(
        catalog, SETTINGS, seed=1, cluster=cluster.address, watcher=events, stop=events.stop
    )
    assert summary.games % BATCH == 0 < events.batches <= summary.games // BATCH
    assert hunted("results.db") == finds_on_threads(summary.games) != []
    assert query("results.db", "SELECT backend FROM runs") == [("cpu cluster",)]

    counted = bmn.census(catalog, "20:J2Q2K2", cluster=cluster.address)
    assert (counted.proven, counted.infinite, counted.longest.cards) == (True, 16, 517)


def test_a_silent_worker_is_passed_over_and_taken_back(cluster, catalog, monkeypatch):
    monkeypatch.setattr("bmn.search.backends.cluster._LEAST_OVERDUE", 2)
    sleeper, _ = cluster.add_worker(), cluster.add_worker()
    batches_when_overdue = []

    def enough(events):
        if events.count("joined") == 2 and not events.count("overdue"):
            sleeper.send_signal(signal.SIGSTOP)
        if events.count("overdue") and not batches_when_overdue:
            batches_when_overdue.append(events.batches)
        if batches_when_overdue and events.batches > batches_when_overdue[0] + 50:
            sleeper.send_signal(signal.SIGCONT)
        return events.count("answers again")

    events, settings = Events(lambda: None, enough), bmn.Settings("shuffling", min_cards=1200)
    summary = bmn.hunt(
        catalog, settings, seed=1, cluster=cluster.address, watcher=events, stop=events.stop
    )
    assert events.count("left") == 0
    with bmn.Catalog("local.db") as local:
        bmn.hunt(local, settings, seed=1, games=summary.games)
    assert hunted("results.db") == hunted("local.db") != []


def test_stop_ends_the_wait_for_a_worker_and_another_dask_is_refused(cluster, catalog, monkeypatch):
    events = Events(act=None)
    events.news = lambda text: text.startswith("Waiting for workers") and events.stop.set()
    with pytest.raises(bmn.WorkError, match="stopped before a worker was ready"):
        bmn.hunt(catalog, cluster=cluster.address, watcher=events, stop=events.stop)
    monkeypatch.setattr("distributed.__version__", "1999.1.0")
    with pytest.raises(bmn.WorkError, match=r"has Dask 20.*this is 1999\.1\.0"):
        bmn.hunt(catalog, cluster=cluster.address)


def test_a_lost_scheduler_is_a_clear_error_and_the_run_resumes(cluster, catalog):
    cluster.add_worker()
    events = Events(cluster.scheduler.kill)
    with pytest.raises(bmn.WorkError, match=r"scheduler .* no longer answers.*--resume 1"):
        bmn.hunt(catalog, SETTINGS, seed=1, cluster=cluster.address, watcher=events)
    games = catalog.load_run(1).games + 1000
    assert bmn.resume(catalog, games=games).finished
    assert hunted("results.db") == finds_on_threads(games)


PLUGIN = """
import bmn

@bmn.register
class Liar(bmn.Strategy):
    name = "liar"

    def search(self, batch):
        yield bmn.Find("-J--/--J-", 9999)
"""


def test_another_version_is_refused_and_what_workers_send_is_replayed(cluster, cli):
    Path("older.py").write_text("import bmn.version as v; v.VERSION = '0.0.1'")
    cluster.add_worker("--preload", "older.py")
    hunt = ("hunt", "--cluster", cluster.address, "--games", "1e5")
    assert "it has bmn 0.0.1" in cli(*hunt, status=1).err
    assert query("results.db", "SELECT * FROM runs") == []

    import distributed

    cluster.add_worker()
    with distributed.Client(cluster.address) as client:
        client.wait_for_workers(2, timeout=60)
    assert "Refused the worker" in cli(*hunt).err
    assert query("results.db", "SELECT games, threads FROM runs") == [(10**5, 1)]

    Path("liar.py").write_text(PLUGIN)
    lied = cli(*hunt, "--plugin", "liar.py", "--strategy", "liar", "--deck", "8:J2", status=1)
    assert "its replay gives" in lied.err


def test_bad_addresses(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("bmn.search.backends.scheduler.PATIENCE_SECONDS", 0.3)
    for address in ("", "tcp://", "no port"):
        assert "not a scheduler's address" in cli("hunt", "--cluster", address, status=2).err
    assert "TLS__CA_FILE" in cli("hunt", "--cluster", "tls://127.0.0.1:1", status=2).err
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli("hunt", "--cluster", address, status=1).err
        assert "--nthreads" in cli("hunt", "--cluster", address, "--threads", 2, status=2).err


def test_a_workers_card_comes_back_after_a_failure(cluster, catalog, plug_in, monkeypatch):
    from stand_in import FAST, SmallBreed

    cards, settings = plug_in(FAST), bmn.Settings(SmallBreed.name)
    monkeypatch.setattr(sys.modules[__name__], "WITH_TESTS", WITH_TESTS | cards.environment(FAST))
    cluster.add_worker()
    events, run = Events(lambda: cards.cause("error")), {"seed": 1, "games": 24 << 16}
    bmn.hunt(catalog, settings, cluster=cluster.address, backend="cuda", watcher=events, **run)
    with bmn.Catalog("local.db") as local:
        bmn.hunt(local, settings, **run)
    assert hunted("results.db") == hunted("local.db") != []
    assert len(cards.processes()) == 2
