"""The `hunt` command."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import click

from ..engine.card_games import BEGGAR_MY_NEIGHBOUR, WAR, CardGame, card_game
from ..engine.errors import BadInputError, plural
from ..engine.game import Game
from ..engine.notation import read_deal
from ..engine.runs import Run, Settings
from ..engine.wording import outcome
from .options import (
    COUNT,
    db_option,
    finder_option,
    hint,
    load_plugins,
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
from .output import Output, duration, labelled, note

if TYPE_CHECKING:
    from ..search.reporting import Summary

_FLAGS = {"start": "--from", "version": "--strategy-version"}


@click.command()
@click.option(
    "--strategy",
    metavar="NAME",
    help="breed (the default on a CPU), rewind, climb, random, or a plugin's.",
)
@time_option
@click.option(
    "--games", type=COUNT, help="Stop when the run has played this many games, as in 1e9."
)
@seed_option
@run_deck_option
@click.option(
    "--min-cards", type=COUNT, help="Store every find this long, not only the run's best."
)
@click.option("--from", "start", metavar="DEAL", help="Breed or climb from this deal.")
@resume_option
@place_options
@click.option("--survivor-cards", type=COUNT, help="Screening passes on the games this long.")
@finder_option
@click.option("--strategy-version", "version", type=COUNT, help="To repeat an older run.")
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
    """
    load_plugins(plugins)
    given = {field.name: options.pop(field.name) for field in fields(Settings)}
    run_hunt(given, BEGGAR_MY_NEIGHBOUR, **options)


def run_hunt(
    given: dict[str, Any],
    game: CardGame,
    resume: str | None,
    seed: int | None,
    finder: str | None,
    db: str,
    out: Output,
    **limits: Any,
) -> None:
    """`given` are the fields of `Settings`, None where the command line leaves them open."""
    from .watching import TerminalWatcher

    watcher = TerminalWatcher()
    with watcher.watching(), printing_unsaved_finds(out):
        from ..search import hunt as search
        from ..search.defaults import new_search

        given = {name: value for name, value in given.items() if value is not None}
        limits = {name: value for name, value in limits.items() if value is not None}
        limits |= {"watcher": watcher, "stop": watcher.stop}
        if resume is None:
            settings = Settings(**_implied(given) | given)
            settings = new_search(settings, limits.get("backend", "cpu"), note).settings
            summary = search.hunt(open_catalog(db), settings, seed=seed, finder=finder, **limits)
        else:
            catalog = open_catalog(db)
            run = catalog.load_run(run_number(resume), lambda its: _is_a_hunt(its, game))
            if game is WAR and card_game(run.settings.deck) is not WAR:
                command = hint(f"bmn hunt --resume {run.run}", db)
                raise BadInputError(f"run {run.run} is not one of War: use `{command}`")
            refuse_changes(run, given, seed)
            summary = search.resume(catalog, run.run, finder=finder, **limits)
            if run.is_finished and summary.games == run.games:
                note(f"Run {run.run} was finished already: add --time or --games to extend it.")
    out.one(summary.as_dict(), _summary_text(summary, db))


def _is_a_hunt(settings: Settings, game: CardGame) -> bool:
    from ..search.strategy import HUNT, kind_of

    return card_game(settings.deck) is game and kind_of(settings) == HUNT


def _implied(given: dict[str, Any]) -> dict[str, Any]:
    """A start names its own deck."""
    if "start" not in given:
        return {}
    return {"deck": read_deal(given["start"], deck=given.get("deck")).position.deck.name}


def refuse_changes(
    run: Run, given: dict[str, Any], seed: int | None, changed_flags: Iterable[str] = ()
) -> None:
    """`changed_flags` are those that the caller has compared with the run itself."""
    from ..search.defaults import new_search

    changed = [*changed_flags, *["--seed"] * (seed not in (None, run.seed))]
    for name, value in given.items():
        if new_search(replace(run.settings, **{name: value}), "cpu").settings != run.settings:
            changed.append(_FLAGS.get(name, "--" + name.replace("_", "-")))
    if changed:
        raise BadInputError(
            f"run {run.run} was not started with this {changed[0]}, "
            "and a resumed run keeps its settings"
        )


@contextmanager
def printing_unsaved_finds(out: Output) -> Iterator[None]:
    """Prints them in a form that `bmn import` reads."""
    from ..search.reporting import UnsavedFindsError

    try:
        yield
    except UnsavedFindsError as error:
        if error.games:
            note(
                "These finds could not be stored. Keep them, and add them later with `bmn import`."
            )
        with suppress(OSError):  # the error matters more, and names the file that has them too
            for game in error.games:
                out.one(game.as_dict(), game.card_game.line_to_import(game))
        raise


def _odds_lines(summary: Summary) -> dict[str, str]:
    chance, wait = summary.record_chance, summary.seconds_to_record
    if chance is None:
        return {}
    if not wait:
        return {"odds": f"none: exhaustive search has proved {summary.record} to be the longest"}
    odds = f"1 in {float(f'{1 / chance:.2g}'):,.0f}" if chance < 0.1 else f"{chance:.0%}"
    return {
        "odds": f"about {odds} that a run of this size passes {summary.record}",
        "": f"at this rate that takes about {duration(wait)} (extrapolated)",
    }


def _rank_text(summary: Summary, best: Game) -> str:
    rank = f"{summary.rank} among the known families"
    if not summary.record:
        return rank
    if summary.record < (best.length or 0):
        return f"NEW RECORD! {rank}; the record was {summary.record}"
    return f"{rank}; the record is {summary.record}"


def _summary_text(summary: Summary, db: str) -> str:
    best, rate = summary.best, summary.games / (summary.seconds or 1)
    effort = f"{summary.games:,} games in {duration(summary.seconds)}"
    game, new_cycles = card_game(summary.deck), plural(summary.new_cycles, "new cycle")
    cycles = f", with {new_cycles.upper() if game.has_rare_cycles else new_cycles}"
    cycles *= bool(summary.new_cycles)
    to_list, to_go_on = (
        f"bmn top --deck {summary.deck}",
        f"{game.command} hunt --resume {summary.run}",
    )
    return labelled(
        {
            "run": f"{summary.run}: {effort}, {rate:,.0f} games/s",
            "best": best.deal if best else "none yet",
            "result": best and outcome(best),
            "rank": best and _rank_text(summary, best),
            **_odds_lines(summary),
            "stored": f"{plural(summary.added, 'new find')} in {db}{cycles}",
            "to list": None if summary.deck == "standard" else hint(to_list, db),
            "to go on": None if summary.finished else hint(to_go_on, db),
        }
    )


COMMANDS = (hunt,)
