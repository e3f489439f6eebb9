"""`forget`: removes a run from the database, but keeps its finds if they replay correctly."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from ...wording.errors import BadInputError, WorkError
from ...wording.quoting import quoted
from ..store.checks import check_find
from ..store.database import Catalog
from ..store.journal import Journal
from ..store.run_lock import holding_run, is_held

FORGOTTEN_SOURCE = "bmn's forgotten run "  # plus the uid: the `source` of such a run's finds

_SAME_GAMES = """
SELECT other.id FROM run AS own JOIN run AS other USING (seed, strategy, strategy_version, deck)
WHERE own.id = ?1 AND other.id != ?1 AND other.start IS own.start
    AND other.first_batch = own.first_batch ORDER BY other.id"""
# Detaches a run's finds, and writes the run's strategy, seed and batch into their `source`.
_KEEP_FINDS = """
UPDATE find SET run = NULL, batch = NULL, batch_games = NULL,
    source = (SELECT printf('%s%s: %s version %s, seed %s, batch %s', ?2, uid, strategy,
                            strategy_version, seed, find.batch) FROM run WHERE id = ?1)
WHERE run = ?1"""


@dataclass(frozen=True)
class Forgotten:
    run: int
    uid: str
    finder: str | None
    games: int
    kept: int  # finds, which now count as imported
    dropped: int  # finds whose figures are not those of their replay
    alerts_dropped: int  # that were still waiting
    same_seed: list[int]  # other runs with its seed and settings, which had its finds as evidence

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def forget(catalog: Catalog, run: int | str) -> Forgotten:
    """Removes the run with that number or name, even a damaged one, with its alerts and journal.

    Its finds stay, without a run, if they replay correctly. No later import or merge brings the run
    back, until `unforget` is called. Raises `WorkError` if the run is being played.
    """
    row = catalog.run_row(run)
    number = row["id"]
    if is_held(catalog.path, number):
        raise WorkError(f"run {number} is going on: end it first with `bmn stop {number}`")
    with holding_run(catalog.file, number):
        finds = list(catalog.rows("SELECT * FROM find WHERE run = ?", number))
        wrong = [[find["id"]] for find in finds if not _replays(find)]
        others = [other["id"] for other in catalog.rows(_SAME_GAMES, number) if finds]
        sql = "SELECT id FROM alert WHERE run = ? AND delivered_at IS NULL"
        waiting = len(list(catalog.rows(sql, number)))
        with catalog.writing():
            catalog.db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [row["uid"]])
            for table in ("alert", "rediscovery"):
                catalog.db.execute(f"DELETE FROM {table} WHERE run = ?", [number])
                catalog.db.conn.executemany(f"DELETE FROM {table} WHERE find = ?", wrong)
            catalog.db.conn.executemany("DELETE FROM find WHERE id = ?", wrong)
            catalog.db.execute(_KEEP_FINDS, [number, FORGOTTEN_SOURCE])
            catalog.db.execute("DELETE FROM run WHERE id = ?", [number])
    Journal.of(catalog.path, row["uid"]).path.unlink(missing_ok=True)
    kept = len(finds) - len(wrong)
    return Forgotten(
        number, row["uid"], row["finder"], row["games"], kept, len(wrong), waiting, others
    )


def is_forgotten(catalog: Catalog, uid: str) -> bool:
    return bool(catalog.row("SELECT 1 FROM forgotten WHERE uid = ?", uid))


def unforget(catalog: Catalog, uid: str) -> None:
    """Lets the next import or merge bring a forgotten run back."""
    if not is_forgotten(catalog, uid):
        raise BadInputError(f"no run with the uid {quoted(uid)} has been forgotten here")
    with catalog.writing():
        catalog.db.execute("DELETE FROM forgotten WHERE uid = ?", [uid])


def _replays(find: dict[str, Any]) -> bool:
    try:
        check_find(find)
    except BadInputError:
        return False
    return True
