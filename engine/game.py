"""Plays one game on the reference rules, and defines its result."""

from __future__ import annotations

import base64
import hashlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeAlias

from ..wording.errors import whole_number
from . import reference
from .cards import WAR_PREFIX, Position

MAX_TRICKS = 1_000_000
WAR_KEYS = ("moves", "lead_in", "period")  # `as_dict` adds these for a game of War

Status: TypeAlias = Literal["finished", "infinite", "undecided"]


@dataclass(frozen=True, slots=True)
class Game:
    """Holds a game's result. It unpacks as `winner, cards, tricks`, all None unless it finishes."""

    deal: str
    deck: str
    status: Status
    winner: int | None = None
    cards: int | None = None
    tricks: int | None = None
    lead_in_cards: int | None = None
    lead_in_tricks: int | None = None
    period_cards: int | None = None
    period_tricks: int | None = None
    first: int = 1
    even: bool = True  # an uneven position is playable, but stays off the record lists
    family: str | None = None
    cycle: str | None = None
    cycle_position: str | None = None
    swaps_seats: bool | None = None

    def __iter__(self) -> Iterator[int | None]:
        return iter((self.winner, self.cards, self.tricks))

    def __getitem__(self, index: int) -> int | None:
        return (self.winner, self.cards, self.tricks)[index]

    @property
    def is_war(self) -> bool:
        return self.deck.startswith(WAR_PREFIX)

    @property
    def length(self) -> int | None:
        """Returns what a hunt maximises: the cards, or in War the moves."""
        return self.tricks if self.is_war else self.cards

    # War's words. A move is a pile won.
    moves = property(lambda self: self.tricks)
    lead_in = property(lambda self: self.lead_in_tricks)
    period = property(lambda self: self.period_tricks)

    def as_dict(self) -> dict[str, Any]:
        names = (*self.__dataclass_fields__, *(WAR_KEYS if self.is_war else ()))
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Trick:
    """Holds one trick and the hands after it. `cards` is the total laid in the game so far."""

    trick: int
    leader: int
    winner: int
    pile: str
    cards: int
    hand1: str
    hand2: str

    @property
    def hands(self) -> tuple[str, ...]:
        return self.hand1, self.hand2

    def as_dict(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in ("trick", "leader", "winner", "pile", "cards")}
        return row | {f"hand{seat}": hand for seat, hand in enumerate(self.hands, 1)}


def chosen_seed(seed: int | None) -> int:
    """Checks the given seed, or draws a fresh one that a JSON number can hold exactly."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0)


def short_id(prefix: str, name: object) -> str:
    """Returns the prefix and a 60-bit hash of `name` that is the same on every machine."""
    digest = hashlib.sha256(str(name).encode()).digest()
    return f"{prefix}-{base64.b32encode(digest[:10]).decode()[:12].lower()}"


def family_id(last_position: object) -> str:
    """Returns a family's id, from the position before its last trick."""
    return short_id("f", last_position)


def replay(position: Position, first: int = 1, max_tricks: int = MAX_TRICKS) -> Game:
    """Plays a position on the reference rules, without checking it. Player `first` leads."""
    result = reference.play(reference.State(*position, first), max_tricks)
    known: dict[str, Any] = {
        "deal": str(position),
        "deck": position.deck.name,
        "first": first,
        "even": position.is_even,
    }
    if result is None:
        return Game(status="undecided", **known)
    if isinstance(result, reference.Finished):
        return Game(
            status="finished",
            winner=result.winner,
            cards=result.cards,
            tricks=result.tricks,
            family=family_id(result.before_last_trick.without_seats),
            **known,
        )
    return Game(
        status="infinite",
        lead_in_cards=result.lead_in_cards,
        lead_in_tricks=result.lead_in_tricks,
        period_cards=result.period_cards,
        period_tricks=result.period_tricks,
        cycle=short_id("c", result.least),
        cycle_position=str(result.least),
        swaps_seats=result.swaps_seats,
        **known,
    )


def trace(game: Game, max_tricks: int = MAX_TRICKS) -> Iterator[Trick]:
    """Replays a game, and yields each trick. It stops an infinite game after the lead-in and one
    period, and an undecided game after `max_tricks`."""
    if game.period_tricks is not None:
        max_tricks = (game.lead_in_tricks or 0) + game.period_tricks
    leader, cards = game.first, 0
    start = reference.State(*Position.split(game.deal), leader)
    tricks = islice(reference.tricks(start), game.tricks or max_tricks)
    for number, (state, pile) in enumerate(tricks, 1):
        cards += len(pile)
        yield Trick(number, leader, state.leader, pile, cards, state.hand1, state.hand2)
        leader = state.leader
