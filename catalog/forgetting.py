"""`forget`: takes a run out of the books, and keeps those of its finds that replay."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from ..engine.errors import BadInputError, WorkError
from .store import evidence
from .store.database import FORGOTTEN_SOURCE, Catalog
from .store.journal import Journal
from .store.run_lock import holding_run, is_held
from .verifying.checks import check_find

# The source takes over what the run said of where a find came from.
_KEEP_FINDS = """
UPDATE find SET run = NULL, batch = NULL, batch_games = NULL,
    source = (SELECT printf('%s%s: %s version %s, seed %s, batch %s', ?2, uid, strategy,
                            strategy_version, seed, find.batch) FROM run WHERE id = ?1)
WHERE run = ?1"""


@dataclass(frozen=True)
class Forgotten:
    run: int
    finder: str | None
    games: int
    kept: int  # finds, which now count as imported
    dropped: int  # finds whose figures are not those of their replay
    alerts_dropped: int  # that were still waiting
    same_ground: list[int]  # other runs that rested on its finds

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def forget(catalog: Catalog, run: int | str) -> Forgotten:
    """Removes the run with that number or name, even a damaged one, unless it is going on."""
    row = catalog.run_row(run)
    number = row["id"]
    if is_held(catalog.path, number):
        raise WorkError(f"run {number} is going on: end it first with `bmn stop {number}`")
    with holding_run(catalog.file, number):
        finds = list(catalog.rows("SELECT * FROM find WHERE run = ?", number))
        wrong = [[find["id"]] for find in finds if not _replays(find)]
        mates = [mate["id"] for mate in catalog.rows(evidence.SAME_GROUND, number)]
        sql = "SELECT id FROM alert WHERE run = ? AND delivered_at IS NULL"
        waiting = len(list(catalog.rows(sql, number)))
        with catalog.writing():
            evidence.drop_notes(catalog, number)
            for table in ("alert", "meeting"):
                catalog.db.execute(f"DELETE FROM {table} WHERE run = ?", [number])
                catalog.db.conn.executemany(f"DELETE FROM {table} WHERE find = ?", wrong)
            catalog.db.conn.executemany("DELETE FROM find WHERE id = ?", wrong)
            catalog.db.execute(_KEEP_FINDS, [number, FORGOTTEN_SOURCE])
            catalog.db.execute("DELETE FROM run WHERE id = ?", [number])
    Journal.of(catalog.path, row["uid"]).path.unlink(missing_ok=True)
    others = sorted(set(mates) - {number}) if finds else []
    kept = len(finds) - len(wrong)
    return Forgotten(number, row["finder"], row["games"], kept, len(wrong), waiting, others)


def _replays(find: dict[str, Any]) -> bool:
    try:
        check_find(find)
    except BadInputError:
        return False
    return True
