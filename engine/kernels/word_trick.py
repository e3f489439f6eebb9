"""One trick of one game in registers, without a loop: the form for a GPU's threads.

A hand is up to 16 one-byte tokens (see `tokens`) in two 64-bit words, top card in the lowest byte
and zeros after the last. As in `vector_hands`, play is followed while both hold a court card.
Gaps and payments are counted as in a token, ONE_PLAIN for a card.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from .instructions import Half, Word, permuted, shifted_left, shifted_right, weighted_sum
from .jit import Bytes, as_int64, inline
from .tokens import ONE_PLAIN

MAX_COURTS, MAX_PLAIN = 16, 63

Small: TypeAlias = np.int32  # a GPU needs two instructions for a wider number

_HALF = Word(32)
_FIRST_TWO_OF_EACH, _NEXT_TWO_OF_EACH = 0x5140, 0x7362
EACH_BYTE = Word(0x0101010101010101)
_RANKS, _SIX_BITS, _TOP_BITS = (Word(byte * int(EACH_BYTE)) for byte in (3, 63, 128))


class PackedHand(NamedTuple):
    low: Word
    high: Word
    courts: Small
    bottom: Small  # the gap under the last court card


class Pile(NamedTuple):
    """A pile, or the first eight tokens of a longer one."""

    tokens: Word
    courts: Small
    cards: Small  # up to the last court card
    payment: Small  # that this card asks for
    is_paid: bool


@inline
def joined(low: Word | Half, high: Word | Half) -> Word:
    """The low halves of both."""
    return Word(Half(low)) | Word(high) << _HALF


@inline
def _top_gap(hand: PackedHand) -> Small:
    return Small(hand.low & Word(MAX_PLAIN * ONE_PLAIN))


@inline
def _with_gap_changed(tokens: Word, change: int | Small) -> Word:
    """Of the first token. Nothing carries out of a token, so half a word is enough."""
    return joined(Half(Half(tokens) + change), tokens >> _HALF)


@inline
def with_top_gap_changed(hand: PackedHand, change: int | Small) -> PackedHand:
    return PackedHand(_with_gap_changed(hand.low, change), hand.high, hand.courts, hand.bottom)


@inline
def without_top(hand: PackedHand, count: int | Small) -> PackedHand:
    """`count` is at most 4, so each half of the result comes from two neighbouring halves."""
    bits, middle = 8 * count, joined(hand.low >> _HALF, hand.high)
    low = joined(shifted_right(hand.low, bits), shifted_right(middle, bits))
    return PackedHand(low, shifted_right(hand.high, bits), Small(hand.courts - count), hand.bottom)


@inline
def with_tokens_under(hand: PackedHand, tokens: Word, count: Small, bottom: Small) -> PackedHand:
    tokens, bits = _with_gap_changed(tokens, hand.bottom), 8 * hand.courts
    low = hand.low | shifted_left(tokens, bits)
    high = hand.high | shifted_right(tokens, 64 - bits) | shifted_left(tokens, bits - 64)
    return PackedHand(low, high, Small(hand.courts + count), bottom)


@inline
def packed(cards: Bytes) -> PackedHand:
    """The hand that these penalty values make."""
    hand = PackedHand(Word(0), Word(0), Small(0), Small(0))
    for card in cards:
        if card:
            hand = with_tokens_under(hand, Word(card - 1), Small(1), Small(0))
        else:
            hand = PackedHand(hand.low, hand.high, hand.courts, Small(hand.bottom + ONE_PLAIN))
    return hand


@inline
def sum_where(values: Word, mask: Word) -> Small:
    """The sum of the bytes under the mask. Each byte of that is a weight of 0 or -1."""
    low = weighted_sum(Half(values), Half(mask), Half(0))
    return Small(-Small(weighted_sum(Half(values >> _HALF), Half(mask >> _HALF), low)))


@inline
def zipped(leader: PackedHand, other: PackedHand, other_opens: bool) -> tuple[Half, Half, Half]:
    """The tokens in the order of laying: the first four, the next four, and the ninth lowest."""
    opener, answerer = (other.low, leader.low) if other_opens else (leader.low, other.low)
    early = permuted(Half(opener), Half(answerer), _FIRST_TWO_OF_EACH)
    late = permuted(Half(opener), Half(answerer), _NEXT_TWO_OF_EACH)
    return early, late, Half(opener >> _HALF)


@inline
def _cut_pile(leader: PackedHand, other: PackedHand, other_opens: bool) -> Pile:
    """Lays four tokens of each in turn, up to the first that is paid by the gap after it."""
    early, late, ninth = zipped(leader, other, other_opens)
    laid, from_fifth = joined(early, late), joined(late, ninth)
    next_gaps = joined(laid >> Word(10), from_fifth >> Word(10)) & _SIX_BITS
    paid = ((laid & _RANKS) - next_gaps) & _TOP_BITS  # a borrow spoils only the tokens after it
    in_pile = paid ^ (paid - Word(1))

    courts = sum_where(EACH_BYTE, in_pile)
    cards = Small(sum_where(laid | _RANKS, in_pile) + courts) >> 2
    payment = ((permuted(early, late, courts - 1) & 3) + 1) * ONE_PLAIN
    return Pile(laid & in_pile, courts, Small(cards), Small(payment), bool(paid))


@inline
def after_laying(
    leader: PackedHand, other: PackedHand, other_opens: bool, pile: Pile
) -> tuple[PackedHand, PackedHand]:
    """What the winner and the loser have left."""
    opener_wins = bool(pile.courts & 1)
    winner, loser = (other, leader) if opener_wins == other_opens else (leader, other)
    lost = Small(pile.courts >> 1)
    loser = with_top_gap_changed(without_top(loser, lost), -pile.payment)
    return without_top(winner, pile.courts - lost), loser


@inline
def play_trick(leader: PackedHand, other: PackedHand) -> tuple[PackedHand, PackedHand, Small, bool]:
    """The winner's hand, the loser's, the cards laid, and whether a player is out of court cards.

    If one is, the game is decided, and the other results mean nothing.
    """
    other_opens = bool(_top_gap(leader) > _top_gap(other))
    # The plain cards that the answerer lays before the first court card join that card's gap.
    to_leader = Small(-_top_gap(other) - ONE_PLAIN) if other_opens else _top_gap(leader)
    leader = with_top_gap_changed(leader, to_leader)
    other = with_top_gap_changed(other, -to_leader)

    pile = _cut_pile(leader, other, other_opens)
    if pile.is_paid:
        winner, loser = after_laying(leader, other, other_opens, pile)
        kept, cards = winner.courts, pile.cards
    else:  # one pile in 250 is longer than a word
        leader, other = without_top(leader, as_int64(4)), without_top(other, as_int64(4))
        first, pile = pile, _cut_pile(leader, other, other_opens)
        winner, loser = after_laying(leader, other, other_opens, pile)
        kept, cards = winner.courts, Small(first.cards + pile.cards)
        winner = with_tokens_under(winner, first.tokens, first.courts, Small(0))
    winner = with_tokens_under(winner, pile.tokens, pile.courts, pile.payment)

    # With `kept` under 0, the zeros after the winner's last token were laid as jacks.
    decided = bool(min(kept, Small(loser.courts - 1)) < 0)
    return winner, loser, Small(cards + (pile.payment >> 2)), decided
