"""The public calls about one game. Each takes a deal as text, two hands, a `Game` or an id.

The engine does the work, but knows no database. An id is looked up in `db`, a `Catalog` or a path,
and then among the games that ship with bmn.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ..engine import cycles, tree, variants
from ..engine.cards import Position
from ..engine.errors import BadInputError, whole_number
from ..engine.game import MAX_TRICKS, Game, Trick, replay
from ..engine.notation import Notation, Written, WrittenHand, read_deal
from ..engine.notation.tables import hands_in, read_table
from ..engine.rules import ONLY_THE_USUAL, Rules
from ..engine.variants import VariantGame, replay_under
from .ids import Book, game_named, is_id
from .store.stored import StoredCycle

AnyDeal: TypeAlias = Game | StoredCycle | Written | WrittenHand


# Text whose slashes may part no hands.
_PROSE = re.compile(r"[bfgilmpruvwy:#]|\d+/\d+/\d\d+\s", re.IGNORECASE)


def written_deal(deal: AnyDeal, db: Book = None, **notation: Any) -> Written:
    """Reads a deal from anything that stands for one. The options are those of `read_deal`."""
    if isinstance(deal, str) and is_id(deal):
        deal = game_named(deal, db)
    if isinstance(deal, StoredCycle):
        deal = Game(deal.position, deal.deck, "infinite")
    if isinstance(deal, Game):
        _refuse_war(deal)
        if isinstance(deal, VariantGame):
            raise BadInputError(ONLY_THE_USUAL)
        deal = Written(Position.split(deal.deal), deal.first)
    if isinstance(deal, Written):
        notation["first"] = notation.get("first") or deal.first
        deal = str(deal.position)
    return read_deal(deal, **notation)


def _refuse_war(game: Game) -> None:
    if game.is_war:
        raise BadInputError(f"that is a game of {game.deck}: use `bmn war`, or `bmn.war` in Python")


def game_of(deal: AnyDeal, db: Book = None, max_tricks: int = MAX_TRICKS) -> Game:
    """Returns a `Game` unchanged, and plays any other kind of deal. A game of War is refused."""
    if not isinstance(deal, Game):
        return play(deal, max_tricks=max_tricks, db=db)
    _refuse_war(deal)
    return deal


def usual_game_of(deal: AnyDeal, db: Book = None) -> Game:
    if isinstance(game := game_of(deal, db), VariantGame):
        raise BadInputError(ONLY_THE_USUAL)
    return game


def _read(hand1: AnyDeal, hand2: WrittenHand | None, first: int, db: Book) -> Written:
    first = whole_number("first", first, 1, 2)
    if hand2 is None:
        return written_deal(hand1, db, first=2 if first == 2 else None)
    if isinstance(hand1, Game | StoredCycle | Written):
        raise BadInputError("a game has both of its hands, so it takes no second one")
    return read_deal((hand1, hand2), first=first)


def seated(
    deal: AnyDeal, rules: Rules, db: Book = None, first: int | None = None, **notation: Any
) -> tuple[Sequence[str], int]:
    """Reads the hands of any number of players, and the seat that leads."""
    if isinstance(deal, VariantGame):
        first, deal = first or deal.first, deal.deal
    hands = hands_in(deal)
    is_plainly_more = len(hands) > 2 and not (isinstance(deal, str) and _PROSE.search(deal))
    if is_plainly_more or (hands and rules.players > 2):
        table = read_table(deal, rules, Notation(**notation))
        return table, whole_number("first", 1 if first is None else first, 1, len(table))
    written = written_deal(deal, db, first=first, **notation)
    return written.position, written.first


def play(
    hand1: AnyDeal,
    hand2: WrittenHand | None = None,
    first: int = 1,
    *,
    rules: Rules | None = None,
    max_tricks: int = MAX_TRICKS,
    db: Book = None,
) -> Game:
    """Plays two hands, top card first: penalty values 0 to 4, or text such as `--Q-J`.

    `hand1` alone may be a whole deal. `first` is the player who leads, unless the deal says that
    player 2 does. A game that neither ends nor is seen to repeat within `max_tricks` tricks is
    undecided. For three players or more, `hand1` is `A/B/C` or a list of hands.
    """
    rules = hand1.rules if isinstance(hand1, VariantGame) and not rules else Rules.given(rules)
    hands: Sequence[str]
    if hand2 is None:
        hands, first = seated(
            hand1, rules, db, None if whole_number("first", first, 1) == 1 else first
        )
    else:
        written = _read(hand1, hand2, first, db)
        hands, first = written.position, written.first
    return replay_under(rules, hands, first, whole_number("max_tricks", max_tricks, 1))


def _usual_game(hand1: AnyDeal, hand2: WrittenHand | None, first: int, db: Book) -> Game:
    written = _read(hand1, hand2, first, db)
    return replay(written.position, written.first)


def trace(game: AnyDeal, max_tricks: int = MAX_TRICKS, *, db: Book = None) -> Iterator[Trick]:
    """Yields each trick of a game. For an infinite game, that is the lead-in and one period."""
    return variants.trace(game_of(game, db, max_tricks), max_tricks)


def physical_period(game: AnyDeal, *, db: Book = None) -> cycles.Period | None:
    """Returns the period in cards and tricks if every card is told apart; None if the game ends."""
    return cycles.physical_period(usual_game_of(game, db))


def rewind(
    hand1: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> Game:
    """Returns the longest deal of a game's family, or its cycle's deal with the longest lead-in."""
    game = _usual_game(hand1, hand2, first, db)
    from ..engine.family import longest_game  # loads numba

    return longest_game(game)


def rewind_all(
    hand1: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> Iterator[Game]:
    """Yields every deal of a game's family or cycle, longest first."""
    game = _usual_game(hand1, hand2, first, db)
    from ..engine.family import games_reaching  # loads numba

    return games_reaching(game)


def predecessors(
    deal: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> list[Position]:
    """Returns every position one trick earlier, leader first. `str` of each gives its notation."""
    written = _read(deal, hand2, first, db)
    earlier = tree.earlier_positions(written.position.led_by(written.first))
    return [position for position, _cards in earlier]


def backward_tree(
    deal: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> tree.Tree:
    """Returns every position of a game's family or cycle, each with the one that it leads to."""
    return tree.backward_tree(_usual_game(deal, hand2, first, db))
