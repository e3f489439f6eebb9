"""The trick of one game that breeds, in registers and without a loop: the form for a GPU.

Hands are those of `engine.kernels.word_trick`, with the tokens of `breed_games`. A flag for each
token is one bit of its byte, so a step is done for eight tokens at once.
"""

from typing import NamedTuple

from ...engine.kernels.instructions import Half, Word, permuted
from ...engine.kernels.jit import as_int64, inline
from ...engine.kernels.word_trick import (
    EACH_BYTE,
    PackedHand,
    Pile,
    Small,
    after_laying,
    joined,
    sum_where,
    with_tokens_under,
    with_top_gap_changed,
    without_top,
    zipped,
)
from .breed_games import CODE, MAX_GAP, OLD, ONE_PLAIN, RANK, YOUNG, penalty_of

_ONE, _HALF = Word(1), Word(32)
_GAPS, _TOP_BITS = (Word(byte * int(EACH_BYTE)) for byte in (MAX_GAP, 128))
_CODES_OF_A_HALF = CODE * 0x01010101
_EVEN_BYTES = 0x4420


class GapTests(NamedTuple):
    """Bytes that set their top bit when a wide enough gap is added."""

    paying: Word  # by a token's code: for the gap that pays it
    seeing: Word  # in every byte: for the gap that sees a swapped card


class Trick(NamedTuple):
    winner: PackedHand
    loser: PackedHand
    is_decided: bool  # a player is out of court cards, and the hands mean nothing
    is_too_wide: bool  # a gap might overflow its token, and nothing else means anything
    other_opens: bool
    old_seen: Half  # flags for the pile's first four tokens


@inline
def gap_tests(lower: int) -> GapTests:
    paying = Word(0)
    for code in range(CODE + 1):
        paying |= Word(128 - penalty_of(code, lower)) << Word(8 * code)
    return GapTests(paying, Word(128 - lower) * EACH_BYTE)


@inline
def _looked_up(table: Word, tokens: Half) -> Half:
    codes = Half(tokens & _CODES_OF_A_HALF)
    digits = permuted(Half(codes | codes >> 4), Half(0), _EVEN_BYTES)
    return permuted(Half(table), Half(table >> _HALF), digits)


@inline
def _cut_pile(
    leader: PackedHand, other: PackedHand, other_opens: bool, tests: GapTests
) -> tuple[Pile, Half]:
    """As in `word_trick`, with seen cards young again and none counted; and the old ones seen."""
    early, late, ninth = zipped(leader, other, other_opens)
    laid, from_fifth = joined(early, late), joined(late, ninth)
    next_gaps = joined(laid >> Word(11), from_fifth >> Word(11)) & _GAPS
    paying_early, paying_late = _looked_up(tests.paying, early), _looked_up(tests.paying, late)
    paid = (next_gaps + joined(paying_early, paying_late)) & _TOP_BITS
    in_pile = paid ^ (paid - _ONE)
    courts = sum_where(EACH_BYTE, in_pile)
    payment = (128 - (permuted(paying_early, paying_late, courts - 1) & 255)) * ONE_PLAIN

    seen = (next_gaps + tests.seeing) & _TOP_BITS & in_pile
    aged = laid & (seen >> Word(5))  # the higher bit of the stage, which young cards lack
    tokens = ((laid ^ aged) | (aged >> _ONE)) & in_pile
    return Pile(tokens, courts, Small(0), Small(payment), bool(paid)), Half(aged & (laid << _ONE))


@inline
def _top_gap(hand: PackedHand) -> Small:
    return Small(hand.low & Word(MAX_GAP * ONE_PLAIN))


@inline
def play_trick(leader: PackedHand, other: PackedHand, tests: GapTests) -> Trick:
    other_opens = bool(_top_gap(leader) > _top_gap(other))
    # The plain cards that the answerer lays before the first court card join that card's gap.
    to_leader = Small(-_top_gap(other) - ONE_PLAIN) if other_opens else _top_gap(leader)
    opening = 2 * min(_top_gap(leader), _top_gap(other)) + ONE_PLAIN * other_opens
    is_too_wide = bool(Small(opening + max(leader.bottom, other.bottom)) > MAX_GAP * ONE_PLAIN)
    leader, other = with_top_gap_changed(leader, to_leader), with_top_gap_changed(other, -to_leader)

    pile, old_seen = _cut_pile(leader, other, other_opens, tests)
    if pile.is_paid:
        winner, loser = after_laying(leader, other, other_opens, pile)
        kept = winner.courts
    else:  # one pile in 250 is longer than a word
        leader, other = without_top(leader, as_int64(4)), without_top(other, as_int64(4))
        first, pile = pile, _cut_pile(leader, other, other_opens, tests)[0]
        winner, loser = after_laying(leader, other, other_opens, pile)
        kept = winner.courts
        winner = with_tokens_under(winner, first.tokens, first.courts, Small(0))
    winner = with_tokens_under(winner, pile.tokens, pile.courts, pile.payment)
    is_decided = bool(min(kept, Small(loser.courts - 1)) < 0)
    return Trick(winner, loser, is_decided, is_too_wide, other_opens, old_seen)


@inline
def _one_stage_on(tokens: Word) -> Word:
    """The two bits of a stage differ in just those cards that can grow older."""
    return tokens + ((tokens ^ (tokens >> _ONE)) & (EACH_BYTE << _ONE))


@inline
def grown_older(hand: PackedHand) -> PackedHand:
    return PackedHand(_one_stage_on(hand.low), _one_stage_on(hand.high), hand.courts, hand.bottom)


@inline
def _old_ones(tokens: Word, ranks_to_avoid: Word) -> Word:
    """Flags in each token's rank bit."""
    return (tokens >> Word(2)) & (tokens >> _ONE) & (tokens ^ ranks_to_avoid) & EACH_BYTE


@inline
def _lowest(flags: Word) -> Word:
    return flags & ~(flags - _ONE)


@inline
def _highest(flags: Word) -> Word:
    for bits in (8, 16, 32):  # until every flag under the highest is set too
        flags |= flags >> Word(bits)
    return flags ^ (flags >> Word(8))


@inline
def _changed(hand: PackedHand, low: Word, high: Word) -> PackedHand:
    return PackedHand(hand.low ^ low, hand.high ^ high, hand.courts, hand.bottom)


@inline
def swapped(
    leader: PackedHand, other: PackedHand, old_seen: Half, other_opens: bool
) -> tuple[PackedHand, PackedHand, bool]:
    """The child's hands, and whether the first old card that a `Trick` sees has a partner."""
    flag, nothing = _lowest(Word(old_seen)), Word(0)
    is_answerers, is_second = bool(flag & Word(0xFF00FF00)), bool(flag >> Word(16))
    in_other, bits = is_answerers != other_opens, Word(8 * is_second)
    own_rank = (((other.low if in_other else leader.low) >> bits) & Word(RANK)) * EACH_BYTE
    change = Word(OLD ^ YOUNG ^ RANK) << bits
    leader = _changed(leader, nothing if in_other else change, nothing)
    other = _changed(other, change if in_other else nothing, nothing)

    low, high = _old_ones(leader.low, own_rank), _old_ones(leader.high, own_rank)
    if low | high:
        return _changed(leader, _lowest(low), nothing if low else _lowest(high)), other, True
    low, high = _old_ones(other.low, own_rank), _old_ones(other.high, own_rank)
    last = _highest(high or low)
    other = _changed(other, nothing if high else last, last if high else nothing)
    return leader, other, bool(low | high)
