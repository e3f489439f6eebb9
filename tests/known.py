"""Known answers, and helpers that several test files share."""

import csv
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from bmn import Deck, Find, Position, Strategy, play, register
from bmn.engine import reference
from bmn.engine.arrays import to_array, to_position
from bmn.engine.bulk import replay_all
from bmn.search.plain.dealing import Dealer, deals_at
from bmn.search.resolved import resolve
from bmn.search.selection import Wanted
from bmn.wording.shell import command_line

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
PUBLISHED = list(csv.DictReader((DATA / "published.csv").read_text("utf-8").splitlines()))
FIGURES = (
    "winner",
    "cards",
    "tricks",
    "lead_in_cards",
    "lead_in_tricks",
    "period_cards",
    "period_tricks",
)

NESSLER = "---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A---"
MANN_AND_WU = "K-KK----K-A-----JAA--Q--J-/---Q---Q-J-----J------AQ--"
ANDERSON = "--A-Q--J--J---Q--AJ-K---K-/-J-------Q------A--A--QKK-"
CASELLA = "---K---Q-KQAJ-----AAJ--J--/----------Q----KQ-J-----KA"
LONG_38 = "A---QK-A-----Q---Q-A---QK-/-----J----J-K-J--AK-----J-"
LONG_1284 = "----------J--------Q-K-KQK/--------J--KQ-AAQAAJ--J---"

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such thing")


def python_command(*statements):
    """An --on-find command for any system's shell."""
    return command_line(
        sys.executable, "-S", "-c", "; ".join(["import os, sys, time", *statements])
    )


def appending_to(name):
    return f"open('{name}', 'a', buffering=1).write(sys.stdin.read())"


APPENDING = appending_to("alerts.jsonl")
APPEND = python_command(APPENDING) if sys.platform == "win32" else "cat >> alerts.jsonl"  # quicker

hands = st.text(st.sampled_from("-----JQKA"), min_size=1, max_size=16)
positions = st.builds(Position, hands, hands)


def figures_of(row):
    return {name: int(row[name]) if row[name] else None for name in FIGURES}


def random_deals(deck, count, seed=1):
    cards, chance = list(Deck.parse(deck).cards), random.Random(seed)
    for _ in range(count):
        chance.shuffle(cards)
        yield Position("".join(cards[: len(cards) // 2]), "".join(cards[len(cards) // 2 :]))


@register
class Shuffling(Strategy):
    """Needs no kernel, so that tests of the database are quick."""

    name = "shuffling"
    batch = 12

    def batch_games(self, settings):
        return self.batch

    def search(self, batch):
        for deal in random_deals(batch.deck, batch.games, batch.key):
            yield Find(str(deal), play(*deal).cards)


@register
class Scripted(Strategy):
    """A user's strategy: each batch yields the next list of finds."""

    name = "scripted"
    script = ()

    def batch_games(self, settings):
        return 1

    def search(self, batch):
        return self.script[batch.index % len(self.script)]


def scripted(monkeypatch, *batches):
    script = [[Find(deal, play(deal).cards) for deal in deals] for deals in batches]
    monkeypatch.setattr(Scripted, "script", script)


def forget(*deals, path="results.db"):
    """So that a hunt can find published deals anew."""
    for deal in deals:
        query(path, "DELETE FROM find WHERE deal = ?", deal)
        query(path, "DELETE FROM cycle WHERE id = ?", play(deal).cycle)


def query(path, sql, *parameters):
    """Plain SQLite, as another program would read or change the file."""
    with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def hunted(path):
    sql = (
        "SELECT deal, cards, batch, parent, mutation FROM finds WHERE run IS NOT NULL ORDER BY deal"
    )
    return query(path, sql)


def finds_of(settings, seed, games=None, index=0):
    """Of one batch: those of `min_cards`."""
    search, wanted = resolve(settings), Wanted(settings.min_cards, settings.min_cards)
    return search.finds(search.bundle_at(seed, index, games or search.batch_games, wanted))


def survives(position, threshold):
    cards = 0
    for state, pile in reference.tricks(reference.State(*position, 1)):
        cards += len(pile)
        if cards >= threshold:
            return all(hand.strip("-") for hand in state[:2])
    return False


def first_starts(count, seed, promising=False):
    dealer = Dealer(to_array(Deck.parse("standard").cards), seed, promising)
    return replay_all(list(map(to_position, deals_at(dealer, np.arange(count)))))
