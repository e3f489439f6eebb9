"""The games and cycles that queries return, each with its credit: finder, date and source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from ...engine.game import Game

Row: TypeAlias = Mapping[str, Any]

FIGURES = (
    *("deck", "even", "status", "winner", "cards", "tricks", "lead_in_cards", "lead_in_tricks"),
    *("period_cards", "period_tricks", "family", "cycle"),
)


@dataclass(frozen=True, slots=True)
class StoredGame(Game):
    """A game with who found it, when and how. `run` is None if the database has no run for it, as
    for an imported deal or one that ships with bmn."""

    finder: str | None = None
    found_at: str | None = None
    source: str | None = None
    run: int | None = None
    batch: int | None = None
    parent: str | None = None
    mutation: str | None = None
    found_again_by: str | None = None  # who found or stored it here, after it was published
    found_again_at: str | None = None

    @staticmethod
    def of(row: Row) -> StoredGame:
        known = {name: row[name] for name in StoredGame.__dataclass_fields__ if name in row}
        swaps = row.get("swaps_seats")
        known["even"] = bool(row["even"])
        known["swaps_seats"] = None if swaps is None else bool(swaps)
        if row.get("published_in") and row["published_by"] != row["finder"]:
            known |= {"found_again_by": row["finder"], "found_again_at": row["found_at"]}
            known |= {
                "finder": row["published_by"],
                "found_at": row["published_at"],
                "source": row["published_in"],
            }
        return StoredGame(**known)


@dataclass(frozen=True)
class StoredCycle:
    """A cycle, with the credit of its first find. `deals` counts the deals with equal hands that
    run into it, and is None if they were too many to count."""

    cycle: str
    deck: str
    position: str
    period_cards: int
    period_tricks: int
    deals: int | None
    example: str | None
    swaps_seats: bool
    shape: str
    finder: str | None
    found_at: str | None
    source: str | None
    run: int | None

    @staticmethod
    def of(row: Row) -> StoredCycle:
        return StoredCycle(**{**row, "swaps_seats": bool(row["swaps_seats"])})

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class StoredShape(StoredCycle):
    """Sums up the cycles of one shape, which differ only in where Q, K and A stand. `deals` is
    their total. The credit is that of the cycle found first, and the id, position and period are
    those of the longest."""

    cycles: int

    @staticmethod
    def of_cycles(longest_first: list[StoredCycle]) -> StoredShape:
        earliest = min(longest_first, key=lambda cycle: cycle.found_at or "9")
        counts = [cycle.deals for cycle in longest_first]
        its = {name: getattr(earliest, name) for name in ("finder", "found_at", "source", "run")}
        its["deals"] = None if None in counts else sum(filter(None, counts))
        its["example"] = next(filter(None, (cycle.example for cycle in longest_first)), None)
        return StoredShape(**asdict(longest_first[0]) | its, cycles=len(longest_first))
