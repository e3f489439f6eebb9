"""Walks the tree of a position's earlier positions in War, in compiled code.

The search goes back from each of a game's first few positions, which are its *roots*. A *move* is
one pile won, and a *war* is the extra cards laid after a tie. A *way* is one order in which a war's
cards can have gone under a hand (see `RewindingTables`).

A *pair* is two adjacent cards whose ranks are in an order in which a move can put them under that
hand. A search that *prunes* skips a position if the cards that it has just put back on a hand do
not form pairs, counted from the hand's bottom. `rewinding` says why that helps.

A position is a row of bytes: the size of the left hand, and then the ranks of the left hand and of
the right. Rows lie end to end, with some spare bytes after the last, and `row` and `to` are offsets
in bytes.
"""

from typing import NamedTuple

import numpy as np

from ....engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel
from .. import moves
from ..kernels import Player
from ..moves import Ranks
from .memory import BLOCK, at, copy_block
from .tables import MAX_CARDS, RANKS, RewindingTables

SPARE = 2 * BLOCK  # bytes, since a hand is copied as a whole block
_WAITING = 1 << 18  # the most positions that can wait; any more are left out
_AT_ONCE = 32  # positions that are taken together, so that the CPU can overlap their work
_MOST_UNEVEN = 10  # cards, by which a hand may stray from its size in a deal (see `_strays`)
NODES, WAITING, ROOTS, BEST_LENGTH = range(4)


class Walk(NamedTuple):
    """Holds the state of a depth-first search backwards from the roots.

    It searches all that leads to the first root, and then the branches that join at each later one.
    """

    roots: Bytes  # the first positions of the game
    length: int  # the moves of the game from the first root
    prunes: bool  # if so, hands not made of pairs are skipped, and `best` need not be an even deal
    waiting: Bytes  # a stack of positions
    lengths: Integers  # of their games
    counts: Integers  # indexed by NODES, WAITING, ROOTS (begun so far) and BEST_LENGTH
    best: Bytes  # all zero until a position is found


def new_walk(player: Player, start: Bytes, length: int, roots: int, prunes: bool) -> Walk:
    return Walk(
        first_positions(player, start, min(roots, length)),
        length,
        prunes,
        np.empty(_WAITING * len(start) + SPARE, np.uint8),
        np.empty(_WAITING, np.int64),
        np.zeros(BEST_LENGTH + 1, np.int64),
        np.zeros_like(start),
    )


@inline
def _byte(rows: Bytes, index: int) -> int:
    return as_int64(rows[at(index)])


@inline
def _laid(tables: RewindingTables, way: int, player: int, depth: int, rows: Bytes, end: int) -> int:
    """Returns the card that `player` laid in the last move after `depth` cards of their own.

    It supposes that the hand that ends at byte `end` won that move, and took the pile in this
    `way`.
    """
    return _byte(rows, end - _byte(tables.sources, (way * 2 + player) * MAX_CARDS + depth))


@inline
def _was_won(tables: RewindingTables, way: int, winner: int, rows: Bytes, end: int) -> bool:
    last, depth = tables.laid[at(way)] - 1, 0
    while True:
        left, right = (
            _laid(tables, way, 0, depth, rows, end),
            _laid(tables, way, 1, depth, rows, end),
        )
        gain = tables.gain[at(left * RANKS + right)]
        if depth == last or gain:
            return bool((depth == last) & (gain == 1 - 2 * winner))
        depth += tables.war_cards


@inline
def _is_pair(tables: RewindingTables, player: int, upper: int, lower: int) -> bool:
    return bool(tables.is_pair[at((player * RANKS + upper) * RANKS + lower)])


@inline
def _is_same(rows: Bytes, one: int, others: Bytes, other: int, width: int) -> bool:
    index = 0
    while index < width and rows[at(one + index)] == others[at(other + index)]:
        index += 1
    return index == width


@inline
def _take_war_back(
    tables: RewindingTables, way: int, winner: int, rows: Bytes, row: int, earlier: Bytes, to: int
) -> bool:
    """Takes back a move with wars that `winner` won in this `way`, and writes the earlier position
    to `earlier[to:]`. Tells whether the cards that came back form pairs."""
    cards, laid, size = tables.cards, tables.laid[at(way)], _byte(rows, row)
    end, new_size = row + 1 + (cards if winner else size), size + (laid if winner else -laid)
    earlier[at(to)], is_paired = new_size, True
    for player in range(2):
        top, held = to + 1 + player * new_size, cards - new_size if player else new_size
        old_top = row + 1 + player * size
        copy_block(earlier, top + laid, rows, old_top)
        below = _byte(rows, old_top)
        for depth in range(laid - 1, -1, -1):
            card = _laid(tables, way, player, depth, rows, end)
            earlier[at(top + depth)] = card
            is_paired &= bool((held - depth) & 1) | _is_pair(tables, player, card, below)
            below = card
    return is_paired


@inline
def _add_plain_move(
    tables: RewindingTables,
    prunes: bool,
    winner: int,
    rows: Bytes,
    row: int,
    earlier: Bytes,
    to: int,
) -> int:
    """Takes back a move without a war that `winner` won. Returns the next free byte of `earlier`.

    To avoid a branch, it always writes a position at `to`. If that position is impossible or
    pruned, it returns `to` itself, so that the next position overwrites it.
    """
    cards, size = tables.cards, _byte(rows, row)
    end, held = (row + 1 + cards, cards - size) if winner else (row + 1 + size, size)
    upper, lower = _byte(rows, end - 2), _byte(rows, end - 1)
    left = _byte(tables.left_card, (winner * RANKS + upper) * RANKS + lower)
    right, new_size = (upper + lower - left) % RANKS, size + 2 * winner - 1
    earlier[at(to)], earlier[at(to + 1)] = new_size, left
    copy_block(earlier, to + 2, rows, row + 1)
    earlier[at(to + 1 + new_size)] = right
    copy_block(earlier, to + 2 + new_size, rows, row + 1 + size)
    left_fits = new_size & 1 | _is_pair(tables, 0, left, _byte(rows, row + 1))
    right_fits = (cards - new_size) & 1 | _is_pair(tables, 1, right, _byte(rows, row + 1 + size))
    is_kept = (left != 0) & (held >= 2) & (left_fits & right_fits | (not prunes))
    return to + (cards + 1) * is_kept


@inline
def _largest_war(tables: RewindingTables, rows: Bytes, end: int, held: int) -> int:
    """Returns the most cards at the bottom of a hand that could be a war's pile: usually 0.

    The hand has `held` cards, and ends at byte `end`.
    """
    lowest, second = _byte(rows, end - 1), _byte(rows, end - 2)
    if not tables.sorts:
        return 0 if tables.wars_end_in_a_tie and lowest != second else held
    third, fourth = _byte(rows, end - 3), _byte(rows, end - 4)
    if not (lowest == second) | (second == third) | (third == fourth):
        return 0
    cards = 1
    while cards < held and _is_pair(
        tables, 0, _byte(rows, end - cards - 1), _byte(rows, end - cards)
    ):
        cards += 1
    return cards


@inline
def _add_wars(
    tables: RewindingTables,
    prunes: bool,
    winner: int,
    rows: Bytes,
    row: int,
    earlier: Bytes,
    to: int,
) -> int:
    cards, size, first = tables.cards, _byte(rows, row), to
    end, held = (row + 1 + cards, cards - size) if winner else (row + 1 + size, size)
    most = _largest_war(tables, rows, end, held) if held >= 4 else 0
    for way in range(winner * tables.ways, (winner + 1) * tables.ways if most else 0):
        if 2 * tables.laid[at(way)] > most:
            break
        if _was_won(tables, way, winner, rows, end):
            is_kept = _take_war_back(tables, way, winner, rows, row, earlier, to) | (not prunes)
            for twin in range(first, to, cards + 1):  # three equal ranks can give duplicates
                is_kept &= not _is_same(earlier, twin, earlier, to, cards + 1)
            to += (cards + 1) * is_kept
    return to


@inline
def _add_earlier(
    tables: RewindingTables, prunes: bool, rows: Bytes, row: int, earlier: Bytes, to: int
) -> int:
    """Writes to `earlier[to:]` the positions one move before the one at `row`, and returns the next
    free byte. It leaves out those that are pruned, and wars for which `tables` has no way."""
    to = _add_plain_move(tables, prunes, as_int64(0), rows, row, earlier, to)
    to = _add_plain_move(tables, prunes, as_int64(1), rows, row, earlier, to)
    for winner in range(2 if tables.ways else 0):
        to = _add_wars(tables, prunes, winner, rows, row, earlier, to)
    return to


@inline
def _add_branches(tables: RewindingTables, walk: Walk, root: int) -> int:
    """Fills the empty stack with the positions one move before root number `root`, and returns how
    many they are. It leaves out the previous root, which has been searched already."""
    width, count, waiting = tables.cards + 1, 0, walk.waiting
    end = _add_earlier(tables, walk.prunes, walk.roots, root * width, waiting, as_int64(0))
    for row in range(0, end, width):
        if not (root and _is_same(waiting, row, walk.roots, (root - 1) * width, width)):
            for index in range(width):
                waiting[count * width + index] = waiting[row + index]
            walk.lengths[count], count = walk.length - root + 1, count + 1
    return count


@inline
def _offer(walk: Walk, rows: Bytes, row: int, length: int) -> None:
    is_even = rows[at(row)] == len(walk.best) // 2
    if length > walk.counts[BEST_LENGTH] and (walk.prunes or is_even):
        walk.counts[BEST_LENGTH] = length
        for index in range(len(walk.best)):
            walk.best[index] = rows[row + index]


@inline
def _strays(walk: Walk, rows: Bytes, row: int, length: int) -> bool:
    """Tells whether a position's hands differ too much in size to search further back from it.

    They do if a hand is more than _MOST_UNEVEN cards from its size in a deal, unless every move
    back from the root made them more even. Without this limit, a search that does not prune could
    spend its whole budget far from any deal.
    """
    root, even = walk.counts[ROOTS] - 1, len(walk.best) // 2
    moves_back = length - (walk.length - root)
    if_straight = abs(_byte(walk.roots, root * len(walk.best)) - even) - moves_back
    return abs(_byte(rows, row) - even) > max(if_straight, _MOST_UNEVEN)


@kernel
def walk_on(tables: RewindingTables, walk: Walk, nodes: int) -> bool:
    """Continues a search until it has visited at least `nodes` positions since it began, and
    returns True. Returns False if it runs out of positions first. The result is in `walk.best`."""
    width, counts, count = tables.cards + 1, walk.counts, walk.counts[WAITING]
    taken, lengths = np.zeros(_AT_ONCE * width + SPARE, np.uint8), np.empty(_AT_ONCE, np.int64)
    full = _WAITING - 2 * tables.ways - 3
    while counts[NODES] < nodes:
        if not count:
            if counts[ROOTS] * width == len(walk.roots) - SPARE:
                return False
            count = _add_branches(tables, walk, counts[ROOTS])
            counts[ROOTS] += 1
        at_once = min(count, _AT_ONCE)
        count -= at_once
        for index in range(0, at_once * width, BLOCK):
            copy_block(taken, index, walk.waiting, count * width + index)
        for place in range(at_once):
            lengths[place] = walk.lengths[at(count + place)]
        to = count * width
        for place in range(at_once):
            _offer(walk, taken, place * width, lengths[place])
            if count < full and (
                walk.prunes or not _strays(walk, taken, place * width, lengths[place])
            ):
                to = _add_earlier(tables, walk.prunes, taken, place * width, walk.waiting, to)
            walk.lengths[at(count)] = walk.lengths[at(count + 1)] = lengths[place] + 1
            count += (count * width < to) + (count * width + width < to)  # usually at most two
            while count * width < to:
                walk.lengths[at(count)], count = lengths[place] + 1, count + 1
        counts[NODES], counts[WAITING] = counts[NODES] + at_once, count
    return True


@kernel
def first_positions(player: Player, start: Bytes, count: int) -> Bytes:
    """Returns the first `count` positions of the game from `start`, which must be that long."""
    seats, stream, width = player.states[0], np.zeros(1, np.uint64), len(start)
    ranks: Ranks = start[1:].astype(np.int16)
    rows = np.zeros(count * width + SPARE, np.uint8)
    moves.load(seats, ranks, as_int64(start[0]))
    for row in range(0, count * width, width):
        moves.unload(seats, ranks)
        rows[row] = moves.size(seats, 0)
        for index in range(len(ranks)):
            rows[row + 1 + index] = ranks[index]
        moves.play_on(seats, player.rules, stream, as_int64(1))
    return rows
