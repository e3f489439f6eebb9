"""Sends news that is about no find: a card that stays out, an error, and the weekly sign of life.

Each kind is kept in a small file until it is delivered, so that a later hunt can send it. The file
also has the time, so that a hunt which fails at every start does not say so every minute.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

from ..catalog.home import data_folder
from ..engine.game import short_id
from .courier import Courier, Letter, Message
from .settings import write_private

DAY = 86_400


class Notices:
    """The notices of one hunt, which its database and its name tell from the others."""

    def __init__(self, db: Path, name: str | None, courier: Courier) -> None:
        self._stem, self._courier = short_id("hunt", f"{db.resolve()} {name}"), courier
        self._times: dict[str, float] = {}  # of the last of each kind
        for file in (data_folder() / "news").glob(f"{self._stem}-*.json"):
            with suppress(OSError, ValueError, TypeError):
                kind, self._times[kind], message = json.loads(file.read_bytes())
                if message:
                    self._post(kind, Message(*message))

    def is_due(self, kind: str, seconds: float) -> bool:
        """Tells whether so long has passed since the last of a kind, or since it was first
        asked."""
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
        self._courier.post(letter, lambda: self._write(kind, None))

    def _write(self, kind: str, waiting: Message | None) -> None:
        file = data_folder() / "news" / f"{self._stem}-{kind}.json"
        with suppress(OSError):  # it is sent all the same
            write_private(file, json.dumps([kind, self._times[kind], waiting]).encode())
