"""Detects cycles by Floyd's method, in plain Python, for any card game without choices.

A game is given as a function `step`, which plays one trick or move from a state, and returns the
next state and the pile of cards that were laid.
"""

from collections.abc import Callable, Iterator, Sequence, Sized
from math import lcm
from typing import Generic, NamedTuple, Protocol, TypeVar


class _State(Protocol):
    @property
    def is_over(self) -> bool: ...


State = TypeVar("State", bound=_State)
Pile = TypeVar("Pile", bound=Sized)


class Ending(NamedTuple, Generic[State]):
    before_last_step: State
    last: State
    steps: int
    cards: int


class Entry(NamedTuple, Generic[State]):
    """Holds the state at which a game enters its cycle, and the steps and cards played before."""

    state: State
    steps: int
    cards: int


def follow(
    start: State, step: Callable[[State], tuple[State, Pile]], max_steps: int
) -> Ending[State] | Entry[State] | None:
    """Plays a game from `start`, and returns its `Ending`, or the `Entry` to its cycle.

    Returns None if neither is found within `max_steps` steps. The hare plays the game, the tortoise
    follows at half its speed, and they meet only on a cycle.
    """
    tortoise = hare = start
    cards = 0
    for steps in range(1, max_steps + 1):
        before = hare
        hare, pile = step(hare)
        cards += len(pile)
        if hare.is_over:
            return Ending(before, hare, steps, cards)
        if steps % 2 == 0:
            tortoise, _ = step(tortoise)
            if tortoise == hare:
                return _entry(start, hare, step)
    return None


def _entry(state: State, ahead: State, step: Callable[[State], tuple[State, Pile]]) -> Entry[State]:
    """Plays from `state` to the first state that repeats.

    `ahead` must be a whole number of turns of the cycle further on, so that the two meet there.
    """
    steps = cards = 0
    while state != ahead:
        state, pile = step(state)
        ahead, _ = step(ahead)
        steps, cards = steps + 1, cards + len(pile)
    return Entry(state, steps, cards)


def around(
    entry: State, step: Callable[[State], tuple[State, Pile]]
) -> Iterator[tuple[State, Pile]]:
    """Plays once round a cycle, from `entry` back to it. Yields the state after each step, and the
    step's pile."""
    state, pile = step(entry)
    yield state, pile
    while state != entry:
        state, pile = step(state)
        yield state, pile


def order_of(permutation: Sequence[int]) -> int:
    """Returns the order of a permutation: how often it must be applied to put every card back."""
    order, unseen = 1, set(permutation)
    while unseen:
        place, length = permutation[unseen.pop()], 1
        while place in unseen:
            unseen.remove(place)
            place, length = permutation[place], length + 1
        order = lcm(order, length)
    return order
