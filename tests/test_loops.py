"""The builder of cycles, and how cycles are recognised."""

from itertools import product

import pytest
from known import CASELLA, LONG_38, LONG_1284, query

import bmn
from bmn.engine import reference
from bmn.engine.cycles import shape_of
from bmn.engine.game import replay
from bmn.engine.pieces import RANKS_OF, Piece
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


def test_a_run_on_a_small_deck_resumes_verifies_and_agrees_with_the_census(cli, few_cycles):
    deck = ("--deck", "18:J3Q2")
    cli("loops", *deck, "--seed", 1, "--batches", 2, "--store-all")
    assert cli("loops", "--resume", "--batches", 10**6, "--json").row["finished"]
    cli("loops", *deck, "--seed", 1, "--store-all", "--db", "whole.db")
    sql = "SELECT cycle, deals FROM cycles WHERE run IS NOT NULL ORDER BY cycle"
    built = dict(query("results.db", sql))
    assert built == dict(query("whole.db", sql)) != {}
    counted = cli("census", *deck, "--json", "--db", "census.db").row["deals_by_cycle"]
    assert all(deals == counted.get(cycle, 0) for cycle, deals in built.items())
    assert cli("verify", "--provenance", "--json").row["failed"] == 0


def test_starting_from_known_cycles_yields_new_deals_and_credits_them(cli, few_cycles):
    built = cli("loops", "--from-known", "--seed", 1, "--batches", 5, "--json").row
    assert built["reachable"] > 3
    sql = "SELECT DISTINCT source, mutation FROM finds WHERE run IS NOT NULL AND even"
    sources, origins = zip(*query("results.db", sql), strict=True)
    assert set(sources) == {"loops-from-known"}
    assert any("Long" in origin for origin in origins)
    assert all("Long" in origin or "Casella" in origin for origin in origins)


def test_cycles_that_differ_only_in_ranks_share_a_shape():
    one, other, third = (bmn.play(Piece(cards, "J-").alone.hand1, "J-") for cards in SHAPES)
    assert len({one.cycle, other.cycle, third.cycle} - {None}) == 3
    assert shape_of(one) == shape_of(other) != shape_of(third)


SHAPES = ("--K---Q----Q-QK-KQ-KAQAAJ", "--K---Q----K-QK-KQ-KAQAAJ", "--J")


def test_play_recognises_a_catalogued_cycle_and_gives_its_physical_period(cli):
    other_deal = next(bmn.rewind_all(LONG_38)).deal
    assert other_deal != LONG_38
    result = cli("play", other_deal, "--physical")
    assert "Long" in result.out
    assert "2376" in result.out
    assert "Long" not in cli("play", "--J-/J-").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--deck", "20:J1Q4"], "2 to 6 jacks"),
        (["--deck", "20:J2Q2", "--from-known"], "no cycle or piece"),
        (["--resume"], "no run to resume"),
    ],
)
def test_what_cannot_be_built_is_refused(cli, options, cause):
    assert cause in cli("loops", *options, status=2).err
