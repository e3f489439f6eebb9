"""Builds the graph of a small game of War: a node for each state (a pair of hands), and an edge for
each possible move (one pile won).
"""

import os
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.arrangements import number_of
from ...engine.war.notation import Deal, dealt
from ...engine.war.rules import Pack, Rules
from ...wording.errors import BadInputError
from ..backends.threads import Threads
from ..devices.machine import thread_count
from .kernels import UNREACHED, in_degrees, link_states, spread_back
from .moves import kernel_rules, new_states
from .players import arrangement

Mask = NDArray[np.bool_]

BYTES_FOR_A_STATE, BYTES_TO_SOLVE_A_STATE = 24, 220
_MAX_STATES = 2**31 - 2
_ARRANGEMENTS_IN_A_BATCH = 1 << 15


def _memory() -> int:
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, ValueError, OSError):  # Windows does not say
        return 8 * 10**9


def refuse_what_cannot_fit(pack: Pack, bytes_for_a_state: int) -> None:
    states, allowed = pack.states, _memory() // 3
    if states > _MAX_STATES or states * bytes_for_a_state > allowed:
        needed = Decimal(states * bytes_for_a_state) / 10**9
        gigabytes = f"{needed:,.0f}" if needed < 10**9 else f"{needed:.1e}"
        raise BadInputError(
            f"{pack.size} cards have {Decimal(states):.2g} states, which would need "
            f"{gigabytes} GB of memory. The limits are {allowed / 1e9:.1f} GB, a third of this "
            "machine's, and 2.1e9 states"
        )


class Graph:
    """Holds the two states that can follow each state. In `successors`, column 0 is for a move in
    which the winner's own card goes under the hand first, and column 1 for one in which it goes
    last. If the rules leave no choice, the two are the same.

    States are numbered as in `kernels.link_states`. One more node, after the last, stands for a
    draw.
    """

    def __init__(self, pack: Pack, rules: Rules, threads: int | None = None) -> None:
        if rules.order == "shuffle" and pack.suits > 1:
            raise BadInputError("with ties, the chain takes any order but shuffle")
        refuse_what_cannot_fit(pack, BYTES_FOR_A_STATE)
        self.pack, self.rules, self.states = pack, rules, pack.states
        self.successors = np.full((self.states + 1, 2), self.states, np.int32)
        self.winners = np.zeros(self.states + 1, np.uint8)  # of the next move: 0 left, 1 right
        with Threads(self._link, thread_count(threads)) as workers:
            for _ in workers.results(range(0, pack.arrangements, _ARRANGEMENTS_IN_A_BATCH)):
                pass
        for winner, chance in enumerate(rules.own_card_last):
            if chance in (0, 1):  # the order is certain, so both edges get the same target
                theirs = self.winners == winner
                np.copyto(
                    self.successors[:, 1 - int(chance)],
                    self.successors[:, int(chance)],
                    where=theirs,
                )

    def _link(self, first: int) -> None:
        pack, splits = self.pack, self.pack.size + 1
        own_first, own_last = (kernel_rules(rules, pack) for rules in self.rules.choices)
        rows = slice(first * splits, min((first + _ARRANGEMENTS_IN_A_BATCH) * splits, self.states))
        ranks, seats = arrangement(pack, first), new_states(pack)[0]
        link_states(
            seats,
            (own_first, own_last),
            ranks,
            first,
            self.states,
            self.successors[rows],
            self.winners[rows],
        )

    def with_left_size(self, size: int) -> Mask:
        chosen = np.zeros(self.states + 1, np.bool_)
        chosen[size : self.states : self.pack.size + 1] = True
        return chosen

    @cached_property
    def final(self) -> Mask:
        final = self.with_left_size(0) | self.with_left_size(self.pack.size)
        final[self.states] = True
        return final

    def distances_to(self, targets: Mask) -> NDArray[np.int32]:
        """Returns the fewest moves from each state to one of `targets`, or UNREACHED."""
        distances = targets.astype(np.int32)
        distances += UNREACHED
        spread_back(self.successors, distances)
        return distances

    @cached_property
    def distances(self) -> NDArray[np.int32]:
        """Returns the fewest moves from each state to the end of the game."""
        return self.distances_to(self.final)

    @cached_property
    def wandering(self) -> Mask:
        return np.equal(self.distances, UNREACHED)

    def in_degree_counts(self) -> dict[int, int]:
        degrees = in_degrees(self.successors)[: self.states]
        counts = {degree: int((degrees == degree).sum()) for degree in range(degrees.max() + 1)}
        return {degree: count for degree, count in counts.items() if count}

    def state_of(self, deal: Deal) -> int:
        ranks = np.array(deal.left + deal.right, np.int16)
        number = number_of(ranks, np.zeros(self.pack.highest + 1, np.int64))
        return number * (self.pack.size + 1) + len(deal.left)

    def text_of(self, state: int) -> str:
        if state == self.states:
            return "draw"
        number, split = divmod(state, self.pack.size + 1)
        return str(dealt(arrangement(self.pack, number).tolist(), self.pack, split))

    def shortest_way(self, state: int) -> list[str] | None:
        """Lists the states on a shortest way from this one to an end, or None if there is none."""
        if self.wandering[state]:
            return None
        way = [state]
        while distance := self.distances[way[-1]]:
            way.append(
                next(int(s) for s in self.successors[way[-1]] if self.distances[s] == distance - 1)
            )
        return list(map(self.text_of, way))
