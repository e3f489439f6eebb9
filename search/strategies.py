"""The searchers that deal every game or climb afresh: `random`, `rewind` and `climb`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..engine import screening
from ..engine.arrays import to_array, to_position
from ..engine.errors import BadInputError
from ..engine.game import MAX_TRICKS, replay
from ..engine.kernels.backward import new_workspace
from ..engine.kernels.floyd import FINISHED
from ..engine.kernels.forward import TABLES, settle_all
from ..engine.kernels.jit import Bytes
from ..engine.kernels.tokens import new_tables
from ..engine.notation import read_deal
from ..engine.records import Find, Settings, Step
from .backends.processors import processor
from .kernels import climbing
from .kernels.dealing import Dealer, deals_at, start_dealt_as
from .odds import ways_in
from .screened import (
    NO_FLOOR,
    SLICE,
    Screened,
    is_first_of_its_cycle,
    notable_rows,
    scaled,
    survivor_threshold,
)
from .strategy import Batch, Strategy, register
from .tail import tail_of


def _survivors(batch: Batch, dealer: Dealer, budget: int) -> Iterator[Bytes]:
    """The batch's deals that survive `budget` cards. If none does, its first deals stand in."""
    starts = range(batch.first_game, batch.first_game + batch.games)
    held, seen = np.empty(0, np.int64), 0
    for found in processor(batch.backend).survivors(batch.deck, dealer, starts, budget):
        held, seen = np.concatenate([held, found]), seen + len(found)
        batch.check_cancelled()
        while len(held) >= SLICE:
            yield deals_at(dealer, held[:SLICE])
            held = held[SLICE:]
            batch.check_cancelled()
    if len(held) or not seen:
        yield deals_at(dealer, held if seen else np.array(starts[:SLICE]))


def _text(deal: Bytes) -> str:
    return str(to_position(deal))


class _Dealing(Screened):
    """Screens starts that are dealt from pools."""

    def warm_up(self, settings: Settings) -> None:
        super().warm_up(settings)  # a single game needs no screening
        batch = Batch(settings, 0, 0, 0, 1)
        next(_survivors(batch, self.dealer(batch), budget=1))

    def dealer(self, batch: Batch) -> Dealer:
        return Dealer(to_array(batch.deck.cards), batch.seed, promising=False)

    def game_that_starts_as(self, batch: Batch, deal: str) -> int | None:
        cards, first = to_array(deal), batch.first_game
        if len(cards) != batch.deck.size:
            return None
        start = start_dealt_as(self.dealer(batch), cards, first, first + batch.games)
        return start if start >= 0 else None


@register
class Random(_Dealing):
    """Random restarts: uniform deals, screened on the vector kernel."""

    name = "random"

    def gain(self, settings: Settings, cards: int) -> float:
        return 1.0

    def batch_games(self, settings: Settings) -> int:
        tail = tail_of(settings.parsed_deck)
        games_for_one = tail.games_for_one_of(settings.min_cards or NO_FLOOR)
        return min(super().batch_games(settings), 256 * games_for_one)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, floor = batch.deck, batch.settings.min_cards or NO_FLOOR
        budget = min(
            floor - screening.longest_casualty(deck), survivor_threshold(batch, batch.games)
        )
        tables, cycles = new_tables(TABLES, deck.court_cards), set[int]()
        for deals in _survivors(batch, self.dealer(batch), budget):
            outcomes = settle_all(tables, deals, deck.size // 2, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, floor, cycles):
                yield Find(_text(deals[row]), cards)


@register
class Rewind(_Dealing):
    """Random restarts, then the exact climb through each survivor's family."""

    name = "rewind"
    one_survivor_in = 1024
    inexhaustible = 2**52  # deals; a smaller deck's promising starts could all miss its best family

    def gain(self, settings: Settings, cards: int) -> float:
        """The factor is fitted to runs: see docs/hunting.md."""
        usual = tail_of(settings.parsed_deck).cards_of_one_in(self.one_survivor_in)
        given = settings.survivor_cards
        return 1.26 * ways_in(cards, usual if given is None else given)

    def dealer(self, batch: Batch) -> Dealer:
        return super().dealer(batch)._replace(promising=batch.deck.deals > self.inexhaustible)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, floor = batch.deck, batch.settings.min_cards or NO_FLOOR
        work = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH)
        budget, cycles = survivor_threshold(batch, self.one_survivor_in), set[int]()
        for starts in _survivors(batch, self.dealer(batch), budget):
            deals, splits = starts.copy(), np.full(len(starts), deck.size // 2)
            outcomes = climbing.climb_families(work, deals, splits, floor, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, floor, cycles):
                start, deal = _text(starts[row]), _text(deals[row])
                yield Find(deal, cards, (Step(start, "rewind"),) if deal != start else ())


@register
class Climb(Strategy):
    """Hill-climbing with random restarts. Each batch's first climb is from the given start."""

    name = "climb"
    mutations = ("swap", "move", "rewind")
    longest_trail = 256

    def gain(self, settings: Settings, cards: int) -> float | None:
        return None if settings.start else 5.0

    def checked(self, settings: Settings) -> Settings:
        if settings.start is None:
            return settings
        written = read_deal(settings.start, deck=settings.deck)
        deal = written.position.led_by(written.first)
        if not deal.is_even:
            raise BadInputError(
                "a climb must start from an even deal, and these hands differ in size"
            )
        if replay(deal).cards is None:
            raise BadInputError("that deal never ends, so it has no length to improve on")
        return replace(settings, start=str(deal))

    def batch_games(self, settings: Settings) -> int:
        return scaled(1 << 16, settings.parsed_deck)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, start = batch.deck, batch.settings.start
        floor, ordered = batch.settings.min_cards or NO_FLOOR, to_array(deck.cards)
        work = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH)
        deals = np.zeros((self.longest_trail, deck.size), np.uint8)
        trail = climbing.Trail(deals, np.zeros(self.longest_trail, np.int64))
        played, best, key, cycles = 0, 0, batch.key, set[int]()
        while played < batch.games:
            batch.check_cancelled()
            deals[0] = to_array(start) if start else ordered
            limits = (batch.games - played, MAX_TRICKS)
            games, last, status, cards, mark = climbing.climb(
                work, trail, (key, played), limits, not start
            )
            if status != FINISHED:
                if is_first_of_its_cycle(status, mark, cycles):
                    yield self._find(trail, last, None)
            elif cards > best or cards >= floor:
                best = max(best, cards)
                yield self._find(trail, last, cards)
            played, start = played + games, None

    def _find(self, trail: climbing.Trail, last: int, cards: int | None) -> Find:
        steps = zip(trail.deals[:last], trail.mutations[1:], strict=False)
        lineage = tuple(Step(_text(parent), self.mutations[mutation]) for parent, mutation in steps)
        return Find(_text(trail.deals[last]), cards, lineage)
