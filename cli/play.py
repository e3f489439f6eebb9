"""Commands about single games: `play` and `rewind`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any

import click

from ..catalog.recognition import recognise
from ..catalog.single_games import seated, written_deal
from ..catalog.store.stored import StoredCycle
from ..engine.card_games import card_game, outcome
from ..engine.cycles import physical_period
from ..engine.game import MAX_TRICKS, Game, replay
from ..engine.notation import CUT_IN_THE_MIDDLE, read_deal
from ..engine.rules import USUAL, Rules
from ..engine.tree import Node, Tree, backward_tree
from ..engine.variants import VariantGame, replay_under, trace
from ..wording.errors import BadInputError, whole_number
from .hints import pasteable
from .options import (
    COUNT,
    DealCommand,
    column_option,
    db_option,
    deal_argument,
    notation_options,
    output_options,
)
from .output import Output, Row, labelled, note, telling_of_compilation
from .rule_options import rule_options

GAME_COLUMNS = [column.name for column in fields(Game)]
_SHOWN = ["deal", "status", "winner", "cards", "tricks", "period_cards", "period_tricks"]


@dataclass(frozen=True)
class Extras:
    """Adds columns to a game's row, which are filled in only for an infinite game.

    They say what the database at `db` knows of its cycle. With `physical`, they also give its
    period with real cards, where suits and the ranks 2 to 10 differ too.
    """

    db: str
    physical: bool
    _looked_up: dict[str, StoredCycle | None] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        physical = ["physical_period_cards", "physical_period_tricks"] if self.physical else []
        return ["catalogued", "cycle_finder", "cycle_deals", *physical]

    def row(self, game: Game) -> dict[str, Any]:
        row = game.as_dict() | dict.fromkeys(self.columns)
        if self.physical and isinstance(game, VariantGame):
            raise BadInputError("--physical is for the usual rules and two players")
        if game.cycle and card_game(game.deck).has_rare_cycles:
            if game.cycle not in self._looked_up:
                self._looked_up[game.cycle] = recognise(game, self.db)
            known = self._looked_up[game.cycle]
            values: list[object] = [bool(known), known and known.finder, known and known.deals]
            if self.physical:
                values += physical_period(game) or ()
            row |= zip(self.columns, values, strict=True)
        return row


def describe(game: Game) -> dict[str, Any]:
    return {
        "deal": game.deal,
        "deck": game.deck if game.even else f"{game.deck} (uneven hands: a position, not a deal)",
        "rules": str(game.rules) if isinstance(game, VariantGame) else None,
        "leader": f"player {game.first}" if game.first != 1 else None,
        "result": outcome(game),
        "family": game.family,
        "cycle": game.cycle,
    }


@click.command(cls=DealCommand)
@deal_argument
@click.option(
    "--file", metavar="F", help="Play every deal in this file, or with - in standard input."
)
@rule_options
@notation_options
@column_option
@click.option("--trace", "traced", is_flag=True, help="List each trick with the hands after it.")
@click.option(
    "--plot", metavar="F", help="Draw the hand sizes over the game to a .png, .svg or .pdf file."
)
@click.option(
    "--max-tricks",
    type=COUNT,
    default=MAX_TRICKS,
    help="Give up after this many tricks, and call the game undecided. The default is 1e6.",
)
@click.option(
    "--physical",
    is_flag=True,
    help="For an infinite game, also say how long it takes until every physical card is back "
    "in its place.",
)
@db_option
@output_options(rows=True)
def play(
    deal: str,
    file: str | None,
    traced: bool,
    plot: str | None,
    max_tricks: int,
    physical: bool,
    rules: Rules,
    columns: dict[str, str],
    db: str,
    out: Output,
    **notation: Any,
) -> int:
    """Play a deal, or a file of deals, and print the result.

    A deal is the hands with a / between them, top card first. J, Q, K and A are the court cards,
    and - is any other card. You can also give the ID of a stored family or cycle.

    \b
    bmn play ---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A---
    bmn play --file deals.csv --json
    bmn play -J--K/Q---A/--J-- --empty-loses --trace
    """
    max_tricks, extras = whole_number("--max-tricks", max_tricks, 1), Extras(db, physical)
    if file is None:
        game = replay_under(rules, *seated(deal, rules, db, **notation), max_tricks)
        with suppress(BadInputError):  # it is an id, or has more than two hands
            if read_deal(deal, **notation).was_cut and rules.players == 2:
                note(f"This single list of cards {CUT_IN_THE_MIDDLE}.")
        if plot is not None:
            from ..plots.games import plot_game

            plot_game(game, plot, max_tricks)
        _print_game(game, out, max_tricks if traced else 0, extras)
        return 0
    if deal or plot is not None:
        raise BadInputError(f"give --file or {'a deal' if deal else '--plot'}, not both")
    return _play_file(file, notation | {"columns": columns}, rules, max_tricks, traced, extras, out)


def _print_game(game: Game, out: Output, tricks_to_trace: int, extras: Extras) -> None:
    if tricks_to_trace:
        tricks = (trick.as_dict() for trick in trace(game, tricks_to_trace))
        opening = next(tricks)
        out.rows(chain([opening], tricks), list(opening))
    if tricks_to_trace and out.is_one_table:
        return
    row, lines = extras.row(game), describe(game)
    if row["catalogued"]:
        credit = f" ({row['cycle_finder']})" if row["cycle_finder"] else ""
        deals = "many" if row["cycle_deals"] is None else row["cycle_deals"]
        lines["cycle"] += f", catalogued{credit}; {deals} even deals reach it"
    elif game.cycle:
        lines["cycle"] += pasteable(", NOT IN THE CATALOGUE: `bmn import` adds it")
    if row.get("physical_period_cards"):
        cards, tricks = row["physical_period_cards"], row["physical_period_tricks"]
        lines["physical"] = f"every card is back after {cards} cards and {tricks} tricks"
    out.one(row, labelled(lines))


def _play_file(
    file: str,
    notation: Row,
    rules: Rules,
    max_tricks: int,
    traced: bool,
    extras: Extras,
    out: Output,
) -> int:
    from ..catalog.files.playing import play_file

    played = bad_lines = 0

    def games() -> Iterator[Game]:
        nonlocal played, bad_lines
        for entry, game in play_file(
            file, rules, max_tricks, lambda text: note(f"{file}: {text}"), **notation
        ):
            if entry.error:
                bad_lines += 1
                note(f"{file}: line {entry.line}: {entry.error}")
            elif game:
                played += 1
                yield game

    if traced:
        for game in games():
            _print_game(game, out, max_tricks, extras)
    else:
        columns = GAME_COLUMNS + extras.columns + (list(rules.as_dict()) if rules != USUAL else [])
        out.rows(map(extras.row, games()), columns, _SHOWN + extras.columns[3:])
    if not (played or bad_lines):
        raise BadInputError(f"no deal given: {file} holds none")
    return 2 if bad_lines else 0


@click.command(cls=DealCommand)
@deal_argument
@click.option(
    "--all",
    "every",
    is_flag=True,
    help="List every deal that reaches the same ending or cycle, longest first.",
)
@click.option(
    "--tree",
    "as_tree",
    is_flag=True,
    help="List every position that leads to that ending or cycle, each with the position after it.",
)
@click.option(
    "--plot", metavar="F", help="Draw the tree of those positions to a .png, .svg or .pdf file."
)
@notation_options
@db_option
@output_options(rows=True)
def rewind(
    deal: str, every: bool, as_tree: bool, plot: str | None, db: str, out: Output, **notation: Any
) -> None:
    """Find the longest deal with the same ending, by playing backwards.

    \b
    bmn rewind K-KK----K-A-----JAA--Q--J-/---Q---Q-J-----J------AQ--
    bmn rewind c-vkwkp4msrni7 --tree --csv --plot casella.png
    """
    from ..plots.figures import check_picture
    from ..plots.trees import plot_tree

    if every and as_tree:
        raise BadInputError("give --all or --tree, not both")
    if plot is not None:
        check_picture(plot)
    written = written_deal(deal, db, **notation)
    game = replay(written.position, written.first)
    tree = backward_tree(game) if as_tree or plot is not None else None
    if tree and plot is not None:
        plot_tree(tree, plot)
    if tree and as_tree:
        _print_tree(tree, out)
    else:
        _print_deals(game, every, out)


def _print_deals(game: Game, every: bool, out: Output) -> None:
    from ..engine import family

    with telling_of_compilation():
        if not every:
            longest = family.longest_game(game)
            return out.one(longest.as_dict(), labelled(describe(longest)))
        games = family.games_reaching(game)
    shown = (
        ("deal", "lead_in_cards", "lead_in_tricks")
        if game.cycle
        else ("cards", "tricks", "winner", "deal")
    )
    return out.rows(map(Game.as_dict, games), GAME_COLUMNS, shown)


def _print_tree(tree: Tree, out: Output) -> None:
    """Prints the positions that lead to a game's ending or cycle, a row each. A text table gives
    each one's next position as a row number, to keep lines short."""
    rows = tree.as_dicts()
    if out.is_text:
        numbers = {position: number for number, position in enumerate(tree.nodes, 1)}
        for row in rows:
            source, target = row["source"], row["target"]
            row |= {"#": numbers[source], "next": numbers.get(target), "position": source}
    out.rows(rows, Node._fields, ("#", "next", "position", "cards", "tricks", "even", "trunk"))


COMMANDS = (play, rewind)
