"""The `hunt` command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..catalog.ids import game_named, is_id
from ..engine.card_games import WAR, card_game
from ..engine.errors import BadInputError, plural
from ..engine.game import Game
from ..engine.runs import Settings, checked_name
from ..engine.shell import command_line
from ..engine.wording import device_lines, duration, odds_in_words, outcome
from .options import (
    COUNT,
    command_to_credit,
    db_option,
    finder_option,
    hint,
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

if TYPE_CHECKING:
    from ..catalog.store.database import Catalog
    from ..search.hunt.reporting import Summary

_GOOD_CARDS, _GOOD_RANK = 4000, 100


@click.command()
@click.option(
    "--strategy",
    metavar="NAME",
    help="breed (the default), rewind, climb, random, or a plugin's.",
)
@time_option
@click.option(
    "--games", type=COUNT, help="Stop when the run has played this many games, as in 1e9."
)
@seed_option
@run_deck_option
@click.option("--min-cards", type=COUNT, help="Store every find this long, besides the run's best.")
@click.option("--from", "start", metavar="DEAL|ID", help="Breed or climb from this deal.")
@resume_option
@long_run_options
@place_options
@click.option("--survivor-cards", type=COUNT, help="Screening passes on the games this long.")
@finder_option
@click.option("--first-batch", type=COUNT, help="Begin at this batch, to repeat a part of a run.")
@plugin_option
@db_option
@output_options()
def hunt(plugins: tuple[str, ...], **options: Any) -> None:
    """Search for long games and store them. Without --time or --games, until Ctrl-C.

    \b
    bmn hunt --time 5m
    bmn hunt --deck camicia --games 1e9 --seed 1
    bmn hunt --resume --time 2h
    bmn hunt --name record --on-find "cat >> alerts.jsonl" --alert-cards 7000
    """
    load_plugins(plugins)
    given = {field.name: options.pop(field.name, None) for field in fields(Settings)}
    if is_id(given["start"]):
        given["start"] = game_named(given["start"], options["db"]).deal
    run_hunt(given, "bmn hunt", **options)


def run_hunt(
    given: dict[str, Any],
    command: str,
    resume: str | None,
    name: str | None,
    db: str,
    out: Output,
    **options: Any,
) -> None:
    """Starts or resumes a hunt. `given` has fields of `Settings`, with None for those left open."""
    from ..search.hunt import start
    from ..search.resolved import resolve
    from .watching import HuntWatcher

    if name is not None and resume is not None:
        raise BadInputError("give --name or --resume, not both: --name goes on by itself")
    name = None if name is None else checked_name(name)
    watcher = HuntWatcher(db, options.pop("quiet"), options.pop("forget_options"), options)
    del options["on_find"], options["alert_cards"]
    with watcher.watching(options["priority"]), printing_unsaved_finds(out):
        options |= {"settings": given, "watcher": watcher, "stop": watcher.stop}
        if resume is None and not Path(db).exists():  # so that bad settings make no database
            resolve(given)
        catalog = open_catalog(db)
        if resume is None:
            summary = start.hunt(catalog, name=name, **options)
        else:
            summary = start.resume(catalog, run_number(resume), command=command, **options)
    to_credit = offer_of_credit(catalog, summary.run, db) if _is_good(summary) else None
    out.one(summary.as_dict(), _summary_text(summary, db, name, to_credit))


def _is_good(summary: Summary) -> bool:
    """Tells whether a run has found something that its finder will want their name on."""
    is_long = summary.best is not None and (summary.best.cards or 0) >= _GOOD_CARDS
    is_high = summary.rank is not None and summary.rank <= _GOOD_RANK
    return is_long or is_high or summary.new_cycles > 0


def offer_of_credit(catalog: Catalog, run: int, db: str) -> str | None:
    """Returns the command that names a run's unnamed finds, if it has any."""
    from ..catalog.crediting import has_unnamed_finds

    return command_to_credit(run, db) if has_unnamed_finds(catalog, run) else None


@contextmanager
def printing_unsaved_finds(out: Output) -> Iterator[None]:
    """If the database fails, prints the unsaved finds in a form that `bmn import` reads."""
    from ..search.hunt.reporting import UnsavedFindsError

    try:
        yield
    except UnsavedFindsError as error:
        if error.games:
            note(
                "These finds could not be stored. Keep them, and add them later with `bmn import`."
            )
        with suppress(OSError):  # the error matters more, and names the file that has them too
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
    to_list = command_line("bmn", "top", "--deck", summary.deck)
    which_run = command_line("--name", name) if name else f"--resume {summary.run}"
    to_go_on = f"{game.command} hunt {which_run}"
    to_prove = best and f"bmn prove {best.family}"
    is_record = best and game is not WAR and 0 < (summary.record or 0) < (best.length or 0)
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
            "to list": None if summary.deck == "standard" else hint(to_list, db),
            "to prove": hint(str(to_prove), db) if is_record else None,
            "to credit": to_credit,
            "to show": hint(f"bmn report {best.family}", db)
            if best and game is not WAR and _is_good(summary)
            else None,
            "to go on": None if summary.finished else hint(to_go_on, db),
        }
    )


COMMANDS = (hunt,)
