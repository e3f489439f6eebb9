"""Keeps each alert in the database until it has been delivered."""

import json
from collections.abc import Sequence

from ...engine.card_games import replay_stored
from ...tracking.alerts import Alert
from ...wording.times import now
from .file import DatabaseFile

_ADD = """
INSERT OR REPLACE INTO alert SELECT ?1, ?2, id, ?3, NULL FROM find WHERE deal = ?4 AND deck = ?5"""
_ADD_A_FRIENDS_RECORD = f"""{_ADD}
    AND run IN (SELECT id FROM run WHERE received AND NOT played_here)
    AND id NOT IN (SELECT find FROM alert)"""
_WAITING = """
SELECT alert.id, event, deal, deck, finder, found_at FROM alert JOIN find ON find.id = alert.find
WHERE alert.run = ? AND delivered_at IS NULL ORDER BY find.id"""


def add(database: DatabaseFile, alert: Alert, run: int) -> bool:
    """Stores an alert for the run numbered `run` to deliver, and tells whether it did.

    The alert's game must be stored already. The event `team`, a teammate's record, is stored only
    if the game was found by a run that was never played here, and has no alert yet.
    """
    sql = _ADD_A_FRIENDS_RECORD if alert.event == "team" else _ADD
    row = alert.id, run, alert.event, alert.game.deal, alert.game.deck
    return database.db.execute(sql, row).rowcount > 0


def mark_delivered(database: DatabaseFile, ids: Sequence[str]) -> None:
    if ids:
        listed = "id IN (SELECT value FROM json_each(?))"
        database.update("alert", {"delivered_at": now()}, listed, json.dumps(ids))


def waiting(database: DatabaseFile, run: int) -> list[Alert]:
    return [
        Alert(game=replay_stored(row.pop("deal"), row.pop("deck")), **row)
        for row in database.rows(_WAITING, run)
    ]
