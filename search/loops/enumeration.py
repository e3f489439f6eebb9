"""Divides `sampling`'s enumeration of pieces into batches, shortest first, and runs one."""

import math
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.pieces import BITS_OF, Piece, outline, room_for_pieces
from ..kernels import pieces as kernel

CASELLAS_HAND = "J-"
SMALL_HANDS = (CASELLAS_HAND, "-J-", "--J-", "---J-", "----J-", "-----J-")
_CARD_OF = {bits: card for card, bits in BITS_OF.items()}

SHORT = {1: 23, 2: 18}  # by jacks: the pieces up to this long are the partners of all others
_FURTHER = (3, 6, 9, *range(10, kernel.MAX_PIECE))  # the later stages, in cards past SHORT
_HEAD_START = 4  # cards, for pieces with one jack against Casella's hand: they have paid best
_SHORT_PARTS = 24
_WORK_IN_A_PART = 25_000_000


class Stage(NamedTuple):
    """The pieces of one small hand, number of jacks and range of lengths, in so many batches."""

    hand: str
    jacks: int
    shortest: int
    longest: int
    parts: int

    @property
    def is_short(self) -> bool:
        return self.longest <= SHORT[self.jacks]


class Found(NamedTuple):
    piece: Piece
    leads_its_orbit: bool  # of the pieces that turn into one another, this holds for one outline


def find(deck: Deck, stage: Stage, part: int = 0, beginning: str = "") -> list[Found]:
    """One part of a stage. With a `beginning`, only the pieces whose outline starts like it."""
    highs = min(room_for_pieces(deck, stage.hand).highs, kernel.MAX_HIGH_CARDS)
    split_at = min(stage.shortest - 1, stage.parts.bit_length() + 7)
    wanted = kernel.Wanted(
        stage.shortest, stage.longest, stage.jacks, highs, split_at, part, stage.parts
    )
    given = np.array(["-J*".index(card) for card in outline(beginning)], np.uint8)
    count = 4096
    while True:
        rows, leads = np.zeros((count, kernel.MAX_PIECE), np.uint8), np.zeros(count, np.uint8)
        count = kernel.find_pieces(to_array(stage.hand), given, wanted, kernel.Results(rows, leads))
        if count <= len(rows):
            break
    texts = ("".join(_CARD_OF[bits] for bits in row if bits) for row in rows[:count].tolist())
    found = (
        Found(Piece(text, stage.hand), bool(lead)) for text, lead in zip(texts, leads, strict=False)
    )
    return [one for one in found if one.piece.fits(deck)]


@cache
def short_pieces(deck: Deck, hand: str) -> list[Found]:
    short = (stage for stage in stages(deck) if stage.hand == hand and stage.is_short)
    return [found for stage in short for found in find(deck, stage._replace(parts=1))]


def _parts(longest: int, jacks: int, highs: int) -> int:
    """About a third of a second each: the outlines, weighted by the choices of rank in them."""
    work = sum(math.comb(longest - 2, count) * 3**count >> count for count in range(highs + 1))
    return int(work * 3 ** (jacks - 1) // _WORK_IN_A_PART) + 1


@cache
def stages(deck: Deck) -> list[Stage]:
    ordered = []
    for hand in SMALL_HANDS:
        room = room_for_pieces(deck, hand)
        for jacks in range(1, min(room.jacks, len(SHORT)) + 1):
            most = sum(room) - 3 * (room.jacks > jacks)  # no piece is shorter than --J
            lag = 0 if (hand, jacks) == (CASELLAS_HAND, 1) else _HEAD_START
            shortest = 2
            for further in (0, *_FURTHER):
                longest = min(SHORT[jacks] + further, most)
                if shortest <= longest and room.plain > 0:
                    parts = (
                        _parts(longest, jacks, room.highs) if further else _SHORT_PARTS // jacks**3
                    )
                    ordered.append(
                        (SHORT[1] + further + lag, Stage(hand, jacks, shortest, longest, parts))
                    )
                shortest = longest + 1
    return [stage for _, stage in sorted(ordered, key=lambda pair: pair[0])]


@cache
def _stage_starts(deck: Deck) -> list[int]:
    return [0, *accumulate(stage.parts for stage in stages(deck))]


def batch_count(deck: Deck) -> int:
    return _stage_starts(deck)[-1]


def task(deck: Deck, batch: int) -> tuple[Stage, int]:
    """The stage of a batch, and which of its parts that is."""
    index = bisect_right(_stage_starts(deck), batch) - 1
    return stages(deck)[index], batch - _stage_starts(deck)[index]


def completed(deck: Deck, batches: int) -> dict[tuple[str, int], int]:
    """For each small hand and number of jacks, the length up to which no piece is left out."""
    done = stages(deck)[: bisect_right(_stage_starts(deck), batches) - 1]
    return {(stage.hand, stage.jacks): stage.longest for stage in done}
