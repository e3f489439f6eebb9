"""Plays backwards, to find the deals whose games arrive at a given position, the *root*.

The leader won the last trick, so its pile is at the bottom of their hand: the plain cards that
opened the trick, a run of court cards, and the plain cards paid for the last of those. Each way to
cut such a pile off gives one earlier position.

Most cuts leave the winner's hand ending in something other than a payment. That hand is *stuck*:
it cannot have won an earlier trick, so it only grows as play runs further back, and the branch
soon ends. The positions with no stuck hand form a single line, the *trunk*. Skipping the stuck
branches that cannot reach a long enough deal leaves about one position to visit for each trick.

A `Table` holds one position (see `tokens`). A position given as `cards` and `split` has the first
`split` cards in the leader's hand.
"""

from typing import NamedTuple

import numpy as np

from .floyd import INFINITE
from .forward import NOBODY, TABLES, play_exactly, play_tricks
from .jit import Bytes, Integers, as_bool, as_int64, copy, inline, kernel, step
from .tokens import (
    NEXT,
    ONE_PLAIN,
    Slots,
    Table,
    add_plain,
    gap,
    get_hands,
    load,
    new_tables,
    penalty,
    put_token,
    same_hands,
    set_hands,
    size,
    token_at,
    unload,
)

STACK_FULL, TOO_MANY_VISITS = -1, -2
MOST_CARDS_FOR_ONE = 5  # a trick has at most this many cards for each that its loser lays


class Workspace(NamedTuple):
    tables: Table  # for `play_exactly`, which leaves the root in the first
    waiting: Table  # a stack of positions to visit,
    distances: Integers  # and for each, the cards from there to the root
    scratch: Bytes  # one deal


def new_workspace(cards: int, court_cards: int, depth: int) -> Workspace:
    return Workspace(
        new_tables(TABLES, court_cards),
        new_tables(depth, court_cards),
        np.zeros(depth, np.int64),
        np.zeros(cards, np.uint8),
    )


@inline
def _ends_as_a_pile(table: Table, hand: Slots) -> bool:
    last_court, bottom = token_at(table, hand.bottom - NEXT), token_at(table, hand.bottom)
    return hand.top < hand.bottom and gap(bottom) == penalty(last_court)


@inline
def _unplay(table: Table, start: int, opening: int) -> None:
    """Takes back the last trick, by returning the cards of its pile to the tops of the two hands.

    The pile begins `opening` plain cards above the court card in the leader's slot `start`.
    """
    winner, payer = get_hands(table)
    first = token_at(table, start)
    put_token(table, start, (gap(first) - opening) * ONE_PLAIN)
    add_plain(table, payer.top, gap(token_at(table, winner.bottom)))
    last = Slots(winner.top, start)
    for slot in range(winner.bottom - NEXT, start, -NEXT):
        put_token(table, last.top - NEXT, token_at(table, slot))
        last, payer = payer, Slots(last.top - NEXT, last.bottom)
    opener = Slots(last.top - NEXT, last.bottom)
    put_token(table, opener.top, opening // 2 * ONE_PLAIN + penalty(first) - 1)
    add_plain(table, payer.top, (opening + 1) // 2)
    leader, other = (payer, opener) if opening & 1 else (opener, payer)
    set_hands(table, leader, other)


@inline
def _expand(work: Workspace, height: int, with_stuck: bool) -> int:
    """Replaces the top position of the stack `work.waiting` by those one trick earlier.

    Returns the stack's new height, or STACK_FULL. The leader's hand must not be stuck. Without
    `with_stuck`, it skips the cuts that leave the winner stuck, unless they leave no court card in
    that hand. The last of the earlier positions overwrites the top one, so nothing is copied in the
    usual case that there is only one.
    """
    here = height - 1
    table, distance = work.waiting[here], work.distances[here]
    winner = get_hands(table)[0]
    in_place, in_place_start, in_place_cards = -1, 0, 0
    start, cards = winner.bottom - NEXT, gap(token_at(table, winner.bottom)) + 1
    while True:
        above, is_first = gap(token_at(table, start)), start == winner.top
        owed = 0 if is_first else penalty(token_at(table, start - NEXT))
        fewest, most = 0, above
        if not (with_stuck or is_first):
            fewest, most = max(above - owed, 0), above - owed
        for opening in range(fewest, most + 1):
            if in_place >= 0:
                if height == len(work.waiting):
                    return STACK_FULL
                copy(work.waiting[height], table)
                _unplay(work.waiting[height], in_place_start, in_place)
                work.distances[height] = distance + in_place_cards
                height += 1
            in_place, in_place_start, in_place_cards = opening, start, cards + opening
        if above >= owed:  # the court card before this one was paid, so the pile starts no earlier
            break
        start, cards = start - NEXT, cards + above + 1
    _unplay(table, in_place_start, in_place)
    work.distances[here] = distance + in_place_cards
    return height


@inline
def is_on_a_trunk(table: Table) -> bool:
    """Tells whether a position is on a trunk, which means that neither hand is stuck.

    At most one of the positions a trick earlier is then on a trunk too.
    """
    leader, other = get_hands(table)
    return _ends_as_a_pile(table, leader) and _ends_as_a_pile(table, other)


def longest_stuck_branch_of(cards: int) -> int:
    return cards + MOST_CARDS_FOR_ONE * (cards // 2)


longest_stuck_branch = inline(longest_stuck_branch_of)


@step
def cards_before(work: Workspace, cards: Bytes, split: int, max_visits: int) -> int:
    """Returns how many cards before a position the trunk of its game begins, or 0 if it does not
    begin before it. The count may include one trick that leaves the trunk.

    A position that is off the trunk is first played forwards to it. If the game ends on the way,
    the result is 2**31, which stands for no known limit. At most `max_visits` positions are visited
    going back. A trunk does not branch, so this takes about as long as playing a game.
    """
    table, furthest = work.waiting[0], 0
    load(table, cards, split)
    work.distances[0] = 0
    while not is_on_a_trunk(table):
        winner, laid, _ = play_tricks(table, 1)
        work.distances[0] -= laid
        if winner != NOBODY:
            return 2**31  # no bound: the game has no trunk, and any may share its last trick
        if -work.distances[0] > longest_stuck_branch(len(cards)):
            return 0
    height = 1
    for _ in range(max_visits):
        if height <= 0:
            break
        furthest = max(furthest, work.distances[height - 1])
        goes_back = is_on_a_trunk(work.waiting[height - 1])
        height = _expand(work, height, as_bool(False)) if goes_back else height - 1
    return furthest


@inline
def _comes_first(one: Bytes, other: Bytes) -> bool:
    for index in range(len(one)):
        if one[index] != other[index]:
            return bool(one[index] < other[index])
    return False


@step
def explore(
    work: Workspace, on_cycle: bool, least: int, max_visits: int, deals: Bytes, distances: Integers
) -> int:
    """Counts the deals that reach the root, `work.tables[0]`, after `least` cards or more.

    `on_cycle` says that the root is part of a cycle. The deals, and the cards from each to the
    root, are written to `deals` and `distances`, as far as there is room. If `deals` has one row,
    that gets the longest deal (in a tie, the one that sorts first), and the count only tells if
    there is any. Returns STACK_FULL or TOO_MANY_VISITS if it gives up.
    """
    root, half = work.tables[0], len(work.scratch) // 2
    longest_only = len(deals) == 1
    copy(work.waiting[0], root)
    work.distances[0] = 0
    height, count = 1, 0
    for _ in range(max_visits):
        if height <= 0:
            return count if height == 0 else STACK_FULL
        table, distance = work.waiting[height - 1], work.distances[height - 1]
        leader, other = get_hands(table)
        goes_back = _ends_as_a_pile(table, leader)
        near = distance + longest_stuck_branch(len(work.scratch)) >= least
        if on_cycle and distance > 0 and same_hands(table, root):
            goes_back = False
        elif near:
            short_of_even = half - size(table, other)
            if short_of_even == 0 and len(work.scratch) % 2 == 0 and distance >= least:
                unload(table, work.scratch)
                if not longest_only:
                    if count < len(deals):
                        copy(deals[count], work.scratch)
                        distances[count] = distance
                elif count == 0 or distance > least or _comes_first(work.scratch, deals[0]):
                    copy(deals[0], work.scratch)
                    distances[0] = least = distance
                count += 1
            if other.top < other.bottom and not _ends_as_a_pile(table, other):
                reach = distance + MOST_CARDS_FOR_ONE * short_of_even
                goes_back = goes_back and short_of_even > 0 and reach >= least
        height = _expand(work, height, near) if goes_back else height - 1
    return TOO_MANY_VISITS


@kernel
def rewind(
    work: Workspace, cards: Bytes, split: int, limits: tuple[int, int], deals: Bytes
) -> tuple[int, Integers]:
    """Writes to `deals` the deals that lead to the same last trick, or cycle, as this position.

    Returns their count, as `explore` does (negative if it gives up), and the cards from each to the
    start of that trick, or to one position on that cycle. `limits` are the most tricks to play,
    within which the game must end or repeat, and the most positions to visit.
    """
    max_tricks, max_visits = limits
    on_cycle = play_exactly(work.tables, cards, split, max_tricks).status == INFINITE
    distances = np.zeros(len(deals), np.int64)
    return explore(work, on_cycle, as_int64(0), max_visits, deals, distances), distances
