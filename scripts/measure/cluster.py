"""Times a cluster on 127.0.0.1 beside local threads, and how fast a coordinator commits batches.

    python scripts/measure/cluster.py [ROUNDS]

Needs the extra `cluster`. Run it on a machine that is otherwise idle.
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from distributed import LocalCluster

import bmn

SECONDS = 8


class Idle(bmn.Strategy):
    """Plays nothing, so that only the cost of passing and committing a batch is left."""

    name = "idle"

    def batch_games(self, settings: bmn.Settings) -> int:
        return 1

    def search(self, batch: bmn.Batch) -> Iterable[bmn.Find]:
        return ()


def rate(strategy: str, threads: int | None = None, cluster: str | None = None) -> float:
    with tempfile.TemporaryDirectory() as folder, bmn.Catalog(Path(folder, "hunt.db")) as catalog:
        os.environ["BMN_HOME"] = folder  # so that its journal goes with it
        settings = bmn.Settings(strategy)
        run = bmn.hunt(catalog, settings, seconds=SECONDS, threads=threads, cluster=cluster)
    return run.games / run.seconds


def main(rounds: int) -> None:
    bmn.register(Idle)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        address = cluster.scheduler_address
        shares = [rate("rewind", cluster=address) / rate("rewind", 2) for _ in range(rounds)]
        print(
            f"two workers against two threads: {statistics.median(shares):.2f} "
            f"({min(shares):.2f} to {max(shares):.2f})"
        )
        print(f"empty batches a second, from workers: {rate('idle', cluster=address):.0f}")
    print(f"empty batches a second, from threads: {rate('idle', 2):.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
