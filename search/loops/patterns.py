"""Lists every way to fill a deck with pieces, each once, or for a large deck a sample of the ways.

A *piece* is a stretch of a *big hand* that its player lays and wins back, in one *pass*, against a
small hand such as `J-`. The card orders that it goes through are its *phases* (see `pieces`).

A *way* is a sequence of phases, given by their numbers. Its *pattern* is the position that they
spell, in which some cards may still have any of several ranks. A pass takes the top piece of the
big hand, and puts its next phase at the bottom. Ways that passes turn into one another give the
same cycles, so only the one that sorts first is listed. A big hand splits into pieces in only one
way, so no two listed patterns have a cycle in common.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import NamedTuple, TypeAlias

from ...engine.cards import Deck
from ...tracking.runs import Step
from .library import Orbit
from .pieces import Piece, has_cards_for

Way: TypeAlias = tuple[int, ...]

_MOST_CARDS, _MOST_COURTS, _MOST_JACKS = 52, 16, 4  # a deck with more of any is only sampled
_TRIES_IN_A_SAMPLE = 1 << 15


class Pattern(NamedTuple):
    text: str
    tricks: int  # after this many tricks, the position has the same pattern again
    lineage: tuple[Step, ...]  # its pieces, the longest last


class _Phase(NamedTuple):
    piece: Piece
    after: int  # the number of the phase that a pass turns it into
    tricks: int
    origin: str


def is_sampled(deck: Deck) -> bool:
    """Tells whether a deck is too large to list all its patterns and their choices of rank."""
    return (
        deck.size > _MOST_CARDS or deck.court_cards > _MOST_COURTS or deck.courts[0] > _MOST_JACKS
    )


def patterns(deck: Deck, hand: str, orbits: Sequence[Orbit], seed: int) -> list[Pattern]:
    """Lists the deck's patterns against the small `hand`.

    `orbits` has the phases of each piece, longest piece first, so patterns with longer pieces come
    first too. `seed` matters only if the deck is sampled.
    """
    phases: list[_Phase] = []
    for orbit in orbits:
        first = len(phases)
        for place, (piece, tricks) in enumerate(zip(orbit.phases, orbit.tricks, strict=True)):
            phases.append(
                _Phase(piece, first + (place + 1) % len(orbit.phases), tricks, orbit.origin)
            )
    filler = _Filler(deck, [phase.piece.cards for phase in phases])
    if is_sampled(deck):
        chance = Random(seed)
        tries = (filler.random_way(f"-{hand}", chance) for _ in range(_TRIES_IN_A_SAMPLE))
        ways = {min(_passes(way, phases)) for way in tries if way}
    else:
        ways = {way for way in filler.ways((), f"-{hand}") if _is_least(way, phases)}
    listed = []
    for way in sorted(ways):
        chosen = [phases[number] for number in way]
        text = "".join(phase.piece.cards for phase in chosen) + f"-/{hand}"
        tricks = sum(phases[later[0]].tricks for later in _passes(way, phases))
        steps = (Step(str(phase.piece), phase.origin) for phase in reversed(chosen))
        listed.append(Pattern(text, tricks, tuple(steps)))
    return listed


class _Filler:
    """Finds ways to fill a deck, each of which is a sequence of the pieces' numbers."""

    def __init__(self, deck: Deck, pieces: list[str]) -> None:
        self._deck, self._pieces = deck, pieces
        self._by_size: dict[tuple[int, int], list[int]] = defaultdict(list)
        for number, cards in enumerate(pieces):
            self._by_size[cards.count("-"), len(cards)].append(number)
        self._fitting = cache(self._list_fitting)

    def _list_fitting(self, plain: int, cards: int, most_pieces: int) -> list[int]:
        """Lists the pieces that can come next when `cards` places, `plain` of them for plain cards,
        must be filled exactly by at most `most_pieces` pieces.
        """
        return [
            number
            for (its_plain, size), numbers in self._by_size.items()
            if (its_plain, size) == (plain, cards)
            or (
                most_pieces > 1
                and size < cards
                and self._fitting(plain - its_plain, cards - size, most_pieces - 1)
            )
            for number in numbers
        ]

    def _next_pieces(self, held: str) -> list[int]:
        deck = self._deck
        room = deck.plain_cards - held.count("-"), deck.size - len(held)
        return self._fitting(*room, deck.courts[0] - held.count("J"))

    def ways(self, way: Way, held: str) -> Iterator[Way]:
        """Yields each way to fill the deck that begins with `way`, which uses the cards `held`.

        It skips those in which a piece has a lower number than the first, since passes would bring
        that piece to the top, and so give a way that sorts earlier.
        """
        if len(held) == self._deck.size:
            yield way
        for number in self._next_pieces(held):
            longer = held + self._pieces[number]
            if (not way or number >= way[0]) and has_cards_for(self._deck, longer):
                yield from self.ways((*way, number), longer)

    def random_way(self, held: str, chance: Random) -> Way | None:
        """Adds random pieces to the cards `held` until the deck is full, and returns the pieces'
        numbers. Returns None if they do not use exactly the deck's cards."""
        way: Way = ()
        while numbers := self._next_pieces(held):
            way += (numbers[int(chance.random() * len(numbers))],)  # `choice` varies by release
            held += self._pieces[way[-1]]
        return way if len(held) == self._deck.size and has_cards_for(self._deck, held) else None


def _passes(way: Way, phases: list[_Phase]) -> Iterator[Way]:
    """Yields the way as it stands after each pass. The last one yielded is `way` itself."""
    later = way
    while True:
        later = (*later[1:], phases[later[0]].after)
        yield later
        if later == way:
            return


def _is_least(way: Way, phases: list[_Phase]) -> bool:
    return all(later >= way for later in _passes(way, phases))
