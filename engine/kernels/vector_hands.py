"""Holds the hands of up to 64 games at once, and moves the cards of a trick without a branch.

Each row is a vector with one byte for each game. A deck of n court cards has n rows of tokens
(see `tokens`), which the two hands share from opposite ends:

    row    0   1   2   3  ...  n-3 n-2 n-1
           top ------> | <------------ top
           left hand     right hand

Between tricks the leader is on the left. A trick takes tokens off the two ends in turn, and puts
them back in that order where the hands meet, which is under the winner's hand. A game can be played
only while both hands hold a court card.

To play a trick, the caller calls `lay`, finds where the pile ends, and calls `collect`. Nine piles
in ten have at most SHORT_PILE court cards. `lay_short` and `collect_short` play only those, for a
fraction of the work, and leave the other games for the next `lay` and `collect`.

A token's *gap* is the number of plain cards above its court card. It lies in the token's high bits,
and other counts of plain cards are shifted likewise, so that they can be added to a token. The
*opener* is the player who lays a trick's first court card, and the *answerer* is the other.
"""

from typing import NamedTuple

from .lanes import Lanes

Rows = list[Lanes]

SHORT_PILE = 4


class Hands(NamedTuple):
    tokens: Rows
    left_courts: Lanes
    left_bottom: Lanes  # the gap under the hand's last court card
    right_bottom: Lanes


class Opening(NamedTuple):
    """Describes the plain cards that the players lay in turn, before the first court card."""

    other_opens: Lanes  # whether the right hand lays that card
    answerers_share: Lanes  # the answerer's plain cards, which move to the opener's token


class Pile(NamedTuple):
    tokens: Rows  # in the order in which they are laid; those past `courts` mean nothing
    courts: Lanes
    payment: Lanes


def _turned(hands: Hands, where: Lanes) -> Hands:
    """Swaps the left and right hands in the games in which `where` is true."""
    tokens, courts = hands.tokens, hands.left_courts
    return Hands(
        [where.pick(far, near) for near, far in zip(tokens, reversed(tokens), strict=True)],
        where.pick(courts.filled(len(tokens)) - courts, courts),
        where.pick(hands.right_bottom, hands.left_bottom),
        where.pick(hands.left_bottom, hands.right_bottom),
    )


def opening_of(tokens: Rows, one_plain: int) -> Opening:
    """Finds who lays a trick's first court card, and the other player's plain cards before it.

    `one_plain` is what one more plain card above it adds to a token.
    """
    leader_gap, other_gap = tokens[0] & (256 - one_plain), tokens[-1] & (256 - one_plain)
    other_opens = other_gap.is_under(leader_gap)
    return Opening(other_opens, other_opens.pick(other_gap + one_plain, leader_gap))


def _zipped(tokens: Rows) -> Rows:
    """Returns the tokens in the order in which they would be laid: left, right, left, right."""
    return [tokens[~(i // 2) if i % 2 else i // 2] for i in range(len(tokens))]


def _without_top(rows: Rows, count: Lanes, most: int) -> Rows:
    """Drops each game's first `count` rows, at most `most`, by moving row i + count up to row i.

    It moves in steps of 1, 2, 4 and so on. The last 2 * count rows of the result mean nothing,
    which saves moves. The caller does not need them: this hand has laid `count` tokens and the
    other about as many, so what is left of this hand fits in the rows before.
    """
    rows, stride = list(rows), 1
    while stride <= most:
        moves = count.has_bit(stride)
        for index in range(len(rows) - 2 * stride):
            rows[index] = moves.pick(rows[index + stride], rows[index])
        stride *= 2
    return rows


def moved_down(rows: Rows, count: Lanes) -> Rows:
    """Moves row i down to row i + count, where each game has its own `count`. Rows that pass the
    end are dropped, and the first `count` rows of the result mean nothing."""
    rows, stride = list(rows), 1
    while stride < len(rows):
        moves = count.has_bit(stride)
        for index in reversed(range(stride, len(rows))):
            rows[index] = moves.pick(rows[index - stride], rows[index])
        stride *= 2
    return rows


def _rotated(rows: Rows, count: Lanes) -> Rows:
    """Moves row i down to row i + count, wrapping round. The number of rows is a power of two."""
    stride = 1
    while stride < len(rows):
        moves = count.has_bit(stride)
        rows = [moves.pick(rows[index - stride], row) for index, row in enumerate(rows)]
        stride *= 2
    return rows


def _joined(winner: Rows, kept: Lanes, won: Rows, held: Lanes, loser: Rows) -> Rows:
    """Puts together the rows after a trick, with the winner's hand on the left.

    The winner has `kept` tokens that were not laid, and `held` with the pile. So the rows before
    `kept` come from `winner`, and those from there to before `held` from `won`, the pile, which
    must already be at those rows. The rest are `loser`, with its top token in the last row.
    """
    tokens = loser[::-1]
    for row, token in enumerate(won):
        tokens[row] = (held > row).pick(token, tokens[row])
    for row, token in enumerate(winner):
        tokens[row] = (kept > row).pick(token, tokens[row])
    return tokens


def _shares(pile: Pile, winner_courts: Lanes, all_courts: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Counts the court cards of a trick's winner, who had `winner_courts` before the trick.

    Returns how many the winner laid apart from their first, how many they did not lay, and how many
    they hold with the pile. The fourth result tells whether a player has run out of court cards.
    """
    answers = (pile.courts - 1) >> 1
    kept = winner_courts - answers - 1
    held = kept + pile.courts
    return answers, kept, held, (kept < 0) | (held > all_courts - 1)


def lay(hands: Hands, opening: Opening) -> tuple[Hands, Rows]:
    """Starts a trick. Returns the hands, opener on the left, and all tokens in order of laying."""
    hands = _turned(hands, opening.other_opens)
    opener, *between, answerer = hands.tokens
    tokens = [opener + opening.answerers_share, *between, answerer - opening.answerers_share]
    return hands._replace(tokens=tokens), _zipped(tokens)


def collect(hands: Hands, pile: Pile) -> tuple[Hands, Lanes]:
    """Ends a trick that `lay` began: gives the winner the pile. Returns the hands, and in which
    games a player has no court card left. The hands of those games mean nothing."""
    all_courts = len(hands.tokens)
    hands = _turned(hands, (pile.courts & 1).equals(0))  # the winner is now on the left
    answers, kept, held, decided = _shares(pile, hands.left_courts, all_courts)
    winner = _without_top(hands.tokens[1:-1], answers, (all_courts - 3) // 2)
    loser = _without_top(hands.tokens[::-1], pile.courts >> 1, (all_courts - 1) // 2)
    loser[0] -= pile.payment
    won = moved_down([pile.tokens[0] + hands.left_bottom, *pile.tokens[1 : all_courts - 1]], kept)
    tokens = _joined(winner, kept, won, held, loser)
    return Hands(tokens, held, pile.payment, hands.right_bottom), decided


def lay_short(hands: Hands, opening: Opening) -> Rows:
    """Returns the first SHORT_PILE + 1 tokens to be laid. The deck needs that many court cards."""
    ways = zip(_zipped(hands.tokens[::-1]), _zipped(hands.tokens)[: SHORT_PILE + 1], strict=False)
    opener, answerer, *others = (opening.other_opens.pick(*tokens) for tokens in ways)
    return [opener + opening.answerers_share, answerer - opening.answerers_share, *others]


def collect_short(
    hands: Hands, opening: Opening, pile: Pile, must_wait: Lanes
) -> tuple[Hands, Lanes]:
    """Ends a trick that `lay_short` began. Returns the hands, and which games were left unchanged.

    A game is left so if `must_wait` says so, if its pile has more than SHORT_PILE court cards, or
    if the trick would take a player's last court card.
    """
    all_courts, before = len(hands.tokens), hands.left_courts
    other_wins = opening.other_opens ^ (pile.courts & 1).equals(0)
    winner_courts = other_wins.pick(before.filled(all_courts) - before, before)
    answers, kept, held, decided = _shares(pile, winner_courts, all_courts)
    waits = decided | (pile.courts > SHORT_PILE) | must_wait

    # To leave a waiting game unchanged, treat all its rows as the hand of a loser who laid nothing.
    hands = _turned(hands, other_wins & ~waits)
    winner = _without_top(hands.tokens[1:-1], answers, (SHORT_PILE - 1) // 2)
    loser = _without_top(hands.tokens[::-1], waits.pick(0, pile.courts >> 1), SHORT_PILE // 2)
    loser[0] -= waits.pick(0, pile.courts.equals(1).pick(opening.answerers_share, 0) + pile.payment)
    ring = _rotated([pile.tokens[0] + hands.left_bottom, *pile.tokens[1:SHORT_PILE]], kept)
    won = [ring[row % SHORT_PILE] for row in range(all_courts - 1)]
    tokens = _joined(winner, waits.pick(0, kept), won, waits.pick(0, held), loser)
    left = waits.pick(before, held), waits.pick(hands.left_bottom, pile.payment)
    return Hands(tokens, *left, hands.right_bottom), waits
