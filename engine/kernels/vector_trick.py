"""One trick of up to 64 games at once, without a branch.

Each row is a vector with one byte for each game. A deck of n court cards has n rows of tokens
(see `tokens`), which the two hands share from opposite ends:

    row    0   1   2   3  ...  n-3 n-2 n-1
           top ------> | <------------ top
           left hand     right hand

Between tricks the leader is on the left. A trick takes tokens off both ends and puts them back,
zipped together, where the hands meet. Play is followed for as long as both hold a court card.
"""

from typing import NamedTuple

from .lanes import Lanes
from .tokens import ONE_PLAIN

Rows = list[Lanes]


class Hands(NamedTuple):
    tokens: Rows
    left_courts: Lanes
    left_bottom: Lanes  # plain cards under the hand's last court card
    right_bottom: Lanes


class Pile(NamedTuple):
    courts: Lanes
    payment: Lanes
    cards: Lanes


def _gap(token: Lanes) -> Lanes:
    return token >> 2


def _turned(hands: Hands, where: Lanes) -> Hands:
    """Left and right change places in the games that `where` names."""
    tokens, courts = hands.tokens, hands.left_courts
    return Hands(
        [where.pick(far, near) for near, far in zip(tokens, reversed(tokens), strict=True)],
        where.pick(courts.filled(len(tokens)) - courts, courts),
        where.pick(hands.right_bottom, hands.left_bottom),
        where.pick(hands.left_bottom, hands.right_bottom),
    )


def _opened(hands: Hands) -> Hands:
    """Puts whoever lays the first court card on the left, with the whole opening in its gap."""
    leader_gap, other_gap = _gap(hands.tokens[0]), _gap(hands.tokens[-1])
    other_opens = leader_gap > other_gap
    opening = other_opens.pick(other_gap + 1, leader_gap) * ONE_PLAIN
    hands = _turned(hands, other_opens)
    opener, *between, answerer = hands.tokens
    return hands._replace(tokens=[opener + opening, *between, answerer - opening])


def _zipped(tokens: Rows) -> Rows:
    """The tokens in the order in which they would be laid: left, right, left, right."""
    return [tokens[~(i // 2) if i % 2 else i // 2] for i in range(len(tokens))]


def _measure_pile(laid: Rows) -> Pile:
    """The pile ends at the first court card whose penalty is paid by the gap after it."""
    courts, rank, answering = laid[0].filled(len(laid)), laid[0].filled(0), laid[0].filled(0)
    for index in reversed(range(len(laid) - 1)):
        its_rank, next_gap = laid[index] & 3, _gap(laid[index + 1])
        paid = next_gap > its_rank
        courts = paid.pick(index + 1, courts)
        rank = paid.pick(its_rank, rank)
        answering = paid.pick(0, answering + next_gap)
    payment = rank + 1
    return Pile(courts, payment, _gap(laid[0]) + courts + answering + payment)


def _without_top(rows: Rows, count: Lanes) -> Rows:
    """Row i becomes row i + count, in steps of 1, 2, 4 and so on.

    The other hand has laid as many tokens, so the last 2 * count rows no longer matter.
    """
    rows, stride = list(rows), 1
    while 2 * stride < len(rows):
        moves = count.has_bit(stride)
        for index in range(len(rows) - 2 * stride):
            rows[index] = moves.pick(rows[index + stride], rows[index])
        stride *= 2
    return rows


def _moved_down(rows: Rows, count: Lanes) -> Rows:
    """Row i + count becomes row i."""
    rows, stride = list(rows), 1
    while stride < len(rows):
        moves = count.has_bit(stride)
        for index in reversed(range(stride, len(rows))):
            rows[index] = moves.pick(rows[index - stride], rows[index])
        stride *= 2
    return rows


def play_trick(hands: Hands) -> tuple[Hands, Lanes, Lanes]:
    """The hands after a trick, the cards laid, and whether a player is out of court cards.

    Where a player is, the game is decided, and the first two results mean nothing.
    """
    all_courts = len(hands.tokens)
    hands = _opened(hands)
    laid = _zipped(hands.tokens)
    pile = _measure_pile(laid)

    hands = _turned(hands, (pile.courts & 1).equals(0))  # the winner is now on the left
    answers = (pile.courts - 1) >> 1  # the winner laid one court card more than this
    kept = hands.left_courts - answers - 1
    held = kept + pile.courts
    decided = (kept < 0) | (held > all_courts - 1)

    winner = _without_top(hands.tokens[1:-1], answers)
    loser = _without_top(hands.tokens[::-1], pile.courts >> 1)
    loser[0] -= pile.payment * ONE_PLAIN
    won = _moved_down([laid[0] + hands.left_bottom * ONE_PLAIN, *laid[1:-1]], kept)

    tokens = loser[::-1]
    for row, token in enumerate(won):
        tokens[row] = (held > row).pick(token, tokens[row])
    for row, token in enumerate(winner):
        tokens[row] = (kept > row).pick(token, tokens[row])
    return Hands(tokens, held, pile.payment, hands.right_bottom), pile.cards, decided
