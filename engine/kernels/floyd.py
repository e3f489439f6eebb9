"""Compiles Floyd's cycle detection for any game whose state is one array."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import copy, step

FINISHED, INFINITE, UNDECIDED = range(3)

State: TypeAlias = NDArray[np.int16]


class Course(NamedTuple):
    status: int
    steps: int  # to the end of the game, or to the entry to its cycle
    cards: int
    period_steps: int
    period_cards: int


def detector(
    name: str,
    advance: Callable[[State, Any], tuple[int, bool]],
    same: Callable[[State, State], bool],
) -> Callable[[State, Any, int], Course]:
    """Compiles `follow(states, rules, max_steps)`, which plays the game in `states[0]` to its end
    or cycle, and returns its `Course`.

    `advance(state, rules)` plays a step, and returns the cards laid and whether the game is over.
    `same` compares two states, and `name` must differ for each detector. `follow` uses `states[1]`
    and `states[2]` as working memory. It leaves `states[0]` at the entry to the cycle if the game
    is infinite, and otherwise unchanged.
    """

    def follow(states: State, rules: Any, max_steps: int) -> Course:
        game, tortoise, hare = states[0], states[1], states[2]
        copy(tortoise, game)
        copy(hare, game)
        steps = cards = 0
        while steps == 0 or steps % 2 or not same(tortoise, hare):
            if steps == max_steps:
                return Course(UNDECIDED, 0, 0, 0, 0)
            laid, is_over = advance(hare, rules)
            steps, cards = steps + 1, cards + laid
            if is_over:
                return Course(FINISHED, steps, cards, 0, 0)
            if steps % 2 == 0:
                advance(tortoise, rules)

        steps = cards = period_steps = period_cards = 0
        while not same(game, hare):
            steps, cards = steps + 1, cards + advance(game, rules)[0]
            advance(hare, rules)
        while period_steps == 0 or not same(game, hare):
            period_steps, period_cards = period_steps + 1, period_cards + advance(hare, rules)[0]
        return Course(INFINITE, steps, cards, period_steps, period_cards)

    follow.__qualname__ = f"follow_{name}"  # cached code is linked by name
    return step(follow)
