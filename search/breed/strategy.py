"""The strategy `breed`: a device grows islands, and the host rewinds their best survivors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...engine import descent
from ...engine.arrays import to_position
from ...engine.card_games import BEGGAR_MY_NEIGHBOUR, card_game
from ...engine.errors import BadInputError
from ...engine.game import MAX_TRICKS, replay
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.jit import Bytes, Integers
from ...engine.notation import read_deal
from ...engine.runs import Find, Settings, Step
from ..devices.device import CPU, parts_of
from ..kernels import climbing
from ..strategies.screened import ONLY_THE_BEST, SLICE, Screened, notable_rows, survivor_threshold
from ..strategies.tail import tail_of
from ..strategy import Batch, Bundle, register
from . import cpu, gpu
from .islands import Job, Survivors
from .layout import ISLAND_GAMES
from .origins import origins_for
from .plan import Plan, obstacle, plan_for
from .rows import origins_of, positions_of

_SMALLEST_BATCH = 16 * ISLAND_GAMES  # fills the widest vector
_LONG_DEALS_IN_A_BUNDLE = 256  # uniform ones of `min_cards`; its finds are some 15 times as many
_NO_ISLAND = -1


@register
class Breed(Screened):
    """Hill-climbing by swaps that a game has not seen for a long time. See `reference`."""

    name = "breed"
    version = 2
    usual_batch = 1 << 22
    one_survivor_in = 1024

    @staticmethod
    def obstacle(settings: Settings) -> str | None:
        """Why it cannot serve a deck of its own game."""
        is_its_game = card_game(settings.deck) is BEGGAR_MY_NEIGHBOUR
        return obstacle(settings.parsed_deck) if is_its_game else None

    def checked(self, settings: Settings) -> Settings:
        if reason := self.obstacle(settings):
            raise BadInputError(reason)
        if settings.start is None:
            return settings
        written = read_deal(settings.start, deck=settings.deck)
        start = written.position.led_by(written.first)
        if replay(start).cards is None:
            raise BadInputError("that deal never ends, so it has no length to improve on")
        return replace(settings, start=str(start))

    def batch_games(self, settings: Settings) -> int:
        return max(super().batch_games(settings), _SMALLEST_BATCH)

    def batches_in_a_bundle(self, settings: Settings, backend: str) -> int:
        """A GPU's worth of islands, but not more finds than the host can hold."""
        if backend == CPU:
            return 1
        deck = settings.parsed_deck
        for_a_find = tail_of(deck).games_for_one_of(settings.min_cards or ONLY_THE_BEST)
        wave = gpu.islands_in_a_wave() * ISLAND_GAMES
        games = min(wave, _LONG_DEALS_IN_A_BUNDLE * for_a_find, deck.deals)
        return max(games // self.batch_games(settings), 1)

    def warm_up_on(self, settings: Settings, backend: str) -> None:
        self.warm_up(settings)
        if backend != CPU:
            batch = Batch(settings, 0, 0, 0, self.batch_games(settings))
            gpu.check_against_the_cpu(self.job_for([batch]))

    def plan_of(self, batch: Batch) -> Plan:
        return plan_for(batch.deck, survivor_threshold(batch, self.one_survivor_in))

    def job_for(self, batches: Sequence[Batch]) -> Job:
        """They follow one another, and have one plan."""
        first, last = batches[0], batches[-1]
        return Job(
            range(first.first_game, last.first_game + last.games),
            self.plan_of(first),
            origins_for(first.settings, first.seed),
            self.batch_games(first.settings) // ISLAND_GAMES,
            first.settings.min_cards or ONLY_THE_BEST,
            first.check_cancelled,
        )

    def search(self, batch: Batch) -> Iterable[Find]:
        return next(self.search_bundle([batch]))

    def search_bundle(self, bundle: Bundle) -> Iterator[list[Find]]:
        """Only a run's last batch can be short, and so have a plan of its own."""
        for _, alike in groupby(bundle, lambda batch: batch.games):
            job = self.job_for(batches := list(alike))
            grow = cpu.grow if batches[0].backend == CPU else gpu.grow
            hopefuls, rewinder = (
                Survivors.joined(grow(job)).hopefuls(job),
                _Rewinder(batches[0], job),
            )
            yield from rewinder.finds_by_batch(hopefuls, [batch.first_game for batch in batches])

    def retrace(self, batch: Batch, find: Find) -> Iterable[Find]:
        """Grows only the find's island, and rewinds only the game that left it."""
        job = self.job_for([batch])._replace(min_cards=0)
        survivors, island = Survivors.joined([]), descent.island_of(find.lineage)
        if island is not None and island in job.islands:
            games = range(island * ISLAND_GAMES, min((island + 1) * ISLAND_GAMES, job.games.stop))
            survivors = Survivors.joined(cpu.grow(job._replace(games=games)))
        return _Rewinder(batch, job).retraced(survivors, find)


class _Rewinder:
    """Turns positions into finds: each becomes the longest deal of its family."""

    def __init__(self, batch: Batch, job: Job) -> None:
        self.job, self.start = job, batch.settings.start
        self.work = new_workspace(job.plan.cards, job.plan.courts, climbing.STACK_DEPTH)

    def _candidates(
        self, survivors: Survivors, first_games: Sequence[int]
    ) -> tuple[Bytes, Integers, Integers, Integers]:
        """Cards, splits and islands, and the row at which each batch begins.

        A batch's first origin leads its survivors, so that the shortest batch has a best game.
        """
        firsts = np.array(first_games, np.int64)
        places = np.searchsorted(survivors.islands, firsts // ISLAND_GAMES)
        cards, splits = positions_of(survivors.rows, self.job.plan, self.work.tables[0])
        origin_cards, origin_splits = origins_of(self.job.origins, firsts)
        return (
            np.insert(cards, places, origin_cards, axis=0),
            np.insert(splits, places, origin_splits),
            np.insert(survivors.islands, places, _NO_ISLAND),
            places + np.arange(len(places)),
        )

    def finds_by_batch(
        self, hopefuls: Survivors, first_games: Sequence[int]
    ) -> Iterator[list[Find]]:
        *candidates, starts = self._candidates(hopefuls, first_games)
        for start, end in zip(starts, [*starts[1:], len(candidates[0])], strict=True):
            yield list(self._finds(*(column[start:end] for column in candidates)))

    def retraced(self, survivors: Survivors, find: Find) -> Iterator[Find]:
        cards, splits, islands, _ = self._candidates(survivors, [self.job.games.start])
        named = {find.deal, *(step.parent for step in find.lineage)}
        for row in range(len(cards)):
            if str(to_position(cards[row], splits[row])) in named:
                yield from self._finds(*(column[row:][:1] for column in (cards, splits, islands)))

    def _finds(self, cards: Bytes, splits: Integers, islands: Integers) -> Iterator[Find]:
        min_cards, cycles = self.job.min_cards, set[int]()
        for part in parts_of(range(len(cards)), SLICE):
            self.job.check_cancelled()
            deals, its_splits = cards[part.start : part.stop].copy(), splits[part.start : part.stop]
            outcomes = climbing.climb_families(self.work, deals, its_splits, min_cards, MAX_TRICKS)
            for row, length in notable_rows(outcomes, min_cards or 1, cycles):
                met = str(to_position(cards[part[row]], its_splits[row]))
                deal = met if length is None else str(to_position(deals[row]))
                yield Find(deal, length, self._lineage(met, int(islands[part[row]]), deal))

    def _lineage(self, met: str, island: int, deal: str) -> tuple[Step, ...]:
        steps = [Step(self.start, "breed")] if self.start and self.start != met else []
        if island != _NO_ISLAND:
            steps.append(descent.step_from_island(met, island))
        elif deal != met:
            steps.append(Step(met, "rewind"))
        return tuple(steps)
