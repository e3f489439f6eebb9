"""Breeds games of War in compiled code. `reference` does the same in plain Python, for the tests.

Two cards of neighbouring ranks can be swapped without changing any move, for as long as neither is
compared with a card of those two ranks. A comparison of two cards of equal or neighbouring ranks is
called a *meeting*. Just before a meeting, breeding may make a *child*: a copy of the game with such
a swap, which has the same recent past and a new future.

A game is two *tapes*, one for each player: every card that they have laid or now hold, in order.
Both players always lay the same number, so one index serves for the top of both hands. A *moment*
of a game is that index and the size of the left hand, packed into one number, in which later
moments are larger. With the tapes, a moment gives the position at that time.

Each card has two *stamps*, which say how far back a swap changes nothing. Its UP stamp holds the
moment since which it has met neither its own rank nor the next above, and its DOWN stamp the same
for the next below. They are at `UP + card` and `DOWN + card` in a game's array of stamps. A card's
UP stamp and the DOWN stamp of any card of the next rank above are *partners*. Swapping those two
cards changes no move since the later of the two stamps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....engine.kernels.chance import RandomState, shuffle
from ....engine.kernels.floyd import FINISHED, INFINITE
from ....engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step
from .. import moves
from ..kernels import Player
from ..moves import Ranks
from .memory import BLOCK, at, copy_block_swapping
from .tables import DOWN, MAX_CARDS, NO_PARTNER, UP, BreedingTables

TAPE = 32_000  # a game that fills it is cut short
ROOM = 256  # for waiting games
_RIGHT = TAPE + 5 * MAX_CARDS  # where the right tape begins
_INDEX = 256  # a moment is index * _INDEX + the size of the left hand
_MEETINGS = 4 * TAPE  # a game with more meetings than this is cut short at its next war
_MEETINGS_IN_A_WAR = MAX_CARDS**2
WAITING, ENDLESS, UNDECIDED = range(3)  # an island's counts


class Kept(NamedTuple):
    """Holds games as the positions from which they start."""

    ranks: Ranks  # the left hand and then the right
    left_sizes: Integers
    lengths: Integers  # in cards that each player lays; 0 for an empty row


class Island(NamedTuple):
    """Holds the waiting games, in rows, and what has been found so far."""

    tapes: Bytes
    stamps: NDArray[np.int32]
    starts: Integers  # for each row, the first known moment of its game, which has index 0
    births: Integers  # the moment from which it has yet to be played
    stack: Integers  # the rows: first the waiting ones, and last the one that is being played
    meetings: Integers  # of equal or neighbouring ranks in the game being played; see `_note`
    stream: RandomState
    counts: Integers
    longest: Kept
    endless: Kept  # one game: the first that was found with the longest period


def new_island(cards: int, kept: int, seed: int) -> Island:
    def room_for(games: int) -> Kept:
        return Kept(np.zeros((games, cards), np.int16), *np.zeros((2, games), np.int64))

    return Island(
        np.empty((ROOM + 1, 2 * _RIGHT), np.uint8),
        np.zeros((ROOM + 1, 2 * MAX_CARDS), np.int32),
        np.zeros(ROOM + 1, np.int64),
        np.zeros(ROOM + 1, np.int64),
        np.arange(ROOM + 1, dtype=np.int64),
        np.empty(_MEETINGS + _MEETINGS_IN_A_WAR + TAPE, np.int64),
        np.array([seed], np.uint64),
        np.zeros(UNDECIDED + 1, np.int64),
        room_for(kept),
        room_for(1),
    )


@inline
def _pair(tapes: Bytes, index: int) -> np.uint64:
    return at(as_int64(tapes[at(index)]) * MAX_CARDS + tapes[at(_RIGHT + index)])


@inline
def _note(meetings: Integers, met: int, before: int, after: int, stamps: int) -> int:
    """Records a meeting: the moments before and after its move, and the two stamps that it sets.

    `met` is the count of meetings, and the new count is returned. To avoid a branch it always
    writes the record, but counts it only if `stamps` is nonzero.
    """
    meetings[at(met)] = before << 40 | after << 16 | stamps
    return met + (stamps != 0)


@inline
def _note_in_a_war(
    tables: BreedingTables,
    meetings: Integers,
    met: int,
    move: tuple[int, int],
    one: int,
    other: int,
) -> int:
    pair = at(one * MAX_CARDS + other)
    if tables.gain[pair]:
        return _note(meetings, met, move[0], move[1], tables.stamps[pair])
    met = _note(meetings, met, move[0], move[1], UP + one | UP + other << 8)
    return _note(meetings, met, move[0], move[1], DOWN + one | DOWN + other << 8)


@inline
def _sort(tapes: Bytes, start: int, end: int) -> None:
    for last in range(start + 1, end):
        for place in range(last, start, -1):
            upper, lower = tapes[at(place - 1)], tapes[at(place)]
            tapes[at(place - 1)], tapes[at(place)] = max(upper, lower), min(upper, lower)


@inline
def _play_war(
    tables: BreedingTables, tapes: Bytes, meetings: Integers, met: int, before: int
) -> tuple[int, int]:
    """Plays a move that begins with a tie, from the moment `before`. Returns the moment after it,
    and the count of `meetings`, which was `met` before.

    If a player cannot finish the war, whatever the rules say of that, or if `meetings` is full, the
    game ends here: the moment returned has an empty left hand.
    """
    top, size = before // _INDEX, before % _INDEX
    wars = depth = gain = 0
    while gain == 0:
        wars, depth = wars + 1, depth + tables.war_cards
        if depth >= min(size, tables.cards - size) or met > _MEETINGS:
            return (top + 1) * _INDEX, met
        gain = tables.gain[_pair(tapes, top + depth)]
    laid, winner = depth + 1, as_int64(gain < 0)
    move = before, (top + laid) * _INDEX + size + gain * laid
    bottom = top + (_RIGHT + tables.cards - size if winner else size)
    for place in range(2 * laid):
        player = tables.war_piles[at(winner), at(wars), at(place), 0]
        earlier = tables.war_piles[at(winner), at(wars), at(place), 1]
        tapes[at(bottom + place)] = tapes[at(player * _RIGHT + top + earlier)]
    if tables.sorts:  # which compares all the cards of the pile
        _sort(tapes, bottom, bottom + 2 * laid)
        for one in range(bottom, bottom + 2 * laid):
            for other in range(bottom, one):
                met = _note_in_a_war(tables, meetings, met, move, tapes[at(one)], tapes[at(other)])
    else:
        for war in range(wars + 1):
            index = top + war * tables.war_cards
            left, right = tapes[at(index)], tapes[at(_RIGHT + index)]
            met = _note_in_a_war(tables, meetings, met, move, left, right)
    return move[1], met


@inline
def _is_over(moment: int, cards: int) -> bool:
    return not 0 < moment % _INDEX < cards


@step
def _play(
    tables: BreedingTables, tapes: Bytes, meetings: Integers, met: int, now: int, stop: int
) -> tuple[int, int]:
    """Plays from the moment `now` to the game's end, or to index `stop` of the tapes.

    Returns the moment reached, and the count of `meetings`, which was `met` before.
    """
    cards, top, size = tables.cards, now // _INDEX, now % _INDEX
    while at(size - 1) < at(cards - 1) and top < stop:
        pair = _pair(tapes, top)
        gain = as_int64(tables.gain[pair])
        if gain:
            # The pile goes under both hands. The loser's stays too short to include it.
            pile = tables.pile[pair]
            for bottom in (top + size, _RIGHT + top + cards - size):
                tapes[at(bottom)], tapes[at(bottom + 1)] = pile & 255, pile >> 8
            top, size, after = top + 1, size + gain, now + _INDEX + gain
            now, met = after, _note(meetings, met, now, after, tables.stamps[pair])
        else:
            now, met = _play_war(tables, tapes, meetings, met, now)
            top, size = now // _INDEX, now % _INDEX
    return now, met


@step
def _deal(tables: BreedingTables, island: Island, row: int) -> None:
    tapes, left_size = island.tapes[row], (tables.cards + 1) // 2
    for card in range(tables.cards):
        tapes[card] = card
    shuffle(island.stream, tapes[: tables.cards])
    for card in range(left_size, tables.cards):
        tapes[_RIGHT + card - left_size] = tapes[card]
    island.stamps[row] = island.starts[row] = island.births[row] = left_size


@step
def _add_child(
    tables: BreedingTables, island: Island, parent: int, now: int, stamp: int, partner: int
) -> None:
    """Adds a waiting child: the game in row `parent` up to `now`, with the cards that own `stamp`
    and `partner` swapped. It starts at the later of those stamps, as the swap changes no move
    after that."""
    child = island.stack[island.counts[WAITING]]
    island.counts[WAITING] += 1
    old, new = island.stamps[parent], island.stamps[child]
    start = max(old[stamp], old[partner])
    first, end = start // _INDEX, now // _INDEX + MAX_CARDS
    one, other = np.uint8(stamp % MAX_CARDS), np.uint8(partner % MAX_CARDS)
    target, source = island.tapes[child], island.tapes[parent]
    for index in range(first, end, BLOCK):
        for side in (0, _RIGHT):
            copy_block_swapping(target, side + index - first, source, side + index, one, other)

    shift, birth = np.int32(first * _INDEX), np.int32(now - first * _INDEX)
    island.starts[child], island.births[child] = start - shift, birth
    for index in range(2 * MAX_CARDS):
        new[index] = min(max(old[index], start), np.int32(now)) - shift
    # The two cards have new neighbouring ranks. Meetings with those were not recorded, so their
    # stamps start at the child's birth.
    low, high, suits = as_int64(min(one, other)), as_int64(max(one, other)), tables.suits
    new[DOWN + low] = new[UP + high] = birth
    for outer in (tables.partners[DOWN + low], tables.partners[UP + high]):
        if outer != NO_PARTNER:
            new[outer : outer + suits] = birth
    new[partner] = birth  # or the child would swap them back at its first move


@inline
def _oldest_partner(tables: BreedingTables, stamps: NDArray[np.int32], stamp: int) -> int:
    first = oldest = tables.partners[at(stamp)]
    if first != NO_PARTNER:
        for partner in range(first + 1, first + tables.suits):
            oldest = partner if stamps[at(partner)] < stamps[at(oldest)] else oldest
    return as_int64(oldest)


@step
def _breed(tables: BreedingTables, island: Island, row: int, met: int, window_step: int) -> None:
    """Goes through the `met` meetings of the game in `row`, updates its stamps, and makes children.

    A meeting gives a child if one of its two cards can be swapped with no change to enough of the
    past, and the stack has room. Enough is more than `window_step` cards laid by each player, times
    the number of games that are waiting.
    """
    stamps, meetings = island.stamps[row], island.meetings
    window = island.counts[WAITING] * window_step
    for meeting in range(met):
        noted = meetings[meeting]
        before, after = noted >> 40, noted >> 16 & 0xFFFFFF
        one, other = noted & 255, noted >> 8 & 255
        too_late = (before // _INDEX - window) * _INDEX
        if min(stamps[at(one)], stamps[at(other)]) < too_late:
            for stamp in (one, other):
                partner = _oldest_partner(tables, stamps, stamp)
                is_old = max(stamps[at(stamp)], stamps[partner]) < too_late
                if is_old and partner != NO_PARTNER and island.counts[WAITING] < ROOM:
                    _add_child(tables, island, row, before, stamp, partner)
                    window += window_step
                    break
        stamps[at(one)] = stamps[at(other)] = after


@step
def _read_position(tables: BreedingTables, tapes: Bytes, moment: int, ranks: Ranks) -> None:
    top, size = moment // _INDEX, moment % _INDEX
    for place in range(tables.cards):
        ranks[place] = tables.ranks[tapes[top + place + (_RIGHT - size) * (place >= size)]]


@step
def _keep(tables: BreedingTables, island: Island, row: int, kept: Kept, length: int) -> int:
    """Replaces the shortest game in `kept` by that of `row`. Returns the new shortest length."""
    place = kept.lengths.argmin()
    _read_position(tables, island.tapes[row], island.starts[row], kept.ranks[place])
    kept.left_sizes[place], kept.lengths[place] = island.starts[row], length
    return as_int64(kept.lengths.min())


@kernel
def grow(
    tables: BreedingTables, island: Island, player: Player, games: int, window_step: int
) -> None:
    """Plays `games` more games: each time the latest child, or a new deal if none is waiting.

    The longest games go to `island.longest`, and the endless one with the longest period to
    `island.endless`. Each game that ends may add children to the stack. `window_step` sets how much
    of its past a child must keep (see `_breed`).
    """
    counts, stack, ranks = island.counts, island.stack, np.empty(tables.cards, np.int16)
    to_beat = island.longest.lengths.min()
    for _ in range(games):
        if counts[WAITING]:
            counts[WAITING] -= 1
            stack[ROOM], stack[counts[WAITING]] = stack[counts[WAITING]], stack[ROOM]
        else:
            _deal(tables, island, stack[ROOM])
        row = stack[ROOM]
        tapes, birth = island.tapes[row], island.births[row]
        suspect = min(birth // _INDEX + tables.cards**2, TAPE)
        now, met = _play(tables, tapes, island.meetings, as_int64(0), birth, suspect)
        if not _is_over(now, tables.cards):
            _read_position(tables, tapes, now, ranks)
            outcome = moves.play_exactly(
                player.states, ranks, now % _INDEX, player.rules, island.stream, player.max_moves
            )
            if outcome.status != FINISHED:
                counts[ENDLESS if outcome.status == INFINITE else UNDECIDED] += 1
                if outcome.period > island.endless.lengths[0]:
                    _keep(tables, island, row, island.endless, outcome.period)
                continue
            now, met = _play(tables, tapes, island.meetings, met, now, as_int64(TAPE))
        if now // _INDEX > to_beat:
            to_beat = _keep(tables, island, row, island.longest, now // _INDEX)
        _breed(tables, island, row, met, window_step)
