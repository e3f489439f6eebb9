"""The `hunt` command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import click

from ..catalog.ids import game_named, is_id
from ..catalog.store.starter import lacks_a_list
from ..engine.card_games import card_game, outcome
from ..engine.game import Game
from ..tracking.runs import Settings, checked_name, device_lines
from ..wording.amounts import odds_in_words, plural
from ..wording.errors import BadInputError, UnsavedFindsError, WorkError
from ..wording.times import duration
from .hints import hint
from .options import (
    COUNT,
    command_to_credit,
    db_option,
    finder_option,
    is_database_named,
    load_plugins,
    long_run_options,
    open_catalog,
    output_options,
    place_options,
    plugin_option,
    resume_option,
    run_deck_option,
    run_number,
    seed_option,
    time_option,
)
from .output import Output, labelled, note
from .records import NO_LIST

if TYPE_CHECKING:
    from ..catalog.store.database import Catalog
    from ..search.hunt.reporting import Summary

_GOOD_CARDS, _GOOD_RANK = 4000, 100


@click.command()
@click.option(
    "--strategy",
    metavar="NAME",
    help="How to search: breed, rewind, climb, random, or a strategy from a --plugin. The "
    "default is breed.",
)
@time_option
@click.option(
    "--games", type=COUNT, help="Stop when the run has played this many games, as in 1e9."
)
@seed_option
@run_deck_option
@click.option(
    "--min-cards",
    type=COUNT,
    help="Store every game of at least N cards, as well as the run's longest games.",
)
@click.option(
    "--from", "start", metavar="DEAL|ID", help="Start the strategy breed or climb from this deal."
)
@resume_option
@long_run_options
@place_options
@click.option(
    "--survivor-cards",
    type=COUNT,
    help="Look closely only at games that last at least N cards in a first, fast pass. The "
    "default depends on the deck and the strategy.",
)
@finder_option
@click.option(
    "--first-batch",
    type=COUNT,
    help="Start at batch number N, to repeat a part of an earlier run with the same --seed. A "
    "run plays its games in numbered batches.",
)
@plugin_option
@db_option
@output_options()
def hunt(plugins: tuple[str, ...], **options: Any) -> None:
    """Search for long games and store them.

    Each search is recorded as a run, which can be continued later. Without --time or --games, it
    goes on until Ctrl-C.

    \b
    bmn hunt --time 5m
    bmn hunt --deck camicia --games 1e9 --seed 1
    bmn hunt --resume --time 2h
    bmn hunt --name record --on-find "cat >> alerts.jsonl" --alert-cards 7000
    """
    load_plugins(plugins)
    run_hunt(settings_among(options), "bmn hunt", **options)


def settings_among(options: dict[str, Any]) -> dict[str, Any]:
    """Returns the command's value, or None, for each field of `Settings`. An id given to --from is
    replaced by the stored deal that it stands for."""
    given: dict[str, Any] = {field.name: options.get(field.name) for field in fields(Settings)}
    if is_id(given["start"]):
        given["start"] = game_named(given["start"], options["db"]).deal
    return given


def run_hunt(
    given: dict[str, Any],
    command: str,
    resume: str | None,
    name: str | None,
    db: str,
    out: Output,
    **options: Any,
) -> None:
    """Starts or resumes a hunt, and prints its summary. `given` maps each field of `Settings` to
    the user's value, or to None. `command` is "bmn hunt" or "bmn war hunt", so that a bare --resume
    picks that command's latest run."""
    if name is not None and resume is not None:
        raise BadInputError("give --name or --resume, not both: --name alone continues its run")
    name = None if name is None else checked_name(name)
    stop = listen_for_stop(db, name or resume)
    from ..catalog.store.left_behind import refuse_to_start_afresh
    from ..search.hunt import start
    from ..search.resolved import resolve
    from ..unattended.options import resolved
    from .watching import HuntWatcher, TerminalWatcher

    early = TerminalWatcher(options["quiet"])
    if name and not is_database_named():
        refuse_to_start_afresh(name)
    if resume is None and not Path(db).exists():  # so that bad input makes no database
        resolve(given)
        resolved(options, None, Path(db), early.progress)
    catalog = open_to_hunt(db, resume)
    catalog.catch_up(lambda run: bool(resume or (name and run.name == name)), early.news)
    if resume is None:
        stored = catalog.own_run_named(name) if name else None
    else:
        stored = start.run_to_resume(catalog, run_number(resume), command)
    its = resolved(options, stored, Path(db), early.progress)
    watcher = HuntWatcher(
        its, Path(db), stored.name if stored else name, quiet=options["quiet"], stop=stop
    )
    how: dict[str, Any] = {one: options.get(one) for one in ("seconds", "games", "seed", "cluster")}
    how |= {one: getattr(its, one) for one in ("finder", "duty", "priority", "backend", "threads")}
    how |= {"settings": given, "watcher": watcher, "stop": stop}
    with watcher.watching(its.priority), watcher.looking_after(), printing_unsaved_finds(out):
        if resume is None:
            summary = start.hunt(catalog, name=name, **how)
        else:
            summary = start.resume(catalog, run_number(resume), command=command, **how)
    to_credit = offer_of_credit(catalog, summary.run) if _is_good(summary) else None
    out.one(summary.as_dict(), _summary_text(summary, db, name, to_credit))


def listen_for_stop(db: str, label: str | None) -> Event:
    """Returns an event that `bmn stop` sets. `label` is the run's name or number, if known. Call it
    before the slow imports, so that a hunt can be stopped while it is still loading."""
    from ..catalog.store.run_lock import listening

    stop = Event()
    click.get_current_context().with_resource(listening(Path(db), label, stop))
    return stop


def open_to_hunt(db: str, resume: str | None) -> Catalog:
    """Opens the database. For a resume it must exist, unless a journal can restore its runs."""
    from ..catalog.store.journal import Journal

    if not (resume is None or Path(db).exists() or Journal.matching(database=Path(db))):
        raise BadInputError(f"there is no database at {db}, and so no run to resume")
    return open_catalog(db)


def _is_good(summary: Summary) -> bool:
    """Tells whether a run has found something that its finder will want their name on."""
    is_long = summary.best is not None and (summary.best.cards or 0) >= _GOOD_CARDS
    is_high = summary.rank is not None and summary.rank <= _GOOD_RANK
    return is_long or is_high or summary.new_cycles > 0


def offer_of_credit(catalog: Catalog, run: int) -> str | None:
    """Returns a `bmn credit` command line to suggest if some of the run's finds have no finder, or
    else None."""
    from ..catalog.team.crediting import has_unnamed_finds

    with suppress(WorkError, BadInputError):  # the hunt has already reported the fault
        return command_to_credit(run) if has_unnamed_finds(catalog, run) else None
    return None


@contextmanager
def printing_unsaved_finds(out: Output) -> Iterator[None]:
    """If the `with` block raises `UnsavedFindsError`, prints the finds that could not be saved, in
    a form that `bmn import` reads, and raises the error again."""
    try:
        yield
    except UnsavedFindsError as error:
        if error.games:
            note(
                "These finds could not be stored. Keep them, and add them later with `bmn import`."
            )
        with suppress(OSError):  # the error matters more
            for game in error.games:
                out.one(game.as_dict(), card_game(game.deck).line_to_import(game))
        raise


def _odds_lines(summary: Summary) -> dict[str, str]:
    chance, wait = summary.record_chance, summary.seconds_to_record
    if chance is None:
        return {}
    if not wait:
        return {"odds": f"none: exhaustive search has proved {summary.record} to be the longest"}
    return {
        "odds": f"{odds_in_words(chance)} that a run of this size passes {summary.record}",
        "": f"at this rate that takes about {duration(wait)} (extrapolated)",
    }


def _rank_text(summary: Summary, best: Game) -> str:
    if lacks_a_list(summary.deck):
        return f"{summary.rank} in this database. {NO_LIST}"
    rank = f"{summary.rank} among the known families"
    if not summary.record:
        return rank
    if summary.record < (best.length or 0):
        return f"NEW RECORD! {rank}; the record was {summary.record}"
    return f"{rank}; the record is {summary.record}"


def _summary_text(summary: Summary, db: str, name: str | None, to_credit: str | None) -> str:
    best, rate = summary.best, summary.games / (summary.seconds or 1)
    effort = f"{summary.games:,} games in {duration(summary.seconds)}"
    game, new_cycles = card_game(summary.deck), plural(summary.new_cycles, "new cycle")
    shown = new_cycles.upper() if game.has_rare_cycles else new_cycles
    cycles = f", with {shown}" if summary.new_cycles else ""
    which_run = ("--name", name) if name else ("--resume", summary.run)
    to_go_on = hint(*game.command.split()[1:], "hunt", *which_run)
    is_record = best and 0 < (summary.record or 0) < (best.length or 0)
    return labelled(
        {
            "run": f"{summary.run}: {effort}, {rate:,.0f} games/s",
            **device_lines(summary.devices),
            "best": best.deal if best else "none yet",
            "result": best and outcome(best),
            "rank": best and _rank_text(summary, best),
            **_odds_lines(summary),
            "stored": f"{plural(summary.added, 'new find')} in {db}{cycles}",
            "alerts": f"{summary.alerts_waiting} waiting" if summary.alerts_waiting else None,
            "to list": None if summary.deck == "standard" else hint("top", "--deck", summary.deck),
            "to prove": hint("prove", best.family) if best and is_record else None,
            "to credit": to_credit,
            "to show": hint("report", best.family) if best else None,
            "to go on": None if summary.finished else to_go_on,
        }
    )


COMMANDS = (hunt,)
