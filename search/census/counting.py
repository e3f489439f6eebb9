"""Starts and resumes a census, and reads its result from the run's tally."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, Unpack

from ...engine.cards import Deck
from ...engine.censuses import is_complete, lengths_counted
from ...engine.game import Game
from ...engine.runs import Ledger, Run, Settings
from ..devices.choice import CPU
from ..hunt.reporting import Summary
from ..hunt.start import How, hunt, resume
from ..samples import Histogram
from .lengths import lengths_of
from .strategy import Exhaustive

_SAMPLES, _GAMES_IN_A_SAMPLE = 16, 1 << 14


@dataclass(frozen=True)
class Census:
    """The result of a census so far. It is `proven` if every deal was played here and no game is
    undecided. One that was `received` is only its sender's claim."""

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
            "longest": self.longest and self.longest.as_dict(),
            "mean_cards": self.cards.mean.value,
            "histogram": dict(sorted(self.cards.counts.items())),
        }


def census(
    ledger: Ledger, deck: Deck | str, *, min_cards: int | None = None, **how: Unpack[How]
) -> Census:
    """Plays every deal, and stores the longest games and every infinite one."""
    settings = Settings(Exhaustive.name, Deck.parse(deck).name, min_cards)
    return _result(ledger, hunt(ledger, settings, seed=0, **how))


def resume_census(
    ledger: Ledger,
    run: int | None = None,
    *,
    deck: Deck | str | None = None,
    min_cards: int | None = None,
    **how: Unpack[How],
) -> Census:
    """Goes on with a census, by default the last one at work, or gives a finished one's result.

    A deck or `min_cards` that is given must be its own.
    """
    asked = {"deck": deck, "min_cards": min_cards}
    return _result(ledger, resume(ledger, run, settings=asked, command=Exhaustive.command, **how))


def _result(ledger: Ledger, summary: Summary) -> Census:
    run = ledger.load_run(summary.run)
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
    """Estimates the time left on the run's threads, by timing samples of the deck on this CPU."""
    deck, games, started = run.settings.parsed_deck, 0, time.perf_counter()
    for sample in range(_SAMPLES):
        ranks = range(deck.deals * sample // _SAMPLES, deck.deals * (sample + 1) // _SAMPLES)
        games += sum(map(len, lengths_of(deck, ranks[:_GAMES_IN_A_SAMPLE], CPU)))
    rate = games / (time.perf_counter() - started) * max(run.threads, 1)
    return ((run.max_games or 0) - run.games) / rate
