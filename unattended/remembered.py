"""Keeps the options of a named hunt, so that its name alone goes on as before.

They lie in the user's own folder of settings, and never in the database: an alert command is code,
and a URL a secret, and they must not travel with a file that is sent to others, or run from one
that they have sent.
"""

import json
import platform
from pathlib import Path
from typing import Any, NamedTuple

from ..catalog.home import database_id, settings_folder
from ..engine.errors import BadInputError, WorkError
from ..engine.game import short_id
from ..engine.runs import Run
from .settings import write_private

NAMES = (
    *("finder", "on_find", "notify", "alert_cards", "pause_for", "on_battery", "let_sleep"),
    *("duty", "priority", "backend", "threads"),
)


class _Kept(NamedTuple):
    """The options of a run in one copy of its database."""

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
    """Returns those of this file, or else those of one that is gone, since this is it, moved."""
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
    """Gives a run that has been merged into another database of this user's the options it had."""
    if kept := _kept_for(run, old):
        remember(run, new, kept.options)


def recall(run: Run, db: Path, has_a_receiver: bool) -> dict[str, Any]:
    """Returns a named run's options. Raises if its alerts had a receiver, and would now have
    none."""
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
