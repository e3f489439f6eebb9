"""Whole hunts through the real cuda-core, on the stand-in driver's cards, which fail to order."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import psutil
import pytest
from known import ROOT, hunted, query
from stand_in import FAST, SmallBreed

import bmn
from bmn.search.backends import device, discovery, sharing
from bmn.search.devices import cards, choice
from bmn.search.devices.choice import Card

pytestmark = pytest.mark.usefixtures("few_cycles")

SETTINGS, BATCH = bmn.Settings(SmallBreed.name), 1 << 16
HUNT = ("hunt", "--strategy", SmallBreed.name, "--seed", 1)


@pytest.fixture(autouse=True)
def impatience(monkeypatch):
    monkeypatch.setattr(device, "_FIRST_PAUSE", 0.01)
    monkeypatch.setattr(device, "_SECONDS_BETWEEN_LOOKS", 0.1)


class Meddler(bmn.Watcher):
    """Does `act` once the cards have passed their tests, and stops once `is_enough`."""

    def __init__(self, act=lambda: None, is_enough=lambda heard, run: False):
        self.started, self.is_enough = lambda _: act(), is_enough
        self.heard, self.stop = "", Event()

    def news(self, text):
        self.heard += text + "\n"

    def advanced(self, run):
        if self.is_enough(self.heard, run):
            self.stop.set()


def hunt_with(catalog, watcher, backend="cuda", batches=None):
    """Returns the summary, if the hunt ends with the finds of the CPU, and leaves no process."""
    before = set(psutil.Process().children())
    options = {"games": batches and batches * BATCH, "watcher": watcher, "stop": watcher.stop}
    summary = bmn.hunt(catalog, SETTINGS, seed=1, backend=backend, **options)
    assert set(psutil.Process().children()) <= before
    with bmn.Catalog("cpu.db") as other:
        bmn.hunt(other, SETTINGS, seed=1, games=summary.games)
    assert hunted("results.db") == hunted("cpu.db") != []
    return summary


def test_whole_commands_give_what_they_give_on_the_cpu(plug_in, cli):
    plug_in(FAST)
    histograms = []
    for backend in ("cuda", "cpu"):
        place = ("--backend", backend, "--db", f"{backend}.db", "--json")
        for strategy in ("auto", "random"):
            hunt = ("hunt", "--strategy", strategy, "--seed", 4, "--min-cards", 2300)
            cli(*hunt, "--games", "3e5", *place)
        cli("hunt", "--resume", 1, "--games", "4e5", *place)
        histograms.append(cli("census", "--deck", "14:J2Q2", *place).row["histogram"])
    assert histograms[0] == histograms[1]
    assert hunted("cuda.db") == hunted("cpu.db")
    assert len(hunted("cpu.db")) > 50
    runs = query("cuda.db", "SELECT strategy, backend, cpu, threads FROM runs ORDER BY run")
    assert runs[0] == ("breed", "cuda", "Stand-in", 0)
    assert "Stand-in: " in cli("status", 1, "--db", "cuda.db").out


@pytest.mark.parametrize(
    ("fault", "said"),
    [("error", "ILLEGAL_ADDRESS"), ("hang", "no longer answers"), ("kill", "by signal 9")],
)
def test_a_card_that_fails_comes_back_and_costs_no_find(plug_in, catalog, monkeypatch, fault, said):
    def act():
        if fault == "kill":
            os.kill(card.processes()[0], signal.SIGKILL)
        card.cause(fault)

    monkeypatch.setattr(device, "_SECONDS_OF_A_HANG", 3 if fault == "hang" else 60)
    card, watcher = plug_in(FAST), Meddler(act)
    assert hunt_with(catalog, watcher, batches=12).games == 12 * BATCH
    assert (said in watcher.heard, "Playing on Stand-in again" in watcher.heard) == (True, True)
    assert len(card.processes()) == 2


def test_auto_hunts_on_the_cores_until_a_card_has_memory_again(plug_in, catalog):
    def is_enough(_, run):
        return all(one.games_per_second for one in run.devices)

    plug_in(FAST).cause("allocation")
    watcher = Meddler(is_enough=is_enough)
    hunt_with(catalog, watcher, "auto")
    assert ("OUT_OF_MEMORY" in watcher.heard, "Stand-in again" in watcher.heard) == (True, True)


def test_a_card_that_cannot_start_is_an_error_if_it_was_asked_for(plug_in, cli, monkeypatch):
    monkeypatch.setattr(device, "_FIRST_PAUSE", 60)
    plug_in(FAST).cause("wrong")
    assert "differ on a test batch" in cli(*HUNT, "--backend", "cuda", status=1).err
    assert query("results.db", "SELECT * FROM runs") == []


def test_a_card_that_begins_to_compute_wrongly_is_dropped_and_the_other_goes_on(plug_in, catalog):
    both = plug_in(FAST, FAST)
    watcher = Meddler(lambda: both.cause("wrong", 1), lambda heard, _: "differ" in heard)
    wrong, right = hunt_with(catalog, watcher).devices[::-1]
    assert ("differ on an island" in watcher.heard, "again" in watcher.heard) == (True, False)
    assert (wrong.name, wrong.is_in_use, right.is_in_use) == ("Stand-in #1", False, True)


def test_the_hunt_ends_with_an_error_once_its_last_card_is_wrong(plug_in, catalog):
    card = plug_in(FAST)
    with pytest.raises(bmn.WorkError, match=r"computed wrongly.*--resume 1"):
        bmn.hunt(catalog, SETTINGS, backend="cuda", watcher=Meddler(lambda: card.cause("wrong")))


def test_a_slow_card_does_not_hold_a_fast_one_up(plug_in, catalog, monkeypatch):
    """After its test, the slow card takes for ever over its first bundles."""
    monkeypatch.setattr(sharing, "_TIMES_AS_LONG", 0.5)
    monkeypatch.setattr(device, "_SECONDS_OF_A_HANG", 600)
    both = plug_in(FAST, FAST)
    watcher = Meddler(lambda: both.cause("hang", 1), lambda _, run: run.games >= 30 * BATCH)
    fast, slow = hunt_with(catalog, watcher).devices
    assert (fast.games_per_second > 0, slow.games_per_second, watcher.heard) == (True, 0, "")


def test_cards_of_unequal_speed_both_play_and_the_faster_plays_more(plug_in, catalog):
    plug_in(FAST, 2e7)  # at which one launch of an island takes 0.8 s in all
    watcher = Meddler(is_enough=lambda _, run: run.devices[1].games_per_second)
    fast, slow = hunt_with(catalog, watcher).devices
    assert fast.games_per_second > slow.games_per_second > 0
    assert slow.busy > 0.5


def test_auto_leaves_out_a_card_that_takes_more_of_the_cores_than_it_gives(
    plug_in, catalog, monkeypatch
):
    """The stand-in plays on the CPU, and far more slowly than its vector code does."""
    monkeypatch.setattr(sharing, "_SECONDS_TO_JUDGE", 1)
    monkeypatch.setattr(sharing, "cores", lambda: 4)
    plug_in(FAST)
    watcher = Meddler(is_enough=lambda heard, _: "Leaving out Stand-in" in heard)
    summary = bmn.hunt(
        catalog, backend="auto", priority="normal", watcher=watcher, stop=watcher.stop
    )
    assert [one.is_in_use for one in summary.devices] == [False, True]
    assert query("results.db", "SELECT backend FROM runs") == [("cuda, cpu",)]


def test_a_card_that_one_driver_cannot_open_is_tried_with_the_next(plug_in, catalog, monkeypatch):
    plug_in(FAST)
    ways = [Card("cuda", (number,), "Stand-in", f"driver {number}", (1, 0)) for number in (9, 0)]
    monkeypatch.setattr(discovery, "cards_for", lambda *_: ways)
    (one,) = hunt_with(catalog, watcher := Meddler(), batches=2).devices
    assert (one.name, watcher.heard) == ("Stand-in", "")


def test_only_the_cores_give_way_and_no_process_outlives_a_killed_hunt(plug_in):
    card = plug_in(FAST)
    Path("plugin.py").write_text("import stand_in")
    command = [sys.executable, "-m", "bmn", *map(str, HUNT), "--backend=auto", "--plugin=plugin.py"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as hunt:
        try:
            assert any(b" best " in line for line in hunt.stderr)
            host, ours = psutil.Process(hunt.pid), os.nice(0)
            children = sorted(host.children(), key=lambda child: child.pid not in card.processes())
            assert [one.nice() for one in (host, *children)] == [ours, ours, 19]
            children[0].suspend()  # so that it cannot end by itself
        finally:
            hunt.kill()
    deadline = time.monotonic() + 30
    while any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_card_that_is_newer_than_the_compiler_gets_ptx(plug_in, cli):
    card = plug_in(FAST, capability=990)
    cli("census", "--deck", "12:J2", "--backend", "cuda")
    assert [path.name for path in card.folder.glob("loaded-*")] == ["loaded-ptx"]


@pytest.mark.parametrize(
    ("setting", "said"),
    [({"capability": 61}, "6.1, under 7.5"), ({"cuda": 12040}, "the NVIDIA driver is for CUDA 12")],
)
def test_auto_says_what_mends_an_old_card_or_driver(plug_in, cli, setting, said):
    plug_in(FAST, **setting)
    notes = cli("hunt", "--backend", "auto", "--games", 1).err
    assert (said in notes, "nvrtc-cu12" in notes) == (True, True)
    assert query("results.db", "SELECT backend FROM runs") == [("cpu",)]


@pytest.mark.parametrize(
    ("setting", "extra"),
    [({}, "cuda"), ({"capability": 61}, "cuda12"), ({"cuda": 12040}, "cuda12")],
)
def test_the_driver_itself_is_asked_which_extra_it_needs(plug_in, setting, extra):
    plug_in(FAST, **setting)
    ask = [sys.executable, "-c", "from bmn.search.devices.cards import *; print(cuda_extra())"]
    assert subprocess.check_output(ask, env=os.environ | {"PATH": ""}, text=True) == f"{extra}\n"


def test_bench_gives_each_device_with_its_test(plug_in, cli, monkeypatch):
    monkeypatch.setattr(device, "_FIRST_PAUSE", 60)
    plug_in(FAST).cause("error")
    card, cores = cli("bench", "--backend", "auto", "--time", "1ms", "--json", status=1).row[
        "devices"
    ]
    assert (card["self_test"][:6], card["driver"][:7]) == ("FAILED", "CUDA 13")
    assert (cores["self_test"], cores["seconds_to_record"] > 0) == ("passed", True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's list of cards")
def test_linux_names_the_driver_of_a_card(monkeypatch):
    monkeypatch.setattr(cards, "_LINUX_CARDS", Path())
    monkeypatch.setattr(cards, "_nvidias_driver", lambda: None)
    assert (choice.worth_trying(), cards.gpu_extras()) == ([], [])
    Path("renderD128/device").mkdir(parents=True)
    Path("renderD128/device/vendor").write_text("0x8086\n")
    assert (choice.worth_trying(), cards.gpu_extras()) == (["opencl"], ["opencl"])
    assert "apt install intel-opencl-icd" in cards.advice_on_drivers()
