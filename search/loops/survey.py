"""Plays every cycle of some patterns, and rewinds each to count the deals that reach it.

A *pattern* is a position on a cycle, with some ranks left open. It is either joined from *pieces*,
stretches of cards that repeat (see `pieces`), or found whole by *ring search* (see `ring`). Only
deals with hands of equal size are counted.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...engine.arrays import to_array, to_position
from ...engine.game import MAX_TRICKS
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.families import STACK_DEPTH
from ...engine.kernels.forward import Outcome, play_all
from ...engine.kernels.jit import Bytes, Integers
from ...tracking.runs import Find, Step
from ..strategy import Batch, Tally
from . import ranks
from .patterns import Pattern, is_sampled
from .pieces import pattern_bits

MOST_CARDS, MOST_TRICKS = "period_cards", "period_tricks"  # keys of a run's maxima
_HASH_AND_PERIOD = [Outcome._fields.index(name) for name in ("cycle_hash", "period_cards")]
_REWOUND_AT_ONCE = 512
_POSITIONS_IN_A_SAMPLE = 64


class Survey:
    """Collects a batch's cycles, and the finds to report for them.

    Those are the cycles that a deal reaches, the longest ones, and any whose period has at least
    the run's `min_cards`.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch, self._cards = batch, to_array(batch.deck.cards)
        self._work = new_workspace(batch.deck.size, batch.deck.court_cards, STACK_DEPTH)
        self._is_sampled = is_sampled(batch.deck)
        self._counts, self._hashes = Counter[str](), list[int]()
        self._kept: list[Find] = []
        self._longest: dict[str, tuple[int, Find]] = {}  # by cards and by tricks

    def results(self) -> Iterator[Find | Tally]:
        periods = {key: period for key, (period, _) in self._longest.items()}
        yield Tally(self._counts, cycles=tuple(self._hashes), maxima=periods)
        yield from self._kept
        yield from (find for _, find in self._longest.values())

    def of_pieces(self, pattern: Pattern) -> None:
        """Plays and counts the cycles of a pattern that is made of pieces.

        No other such pattern has the same cycles, so a run can add up the counts of its batches.
        """
        positions, split = self._positions_of(pattern.text)
        cycles = ranks.cycles_of(self._work, positions, split, pattern.tricks, not self._is_sampled)
        rows = _one_of_each(cycles)
        if not len(rows):
            return
        hashes, cards, tricks = cycles[rows].T
        finds, deals = self._rewound(positions[rows], split, cards, pattern.lineage)
        self._hashes += hashes.tolist()
        self._counts.update(
            reachable=int((deals != 0).sum()),
            unreached=int((deals == 0).sum()),
            deals=int(deals[deals > 0].sum()),
        )
        for key, periods in ((MOST_CARDS, cards), (MOST_TRICKS, tricks)):
            if periods.max() > self._longest.get(key, (0,))[0]:
                self._longest[key] = int(periods.max()), finds(int(periods.argmax()))

    def of_a_ring(self, pattern: str, origin: str) -> None:
        """Plays the cycles of a pattern from ring search. `origin` says how it was found.

        Such patterns are rare, so the longest cycle is kept even if no deal reaches it.
        """
        positions, split = self._positions_of(pattern)
        cycles = play_all(self._work.tables, positions, split, MAX_TRICKS)[:, _HASH_AND_PERIOD]
        rows = _one_of_each(cycles)
        if len(rows):
            hashes, cards = cycles[rows].T
            finds, _ = self._rewound(positions[rows], split, cards, (Step(pattern, origin),))
            self._hashes += hashes.tolist()
            self._kept.append(replace(finds(int(cards.argmax())), period=None))

    def _positions_of(self, pattern: str) -> tuple[Bytes, int]:
        self._batch.check_cancelled()
        bits = np.frombuffer(bytearray(pattern_bits(pattern)), np.uint8)
        if self._is_sampled:
            key, count = self._batch.key, _POSITIONS_IN_A_SAMPLE
            return ranks.random_positions_of(bits, self._cards, key, count), pattern.index("/")
        return ranks.positions_of(bits, self._cards), pattern.index("/")

    def _rewound(
        self, positions: Bytes, split: int, periods: Integers, lineage: tuple[Step, ...]
    ) -> tuple[Callable[[int], Find], Integers]:
        """Counts the deals that reach each position's cycle. It keeps a find for each cycle that is
        reached, or whose period in cards, from `periods`, is at least the run's `min_cards`.

        Returns a function that makes the find for a row of `positions`, and each row's count of
        deals, which is negative if they are too many to count here.
        """
        deals, examples = np.empty(len(positions), np.int64), np.empty_like(positions)
        splits = np.full(len(positions), split)
        for start in range(0, len(positions), _REWOUND_AT_ONCE):
            self._batch.check_cancelled()
            some = slice(start, start + _REWOUND_AT_ONCE)
            deals[some], examples[some] = ranks.rewind_cycles(
                self._work, positions[some], splits[some]
            )

        def find(row: int) -> Find:
            if deals[row] > 0:
                return Find(str(to_position(examples[row])), None, lineage)
            period = int(periods[row]) if deals[row] == 0 else None
            return Find(str(to_position(positions[row], split)), None, lineage, period)

        least = self._batch.settings.min_cards
        is_kept = deals != 0 if least is None else (deals != 0) | (periods >= least)
        self._kept += map(find, np.flatnonzero(is_kept).tolist())
        return find, deals


def _one_of_each(cycles: Integers) -> Integers:
    """Returns, in order, the index of the first row with each nonzero cycle hash."""
    hashes, firsts = np.unique(cycles[:, 0], return_index=True)
    return np.sort(firsts[hashes != 0])
