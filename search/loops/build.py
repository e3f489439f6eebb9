"""Starts and resumes runs of `loops`, and sums up the cycles that they built.

A *piece* is a stretch of cards that its player lays and wins back, over and over, against a *small
hand* such as `J-`. A run joins pieces into cycles (see `pieces`). *Ring search* finds pieces and
cycles from nothing (see `ring`). A *credit* says who found a cycle or a piece.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any, Protocol, Unpack

from ...engine.cards import Deck
from ...engine.game import chosen_seed
from ...tracking.runs import Run, Settings
from ...tracking.storing import RunStore
from ..hunt.reporting import Summary
from ..hunt.start import How, hunt, resume
from . import schedule
from .patterns import is_sampled
from .starts import Known, written
from .strategy import Loops, LoopsFromKnown, stages_done, template_batches
from .survey import MOST_CARDS, MOST_TRICKS

_MOST_KNOWN = 300


class CycleStore(RunStore, Protocol):
    def cycles_to_start_from(self, deck: str) -> list[tuple[str, str, bool]]:
        """Returns stored cycles as (position, credit, whether it is a published one).

        For each shape, it gives at most one published cycle and one other. Cycles have the same
        shape if they differ only in where queens, kings and aces stand.
        """

    def pieces_to_start_from(self, deck: str) -> list[tuple[str, str]]:
        """Returns each stored piece with its credit, longest first."""

    def deals_reaching(self, cycles: Iterable[str]) -> list[int]:
        """Returns, for each of these stored cycles, how many deals of equal hands reach it."""


@dataclass(frozen=True)
class Built:
    """Sums up the cycles that a run has built since it was started or last resumed.

    The counts include cycles that the database already had.
    """

    run: int
    seconds: float  # this and the fields from `pieces` on cover the whole run
    cycles: int
    reachable: int
    deals: int
    new_cycles: int  # those that the database did not have
    pieces: int
    finished: bool
    combined: bool = False  # whether the run has played every cycle that its pieces make
    longest_period_cards: int | None = None  # among the cycles of its pieces so far
    longest_period_tricks: int | None = None
    ring_bits: dict[str, int] = field(default_factory=dict)  # see the function `ring_bits`

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def loops(
    store: CycleStore,
    deck: Deck | str = "standard",
    *,
    from_known: bool = False,
    store_all: bool = False,
    seed: int | None = None,
    batches: int | None = None,
    **how: Unpack[How],
) -> Built:
    """Starts a run that builds cycles, and stores the longest and those that a deal reaches.

    The run finds its own first pieces, or with `from_known` takes them from the database. With
    `store_all`, it stores every cycle. `batches` limits how many batches it plays.
    """
    name, seed = Deck.parse(deck).name, chosen_seed(seed)
    start = written(_known(store, name, seed)) if from_known else None
    builder = LoopsFromKnown if from_known else Loops
    settings = Settings(builder.name, name, 1 if store_all else None, start)
    return _built(store, hunt(store, settings, seed=seed, games=batches, **how))


def resume_loops(
    store: CycleStore,
    run: int | None = None,
    *,
    deck: Deck | str | None = None,
    from_known: bool = False,
    store_all: bool = False,
    seed: int | None = None,
    batches: int | None = None,
    **how: Unpack[How],
) -> Built:
    """Resumes a run of `loops`, by default the one that was last worked on.

    Any settings that are given must match those of the run.
    """
    strategy, min_cards = LoopsFromKnown.name if from_known else None, 1 if store_all else None
    asked = {"deck": deck, "strategy": strategy, "min_cards": min_cards}
    summary = resume(
        store, run, games=batches, settings=asked, seed=seed, command=Loops.command, **how
    )
    return _built(store, summary)


def _known(store: CycleStore, deck: str, seed: int) -> Sequence[Known]:
    """Lists the stored cycles and pieces that a run starts from.

    The cycles are shuffled by the seed, and the published ones come first. Then other cycles and
    pieces alternate, up to _MOST_KNOWN of them in all.
    """
    cycles = store.cycles_to_start_from(deck)
    Random(seed).shuffle(cycles)
    favoured = [Known(False, text, credit) for text, credit, is_first in cycles if is_first]
    others = [Known(False, text, credit) for text, credit, is_first in cycles if not is_first]
    pieces = [Known(True, piece, credit) for piece, credit in store.pieces_to_start_from(deck)]
    in_turn = filter(None, chain.from_iterable(zip_longest(others, pieces)))
    return [*favoured, *islice(in_turn, _MOST_KNOWN)]


def ring_bits(run: Run) -> dict[str, int]:
    """Returns how deep a run's ring search has got, as {passes: bits}.

    *Passes* is how often a cycle goes through both hands, 1 or 2. *Bits* is the highest limit on
    guessing under which the search for such cycles is complete (see `schedule`). The result is {}
    for a run from known cycles, of a retired version, or that did not begin at batch 0.
    """
    its = run.settings
    if its.strategy != Loops.name or its.is_retired or its.first_batch:
        return {}
    _, batches = stages_done(run.settings, run.games)
    done = schedule.completed(run.settings.parsed_deck, batches)
    return {str(passes): bits for passes, bits in done.items()}


def is_combined(run: Run) -> bool:
    """Tells whether a run has gone through every cycle that its pieces make. It is False for a deck
    whose cycles are only sampled, a retired version, or a run that did not begin at batch 0."""
    its = run.settings
    if its.is_retired or its.first_batch or is_sampled(its.parsed_deck):
        return False
    return stages_done(its, run.games)[0] == template_batches(its.parsed_deck)


def _built(store: CycleStore, summary: Summary) -> Built:
    run = store.load_run(summary.run)
    reached = [deals for deals in store.deals_reaching(summary.cycles) if deals]
    return Built(
        run=run.run,
        seconds=run.seconds,
        cycles=summary.cycles_met,
        reachable=len(reached),
        deals=sum(reached),
        new_cycles=summary.new_cycles,
        pieces=len(run.pieces),
        finished=summary.finished,
        combined=is_combined(run),
        longest_period_cards=run.maxima.get(MOST_CARDS),
        longest_period_tricks=run.maxima.get(MOST_TRICKS),
        ring_bits=ring_bits(run),
    )
