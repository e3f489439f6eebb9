"""Checks single stored rows. Each check raises `BadInputError` to say what is wrong."""

from ...engine.card_games import deck_name, replay_stored
from ...engine.cards import Position
from ...engine.game import Game, replay
from ...tracking.runs import Run
from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from .rows import cycle_row, run_of
from .stored import FIGURES, Row

_LOWEST_RANKS = str.maketrans("k*x", "KQJ")  # gives a piece's wildcards their lowest ranks


def _replayed(text: object, deck: object) -> Game:
    if not isinstance(text, str) or (game := replay_stored(text, deck)).deal != text:
        raise BadInputError(f"{quoted(text)} is not written as hand1/hand2")
    return game


def _compare(row: Row, expected: Row) -> None:
    wrong = [
        f"{name} is stored as {quoted(row[name])}, but the replay gives {value}"
        for name, value in expected.items()
        if row[name] != value
    ]
    if wrong:
        raise BadInputError("; ".join(wrong))


def check_find(row: Row) -> Game:
    game = _replayed(row["deal"], row["deck"])
    _compare(row, {name: getattr(game, name) for name in FIGURES})
    return game


def check_cycle(row: Row) -> None:
    game = _replayed(row["position"], row["deck"])
    if not game.cycle:
        raise BadInputError(f"its position is not on a cycle: the game is {game.status}")
    _compare(row, cycle_row(game))
    if row["example"] is not None and _replayed(row["example"], row["deck"]).cycle != game.cycle:
        raise BadInputError("its example does not reach it")


def check_run(row: object) -> Run:
    run = run_of(row)
    if (deck := deck_name(run.settings.deck)) != run.settings.deck:
        raise BadInputError(f"its deck is not written as {deck}")
    best = None if run.best is None else _replayed(run.best, run.settings.deck)
    _compare(vars(run), {"best_cards": best and best.length})
    if best and not (best.even and best.deck == run.settings.deck):
        raise BadInputError("its best is not a deal of its deck")
    for piece in run.pieces:
        cards, small_hand = piece.translate(_LOWEST_RANKS).split("/")
        if replay(Position(cards + "-", small_hand)).lead_in_tricks != 0:
            raise BadInputError(f"its piece {piece} does not return to itself")
    return run
