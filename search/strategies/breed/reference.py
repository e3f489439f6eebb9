"""Breeding, written plainly. It defines a root's tree, and the kernels are checked against it.

Two neighbouring ranks, say king and ace, play alike until three or more plain cards follow one of
them: then that card is *seen*. If a king and an ace have both gone unseen for a long time, the
position with the two swapped has that same long past, and so is more likely to lie in a long game.
A game *forks* when the first of such a pair is about to be seen, and the swapped game is its child.

Ages are coarse, to fit in a kernel's tokens. Time passes in *epochs* of some twenty tricks. A card
grows one step older when an epoch ends, is old after two steps, and is young again once it is seen.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....engine import reference
from ....engine.cards import PLAIN, SYMBOLS, Position
from ....engine.descent import Swap

OLD = 2
OLD_IN_A_ROOT = 4  # of each rank, the first so many: a tree begins by trying every order of them
MAX_FORKS = 64  # on any line from a root, so that every tree is finite
FORKING_CARDS = 4  # the court cards at the start of a pile that can make a game fork
MAX_GAP = 31  # plain cards in a row; a game that might get more is a survivor at once


class Card(NamedTuple):
    symbol: str
    age: int


class Bred(NamedTuple):
    """A game of a tree."""

    start: Position
    descent: tuple[Swap, ...]
    is_survivor: bool


@dataclass(frozen=True)
class _Game:
    leader: list[Card]
    other: list[Card]
    clock: int = 0
    forks: int = 0
    descent: tuple[Swap, ...] = ()

    @property
    def position(self) -> Position:
        return Position(
            *("".join(card.symbol for card in hand) for hand in (self.leader, self.other))
        )


def _is_decided(position: Position) -> bool:
    return not all(hand.strip(PLAIN) for hand in position)


def _is_too_wide(position: Position) -> bool:
    return any(PLAIN * (MAX_GAP + 1) in hand for hand in position)


def _may_grow_too_wide(position: Position, pile: str) -> bool:
    """Whether either hand would be, with the pile under it."""
    return _is_too_wide(Position(*(hand + pile for hand in position)))


def _places_of(pile: str, leaders_cards: int) -> list[int]:
    """Where each card of a pile lay, counted from 0 through the leader's hand, then the other."""
    places, tops, player, is_paying = [], [0, leaders_cards], 0, False
    for symbol in pile:
        places.append(tops[player])
        tops[player] += 1
        is_paying = is_paying or symbol != PLAIN
        if symbol != PLAIN or not is_paying:
            player = 1 - player
    return places


@dataclass(frozen=True)
class Breeder:
    lower: int  # the penalty of the lower of the two ranks
    pace: int  # what a trick adds to a game's clock
    epoch: int  # on that clock
    epochs_to_survive: int  # a game that sees this many end is a survivor, and breeds no more

    def tree(self, root: Position) -> Iterator[Bred]:
        """Every game of a root's tree: each before its children, and its last child first."""
        if _is_decided(root) or _is_too_wide(root):
            yield Bred(root, (), is_survivor=not _is_decided(root))
            return
        symbols, split = "".join(root), len(root.hand1)
        cards = [
            Card(symbol, OLD if symbols[:place].count(symbol) < OLD_IN_A_ROOT else 0)
            for place, symbol in enumerate(symbols)
        ]
        waiting = [_Game(cards[:split], cards[split:])]
        while waiting:
            game = waiting.pop()
            yield Bred(game.position, game.descent, self._survives(game, waiting))

    def _survives(self, game: _Game, children: list[_Game]) -> bool:
        """Plays a game, and adds its children to the list."""
        tricks = epochs = 0
        while True:
            if game.clock >= self.epoch:
                game, epochs = self._older(game), epochs + 1
            if epochs == self.epochs_to_survive:
                return True
            state, pile = reference.play_trick(reference.State(*game.position, 1))
            if _may_grow_too_wide(game.position, pile):
                return True
            if _is_decided(state.without_seats):
                return False
            places = _places_of(pile, len(game.leader))
            if child := self._child(game, pile, places, tricks):
                children.append(child)
                game = replace(game, forks=child.forks)
            game, tricks = self._after_trick(game, pile, places, state.leader), tricks + 1

    def _older(self, game: _Game) -> _Game:
        leader, other = (
            [Card(symbol, min(age + 1, OLD)) for symbol, age in hand]
            for hand in (game.leader, game.other)
        )
        return replace(game, leader=leader, other=other, clock=game.clock - self.epoch)

    def _is_seen(self, pile: str, index: int) -> bool:
        return pile[index + 1 :].startswith(PLAIN * self.lower)

    def _child(self, game: _Game, pile: str, places: list[int], tricks: int) -> _Game | None:
        """The game before this trick, with the first old card that the trick sees swapped for an
        old one of the other rank: the leader's highest up, or else the other's lowest down."""
        cards, split, ranks = game.leader + game.other, len(game.leader), SYMBOLS[self.lower :][:2]
        courts = [index for index, symbol in enumerate(pile) if symbol != PLAIN][:FORKING_CARDS]
        old = [
            place
            for place in (*range(split), *reversed(range(split, len(cards))))
            if cards[place].symbol in ranks and cards[place].age == OLD
        ]
        pairs = (
            (places[index], partner)
            for index in courts
            if places[index] in old and self._is_seen(pile, index)
            for partner in old
            if cards[partner].symbol != pile[index]
        )
        pair = next(pairs, None)
        if pair is None or game.forks == MAX_FORKS:
            return None
        seen, partner = pair
        cards[seen], cards[partner] = Card(cards[partner].symbol, 0), cards[seen]
        descent = (*game.descent, Swap(tricks, seen + 1, partner + 1))
        return _Game(cards[:split], cards[split:], game.clock, game.forks + 1, descent)

    def _after_trick(self, game: _Game, pile: str, places: list[int], winner: int) -> _Game:
        cards, split = game.leader + game.other, len(game.leader)
        won = [
            Card(pile[index], 0) if self._is_seen(pile, index) else cards[place]
            for index, place in enumerate(places)
        ]
        led = sum(place < split for place in places)
        hands = game.leader[led:], game.other[len(pile) - led :]
        leader, other = hands[winner - 1] + won, hands[2 - winner]
        return replace(game, leader=leader, other=other, clock=game.clock + self.pace)
