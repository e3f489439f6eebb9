"""One trick of one game in registers, without a branch or a loop: the form for a GPU's threads.

A hand is up to 16 one-byte tokens (see `tokens`) in two 64-bit words, top card in the lowest byte
and zeros after the last. As in `vector_trick`, play is followed while both hold a court card.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from .jit import Bytes, inline, wide
from .tokens import ONE_PLAIN

MAX_COURTS, MAX_PLAIN = 16, 63

Word: TypeAlias = np.uint64
Small: TypeAlias = np.int32  # a GPU needs two instructions for a wider number

_ONE = Word(1)
_EACH_BYTE = Word(0x0101010101010101)
_RANKS, _GAPS, _CARRIES = (Word(byte * int(_EACH_BYTE)) for byte in (3, 63, 64))


class Tokens(NamedTuple):
    low: Word
    high: Word


class Hand(NamedTuple):
    tokens: Tokens
    courts: Small
    bottom: Small  # plain cards under the last court card


class Pile(NamedTuple):
    tokens: Tokens
    courts: Small
    payment: Small
    cards: Small


@inline
def _bits(tokens: int | Small) -> Word:
    return Word(8 * tokens & 56)


@inline
def _without_top(tokens: Tokens, count: int | Small) -> Tokens:
    """`count` is under 8. A shift by 64 is undefined, so the carried part moves in two steps."""
    bits = _bits(count)
    return Tokens(
        tokens.low >> bits | tokens.high << _ONE << (Word(63) - bits), tokens.high >> bits
    )


@inline
def _put_under(tokens: Tokens, count: int | Small, more: Tokens) -> Tokens:
    """`more` goes after the `count` tokens."""
    bits = _bits(count)
    low, high = more.low << bits, more.high << bits | more.low >> _ONE >> (Word(63) - bits)
    low, high = (low, high) if count < 8 else (Word(0), low)
    return Tokens(tokens.low | low, tokens.high | high)


@inline
def packed(cards: Bytes) -> Hand:
    """The hand that these penalty values make."""
    tokens, courts, above = Tokens(Word(0), Word(0)), 0, 0
    for card in cards:
        if card:
            token = Word(above * ONE_PLAIN + card - 1)
            tokens = _put_under(tokens, wide(courts), Tokens(token, Word(0)))
            courts, above = courts + 1, -1
        above += 1
    return Hand(tokens, Small(courts), Small(above))


@inline
def _top_gap(hand: Hand) -> Small:
    return Small(hand.tokens.low >> Word(2) & Word(63))


@inline
def _with_gap_changed(tokens: Tokens, cards: int | Small) -> Tokens:
    """Of the first token. Nothing carries out of a token, so half a word is enough."""
    half = np.uint32(np.uint32(tokens.low) + cards * ONE_PLAIN)
    return Tokens(tokens.low >> Word(32) << Word(32) | Word(half), tokens.high)


@inline
def _with_top_gap_changed(hand: Hand, cards: int | Small) -> Hand:
    return Hand(_with_gap_changed(hand.tokens, cards), hand.courts, hand.bottom)


@inline
def _two_of_each(opener: Word, answerer: Word, first: int) -> Word:
    """Tokens `first` and the next of both, in turn. A GPU does this by permuting bytes."""
    one, two = np.uint32(opener >> _bits(first)), np.uint32(answerer >> _bits(first))
    return Word(
        np.uint32(one & 0xFF | (two & 0xFF) << 8 | (one & 0xFF00) << 8 | (two & 0xFF00) << 16)
    )


@inline
def _zipped(opener: Word, answerer: Word) -> Tokens:
    """The tokens in the order in which they would be laid."""
    return Tokens(
        _two_of_each(opener, answerer, wide(0))
        | _two_of_each(opener, answerer, wide(2)) << Word(32),
        _two_of_each(opener, answerer, wide(4))
        | _two_of_each(opener, answerer, wide(6)) << Word(32),
    )


@inline
def _paid(word: Word, next_gaps: Word) -> Word:
    """Bit 6 of each token whose penalty is paid by the gap after it."""
    return (next_gaps + _GAPS - (word & _RANKS)) & _CARRIES


@inline
def _through_first(paid: Word) -> Word:
    """A mask of the bytes up to the first that is paid, or of all."""
    return ((paid & (~paid + _ONE)) << Word(2)) - _ONE


@inline
def _sum_of_bytes(word: Word) -> Small:
    """The sum must be under 256."""
    halves = np.uint32(word + (word >> Word(32)))
    return Small(np.uint32(halves * np.uint32(0x01010101)) >> np.uint32(24))


@inline
def _cut_pile(laid: Tokens) -> Pile:
    """The pile ends at the first court card that is paid, or else takes every token."""
    gaps = Tokens(laid.low >> Word(2) & _GAPS, laid.high >> Word(2) & _GAPS)
    next_gaps = _without_top(gaps, wide(1))
    paid_low, paid_high = _paid(laid.low, next_gaps.low), _paid(laid.high, next_gaps.high)
    mask = Tokens(_through_first(paid_low), Word(0) if paid_low else _through_first(paid_high))
    tokens = Tokens(laid.low & mask.low, laid.high & mask.high)

    but_last = _without_top(mask, wide(1))
    payment = (
        _sum_of_bytes((tokens.low & ~but_last.low | tokens.high & ~but_last.high) & _RANKS) + 1
    )
    courts = _sum_of_bytes((mask.low & _EACH_BYTE) + (mask.high & _EACH_BYTE))
    plain = _sum_of_bytes((gaps.low & mask.low) + (gaps.high & mask.high))
    return Pile(tokens, courts, Small(payment), Small(plain + courts + payment))


@inline
def play_trick(leader: Hand, other: Hand) -> tuple[Hand, Hand, Small, bool]:
    """The winner's hand, the loser's, the cards laid, and whether a player is out of court cards.

    If one is, the game is decided, and the other results mean nothing.
    """
    other_opens = _top_gap(leader) > _top_gap(other)
    opening = Small(_top_gap(other) + 1) if other_opens else _top_gap(leader)  # the answerer lays
    opener, answerer = (other, leader) if other_opens else (leader, other)
    opener = _with_top_gap_changed(opener, opening)
    answerer = _with_top_gap_changed(answerer, -opening)
    pile = _cut_pile(_zipped(opener.tokens.low, answerer.tokens.low))

    winner, loser = (opener, answerer) if pile.courts & 1 else (answerer, opener)
    answers, lost = (pile.courts - 1) >> 1, pile.courts >> 1  # the winner laid answers + 1
    kept, left = Small(winner.courts - answers - 1), Small(loser.courts - lost)

    rest = _without_top(_without_top(winner.tokens, wide(1)), answers)
    won = _with_gap_changed(pile.tokens, winner.bottom)
    winner = Hand(_put_under(rest, kept, won), Small(kept + pile.courts), pile.payment)
    loser = Hand(_without_top(loser.tokens, lost), left, loser.bottom)
    decided = bool((kept < 0) | (left <= 0))
    return winner, _with_top_gap_changed(loser, -pile.payment), pile.cards, decided
