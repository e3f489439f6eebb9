"""Measures how fast and how busy a device has been lately."""

import math
import time
from threading import Lock

RECENT_SECONDS = 60


class Meter:
    """Adds up a device's games and its busy time on GPU and CPU. The sums decay exponentially, so
    that they reflect about the last minute."""

    def __init__(self) -> None:
        self._lock = Lock()
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self.seconds = self.games = self.card_seconds = self.core_seconds = 0.0
            self._read_at = time.monotonic()

    def add(self, games: int = 0, card_seconds: float = 0, core_seconds: float = 0) -> None:
        """Adds the games played, and the seconds of GPU and CPU time used, since the last call."""
        with self._lock:
            passed = time.monotonic() - self._read_at
            kept = math.exp(-passed / RECENT_SECONDS)
            self._read_at += passed
            self.seconds = self.seconds * kept + passed
            self.games = self.games * kept + games
            self.card_seconds = self.card_seconds * kept + card_seconds
            self.core_seconds = self.core_seconds * kept + core_seconds

    def per_second(self, amount: float) -> float:
        return amount / self.seconds if self.seconds else 0.0

    @property
    def rate(self) -> float:
        return self.per_second(self.games)

    @property
    def cores_used(self) -> float:
        return self.per_second(self.core_seconds)
