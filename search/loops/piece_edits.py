"""Finds new pieces by editing known ones at random, and keeping the results that are pieces too.

A *piece* is a stretch of cards that its player lays and wins back, over and over, against a *small
hand* such as `J-`. The card orders that it goes through are its *phases* (see `pieces`). A card is
given as its *penalty*: 0 if plain, and 1 to 4 for jack to ace. A `Bench` is the working memory in
which `piece_play` tests a piece.

An edit may add, remove, move or change cards. A piece that needs more queens, kings or aces than
the deck has is kept too, if it has few phases, since a further edit may make it fit.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.chance import RandomState, below, restart, scramble
from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step
from .piece_play import MAX_CARDS, Bench, classify
from .rank_counts import counts_of, fit_in

MAX_POOL = 1 << 15
_JACK, _ACE = 1, 4
_HEAD = 2  # a piece opens with plain cards, which are left alone
_TRIES_OF_A_PARENT = 32
_MOST_EDITS = 4
_SPLICE_ONE_IN = 6
_MOST_PHASES_OF_A_MISFIT = 2
_ANY_PARENT_ONE_IN = 4  # all other parents are drawn from the pieces that fit the deck
_ALL, _FITTING = range(2)


class Pool(NamedTuple):
    """Holds the pieces found so far, with a row for each phase. A piece's rows are adjacent."""

    ranks: Bytes  # each card's set of possible ranks, padded with zeros
    lengths: Integers
    founders: Integers  # for each row, the number of the offered piece that it descends from
    first_phases: Integers  # for each row, the row of its piece's first phase
    fitting: Integers  # the rows that the deck has the cards for
    names: Integers  # a hash table of the pieces, with 0 for a free slot
    sizes: Integers  # how many rows are in use, and how many entries of `fitting`


class Room(NamedTuple):
    hand: int  # cards in the small hand
    limits: Integers  # for `fit_in`: what the deck has left for pieces


def new_pool() -> Pool:
    lengths, founders, first_phases, fitting = np.zeros((4, MAX_POOL), np.int64)
    ranks, names = np.zeros((MAX_POOL, MAX_CARDS), np.uint8), np.zeros(2 * MAX_POOL, np.int64)
    return Pool(ranks, lengths, founders, first_phases, fitting, names, np.zeros(2, np.int64))


@inline
def _name(phases: Bytes, length: int) -> int:
    """Returns a nonzero hash of a piece's phases, which is the same whichever phase comes first."""
    name = np.uint64(0)
    for phase in range(len(phases)):
        hashed = np.uint64(length)
        for place in range(length):
            hashed = hashed * np.uint64(0x9E3779B1) + np.uint64(phases[phase, place])
        name += scramble(hashed)
    return as_int64(name >> np.uint64(1)) | 1


@inline
def _slot_for(pool: Pool, name: int) -> int:
    slot = (name >> 1) % len(pool.names)
    while pool.names[slot] != 0 and pool.names[slot] != name:
        slot = (slot + 1) % len(pool.names)
    return slot


@inline
def _is_worth_playing(room: Room, piece: Bytes) -> bool:
    courts = jacks = 0
    for card in piece:
        courts, jacks = courts + (card > 0), jacks + (card == _JACK)
    most_plain, most_jacks, most_courts = room.limits[0], room.limits[_JACK], room.limits[-1]
    return bool(len(piece) - courts <= most_plain and jacks <= most_jacks and courts <= most_courts)


@step
def _consider(pool: Pool, bench: Bench, room: Room, piece: Bytes, founder: int) -> None:
    phases = classify(bench, piece, room.hand) if _is_worth_playing(room, piece) else 0
    first = pool.sizes[_ALL]
    if phases == 0 or bench.cuts[0] or first + phases > MAX_POOL:
        return
    name, counts = _name(bench.phases[:phases], len(piece)), 0
    slot = _slot_for(pool, name)
    if pool.names[slot]:
        return
    for ranks in bench.phases[0, : len(piece)]:
        counts += counts_of(ranks)
    fits = fit_in(counts, room.limits)
    if not fits and phases > _MOST_PHASES_OF_A_MISFIT:
        return
    pool.names[slot] = name
    for row in range(first, first + phases):
        copy(pool.ranks[row], bench.phases[row - first])
        pool.lengths[row], pool.founders[row], pool.first_phases[row] = len(piece), founder, first
        pool.fitting[pool.sizes[_FITTING]] = row
        pool.sizes[_ALL] += 1
        pool.sizes[_FITTING] += fits


@kernel
def offer(pool: Pool, bench: Bench, room: Room, piece: Bytes, founder: int) -> None:
    """Adds the cards `piece` to the pool, if they are new and form exactly one piece.

    They are left out if the pool is full, or if they are too far from fitting the deck. `founder`
    is a number that the piece passes on to all that are edited from it.
    """
    _consider(pool, bench, room, piece, founder)


@step
def _spell_out(stream: RandomState, pool: Pool, row: int, piece: Bytes) -> int:
    """Writes a row of the pool to `piece` as penalties, and returns its length.

    Cards with a choice of ranks all get one random rank above jack, or their lowest if they cannot
    have that one. Equal cards can stand in for each other, so the piece then needs fewer passes to
    return to its first order.
    """
    wanted = _JACK + 1 + below(stream, _ACE - 1)
    for place in range(pool.lengths[row]):
        ranks, lowest = pool.ranks[row, place], 0
        while not ranks >> lowest & 1:
            lowest += 1
        piece[place] = wanted if ranks >> wanted & 1 else lowest
    return as_int64(pool.lengths[row])


@inline
def _insert(piece: Bytes, length: int, place: int, card: int) -> int:
    for later in range(length, place, -1):
        piece[later] = piece[later - 1]
    piece[place] = card
    return length + 1


@inline
def _remove(piece: Bytes, length: int, place: int) -> int:
    for later in range(place, length - 1):
        piece[later] = piece[later + 1]
    return length - 1


@step
def _edit(stream: RandomState, piece: Bytes, length: int) -> int:
    """Makes one random edit to `piece`, in place, and returns its new length.

    The card to edit is chosen after the first two, which are plain, and before the final jack.
    """
    place, kind = _HEAD + below(stream, length - _HEAD - 1), below(stream, 12)
    card, court = as_int64(piece[place]), _JACK + (1 + below(stream, 7)) // 2  # rarely a jack
    if kind < 4:
        return _insert(piece, length, place + below(stream, 2), court if kind == 0 else 0)
    if kind < 6:
        return _remove(piece, length, place)
    if kind < 9:
        piece[place] = 0 if kind == 6 else court
    elif kind == 9:
        piece[place], piece[place - 1] = piece[place - 1], card
    elif kind == 10:
        _remove(piece, length, place)
        _insert(piece, length - 1, _HEAD + below(stream, length - _HEAD - 1), card)
    else:  # change the rank of every card like this one
        for other in range(length - 1):
            piece[other] = court if card > _JACK and piece[other] == card else piece[other]
    return length


@inline
def _splice(stream: RandomState, piece: Bytes, length: int, other: Bytes) -> int:
    """Replaces the end of `piece` by a similar length of `other`'s end. Returns the new length."""
    kept = below(stream, length)
    taken = min(max(length - kept + below(stream, 7) - 3, 1), len(other) - 1)
    copy(piece[kept:], other[len(other) - taken :])
    return kept + taken


@inline
def _drawn(stream: RandomState, pool: Pool) -> int:
    if pool.sizes[_FITTING] == 0 or below(stream, _ANY_PARENT_ONE_IN) == 0:
        return below(stream, pool.sizes[_ALL])
    return as_int64(pool.fitting[below(stream, pool.sizes[_FITTING])])


@kernel
def edit_pieces(pool: Pool, bench: Bench, room: Room, seed: int, parents: int) -> None:
    """Draws a piece from the pool `parents` times, favouring long ones, and makes several edited
    copies of each. Copies that are new pieces join the pool, on the terms of `offer`."""
    stream = np.zeros(1, np.uint64)
    rows = np.zeros((3, 2 * MAX_CARDS), np.uint8)
    parent, other, piece = rows[0], rows[1], rows[2]
    for number in range(parents):
        restart(stream, seed, number)
        row, rival = _drawn(stream, pool), _drawn(stream, pool)
        row = row if pool.lengths[row] >= pool.lengths[rival] else rival
        parent_length = _spell_out(stream, pool, row, parent)
        other_length = _spell_out(stream, pool, _drawn(stream, pool), other)
        for _ in range(_TRIES_OF_A_PARENT):
            copy(piece, parent[:parent_length])
            length, edits = parent_length, 1 + below(stream, _MOST_EDITS)
            if below(stream, _SPLICE_ONE_IN) == 0:
                length = _splice(stream, piece, length, other[:other_length])
                edits = below(stream, _MOST_EDITS - 1)
            for _ in range(edits):
                if length > _HEAD + 1:
                    length = _edit(stream, piece, length)
            _consider(pool, bench, room, piece[:length], pool.founders[row])
