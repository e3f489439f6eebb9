"""Plays users' own arrays of games, a game a row, and gives their figures as columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...engine.arrays import checked_hands
from ...engine.cards import Deck
from ...engine.game import MAX_TRICKS
from ...engine.kernels.floyd import FINISHED, INFINITE
from ...engine.kernels.forward import OUTCOME_FIELDS, TABLES, Outcome, play_all
from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.tokens import new_tables
from ...engine.rules import USUAL, Rules
from ...engine.vectors import PORTABLE, VECTOR_WIDTHS, kernel_for
from ...wording.errors import whole_number
from ..backends.threads import Threads
from ..devices.machine import thread_count
from . import vector_play
from .variant_play import play_all_under

FEWEST_FOR_VECTORS = 10_000  # games; a vector kernel is compiled for each count of court cards
_STATUSES = np.array(["finished", "infinite", "undecided"])  # by the kernels' numbers
_WORK_IN_A_BATCH = 2**25  # games times cards squared, as a game's length grows with that
_MOST_IN_A_BATCH = 2**15
_SAMPLE = 1000  # rows sampled to choose the vector kernel's count of court cards


def play_many(
    hands1: ArrayLike | Sequence[ArrayLike],
    hands2: ArrayLike | None = None,
    first: int = 1,
    *,
    rules: Rules | None = None,
    max_tricks: int = MAX_TRICKS,
    threads: int | None = None,
) -> dict[str, NDArray[Any]]:
    """Plays each row of `hands1` against the same row of `hands2`, and returns columns of results.

    A hand is written top card first, with 0 for a plain card and 1 to 4 for jack to ace. Player
    number `first` leads. The columns are `status`, `infinite`, `winner`, and the cards and tricks
    of the game, its lead-in and its period. They are named as in `Game`, and have 0 where it has
    None.

    For any number of players, leave out `hands2`. Then `hands1` is a list with each player's array,
    or one array with a whole deck in each row, which is split among the players of `rules`.
    """
    hands = checked_hands(hands1, hands2, rules := Rules.given(rules))
    rules = rules.for_hands(len(hands))
    first = whole_number("first", first, 1, rules.players)
    max_tricks, threads = whole_number("max_tricks", max_tricks, 1), thread_count(threads)
    hands = hands[first - 1 :] + hands[: first - 1]  # the kernels have the leader first
    games, sizes = len(hands[0]), [hand.shape[1] for hand in hands]
    size = min(_WORK_IN_A_BATCH // sum(sizes) ** 2, _MOST_IN_A_BATCH)
    sample = _positions(hands, slice(None, None, games // _SAMPLE + 1))
    deck = _deck_for_vectors(sample) if games >= FEWEST_FOR_VECTORS else None
    outcomes = np.empty((OUTCOME_FIELDS, games), np.int64)

    def play(start: int) -> None:
        rows = slice(start, start + size)
        if rules == USUAL:
            outcomes[:, rows] = _outcomes_of(_positions(hands, rows), sizes[0], max_tricks, deck).T
        else:
            outcomes[:, rows] = play_all_under(rules, _positions(hands, rows), sizes, max_tricks).T

    with Threads(play, threads) as workers:
        for _ in workers.results(range(0, games, size)):
            pass
    return _columns(dict(zip(Outcome._fields, outcomes, strict=True)), first, rules.players)


def _positions(hands: list[NDArray[Any]], rows: slice) -> Bytes:
    """Joins the hands of each game into one row of bytes."""
    joined = np.concatenate([hand[rows] for hand in hands], 1, dtype=np.uint8, casting="unsafe")
    return np.ascontiguousarray(joined)


def _deck_for_vectors(sample: Bytes) -> Deck | None:
    """Returns the deck to compile a vector kernel for: one with the count of court cards that is
    commonest in the rows of `sample`. Returns None if no vector kernel can play it."""
    courts = int(np.bincount(np.count_nonzero(sample, axis=1)).argmax())
    deck = Deck(sample.shape[1], (courts, 0, 0, 0))
    return None if kernel_for(deck) == PORTABLE else deck


def _outcomes_of(positions: Bytes, split: int, max_tricks: int, deck: Deck | None) -> Integers:
    """Plays each row of `positions`, whose first `split` cards are the first hand, and returns a
    row of `Outcome` fields for each. If a `deck` is given, the games with its number of court cards
    are played on a vector kernel, which is faster."""
    cards = positions.shape[1]  # any of which may be a court card
    if deck is None:
        return play_all(new_tables(TABLES, cards), positions, split, max_tricks)
    width = VECTOR_WIDTHS[kernel_for(deck)]
    block, tables = vector_play.new_block(deck.court_cards, width), new_tables(width, cards)
    outcomes = vector_play.finish_all(block, tables, positions, split, min(max_tricks, cards**2))
    if (unfinished := outcomes[:, 0] != FINISHED).any():
        outcomes[unfinished] = _outcomes_of(positions[unfinished], split, max_tricks, None)
    return outcomes


def _columns(outcomes: dict[str, Integers], first: int, players: int) -> dict[str, NDArray[Any]]:
    """Turns the kernels' outcomes into the columns of `play_many`. For an infinite game, the
    kernels give the lead-in as `cards` and `tricks`. A missing figure is 0."""
    status, winner = outcomes["status"], outcomes["winner"]
    infinite = status == INFINITE
    columns = {
        "status": _STATUSES.take(status),
        "infinite": infinite,
        "winner": winner if first == 1 else np.where(winner, (winner + first - 2) % players + 1, 0),
        "cards": outcomes["cards"],
        "tricks": outcomes["tricks"],
        "lead_in_cards": np.where(infinite, outcomes["cards"], 0),
        "lead_in_tricks": np.where(infinite, outcomes["tricks"], 0),
        "period_cards": outcomes["period_cards"],
        "period_tricks": outcomes["period_tricks"],
    }
    columns["cards"][infinite] = columns["tricks"][infinite] = 0
    return columns
