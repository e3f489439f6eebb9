"""Defines the variants of Beggar-My-Neighbour, which are played and counted but never stored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..wording.errors import BadInputError, whole_number
from ..wording.quoting import quoted
from .cards import MAX_CARDS

MAX_PLAYERS = 10
ONLY_THE_USUAL = (
    "this takes only the usual rules for two players; a variant is for `play` and `stats`, "
    "and never enters the record book"
)


@dataclass(frozen=True)
class Rules:
    """A variant of the rules. If `players` is left at 2, a deal with more hands sets it."""

    players: int = 2
    empty_loses: bool = False  # a player is out on laying their last card, which counts as plain
    penalties: tuple[int, ...] = (1, 2, 3, 4)  # of J, Q, K and A

    def __post_init__(self) -> None:
        given = list(self.penalties) if isinstance(self.penalties, Iterable) else []
        if len(given) != 4:
            raise BadInputError("give four penalties, for J, Q, K and A, as in 1,2,3,5")
        if self.empty_loses not in (True, False):
            raise BadInputError(f"empty_loses is True or False, not {quoted(self.empty_loses)}")
        checked = {
            "players": whole_number("players", self.players, 2, MAX_PLAYERS),
            "empty_loses": bool(self.empty_loses),
            "penalties": tuple(whole_number("a penalty", one, 1, MAX_CARDS) for one in given),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @staticmethod
    def given(rules: object) -> Rules:
        if not (rules is None or isinstance(rules, Rules)):
            raise BadInputError(f"the rules must be a bmn.Rules, not {quoted(rules)}")
        return rules or USUAL

    def for_hands(self, count: int) -> Rules:
        if not 2 <= count <= MAX_PLAYERS:
            raise BadInputError(f"a game has 2 to {MAX_PLAYERS} hands, not {count}")
        if self.players not in (2, count):
            raise BadInputError(f"there are {count} hands for {self.players} players")
        return replace(self, players=count)

    def hand_sizes(self, cards: int) -> list[int]:
        """Returns the size of each hand when `cards` cards are dealt. If they do not divide evenly,
        the first players get one more each."""
        each, extra = divmod(cards, self.players)
        if not each:
            raise BadInputError(f"{cards} cards are too few for {self.players} players")
        return [each + (seat < extra) for seat in range(self.players)]

    @property
    def options(self) -> list[str]:
        """Returns the command-line options that select these rules."""
        words = ["--players", str(self.players)] if self.players != USUAL.players else []
        words += ["--empty-loses"] if self.empty_loses else []
        if self.penalties != USUAL.penalties:
            words += ["--penalties", ",".join(map(str, self.penalties))]
        return words

    def as_dict(self) -> dict[str, Any]:
        return {"rules": str(self), **vars(self)}

    def __str__(self) -> str:
        penalties = ",".join(map(str, self.penalties))
        return f"{self.players} players, penalties {penalties}" + ", empty loses" * self.empty_loses


USUAL = Rules()
