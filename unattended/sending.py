"""Delivers alerts and other news on background threads, so that the hunt plays on meanwhile.

A letter is one alert or message. A receiver is the `--on-find` command or one `--notify` URL. Each
receiver is retried until it accepts the letter, which counts as delivered once all of them have.

An undelivered letter is sent again when the hunt next starts. To spare the receivers that already
have it, an empty file, the receipt, marks each of them until the letter is delivered.
"""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Condition, Event, Thread
from typing import NamedTuple, Protocol

from ..catalog.home import data_folder, made_private
from ..tracking.alerts import Alert
from ..wording.amounts import plural
from ..wording.times import duration

_AT_ONCE = 4  # sending threads for each receiver
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 900.0  # seconds before a letter is tried again, doubling
# How long `finish` waits after the last delivery, and after a request to stop.
_SECONDS_AT_THE_END, _SECONDS_WHEN_STOPPING = 30, 4
_URGENCY = {"record": 0, "team": 0, "cycle": 1}


class Message(NamedTuple):
    title: str
    body: str


class Letter(NamedTuple):
    id: str
    news: Alert | Message


class Receiver(Protocol):
    name: str  # for the log
    id: str  # safe in a file's name

    def wants(self, letter: Letter) -> bool: ...

    def failure_of(self, letter: Letter) -> str | None:
        """Sends a letter. Returns None on success, or else a phrase such as "was refused"."""


class _Attempt(NamedTuple):
    urgency: int
    order: int
    letter: Letter
    receiver: Receiver
    pause: float  # seconds to wait if this attempt fails


def _receipt(letter: Letter, receiver: Receiver) -> Path:
    return data_folder() / "news" / f"{letter.id}-{receiver.id}"


class Sender:
    """Delivers letters to all the `receivers`, on background threads. `tell` shows the user a line
    about a failure or a wait, and may be called on any thread."""

    def __init__(self, receivers: Sequence[Receiver], tell: Callable[[str], None]) -> None:
        self._receivers, self._tell = receivers, tell
        self._order, self._change = count(), Condition()  # the condition guards the fields below
        self._ready: list[_Attempt] = []  # a heap
        self._paused: list[tuple[float, _Attempt]] = []  # a heap, by when each is due
        self._unserved = Counter[str]()  # the receivers that each letter has yet to reach
        self._delivered: list[str] = []
        self._afterwards: dict[str, Callable[[], None]] = {}
        self._running = self._threads = self._successes = 0
        self._is_over = False

    def send(self, alert: Alert) -> None:
        self.post(Letter(alert.id, alert), lambda: self._delivered.append(alert.id))

    def post(self, letter: Letter, afterwards: Callable[[], None]) -> None:
        """Queues a letter, and calls `afterwards` once every receiver that wants it has it."""
        urgency = _URGENCY.get(letter.news.event, 2) if isinstance(letter.news, Alert) else 2
        wanting = [one for one in self._receivers if one.wants(letter)]
        with self._change:
            self._afterwards[letter.id], self._unserved[letter.id] = afterwards, 1
            for receiver in (one for one in wanting if not _receipt(letter, one).exists()):
                self._unserved[letter.id] += 1
                attempt = _Attempt(urgency, next(self._order), letter, receiver, _FIRST_PAUSE)
                heapq.heappush(self._ready, attempt)
                if self._threads < _AT_ONCE * len(self._receivers):
                    self._threads += 1
                    Thread(target=self._serve, name="sender", daemon=True).start()
            self._count_off(letter)
            self._change.notify_all()

    def _count_off(self, letter: Letter, receiver: Receiver | None = None) -> None:
        """Lowers the count of receivers that the letter has yet to reach, and writes the receipt of
        `receiver`. At zero, it instead calls the letter's `afterwards` and removes its receipts.

        `post` starts the count one too high, and calls this without a receiver, so that a letter
        which nobody needs is completed too.
        """
        self._unserved[letter.id] -= 1
        with suppress(OSError):  # without its receipt, a letter may come twice
            if not self._unserved[letter.id]:
                self._afterwards.pop(letter.id)()
                for one in self._receivers:
                    _receipt(letter, one).unlink(missing_ok=True)
            elif receiver:
                made_private(_receipt(letter, receiver).parent)
                _receipt(letter, receiver).touch()

    def delivered(self) -> list[str]:
        with self._change:
            ids, self._delivered = self._delivered, []
        return ids

    def finish(self, stop: Event) -> None:
        """Waits for the last letters when a hunt ends. It gives up once none has been delivered for
        a while, or a few seconds after `stop` is set. It does not kill a running --on-find
        command."""
        stopped_at, has_told = None, False
        with self._change:
            began = progressed = time.monotonic()
            done = self._successes
            while waiting := self._running + len(self._ready) + len(self._paused):
                now = time.monotonic()
                if self._successes > done:
                    done, progressed = self._successes, now
                stopped_at = stopped_at or (now if stop.is_set() else None)
                if now > self._deadline(progressed, stopped_at):
                    break
                if now > began + 1 and not has_told:
                    has_told = True
                    self._tell(f"Waiting to deliver {plural(waiting, 'message')}.")
                self._change.wait(0.05)

    def close(self) -> None:
        with self._change:
            self._is_over = True
            self._change.notify_all()

    def _deadline(self, progressed: float, stopped_at: float | None) -> float:
        """Returns when `finish` gives up, from the times of the last delivery and of any request to
        stop. It waits longer for a delivery under way than for the retry of a failed one."""
        if stopped_at:
            return stopped_at + _SECONDS_WHEN_STOPPING
        may_succeed = self._running or (self._ready and not self._paused)
        return progressed + (_SECONDS_AT_THE_END if may_succeed else _SECONDS_WHEN_STOPPING)

    def _serve(self) -> None:
        while attempt := self._next():
            failure = attempt.receiver.failure_of(attempt.letter)
            if failure:
                again = f"Message {attempt.letter.id} is tried again in {duration(attempt.pause)}."
                self._tell(f"{attempt.receiver.name} {failure}. {again}")
            with self._change:
                self._running -= 1
                if failure:
                    later = attempt._replace(pause=min(2 * attempt.pause, _LONGEST_PAUSE))
                    heapq.heappush(self._paused, (time.monotonic() + attempt.pause, later))
                else:
                    self._successes += 1
                    self._count_off(attempt.letter, attempt.receiver)
                self._change.notify_all()
            if failure:
                time.sleep(_FIRST_PAUSE)  # or a long queue would take a core from the hunt

    def _next(self) -> _Attempt | None:
        """Waits for the most urgent delivery that is due, and returns it, or None after `close`."""
        with self._change:
            while not self._is_over:
                while self._paused and self._paused[0][0] <= time.monotonic():
                    heapq.heappush(self._ready, heapq.heappop(self._paused)[1])
                if self._ready:
                    self._running += 1
                    return heapq.heappop(self._ready)
                self._change.wait(self._paused[0][0] - time.monotonic() if self._paused else None)
        return None
