"""Dealing and screening starts, against the reference."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import (
    PUBLISHED,
    figures_of,
    positions,
    survives,
)
from llvmlite import binding, ir
from numba import njit

import bmn
from bmn.engine import vectors
from bmn.engine.arrays import to_array, to_position
from bmn.engine.game import replay
from bmn.engine.kernels.screening_blocks import emit_trick
from bmn.search.plain import pools, screening
from bmn.search.plain.dealing import Dealer, deal_round, deals_at, rows_of, start_dealt_as
from bmn.search.screened import most_cards_once_decided

KERNELS = [*vectors.VECTOR_WIDTHS, vectors.PORTABLE]
DECKS = ["standard", "camicia", "20:J2Q2K2", "12:J2", "8:J3A3", "104:J8Q8K8A8", "6:", "10:K1"]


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
        assert screening.survivors_in_pools(deck, hands, starts, threshold).tolist() == expected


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
    thresholds = [cards - most_cards_once_decided(deal.deck), cards] if cards else [30_000, 40_000]
    found = [
        len(screening.survivors_in_pools(deal.deck, hands, range(1), threshold))
        for threshold in thresholds
    ]
    assert found == [1, 0 if cards else 1]


@given(positions)
def test_no_game_outlasts_its_last_contested_trick_by_more_than_the_margin(position):
    cards = replay(position).cards or 0
    threshold = cards - most_cards_once_decided(position.deck)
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
    builder.ret(emit_trick(builder, function.args[0], 21, width, is_short))
    assert register in machine.emit_assembly(binding.parse_assembly(str(module)))


@given(st.integers(1, 2**62), st.integers(1, 300_000), st.booleans())
def test_a_start_is_found_from_its_deal(start, margin, promising):
    dealer = Dealer(to_array(bmn.Deck.parse("standard").cards), 7, promising)
    (deal,) = deals_at(dealer, np.array([start]))
    first, end = max(start - margin, 0), start + 1 + margin
    assert start_dealt_as(dealer, deal, first, end) == start
    assert start_dealt_as(dealer, deal, first, start) == -1
    assert start_dealt_as(dealer, deal, start + 1, end) == -1
