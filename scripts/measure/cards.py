"""Measures how well the host feeds modelled cards, and what that costs it. It needs no GPU.

    python scripts/measure/cards.py [SECONDS [CASE...]]

Run it on Linux, with the Python that bmn and its extra `cuda` are installed in, and nothing else
at work. Each case is a whole `bmn hunt` through the real cuda-core, on `tests/stand_in_driver.c`.
A modelled card takes the time of breeding's launches and sends real long games, but plays none. So
the CPU's audit of it is done as usual, and its verdict is dropped. How busy a card was is taken
from the driver's own log, and the committed games from `bmn status`.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

import bmn
from bmn.search.breed import cpu, gpu
from bmn.search.breed.islands import Survivors
from bmn.search.breed.strategy import Breed
from bmn.search.resolved import resolve

TESTS = Path(__file__).resolve().parents[2] / "tests"
FAST, SAMPLES = 1.5e10, 4096  # games a second, as estimated for an RTX 5090
SECONDS_TO_SETTLE = 15

PLUGIN = """
from contextlib import suppress
import bmn
from bmn.search.breed import gpu
from bmn.search.breed.strategy import Breed

@bmn.register
class Modelled(Breed):
    name = "modelled"

    def prepare(self, settings, backend):
        super().prepare(settings, backend)
        audit = gpu._audit

        def without_its_verdict(*arguments):
            with suppress(bmn.WorkError):
                audit(*arguments)

        gpu._audit = without_its_verdict
"""


class Case(NamedTuple):
    speeds: tuple[float, ...]
    backend: str = "auto"
    has_rivals: bool = False  # other programs, which keep every core busy


CASES = {
    "no card": Case((), "cpu"),
    "a card alone": Case((FAST,), "cuda"),
    "a card and the cores": Case((FAST,)),
    "the same, under load": Case((FAST,), has_rivals=True),
    "eight cards": Case((FAST,) * 8),
    "a fast and a slow card": Case((FAST, 2.2e9)),
    "a card slower than a core": Case((1e7,)),
}


def write_candidates(path: Path) -> None:
    """Keeps the longest survivors of a short hunt, for the cards to send."""
    search = resolve(bmn.Settings(Breed.name))
    work = Breed().work_for(search.batch_at(1, 0), 40 * search.batch_games)
    survivors = Survivors.joined(cpu.grow(work._replace(min_cards=2500)))
    longest = survivors.chosen(np.argsort(-survivors.trunks)[:SAMPLES])
    records = np.zeros(SAMPLES, gpu._LEAVER)
    records["row"], records["cards"] = longest.rows, longest.trunks
    records.tofile(path)


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def rivals(count: int) -> Iterator[None]:
    if not count:
        yield
        return
    with running([sys.executable, "-c", "while True: pass"]), rivals(count - 1):
        yield


class Reading(NamedTuple):
    time: float
    games: int
    run_seconds: float
    core_seconds: float


def read(db: Path, processes: list[psutil.Process]) -> Reading:
    with bmn.Catalog(db, create=False) as catalog:
        (run,) = bmn.status(catalog).runs
    used = sum(sum(one.cpu_times()[:2]) for one in processes if one.is_running() and not one.nice())
    return Reading(time.monotonic(), run.games, run.seconds, used)


def measure(case: Case, cards: Any, seconds: float) -> str:
    (plugin := cards.folder / "modelled.py").write_text(PLUGIN, "ascii")
    db, model = cards.folder / "hunt.db", cards.environment(*case.speeds, is_modelled=1)
    options = (
        f"--strategy modelled --plugin {plugin} --backend {case.backend} --db {db} --let-sleep"
    )
    command = [sys.executable, "-P", "-m", "bmn", "hunt", *options.split()]
    how = {"env": os.environ | model, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with running(command, **how) as hunt, rivals(case.has_rivals * (os.cpu_count() or 1)):
        assert hunt.stderr is not None
        if not any(b"Run 1" in line for line in hunt.stderr):
            sys.exit("The hunt did not start.")
        time.sleep(SECONDS_TO_SETTLE)
        processes = [host := psutil.Process(hunt.pid), *host.children()]
        before = read(db, processes)
        time.sleep(seconds)
        after = read(db, processes)
        memory = sum(one.memory_info().rss for one in processes if one.is_running()) / 1e6
        feeders = [psutil.Process(cards.processes(n)[-1]) for n in range(len(case.speeds))]
        largest = max((one.memory_info().rss / 1e6 for one in feeders), default=0)
    passed = after.time - before.time
    busy = [
        sum(one.seconds for one in cards.launches(n) if before.time <= one.start < after.time)
        / passed
        for n in range(len(case.speeds))
    ]
    rate = (after.games - before.games) / (after.run_seconds - before.run_seconds)
    if not busy:
        return f"commits {rate:.3g} games/s; {memory:.0f} MB"
    return (
        f"commits {rate:.3g} games/s, {rate / sum(case.speeds):.1%} of the cards' speed; "
        f"the idlest card is {min(busy):.1%} busy; feeding takes "
        f"{(after.core_seconds - before.core_seconds) / passed:.2f} cores; "
        f"{largest:.0f} MB for a card, {memory:.0f} MB in all"
    )


def main(seconds: float, names: list[str]) -> None:
    sys.path.append(str(TESTS))
    stand_in = runpy.run_path(str(TESTS / "stand_in.py"))
    with tempfile.TemporaryDirectory() as folder:
        (built := Path(folder, "built")).mkdir()
        stand_in["build_the_driver"](built)
        write_candidates(built / "candidates")
        os.environ["BMN_HOME"] = folder
        for number, name in enumerate(names):
            cards = stand_in["Cards"](built, Path(folder, str(number)))
            print(f"{name}: {measure(CASES[name], cards, seconds)}", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30, sys.argv[2:] or list(CASES))
