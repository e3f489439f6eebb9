"""Takes a run's alerts from the database to their receiver, each at least once.

An alert is kept together with its find, and waits there until a courier has delivered it.
So however a hunt ends, resuming the run sends what is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import Event

from ...engine.alerts import Alert
from ...engine.errors import plural
from ...engine.runs import Keeper
from .reporting import Courier


class Outbox:
    """Hands alerts to a courier. Without one, it only counts those that are waiting."""

    def __init__(
        self, keeper: Keeper, courier: Courier | None, tell: Callable[[str], None]
    ) -> None:
        self._keeper, self._courier, self._tell = keeper, courier, tell
        self._waiting: set[str] = set()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def send_stored(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            self.send(alert)
            self._waiting.add(alert.id)

    def send(self, alert: Alert) -> None:
        """Without a courier, only a record waits for one."""
        if alert.id not in self._waiting and (self._courier or alert.event == "record"):
            self._waiting.add(alert.id)
            if self._courier:
                self._courier.send(alert)

    def tend(self) -> None:
        """Marks the alerts that the courier has delivered since the last call."""
        if self._courier and (ids := self._courier.delivered()):
            self._waiting.difference_update(ids)
            self._keeper.mark_delivered(ids)

    def finish(self, stop: Event) -> None:
        """Waits briefly for the last deliveries."""
        if self._courier:
            self._courier.finish(stop)
            self.tend()
        if self._waiting:
            self._tell(
                f"Run {self._keeper.number} has {plural(self.waiting, 'alert')} waiting. "
                "To deliver them, go on with it and give --on-find or --notify, "
                "even if it is finished."
            )
