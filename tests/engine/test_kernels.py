"""Every fast path against the reference."""

import numpy as np
import pytest
from hypothesis import given
from known import (
    ANDERSON,
    CASELLA,
    LONG_38,
    LONG_1284,
    MANN_AND_WU,
    PUBLISHED,
    positions,
    random_deals,
)

import bmn
from bmn.engine import reference
from bmn.engine.arrays import to_array, to_position
from bmn.engine.bulk import replay_all
from bmn.engine.family import deals_reaching
from bmn.engine.game import MAX_TRICKS, replay
from bmn.engine.kernels import backward, families, floyd, forward
from bmn.engine.kernels.chance import shuffled_deals
from bmn.engine.kernels.tokens import new_tables

DECKS = ["standard", "camicia", "20:J2Q2K2", "12:J2", "8:J3A3", "104:J8Q8K8A8", "6:", "10:K1"]


def settled(position, max_tricks=MAX_TRICKS):
    tables = new_tables(forward.TABLES, position.deck.court_cards)
    cards = to_array(str(position))[None]
    return forward.Outcome(*forward.play_all(tables, cards, len(position.hand1), max_tricks)[0])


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


def test_the_cycle_hash_tells_cycles_apart():
    hashes = [
        {settled(deal).cycle_hash for deal in deals_reaching(bmn.play(one))}
        for one in (CASELLA, LONG_38)
    ]
    assert [len(cycle_hash) for cycle_hash in hashes] == [1, 1]
    assert hashes[0] != hashes[1]


def test_shuffles_are_uniform():
    deals = shuffled_deals(np.arange(4, dtype=np.uint8), 1, 0, 240_000)
    _, counts = np.unique(deals, axis=0, return_counts=True)
    assert len(counts) == 24
    assert ((counts - 10_000) ** 2 / 10_000).sum() < 50  # chi-squared, 23 degrees of freedom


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
    work = backward.new_workspace(size.size, size.court_cards, families.STACK_DEPTH)
    splits = np.full(len(deals), size.size // 2)
    outcomes = families.climb_families(work, cards, splits, 0, MAX_TRICKS)
    assert (
        outcomes[:, 2].tolist() == expected == [replay(to_position(deal)).cards for deal in cards]
    )
    for deal, longest in zip(deals, expected, strict=True):  # a floor just within reach prunes most
        pair = np.array([to_array(str(deals[int(np.argmax(expected))])), to_array(str(deal))])
        assert families.climb_families(work, pair, splits, longest, MAX_TRICKS)[1, 2] == longest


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
