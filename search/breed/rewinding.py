"""Rewinds the long games that breeding gives, each to the longest deal of its family."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...engine.arrays import deal_text, parts_of, to_position
from ...engine.game import MAX_TRICKS
from ...engine.kernels import families
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.jit import Bytes, Integers
from ...tracking import lineage
from ...tracking.runs import Find, Step
from ..screened import are_notable, notable_rows
from ..strategy import Batch, Bundle
from .islands import IslandWork, Survivors
from .layout import ISLAND_GAMES
from .rows import origins_of, positions_of

_NO_ISLAND = -1
_REWOUND_AT_ONCE = 128  # few, since rewinding is slow until finds raise the length to beat


class _Candidates(NamedTuple):
    cards: Bytes
    splits: Integers
    islands: Integers

    def position(self, row: int) -> str:
        return str(to_position(self.cards[row], self.splits[row]))


class Rewinder:
    """Turns the survivors of a bundle of batches into finds.

    The position from which each batch's first root starts is rewound too, ahead of the batch's
    survivors, so that even a tiny batch has a best game.
    """

    def __init__(self, work: IslandWork, bundle: Bundle, survivors: Survivors) -> None:
        self._work, self._bundle = work, bundle
        self._start, self._bar = bundle.first.settings.start, bundle.first.bar
        self._workspace = new_workspace(work.plan.cards, work.plan.courts, families.STACK_DEPTH)
        firsts = bundle.first.first_game + np.arange(0, bundle.games, bundle.batch_games)
        places = np.searchsorted(survivors.islands, firsts // ISLAND_GAMES)
        cards, splits = positions_of(survivors.rows, work.plan, self._workspace.tables[0])
        origin_cards, origin_splits = origins_of(work.origins, firsts)
        self._candidates = _Candidates(
            np.insert(cards, places, origin_cards, axis=0),
            np.insert(splits, places, origin_splits),
            np.insert(survivors.islands, places, _NO_ISLAND),
        )
        self._batch_of_row = np.cumsum(self._candidates.islands == _NO_ISLAND) - 1

    def finds_by_batch(self) -> Iterator[tuple[Batch, Iterator[Find]]]:
        """Yields each batch that has finds, with its finds. No `Batch` object is made for the
        others, which saves time in a GPU's large bundles."""
        finds = self._finds(range(len(self._batch_of_row)))
        for place, its_finds in groupby(finds, itemgetter(0)):
            yield self._bundle[place], map(itemgetter(1), its_finds)

    def finds_like(self, find: Find) -> Iterator[Find]:
        """Tries to reproduce `find`. Of the positions that this object would rewind, it rewinds
        only those that are `find`'s deal or a parent in its lineage, and yields their finds."""
        named = {find.deal, *(step.parent for step in find.lineage)}
        for row in range(len(self._candidates.islands)):
            if self._candidates.position(row) in named:
                yield from (its_find for _, its_find in self._finds(range(row, row + 1)))

    def _finds(self, all_rows: range) -> Iterator[tuple[int, Find]]:
        """Rewinds the positions numbered `all_rows`. Yields (batch's index in bundle, find)."""
        (cards, splits, _), bar = self._candidates, self._bar
        cycles = defaultdict[int, set[int]](set)  # each batch reports a cycle once
        for rows in parts_of(all_rows, _REWOUND_AT_ONCE):
            self._work.check_cancelled()
            part = slice(rows.start, rows.stop)
            deals, batches = cards[part].copy(), self._batch_of_row[part]
            outcomes = families.climb_families(
                self._workspace, deals, splits[part], bar.cards, MAX_TRICKS
            )
            for place in np.unique(batches[are_notable(outcomes, bar)]).tolist():
                own = np.flatnonzero(batches == place)
                for index, length in notable_rows(outcomes[own], bar, cycles[place]):
                    yield place, self._find(rows[own[index]], deal_text(deals[own[index]]), length)

    def _find(self, row: int, longest_deal: str, length: int | None) -> Find:
        met, island = self._candidates.position(row), int(self._candidates.islands[row])
        deal = met if length is None else longest_deal
        steps = [Step(self._start, "breed")] if self._start and self._start != met else []
        if island != _NO_ISLAND:
            steps.append(lineage.step_from_island(met, island))
        elif deal != met:
            steps.append(Step(met, "rewind"))
        return Find(deal, length, tuple(steps))
