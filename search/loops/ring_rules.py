"""Defines the state of a ring search, when each head stops, and when the search has a result.

Ring search (see `ring`) finds cycles by guessing cards as it plays. It also finds *pieces*:
stretches of a *big hand* that are laid and won back against a *small hand* such as `J-`.

A *head* plays one *pass*, once through the hands. A *tape* holds the cards that one player lays in
a pass, and its *offset* is how many more they hold at first than they lay. Head h lays player x's
cards from tape 2h + x, and writes what that player wins onto the tape `onward[2h + x]`. There are
two kinds of search:

    for a cycle   Each head plays through both hands, and writes both onto the next head's tapes.
    for a piece   Only the big hand, player 0, is passed on. The small hand writes to its own tape.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...engine.kernels.jit import Bytes, Integers, as_int64, inline
from .rank_counts import fit_in
from .ring_cells import MAX_HEADS, PLAIN, Cells, address, counted, get, merge, ranks_of

BIG, SMALL, UNDECIDED = 0, 1, 2  # players
NO_QUESTION, WINNER, CARD, RANK, LAST_CUT, CLOSED = range(6)  # what the search must guess next

# A frame is the search's state at one guess, apart from the cells. For each head, `unanswered` is
# the court card being paid, `paid` counts its payment so far, and `small_bottom` is where the small
# hand ends on its tape. `bits` is the cost of the unconfirmed guesses, `trail` the height to undo
# to, `courts` the last court card's number, and `length` that of the piece, or 0 while unknown.
# `path` records the first answers, a bit each, to share the search out among its parts.
FRAME = np.dtype(
    [
        ("cuts", np.int64, (MAX_HEADS,)),  # a bit for each length at which a piece could have ended
        *((name, np.int16, (2 * MAX_HEADS,)) for name in ("read", "written")),  # next cells
        *(
            (name, np.uint8, (MAX_HEADS,))
            for name in ("turn", "winner", "unanswered", "paid", "is_done", "small_bottom")
        ),
        *((name, np.int16) for name in ("bits", "trail", "courts", "length", "head", "question")),
        *((name, np.int32) for name in ("guesses", "path")),
    ],
    align=True,
)
Frame: TypeAlias = Any  # a numba record of FRAME


class Ring(NamedTuple):
    heads: int
    small_hand: int  # its size (a court card and its payment), or 0 in a search for cycles
    cards: int  # the size of the deck, or the greatest size of a piece
    onward: Integers  # for each tape, the tape onto which its player's piles are written
    offsets: Integers  # for each tape, the cell of its onward tape at which writing begins
    leaders: Integers  # for each head, the player who leads its first trick
    deck: Integers  # the deck's limits, for `fit_in`
    any_court: int  # a bit for each penalty that the deck's court cards have


@inline
def cards_to_lay(ring: Ring, head: int) -> int:
    """Returns how many cards a head lays in its one pass, in a search for cycles. That is the
    deck's size less the offsets of the head's two tapes."""
    return as_int64(ring.cards - ring.offsets[2 * head] - ring.offsets[2 * head + 1])


@inline
def may_lay(at: Frame, ring: Ring, head: int) -> bool:
    big, small = at.read[2 * head], at.read[2 * head + 1]
    if not ring.small_hand:
        return bool(big + small < cards_to_lay(ring, head))
    if at.turn[head] == SMALL:
        return bool(small < at.small_bottom[head])
    return bool(big < (at.length if at.length else ring.cards))


@inline
def _fits_the_deck(at: Frame, ring: Ring, cells: Cells, head: int) -> bool:
    """Tells whether the deck has the cards that a head is known to have started with."""
    if ring.small_hand:
        return fit_in(counted(cells, 2 * head, as_int64(at.read[2 * head])), ring.deck)
    counts = 0
    for tape in range(2 * head, 2 * head + 2):
        offset = ring.offsets[tape]
        counts += counted(cells, tape, at.read[tape] + min(offset, 0))
        counts += counted(cells, ring.onward[tape], offset)
    return fit_in(counts, ring.deck)


@inline
def _small_hand_is_back(at: Frame, ring: Ring, cells: Cells, head: int) -> bool:
    """Tells whether the small hand is as it began, judging only by its size and its top card.

    For `J-` that is exact, since every hand ends in a court card and the plain cards that paid it.
    The other cards of a larger hand are not checked.
    """
    tape = 2 * head + SMALL
    if at.written[tape] - at.read[tape] != ring.small_hand:
        return False
    top = get(cells, address(tape, at.read[tape]))
    return top != PLAIN and ranks_of(cells, top) == 1 << ring.small_hand - 1


@inline
def _goes_on_in_a_piece(at: Frame, ring: Ring, cells: Cells, head: int) -> bool:
    at.small_bottom[head] = at.written[2 * head + SMALL]
    laid = at.read[2 * head + BIG]
    won_by_a_jack = at.turn[head] == BIG and at.paid[head] == 1
    if not (won_by_a_jack and _small_hand_is_back(at, ring, cells, head)):
        return True
    if laid == at.length:
        at.is_done[head] = True
        return True
    other = ring.heads - 1 - head
    is_cut_for_the_other = at.cuts[other] >> laid & 1
    at.cuts[head] |= 1 << laid
    if at.length == 0 and at.read[2 * other + BIG] <= laid:
        at.question = LAST_CUT
    return not is_cut_for_the_other  # if both passes can end here, it is two pieces


@inline
def goes_on_after_trick(at: Frame, ring: Ring, cells: Cells, head: int) -> bool:
    """Tells whether the search can go on after a head's trick, or has reached a dead end.

    It may also set the head as done, or raise the question whether the piece ends here.
    """
    if not _fits_the_deck(at, ring, cells, head):
        return False
    if ring.small_hand:
        return _goes_on_in_a_piece(at, ring, cells, head)
    if at.read[2 * head] + at.read[2 * head + 1] < cards_to_lay(ring, head):
        return True
    at.is_done[head] = True
    next_head, next_player = divmod(ring.onward[2 * head + at.turn[head]], 2)
    return bool(ring.leaders[next_head] == next_player)


@inline
def _laid_card(at: Frame, ring: Ring, cells: Cells, tape: int, index: int) -> int:
    """Returns a tape's card at `index`. An index below 0 reaches back into the cards that the same
    player laid in earlier passes, and one past the cards laid goes on into later passes."""
    while index < 0:
        earlier = 0
        while ring.onward[earlier] != tape:
            earlier += 1
        tape, index = earlier, index + at.read[earlier]
    while index >= at.read[tape]:
        tape, index = ring.onward[tape], index - at.read[tape]
    return get(cells, address(tape, index))


@inline
def _hand_size(at: Frame, ring: Ring, tape: int) -> int:
    """Returns the size of the hand with which a finished head began this tape."""
    return as_int64(at.read[tape] + ring.offsets[tape])


@inline
def _closes(at: Frame, ring: Ring, cells: Cells) -> bool:
    """Checks that each head leaves exactly the hands that the next one began with."""
    for tape in range(2 * ring.heads):
        next_size = _hand_size(at, ring, ring.onward[tape])
        if at.read[tape] == 0 or next_size < 2 or at.written[tape] != next_size:
            return False
    for tape in range(2 * ring.heads):
        onward = ring.onward[tape]
        for index in range(ring.offsets[tape], at.written[tape]):
            written = get(cells, address(onward, index))
            if not merge(cells, written, _laid_card(at, ring, cells, onward, index)):
                return False
    return True


@inline
def write_result(at: Frame, ring: Ring, cells: Cells, row: Bytes) -> bool:
    """Writes the result, a piece or two hands, to `row`, with a set of ranks for each card.

    The hand that lays next comes first, and a 0 separates the hands. Returns False, and writes
    nothing, if the heads' hands do not join up into a cycle.
    """
    if not (ring.small_hand or _closes(at, ring, cells)):
        return False
    row[:] = 0
    if ring.small_hand:
        for index in range(at.length):
            row[index] = ranks_of(cells, get(cells, address(BIG, index)))
        return True
    place = 0
    for tape in (ring.leaders[0], 1 - ring.leaders[0]):
        for index in range(_hand_size(at, ring, tape)):
            row[place + index] = ranks_of(cells, _laid_card(at, ring, cells, tape, index))
        place += _hand_size(at, ring, tape) + 1
    return True
