"""Looks after an unwatched hunt: sends news, syncs with the team, pauses, and prevents sleep."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from ..engine.card_games import card_game
from ..engine.game import Game
from ..search.backends.device import CardStaysOut
from ..search.hunt.reporting import Watcher
from ..tracking.alerts import Alert
from ..tracking.runs import Run
from ..wording.amounts import abridged
from ..wording.errors import BadInputError, StoppedError
from ..wording.quoting import quoted
from ..wording.times import duration
from .command import Command
from .courtesy import Lookout, Wakefulness
from .notices import DAY, Notices
from .notifying import Notifier
from .options import HuntOptions
from .remembered import remember
from .sending import Message, Receiver, Sender
from .teammate import Teammate


class UnattendedWatcher(Watcher):
    """Acts on a hunt's events as its `HuntOptions` ask. To print the events too, inherit from this
    class first, and then from a `Watcher` that prints."""

    def __init__(self, options: HuntOptions, db: Path, name: str | None, **others: Any) -> None:
        super().__init__(**others)
        self._options, self._db = options, db.absolute()
        self.alert_cards, self.hears_of_bests = options.alert_cards, bool(options.notify)
        self._who = f"Your hunt {quoted(name)}" if name else "Your hunt"
        self._origin: dict[str, object] = {}
        receivers: list[Receiver] = [Notifier(url, self._who) for url in options.notify]
        receivers += [Command(options.on_find, self._origin, self.news)] if options.on_find else []
        self._sender = Sender(receivers, self.news) if receivers else None
        self._notices = Notices(db, name, self._sender) if self._sender and options.notify else None
        self._lookout = Lookout(options.pause_for, heeds_the_battery=not options.on_battery)
        self._wakefulness = Wakefulness(self.news)
        self._run: Run | None = None
        self._teammate: Teammate | None = None

    @contextmanager
    def looking_after(self) -> Iterator[None]:
        """Wraps a hunt, and cleans up after it. If the hunt fails, other than by bad input or a
        request to stop, it tells the --notify URLs, at most once a day.

        The message leaves out the error's text, which may name paths.
        """
        try:
            yield
        except (BadInputError, StoppedError):
            raise
        except Exception:
            body = f"{self._who} has ended with an error. Its log or its window says why."
            self._notice("error", Message("The hunt has ended", body), at_most_every=DAY)
            if self._notices and self._sender:
                self._sender.finish(Event())
            raise
        finally:
            self._wakefulness.release()
            if self._sender:
                self._sender.close()
            if self._teammate:
                self._teammate.finish()
                self._pass_on_team_news()

    def friends_record(self, alert: Alert) -> None:
        """Is called when a friend's run passes the published record. Override it to show that."""

    def _pass_on_team_news(self) -> None:
        for news in self._teammate.news() if self._teammate else ():
            if isinstance(news, str):
                self.news(news)
            else:
                self.friends_record(news)
                if self._sender:
                    self._sender.send(news)

    def _notice(self, kind: str, message: Message, at_most_every: float = 0) -> None:
        if self._notices:
            self._notices.send(kind, message, at_most_every)

    def sender(self, run: Run) -> Sender | None:
        self._origin |= {"run": run.run, "name": run.name, "seed": run.seed, "db": str(self._db)}
        return self._sender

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
        if self._options.team:
            self._teammate = Teammate(Path(self._options.team), self._db, run)
        self._keep_awake()

    def _keep_awake(self) -> None:
        if not self._options.let_sleep:
            self._wakefulness.hold()

    def advanced(self, run: Run) -> None:
        self._run = run
        if self._teammate:
            self._teammate.advanced(run)
        super().advanced(run)

    def new_cycle(self, game: Game) -> None:
        if self._teammate and card_game(game.deck).has_rare_cycles:
            self._teammate.write_soon()
        super().new_cycle(game)

    def reason_to_pause(self) -> str | None:
        self._pass_on_team_news()
        if self._run and self._notices and self._notices.is_due("week", 7 * DAY):
            self._notice("week", _sign_of_life(self._who, self._run))
        return self._lookout.reason_to_pause()

    def paused(self, reason: str | None) -> None:
        if reason:
            self._wakefulness.release()
        else:
            self._keep_awake()
        if self._teammate:
            self._teammate.write_soon()
        super().paused(reason)


def _sign_of_life(who: str, run: Run) -> Message:
    body = f"{who} is alive. It has played {abridged(run.games)} games in {duration(run.seconds)}."
    best = f" Its longest game has a length of {run.best_cards}:\n{run.best}" if run.best else ""
    return Message("The weekly note", body + best)
