"""Ring search finds cycles, and pieces of them (see `pieces`), by guessing cards as it plays.

A *pass* plays once through the hands. In a cycle, the cards won in one pass are those laid in the
next. So all passes are played at once. Each gets a *head*, which lays cards from two *tapes*, a row
of *cells* for each player, and writes the piles onto the next head's tapes. The last head writes
onto the first's. A head that reads an unknown card guesses it, and a later write must confirm the
guess. It also guesses who wins each trick, so that every card can be written, and checked, as it is
laid.

A guess that is right with chance p costs -log2(p) bits, until it is confirmed. The search is depth
first, and backtracks once its unconfirmed guesses cost more than a bound. About 2**n sets of
guesses cost n bits, so its time roughly doubles with each bit of the bound, whatever the length of
what it finds. Each guess answers a yes-or-no *question*. A *frame*, usually called `at`, is the
search's state at one guess (see `ring_rules`). A card's *penalty* is the number of cards that it
demands.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.chance import scramble
from ...engine.kernels.jit import Bytes, Integers, as_bool, as_int64, inline, kernel, step
from .ring_cells import (
    PLAIN,
    UNKNOWN,
    Cells,
    address,
    get,
    merge,
    new_court,
    put,
    ranks_of,
    root,
    set_ranks,
    undo,
)
from .ring_rules import (
    BIG,
    CARD,
    CLOSED,
    FRAME,
    NO_QUESTION,
    RANK,
    SMALL,
    UNDECIDED,
    WINNER,
    Frame,
    Ring,
    goes_on_after_trick,
    may_lay,
    write_result,
)

BIT = 16  # costs are in sixteenths of a bit
_MOST_GUESSES = 1024  # the depth of the stack: a card takes fewer than four guesses
_GUESSES_THAT_SHARE_OUT = 14  # a hash of this many first answers assigns a branch to a part
_PENALTIES = 4


class Budget(NamedTuple):
    bound: int  # the most that unconfirmed guesses may cost
    plain: int  # the cost of guessing that a card is plain
    court: int  # the cost of guessing that it is a court card
    ranks: Integers  # by set of ranks, the cost of narrowing a court card to that set
    ending: Integers  # by penalty, the cost of assuming that a hand's last court card has it
    part: int  # which of the `parts` of the search to do
    parts: int


@inline
def _cell_to_read(at: Frame, head: int, player: int) -> int:
    return address(2 * head + player, at.read[2 * head + player])


@inline
def _cell_to_write(at: Frame, ring: Ring, head: int, player: int) -> int:
    return address(ring.onward[2 * head + player], at.written[2 * head + player])


@inline
def _is_known(cells: Cells, at: int) -> int:
    return as_int64(get(cells, at) != UNKNOWN)


@inline
def _promise(at: Frame, ring: Ring, cells: Cells, head: int) -> int:
    """Returns a head's priority to play next. It is higher if the cells that the head will read and
    write are known, so that it need not guess, and if it has laid fewer cards."""
    lag = -at.read[2 * head] - (0 if ring.small_hand else at.read[2 * head + 1])
    turn, winner = as_int64(at.turn[head]), as_int64(at.winner[head])
    known = _is_known(cells, _cell_to_read(at, head, turn))
    if winner != UNDECIDED:
        known += _is_known(cells, _cell_to_write(at, ring, head, winner))
        return as_int64(500 * known + lag)
    known += _is_known(cells, _cell_to_read(at, head, 1 - turn))
    known += _is_known(cells, _cell_to_write(at, ring, head, as_int64(0)))
    known += _is_known(cells, _cell_to_write(at, ring, head, as_int64(1)))
    return as_int64(300 * (known >= 2) + lag)


@inline
def _next_head(at: Frame, ring: Ring, cells: Cells) -> int:
    if ring.heads == 1 or at.is_done[1]:
        return 0
    first, second = as_int64(0), as_int64(1)
    return as_int64(
        at.is_done[0] or _promise(at, ring, cells, second) > _promise(at, ring, cells, first)
    )


@inline
def _confirm(at: Frame, cells: Cells, budget: Budget, read: int, written: int) -> bool:
    """Checks a card that was read against the one written there. Returns False if they differ.

    If they agree, they become one card, and the cost of the guess is taken off `at.bits`.
    """
    if read == PLAIN or written == PLAIN:
        at.bits -= budget.plain
        return read == written
    at.bits -= budget.court
    if root(cells, read) == root(cells, written):
        return True
    one, other = ranks_of(cells, read), ranks_of(cells, written)
    at.bits += budget.ranks[one & other] - budget.ranks[one] - budget.ranks[other]
    return merge(cells, read, written)


@inline
def _end_trick(at: Frame, ring: Ring, cells: Cells, head: int) -> bool:
    if at.turn[head] == at.winner[head]:
        return False
    at.turn[head], at.winner[head], at.unanswered[head] = at.winner[head], UNDECIDED, PLAIN
    at.bits -= BIT
    return goes_on_after_trick(at, ring, cells, head)


@inline
def _lay_a_card(at: Frame, ring: Ring, cells: Cells, budget: Budget, head: int) -> bool:
    """Lays the head's next card, or sets `at.question` if something must be guessed first.

    Returns False at a contradiction.
    """
    turn, winner = as_int64(at.turn[head]), as_int64(at.winner[head])
    if not may_lay(at, ring, head):
        return False
    if winner == UNDECIDED:
        at.question = WINNER
        return True
    source, target = _cell_to_read(at, head, turn), _cell_to_write(at, ring, head, winner)
    read, written = get(cells, source), get(cells, target)
    card, court = min(read, written), as_int64(at.unanswered[head])
    if card == UNKNOWN:
        at.question = CARD
        return True
    is_payment = card == PLAIN and court != PLAIN
    ranks, paid_in_full = ranks_of(cells, court) if is_payment else 0, 2 << at.paid[head]
    if ranks & paid_in_full and ranks != paid_in_full:
        at.question = RANK
        return max(read, written) in (PLAIN, UNKNOWN)

    if read == UNKNOWN or written == UNKNOWN:
        put(cells, source if read == UNKNOWN else target, card)
    elif source != target and not _confirm(at, cells, budget, read, written):
        return False
    at.read[2 * head + turn] += 1
    at.written[2 * head + winner] += 1
    if not is_payment:
        at.unanswered[head], at.paid[head], at.turn[head] = card, 0, 1 - turn
        return True
    at.paid[head] += 1
    return ranks != paid_in_full or _end_trick(at, ring, cells, head)


@inline
def _play_on(at: Frame, ring: Ring, cells: Cells, budget: Budget) -> bool:
    """Lays cards until something must be guessed, or all heads are done.

    It starts with the head `at.head`. Returns False at a contradiction.
    """
    while at.question == NO_QUESTION:
        if at.is_done[0] and at.is_done[ring.heads - 1]:
            at.question = CLOSED
        elif not (at.is_done[at.head] or _lay_a_card(at, ring, cells, budget, as_int64(at.head))):
            return False
        elif at.question == NO_QUESTION:
            at.head = _next_head(at, ring, cells)
    return True


@inline
def _answer(at: Frame, ring: Ring, cells: Cells, budget: Budget, yes: bool) -> bool:
    """Answers the frame's question with yes or no, and adds the cost of that guess.

    Returns False if the branch is to be dropped, as when its guesses cost more than the bound. A
    search may be divided into `budget.parts` parts, and branches of the other parts are dropped
    too.
    """
    question, head = at.question, as_int64(at.head)
    at.question = NO_QUESTION
    if question == WINNER:
        at.winner[head] = yes
        at.bits += BIT
    elif question == CARD:  # is it a court card?
        at.courts += yes
        card = new_court(cells, as_int64(at.courts), ring.any_court) if yes else PLAIN
        put(cells, _cell_to_read(at, head, as_int64(at.turn[head])), card)
        at.bits += budget.court if yes else budget.plain
    elif question == RANK:  # does this card pay in full?
        court, paid_in_full = as_int64(at.unanswered[head]), 2 << at.paid[head]
        ranks = ranks_of(cells, court)
        narrowed = paid_in_full if yes else ranks - paid_in_full
        set_ranks(cells, court, narrowed)
        at.bits += budget.ranks[narrowed] - budget.ranks[ranks]
    elif yes:  # does the piece end here?
        at.length, at.is_done[head] = at.read[2 * head + BIG], True
    elif ring.heads == 1:
        return False
    at.guesses += 1
    if at.guesses <= _GUESSES_THAT_SHARE_OUT:
        at.path = 2 * at.path + yes
        part = scramble(np.uint64(at.path)) % np.uint64(budget.parts)
        if at.guesses == _GUESSES_THAT_SHARE_OUT and as_int64(part) != budget.part:
            return False
    return bool(at.bits <= budget.bound)


@step
def _search(
    frames: NDArray[np.void], ring: Ring, cells: Cells, budget: Budget, found: Bytes, count: int
) -> int:
    """Searches depth first from `frames[0]`, and appends its results to `found`.

    `count` is the number of results so far, and the new number is returned. At each question it
    tries yes first, in a copy of the frame, and backtracks to no.
    """
    top = 0
    while top >= 0:
        at: Frame = frames[top]
        is_first_answer = at.question == NO_QUESTION
        if not is_first_answer:
            undo(cells, as_int64(at.trail))
        elif not _play_on(at, ring, cells, budget):
            top -= 1
            continue
        elif at.question == CLOSED:
            count += write_result(at, ring, cells, found[min(count, len(found) - 1)])
            top -= 1
            continue
        else:
            at.trail = cells.trail[0]
            frames[top + 1] = at
            top += 1
        if not _answer(frames[top], ring, cells, budget, as_bool(is_first_answer)):
            top -= 1
    return count


@inline
def _assume(cells: Cells, tape: int, index: int, card: int) -> bool:
    known = get(cells, address(tape, index))
    if known == UNKNOWN:
        put(cells, address(tape, index), card)
    return known == UNKNOWN or merge(cells, known, card)


@inline
def _assume_payment(cells: Cells, tape: int, end: int, penalty: int) -> bool:
    for index in range(end - penalty, end):  # noqa: SIM110
        if not _assume(cells, tape, index, as_int64(PLAIN)):
            return False
    return True


@inline
def _assume_ending(at: Frame, ring: Ring, cells: Cells, tape: int, penalty: int) -> bool:
    """Assumes that a tape's hand ends in a court card of this penalty and the cards that paid it.

    Every hand on a cycle ends that way, since it ends in a pile that was won. The player who leads
    a pass won the trick before it, so the cards that end that hand were also the last to be laid.
    They are therefore assumed just before the start of the two tapes too. Returns False at a
    contradiction.
    """
    at.courts += 1
    court = new_court(cells, as_int64(at.courts), 1 << penalty)
    onward, end = ring.onward[tape], ring.offsets[tape]
    if not _assume(cells, onward, end - penalty - 1, court):
        return False
    if not _assume_payment(cells, onward, end, penalty):
        return False
    if tape % 2 != ring.leaders[tape // 2]:
        return True
    before = as_int64(0)
    return _assume(cells, tape, before - 1, court) and _assume_payment(
        cells, tape ^ 1, before, penalty
    )


@step
def _set_up(at: Frame, ring: Ring, cells: Cells, budget: Budget, endings: int) -> bool:
    """Prepares the first frame, for one choice of the court cards in which the hands end.

    `endings` has a base-4 digit for each tape: the penalty of its hand's last court card, less one.
    Returns False if that choice is impossible, or if a digit that is not used is other than 0.

    A digit is not used if no head would read that ending, or if the ending is fixed. A search for
    pieces fixes them all. A search for cycles fixes the first leader's as a jack, so that a cycle
    is found only from the tricks that follow a jack's win, and not again from every other trick.
    """
    for head in range(ring.heads):
        at.turn[head], at.winner[head] = ring.leaders[head], UNDECIDED
        at.small_bottom[head] = ring.small_hand
    for tape in range(2 * ring.heads):
        endings, digit = divmod(endings, _PENALTIES)
        at.written[tape] = ring.offsets[tape]
        leads = tape % 2 == ring.leaders[tape // 2]
        is_given = ring.small_hand > 0 or (leads and tape < 2)
        is_open = not (is_given or leads or ring.offsets[tape] > 0)
        if digit and (is_given or is_open):
            return False
        if is_open:
            continue
        penalty = ring.small_hand - 1 if ring.small_hand and tape % 2 == SMALL else digit + 1
        at.bits += 0 if is_given else budget.ending[penalty]
        if not (ring.any_court >> penalty & 1 and _assume_ending(at, ring, cells, tape, penalty)):
            return False
    return True


@kernel
def search_ring(ring: Ring, cells: Cells, budget: Budget, found: Bytes) -> int:
    """Runs a ring search, writes its results to `found`, and returns how many there are.

    Results for which `found` has no room overwrite its last row.
    """
    frames, count = np.zeros(_MOST_GUESSES, FRAME), as_int64(0)
    blank = np.zeros(1, FRAME)
    for endings in range(_PENALTIES ** (2 * ring.heads)):
        undo(cells, as_int64(0))
        frames[0] = blank[0]
        if _set_up(frames[0], ring, cells, budget, endings):
            count = _search(frames, ring, cells, budget, found, count)
    return count
