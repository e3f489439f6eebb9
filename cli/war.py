"""The `war` commands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from ..engine.card_games import outcome
from ..engine.game import WAR_KEYS
from ..engine.war import game as war_game
from ..engine.war.notation import Deal, dealt_out, read_deal
from ..engine.war.rules import Rules
from ..wording.amounts import plural
from ..wording.errors import BadInputError
from . import war_graph, war_records
from .hunt import run_hunt
from .measure import print_sample
from .options import (
    COUNT,
    db_option,
    dealing_options,
    finder_option,
    long_run_options,
    output_options,
    resume_option,
    seed_option,
    threads_option,
    time_option,
)
from .output import Output, labelled, note, progress_bar, telling_of_compilation, then_plotting
from .war_options import deck_option, max_moves_option, rule_options, suits_option

if TYPE_CHECKING:
    from ..catalog.files.entries import Entry


@click.group()
def war() -> None:
    """Play, hunt and analyse the card game War."""


@war.command()
@click.argument("deal", nargs=-1, metavar="DEAL")
@click.option(
    "--file",
    metavar="F",
    help="Read a deal, or a list of deals, from this file, or with - from standard input.",
)
@rule_options
@suits_option
@dealing_options
@click.option(
    "--symbols",
    type=click.Choice(["ranks"]),
    help="Read numbers as cards of the standard deck: 11 is a jack, and 1 or 14 an ace.",
)
@seed_option
@max_moves_option
@click.option("--trace", "traced", is_flag=True, help="List each move with the hands after it.")
@click.option(
    "--plot", metavar="F", help="Draw the hand sizes over the game to a .png, .svg or .pdf file."
)
@output_options(rows=True)
def play(
    deal: tuple[str, ...],
    file: str | None,
    rules: Rules,
    seed: int | None,
    traced: bool,
    plot: str | None,
    out: Output,
    **limits: Any,
) -> int:
    """Play a deal of War, or a file of deals.

    A deal is the left hand, a / and the right hand, each with its top card first.

    \b
    bmn war play 1 4 2/5 3 6 --order left
    bmn war play AH 2C 7D/AS 3H KC --face-down 1 --seed 1 --trace
    """
    spelling = [limits.pop(name) for name in ("alternate", "last_on_top", "symbols")]

    def read(text: str) -> tuple[Deal, Rules]:
        return read_deal(dealt_out(text, *spelling), limits["suits"]), rules

    if file is None:
        written, _ = read(" ".join(deal))
    else:
        from ..catalog.files.war_lists import war_entries

        if deal:
            raise BadInputError("give --file or a deal, not both")
        entries = war_entries(file, read, any(spelling[:2]))
        head = list(islice(entries, 2))
        if len(head) > 1:
            if traced or plot is not None:
                raise BadInputError("--trace and --plot show one deal, but the file has more")
            return _play_list(chain(head, entries), seed, limits, out)
        if not (head and head[0].war_deal):
            raise BadInputError(head[0].error if head else "no deal given")
        written, _ = head[0].war_deal
    game = war_game.play(str(written), rules, seed=seed, **limits)
    if plot is not None:
        from ..plots.war import plot_game

        plot_game(game, rules, plot, **limits)
    if traced:
        out.rows(
            map(asdict, war_game.trace(game, rules, **limits)),
            [field.name for field in fields(war_game.Move)],
        )
    suits = game.physical_period and f"return too every {plural(game.physical_period, 'move')}"
    if not (traced and out.is_one_table):
        out.one(
            game.as_dict(),
            labelled(
                {
                    "deal": game.deal,
                    "rules": game.deck,
                    "result": outcome(game),
                    "last hand": game.last_hand,
                    "suits": suits,
                    "seed": game.seed,
                }
            ),
        )
    return 0


def _play_list(
    entries: Iterable[Entry], seed: int | None, limits: dict[str, Any], out: Output
) -> int:
    """Prints a row for each deal, and reports each bad line. Returns the exit status."""
    bad_lines = []

    def rows() -> Iterator[dict[str, Any]]:
        for entry in entries:
            if entry.war_deal:
                deal, rules = entry.war_deal
                game = war_game.play(str(deal), rules, seed=seed, **limits)
                yield {"line": entry.line, **game.as_dict()}
            else:
                bad_lines.append(entry.line)
                note(f"line {entry.line}: {entry.error}")

    columns = ["line", *(field.name for field in fields(war_game.WarGame)), *WAR_KEYS]
    out.rows(rows(), columns, ["line", "status", "winner", "moves", "period", "deal"])
    return 2 if bad_lines else 0


@war.command()
@click.argument("cards", type=COUNT, metavar="N")
@rule_options
@suits_option
@threads_option
@output_options()
def census(cards: int, rules: Rules, suits: int | None, threads: int | None, out: Output) -> None:
    """Play every deal of N numbered cards.

    The rules must leave nothing to chance, so give --rules, or an --order other than random or
    shuffle.

    \b
    bmn war census 10 --order winner
    bmn war census 16 --suits 4 --rules french
    """
    from ..search.war import census as counting

    with (
        telling_of_compilation(),
        progress_bar("deals", counting.census_pack(cards, suits).arrangements) as bar,
    ):
        result = counting.census(cards, rules, suits=suits, threads=threads, advance=bar.update)
    lines = {
        "rules": result.deck,
        "deals": f"{result.deals:,}, of which left wins {result.left_wins:,}",
        "endless": f"{result.infinite:,}",
        **{f"  period {period}": f"{count:,}" for period, count in result.periods.items()},
        "longest": result.longest_deal
        and f"{plural(result.longest_moves, 'move')}: {result.longest_deal}",
    }
    out.one(result.as_dict(), labelled(lines))


@war.command()
@click.option(
    "--games", type=COUNT, default=1_000_000, help="Play this many deals. The default is 1e6."
)
@deck_option
@suits_option
@rule_options
@seed_option
@threads_option
@max_moves_option
@click.option("--plot", metavar="F", help="Draw the histogram to a .png, .svg or .pdf file.")
@output_options()
def stats(
    games: int, deck: str | None, rules: Rules, plot: str | None, out: Output, **options: Any
) -> None:
    """Play random deals, and show how long they last. Endless games are counted apart."""
    from ..plots.figures import check_picture
    from ..plots.war import plot_stats
    from ..search.war.stats import stats as sample

    if plot is not None:
        check_picture(plot)
    with telling_of_compilation(), progress_bar("games", games) as bar:
        result = sample(games, deck or "standard", rules, advance=bar.update, **options)
    with then_plotting(plot_stats, result, plot):
        print_sample(result, out)


@war.command()
@click.option(
    "--strategy",
    type=click.Choice(["breed", "climb", "random"]),
    help="How to search. The default is breed.",
)
@deck_option
@suits_option
@rule_options
@time_option
@click.option("--games", type=COUNT, help="Stop when the run has played this many games.")
@click.option(
    "--min-moves",
    "--min-cards",
    "min_moves",
    type=COUNT,
    help="Store every game of at least N moves, as well as the run's longest games.",
)
@seed_option
@threads_option
@resume_option
@long_run_options
@finder_option
@db_option
@output_options()
def hunt(
    strategy: str | None,
    deck: str | None,
    suits: int | None,
    rules: Rules,
    min_moves: int | None,
    **options: Any,
) -> None:
    """Search for long and endless games of War, and store them.

    The rules must leave nothing to chance, so give --rules, or an --order other than random or
    shuffle.

    \b
    bmn war hunt --rules french --time 5m
    bmn war hunt --rules french-sorted --deck 32 --suits 4 --games 1e8
    bmn war hunt --order winner --time 1m
    """
    from ..search.war.strategies import hunt_settings

    given: dict[str, Any] = {"strategy": strategy and f"war-{strategy}", "min_cards": min_moves}
    if options["resume"] is None or deck or suits or rules != Rules():
        given["deck"] = hunt_settings(deck or "standard", rules, suits=suits).deck
    run_hunt(given, "bmn war hunt", **options)


for command in (*war_records.COMMANDS, *war_graph.COMMANDS):
    war.add_command(command)

COMMANDS = (war,)
