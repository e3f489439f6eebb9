"""Keeps a run's journal: a second copy of its finds, as JSON Lines in the user's data folder.

A commit, the saving of one batch, writes a line for each find, and then a line with the run's
state. Finds after the last line of state belong to a commit that was cut short, and a resumed run
plays their batch again. A journal belongs to one run in one database, so a copy of the database
gets its own. `bmn import` can read a journal.
"""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.card_games import replay_stored
from ...engine.game import Game, short_id
from ...tracking.alerts import Alerting
from ...tracking.runs import Run
from ...wording.errors import BadInputError
from ..home import data_folder, database_id, made_private
from .rows import Credit, credit_of, find_row, run_of, run_row


class Commit(NamedTuple):
    """A run's state after a batch, with that batch's replayed finds."""

    run: Run
    finds: Sequence[tuple[Game, Credit]] = ()
    alerting: Alerting = Alerting()
    delivered: Sequence[str] = ()  # the ids of alerts that have just been delivered


class Journal(NamedTuple):
    path: Path

    @staticmethod
    def of(database: Path, uid: str) -> Journal:
        name = f"{short_id('run', uid)}-{database_id(database)}.jsonl"
        return Journal(data_folder() / "journals" / name)

    @staticmethod
    def matching(database: Path | None = None, uid: str | None = None) -> list[Journal]:
        """Lists the journals of one database, or those of the run with the unique id `uid`."""
        run = short_id("run", uid) if uid else "*"
        place = database_id(database) if database else "*"
        return list(map(Journal, sorted(data_folder().glob(f"journals/{run}-{place}.jsonl"))))

    def append(self, commits: Sequence[Commit], database: Path) -> None:
        """Appends commits, with the path of the run's `database`, and returns once they are on the
        disk. Each row starts with a line break, so that a line cut short cannot spoil the next."""
        made_private(self.path.parent)
        with self.path.open("ab") as file:
            is_new = not file.tell()
            opening = [{"run_record": run_row(commits[0].run)}] * is_new  # `import` needs it first
            rows = [*opening, *(row for one in commits for row in _rows_of(one, database))]
            file.write("".join("\n" + json.dumps(row) for row in rows).encode())
            file.flush()
            os.fsync(file.fileno())
        if is_new and os.name == "posix":  # or a power cut could lose the file's name
            os.fsync(folder := os.open(self.path.parent, os.O_RDONLY))
            os.close(folder)

    def _rows(self, containing: bytes = b"") -> Iterator[dict[str, Any]]:
        with suppress(OSError), self.path.open("rb") as file:
            for line in file:
                with suppress(ValueError):  # it was cut short
                    yield from [json.loads(line)] if containing in line else ()

    def latest(self) -> tuple[Run, Path] | None:
        """Returns the run as of its last commit, and the path that its database had then. Returns
        None if the journal is missing or has no commit."""
        records = [row["run_record"] for row in self._rows(containing=b'"commit":')]
        return (run_of(records[-1]), Path(records[-1]["commit"]["db"])) if records else None

    def deals(self) -> set[str]:
        return {row["deal"] for row in self._rows() if "deal" in row}

    def commits(self, leaving_out: Collection[str]) -> Iterator[Commit]:
        """Yields the journal's commits, with their finds replayed. It drops the finds whose deals
        are in `leaving_out`."""
        finds: list[tuple[Game, Credit]] = []
        for row in self._rows():
            if "deal" in row and row["deal"] not in leaving_out:
                with suppress(BadInputError):  # the line is damaged
                    finds.append((replay_stored(row["deal"], row["deck"]), credit_of(row)))
            if its := row.get("run_record", {}).get("commit"):
                yield Commit(
                    run_of(row["run_record"]), finds, Alerting(*its["alerting"]), its["delivered"]
                )
                finds = []


def _rows_of(commit: Commit, database: Path) -> Iterable[dict[str, Any]]:
    run = commit.run
    for game, credit in commit.finds:
        row = find_row(game, credit) | {"run_uid": run.uid}
        yield {name: value for name, value in row.items() if value is not None}
    its = {
        "alerting": commit.alerting,
        "delivered": commit.delivered,
        "db": str(database.resolve()),
    }
    yield {"run_record": run_row(run) | {"id": run.run, "received": run.received, "commit": its}}
