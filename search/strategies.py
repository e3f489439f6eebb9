"""The built-in searchers: `random`, `rewind` and `climb`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..engine import screening
from ..engine.arrays import to_array, to_position
from ..engine.cards import Deck
from ..engine.errors import BadInputError
from ..engine.game import MAX_TRICKS, replay
from ..engine.kernels.backward import new_workspace
from ..engine.kernels.floyd import FINISHED, INFINITE
from ..engine.kernels.forward import TABLES, Outcome, settle_all
from ..engine.kernels.jit import Bytes, Integers
from ..engine.kernels.pools import ROUND, deals_of
from ..engine.kernels.tokens import new_tables
from ..engine.notation import read_deal
from ..engine.records import Find, Settings, Step
from .kernels import climbing
from .kernels.dealing import deal_round
from .strategy import Batch, Strategy, register
from .tail import tail_of

_STATUS, _CARDS, _MARK = map(Outcome._fields.index, ("status", "cards", "cycle_mark"))
_NO_FLOOR = 2**62
_PARTS = 8  # of a batch, each within one round; between them it can be cancelled
_SLICE = 1024  # survivors that are settled at once
_FEWEST_SURVIVORS = 32  # expected in a batch, so that a short one has a best game too


def _scaled(games: int, deck: Deck) -> int:
    """As much work on `deck` as `games` games on the standard one, as a power of two."""
    return games >> (tail_of(deck).mean // 300).bit_length()


def _screened_games(deck: Deck) -> int:
    games = _scaled(1 << (21 if screening.fits_vectors(deck) else 18), deck)
    return min(games, max(1 << deck.deals.bit_length(), 256))


def _survivors(batch: Batch, budget: int, promising: bool) -> Iterator[Bytes]:
    """The batch's deals that survive `budget` cards. If none does, its first deals stand in."""
    deck, cards = batch.deck, to_array(batch.deck.cards)
    end, games = batch.first_game + batch.games, _screened_games(batch.deck) // _PARTS
    held, seen = np.empty((0, deck.size), np.uint8), 0
    for start in range(batch.first_game, end, games):
        batch.check_cancelled()
        number, skipped = divmod(start, ROUND)
        starts = range(skipped, skipped + min(games, end - start))
        hands = deal_round(cards, batch.seed, number, promising)
        found = screening.survivors(deck, hands, starts, budget)
        seen += len(found)
        if not seen and start + games >= end:
            found = np.array(starts[:_SLICE])
        held = np.concatenate([held, deals_of(*hands, found)])
        while len(held) >= _SLICE:
            yield held[:_SLICE]
            held = held[_SLICE:]
            batch.check_cancelled()
    if len(held):
        yield held


def _notable(outcomes: Integers, floor: int, cycles: set[int]) -> Iterator[tuple[int, int | None]]:
    """Row and cards of the longest game, those of `floor` cards, and one for each new cycle."""
    finished = outcomes[:, _STATUS] == FINISHED
    cards = np.where(finished, outcomes[:, _CARDS], 0)
    for row in np.flatnonzero(~finished | (cards >= min(floor, cards.max()))).tolist():
        if finished[row]:
            yield row, int(cards[row])
        elif _is_first_of_its_cycle(outcomes[row, _STATUS], outcomes[row, _MARK], cycles):
            yield row, None


def _is_first_of_its_cycle(status: int, mark: int, cycles: set[int]) -> bool:
    is_first = status != INFINITE or mark not in cycles
    cycles.add(mark)
    return is_first


def _text(deal: Bytes) -> str:
    return str(to_position(deal))


class _Screened(Strategy):
    def kernel(self, settings: Settings) -> str:
        return screening.choose_kernel(Deck.parse(settings.deck))

    def warm_up(self, settings: Settings) -> None:
        super().warm_up(settings)  # a single game needs no screening
        next(_survivors(Batch(settings, 0, 0, 0, 1), budget=1, promising=False))


@register
class Random(_Screened):
    """Random restarts: uniform deals, screened on the vector kernel."""

    name = "random"

    def batch_games(self, settings: Settings) -> int:
        deck = Deck.parse(settings.deck)
        games_for_one = tail_of(deck).games_for_one_of(settings.min_cards or _NO_FLOOR)
        return min(_screened_games(deck), 256 * games_for_one)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, floor = batch.deck, batch.settings.min_cards or _NO_FLOOR
        wanted = min(floor, tail_of(deck).cards_of_one_in(batch.games // _FEWEST_SURVIVORS))
        tables, cycles = new_tables(TABLES, deck.court_cards), set[int]()
        for deals in _survivors(batch, wanted - screening.longest_casualty(deck), promising=False):
            outcomes = settle_all(tables, deals, deck.size // 2, MAX_TRICKS)
            for row, cards in _notable(outcomes, floor, cycles):
                yield Find(_text(deals[row]), cards)


@register
class Rewind(_Screened):
    """Random restarts, then the exact climb through each survivor's family."""

    name = "rewind"
    one_survivor_in = 4096
    inexhaustible = 2**52  # deals; a smaller deck's promising starts could all miss its best family

    def batch_games(self, settings: Settings) -> int:
        return _screened_games(Deck.parse(settings.deck))

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, floor = batch.deck, batch.settings.min_cards or _NO_FLOOR
        rarity = min(self.one_survivor_in, batch.games // _FEWEST_SURVIVORS)
        work = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH)
        promising, cycles = deck.deals > self.inexhaustible, set[int]()
        for starts in _survivors(batch, tail_of(deck).cards_of_one_in(rarity), promising):
            deals = starts.copy()
            outcomes = climbing.climb_families(work, deals, floor, MAX_TRICKS)
            for row, cards in _notable(outcomes, floor, cycles):
                start, deal = _text(starts[row]), _text(deals[row])
                yield Find(deal, cards, (Step(start, "rewind"),) if deal != start else ())


@register
class Climb(Strategy):
    """Hill-climbing with random restarts. Each batch's first climb is from the given start."""

    name = "climb"
    mutations = ("swap", "move", "rewind")
    longest_trail = 256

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
        return _scaled(1 << 16, Deck.parse(settings.deck))

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, start = batch.deck, batch.settings.start
        floor, ordered = batch.settings.min_cards or _NO_FLOOR, to_array(deck.cards)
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
                if _is_first_of_its_cycle(status, mark, cycles):
                    yield self._find(trail, last, None)
            elif cards > best or cards >= floor:
                best = max(best, cards)
                yield self._find(trail, last, cards)
            played, start = played + games, None

    def _find(self, trail: climbing.Trail, last: int, cards: int | None) -> Find:
        steps = zip(trail.deals[:last], trail.mutations[1:], strict=False)
        lineage = tuple(Step(_text(parent), self.mutations[mutation]) for parent, mutation in steps)
        return Find(_text(trail.deals[last]), cards, lineage)
