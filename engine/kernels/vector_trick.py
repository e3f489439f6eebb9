"""One trick of up to 64 games at once, without a branch.

Each row is a vector with one byte for each game. A deck of n court cards has n rows of tokens
(see `tokens`), which the two hands share from opposite ends:

    row    0   1   2   3  ...  n-3 n-2 n-1
           top ------> | <------------ top
           left hand     right hand

Between tricks the leader is on the left. A trick takes tokens off both ends and puts them back,
zipped together, where the hands meet. Play is followed for as long as both hold a court card.

Nine piles in ten have at most SHORT_PILE court cards. `play_short_trick` plays only those, for a
fraction of the work, and the other games wait for the next `play_trick`.
"""

from typing import NamedTuple

from .lanes import Lanes
from .tokens import ONE_PLAIN

Rows = list[Lanes]

SHORT_PILE = 4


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


def _opening(tokens: Rows) -> tuple[Lanes, Lanes]:
    """Whether the right hand lays the first court card, and the answerer's plain cards before it,
    which go from the gap of their token to the opener's."""
    leader_gap, other_gap = _gap(tokens[0]), _gap(tokens[-1])
    other_opens = leader_gap > other_gap
    return other_opens, other_opens.pick(other_gap + 1, leader_gap) * ONE_PLAIN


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


def _without_top(rows: Rows, count: Lanes, most: int) -> Rows:
    """Row i becomes row i + count, in steps of 1, 2, 4 and so on.

    The other hand has laid as many tokens, so the last 2 * count rows no longer matter.
    """
    rows, stride = list(rows), 1
    while stride <= most:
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


def _rotated(rows: Rows, count: Lanes) -> Rows:
    """As `_moved_down` on a ring, whose length is a power of two."""
    stride = 1
    while stride < len(rows):
        moves = count.has_bit(stride)
        rows = [moves.pick(rows[index - stride], row) for index, row in enumerate(rows)]
        stride *= 2
    return rows


def _joined(winner: Rows, kept: Lanes, won: Rows, held: Lanes, loser: Rows) -> Rows:
    """The winner's rows up to `kept`, the pile's up to `held`, and then the loser's."""
    tokens = loser[::-1]
    for row, token in enumerate(won):
        tokens[row] = (held > row).pick(token, tokens[row])
    for row, token in enumerate(winner):
        tokens[row] = (kept > row).pick(token, tokens[row])
    return tokens


def _shares(pile: Pile, winner_courts: Lanes, all_courts: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The winner's court cards: laid after their first, not laid, and held with the pile.

    Then whether the trick leaves a player without any.
    """
    answers = (pile.courts - 1) >> 1
    kept = winner_courts - answers - 1
    held = kept + pile.courts
    return answers, kept, held, (kept < 0) | (held > all_courts - 1)


def play_trick(hands: Hands) -> tuple[Hands, Lanes, Lanes]:
    """The hands after a trick, the cards laid, and whether a player is out of court cards.

    Where a player is, the game is decided, and the first two results mean nothing.
    """
    all_courts = len(hands.tokens)
    other_opens, opening = _opening(hands.tokens)
    hands = _turned(hands, other_opens)
    opener, *between, answerer = hands.tokens
    hands = hands._replace(tokens=[opener + opening, *between, answerer - opening])
    laid = _zipped(hands.tokens)
    pile = _measure_pile(laid)

    hands = _turned(hands, (pile.courts & 1).equals(0))  # the winner is now on the left
    answers, kept, held, decided = _shares(pile, hands.left_courts, all_courts)
    winner = _without_top(hands.tokens[1:-1], answers, (all_courts - 3) // 2)
    loser = _without_top(hands.tokens[::-1], pile.courts >> 1, (all_courts - 1) // 2)
    loser[0] -= pile.payment * ONE_PLAIN
    won = _moved_down([laid[0] + hands.left_bottom * ONE_PLAIN, *laid[1:-1]], kept)
    tokens = _joined(winner, kept, won, held, loser)
    return Hands(tokens, held, pile.payment, hands.right_bottom), pile.cards, decided


def play_short_trick(hands: Hands, most_cards: Lanes) -> tuple[Hands, Lanes]:
    """The hands after a trick, and the cards laid. The deck has more than SHORT_PILE court cards.

    A game stays as it is if its trick is not short, would decide it, or passes `most_cards`.
    """
    all_courts, before = len(hands.tokens), hands.left_courts
    other_opens, opening = _opening(hands.tokens)
    ways = zip(_zipped(hands.tokens[::-1]), _zipped(hands.tokens)[: SHORT_PILE + 1], strict=False)
    opener, answerer, *others = (other_opens.pick(*tokens) for tokens in ways)
    laid = [opener + opening, answerer - opening, *others]
    pile = _measure_pile(laid)

    other_wins = other_opens ^ (pile.courts & 1).equals(0)
    winner_courts = other_wins.pick(before.filled(all_courts) - before, before)
    answers, kept, held, decided = _shares(pile, winner_courts, all_courts)
    waits = decided | (pile.courts > SHORT_PILE) | most_cards.is_under(pile.cards)

    # A game that waits is not turned, and all its rows pass as those of a loser who laid nothing.
    hands = _turned(hands, other_wins & ~waits)
    winner = _without_top(hands.tokens[1:-1], answers, (SHORT_PILE - 1) // 2)
    loser = _without_top(hands.tokens[::-1], waits.pick(0, pile.courts >> 1), SHORT_PILE // 2)
    loser[0] -= waits.pick(0, pile.courts.equals(1).pick(opening, 0) + pile.payment * ONE_PLAIN)
    ring = _rotated([laid[0] + hands.left_bottom * ONE_PLAIN, *laid[1:SHORT_PILE]], kept)
    won = [ring[row % SHORT_PILE] for row in range(all_courts - 1)]
    tokens = _joined(winner, waits.pick(0, kept), won, waits.pick(0, held), loser)
    left = waits.pick(before, held), waits.pick(hands.left_bottom, pile.payment)
    return Hands(tokens, *left, hands.right_bottom), waits.pick(0, pile.cards)
