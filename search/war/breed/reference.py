"""Breeds games of War in plain Python, by the reference rules. `island` is tested against this.

Cards are numbered from the weakest up, and a game keeps a list of every position that it has been
through. Each card has two *stamps*, one for the rank above it and one for the rank below. A stamp's
value is the place in that list since which the card has been compared with neither that rank nor
its own.

A *child* is a copy of a game with two cards of neighbouring ranks swapped. Each of the two has a
stamp for the other's rank. The swap changes no move since the later of those stamps, so the child's
list starts there.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ....engine.war.game import replay
from ....engine.war.notation import Deal, dealt
from ....engine.war.reference import Cards, Referee, State
from ....engine.war.rules import Pack, Rules

Stamp: TypeAlias = tuple[int, int]  # a card, and 1 for the rank above it or -1 for the rank below


class Played(NamedTuple):
    start: Deal
    laid: int | None  # the cards that each player lays, or None if the game never ends


@dataclass
class _Game:
    states: list[State]
    laid: list[int]  # for each of the states, the cards that each player has laid by then
    stamps: dict[Stamp, int]


class PlainIsland:
    """Plays games one at a time: the newest waiting child, or if none waits the next of `deals`."""

    def __init__(self, pack: Pack, rules: Rules, window_step: int, deals: Iterator[Cards]) -> None:
        self.pack, self.rules, self.window_step, self.deals = pack, rules, window_step, deals
        self.ranks = sorted(pack.ranks, reverse=rules.one_high)
        self.referee = Referee(rules, pack, lambda: 0.5, self.ranks)
        self.waiting: list[_Game] = []

    def play_one(self) -> Played:
        game = self.waiting.pop() if self.waiting else self._dealt()
        left, right = game.states[0]
        start = dealt([self.ranks[card] for card in left + right], self.pack, len(left))
        born, meetings = game.laid[-1], []
        is_endless = replay(start, self.rules).status == "infinite"
        while not game.states[-1].is_over:
            if is_endless and game.laid[-1] - born >= self.pack.size**2:
                return Played(start, None)
            now = len(game.states) - 1
            meetings += [(now, stamps) for stamps in self._move(game)]
        for now, stamps in meetings:
            self._breed(game, now, stamps)
            game.stamps |= dict.fromkeys(stamps, now + 1)
        return Played(start, game.laid[-1] - game.laid[0])

    def _dealt(self) -> _Game:
        cards, split = next(self.deals), self.pack.left_size
        stamps = {(card, side): 0 for card in cards for side in (-1, 1)}
        return _Game([State(cards[:split], cards[split:])], [0], stamps)

    def _level(self, card: int) -> int:
        return card // self.pack.suits

    def _move(self, game: _Game) -> list[tuple[Stamp, Stamp]]:
        """Plays one move, and lists the stamps that its comparisons reset, in pairs: one stamp of
        each of the two cards compared.

        If a player has too few cards to settle a tie, the game ends and the list is empty.
        """
        state, compared = game.states[-1], []
        for left, right in list(zip(*state, strict=False))[:: self.rules.face_down + 1]:
            compared.append((left, right))
            if self._level(left) != self._level(right):
                break
        else:
            game.states.append(State((), ()))
            game.laid.append(game.laid[-1] + 1)
            return []
        after, pile = self.referee.move(state)
        if self.rules.order == "high":  # the same order of ranks, but with a fixed one of suits
            pile, winner = (
                tuple(sorted(pile, reverse=True)),
                int(len(after.right) > len(state.right)),
            )
            hand = after[winner][: -len(pile)] + pile
            after = State(after.left, hand) if winner else State(hand, after.right)
            compared = [(card, higher) for n, card in enumerate(pile) for higher in pile[:n]]
        game.states.append(after)
        game.laid.append(game.laid[-1] + len(pile) // 2)
        return [stamps for cards in compared for stamps in self._stamps_set_by(*cards)]

    def _stamps_set_by(self, one: int, other: int) -> list[tuple[Stamp, Stamp]]:
        distance = abs(self._level(one) - self._level(other))
        if distance == 0:
            return [((one, side), (other, side)) for side in (1, -1)]
        return [((min(one, other), 1), (max(one, other), -1))] if distance == 1 else []

    def _facing(self, stamp: Stamp) -> list[Stamp]:
        """Lists the stamps of the cards that `stamp`'s card may be swapped with.

        For (card, 1) they are (other, -1) for each card of the rank above, and the reverse for
        (card, -1). The list is empty if there is no such rank. With `low_beats_high`, it is also
        empty if either rank is the lowest or the highest, as those do not play like their
        neighbours.
        """
        card, side = stamp
        levels, odd_ranks = {self._level(card), self._level(card) + side}, self.rules.low_beats_high
        if min(levels) < odd_ranks or max(levels) >= len(set(self.ranks)) - odd_ranks:
            return []
        cards = range(self.pack.size)
        return [(one, -side) for one in cards if self._level(one) == self._level(card) + side]

    def _breed(self, game: _Game, now: int, stamps: tuple[Stamp, Stamp]) -> None:
        for stamp in filter(self._facing, stamps):
            partner = min(self._facing(stamp), key=game.stamps.__getitem__)
            since = max(game.stamps[stamp], game.stamps[partner])
            if game.laid[now] - game.laid[since] > len(self.waiting) * self.window_step:
                self.waiting.append(self._child(game, since, now, stamp, partner))
                return

    def _child(self, game: _Game, since: int, now: int, stamp: Stamp, partner: Stamp) -> _Game:
        swap = {stamp[0]: partner[0], partner[0]: stamp[0]}
        states = [
            State(*(tuple(swap.get(card, card) for card in hand) for hand in state))
            for state in game.states[since : now + 1]
        ]
        stamps = {key: min(max(place, since), now) - since for key, place in game.stamps.items()}
        outer = [(min(swap), -1), (max(swap), 1)]
        unknown = [partner, *outer, *self._facing(outer[0]), *self._facing(outer[1])]
        return _Game(
            states, game.laid[since : now + 1], stamps | dict.fromkeys(unknown, now - since)
        )
