"""The rules of Beggar-My-Neighbour, written plainly. The tests compare the kernels with it."""

from collections.abc import Iterator
from typing import NamedTuple

from . import floyd
from .cards import Position
from .rules import Rules

PENALTY = {"-": 0, "J": 1, "Q": 2, "K": 3, "A": 4}


class State(NamedTuple):
    """Holds the hands and the leader between two tricks. The game is over when a hand is empty."""

    hand1: str
    hand2: str
    leader: int  # 1 or 2; after a trick, its winner

    @property
    def is_over(self) -> bool:
        return not (self.hand1 and self.hand2)

    @property
    def without_seats(self) -> Position:
        return Position(self.hand1, self.hand2).led_by(self.leader)


class Finished(NamedTuple):
    winner: int
    cards: int
    tricks: int
    before_last_trick: State


class Infinite(NamedTuple):
    lead_in_cards: int
    lead_in_tricks: int
    period_cards: int
    period_tricks: int
    least: Position  # the cycle's least (leader's hand, other hand)
    swaps_seats: bool  # halfway round, the same hands are in each other's seats


def play_trick(state: State) -> tuple[State, str]:
    """Returns the state after one trick, and the pile in the order in which it was laid."""
    hands, laid = (state.hand1, state.hand2), [0, 0]
    player, due, pile = state.leader - 1, 0, ""
    while laid[player] < len(hands[player]):
        card = hands[player][laid[player]]
        laid[player] += 1
        pile += card
        if card != "-" or due == 0:
            due = PENALTY[card]
            player = 1 - player
        elif due == 1:
            break
        else:
            due -= 1
    # `player` has paid in full or has no card to lay: either way the other takes the pile.
    hand1, hand2 = hands[0][laid[0] :], hands[1][laid[1] :]
    if player == 1:
        return State(hand1 + pile, hand2, 1), pile
    return State(hand1, hand2 + pile, 2), pile


def play(start: State, max_tricks: int) -> Finished | Infinite | None:
    """Plays to the end or the cycle. Returns None if `max_tricks` tricks do not decide the game."""
    course = floyd.follow(start, play_trick, max_tricks)
    if course is None:
        return None
    if isinstance(course, floyd.Ending):
        return Finished(course.last.leader, course.cards, course.steps, course.before_last_step)
    entry = course.state.without_seats
    least, visits, cards, tricks = entry, 0, 0, 0
    for state, pile in floyd.around(course.state, play_trick):
        least, visits = min(least, state.without_seats), visits + (state.without_seats == entry)
        cards, tricks = cards + len(pile), tricks + 1
    return Infinite(course.cards, course.steps, cards, tricks, least, swaps_seats=visits == 2)


def tricks(state: State) -> Iterator[tuple[State, str]]:
    """Yields the state after each trick, and its pile, for as long as the game lasts."""
    while not state.is_over:
        state, pile = play_trick(state)
        yield state, pile


def predecessors(position: Position) -> list[Position]:
    """Returns every position that one trick turns into `position`. Hand 1 leads in all of them.

    The leader won that trick, so its pile is some suffix of their hand. Each suffix is dealt back
    as the rules would have had it laid, and kept if playing it forwards gives `position` again.
    """
    found = []
    for size in range(2, len(position.hand1) + 1):
        kept, pile = position.hand1[:-size], position.hand1[-size:]
        laid, player, due = ["", ""], 0, 0
        for card in pile:
            laid[player] += card
            if card != "-" or due == 0:
                due = PENALTY[card]
                player = 1 - player
        laid[player] += position.hand2
        laid[1 - player] += kept
        if all(laid) and play_trick(State(laid[0], laid[1], 1))[0].without_seats == position:
            earlier = Position(laid[0], laid[1])
            if earlier not in found:
                found.append(earlier)
    return found


def ancestors(root: Position) -> set[Position]:
    """Returns `root` and every position from which play arrives there."""
    seen, waiting = {root}, [root]
    while waiting:
        for earlier in predecessors(waiting.pop()):
            if earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return seen


class Seats(NamedTuple):
    """Holds any number of hands between two tricks. A player without cards is out."""

    hands: tuple[str, ...]
    leader: int  # a seat, from 1

    @property
    def is_over(self) -> bool:
        return sum(map(bool, self.hands)) == 1


def play_round_the_table(rules: Rules, table: Seats) -> tuple[Seats, str]:
    """Plays one trick under any `Rules`, for any number of players. Returns the hands and leader
    after it, and the pile."""
    hands, demands = list(table.hands), dict(zip("-JQKA", (0, *rules.penalties), strict=True))
    seats = [*range(table.leader - 1, len(hands)), *range(table.leader - 1)]
    queue = [seat for seat in seats if hands[seat]]  # those who are in; the first is to lay
    pile, creditor, due = "", None, 0
    while len(queue) > 1:
        player = queue[0]
        card, hands[player] = hands[player][:1], hands[player][1:]
        pile += card
        if not card or (rules.empty_loses and not hands[player]):
            queue.pop(0)
            if creditor is not None:
                break
        elif demands[card]:
            creditor, due = player, demands[card]
            queue.append(queue.pop(0))
        elif creditor is None:
            queue.append(queue.pop(0))
        elif (due := due - 1) == 0:
            break
    winner = queue[0] if creditor is None else creditor
    hands[winner] += pile
    return Seats(tuple(hands), winner + 1), pile
