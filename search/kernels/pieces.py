"""Enumerates the pieces that return to themselves against a small hand (see docs/cycles.md).

The big hand leads. A *pass* plays one piece, which ends in a jack, and leaves the small hand as it
was. What the big hand wins on the way is the next piece, but for one card: it starts with the last
pass's payment and leaves its own to the next.

The search is depth first, and decides as late as it can, so that pieces share their beginnings:
a card of the piece is chosen when it is laid, and a queen, king or ace stays a set of ranks until
a payment depends on which. All cards lie on tapes that only grow, so a branch saves just a `FRAME`.

    card    0 plain, 1 jack, 2 and up: one queen, king or ace of the piece
    ranks   three bits for each card: may it be a queen, a king, an ace?
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.chance import scramble
from ...engine.kernels.jit import Bytes, as_int64, inline, kernel, step

PLAIN, JACK, FIRST_HIGH = range(3)
MAX_HIGH_CARDS = 18
MAX_PIECE = 64
MAX_PASSES = 240
ANY_RANKS = (1 << 60) - 1
_UNCHOSEN, _BIG, _SMALL = -1, 0, 1
_TAPE = 1 << 18

FRAME = np.dtype(
    [("ranks", np.int64), ("outline", np.int64)]
    + [
        (name, np.int32)
        for name in (
            *("big_top", "big_bottom", "small_top", "small_bottom", "pile_start", "laid"),
            *("turn", "unanswered", "paid", "chosen", "highs", "jacks", "small_highs"),
            *(
                "length",
                "pass_end",
                "passes",
                "has_lesser_phase",
            ),  # `length` is 0 until the first pass has ended
        )
    ]
)
Frame: TypeAlias = Any  # a numba record of FRAME


class Wanted(NamedTuple):
    shortest: int  # cards, with the last jack
    longest: int
    jacks: int  # exactly; all but the last hand on some other small hand
    highs: int  # queens, kings and aces, at most
    split_at: int  # the pieces are shared out by the outline of their first so many cards,
    part: int  # and this is one part
    parts: int


class Results(NamedTuple):
    pieces: Bytes  # zeroed rows; a card has bit p set if its penalty may be p
    leads: Bytes  # 1 if no piece that it turns into has a lesser outline


class Tapes(NamedTuple):
    big: Bytes  # the piece, and from MAX_PIECE on all that the big hand wins
    small: Bytes
    laid: Bytes
    hand: Bytes  # the small hand between passes
    beginning: Bytes  # PLAIN, JACK or FIRST_HIGH for each card that is not to be chosen freely


@inline
def _penalties(ranks: int, card: int) -> int:
    """A bit for each penalty that a court card may still have, the lowest for 1."""
    return 1 if card == JACK else (ranks >> 3 * card & 7) << 1


@inline
def _without(ranks: int, card: int, penalties: int) -> int:
    return ranks & ~(penalties >> 1 << 3 * card)


@inline
def _extended(outline: int, card: int) -> int:
    """An outline as a number in base 3. It may overflow: it only shares out and orders."""
    return 3 * outline + min(card, FIRST_HIGH)


@inline
def _part_of(outline: int, parts: int) -> int:
    return as_int64(scramble(np.uint64(outline)) >> np.uint64(1)) % parts


@inline
def _branch_on_card(frames: NDArray[np.void], top: int, tapes: Tapes, wanted: Wanted) -> int:
    """Replaces the top frame by one for each card that may come next. Returns the new top."""
    at: Frame = frames[top]
    if at.jacks == wanted.jacks:
        return top - 1
    if at.big_top == wanted.split_at and _part_of(at.outline, wanted.parts) != wanted.part:
        return top - 1
    has_room = at.big_top + wanted.jacks - at.jacks < wanted.longest
    is_last_jack = at.jacks + 1 == wanted.jacks
    may_be_jack = at.big_top > 0 and (not is_last_jack or at.big_top + 1 >= wanted.shortest)
    may_be_high = at.big_top > 0 and has_room and at.highs < wanted.highs
    options = (
        (PLAIN, has_room),
        (JACK, may_be_jack),
        (FIRST_HIGH + as_int64(at.highs), may_be_high),
    )
    slot, given = top, tapes.beginning[at.big_top :]
    for card, is_allowed in options:
        if is_allowed and (len(given) == 0 or given[0] == min(card, FIRST_HIGH)):
            frames[slot] = at
            frames[slot]["chosen"] = card
            slot += 1
    return slot - 1


@inline
def _next_card(at: Frame, tapes: Tapes) -> int:
    """Takes the card of whoever's turn it is. _UNCHOSEN if there is none."""
    if at.turn == _SMALL:
        card = as_int64(tapes.small[np.uint32(at.small_top)])
        at.small_top += 1
        at.small_highs -= card >= FIRST_HIGH
        return card if at.small_top <= at.small_bottom else _UNCHOSEN
    if at.length == 0:
        tapes.big[np.uint32(at.big_top)] = at.chosen
        at.highs += at.chosen >= FIRST_HIGH
        at.jacks += at.chosen == JACK
        at.outline = _extended(at.outline, as_int64(at.chosen))
        at.chosen = _UNCHOSEN
    at.big_top += 1
    return (
        as_int64(tapes.big[np.uint32(at.big_top - 1)]) if at.big_top <= at.pass_end else _UNCHOSEN
    )


@inline
def _collect(at: Frame, tapes: Tapes) -> None:
    """The pile goes to the payer's opponent, who leads."""
    at.turn, pile = 1 - at.turn, tapes.laid[at.pile_start : at.laid]
    if at.turn == _SMALL:
        for index in range(len(pile)):
            tapes.small[np.uint32(at.small_bottom + index)] = pile[index]
            at.small_highs += pile[index] >= FIRST_HIGH
        at.small_bottom += len(pile)
    else:
        for index in range(len(pile)):
            tapes.big[np.uint32(at.big_bottom + index)] = pile[index]
        at.big_bottom += len(pile)
    at.pile_start, at.unanswered = at.laid, PLAIN


@inline
def _can_drain(at: Frame, tapes: Tapes, wanted: Wanted) -> bool:
    """Whether the rest of the piece could win back all that the small hand has taken.

    To take a court card costs a court card; a plain card takes one card, a court card up to four.
    """
    courts = wanted.highs - at.highs + wanted.jacks - at.jacks
    excess = at.small_bottom - at.small_top - len(tapes.hand)
    return bool(at.small_highs <= courts and excess <= wanted.longest - at.big_top + 3 * courts)


@inline
def _small_hand_is_back(at: Frame, tapes: Tapes) -> bool:
    if at.small_bottom - at.small_top != len(tapes.hand):
        return False
    for index in range(len(tapes.hand)):
        if tapes.small[at.small_top + index] != tapes.hand[index]:
            return False
    return True


@inline
def _piece_is_back(at: Frame, tapes: Tapes) -> bool:
    """Two cards count as one if both are known to be of the same rank."""
    for index in range(at.length):
        was, now = as_int64(tapes.big[index]), as_int64(tapes.big[at.big_top + index])
        if was != now:
            penalties = _penalties(at.ranks, was)
            is_known = penalties & (penalties - 1) == 0
            if min(was, now) < FIRST_HIGH or not is_known or penalties != _penalties(at.ranks, now):
                return False
    return True


@inline
def _goes_on_after_trick(at: Frame, tapes: Tapes, wanted: Wanted, won_with: int) -> bool:
    """Also moves on to the next pass where one has ended."""
    if at.small_top == at.small_bottom:
        return False
    is_pass = at.turn == _BIG and won_with == JACK and _small_hand_is_back(at, tapes)
    if at.length == 0:
        if not is_pass:
            return _can_drain(at, tapes, wanted)
        if at.jacks < wanted.jacks:  # it is two pieces
            return False
        at.length = at.big_top
        at.big_top = at.pass_end = MAX_PIECE
    if at.big_top < at.pass_end:
        return True
    at.pass_end += at.length
    at.passes += 1
    if is_pass:
        outline = 0
        for card in tapes.big[at.big_top : at.pass_end]:
            outline = _extended(outline, as_int64(card))
        at.has_lesser_phase |= outline < at.outline
    return bool(is_pass and at.passes <= MAX_PASSES and at.laid < _TAPE - 2 * MAX_PIECE**2)


@inline
def _write_piece(at: Frame, tapes: Tapes, row: Bytes) -> None:
    for index in range(at.length):
        card = as_int64(tapes.big[index])
        row[index] = 1 if card == PLAIN else _penalties(at.ranks, card) << 1


@step
def _search(frames: NDArray[np.void], tapes: Tapes, wanted: Wanted, found: Results) -> int:
    top = count = 0
    while top >= 0:
        at: Frame = frames[top]
        if at.turn == _BIG and at.length == 0 and at.chosen == _UNCHOSEN:
            top = _branch_on_card(frames, top, tapes, wanted)
            continue
        card = _next_card(at, tapes)
        if card == _UNCHOSEN:
            top -= 1
            continue
        tapes.laid[np.uint32(at.laid)] = card
        at.laid += 1
        if card != PLAIN or at.unanswered == PLAIN:
            at.unanswered, at.paid, at.turn = card, 0, 1 - at.turn
            continue

        court, paid_in_full = as_int64(at.unanswered), 1 << at.paid
        at.paid += 1
        penalties = _penalties(at.ranks, court)
        if not penalties & paid_in_full:
            continue
        if penalties != paid_in_full:  # in the frame below, the card is higher and payment goes on
            frames[top + 1] = at
            at.ranks = _without(at.ranks, court, paid_in_full)
            top += 1
            at = frames[top]
            at.ranks = _without(at.ranks, court, penalties - paid_in_full)
        _collect(at, tapes)
        passes = at.passes
        if not _goes_on_after_trick(at, tapes, wanted, court):
            top -= 1
        elif at.passes > passes and _piece_is_back(at, tapes):
            if count < len(found.pieces):
                _write_piece(at, tapes, found.pieces[count])
                found.leads[count] = not at.has_lesser_phase
            count += 1
            top -= 1
    return count


@kernel
def find_pieces(hand: Bytes, beginning: Bytes, wanted: Wanted, found: Results) -> int:
    """Counts the pieces, and writes as many as `found` has room for."""
    frames = np.zeros(4 * MAX_PIECE, FRAME)
    tapes = Tapes(
        np.zeros(_TAPE, np.uint8),
        np.zeros(_TAPE, np.uint8),
        np.zeros(_TAPE, np.uint8),
        hand,
        beginning,
    )
    for index in range(len(hand)):
        tapes.small[index] = hand[index]
    start: Frame = frames[0]
    start.ranks, start.chosen, start.small_bottom = ANY_RANKS, _UNCHOSEN, len(hand)
    start.pass_end, start.big_bottom = MAX_PIECE, MAX_PIECE + 1
    return _search(frames, tapes, wanted, found)
