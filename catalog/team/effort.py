"""Judges how many of the games that a run claims to have played are borne out by its finds.

A replay proves a deal, but not a count of games. Long finds are evidence of that count: each takes
a known number of games on average, and cannot be made up. The rule is in docs/team.md.

A received run is one that was started in another database. Only such a run can count for less than
it claims, and the games that it counts for are called credible.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ...tracking import odds
from ...tracking.censuses import CENSUS_STRATEGY
from ...tracking.runs import Run
from ...wording.amounts import abridged
from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from ..store.database import Catalog
from ..store.ranks import PROJECT, shipped_families
from ..store.rows import run_of
from ..store.run_lock import held_runs

SHORTEST_JUDGED = 3000  # cards; the odds of shorter families are not measured
_FAMILIES_JUDGED = 50  # of the 100 that a run keeps, so that it may lose some to other finders
_PAST_THE_THRESHOLD = 600  # cards above `odds.cards_needed`; any closer, the odds are too rough
_INCREDIBLE, _WORST_FIT_ERROR = 1e-6, 1.3  # a probability, and the factor the odds may be off by

_RUNS_WITH_THEIR_SEEDS = """
SELECT * FROM run WHERE seed IN (SELECT seed FROM run WHERE id IN (SELECT value FROM json_each(?)))
ORDER BY id"""
_FINDS = """
SELECT family, cards, run, id FROM find
WHERE run IN (SELECT value FROM json_each(?)) AND +even AND +deck = 'standard' AND cards
    AND NOT is_repeat ORDER BY +cards DESC, +deal"""


class Evidence(NamedTuple):
    """The evidence for a run's count of games: the families that it, or a run with the same seed
    and settings, found before anybody else. `best` is None if the run itself has no find in
    them."""

    lengths: list[int]  # longest first
    best: tuple[int, int] | None  # the cards and the id of the longest find that is the run's own


def complete_from(run: Run) -> int:
    """Returns the least length, in cards, from which a run's number of families can be compared
    with the number that the odds predict. The run may have missed shorter families or not stored
    them, or their odds are not known."""
    least = 0 if run.true_standings else run.settings.min_cards or 0
    return max(SHORTEST_JUDGED, odds.cards_needed(run.settings) + _PAST_THE_THRESHOLD, least)


@cache
def _most_expected(found: int) -> float:
    """Returns the most families that the odds may predict for a run that has only `found`, before
    its count of games is doubted.

    That is the Poisson mean at which a count so low has a chance of one in a million, raised to
    allow for error in the odds.
    """
    from scipy.special import pdtri  # slow to load

    return _WORST_FIT_ERROR * float(pdtri(found, _INCREDIBLE))


def games_borne_out(run: Run, lengths: list[int]) -> int:
    """Returns how many games to believe that a run has played, given the `lengths` of its families,
    longest first.

    That is `run.games` if so many games could plausibly have found no more than these. Otherwise it
    is the number of games that such families usually take, or 0 if there are none. A sender cannot
    raise the answer by leaving out a family.
    """
    if not lengths:
        return 0

    def chance(cards: int) -> float:
        return odds.chance_of_a_game(run.settings, cards) or 0

    # Up to release 0.4, a run without --min-cards was only sure to store its best.
    places = _FAMILIES_JUDGED if run.true_standings or run.settings.min_cards else 1
    judged = lengths[:places]
    cutoff = max(complete_from(run), judged[-1] if len(judged) == places else 0)
    found = sum(cards >= cutoff for cards in judged)
    checks = [(cutoff, found), (max(lengths[0] + 1, SHORTEST_JUDGED), 0)]
    if all(run.games * chance(cards) <= _most_expected(count) for cards, count in checks):
        return run.games
    found, of_a_game = max(found, 1), chance(min(cutoff, lengths[0]))
    return run.games if found >= run.games * of_a_game else round(found / of_a_game)


class Efforts:
    """Judges how many games each run of a database counts for.

    It loads all runs, or only those in `numbers` and any that share a seed with them. `unreadable`
    says what is wrong with each run that could not be loaded.
    """

    def __init__(self, catalog: Catalog, numbers: Iterable[int] | None = None) -> None:
        self.catalog, self.runs = catalog, dict[int, Run]()
        self.unreadable: list[str] = []
        if numbers is None:
            rows = catalog.rows("SELECT * FROM run ORDER BY id")
        else:
            rows = catalog.rows(_RUNS_WITH_THEIR_SEEDS, json.dumps(list(numbers)))
        for row in rows:
            try:
                self.runs[row["id"]] = run_of(row)
            except BadInputError as error:
                self.unreadable.append(f"run {row['id']}: {error}")
        self._with_the_same_games: dict[object, list[Run]] = defaultdict(list)  # oldest first
        for run in sorted(self.runs.values(), key=lambda run: run.seniority):
            self._with_the_same_games[run.which_games].append(run)
        self.evidence, self._borne_out = cache(self._gather), cache(self._judge)

    @staticmethod
    def of_all(catalog: Catalog) -> Efforts:
        """Returns the `Efforts` of all a database's runs. Raises if any run cannot be read."""
        efforts = Efforts(catalog)
        if efforts.unreadable:
            bad = efforts.unreadable[0]
            raise BadInputError(f"{catalog.path} has a bad {bad}. `bmn forget` removes a run")
        return efforts

    @cached_property
    def held(self) -> set[int]:
        """The numbers of the runs that a process on this machine is playing."""
        return held_runs(self.catalog.path)

    def _gather(self, number: int) -> Evidence:
        """Returns the families that back the count of games of run `number`. Runs with the same
        seed and settings share them, since they find the same deals and each deal is stored under
        only one of them."""
        run = self.runs[number]
        known = {} if run.finder == PROJECT else shipped_families("standard")
        sharing = json.dumps([one.run for one in self._with_the_same_games[run.which_games]])
        finds = [find for find in self.catalog.tuples(_FINDS, sharing) if find[0] not in known]
        families = {family: cards for family, cards, _, _ in reversed(finds)}
        own = ((cards, find) for _, cards, its_run, find in finds if its_run == number)
        return Evidence(sorted(families.values(), reverse=True), next(own, None))

    def _judge(self, number: int) -> int | None:
        run = self.runs[number]
        if odds.chance_of_a_game(run.settings, 0) is None:
            return None
        return games_borne_out(run, self.evidence(number).lengths)

    def credible_games(self, run: Run) -> int | None:
        """Returns how many games a run counts for: all of them if it was started here, or else as
        many as its finds bear out. Returns None for a received run whose odds are not known, since
        its claim cannot be checked."""
        return self._borne_out(run.run) if run.received else run.games

    def assumed_games(self, run: Run) -> int:
        """Returns a run's credible games, or all that it claims if that cannot be checked."""
        credible = self.credible_games(run)
        return run.games if credible is None else credible

    def counted_once(self) -> Iterator[tuple[Run, int]]:
        """Yields each run with its credible games, less those that an older run with the same seed
        and settings has played too. A received run whose odds are not known gets 0."""
        for runs in self._with_the_same_games.values():
            covered = 0
            for run in runs:
                games = max((self.credible_games(run) or 0) - covered, 0)
                covered += games
                yield run, games

    def doubt_about(self, run: Run) -> str | None:
        """Returns a reason to doubt a run's counts, or None. It is a phrase whose subject is the
        run: "claims 9G games, but…"."""
        if run.received and run.settings.strategy == CENSUS_STRATEGY:
            return "is a census that was played elsewhere, so its counts are its sender's claim"
        games = self._borne_out(run.run)
        if games is None or games == run.games:
            return None
        return f"claims {abridged(run.games)} games, but its finds bear out about {abridged(games)}"

    def repetition_by(self, run: Run) -> str | None:
        """Returns a warning if an older run has the same seed and settings, as a phrase whose
        subject is the run: "has the same seed…". Returns None if there is no such run, or if the
        run's odds are not known."""
        first = self._with_the_same_games[run.which_games][0]
        if first is run or odds.chance_of_a_game(run.settings, 0) is None:
            return None
        whose = f" of {quoted(first.finder)}" if first.finder else ""
        return (
            f"has the same seed and settings as run {first.run}{whose}, so the games that both "
            "played count once. Leave out --seed to play games that nobody else does"
        )

    def remarks_on(self, run: Run) -> list[str]:
        doubt = self.doubt_about(run) if run.received else None
        return list(filter(None, (doubt, self.repetition_by(run))))

    def doubts(self, numbers: Iterable[int]) -> dict[int, str]:
        runs = (self.runs[number] for number in sorted(self.runs.keys() & set(numbers)))
        return {run.run: doubt for run in runs if (doubt := self.doubt_about(run))}
