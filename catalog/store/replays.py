"""Replays a search's finds on the reference rules, so that a faulty kernel or plugin cannot put a
wrong figure in the database."""

import time
from threading import Event

from ...engine.card_games import replay_stored
from ...engine.game import Game
from ...tracking.runs import Find, Run
from ...tracking.storing import Progress
from ...wording.errors import BadInputError, CancelledError, WorkError
from ...wording.quoting import quoted
from .rows import Credit, credit_for

_SECONDS_TO_FINISH = 0.5


def confirmed(progress: Progress, stop: Event) -> list[tuple[Game, Credit]]:
    """Replays a batch's finds, and returns each game with who found it, when and in which batch.

    Raises `WorkError` if a replay contradicts its find, and `CancelledError` if `stop` is set and
    finds are still waiting half a second after the call began.
    """
    finds, deadline = [], time.monotonic() + _SECONDS_TO_FINISH
    for find in progress.finds:
        if stop.is_set() and time.monotonic() > deadline:
            raise CancelledError
        finds.append((_replayed(find, progress.after), credit_for(find, progress)))
    return finds


def _replayed(find: Find, run: Run) -> Game:
    """Returns a find's replay, or raises if that disagrees with what the strategy reported."""
    blame = f"strategy {run.settings.strategy} gave {quoted(find.deal, 120)}"
    try:
        game = replay_stored(find.deal, run.settings.deck)
    except BadInputError as error:
        raise WorkError(f"{blame}, but {error}") from error
    if (game.deal, game.deck) != (find.deal, run.settings.deck) or (game.length and not game.even):
        raise WorkError(f"{blame}, which is not an even deal of its deck, written as hand1/hand2")
    if game.length != find.cards:
        found = game.length or game.status
        raise WorkError(f"{blame} with a length of {find.cards}, but its replay gives {found}")
    if find.family not in (None, game.family):
        raise WorkError(f"{blame} in the family {find.family}, but it is in {game.family}")
    return game
