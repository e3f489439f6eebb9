"""Whether a stored row is true. Each check raises `BadInputError` with what is wrong."""

from ..engine.errors import BadInputError, quoted
from ..engine.game import Game, replay
from ..engine.notation import read_deal
from ..engine.pieces import Piece
from ..engine.records import Run
from .database import cycle_row
from .rows import FIGURES, Row, run_of


def replay_stored(text: object) -> Game:
    if not isinstance(text, str) or str(position := read_deal(text).position) != text:
        raise BadInputError(f"{quoted(text)} is not written as hand1/hand2")
    return replay(position)


def _compare(row: Row, expected: Row) -> None:
    wrong = [
        f"{name} is stored as {quoted(row[name])}, but the replay gives {value}"
        for name, value in expected.items()
        if row[name] != value
    ]
    if wrong:
        raise BadInputError("; ".join(wrong))


def check_find(row: Row) -> Game:
    game = replay_stored(row["deal"])
    _compare(row, {name: getattr(game, name) for name in FIGURES})
    return game


def check_cycle(row: Row) -> None:
    game = replay_stored(row["position"])
    if not game.cycle:
        raise BadInputError(f"its position is not on a cycle: the game is {game.status}")
    _compare(row, cycle_row(game))
    if row["example"] is not None and replay_stored(row["example"]).cycle != game.cycle:
        raise BadInputError("its example does not reach it")


def check_run(row: Row) -> Run:
    run = run_of(row)
    _compare(row, {"best_cards": None if run.best is None else replay_stored(run.best).cards})
    for piece in run.pieces:
        if replay(Piece.parse(piece).alone).lead_in_tricks != 0:
            raise BadInputError(f"its piece {piece} does not return to itself")
    return run
