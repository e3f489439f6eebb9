"""Works out what the report says of a find: its source, its origin, and who else found it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from ...tracking.censuses import is_complete
from ...tracking.odds import PROVEN_LONGEST
from ...tracking.runs import Run
from ..store.database import Catalog
from ..store.queries import FINDS
from ..store.stored import StoredGame

_LINKS = {  # a pattern for a whole source, and the address that it gives
    r"(https?://[\w.-]+(?:[:/?#][!-~]*)?)": r"\1",
    r"((?:www\.|github\.com/|gitlab\.com/|arxiv\.org/|oeis\.org/|doi\.org/)[!-~]+)": r"https://\1",
    r"arxiv: ?(\d{4}\.\d{4,5}(?:v\d+)?)": r"https://arxiv.org/abs/\1",
}


def link_to(source: object) -> str | None:
    """Returns the web address for `source`, a find's citation, if that is nothing but a URL or an
    arXiv id. Returns None otherwise."""
    for pattern, address in _LINKS.items():
        if match := re.fullmatch(pattern, str(source).strip(), re.IGNORECASE | re.ASCII):
            return match.expand(address)
    return None


class ProvenMaximum(NamedTuple):
    """The evidence that no game of a deck is longer than its record: either `run`, the number of a
    complete census in this database, or `source`, the citation of a published one."""

    run: int | None
    source: str | None
    is_a_claim: bool = False  # the census was played elsewhere


class Credits:
    """Looks up who found one deck's games, and how. `runs` are the runs of that deck."""

    def __init__(self, catalog: Catalog, deck: str, runs: Sequence[Run]) -> None:
        self._catalog, self._deck, self._runs = catalog, deck, runs
        self.received = {run.run for run in runs if run.received}
        self._runs_by_best: dict[str, list[int]] = defaultdict(list)
        for run in runs:
            if run.best and not run.settings.start:  # its best may be just the deal it was given
                self._runs_by_best[run.best].append(run.run)

    def _find(self, deal: str) -> StoredGame | None:
        row = self._catalog.row(f"{FINDS} WHERE deal = ? AND find.deck = ?", deal, self._deck)
        return StoredGame.of(row) if row else None

    def also_met_by(self, find: StoredGame) -> list[int]:
        """Returns the numbers of the other runs whose longest deal is this one. The find itself
        names only the first run that found it."""
        return [run for run in self._runs_by_best.get(find.deal, ()) if run != find.run]

    def our_longest(self, ours: Sequence[StoredGame]) -> tuple[StoredGame | None, list[int]]:
        """Returns the longest deal found by this database's runs, or None, and a list of runs.

        `ours` are the longest finds that are credited to runs. A run may also have found a longer
        deal that is credited to no run, such as a published one. Only then is the list filled, with
        the numbers of the runs whose best that deal is.
        """
        runs = (run for run in self._runs if run.best in self._runs_by_best)
        longest = nlargest(1, runs, key=lambda run: run.best_cards or 0)
        met = filter(None, (self._find(run.best or "") for run in longest))
        best = max((*ours, *met), key=lambda find: find.cards or 0, default=None)
        return best, self.also_met_by(best) if best and not best.run else []

    def derived_from(self, find: StoredGame) -> StoredGame | None:
        """Returns the stored deal of the same family that was played backwards to give `find`.
        Returns None if there is none, or if `find` came from a run."""
        is_rewound_by_hand = find.run is None and find.mutation == "rewind"
        original = self._find(find.parent) if is_rewound_by_hand and find.parent else None
        is_relative = original and find.family and original.family == find.family
        return original if is_relative else None

    def proof_of(self, record: StoredGame) -> ProvenMaximum | None:
        censuses = (
            run for run in self._runs if run.best_cards == record.cards and is_complete(run)
        )
        proofs = [ProvenMaximum(run.run, None, run.received) for run in censuses]
        cards, source = PROVEN_LONGEST.get(self._deck, (None, None))
        if cards == record.cards:
            proofs.append(ProvenMaximum(None, source))
        return min(proofs, key=lambda proof: proof.is_a_claim, default=None)
