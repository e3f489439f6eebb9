"""Replays the entries of a file, in chunks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from ..engine.cards import Position
from ..engine.errors import whole_number
from ..engine.game import MAX_TRICKS, Game, replay
from .dealfile import Entry

Item = TypeVar("Item")

CHUNK = 2000  # also the rows of a transaction, so that a hunt on the same database hardly waits


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    waiting = iter(items)
    while chunk := list(islice(waiting, CHUNK)):
        yield chunk


def play_entries(
    entries: Iterable[Entry], max_tricks: int = MAX_TRICKS
) -> Iterator[tuple[Entry, Game | None]]:
    """Each entry with its game, if it has a deal. A long file is worth loading the kernel for."""
    max_tricks = whole_number("max_tricks", max_tricks, 1)
    for chunk in chunks(entries):
        deals = [e.written.position.led_by(e.written.first) for e in chunk if e.written]
        if len(chunk) == CHUNK:
            from ..engine.bulk import replay_all

            games = iter(replay_all(deals, max_tricks))
        else:
            games = (replay(deal, 1, max_tricks) for deal in deals)
        for entry in chunk:
            game = next(games) if entry.written else entry.war
            if game and entry.written and entry.written.first == 2:
                game = _seats_changed(game)
            yield entry, game


def _seats_changed(game: Game) -> Game:
    deal = str(Position.split(game.deal).led_by(2))
    return replace(game, deal=deal, first=3 - game.first, winner=game.winner and 3 - game.winner)


def leader_first(game: Game) -> Game:
    return game if game.first == 1 else _seats_changed(game)
