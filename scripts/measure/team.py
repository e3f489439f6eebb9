"""Times `team` and `report` on a made-up team of 100 finders with 10,000 runs.

    python scripts/measure/team.py [RUNS]

Each run has a hundred finds, as an exported one does. They are one real find under other names,
written straight into a temporary database, since a million true ones take a day to hunt.
"""

import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bmn
from bmn.wording.times import moment_at

FINDERS = 100
COPY_FINDS = """
INSERT INTO find (deal, deck, even, status, winner, cards, tricks, family, finder, found_at, source,
                  run, batch, batch_games, parent, mutation)
SELECT deal || ?1, deck, even, status, winner, cards, tricks, 'f-' || hex(randomblob(6)), ?2, ?3,
       source, ?1, batch, batch_games, parent, mutation FROM find WHERE run = 1"""


def make_team(catalog: bmn.Catalog, runs: int) -> None:
    bmn.hunt(catalog, seed=0, games=1 << 22)
    model, chance = catalog.load_run(1), random.Random(1)
    for seed in range(1, runs):
        finder, date = f"Finder {seed % FINDERS}", moment_at(time.time() - chance.random() * 1e7)
        its: dict[str, Any] = {
            "finder": finder,
            "started_at": date,
            "updated_at": date,
            "received": True,
        }
        best = f"{model.best}{seed + 1}"
        run = catalog.start_run(replace(model, uid=str(seed), seed=seed, best=best, **its))
        with catalog.writing():
            catalog.db.execute(COPY_FINDS, [run.run, finder, date])


def seconds_for(*arguments: object) -> float:
    """Returns the best of three times, with the start of Python."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        command = [sys.executable, "-m", "bmn", *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["BMN_HOME"] = folder  # away from the user's settings and journals
        db = Path(folder, "team.db")
        with bmn.Catalog(db) as catalog:
            make_team(catalog, int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
        for command in (["top"], ["team"], ["report", "--out", "-"]):
            print(f"{command[0]:8}{seconds_for(*command, '--db', db):.2f} s")


if __name__ == "__main__":
    main()
