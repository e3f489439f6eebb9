"""Lays out an island's games in memory, and fixes the sizes that every deck and device share.

A *plane* is a 32-bit word with one bit of each of the island's 32 games. A game that is taken off
the planes is a *row* of 16 bytes, in which bit p is its bit of plane p. Byte r holds token r, a
court card with the gap of plain cards above it. The bytes' top bits make up the game's header:

    bit   7        6 5     4      3 2 1 0
          header   stage   high   gap

    byte  0 1 2 3   4 5        6 7        8         9 10 11   12 13 14 15
          split     bottom A   bottom B   A leads   clock     age

Hand A has the first `split` tokens, top card first. Hand B has the others, from the last one
backwards, so the two hands' tails meet in the middle. A *bottom* is the plain cards under a hand's
last court card, less one. A card of the two ranks that breeding swaps has a *stage*, which says how
long ago play last depended on its rank: from 1, just now, to 3, long ago. The two other ranks have
stage 0. `high` tells the higher rank of either pair from the lower. The stages rise whenever
`clock` overflows, and `age` says how long the game has been played.
"""

from itertools import count, islice

LANES = 32  # games that an island plays at once
ISLAND_GAMES = 1 << 16  # games that an island starts, unless it is the last of a run
ROOTS = 64  # roots that an island takes whenever it has no game left
STACK_ROOM = 160  # for games that wait for a lane
STEPS = 12  # in a round, after which the island is serviced

MOST_COURTS, MOST_CARDS = 16, 64  # in a deck
MAX_GAP = 15
LOOKAHEAD = 5  # pairs of court cards in the longest pile that the circuit plays
SIGHT = 2  # only a card seen within this many pairs of a pile's start makes a child

FASTEST_PACE, EPOCH = 7, 8  # a round adds its pace to a game's clock; an epoch ends at EPOCH
HEIGHT_OF_A_PACE = 16  # the pace drops by one for every this many games on the stack
MAX_AGE = 15
ENDLESS = 2**30  # in place of a trunk's length, for a game that was not played to its end

ROW_BYTES, ROW_PLANES = 16, 128
GAP_BITS, HIGH_BIT, STAGE_BIT, HEADER_BIT = 4, 4, 5, 7  # in a token's byte
SPLIT_AT, BOTTOM_A_AT, BOTTOM_B_AT, A_LEADS_AT, CLOCK_AT, AGE_AT = 0, 4, 6, 8, 9, 12  # in a header


def _header(first: int, end: int) -> list[int]:
    return [8 * byte + HEADER_BIT for byte in range(first, end)]


def _more(planes: int) -> list[int]:
    return list(islice(_unused, planes))


_unused = count(ROW_PLANES)

# The planes of everything but the tokens, lowest bit first. `games.Games` says what they mean.
IN_A_ROW = {
    "split": _header(SPLIT_AT, BOTTOM_A_AT),
    "bottom_a": _header(BOTTOM_A_AT, BOTTOM_B_AT),
    "bottom_b": _header(BOTTOM_B_AT, A_LEADS_AT),
    "a_leads": _header(A_LEADS_AT, CLOCK_AT),
    "clock": _header(CLOCK_AT, AGE_AT),
    "age": _header(AGE_AT, ROW_BYTES),
}
BETWEEN_ROUNDS = {"in_a": _more(MOST_COURTS), "mid": _more(1), "fertile": _more(1), "due": _more(1)}
WITHIN_A_ROUND = {
    "moved": _more(1),
    "ran": _more(1),
    "pace": _more(3),
    "ticks": _more(1),
    "may_breed": _more(1),
    "age_to_survive": _more(4),
    "age_to_keep": _more(4),
    "parents": _more(1),
    "leavers": _more(1),
    "free": _more(1),
    "sighted": _more(2 * SIGHT),
    "sighted_is_high": _more(1),
}
FIELDS = IN_A_ROW | BETWEEN_ROUNDS | WITHIN_A_ROUND
KEPT_PLANES = ROW_PLANES + sum(map(len, BETWEEN_ROUNDS.values()))
PLANES = next(_unused)
