"""Defines the variants of War and its decks, and the names under which they are stored.

The *order* is that in which won cards go under the winner's hand. It is *fixed* if nothing is left
to chance. A *war* follows a tie: both players lay some cards face down, and then one face up.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from ..cards import MAX_CARDS, WAR_PREFIX

# Each player's chance of putting their own card last, which in a fixed order is 0 or 1.
FIXED_ORDERS = {"left": (0.0, 1.0), "right": (1.0, 0.0), "winner": (0.0, 0.0), "loser": (1.0, 1.0)}
ORDERS = (*FIXED_ORDERS, "high", "random", "shuffle")
SHORT_RULES = ("lose", "last-card", "draw", "reduce")
PILES = ("blocks", "latest-first", "deciders-first")
_NAME = re.compile(
    r"war:(standard|\d{1,9})(?:x(\d{1,9}))?:(?:(french|french-sorted)|(left|right|winner|loser|high)"
    r"(?::down(\d{1,9}))?(?::(last-card|draw|reduce))?(?::(latest-first|deciders-first))?"
    r"(:low)?(:one-high)?)"
)


@dataclass(frozen=True)
class Rules:
    """A variant of War. `order` says which won card goes under the hand first, `face_down` how many
    cards each player lays face down in a war, and `short` what happens if a player has too few for
    a war. docs/war.md explains each field as an option of the commands."""

    order: str = "random"
    p_left: float = 0.5
    p_right: float = 0.5
    low_beats_high: bool = False
    face_down: int = 3
    short: str = "lose"
    one_high: bool = False  # numbered cards rank downwards: 1 beats 2, and 2 beats 3
    pile: str = "blocks"  # how the cards of a war are gathered

    def __post_init__(self) -> None:
        for name, value, allowed in (
            ("order", self.order, ORDERS),
            ("short", self.short, SHORT_RULES),
            ("pile", self.pile, PILES),
        ):
            if value not in allowed:
                raise BadInputError(f"{name} is {quoted(value)}: use one of {', '.join(allowed)}")
        for name, chance in (("p-left", self.p_left), ("p-right", self.p_right)):
            if not (isinstance(chance, int | float) and 0 <= chance <= 1):
                raise BadInputError(f"{name} is {quoted(chance)}, but a probability is from 0 to 1")
            if chance != 0.5 and self.order != "random":
                raise BadInputError(
                    f"{name} belongs to the random order, not to order {self.order}"
                )
        whole_number("face-down", self.face_down, 0, MAX_CARDS)
        if self.pile != "blocks" and self.order in ("high", "shuffle"):
            raise BadInputError(
                f"order {self.order} arranges the whole pile, so it takes no --pile"
            )

    @staticmethod
    def named(name: str) -> Rules:
        """Returns the rules that have this name, which is `french` or `french-sorted`."""
        if name not in NAMED_RULES:
            raise BadInputError(f"unknown rules {quoted(name)}: use {' or '.join(NAMED_RULES)}")
        return NAMED_RULES[name]

    @property
    def options(self) -> list[str]:
        """Returns the command-line options that select these rules."""
        words = ["--order", self.order]
        for field in fields(self)[1:]:
            if (value := getattr(self, field.name)) != field.default:
                option = "--" + field.name.replace("_", "-")
                words += [option] if field.default is False else [option, str(value)]
        return words

    def __str__(self) -> str:
        named = (
            f"{field.name.replace('_', '-')} {getattr(self, field.name)}"
            for field in fields(self)
            if self._has_a_say(field.name)
        )
        return ", ".join(named).replace(" True", "")

    def _has_a_say(self, name: str) -> bool:
        is_idle = name.startswith("p_") and self.order != "random"
        return not is_idle and getattr(self, name) is not False

    @property
    def own_card_last(self) -> tuple[float, float]:
        """Returns each player's chance, on winning a move, of putting their own card under last."""
        order = "winner" if self.order == "high" else self.order  # the pile is then sorted
        return FIXED_ORDERS.get(order, (float(self.p_left), float(self.p_right)))

    @property
    def fixed_order(self) -> str | None:
        """Returns the order's name if nothing is left to chance, and otherwise None."""
        names = {chances: name for name, chances in FIXED_ORDERS.items()}
        return "high" if self.order == "high" else names.get(self.own_card_last)

    @property
    def choices(self) -> list[Rules]:
        """Returns two copies of these rules, for code that follows both outcomes of a move. In the
        first the winner's own card always goes under the hand first, and in the second last.

        Order `high` sorts the pile and leaves no such choice, so both copies then keep that order.
        """
        orders = ("high", "high") if self.order == "high" else ("winner", "loser")
        return [replace(self, order=order, p_left=0.5, p_right=0.5) for order in orders]

    def require_fixed_order(self, purpose: str) -> str:
        if not self.fixed_order:
            raise BadInputError(
                f"{purpose} needs a fixed order: give --order left, right, winner, loser or high"
            )
        return self.fixed_order


# The two games for which Mathieu and Delahaye list records.
NAMED_RULES = {
    "french": Rules("winner", face_down=0, pile="latest-first"),
    "french-sorted": Rules("high", face_down=0),
}


class Pack(NamedTuple):
    """A deck for War has `suits` cards of each rank from `lowest` to `highest`."""

    lowest: int
    highest: int
    suits: int

    @staticmethod
    def parse(deck: str | int, suits: int | None = None) -> Pack:
        """Reads `standard`, or a number of cards, which are of one suit unless `suits` is given."""
        text = str(deck).strip().lower()
        if text == "standard":
            if suits not in (None, STANDARD.suits):
                raise BadInputError(f"the standard deck has 4 suits, not {suits}: give --deck N")
            return STANDARD
        if not re.fullmatch(r"-?[0-9]{1,18}", text):
            raise BadInputError(f"unknown deck {quoted(deck)}: use standard or a number of cards")
        cards = whole_number("the number of cards", int(text), 2, MAX_CARDS)
        suits = 1 if suits is None else whole_number("suits", suits, 1)
        if cards % suits:
            raise BadInputError(f"{cards} cards cannot be {suits} suits of the same length")
        return Pack(1, cards // suits, suits)

    @property
    def numbered(self) -> Pack:
        """Returns the same deck with its ranks counted from 1."""
        return Pack(1, self.highest - self.lowest + 1, self.suits)

    @property
    def ranks(self) -> list[int]:
        return [rank for rank in range(self.lowest, self.highest + 1) for _ in range(self.suits)]

    @property
    def size(self) -> int:
        return (self.highest - self.lowest + 1) * self.suits

    @property
    def left_size(self) -> int:
        """Returns the size of a deal's left hand, which gets the extra card of an odd deck."""
        return (self.size + 1) // 2

    @property
    def arrangements(self) -> int:
        alike: int = math.factorial(self.suits) ** (self.size // self.suits)
        return math.factorial(self.size) // alike

    @property
    def states(self) -> int:
        """Counts the positions: each order of the cards, split between the hands in every way."""
        return (self.size + 1) * self.arrangements

    @property
    def options(self) -> list[str]:
        """Returns the command-line options that select this deck."""
        if self == STANDARD or self.suits == 1:
            return ["--deck", self.name]
        return ["--deck", str(self.size), "--suits", str(self.suits)]

    @property
    def name(self) -> str:
        return "standard" if self == STANDARD else f"{self.size}x{self.suits}".removesuffix("x1")


STANDARD = Pack(2, 14, 4)


def variant_name(pack: Pack, rules: Rules) -> str:
    """Names a deck with its rules, as stored: `war:10:winner`, say. Defaults are left out."""
    order = rules.fixed_order or rules.order
    for name, named in NAMED_RULES.items():
        if pack != STANDARD and replace(rules, order=order, p_left=0.5, p_right=0.5) == named:
            return f"{WAR_PREFIX}{pack.name}:{name if pack.suits > 1 else 'winner'}"
    parts = [pack.name, order]
    if pack.suits > 1 and rules.face_down != 3:
        parts.append(f"down{rules.face_down}")
    if pack.suits > 1 and rules.short != "lose":
        parts.append(rules.short)
    if pack.suits > 1 and rules.pile != "blocks":
        parts.append(rules.pile)
    if rules.one_high and pack == STANDARD:
        raise BadInputError("one-high is for numbered cards: the standard deck has no 1")
    if rules.low_beats_high:
        parts.append("low")
    if rules.one_high:
        parts.append("one-high")
    return WAR_PREFIX + ":".join(parts)


def variant(name: str) -> tuple[Pack, Rules]:
    """Returns the deck and rules of a name such as `war:10:winner`. The order must be fixed."""
    if not (match := _NAME.fullmatch(name.strip().lower())):
        raise BadInputError(
            f"the record book has no deck {quoted(name)}: for War it needs a fixed order. Write "
            "war:CARDS:french, war:CARDS:french-sorted or war:CARDS:ORDER, where CARDS is "
            "standard, N or NxSUITS. After ORDER may come any of :downN, :SHORT, :PILE, :low and "
            ":one-high"
        )
    deck, suits, named, order, face_down, short, pile, low, one_high = match.groups()
    pack = Pack.parse(deck, int(suits) if suits else None)
    if named:
        return pack.numbered, NAMED_RULES[named]
    rules = Rules(
        order,
        low_beats_high=bool(low),
        face_down=int(face_down or 3),
        short=short or "lose",
        one_high=bool(one_high),
        pile=pile or "blocks",
    )
    return pack, rules
