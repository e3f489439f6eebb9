"""Computes the lengths of a range of a deck's games, on the CPU or (by `census.c`) a GPU.

A deal's rank is its index in the sorted list of all the deck's deals.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...engine.arrays import parts_of, to_array
from ...engine.cards import Deck
from ...engine.kernels.tokens import new_tables
from ..devices import choice
from ..devices.gpu import Gpu
from ..devices.stream import Stream, c_files, c_source
from .ranking import CAP, Lengths, measure

_RANKS_IN_A_ROW = 64  # deals that a thread plays for each one that it unranks
_RANKS_IN_A_UNIT = 1 << 16
_MOST_UNITS = 128  # in a launch, to bound its memory
_CHECKED_GAMES = 1 << 15


def lengths_of(deck: Deck, ranks: range, backend: str) -> Iterator[Lengths]:
    """Yields the length in cards of each deal in `ranks`, in order, or `ranking.OUTLASTS_CAP` for a
    game that was not played to its end. They come in parts, so that the caller can stop midway."""
    if backend == choice.CPU:
        return _on_the_cpu(deck, ranks)
    return _on_a_gpu(choice.gpu(backend), deck, ranks)


def check_against_the_cpu(gpu: Gpu, deck: Deck) -> None:
    ranks = range(deck.deals // 2, deck.deals)[:_CHECKED_GAMES]
    gpu.must_agree(lambda one: _on_a_gpu(one, deck, ranks), _on_the_cpu(deck, ranks))


def _on_the_cpu(deck: Deck, ranks: range) -> Iterator[Lengths]:
    table, cards = new_tables(1, deck.court_cards)[0], to_array(deck.cards)
    for part in parts_of(ranks, 2**28 // deck.size**2):
        lengths = np.empty(len(part), np.uint16)
        measure(table, cards, deck.deals, part.start, lengths)
        yield lengths


def _on_a_gpu(gpu: Gpu, deck: Deck, ranks: range) -> Iterator[Lengths]:
    return gpu.in_launches(lambda stream, left: _measured(stream, deck, left), ranks)


@cache
def source() -> str:
    constants = {"CAP": CAP, "RANKS_IN_A_ROW": _RANKS_IN_A_ROW}
    return c_source(constants, c_files(__package__, "census.c"))


def _measured(stream: Stream, deck: Deck, ranks: range) -> tuple[int, Lengths]:
    """Plays as many of `ranks` as fit one call of the GPU's kernel, from the first on. Returns how
    many it played, and their lengths."""
    pacer = stream.pacers["measure"]
    count = min(pacer.next_work(_MOST_UNITS) * _RANKS_IN_A_UNIT, len(ranks))
    room = stream.room("lengths", 2 * _MOST_UNITS * _RANKS_IN_A_UNIT)
    ranking = stream.sent("deck", to_array(deck.cards)), deck.size, deck.deals, ranks.start
    stream.launch(source(), "measure", -(-count // _RANKS_IN_A_ROW), *ranking, count, room)
    pacer.learn(count / _RANKS_IN_A_UNIT, stream.wait())
    return count, stream.fetched(room, count, np.uint16)
