"""The `war` commands about the graph of the game's states."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..catalog.ids import game_named
from ..engine.card_games import outcome
from ..engine.war.game import play
from ..engine.war.rules import Pack, Rules
from ..wording.amounts import plural
from ..wording.errors import BadInputError
from .options import COUNT, db_option, output_options, threads_option
from .output import Output, labelled, telling_of_compilation, then_plotting
from .war_options import rule_options, suits_option

if TYPE_CHECKING:
    from ..search.war.chain import Chain


@click.command()
@click.argument("cards", type=COUNT, metavar="N", required=False)
@click.option(
    "--deal",
    metavar="DEAL",
    help="Start from this position. The default is the average over all even deals.",
)
@rule_options
@suits_option
@click.option(
    "--solve/--no-solve",
    default=None,
    help="Choose whether to compute the mean length and the chances of winning. The default "
    "is to do so for up to 9 cards.",
)
@click.option(
    "--plot",
    metavar="F",
    help="Draw the graph of up to 6 cards, or what --deal can reach, to a .png, .svg or .pdf file.",
)
@threads_option
@output_options()
def chain(cards: int | None, rules: Rules, plot: str | None, out: Output, **options: Any) -> None:
    """Compute whether War with N cards ends, how soon, and who wins.

    It builds the Markov chain whose states are all the positions. A state is called wandering if
    the game cannot end from it, and the chain is absorbing if it has no such state.

    \b
    bmn war chain 6
    bmn war chain 4 --deal "1 4/3 2" --low-beats-high --p-left 0.25
    """
    from ..plots.figures import check_picture
    from ..plots.war_graphs import check_drawable, plot_chain
    from ..search.war.chain import chain as compute

    if plot is not None:
        check_picture(plot)
        if cards is not None and options["deal"] is None:
            check_drawable(Pack.parse(cards, options["suits"]).states)
    with telling_of_compilation():
        result = compute(cards, rules, **options)
    with then_plotting(plot_chain, result, plot):
        out.one(result.as_dict(), _chain_text(result))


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


@click.command()
@click.argument("deal", nargs=-1, metavar="DEAL")
@rule_options
@suits_option
@click.option(
    "--nodes",
    type=COUNT,
    help="Search at most N positions for the longest deal. The default is 2.7e8.",
)
@click.option(
    "--tree",
    is_flag=True,
    help="List every move that leads to the position, in place of the longest deal.",
)
@click.option(
    "--moves",
    type=COUNT,
    help="List those moves only as far as N moves back, or all of them with 0.",
)
@click.option("--plot", metavar="F", help="Draw those moves to a .png, .svg or .pdf file.")
@db_option
@output_options(rows=True)
def rewind(
    deal: tuple[str, ...],
    rules: Rules,
    suits: int | None,
    nodes: int | None,
    tree: bool,
    moves: int | None,
    plot: str | None,
    db: str,
    out: Output,
) -> None:
    """Find the longest known deal with the same ending, by playing backwards.

    If the --order is left to chance, it lists the moves that lead to the position instead.

    \b
    bmn war rewind 1 4 2 6/5 3 8 7 --order winner
    bmn war rewind 1 4 2/5 3 6 --moves 1 --plot predecessors.png
    """
    if rules.fixed_order and not tree and moves is None and plot is None:
        return _print_longest(" ".join(deal), rules, suits, nodes, db, out)
    if nodes is not None:
        raise BadInputError("--nodes is for the longest deal under a fixed order, not for a list")
    from ..plots.figures import check_picture
    from ..plots.war_graphs import plot_tree
    from ..search.war.backward import backward_tree

    if plot is not None:
        check_picture(plot)
    found = backward_tree(" ".join(deal), rules, suits=suits, moves=moves or 0)
    with then_plotting(plot_tree, found, plot):
        return out.rows(found.as_dicts(), ("moves", "source", "target"))


def _print_longest(
    deal: str, rules: Rules, suits: int | None, nodes: int | None, db: str, out: Output
) -> None:
    """Plays backwards from `deal`, and prints the longest deal found, or a stored deal with the
    same ending if that is longer."""
    from ..search.war.breed import rewinding

    with telling_of_compilation():
        game = rewinding.rewind(
            deal, rules, suits=suits, nodes=rewinding.MOST_NODES if nodes is None else nodes
        )
    with suppress(BadInputError):
        stored = game_named(str(game.family), db)
        if stored.even and (stored.moves or 0) > (game.moves or 0):
            game = play(stored.deal, rules)
    lines = {"deal": game.deal, "rules": game.deck, "result": outcome(game), "family": game.family}
    out.one(game.as_dict(), labelled(lines))


COMMANDS = (chain, rewind)
