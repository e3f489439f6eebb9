"""Tracks a run's standings: its longest families. A find is worth storing if it enters them."""

from __future__ import annotations

from collections.abc import Mapping

STANDINGS = 100


class Standings:
    """Holds at most STANDINGS families, each with the length of its longest deal."""

    def __init__(self, lengths: Mapping[str, int] | None = None) -> None:
        self._lengths: dict[str, int] = {}
        self.last = 0  # the length in last place, once every place is taken
        for family, length in (lengths or {}).items():
            self.enter(family, length)

    def enter(self, family: str, length: int) -> bool:
        """Records a deal of this family and length, if it is long enough. Returns whether the
        family entered the standings or got longer."""
        if length <= self._lengths.get(family, self.last):
            return False
        self._lengths[family] = length
        if len(self._lengths) > STANDINGS:
            del self._lengths[min(self._lengths, key=self._lengths.__getitem__)]
        if len(self._lengths) == STANDINGS:
            self.last = min(self._lengths.values())
        return True

    def copy(self) -> Standings:
        return Standings(self._lengths)

    @property
    def lengths(self) -> list[int]:
        return sorted(self._lengths.values(), reverse=True)
