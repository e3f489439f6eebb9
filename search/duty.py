"""Lets a hunt work for only a share of the time, so that its machine stays cool and quiet.

All threads work for a spell and then rest together, so a GPU is idle meanwhile too. A thread can
stop only between two pieces of work. If it overruns the spell, all threads rest for longer.
"""

import time
from threading import Event, Lock

from ..wording.errors import whole_number

_PERIOD = 1.0  # seconds, of one spell and its rest
_LONGEST_SPELL = 10.0  # seconds; a longer spell is capped, as the machine may have slept


class Duty:
    def __init__(self, percent: int = 100) -> None:
        self._share = whole_number("the duty, in percent,", percent, 1, 100) / 100
        self._lock = Lock()
        self._spell_began = self._rest_ends = 0.0

    def rest_if_due(self, cancelled: Event) -> None:
        if self._share == 1:
            return
        with self._lock:
            now = self._now()
            if (worked := now - self._spell_began) >= self._share * _PERIOD:
                rest = min(worked, _LONGEST_SPELL) * (1 / self._share - 1)
                self._rest_ends = max(self._rest_ends, now + rest)
        while not cancelled.is_set():
            with self._lock:
                now = self._now()
                left = self._rest_ends - now
            if left <= 0:
                return
            cancelled.wait(left)

    def _now(self) -> float:
        """Returns the clock's time, and begins the next spell of work if a rest is over."""
        now = time.monotonic()
        if self._spell_began <= self._rest_ends <= now:
            self._spell_began = now
        return now
