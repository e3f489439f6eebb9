"""Commands about single games: `play` and `rewind`."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

import click

from ..engine.errors import BadInputError, whole_number
from ..engine.game import MAX_TRICKS, Game, Trick, replay, trace
from ..engine.notation import read_deal
from .options import COUNT, DealCommand, deal_argument, notation_options, output_options
from .output import Output, Row, labelled, note, outcome, telling_of_compilation

GAME_COLUMNS = [field.name for field in fields(Game)]
_SHOWN = ("deal", "status", "winner", "cards", "tricks", "period_cards", "period_tricks")


def describe(game: Game) -> dict[str, Any]:
    return {
        "deal": game.deal,
        "deck": game.deck if game.even else f"{game.deck} (uneven hands: a position, not a deal)",
        "leader": "player 2" if game.first == 2 else None,
        "result": outcome(game),
        "family": game.family,
        "cycle": game.cycle,
    }


@click.command(cls=DealCommand)
@deal_argument
@click.option("--file", metavar="F", help="Play every deal of a file; - is standard input.")
@notation_options
@click.option("--trace", "traced", is_flag=True, help="List each trick with the hands after it.")
@click.option("--plot", metavar="F", help="Draw the hand sizes to a .png, .svg or .pdf file.")
@click.option(
    "--max-tricks", type=COUNT, default=MAX_TRICKS, help="Then a game is undecided (1e6)."
)
@output_options(rows=True)
def play(
    deal: str,
    file: str | None,
    traced: bool,
    plot: str | None,
    max_tricks: int,
    out: Output,
    **notation: Any,
) -> int:
    """Replay a deal, or a file of deals.

    \b
    bmn play ---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A---
    bmn play --file deals.csv --json
    """
    max_tricks = whole_number("--max-tricks", max_tricks, 1)
    if file is None:
        written = read_deal(deal, **notation)
        game = replay(written.position, written.first, max_tricks)
        if plot is not None:
            from .plots import plot_game

            plot_game(game, plot, max_tricks)
        _print_game(game, out, max_tricks if traced else 0)
        return 0
    if deal or plot is not None:
        raise BadInputError(f"give --file or {'a deal' if deal else '--plot'}, not both")
    return _play_file(file, notation, max_tricks, traced, out)


def _print_game(game: Game, out: Output, tricks_to_trace: int) -> None:
    if tricks_to_trace:
        out.rows(map(asdict, trace(game, tricks_to_trace)), [field.name for field in fields(Trick)])
    if not (tricks_to_trace and out.format == "csv"):
        out.one(game.as_dict(), labelled(describe(game)))


def _play_file(file: str, notation: Row, max_tricks: int, traced: bool, out: Output) -> int:
    from ..catalog.dealfile import read_deals
    from ..catalog.replaying import play_entries

    played = bad_lines = 0

    def games() -> Iterator[Game]:
        nonlocal played, bad_lines
        for entry, game in play_entries(read_deals(file, **notation), max_tricks):
            if entry.error:
                bad_lines += 1
                note(f"{file}: line {entry.line}: {entry.error}")
            elif game:
                played += 1
                yield game

    if traced:
        for game in games():
            _print_game(game, out, max_tricks)
    else:
        out.rows(map(Game.as_dict, games()), GAME_COLUMNS, _SHOWN)
    if not (played or bad_lines):
        raise BadInputError(f"no deal given: {file} holds none")
    return 2 if bad_lines else 0


@click.command(cls=DealCommand)
@deal_argument
@click.option(
    "--all", "every", is_flag=True, help="Every deal of the family or cycle, longest first."
)
@notation_options
@output_options(rows=True)
def rewind(deal: str, every: bool, out: Output, **notation: Any) -> None:
    """Find the longest deal with the same ending, by playing backwards.

    \b
    bmn rewind K-KK----K-A-----JAA--Q--J-/---Q---Q-J-----J------AQ--
    """
    written = read_deal(deal, **notation)
    from ..engine import family

    with telling_of_compilation():
        if not every:
            game = family.rewind(*written.position, written.first)
            return out.one(game.as_dict(), labelled(describe(game)))
        games = family.rewind_all(*written.position, written.first)
    is_cycle = replay(written.position, written.first).cycle
    shown = (
        ("lead_in_cards", "lead_in_tricks", "deal")
        if is_cycle
        else ("cards", "tricks", "winner", "deal")
    )
    return out.rows(map(Game.as_dict, games), GAME_COLUMNS, shown)


COMMANDS = (play, rewind)
