"""The `war` commands."""

from __future__ import annotations

import functools
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import click

from ..engine.card_games import WAR
from ..engine.errors import plural
from ..engine.war import game as war_game
from ..engine.war.rules import ORDERS, SHORT_RULES, Pack, Rules, variant_name
from ..engine.wording import outcome
from . import book
from .hunt import run_hunt
from .measure import print_sample
from .options import (
    CHANCE,
    COUNT,
    Callback,
    db_option,
    finder_option,
    limit_option,
    output_options,
    resume_option,
    seed_option,
    stacked,
    threads_option,
    time_option,
)
from .output import Output, labelled, progress_bar, telling_of_compilation

if TYPE_CHECKING:
    from ..search.war.chain import Chain

_RULE_OPTIONS = stacked(
    click.option(
        "--order",
        type=click.Choice(ORDERS),
        help="Which card goes under the hand first; random by default.",
    ),
    click.option(
        "--p-left",
        type=CHANCE,
        help="Left's chance of putting their own card last (0.5).",
    ),
    click.option("--p-right", type=CHANCE, help="The same for right (0.5)."),
    click.option(
        "--low-beats-high", is_flag=True, default=None, help="The lowest card beats the highest."
    ),
    click.option("--face-down", type=COUNT, help="Cards laid face down in a war (3)."),
    click.option(
        "--short",
        type=click.Choice(SHORT_RULES),
        help="When a war cannot be finished; lose by default.",
    ),
)
_deck_option = click.option(
    "--deck",
    metavar="D",
    default="standard",
    help="standard (the default), or a number of cards of one suit.",
)
_suits_option = click.option(
    "--suits", type=COUNT, default=1, help="How often each numbered card is there (1)."
)
_max_moves_option = click.option(
    "--max-moves", type=COUNT, default=war_game.MAX_MOVES, help="Then a game is undecided (1e6)."
)


def rule_options(command: Callback) -> Callback:
    """The command receives `rules`."""

    @functools.wraps(command)
    def with_rules(**options: Any) -> Any:
        given = {field.name: options.pop(field.name) for field in fields(Rules)}
        return command(
            rules=Rules(**{name: value for name, value in given.items() if value is not None}),
            **options,
        )

    return _RULE_OPTIONS(with_rules)


@click.group()
def war() -> None:
    """The game of War: play it, find its cycles, and solve when it ends."""


@war.command()
@click.argument("deal", nargs=-1, metavar="DEAL")
@rule_options
@_suits_option
@seed_option
@_max_moves_option
@click.option("--trace", "traced", is_flag=True, help="List each move with the hands after it.")
@click.option("--plot", metavar="F", help="Draw the hand sizes to a .png, .svg or .pdf file.")
@output_options(rows=True)
def play(
    deal: tuple[str, ...],
    rules: Rules,
    seed: int | None,
    traced: bool,
    plot: str | None,
    out: Output,
    **limits: int,
) -> None:
    """Play one deal, top card first.

    \b
    bmn war play 1 4 2/5 3 6 --order left
    bmn war play AH 2C 7D/AS 3H KC --face-down 1 --seed 1 --trace
    """
    game = war_game.play(" ".join(deal), rules, seed=seed, **limits)
    if plot is not None:
        from ..plots.war import plot_game

        plot_game(game, rules, plot, **limits)
    if traced:
        out.rows(
            map(asdict, war_game.trace(game, rules, **limits)),
            [field.name for field in fields(war_game.Move)],
        )
    suits = game.physical_period and f"return too every {plural(game.physical_period, 'move')}"
    if not (traced and out.format == "csv"):
        out.one(
            game.as_dict(),
            labelled(
                {
                    "deal": game.deal,
                    "rules": game.deck,
                    "result": outcome(game),
                    "suits": suits,
                    "seed": game.seed,
                }
            ),
        )


@war.command()
@click.argument("cards", type=COUNT, metavar="N")
@rule_options
@threads_option
@output_options()
def census(cards: int, rules: Rules, threads: int | None, out: Output) -> None:
    """Play every deal of the cards 1 to N under a fixed order.

    \b
    bmn war census 10 --order winner
    """
    from ..search.war import census as counting

    with (
        telling_of_compilation(),
        progress_bar("deals", counting.census_pack(cards).arrangements) as bar,
    ):
        result = counting.census(cards, rules, threads=threads, advance=bar.update)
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
@click.argument("cards", type=COUNT, metavar="N", required=False)
@click.option("--deal", metavar="DEAL", help="One state, in place of the average over even deals.")
@rule_options
@_suits_option
@click.option(
    "--solve/--no-solve", default=None, help="Find lengths and chances; by default, up to 9 cards."
)
@click.option(
    "--plot", metavar="F", help="Draw the graph to a .png, .svg or .pdf file; up to 6 cards."
)
@threads_option
@output_options()
def chain(cards: int | None, rules: Rules, plot: str | None, out: Output, **options: Any) -> None:
    """Compute the Markov chain of N cards: whether the game ends, how soon, and who wins.

    \b
    bmn war chain 6
    bmn war chain 4 --deal "1 4/3 2" --low-beats-high --p-left 0.25
    """
    from ..plots.war import check_drawable, plot_chain
    from ..search.war.chain import chain as compute

    if plot is not None and cards is not None:
        check_drawable(Pack.parse(cards, options["suits"]), plot)
    with telling_of_compilation():
        result = compute(cards, rules, **options)
    out.one(result.as_dict(), _chain_text(result))
    if plot is not None:
        plot_chain(result, plot)


def _chain_text(chain: Chain) -> str:
    mean = (
        "not solved at this size without --solve" if chain.mean_moves is None else chain.mean_moves
    )
    way = chain.shortest_way
    return labelled(
        {
            "rules": chain.deck,
            "states": f"{chain.states:,}, of which {chain.wandering:,} wander",
            "absorbing": chain.absorbing,
            "in-degrees": ", ".join(
                f"{count:,} states of {degree}" for degree, count in chain.in_degrees.items()
            ),
            "from": chain.deal or "a random even deal",
            "mean moves": "infinite: a wandering state can be reached"
            if chain.can_be_endless
            else mean,
            "left wins": chain.left_wins,
            "right wins": chain.right_wins,
            "draw": chain.draws or None,
            "endless": chain.endless or None,
            "shortest": way and f"{plural(chain.shortest_moves, 'move')}: {' -> '.join(way)}",
        }
    )


@war.command()
@click.option("--games", type=COUNT, default=1_000_000, help="Deals to play (1e6).")
@_deck_option
@rule_options
@seed_option
@threads_option
@_max_moves_option
@click.option("--plot", metavar="F", help="Draw the histogram to a .png, .svg or .pdf file.")
@output_options()
def stats(
    games: int, deck: str, rules: Rules, plot: str | None, out: Output, **options: Any
) -> None:
    """Play random deals, and show how long they last. Endless games are counted apart."""
    from ..plots.figures import check_picture
    from ..plots.war import plot_stats
    from ..search.war.stats import stats as sample

    if plot is not None:
        check_picture(plot)
    with telling_of_compilation(), progress_bar("games", games) as bar:
        result = sample(games, deck, rules, advance=bar.update, **options)
    print_sample(result, result.moves, "moves", out)
    if plot is not None:
        plot_stats(result, plot)


@war.command()
@click.option("--strategy", type=click.Choice(["climb", "random"]), help="climb by default.")
@click.option(
    "--deck", metavar="D", help="standard (the default), or a number of cards of one suit."
)
@rule_options
@time_option
@click.option("--games", type=COUNT, help="Stop when the run has played this many games.")
@click.option(
    "--min-moves", "--min-cards", "min_moves", type=COUNT, help="Store every find this long."
)
@seed_option
@threads_option
@resume_option
@finder_option
@db_option
@output_options()
def hunt(
    strategy: str | None, deck: str | None, rules: Rules, min_moves: int | None, **options: Any
) -> None:
    """Search for long and endless games under a fixed order, and store them.

    \b
    bmn war hunt --order winner --time 1m
    """
    from ..search.war.strategies import hunt_settings

    given: dict[str, Any] = {"strategy": strategy and f"war-{strategy}", "min_cards": min_moves}
    if options["resume"] is None or deck or rules != Rules():
        settings = hunt_settings(deck or "standard", rules, strategy or "climb", min_moves)
        given["deck"] = settings.deck
        if options["resume"] is None:
            given["strategy"] = settings.strategy
    run_hunt(given, WAR, **options)


@war.command()
@_deck_option
@rule_options
@limit_option
@click.option("--endless", is_flag=True, help="List the cycles instead, longest period first.")
@db_option
@output_options(rows=True)
def top(deck: str, rules: Rules, limit: int, endless: bool, db: str, out: Output) -> None:
    """List a variant's longest stored games, as `bmn top --deck war:...` does."""
    rules.require_fixed_order("a record list")
    name = variant_name(Pack.parse(deck), rules)
    if endless:
        book.list_cycles(name, db, out, limit=limit)
    else:
        book.list_games(name, db, out, limit=limit)


COMMANDS = (war,)
