"""Sends notices, which are messages about the hunt itself: that a GPU stays out of use, that the
hunt ended with an error, or that it is still alive.

A notice is kept in a small file until it is delivered, so that a later hunt can send it. The file
also says when that kind of notice was last sent. That lets a hunt limit how often it repeats one,
even if it fails and is restarted every minute.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

from ..catalog.home import data_folder
from ..engine.game import short_id
from .sending import Letter, Message, Sender
from .settings import write_private

DAY = 86_400


class Notices:
    """Sends the notices of one hunt, which is identified by its database and its name."""

    def __init__(self, db: Path, name: str | None, sender: Sender) -> None:
        self._stem, self._sender = short_id("hunt", f"{db.resolve()} {name}"), sender
        self._times: dict[str, float] = {}  # when each kind of notice was last sent
        for file in (data_folder() / "news").glob(f"{self._stem}-*.json"):
            with suppress(OSError, ValueError, TypeError):
                kind, self._times[kind], message = json.loads(file.read_bytes())
                if message:
                    self._post(kind, Message(*message))

    def is_due(self, kind: str, seconds: float) -> bool:
        """Tells whether `seconds` have passed since the last notice of this kind. If there was
        none, they count from the first call for that kind."""
        if kind not in self._times:
            self._times[kind] = time.time()
            self._write(kind, None)
        return time.time() >= self._times[kind] + seconds

    def send(self, kind: str, message: Message, at_most_every: float = 0) -> None:
        if time.time() >= self._times.get(kind, 0) + at_most_every:
            self._times[kind] = time.time()
            self._write(kind, message)
            self._post(kind, message)

    def _post(self, kind: str, message: Message) -> None:
        letter = Letter(short_id("n", f"{self._stem} {kind} {self._times[kind]}"), message)
        self._sender.post(letter, lambda: self._write(kind, None))

    def _write(self, kind: str, waiting: Message | None) -> None:
        file = data_folder() / "news" / f"{self._stem}-{kind}.json"
        with suppress(OSError):  # it is sent all the same
            write_private(file, json.dumps([kind, self._times[kind], waiting]).encode())
