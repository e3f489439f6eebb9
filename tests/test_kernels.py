"""Every fast path against the reference."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import (
    ANDERSON,
    CASELLA,
    LONG_38,
    LONG_1284,
    MANN_AND_WU,
    PUBLISHED,
    figures_of,
    positions,
    random_deals,
    survives,
)
from llvmlite import binding, ir
from numba import njit

import bmn
from bmn.engine import reference, screening
from bmn.engine.arrays import to_array, to_position
from bmn.engine.bulk import replay_all
from bmn.engine.family import deals_reaching
from bmn.engine.game import MAX_TRICKS, replay
from bmn.engine.kernels import backward, floyd, forward, pools, vector_screen
from bmn.engine.kernels.tokens import new_tables
from bmn.search.kernels import climbing
from bmn.search.kernels.dealing import (
    Dealer,
    deal_round,
    deals_at,
    rows_of,
    shuffled_deals,
    start_dealt_as,
)

KERNELS = [*screening.VECTOR_WIDTHS, screening.PORTABLE]
DECKS = ["standard", "camicia", "20:J2Q2K2", "12:J2", "8:J3A3", "104:J8Q8K8A8", "6:", "10:K1"]


def settled(position, max_tricks=MAX_TRICKS):
    tables = new_tables(forward.TABLES, position.deck.court_cards)
    cards = to_array(str(position))[None]
    return forward.Outcome(*forward.settle_all(tables, cards, len(position.hand1), max_tricks)[0])


def assert_agrees(position):
    game, outcome = replay(position), settled(position)
    if game.status == "finished":
        assert outcome[:4] == (floyd.FINISHED, *game)
    else:
        figures = game.lead_in_cards, game.lead_in_tricks, game.period_cards, game.period_tricks
        assert outcome[:6] == (floyd.INFINITE, forward.NOBODY, *figures)


@pytest.mark.parametrize("row", PUBLISHED, ids=lambda row: row["finder"])
def test_forward_on_published_deals(row):
    assert_agrees(bmn.Position.split(row["deal"]))


@pytest.mark.parametrize("deck", [*DECKS, "1000:J77Q77K77A77"])
def test_forward_on_random_deals(deck):
    deals = list(
        random_deals(
            deck, 2000 // bmn.Deck.parse(deck).size * 8 if deck != "1000:J77Q77K77A77" else 2
        )
    )
    for deal in deals:
        assert_agrees(deal)
    assert replay_all(deals) == list(map(replay, deals))


@given(positions)
def test_forward_on_any_position(position):
    assert_agrees(position)
    assert replay_all([position]) == [replay(position)]


def test_a_game_past_the_limit_is_undecided():
    assert settled(bmn.Position.split(MANN_AND_WU), 1006).status == floyd.UNDECIDED
    assert settled(bmn.Position.split(MANN_AND_WU), 1007).cards == 7157


def test_the_cycle_mark_tells_cycles_apart():
    marks = [
        {settled(deal).cycle_mark for deal in deals_reaching(bmn.play(one))}
        for one in (CASELLA, LONG_38)
    ]
    assert [len(mark) for mark in marks] == [1, 1]
    assert marks[0] != marks[1]


@pytest.mark.parametrize(
    ("deck", "kernel"),
    [  # the width changes no logic, and each shape is compiled anew
        *product([*DECKS, "94:J8Q8K8A7"], ["vector64", "portable"]),
        *product(["standard"], ["vector32", "vector16"]),
    ],
)
def test_screening_agrees_with_the_reference(deck, kernel, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    deck = bmn.Deck.parse(deck)
    dealer = Dealer(to_array(deck.cards), 7, False)
    hands = deal_round(dealer, 0)
    for turn, threshold in enumerate((1, 9, 2 * deck.size, 256, 257)):
        starts = range(turn * 50_001, turn * 50_001 + 400)
        deals = list(map(to_position, deals_at(dealer, np.array(starts))))
        expected = [
            start for start, deal in zip(starts, deals, strict=True) if survives(deal, threshold)
        ]
        assert screening.survivors(deck, hands, starts, threshold).tolist() == expected


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "row",
    [row for row in PUBLISHED if len(set(map(len, row["deal"].split("/")))) == 1],
    ids=lambda row: row["finder"],
)
def test_screening_on_published_deals(row, kernel, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    deal, cards = bmn.Position.split(row["deal"]), figures_of(row)["cards"]
    hands = tuple(np.tile(to_array(hand), (pools.SIDE, 1)) for hand in deal)
    thresholds = (
        [cards - screening.most_cards_once_decided(deal.deck), cards] if cards else [30_000, 40_000]
    )
    found = [
        len(screening.survivors(deal.deck, hands, range(1), threshold)) for threshold in thresholds
    ]
    assert found == [1, 0 if cards else 1]


@given(positions)
def test_no_game_outlasts_its_last_contested_trick_by_more_than_the_margin(position):
    cards = replay(position).cards or 0
    threshold = cards - screening.most_cards_once_decided(position.deck)
    assert threshold <= 0 or survives(position, threshold)


def test_a_pool_pairs_every_hand_with_every_other_once():
    rows = njit(lambda starts: [rows_of(start) for start in starts])
    firsts, seconds = np.array(rows(np.arange(2 * pools.ROUND))).T
    assert len(np.unique(firsts << 32 | seconds)) == 2 * pools.ROUND
    assert (firsts // pools.SIDE == seconds // pools.SIDE).all()
    assert np.unique(firsts).tolist() == list(range(2 * pools.POOLS * pools.SIDE))


def test_promising_hands_share_the_ranks_and_end_as_piles():
    for hands in deal_round(Dealer(to_array(bmn.Deck.parse("standard").cards), 1, True), 0):
        for hand in (to_position(cards, 26).hand1 for cards in hands):
            assert bmn.Deck.of(hand).courts == (2, 2, 2, 2)
            assert hand.endswith(("J-", "Q--", "K---", "A----"))


def test_shuffles_are_uniform():
    deals = shuffled_deals(np.arange(4, dtype=np.uint8), 1, 0, 240_000)
    _, counts = np.unique(deals, axis=0, return_counts=True)
    assert len(counts) == 24
    assert ((counts - 10_000) ** 2 / 10_000).sum() < 50  # chi-squared, 23 degrees of freedom


@pytest.mark.parametrize(
    ("triple", "cpu", "width", "register"),
    [
        ("aarch64-unknown-linux-gnu", "neoverse-n1", 16, ".16b"),
        ("x86_64-unknown-linux-gnu", "haswell", 32, "%ymm"),
        ("x86_64-unknown-linux-gnu", "skylake-avx512", 64, "%zmm"),
    ],
)
@pytest.mark.parametrize("is_short", [False, True])
def test_the_vector_trick_compiles_for_other_cpus(triple, cpu, width, register, is_short):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        machine = binding.Target.from_triple(triple).create_target_machine(cpu)
    except RuntimeError:
        pytest.skip(f"this llvmlite has no {triple} target")
    module = ir.Module()
    function = ir.Function(
        module, ir.FunctionType(ir.IntType(64), [ir.IntType(8).as_pointer()]), "trick"
    )
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret(vector_screen.emit_trick(builder, function.args[0], 21, width, is_short))
    assert register in machine.emit_assembly(binding.parse_assembly(str(module)))


def reference_deals(game):
    result = reference.play(reference.State(*bmn.Position.split(game.deal), 1), MAX_TRICKS)
    root = result.least if game.cycle else result.before_last_trick.without_seats
    return {position for position in reference.ancestors(root) if position.is_even}


@given(positions)
def test_backward_play_finds_the_deals_that_the_reference_finds(position):
    game = replay(position)
    assert sorted(deals_reaching(game)) == sorted(reference_deals(game))


@pytest.mark.parametrize("deck", ["standard", "camicia", "20:J2Q2K2", "16:J1A1"])
def test_the_pruned_climb_finds_the_longest_of_each_family(deck):
    deals = list(random_deals(deck, 25))
    expected = [
        max(game.cards for game in replay_all(deals_reaching(replay(deal)))) for deal in deals
    ]
    cards, size = np.array([to_array(str(deal)) for deal in deals]), deals[0].deck
    work = backward.new_workspace(size.size, size.court_cards, climbing.STACK_DEPTH)
    splits = np.full(len(deals), size.size // 2)
    outcomes = climbing.climb_families(work, cards, splits, 0, MAX_TRICKS)
    assert (
        outcomes[:, 2].tolist() == expected == [replay(to_position(deal)).cards for deal in cards]
    )
    for deal, longest in zip(deals, expected, strict=True):  # a floor just within reach prunes most
        pair = np.array([to_array(str(deals[int(np.argmax(expected))])), to_array(str(deal))])
        assert climbing.climb_families(work, pair, splits, longest, MAX_TRICKS)[1, 2] == longest


def test_rewinding_mann_and_wu_gives_anderson():
    assert bmn.rewind(MANN_AND_WU).deal == ANDERSON
    assert bmn.rewind(*MANN_AND_WU.split("/")[::-1], first=2).deal == ANDERSON
    family = replay_all(deals_reaching(bmn.play(MANN_AND_WU)))
    assert len({game.deal for game in family}) == 1915
    assert {game.family for game in family} == {bmn.play(MANN_AND_WU).family}
    assert [game.cards for game in family] == sorted((game.cards for game in family), reverse=True)


@pytest.mark.parametrize(("deal", "count"), [(CASELLA, 30), (LONG_38, 19), (LONG_1284, 72)])
def test_the_deals_of_the_public_cycles(deal, count):
    games = list(bmn.rewind_all(deal))
    assert {bmn.Position.split(game.deal) for game in games} == reference_deals(bmn.play(deal))
    assert len(games) == count
    assert bmn.rewind(deal).lead_in_cards == max(game.lead_in_cards for game in games)


def test_rewinding_says_when_no_deal_is_there():
    with pytest.raises(bmn.WorkError, match="no even deal"):
        bmn.rewind("J-/-")


def test_rewinding_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr("bmn.engine.family.MAX_POSITIONS", 100)
    with pytest.raises(bmn.WorkError, match="100 positions"):
        list(bmn.rewind_all(MANN_AND_WU))


@given(st.integers(1, 2**62), st.integers(1, 300_000), st.booleans())
def test_a_start_is_found_from_its_deal(start, margin, promising):
    dealer = Dealer(to_array(bmn.Deck.parse("standard").cards), 7, promising)
    (deal,) = deals_at(dealer, np.array([start]))
    first, end = max(start - margin, 0), start + 1 + margin
    assert start_dealt_as(dealer, deal, first, end) == start
    assert start_dealt_as(dealer, deal, first, start) == -1
    assert start_dealt_as(dealer, deal, start + 1, end) == -1
