"""Breeding, written plainly. It defines an island, and every kernel is checked against it.

Two neighbouring ranks, say king and ace, play alike until three or more plain cards follow one of
them: then that card is *seen*. If a king and an ace have both gone unseen for a long time, the
position with the two swapped has that same long past, and so is more likely to lie in a long game.
That position is the game's *child*. It is made when the first of the two is about to be seen.

A card that has long gone unseen is *old*, and a game with an old card of both ranks is *fertile*.
An island plays 32 games side by side, in *rounds* of a few steps. After each round comes a
*service*, in which cards grow older, children are born, and games come and go. A *leaver* is a game
that leaves, as a survivor or because it is too large for the kernels. The *second stage* then
measures its length. This file plays by the reference rules, and shares only its constants and its
`Plan` with the kernels.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

from ...engine import reference
from ...engine.cards import PLAIN, SYMBOLS, Position
from .layout import (
    EPOCH,
    FASTEST_PACE,
    HEIGHT_OF_A_PACE,
    LANES,
    LOOKAHEAD,
    MAX_GAP,
    ROOTS,
    SIGHT,
    STACK_ROOM,
    STEPS,
)
from .plan import Plan

OLD = 2  # a card is old once it has gone unseen for this many epochs


class Leaver(NamedTuple):
    position: Position  # leader first
    age: int


@dataclass
class Court:
    symbol: str
    epochs_unseen: int = OLD


class Move(NamedTuple):
    """A court card that is laid in a trick."""

    seat: int  # 0 or 1
    card: Court
    is_seen: bool


@dataclass
class Game:
    state: reference.State  # during a trick, this is already the state after that trick
    courts: list[list[Court]]  # of each seat, from the top
    moves_left: list[Move] = field(default_factory=list)  # of the trick under way
    clock: int = 0
    age: int = 0
    is_fertile: bool = False  # it had an old card of both ranks at the last service
    ran: bool = False  # it moved in over half of the round's steps

    @property
    def is_decided(self) -> bool:
        return not all(self.courts)

    @property
    def cards(self) -> list[Court]:
        """Lists the court cards down the first seat's hand, and then up the second's."""
        return self.courts[0] + self.courts[1][::-1]


def is_on_a_trunk(position: Position) -> bool:
    """Tells whether each hand ends in a court card and the plain cards that pay it."""
    endings = tuple(symbol + PLAIN * due for symbol, due in reference.PENALTY.items() if due)
    return all(hand.endswith(endings) for hand in position)


def _is_too_wide(hand: str) -> bool:
    return PLAIN * (MAX_GAP + 1) in hand


def root_of(origin: Position) -> Game | None:
    """Plays `origin` until it is on a trunk, and returns that position as a new game.

    Returns None if the game ends first, or then has more than MAX_GAP plain cards in a row.
    """
    state = reference.State(*origin, 1)
    while not is_on_a_trunk(state.without_seats):
        state, _ = reference.play_trick(state)
        if state.is_over:
            return None
    hands = state.without_seats
    courts = [[Court(symbol) for symbol in hand if symbol != PLAIN] for hand in hands]
    return None if any(map(_is_too_wide, hands)) else Game(reference.State(*hands, 1), courts)


class Island:
    """Breeds the games numbered in `games`. `origin(n)` gives the position that root n is dealt."""

    def __init__(self, plan: Plan, games: range, origin: Callable[[int], Position]) -> None:
        self.plan, self.origin = plan, origin
        self.ranks = SYMBOLS[plan.lower : plan.lower + 2]
        self.unstarted = games
        self.lanes: list[Game | None] = [None] * LANES
        self.stack: list[Game] = []
        self.roots = self.children = 0

    def leavers(self) -> Iterator[Leaver]:
        """Plays all of the island's games, and yields those that leave for the second stage."""
        while self.unstarted:
            numbers, self.unstarted = self.unstarted[:ROOTS], self.unstarted[ROOTS:]
            self.stack = [root for n in numbers if (root := root_of(self.origin(n)))]
            self.roots, rounds = self.roots + len(numbers), 0
            while self.stack or any(self.lanes):
                for game in filter(None, self.lanes):
                    game.ran = sum(self._step(game) for _ in range(STEPS)) > STEPS // 2
                yield from self._service(ticks=rounds % self.plan.rounds_in_a_tick == 0)
                rounds += 1

    def _next_trick(self, game: Game) -> tuple[reference.State, list[Move]]:
        after, pile = reference.play_trick(game.state)
        places = [place for place, symbol in enumerate(pile) if symbol != PLAIN]
        opener, moves = game.state.leader - 1 + places[0], []
        for turn, place in enumerate(places):
            seat, answer = (opener + turn) % 2, pile[place + 1 : place + 1 + self.plan.lower]
            is_answered_in_time = bool(answer.strip(PLAIN))
            if place == places[-1]:  # paid, but with its rank swapped it might take more cards
                unpaid = self.plan.lower - len(answer)
                is_answered_in_time = bool((after.hand2, after.hand1)[seat][:unpaid].strip(PLAIN))
            moves.append(Move(seat, game.courts[seat][turn // 2], not is_answered_in_time))
        return after, moves

    def _must_leave(self, game: Game) -> bool:
        """Tells whether a game is now a survivor, or its next trick is too large for kernels."""
        after, moves = self._next_trick(game)
        is_too_large = len(moves) > 2 * LOOKAHEAD or _is_too_wide(after.without_seats.hand1)
        return is_too_large or game.age >= self.plan.age_to_survive

    def _sighted(self, game: Game) -> Court | None:
        """Returns the first old card that is about to be seen in the next trick, or None.

        Only the trick's first 2 * SIGHT court cards count, and only if the game is fertile.
        """
        moves = self._next_trick(game)[1][: 2 * SIGHT] if game.is_fertile else []
        return next((card for _, card, is_seen in moves if is_seen and self._is_old(card)), None)

    def _is_old(self, card: Court) -> bool:
        return card.symbol in self.ranks and card.epochs_unseen >= OLD

    def _step(self, game: Game) -> bool:
        """Plays up to two court cards of a game's trick, straight to the winner's hand.

        Returns False, and plays nothing, if a hand has no court card left, or if the game must wait
        for the service, to leave or to have a child.
        """
        if game.is_decided:
            return False
        if not game.moves_left:
            if self._must_leave(game) or self._sighted(game):
                return False
            game.state, game.moves_left = self._next_trick(game)
        moves, game.moves_left = game.moves_left[:2], game.moves_left[2:]
        for seat, card, is_seen in moves:
            game.courts[game.state.leader - 1].append(game.courts[seat].pop(0))
            if is_seen:
                card.epochs_unseen = 0
        return True

    def _service(self, ticks: bool) -> Iterator[Leaver]:
        pace = max(FASTEST_PACE - len(self.stack) // HEIGHT_OF_A_PACE, 0)
        may_breed = len(self.stack) + LANES <= STACK_ROOM and len(self.unstarted) >= LANES
        for lane, game in enumerate(self.lanes):
            if game is None or game.is_decided:
                self.lanes[lane] = None
            elif not game.moves_left and self._must_leave(game):
                self.lanes[lane] = None
                if game.age >= self.plan.age_to_keep:
                    yield Leaver(game.state.without_seats, game.age)
            else:
                sighted = None if game.moves_left else self._sighted(game)
                if game.ran:
                    self._let_time_pass(game, pace, ticks)
                if sighted:
                    sighted.epochs_unseen = 0
                    if may_breed:
                        self._become_the_child(game, sighted)
        self.lanes = [game or (self.stack.pop() if self.stack else None) for game in self.lanes]
        for game in filter(None, self.lanes):
            game.is_fertile = len({card.symbol for card in game.cards if self._is_old(card)}) == 2

    def _let_time_pass(self, game: Game, pace: int, ticks: bool) -> None:
        epochs, game.clock = divmod(game.clock + pace, EPOCH)
        for card in game.cards:
            card.epochs_unseen += epochs
        game.age = min(game.age + ticks, self.plan.age_to_survive)

    def _become_the_child(self, game: Game, sighted: Court) -> None:
        """Puts a copy of `game` on the stack, and turns `game` itself into its child.

        It swaps `sighted`, the old card that is about to be seen, with an old card of the other
        rank. If there is no such card, it does nothing.
        """
        old = (card for card in game.cards if self._is_old(card))
        if not (partner := next((card for card in old if card.symbol != sighted.symbol), None)):
            return
        self.stack.append(deepcopy(game))
        self.unstarted, self.children = self.unstarted[1:], self.children + 1
        sighted.symbol, partner.symbol, game.age = partner.symbol, sighted.symbol, 0
        symbols = (card.symbol for hand in game.courts for card in hand)
        hand1, hand2 = (
            "".join(PLAIN if old == PLAIN else next(symbols) for old in hand)
            for hand in game.state[:2]
        )
        game.state = reference.State(hand1, hand2, game.state.leader)


def trunk_of(leaver: Leaver, plan: Plan) -> int | None:
    """Returns the length in cards of a leaver's game, counted from the start of its trunk.

    Returns 0 if the leaver is not yet a survivor, and its game ends too soon to become one. Returns
    None if the game goes on for over `plan.most_cards` more cards, and so may be endless.
    """
    position, cards = leaver.position, 0
    for _, pile in reference.tricks(reference.State(*position, 1)):
        if cards >= plan.most_cards:
            return None
        cards += len(pile)
    if cards < (plan.age_to_survive - leaver.age) * plan.cards_in_a_tick:
        return 0
    while is_on_a_trunk(position):
        if not (earlier := list(filter(is_on_a_trunk, reference.predecessors(position)))):
            break
        (position,) = earlier
        cards += len(reference.play_trick(reference.State(*position, 1))[1])
    return cards
