"""Every way to fill a deck with pieces, each once.

A pass takes the top piece of the big hand, and puts its next phase at the bottom. Layouts that
passes turn into one another hold the same cycles, so only the least of them is listed. A big hand
splits into pieces in only one way, so no two listed layouts have a cycle in common.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...engine.cards import Deck
from ...engine.pieces import Piece, has_cards_for
from ...engine.runs import Step
from .library import Orbit


class Layout(NamedTuple):
    text: str
    tricks: int  # until it returns
    lineage: tuple[Step, ...]  # its pieces, the longest last


class _Phase(NamedTuple):
    piece: Piece
    after: int  # the number of the phase that a pass turns it into
    tricks: int
    origin: str


def layouts(deck: Deck, hand: str, orbits: Sequence[Orbit]) -> list[Layout]:
    """Those that the deck has the cards for, in the order of their longest pieces."""
    phases: list[_Phase] = []
    for orbit in orbits:
        first = len(phases)
        for place, (piece, tricks) in enumerate(zip(orbit.phases, orbit.tricks, strict=True)):
            phases.append(
                _Phase(piece, first + (place + 1) % len(orbit.phases), tricks, orbit.origin)
            )
    listed = []
    for numbers in _sequences(deck, hand, [phase.piece.cards for phase in phases]):
        if tricks := _tricks_if_least(numbers, phases):
            chosen = [phases[number] for number in numbers]
            text = "".join(phase.piece.cards for phase in chosen) + f"-/{hand}"
            steps = (Step(str(phase.piece), phase.origin) for phase in reversed(chosen))
            listed.append(Layout(text, tricks, tuple(steps)))
    return listed


def _sequences(deck: Deck, hand: str, pieces: list[str]) -> Iterator[tuple[int, ...]]:
    """The numbers of pieces that make up the deck, with none less than the first."""
    by_size: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, cards in enumerate(pieces):
        by_size[cards.count("-"), len(cards)].append(number)

    @cache
    def fitting(plain: int, cards: int, most_pieces: int) -> list[int]:
        """The pieces that leave room for nothing, or for others."""
        return [
            number
            for (its_plain, size), numbers in by_size.items()
            if (its_plain, size) == (plain, cards)
            or (
                most_pieces > 1
                and size < cards
                and fitting(plain - its_plain, cards - size, most_pieces - 1)
            )
            for number in numbers
        ]

    def completed(numbers: tuple[int, ...], held: str) -> Iterator[tuple[int, ...]]:
        if len(held) == deck.size:
            yield numbers
        room = deck.plain_cards - held.count("-"), deck.size - len(held)
        for number in fitting(*room, deck.courts[0] - held.count("J")):
            if number >= (*numbers, 0)[0] and has_cards_for(deck, held + pieces[number]):
                yield from completed((*numbers, number), held + pieces[number])

    return iter(sorted(completed((), f"-{hand}")))


def _tricks_if_least(numbers: tuple[int, ...], phases: list[_Phase]) -> int:
    later, tricks = numbers, 0
    while not tricks or later > numbers:
        top = phases[later[0]]
        later, tricks = (*later[1:], top.after), tricks + top.tricks
    return tricks if later == numbers else 0
