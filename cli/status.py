"""The commands that act on a hunt in another process: `status`, `pause` and `stop`."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from ..tracking.runs import device_lines
from ..wording.amounts import abridged, odds_in_words, plural
from ..wording.errors import BadInputError
from ..wording.times import duration, last_heard, now
from .hints import hint, pasteable
from .options import DURATION, db_option, output_options, target_option
from .output import Output, labelled, note
from .records import outlook_lines, record_banner

if TYPE_CHECKING:
    from ..catalog.status import RunStatus, Status

_SECONDS_BETWEEN_LOOKS = 2
_LUCK = {"lucky": "a lucky run", "too few": "TOO FEW: check the machine with `bmn bench`"}


@click.command()
@click.argument("run", required=False, metavar="[RUN]")
@target_option
@click.option("--watch", is_flag=True, help="Refresh every two seconds, until Ctrl-C.")
@click.option(
    "--check",
    is_flag=True,
    help="Exit with status 1 if a run is stalled or stopped, an alert is undelivered, or the "
    "record has been beaten.",
)
@db_option
@output_options(rows=True)
def status(
    run: str | None, target: int | None, watch: bool, check: bool, db: str, out: Output
) -> int:
    """Show how each run is doing, and how long beating the record should take.

    It gives each run's state and speed, and its long finds against the number expected. RUN is a
    run's number or name, and shows that run in full.

    \b
    bmn status
    bmn status record --target 7000 --watch
    bmn status record --check
    """
    if watch and check:
        raise BadInputError("give --watch or --check, not both: --check looks once")
    if not watch:
        found = _look(db, run, target)
        _print(found, run is not None, out)
        if check and found.record_beaten:
            note("The record has been beaten.")
        for one in found.runs:
            if check and one.needs_attention:
                note(f"Run {one.run} needs you: {_troubles(one)}.")
        return int(check and found.needs_attention)
    with suppress(KeyboardInterrupt):
        while True:
            found = _look(db, run, target)
            if out.is_text:
                click.clear()  # only on a terminal
                print(now())
            _print(found, run is not None, out)
            sys.stdout.flush()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    return 0


def _look(db: str, run: str | None, target: int | None) -> Status:
    """Reads the status and closes the database again, so that a watched file can still be moved."""
    from ..catalog.status import status as status_of
    from ..catalog.store.database import Catalog

    with Catalog(db, create=False) as catalog:
        if catalog.is_in_older_use:
            note(f"{db} keeps its old format while an older bmn has it open.")
        return status_of(catalog, run, target=target)


def _print(found: Status, in_full: bool, out: Output) -> None:
    from ..catalog.status import RunStatus

    if not out.is_text:
        rows = found.as_dicts()
        return out.rows(rows, list(rows[0]) if rows else [one.name for one in fields(RunStatus)])
    if found.record_beaten:
        print(record_banner(found.record_beaten))
    if not found.runs:
        return print(pasteable("No run yet: `bmn setup` starts one."))
    if in_full:
        return print(labelled(_lines_of(found.runs[0], found.target) | _lines_of_all(found)))
    rows = list(map(_row_of, found.runs))
    out.rows(rows, list(rows[0]))
    warnings = {f"run {run.run}": _warning(run) for run in found.runs}
    return print("\n" + labelled(warnings | _lines_of_all(found)))


def _row_of(run: RunStatus) -> dict[str, Any]:
    return {
        "run": run.run,
        "name": run.name or run.strategy,
        "finder": run.finder,
        "state": _state(run) if run.state == "elsewhere" else run.state,
        "games": abridged(run.games),
        "now/s": run.games_per_second_now and abridged(run.games_per_second_now),
        "overall/s": abridged(run.games_per_second),
        "best": run.best_cards,
        "found/expected": run.luck and f"{run.long_found}/{_expected(run)} of {run.long_cards}+",
    }


def _expected(run: RunStatus) -> str:
    expected = run.long_expected or 0
    return f"{expected:.1f}" if expected < 10 else f"{expected:.0f}"


def _state(run: RunStatus) -> str:
    if run.state == "paused":
        return f"paused {run.paused}"
    if run.state == "elsewhere":
        return (
            f"{'at work' if run.at_work else 'elsewhere'}, heard from {last_heard(run.updated_at)}"
        )
    is_stalled = run.state == "stalled"
    return f"STALLED: no batch for {duration(run.silent_seconds or 0)}" if is_stalled else run.state


def _alerts(run: RunStatus) -> str | None:
    return f"{plural(run.alerts_waiting, 'alert')} waiting" if run.alerts_waiting else None


def _troubles(run: RunStatus) -> str:
    state = _state(run) if run.state in ("stalled", "stopped") else None
    return "; ".join(filter(None, (state, _alerts(run))))


def _luck(run: RunStatus) -> str | None:
    """Says in words how a run's count of long finds compares with the number expected, or returns
    None if unknown. A run from another database gets no advice to check this machine."""
    return run.luck if run.received else run.luck and pasteable(_LUCK.get(run.luck, run.luck))


def _warning(run: RunStatus) -> str | None:
    stalled = _state(run) if run.state in ("stalled", "paused") else None
    luck = _luck(run) if run.luck in _LUCK else None
    return "; ".join(filter(None, (stalled, _alerts(run), run.doubt or luck))) or None


def _lines_of(run: RunStatus, target: int) -> dict[str, Any]:
    now_and_overall = {"now": run.games_per_second_now, "overall": run.games_per_second}
    rates = (f"{abridged(rate)} games/s {when}" for when, rate in now_and_overall.items() if rate)
    long_finds = f"{run.long_found} of {run.long_cards}+ cards, against {_expected(run)}"
    name = f" ({run.name})" if run.name else ""
    return {
        "run": f"{run.run}{name}: {run.strategy}, {run.deck} deck",
        "finder": run.finder,
        "state": _state(run),
        "alerts": _alerts(run),
        "last batch": run.updated_at,
        "games": f"{run.games:,} in {duration(run.seconds)}",
        "claim": run.doubt and f"it {run.doubt}",
        "rate": ", ".join(rates) or None,
        **device_lines(run.devices),
        "best": run.best_cards and f"{run.best_cards}: {run.best}",
        "long finds": run.luck and f"{long_finds}: {_luck(run)}",
        "odds": run.chance and f"{odds_in_words(run.chance)} that this run has met {target}",
    }


def _lines_of_all(found: Status) -> dict[str, Any]:
    reached = f"yes: `{hint('top', '--ours')}` lists the finds" if found.is_reached else None
    return outlook_lines(found, "all runs") | {"reached": reached}


@click.command()
@click.argument("run", required=False, metavar="[RUN]")
@db_option
@output_options()
def stop(run: str | None, db: str, out: Output) -> None:
    """Ask a running hunt to save and end, and wait for it.

    RUN is a run's number or name. Without it, every run of the database is stopped.
    """
    from ..catalog.stopping import stop_hunts

    stopped, was_any = stop_hunts(db, run)
    lines = [f"Run {number} has stopped." for number in stopped]
    nothing = f"No run of {db} is going on." if run is None else "That run is not going on."
    starting = "A hunt that was starting has stopped."
    out.one({"stopped": stopped}, "\n".join(lines) or (starting if was_any else nothing))


@click.command()
@click.argument("seconds", type=DURATION, required=False, metavar="[TIME]")
@click.option("--end", is_flag=True, help="End the pause, so that the hunts continue.")
@db_option
@output_options()
def pause(seconds: float | None, end: bool, db: str, out: Output) -> None:
    """Pause the running hunts and free their GPUs, for a time or until --end.

    \b
    bmn pause 2h
    bmn pause --end
    """
    from ..catalog.stopping import pause_hunts

    if end and seconds is not None:
        raise BadInputError("give a time or --end, not both")
    numbers = pause_hunts(db, 0 if end else seconds)
    until = f"for {duration(seconds)}" if seconds else f"until `{hint('pause', '--end')}`"
    lines = [f"Run {n} goes on." if end else f"Run {n} rests {until}." for n in numbers]
    out.one({"runs": numbers}, "\n".join(lines) or f"No run of {db} is going on.")


COMMANDS = (status, pause, stop)
