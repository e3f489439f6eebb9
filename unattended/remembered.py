"""Remembers the options of a named run, so that `--name` alone continues it as before.

They are kept in the user's settings folder, and never in the database, which people share. Sharing
would give away a secret --notify URL, or make one person run another's --on-find command.
"""

import json
import platform
from pathlib import Path
from typing import Any, NamedTuple

from ..catalog.home import database_id, settings_folder
from ..engine.game import short_id
from ..tracking.runs import Run
from ..wording.errors import BadInputError, WorkError
from .settings import write_private

NAMES = (
    *("finder", "on_find", "notify", "alert_cards", "pause_for", "on_battery", "let_sleep"),
    *("duty", "priority", "backend", "threads", "team"),
)


class _Kept(NamedTuple):
    """A run's options, saved in `file`. Each copy of the run's database, `db`, has its own."""

    file: Path
    db: Path
    options: dict[str, Any]


def _all_kept(run: Run) -> list[_Kept]:
    kept = []
    for file in sorted(settings_folder().glob(f"{short_id('hunt', run.uid)}*.json")):
        try:
            saved = json.loads(file.read_bytes())
            options = {name: it for name in NAMES if (it := saved["options"].get(name)) is not None}
            kept.append(_Kept(file, Path(saved["place"].rpartition(" on ")[0]), options))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise WorkError(f"{file} is damaged: delete it, and give the options again") from error
    return kept


def _kept_for(run: Run, db: Path) -> _Kept | None:
    """Returns the options saved for the run in `db`. Failing that, it returns those saved for a
    database that no longer exists, which has presumably been moved to `db`, or else None."""
    kept = _all_kept(run)
    ours = [one for one in kept if one.db == db.resolve()]
    return next(iter(ours or [one for one in kept if not one.db.exists()]), None)


def remember(run: Run, db: Path, options: dict[str, Any]) -> None:
    name = f"{short_id('hunt', run.uid)}-{database_id(db)}.json"
    earlier, file = _kept_for(run, db), settings_folder() / name
    kept = {name: options[name] for name in NAMES if options.get(name) is not None}
    saved = {"place": f"{db.resolve()} on {platform.node()}", "options": kept}
    write_private(file, json.dumps(saved, indent=2).encode())
    if earlier and earlier.file != file:
        earlier.file.unlink()


def carry_over(run: Run, old: Path, new: Path) -> None:
    """Gives a run in the database `new` the options that are remembered for it in `old`, if there
    are any. It is for when `old` has been merged into `new`."""
    if kept := _kept_for(run, old):
        remember(run, new, kept.options)


def recall(run: Run, db: Path, has_a_receiver: bool) -> dict[str, Any]:
    """Returns a named run's remembered options, or {} if there are none for this database.

    If there are none, but the run used to have --on-find or --notify, it raises, since its alerts
    would otherwise stop without a word. Pass `has_a_receiver` to skip that check, as when one of
    those options is given again.
    """
    if kept := _kept_for(run, db):
        return kept.options
    elsewhere = [one.db for one in _all_kept(run) if one.options.keys() & {"on_find", "notify"}]
    if not has_a_receiver and (elsewhere or (run.has_receiver and not run.received)):
        where = f"is kept for {elsewhere[0]}" if elsewhere else "is not kept on this machine"
        raise BadInputError(
            f"run {run.run} had somewhere to send its alerts, but that {where}. "
            "Give --on-find or --notify again, or --forget-options to go on without"
        )
    return {}
