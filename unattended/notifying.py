"""Writes news as short messages for a phone, and sends them through the library Apprise.

Each --notify URL names a service, such as ntfy or Discord. Whoever has the URL can post there, so
errors and logs show only its scheme. No message holds a file's path.
"""

import logging
import re
from typing import Any

from ..engine.card_games import length_of, outcome
from ..engine.game import short_id
from ..tracking.alerts import Alert
from ..wording.errors import BadInputError
from .sending import Letter, Message


def _scheme(url: str) -> str:
    return f"{match[1]}://..." if (match := re.match(r"\s*(\w{1,20})://", url)) else "its URL"


def _service(url: str) -> Any:
    import apprise  # slow to load

    logging.getLogger("apprise").disabled = True  # it would log parts of the URL
    return apprise.Apprise.instantiate(url.strip())


def check_url(url: str) -> None:
    if _service(url) is None:
        raise BadInputError(
            f"--notify cannot use {_scheme(url)}. It takes a URL of Apprise, such as ntfy://TOPIC "
            "or a Discord webhook's address: see https://github.com/caronc/apprise"
        )


def message_of(alert: Alert, run: str) -> Message:
    """Returns the message for an alert. `run` names the hunt, as in "Your hunt"."""
    game, length = alert.game, length_of(alert.game)
    if alert.event == "team":
        run = f"{alert.finder or 'Somebody'} of your team"
    title, what = {
        "team": (f"NEW RECORD in your team: {length}", "a game longer than every published one"),
        "record": (f"NEW RECORD: {length}", "a game that is longer than any known of its deck"),
        "cycle": ("A new endless game", "a game that runs into a cycle that was not known"),
        "long": (f"A long game: {length}", "a game of the length that you asked to hear of"),
        "best": (f"Your best yet: {length}", "the longest game that you have found"),
    }[alert.event]
    body = f"{run} has found {what}. On the {game.deck} deck, {outcome(game)}. The deal is:"
    if not game.length:
        body = f"{run} has found {what}. The deck is {game.deck}, and the deal is:"
    return Message(title, f"{body}\n{game.deal}")


class Notifier:
    """Sends news to one --notify URL. `run` is what messages call the hunt, as in "Your hunt"."""

    def __init__(self, url: str, run: str = "") -> None:
        self._url, self._run = url, run
        self.name, self.id = f"--notify to {_scheme(url)}", short_id("to", url)

    def wants(self, letter: Letter) -> bool:
        return True

    def failure_of(self, letter: Letter) -> str | None:
        news = letter.news
        title, body = news if isinstance(news, Message) else message_of(news, self._run)
        try:
            is_sent = _service(self._url).notify(body=body, title=f"bmn: {title}")
        except Exception:  # its text might hold the URL
            is_sent = False
        return None if is_sent else "was refused, or could not be reached"
