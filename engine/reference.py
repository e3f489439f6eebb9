"""The rules, written plainly. Every fast path is checked against this file, which uses none."""

from collections.abc import Iterator
from typing import NamedTuple

from .cards import Position

PENALTY = {"-": 0, "J": 1, "Q": 2, "K": 3, "A": 4}


class State(NamedTuple):
    """The table between two tricks. The game is over when a hand is empty."""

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
    """The state after one trick, and the pile in the order in which it was laid."""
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
    """Plays by Floyd's cycle detection. None if `max_tricks` tricks do not settle the game.

    The hare plays the game; the tortoise follows at half its speed, and they meet only on a cycle.
    """
    tortoise = hare = start
    cards = 0
    for tricks in range(1, max_tricks + 1):
        before = hare
        hare, pile = play_trick(hare)
        cards += len(pile)
        if hare.is_over:
            return Finished(hare.leader, cards, tricks, before)
        if tricks % 2 == 0:
            tortoise, _ = play_trick(tortoise)
            if tortoise == hare:
                return _measure_cycle(start, hare)
    return None


def _measure_cycle(start: State, meeting: State) -> Infinite:
    """`meeting` is a whole number of periods on from `start`, so both reach the entry at once."""
    entry, lead_in_cards, lead_in_tricks = start, 0, 0
    while entry != meeting:
        entry, pile = play_trick(entry)
        meeting, _ = play_trick(meeting)
        lead_in_cards += len(pile)
        lead_in_tricks += 1

    least, swaps_seats, period_cards, period_tricks = entry.without_seats, False, 0, 0
    for state, pile in tricks(entry):
        period_cards += len(pile)
        period_tricks += 1
        if state == entry:
            break
        least = min(least, state.without_seats)
        swaps_seats |= state.without_seats == entry.without_seats
    return Infinite(lead_in_cards, lead_in_tricks, period_cards, period_tricks, least, swaps_seats)


def tricks(state: State) -> Iterator[tuple[State, str]]:
    """The state after each trick, and its pile, for as long as the game lasts."""
    while not state.is_over:
        state, pile = play_trick(state)
        yield state, pile


def predecessors(position: Position) -> list[Position]:
    """Every position, leader first, that one trick turns into `position`.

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
    """`root` and every position from which play arrives there."""
    seen, waiting = {root}, [root]
    while waiting:
        for earlier in predecessors(waiting.pop()):
            if earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return seen
