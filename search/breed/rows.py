"""Packs the roots that enter an island into 16-byte rows, and unpacks the games that leave it.

A *root* is a new game, made from a position called its *origin*. A position is given as its cards,
with the *leader's* hand first (the player to lay next), and its *split*, the size of that hand. A
*table* is a position as tokens. `layout` draws a row, and `islands.c` does the same work for a GPU.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.backward import is_on_a_trunk
from ...engine.kernels.chance import RandomState, below, restart, shuffle
from ...engine.kernels.forward import NOBODY, play_tricks
from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step
from ...engine.kernels.tokens import (
    NEXT,
    ONE_PLAIN,
    Slots,
    Table,
    gap,
    get_hands,
    load,
    penalty,
    put_token,
    set_hands,
    size,
    token_at,
    unload,
)
from .layout import (
    A_LEADS_AT,
    BOTTOM_A_AT,
    BOTTOM_B_AT,
    HEADER_BIT,
    HIGH_BIT,
    MAX_GAP,
    ROW_BYTES,
    SPLIT_AT,
    STAGE_BIT,
)
from .plan import Plan

_OLD = 3 << STAGE_BIT


class Origins(NamedTuple):
    """The positions from which a run makes its roots."""

    seed: int
    positions: Bytes  # a row of penalty values for each, the leader's hand first
    splits: Bytes  # the size of each leader's hand
    is_shuffled: bool  # if False, a position gets a few random swaps instead, more in later games


@step
def _origin(origins: Origins, game: int, stream: RandomState, cards: Bytes) -> int:
    """Writes the position that root number `game` starts from into `cards`. Returns its split."""
    laps, place = game // len(origins.splits), game % len(origins.splits)
    restart(stream, origins.seed, game)
    copy(cards, origins.positions[place])
    if origins.is_shuffled:
        shuffle(stream, cards)
    while laps and not origins.is_shuffled:
        one, other = below(stream, len(cards)), below(stream, len(cards))
        cards[one], cards[other], laps = cards[other], cards[one], laps >> 1
    return as_int64(origins.splits[place])


@kernel
def origins_of(origins: Origins, games: Integers) -> tuple[Bytes, Integers]:
    """Returns the cards and the splits of the origins of the roots numbered `games`."""
    cards = np.empty((len(games), origins.positions.shape[1]), np.uint8)
    splits, stream = np.empty(len(games), np.int64), np.zeros(1, np.uint64)
    for index in range(len(games)):
        splits[index] = _origin(origins, games[index], stream, cards[index])
    return cards, splits


@inline
def _byte_of(token: int, lower: int) -> int:
    rank = penalty(token)
    if lower <= rank <= lower + 1:
        return gap(token) | (rank - lower) << HIGH_BIT | _OLD
    return gap(token) | (rank > 1) << HIGH_BIT


@inline
def token_of(byte: int, lower: int) -> int:
    high = byte >> HIGH_BIT & 1
    rank = lower + high if byte & _OLD else 1 + high * (1 if lower == 3 else 3)
    return (byte & MAX_GAP) * ONE_PLAIN + rank - 1


@inline
def _pack(table: Table, plan: Plan, row: Bytes) -> bool:
    """Packs the position in `table` into `row`. The leader becomes hand A, and each card of the two
    ranks that breeding swaps is marked as *old*, which means that it may be swapped.

    Returns False if over MAX_GAP plain cards lie together, which a row cannot hold.
    """
    leader, other = get_hands(table)
    split, widest = (leader.bottom - leader.top) // NEXT, 0
    bottom_a, bottom_b = gap(token_at(table, leader.bottom)), gap(token_at(table, other.bottom))
    header = split << SPLIT_AT | 1 << A_LEADS_AT
    header |= (bottom_a - 1) << BOTTOM_A_AT | (bottom_b - 1) << BOTTOM_B_AT
    for place in range(ROW_BYTES):
        row[place] = (header >> place & 1) << HEADER_BIT
    for place in range(plan.courts):
        depth = place if place < split else plan.courts - 1 - place
        token = token_at(table, (leader.top if place < split else other.top) + NEXT * depth)
        row[place] |= _byte_of(token, plan.lower)
        widest = max(widest, gap(token))
    return widest <= MAX_GAP


class Scratch(NamedTuple):
    tables: Table  # only the first is used
    cards: Bytes
    stream: RandomState


@step
def make_root(origins: Origins, game: int, plan: Plan, scratch: Scratch, row: Bytes) -> bool:
    """Makes root number `game`: plays its origin until it is on a trunk, and packs it into `row`.

    Returns False if the game ends first, or has too many plain cards together to fit in a row.
    """
    table = scratch.tables[0]
    load(table, scratch.cards, _origin(origins, game, scratch.stream, scratch.cards))
    while not is_on_a_trunk(table):
        if play_tricks(table, 1)[0] != NOBODY:
            return False
    return _pack(table, plan, row)


@inline
def header_of(row: Bytes) -> int:
    header = 0
    for place in range(ROW_BYTES):
        header |= as_int64(row[place] >> HEADER_BIT) << place
    return header


@step
def unpack(row: Bytes, plan: Plan, table: Table) -> None:
    header = header_of(row)
    split = header >> SPLIT_AT & 15
    hand_a, hand_b = Slots(0, NEXT * split), Slots(1, 1 + NEXT * (plan.courts - split))
    for place in range(plan.courts):
        slot = NEXT * place if place < split else 1 + NEXT * (plan.courts - 1 - place)
        put_token(table, slot, token_of(as_int64(row[place]), plan.lower))
    put_token(table, hand_a.bottom, ((header >> BOTTOM_A_AT & 3) + 1) * ONE_PLAIN)
    put_token(table, hand_b.bottom, ((header >> BOTTOM_B_AT & 3) + 1) * ONE_PLAIN)
    leader, other = (hand_a, hand_b) if header >> A_LEADS_AT & 1 else (hand_b, hand_a)
    set_hands(table, leader, other)


@kernel
def positions_of(rows: Bytes, plan: Plan, table: Table) -> tuple[Bytes, Integers]:
    """Returns the cards and the split of each row, with the leader's hand first."""
    cards, splits = np.empty((len(rows), plan.cards), np.uint8), np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        unpack(rows[index], plan, table)
        unload(table, cards[index])
        splits[index] = size(table, get_hands(table)[0])
    return cards, splits


def have_the_decks_size(rows: Bytes, plan: Plan) -> bool:
    """Tells whether every row is safe to unpack: two hands that add up to the size of the deck."""
    headers = (rows >> HEADER_BIT).astype(np.int64) @ (1 << np.arange(ROW_BYTES))
    bottoms = (headers >> BOTTOM_A_AT & 3) + (headers >> BOTTOM_B_AT & 3) + 2
    gaps = (rows[:, : plan.courts] & MAX_GAP).sum(axis=1)
    splits = headers >> SPLIT_AT & 15
    is_whole = gaps + bottoms + plan.courts == plan.cards
    return bool((is_whole & (splits > 0) & (splits < plan.courts)).all())
