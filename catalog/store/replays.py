"""Replays a search's finds on the reference rules, so that a faulty kernel or plugin cannot put a
wrong figure in the record book."""

import time
from threading import Event

from ...engine.card_games import replay_stored
from ...engine.errors import BadInputError, CancelledError, WorkError, quoted
from ...engine.game import Game
from ...engine.runs import Find, Progress, Run
from .rows import Credit, credit_for

_SECONDS_TO_FINISH = 0.5


def confirmed(progress: Progress, stop: Event) -> list[tuple[Game, Credit]]:
    """Replays a batch's finds. It cancels a slow batch once the search is stopping."""
    finds, deadline = [], time.monotonic() + _SECONDS_TO_FINISH
    for find in progress.finds:
        if stop.is_set() and time.monotonic() > deadline:
            raise CancelledError
        finds.append((_replayed(find, progress.after), credit_for(find, progress)))
    return finds


def _replayed(find: Find, run: Run) -> Game:
    """Raises if the replay disagrees with what the strategy says of its find."""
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
