"""Plays the deals that were read from a file, in chunks. An `Entry` is one deal or bad line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from ...engine.game import MAX_TRICKS, Game, replay
from ...wording.errors import whole_number
from .entries import Entry

Item = TypeVar("Item")

CHUNK = 2000


def chunks(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    waiting = iter(items)
    while chunk := list(islice(waiting, size)):
        yield chunk


def replayed(
    entries: Iterable[Entry], max_tricks: int = MAX_TRICKS
) -> Iterator[tuple[Entry, Game | None]]:
    """Yields each entry with its game, or None if it has no deal. Where the file says that player 2
    leads, the hands are swapped, since the database stores the leader's hand first."""
    for chunk in chunks(entries):
        deals = [e.written.position.led_by(e.written.first) for e in chunk if e.written]
        if len(chunk) == CHUNK:  # a long file is worth loading the kernel for
            from ...engine.bulk import replay_all

            games = iter(replay_all(deals, max_tricks))
        else:
            games = (replay(deal, 1, max_tricks) for deal in deals)
        for entry in chunk:
            yield entry, next(games) if entry.written else entry.war


def play_entries(
    entries: Iterable[Entry], max_tricks: int = MAX_TRICKS
) -> Iterator[tuple[Entry, Game | None]]:
    """Yields each entry with its game, or None if it has no deal. The players are numbered as in
    the file, even where player 2 leads."""
    for entry, game in replayed(entries, whole_number("max_tricks", max_tricks, 1)):
        if game and entry.written and entry.written.first == 2:
            winner = entry.written.seat_of(game.winner)
            game = replace(game, deal=str(entry.written.position), first=2, winner=winner)
        yield entry, game
