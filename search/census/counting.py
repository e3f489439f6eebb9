"""Starts and resumes a census, and reads its result from the run's tally.

A census plays every deal of a small deck once.
"""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, Unpack

from ...engine.cards import Deck
from ...engine.game import Game
from ...tracking.censuses import is_complete, lengths_counted
from ...tracking.runs import Run, Settings
from ...tracking.storing import RunStore
from ..devices.choice import CPU
from ..hunt.reporting import Summary
from ..hunt.start import How, hunt, resume
from ..samples import Histogram
from .lengths import lengths_of
from .strategy import Exhaustive

_SAMPLES, _GAMES_IN_A_SAMPLE = 16, 1 << 14


@dataclass(frozen=True)
class Census:
    """The result of a census so far. It is `proven` if every deal was played here, and each game
    was seen to end or repeat. One that was `received` from somebody else is only their claim."""

    run: int
    deck: str
    seconds: float
    deals: int
    undecided: int
    deals_by_cycle: dict[str, int]
    longest: Game | None
    cards: Histogram
    finished: bool
    proven: bool
    received: bool

    @property
    def infinite(self) -> int:
        return sum(self.deals_by_cycle.values())

    @property
    def cycles(self) -> int:
        return len(self.deals_by_cycle)

    def as_dict(self) -> dict[str, Any]:
        names = "run deck seconds deals infinite cycles undecided deals_by_cycle finished proven"
        return {name: getattr(self, name) for name in (*names.split(), "received")} | {
            "size": Deck.parse(self.deck).size,
            "longest": self.longest and self.longest.as_dict(),
            "longest_cards": self.longest and self.longest.cards,
            "longest_deal": self.longest and self.longest.deal,
            "mean_cards": self.cards.mean.value,
            "histogram": dict(sorted(self.cards.counts.items())),
        }


def census(
    store: RunStore, deck: Deck | str, *, min_cards: int | None = None, **how: Unpack[How]
) -> Census:
    """Plays every deal, and stores the longest games and every infinite one."""
    settings = Settings(Exhaustive.name, Deck.parse(deck).name, min_cards)
    return _result(store, hunt(store, settings, seed=0, **how))


def resume_census(
    store: RunStore,
    run: int | None = None,
    *,
    deck: Deck | str | None = None,
    min_cards: int | None = None,
    **how: Unpack[How],
) -> Census:
    """Continues a census, by default the latest, or returns the result of a finished one.

    A deck or `min_cards` that is given must match that census.
    """
    asked = {"deck": deck, "min_cards": min_cards}
    return _result(store, resume(store, run, settings=asked, command=Exhaustive.command, **how))


def _result(store: RunStore, summary: Summary) -> Census:
    run = store.load_run(summary.run)
    return Census(
        run=run.run,
        deck=run.settings.deck,
        seconds=run.seconds,
        deals=run.games,
        undecided=run.tally.get("undecided", 0),
        deals_by_cycle={key: n for key, n in sorted(run.tally.items()) if key.startswith("c-")},
        longest=summary.best,
        cards=Histogram(lengths_counted(run)),
        finished=summary.finished,
        proven=is_complete(run) and not run.received,
        received=run.received,
    )


def seconds_left(run: Run) -> float:
    """Estimates the seconds that a census still needs, by timing sample deals on this CPU."""
    deck, games, started = run.settings.parsed_deck, 0, time.perf_counter()
    for sample in range(_SAMPLES):
        ranks = range(deck.deals * sample // _SAMPLES, deck.deals * (sample + 1) // _SAMPLES)
        games += sum(map(len, lengths_of(deck, ranks[:_GAMES_IN_A_SAMPLE], CPU)))
    rate = games / (time.perf_counter() - started) * max(run.threads, 1)
    return ((run.max_games or 0) - run.games) / rate
