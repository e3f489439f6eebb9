"""A game that breeds, as a row of bytes: the form that every breeding kernel takes and gives.

`search.breed.reference` defines breeding. Here a token is one byte, and knows its card's age:

    bit   7 ....... 3   2 1     0
          gap           stage   rank

    stage 0         a card of one of the two ranks that are not swapped
    stage 1, 2, 3   a card of the lower (rank 0) or higher (rank 1) swapped rank, of age 0, 1, 2

A game is a header, and then its tokens as `engine.kernels.vector_hands` orders them: the leader's
from the top down, then the other player's from the bottom up.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step

ONE_PLAIN = 8  # what one more plain card above it adds to a token
CODE = 7  # a token's stage and rank
RANK, STAGE = 1, 6
YOUNG, OLD, ONE_STAGE = 2, 6, 2
MAX_GAP = 31
MAX_FORKS = 64
FORKING_CARDS = 4  # only the first so many court cards of a pile can make a game fork
OLD_IN_A_ROOT = 4  # cards of each swapped rank
MOST_TRICKS_LATE = 4  # that a kernel may be in ending an epoch
MAX_ROOTS = 1 << 16  # that are grown together

# The header. Games are in the order of their trees when sorted by their first NAME_BYTES.
ROOT = 0  # 2 bytes, high first: the root's place among those that are grown together
PATH = 2  # 8 bytes: a bit for each fork since the root, highest first; 1 where it was the child
NAME_BYTES = PATH + MAX_FORKS // 8
(
    FORKS,  # since the root
    CLOCK,  # how far its epoch has come
    EPOCHS_LEFT,  # until it is a survivor
    BARREN,  # a hint for the vector kernel: 1 if it cannot fork in this epoch
    LEADER_COURTS,
    LEADER_BOTTOM,  # the gap under the hand's last court card, counted as in a token
    OTHER_BOTTOM,
    TOKENS,
) = range(NAME_BYTES, NAME_BYTES + 8)

# What `pack_roots` makes of a root.
PLAYABLE, DECIDED, TOO_WIDE = range(3)
# What a kernel returns in place of a count of games, if the trees pass its limits.
TOO_LARGE = -1


class Plan(NamedTuple):
    """The numbers that fix a root's tree."""

    lower: int  # the penalty of the lower swapped rank
    pace: int  # what a trick adds to a game's clock
    epoch: int  # on that clock; MOST_TRICKS_LATE tricks must fit in it, and above it in a byte
    epochs_to_survive: int


class Survived(NamedTuple):
    """A row of each for every survivor."""

    games: Bytes  # as they stand when they survive
    births: Bytes  # as they were born; only the hands are filled in


@inline
def penalty_of(token: int, lower: int) -> int:
    rank = token & RANK
    if token & STAGE:
        return lower + rank
    return rank + 1 if rank + 1 < lower else rank + 3


@inline
def _code(penalty: int, lower: int, stage: int) -> int:
    if penalty < lower:
        return penalty - 1
    return stage + penalty - lower if penalty <= lower + 1 else penalty - 3


@inline
def token_row(game: Bytes, side: int, place: int) -> int:
    """Where the token is that lies `place` court cards down the leader's hand (0) or the other."""
    return len(game) - 1 - place if side else TOKENS + place


@inline
def courts_of(game: Bytes, side: int) -> int:
    leaders = as_int64(game[LEADER_COURTS])
    return len(game) - TOKENS - leaders if side else leaders


@inline
def is_child_at(game: Bytes, fork: int) -> bool:
    return bool(game[PATH + fork // 8] & (0x80 >> fork % 8))


@step
def _pack_root(cards: Bytes, split: int, lower: int, game: Bytes) -> int:
    widest, fewest, lowers, highers = 0, len(cards), 0, 0
    for side in range(2):
        courts = above = 0
        for card in cards[split:] if side else cards[:split]:
            if card:
                lowers, highers = lowers + (card == lower), highers + (card == lower + 1)
                stage = OLD if (lowers if card == lower else highers) <= OLD_IN_A_ROOT else YOUNG
                token = above * ONE_PLAIN + _code(as_int64(card), lower, stage)
                game[token_row(game, side, courts)] = token
                courts, above = courts + 1, 0
            else:
                above += 1
                widest = max(widest, above)
        game[LEADER_BOTTOM + side] = above * ONE_PLAIN
        if side == 0:
            game[LEADER_COURTS] = courts
        fewest = min(fewest, courts)
    return DECIDED if fewest == 0 else TOO_WIDE if widest > MAX_GAP else PLAYABLE


@kernel
def pack_roots(positions: Bytes, splits: Integers, plan: Plan) -> tuple[Bytes, Integers]:
    """A game for each row of penalty values, and whether it is PLAYABLE, DECIDED or TOO_WIDE."""
    games = np.zeros((len(positions), TOKENS + np.count_nonzero(positions[0])), np.uint8)
    kinds = np.empty(len(positions), np.int64)
    for row in range(len(positions)):
        game = games[row]
        game[ROOT], game[ROOT + 1], game[EPOCHS_LEFT] = row >> 8, row & 255, plan.epochs_to_survive
        kinds[row] = _pack_root(positions[row], splits[row], plan.lower, game)
    return games, kinds


@step
def unpack(game: Bytes, lower: int, cards: Bytes) -> int:
    """Writes a game as penalty values, the leader's hand first. Returns the size of that hand."""
    for index in range(len(cards)):
        cards[index] = 0
    written = split = 0
    for side in range(2):
        split = written
        for place in range(courts_of(game, side)):
            token = as_int64(game[token_row(game, side, place)])
            written += token // ONE_PLAIN + 1
            cards[written - 1] = penalty_of(token, lower)
        written += game[LEADER_BOTTOM + side] // ONE_PLAIN
    return split


@kernel
def unpack_all(games: Bytes, lower: int, size: int) -> tuple[Bytes, Integers]:
    """The inverse of `pack_roots`, for a deck of `size` cards."""
    positions, splits = np.empty((len(games), size), np.uint8), np.empty(len(games), np.int64)
    for row in range(len(games)):
        splits[row] = unpack(games[row], lower, positions[row])
    return positions, splits
