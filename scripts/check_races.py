"""Runs every OpenCL kernel under Oclgrind, which reports races, and reads of memory that was never
written or lies outside a buffer. The exit status is 1 if it reports anything.

    sudo apt install oclgrind
    python scripts/check_races.py

Run it with the Python that bmn and its extra `opencl` are installed in. Oclgrind interprets the
kernels, so the work is small. One read in `grow` is a race by design, and harmless: see `PEEK`.
It is made atomic here, so that any other race stands out.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import bmn
from bmn.engine.arrays import to_array
from bmn.search.breed import cpu, gpu
from bmn.search.breed.islands import IslandWork, Survivors
from bmn.search.breed.layout import ISLAND_GAMES
from bmn.search.breed.origins import origins_for
from bmn.search.breed.plan import plan_for
from bmn.search.census.lengths import lengths_of
from bmn.search.devices import choice
from bmn.search.plain import gpu as plain_gpu
from bmn.search.plain import screening
from bmn.search.plain.dealing import Dealer

DECK, ISLANDS, GAMES_OF_AN_ISLAND = bmn.Deck.parse("standard"), 3, 150


def breeds_as_the_cpu_does() -> bool:
    """Islands are cut short on the card, so that several share the queues of one launch. The
    first is then the same as a CPU's island of so few games."""
    sizes = (f"#define ISLAND_GAMES {games}" for games in (ISLAND_GAMES, GAMES_OF_AN_ISLAND))
    plan, origins = plan_for(DECK, 400), origins_for(bmn.Settings(), 1)
    work = IslandWork(range(ISLANDS * GAMES_OF_AN_ISLAND), plan, origins, 0)
    with (
        choice.gpu("opencl").borrowed() as stream,
        patch.object(IslandWork, "islands", range(ISLANDS)),
    ):
        group = gpu._IslandGroup(stream, work)
        group.source = group.source.replace(next(sizes), next(sizes))
        found = Survivors.joined(group.survivors()).candidates(work)
    expected = Survivors.joined(cpu.grow(work._replace(games=range(GAMES_OF_AN_ISLAND))))
    is_alike = np.array_equal(found.rows[found.islands == 0], expected.rows)
    return is_alike and len(set(found.islands)) == ISLANDS


def screens_as_the_cpu_does() -> bool:
    work = Dealer(to_array(DECK.cards), 1, True), range(2000), 500
    found = plain_gpu.survivors(choice.gpu("opencl"), *work)
    return np.array_equal(
        np.concatenate([*found]), np.concatenate([*screening.survivors(DECK, *work)])
    )


def counts_as_the_cpu_does() -> bool:
    deck = bmn.Deck.parse("20:J2Q2K2")
    card, plain = (
        np.concatenate([*lengths_of(deck, range(1000), one)]) for one in ("opencl", "cpu")
    )
    return np.array_equal(card, plain)


def run_the_kernels() -> bool:
    choice.open_card(choice.list_cards("opencl", may_be_a_cpu=True).cards[0])
    checks = (breeds_as_the_cpu_does, screens_as_the_cpu_does, counts_as_the_cpu_does)
    results = {check.__name__.replace("_", " "): check() for check in checks}
    print(choice.gpu("opencl").streams[0].name, results)
    return all(results.values())


def main() -> int:
    if "OCLGRIND_LOG" in os.environ:
        return int(not run_the_kernels())
    with TemporaryDirectory() as folder:
        log = Path(folder, "log")
        checks = ["--data-races", "--uninitialized", "--log", str(log)]
        atomic_peek = ["--build-options", "-cl-opt-disable -DPEEK(place)=atomic_add(place,0)"]
        command = ["oclgrind", *checks, *atomic_peek, sys.executable, "-P", __file__]
        status = subprocess.call(command, env=os.environ | {"PYOPENCL_NO_CACHE": "1"})
        reports = log.read_text("utf-8")
    print(reports or "Oclgrind reports nothing.")
    return status or int(bool(reports))


if __name__ == "__main__":
    sys.exit(main())
