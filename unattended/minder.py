"""Looks after a hunt that nobody is watching: its news, its pauses, and its machine's sleep."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from ..engine.errors import BadInputError, StoppedError, quoted
from ..engine.runs import Run
from ..engine.wording import abridged, duration
from ..search.backends.device import CardStaysOut
from ..search.hunt.reporting import Watcher
from .command import Command
from .courier import Courier, Message, Receiver
from .courtesy import Lookout, Wakefulness
from .notices import DAY, Notices
from .notifying import Notifier
from .options import HuntOptions
from .remembered import remember


class Minder(Watcher):
    """A watcher that acts on a hunt's options. Mix it in before one that shows the hunt's news."""

    def __init__(self, options: HuntOptions, db: Path, name: str | None, **others: Any) -> None:
        super().__init__(**others)
        self._options, self._db = options, db.absolute()
        self.alert_cards, self.hears_of_bests = options.alert_cards, bool(options.notify)
        self._who = f"Your hunt {quoted(name)}" if name else "Your hunt"
        self._origin: dict[str, object] = {}
        receivers: list[Receiver] = [Notifier(url, self._who) for url in options.notify]
        receivers += [Command(options.on_find, self._origin, self.news)] if options.on_find else []
        self._courier = Courier(receivers, self.news) if receivers else None
        self._notices = (
            Notices(db, name, self._courier) if self._courier and options.notify else None
        )
        self._lookout = Lookout(options.pause_for, heeds_the_battery=not options.on_battery)
        self._wakefulness = Wakefulness(self.news)
        self._run: Run | None = None

    @contextmanager
    def minding(self) -> Iterator[None]:
        """Tells of an error that ends the block. Its words stay in the log, as they name paths."""
        try:
            yield
        except (BadInputError, StoppedError):
            raise
        except Exception:
            body = f"{self._who} has ended with an error. Its log or its window says why."
            self._notice("error", Message("The hunt has ended", body), at_most_every=DAY)
            if self._notices and self._courier:
                self._courier.finish(Event())
            raise
        finally:
            self._wakefulness.release()
            if self._courier:
                self._courier.close()

    def _notice(self, kind: str, message: Message, at_most_every: float = 0) -> None:
        if self._notices:
            self._notices.send(kind, message, at_most_every)

    def courier(self, run: Run) -> Courier | None:
        self._origin |= {"run": run.run, "name": run.name, "seed": run.seed, "db": str(self._db)}
        return self._courier

    def news(self, text: str) -> None:
        super().news(text)
        if isinstance(text, CardStaysOut):
            body = f"{self._who} is without a graphics card, and much slower. Its log says why."
            self._notice("card", Message("A card is out", body), at_most_every=7 * DAY)

    def started(self, run: Run) -> None:
        self._run = run
        if run.name:
            try:
                remember(run, self._db, self._options.own)
            except OSError as error:
                self.news(f"This run's options cannot be remembered: {error}")
        super().started(run)
        self._keep_awake()

    def _keep_awake(self) -> None:
        if not self._options.let_sleep:
            self._wakefulness.hold()

    def advanced(self, run: Run) -> None:
        self._run = run
        super().advanced(run)

    def reason_to_pause(self) -> str | None:
        if self._run and self._notices and self._notices.is_due("week", 7 * DAY):
            self._notice("week", _sign_of_life(self._who, self._run))
        return self._lookout.reason_to_pause()

    def paused(self, reason: str | None) -> None:
        if reason:
            self._wakefulness.release()
        else:
            self._keep_awake()
        super().paused(reason)


def _sign_of_life(who: str, run: Run) -> Message:
    body = f"{who} is alive. It has played {abridged(run.games)} games in {duration(run.seconds)}."
    best = f" Its longest game has a length of {run.best_cards}:\n{run.best}" if run.best else ""
    return Message("The weekly note", body + best)
