"""The builder of cycles, and how cycles are recognised."""

from itertools import combinations, product
from random import Random

import numpy as np
import pytest
from known import CASELLA, LONG_38, LONG_1284, query

import bmn
from bmn.engine.arrays import to_array
from bmn.engine.cycles import shape_of
from bmn.engine.game import replay
from bmn.search.loops import library, ring_setup, schedule, strategy
from bmn.search.loops.pieces import RANKS_OF, Piece, has_cards_for, pattern_bits
from bmn.search.loops.ranks import positions_of, random_positions_of
from bmn.search.loops.ring_setup import Start

STANDARD, CAMICIA = map(bmn.Deck.parse, ("standard", "camicia"))
MAZZARO_156 = "------K-J--Q-Q-Q-KJ-/---J----K----QJ--K--"


def through_the_templates(deck):
    return strategy.template_batches(deck) + schedule.levels(deck)[0].batches


def with_ranks(pattern, chance):
    return "".join(chance.choice(RANKS_OF.get(card, card)) for card in pattern)


def spelled_out(pattern, deck):
    """Every position of the deck, plainly."""
    texts = map("".join, product(*(RANKS_OF.get(card, card) for card in pattern)))
    return [text for text in texts if bmn.Position.split(text).deck == deck]


@pytest.mark.parametrize("hand", library.SMALL_HANDS)
def test_every_choice_of_ranks_returns_in_a_piece_from_a_ring_or_an_edit(hand):
    deck, chance = bmn.Deck.parse("30:J3Q3K3A3"), Random(1)
    founders = [
        Piece(cards, hand)
        for passes in (1, 2)
        for cards in ring_setup.pieces(deck, hand, passes, 14)
    ]
    orbits = library.grow(deck, hand, [library.Founder(piece.example, "") for piece in founders], 1)
    assert any(orbit.origin.startswith("edited") for orbit in orbits) or hand != "J-"
    for piece in (*founders, *(piece for orbit in orbits for piece in orbit.phases)):
        game = bmn.play(with_ranks(piece.cards, chance) + "-", hand)
        assert (game.status, game.lead_in_tricks) == ("infinite", 0), piece
    assert founders


@pytest.mark.parametrize(
    ("deck", "start", "bits", "deal"),
    [
        (STANDARD, Start((5, 9), 0, False), 14, LONG_38),
        (CAMICIA, Start((3, -4, 2, 1), 0, True), 12, MAZZARO_156),
    ],
)
def test_ring_search_finds_published_cycles_without_a_template(deck, start, bits, deal):
    (pattern,) = ring_setup.cycles(deck, start, bits)
    games = [bmn.play(position) for position in spelled_out(pattern, deck)]
    assert [(game.cycle, game.lead_in_tricks) for game in games] == [(bmn.play(deal).cycle, 0)]
    assert ring_setup.cycles(deck, start, bits - 4) == []
    assert [one for part in range(4) for one in ring_setup.cycles(deck, start, bits, part, 4)] == [
        pattern
    ]


@pytest.mark.parametrize(
    "level", [schedule.Level(1, 5), schedule.Level(2, 3), schedule.Level(1, 24)]
)
def test_a_level_has_every_start_and_part_once(level):
    work = [one for batch in range(level.batches) for one in level.work_of(batch)]
    spans = product(range(-level.bits, level.bits + 1), repeat=2 * level.passes)
    offsets = [span for span in spans if sum(map(abs, span)) <= level.bits]
    starts = (Start(*one) for one in product(offsets, range(level.passes), (False, True)))
    assert sorted(work) == sorted(product(starts, range(level.parts)))


def test_every_position_of_a_pattern_is_tried():
    chance, deck, sizes = Random(1), bmn.Deck.parse("9:J1Q2K2A1"), set()
    for _ in range(200):
        pattern = "---/" + "".join(chance.choices("JQKAk*x", [1, 1, 1, 1, 2, 4, 4], k=6))
        bits = np.frombuffer(bytearray(pattern_bits(pattern)), np.uint8)
        found = sorted(map(bytes, positions_of(bits, to_array(deck.cards))))
        assert found == sorted(bytes(to_array(text)) for text in spelled_out(pattern, deck))
        assert has_cards_for(deck, pattern) == bool(found)
        drawn = set(map(bytes, random_positions_of(bits, to_array(deck.cards), 1, 3000)))
        assert sorted(drawn) == found
        sizes.add(len(found))
    assert len(sizes) > 10


def is_in_the_template(game):
    """Each time that the big hand has gone round, it leads against J- again."""
    won, returns = 0, set()
    for trick in bmn.trace(game):
        won += len(trick.pile) * (trick.winner == 1)
        returns |= {won} if (trick.winner, trick.hand2) == (1, "J-") else set()
    pieces = game.deal.index("/") - 1
    return won % pieces == 0 and returns >= set(range(pieces, won + 1, pieces))


def test_the_pieces_make_every_cycle_of_the_template_and_count_each_once(catalog):
    deck, cycles = bmn.Deck.parse("22:J4Q2"), {}
    for courts in combinations(range(2, 18), 4):
        for queens in combinations(courts, 2):
            big = "".join("-JQ"[(place in courts) + (place in queens)] for place in range(18))
            game = replay(bmn.Position(big + "J-", "J-"), max_tricks=300)
            if game.lead_in_tricks == 0 and is_in_the_template(game):
                cycles[game.cycle] = game
    built = bmn.loops(catalog, deck, batches=through_the_templates(deck), store_all=True)
    assert {cycle.cycle for cycle in bmn.cycles(catalog, deck, limit=0)} == set(cycles) != set()
    assert (built.cycles, built.combined) == (len(cycles), True)
    assert built.longest_period_cards == max(game.period_cards for game in cycles.values())
    assert built.longest_period_tricks == max(game.period_tricks for game in cycles.values())


def test_a_sample_finds_the_cycles_that_going_through_all_does(catalog, monkeypatch):
    deck = bmn.Deck.parse("28:J5Q2K2")
    sampled = bmn.loops(catalog, deck, batches=through_the_templates(deck), store_all=True)
    monkeypatch.setattr("bmn.search.loops.patterns._MOST_JACKS", 5)
    whole = bmn.loops(catalog, deck, batches=through_the_templates(deck), store_all=True, seed=0)
    assert (whole.cycles, whole.new_cycles) == (sampled.cycles, 0)
    assert (sampled.combined, whole.combined, whole.cycles > 10) == (False, True, True)


@pytest.mark.parametrize("deck", ["56:J4Q4", "40:J5Q4K4", "48:J3Q5K5A5"])
def test_a_deck_too_large_to_go_through_gets_cycles(cli, few_cycles, deck):
    batches = schedule.levels(bmn.Deck.parse(deck))[0].batches + 8
    assert cli("loops", "--deck", deck, "--batches", batches, "--json").row["new_cycles"] > 0
    assert cli("verify", "--provenance", "--run", 1, "--json").row["rederived"] > 0


@pytest.mark.slow
def test_the_standard_deck_from_nothing(catalog):
    built = bmn.loops(catalog, batches=through_the_templates(STANDARD))
    assert (built.reachable, built.deals) == (273, 9055)
    assert (built.longest_period_cards, built.longest_period_tricks) == (1284, 200)


@pytest.mark.parametrize(("deal", "lengths"), [(LONG_1284, [25]), (CASELLA, [32])])
def test_a_known_cycle_splits_into_its_pieces(deal, lengths):
    pieces = strategy._pieces_on_cycle(bmn.Position.split(deal), "J-")
    assert (sum(map(len, pieces)), [max(map(len, pieces))]) == (49, lengths)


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


def test_starting_from_known_cycles_yields_new_ones_and_credits_them(cli, few_cycles):
    cli("loops", "--deck", "camicia", "--batches", through_the_templates(CAMICIA))
    query(
        "results.db",
        "DELETE FROM find WHERE id > (SELECT min(id) FROM find WHERE run) OR run IS NULL",
    )
    query(
        "results.db",
        "DELETE FROM cycle WHERE id NOT IN (SELECT cycle FROM find WHERE cycle NOT NULL)",
    )
    query("results.db", "UPDATE find SET finder = 'Ann', found_at = '2015', run = NULL WHERE run")
    query("results.db", "DELETE FROM run")
    assert (
        cli("loops", "--deck", "camicia", "--from-known", "--seed", 1, "--json").row["new_cycles"]
        > 3
    )
    sql = "SELECT DISTINCT source, mutation FROM finds WHERE run IS NOT NULL"
    sources, origins = zip(*query("results.db", sql), strict=True)
    assert set(sources) == {"loops-from-known"}
    assert all("(Ann)" in origin for origin in origins)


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
        (["--deck", "66:J4Q4"], "at most 64 cards"),
        (["--resume"], "no run to resume"),
    ],
)
def test_what_cannot_be_built_is_refused(cli, options, cause):
    assert cause in cli("loops", *options, status=2).err
