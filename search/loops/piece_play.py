"""Plays a piece against its small hand until it returns, and works out which ranks it could have.

A *piece* is a stretch of cards that its player lays and wins back, over and over, against a *small
hand* such as `J-`. One such go is a *pass*, and the card orders that it goes through are its
*phases*. It *returns* when it is back in its first order (see `pieces`). A card's *penalty* is 0 if
plain, and 1 to 4 for jack to ace.

Each card gets a number: first the piece's cards, then the plain card that follows them, which paid
their last jack in the pass before, then the small hand's cards. Each court card starts with the set
of all ranks, and play narrows it to the ranks that would have played the same way. A `Bench` is the
working memory.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step

MAX_CARDS = 64  # in a piece, the card that pays its last jack, and the small hand together
MAX_PASSES = 840  # a piece's exact ranks must return within this many passes
MAX_PHASES = 16  # its sets of ranks must return within this many passes
ANY_COURT = 0b11110
_MOST_LAID = 200  # in a pass
_FAILED = -1


class Bench(NamedTuple):
    penalties: Bytes  # each card's, by its number
    ranks: Bytes  # each card's set of ranks, by its number
    order: Bytes  # the cards' numbers, in the order in which the cards lie between two passes
    small: Bytes  # this, `won` and `pile` are the queues of one pass
    won: Bytes
    pile: Bytes
    phases: Bytes  # result: the piece's sets of ranks before each pass, padded with zeros
    tricks: Integers  # result: the tricks of each pass
    cuts: Integers  # result: one word, with a bit for each length at which every pass could end


def new_bench() -> Bench:
    penalties, ranks, order, small, won, pile = np.zeros((6, _MOST_LAID + 2 * MAX_CARDS), np.uint8)
    phases = np.zeros((MAX_PHASES, MAX_CARDS), np.uint8)
    tricks, cuts = np.zeros(MAX_PHASES, np.int64), np.zeros(1, np.int64)
    return Bench(penalties, ranks, order, small, won, pile, phases, tricks, cuts)


@inline
def _penalty(bench: Bench, number: int) -> int:
    return as_int64(bench.penalties[np.uint64(number)])


@step
def _play_pass(bench: Bench, length: int, hand: int) -> int:
    """Plays one pass of a piece of `length` cards against a small hand of `hand` cards.

    Returns the number of tricks. Returns _FAILED unless the pass ends with the piece's last card,
    and leaves the small hand with its first size and top rank. It also fails if the pass is too
    long, or if a larger small hand shrinks to two cards.
    """
    big_top, small_top, small_bottom, won, tricks, cuts = 0, 0, hand, 1, 0, 0
    copy(bench.small, bench.order[length + 1 : length + 1 + hand])
    bench.won[0], is_smalls_turn = bench.order[length], False
    while small_bottom < _MOST_LAID:
        laid, court, paid, due = 0, 0, 0, 0
        while due == 0 or paid < due:
            if small_top == small_bottom if is_smalls_turn else big_top == length:
                return _FAILED
            card = bench.small[small_top] if is_smalls_turn else bench.order[big_top]
            small_top, big_top = small_top + is_smalls_turn, big_top + (not is_smalls_turn)
            bench.pile[laid], laid = card, laid + 1
            if _penalty(bench, card) == 0 and due > 0:
                paid += 1
                continue
            if due > 0:
                bench.ranks[court] &= ANY_COURT << paid
            court, paid, due, is_smalls_turn = card, 0, _penalty(bench, card), not is_smalls_turn
        bench.ranks[court] &= 1 << due
        tricks, is_smalls_turn = tricks + 1, not is_smalls_turn
        if is_smalls_turn:
            copy(bench.small[small_bottom:], bench.pile[:laid])
            small_bottom += laid
            continue
        copy(bench.won[won:], bench.pile[:laid])
        won, left = won + laid, small_bottom - small_top
        if left == 2 < hand:  # the small hand has become J-, so the search against J- covers this
            return _FAILED
        if due == 1 and left == hand and _penalty(bench, bench.small[small_top]) == hand - 1:
            if big_top == length:
                copy(bench.order, bench.won[:won])
                copy(bench.order[won:], bench.small[small_top:small_bottom])
                bench.cuts[0] &= cuts
                return tricks
            cuts |= 1 << big_top
    return _FAILED


@inline
def _lay_out(bench: Bench, cards: int) -> None:
    for number in range(cards):
        bench.order[number] = number


@inline
def _is_back(bench: Bench, by_number: Bytes, length: int) -> bool:
    for place in range(length):  # noqa: SIM110
        if by_number[bench.order[place]] != by_number[place]:
            return False
    return True


@inline
def _share_ranks_along_orbits(bench: Bench, cards: int) -> None:
    """Narrows each card's set of ranks to those that it shares with every card whose place it takes
    in later passes."""
    for number in range(cards):
        other = bench.order[number]
        while other != number:
            bench.ranks[number] &= bench.ranks[other]
            other = bench.order[other]


@step
def classify(bench: Bench, piece: Bytes, hand: int) -> int:
    """Writes the phases of a piece to `bench` and counts them, or returns 0 if it never returns.

    It also returns 0 if the piece needs more than MAX_PASSES passes, or has more than MAX_PHASES
    phases. `piece` holds penalties and `hand` is the small hand's size. If `bench.cuts` is nonzero
    afterwards, the cards are several pieces, and its bits say where they split.
    """
    length, cards = len(piece), len(piece) + 1 + hand
    bench.penalties[length:cards] = 0
    copy(bench.penalties, piece)
    bench.penalties[length + 1], bench.cuts[0] = hand - 1, -1
    for number in range(cards):
        bench.ranks[number] = ANY_COURT if bench.penalties[number] else 1
    _lay_out(bench, cards)
    for passes in range(MAX_PASSES + 1):
        if passes == MAX_PASSES or _play_pass(bench, length, hand) == _FAILED:
            return 0
        if _is_back(bench, bench.penalties, length):
            break
    _share_ranks_along_orbits(bench, cards)
    _lay_out(bench, cards)
    for phase in range(MAX_PHASES):
        bench.phases[phase] = 0
        for place in range(length):
            bench.phases[phase, place] = bench.ranks[bench.order[place]]
        bench.tricks[phase] = _play_pass(bench, length, hand)
        if _is_back(bench, bench.ranks, length):
            return phase + 1
    return 0


@kernel
def phases_of(bench: Bench, piece: Bytes, hand: int) -> int:
    return classify(bench, piece, hand)
