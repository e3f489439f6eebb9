"""Version 1 of the builder of cycles, which enumerates pieces and samples their combinations."""

from itertools import product

import pytest
from known import CASELLA, LONG_1284, query

import bmn
from bmn.engine import reference
from bmn.engine.game import replay
from bmn.engine.pieces import RANKS_OF
from bmn.search.loops import enumeration
from bmn.search.loops.assembly import CycleAssembler
from bmn.search.loops.enumeration import Stage
from bmn.search.strategy import Batch

STANDARD = bmn.Deck.parse("standard")


def spelled_out(piece):
    return map("".join, product(*(RANKS_OF[card] for card in piece.cards)))


def returns_to_itself(cards, hand):
    """On the reference: the game never ends, and each pass leaves the small hand as it was."""
    start = reference.State(cards + "-", hand, 1)
    if replay(bmn.Position(*start[:2]), max_tricks=5000).lead_in_tricks != 0:
        return False
    for state, pile in reference.tricks(start):
        if state.leader == 1 and pile.endswith("J-") and state.hand2 != hand:
            return False
        if state == start:
            return True
    raise AssertionError


@pytest.mark.parametrize("hand", ["J-", "-J-"])
def test_the_enumeration_finds_what_trying_every_piece_finds(hand):
    stretches = ("".join(cards) for n in range(8) for cards in product("-QKA", repeat=n))
    expected = {cards for middle in stretches if returns_to_itself(cards := f"-{middle}J", hand)}
    found = enumeration.find(bmn.Deck.parse("52:J4Q8K8A8"), Stage(hand, 1, 2, 9, parts=1))
    assert {cards for piece, _ in found for cards in spelled_out(piece)} == expected != set()


def test_the_parts_of_a_stage_share_out_its_pieces():
    whole = enumeration.find(STANDARD, Stage("J-", 1, 14, 19, parts=1))
    parts = [enumeration.find(STANDARD, Stage("J-", 1, 14, 19, parts=5), part) for part in range(5)]
    assert sorted(found for part in parts for found in part) == sorted(whole)
    assert sum(map(bool, parts)) > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deal", "beginning", "length"),
    [(LONG_1284, "--K---Q----", 25), (CASELLA, "--------K---------", 32)],
)
def test_the_public_cycles_come_from_enumerated_pieces(deal, beginning, length):
    assembler = CycleAssembler(Batch(bmn.Settings(), 1, 0, 0, 1))
    for piece, _ in enumeration.find(STANDARD, Stage("J-", 1, length, length, 1), 0, beginning):
        assembler.combine(piece, "enumerated piece")
    _tally, *finds = assembler.results([])
    assert bmn.play(deal).cycle in {bmn.play(find.deal).cycle for find in finds}


def test_a_cycle_that_two_batches_build_counts_once(cli, few_cycles, monkeypatch):
    """Every batch is made to do the work of the first."""
    monkeypatch.setattr(enumeration, "task", lambda deck, _: (Stage("J-", 1, 2, 14, parts=1), 0))
    options = ("--deck", "22:J4Q2", "--batches", 3, "--store-all", "--strategy-version", 1)
    built = cli("loops", *options, "--json").row
    assert [(built["cycles"],)] == query("results.db", "SELECT count(*) FROM cycles WHERE run")
    assert built["cycles"] > 0


def test_a_large_deck_gets_version_1(cli):
    cli("loops", "--deck", "20:J5Q2", "--batches", 1)
    assert query("results.db", "SELECT strategy_version FROM runs") == [(1,)]
