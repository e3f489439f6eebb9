"""Has the public functions about one game, such as `play`, `trace` and `rewind`.

They read a deal, which may be text, two hands, a `Game` or the id of a family, cycle or shape, and
pass it to the engine. An id is looked up in `db`, a `Catalog` or a path (None for the default
database), and then among the games that ship with bmn.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ..engine import cycles, tree, variants
from ..engine.cards import Position
from ..engine.game import MAX_TRICKS, Game, Trick, replay
from ..engine.notation import Notation, Written, WrittenHand, read_deal
from ..engine.notation.tables import hands_in, read_table
from ..engine.rules import ONLY_THE_USUAL, Rules
from ..engine.variants import VariantGame, replay_under
from ..wording.errors import BadInputError, whole_number
from .ids import Book, game_named, is_id
from .store.stored import StoredCycle

AnyDeal: TypeAlias = Game | StoredCycle | Written | WrittenHand


# Matches prose, labels and dates, in which a slash need not separate two hands.
_PROSE = re.compile(r"[bfgilmpruvwy:#]|\d+/\d+/\d\d+\s", re.IGNORECASE)


def written_deal(deal: AnyDeal, db: Book = None, **notation: Any) -> Written:
    """Returns the two hands and the leader of a deal that is given as text, hands, a `Game`, a
    stored cycle or an id. `notation` says how a text is written, with the options of
    `bmn.read_deal`."""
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
    """Reads a deal for the number of players that `rules` has. Returns their hands, and the number
    of the player who leads, counting from 1."""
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
    """Plays a game and returns its result.

    A hand is written top card first, as text such as `--Q-J`, or as the number of cards that each
    card demands, 0 to 4. `hand1` alone may be a whole deal. `first` is the player who leads, unless
    the deal says that player 2 does. A game that neither ends nor is seen to repeat within
    `max_tricks` tricks is undecided. For three players or more, `hand1` is `A/B/C` or a list of
    hands.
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
    """Yields each trick of a game. An endless game stops after one round of its cycle."""
    return variants.trace(game_of(game, db, max_tricks), max_tricks)


def physical_period(game: AnyDeal, *, db: Book = None) -> cycles.Period | None:
    """Returns how long an endless game takes to repeat if all cards are told apart, even those of
    one rank and those from 2 to 10. Returns None if the game ends or is undecided."""
    return cycles.physical_period(usual_game_of(game, db))


def rewind(
    hand1: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> Game:
    """Plays backwards, and returns the longest deal of a game's family. For an endless game, it
    returns the deal that takes longest to enter the same cycle."""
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
    """Returns every position that leads to this one in one trick, with the leader's hand first.
    `str` writes a position as `hand1/hand2`."""
    written = _read(deal, hand2, first, db)
    earlier = tree.earlier_positions(written.position.led_by(written.first))
    return [position for position, _cards in earlier]


def backward_tree(
    deal: AnyDeal, hand2: WrittenHand | None = None, first: int = 1, *, db: Book = None
) -> tree.Tree:
    """Returns every position of a game's family or cycle, each with the one that it leads to."""
    return tree.backward_tree(_usual_game(deal, hand2, first, db))
