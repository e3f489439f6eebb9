"""Takes a run's alerts from the database to their receiver, each at least once.

An alert is stored together with its find, and is marked as delivered only once a sender (see
`AlertSender`) has delivered it. So however a hunt ends, resuming the run sends what is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import Event

from ...tracking.alerts import Alert
from ...tracking.storing import RunWriter
from ...wording.amounts import plural
from .reporting import AlertSender


class Outbox:
    """Hands alerts to a sender, which delivers them. Without one, it only counts those waiting."""

    def __init__(
        self, writer: RunWriter, sender: AlertSender | None, tell: Callable[[str], None]
    ) -> None:
        self._writer, self._sender, self._tell = writer, sender, tell
        self._waiting: set[str] = set()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def send_stored(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            self.send(alert)
            self._waiting.add(alert.id)

    def send(self, alert: Alert) -> None:
        """Hands an alert to the sender, unless that alert is waiting already. If there is no
        sender, the alert of a record is counted as waiting, and any other is ignored."""
        if alert.id not in self._waiting and (self._sender or alert.event == "record"):
            self._waiting.add(alert.id)
            if self._sender:
                self._sender.send(alert)

    def tend(self) -> None:
        """Records in the database which alerts the sender has delivered since the last call."""
        if self._sender and (ids := self._sender.delivered()):
            self._waiting.difference_update(ids)
            self._writer.mark_delivered(ids)

    def finish(self, stop: Event) -> None:
        """Lets the sender make its last deliveries, and tells the user if any alerts still wait."""
        if self._sender:
            self._sender.finish(stop)
            self.tend()
        if self._waiting:
            self._tell(
                f"Run {self._writer.number} has {plural(self.waiting, 'alert')} waiting. "
                "To deliver them, go on with it and give --on-find or --notify, "
                "even if it is finished."
            )
