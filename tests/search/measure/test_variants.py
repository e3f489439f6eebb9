"""Three to ten players, and other rules: the reference by hand, and the kernel against it."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import FIGURES, NESSLER, hands, positions

import bmn
from bmn.catalog.store.rows import Credit
from bmn.engine import reference
from bmn.engine.arrays import to_array
from bmn.search.measure.variant_play import play_all_under

Rules = bmn.Rules
any_rules = st.builds(
    Rules, empty_loses=st.booleans(), penalties=st.tuples(*[st.integers(1, 6)] * 4)
)


@pytest.mark.parametrize(
    ("deal", "rules", "tricks"),
    [
        # The demand falls on the next seat alone, and its winner leads.
        ("J-/--/-Q", Rules(), [(1, "J-")]),
        # Seat 2 runs out while paying, so seat 1 takes the pile and seat 3 is not asked.
        ("K-/-/Q-", Rules(), [(1, "K-")]),
        # Seat 1 must lay and cannot, so it is out and seat 2 lays.
        ("-/-J/---", Rules(), [(2, "---J-")]),
        # Seat 1 has laid its last card but is still in, so the ace's demand falls on it.
        ("J/Q/A-", Rules(), [(3, "JQA")]),
        # With that rule the jack is plain, and its player is out at once.
        ("J/Q-/---", Rules(empty_loses=True), [(2, "JQ--")]),
        ("Q-/-J", Rules(empty_loses=True), [(1, "Q-J")]),
        ("A-/-------", Rules(penalties=(1, 2, 3, 5)), [(1, "A-----")]),
    ],
)
def test_the_first_trick_by_hand(deal, rules, tricks):
    first = next(bmn.trace(bmn.play(deal, rules=rules)))
    assert [(first.winner, first.pile)] == tricks


def test_the_last_player_in_takes_the_last_pile_as_a_trick():
    assert tuple(bmn.play("-/-/-")) == (3, 3, 1)
    assert tuple(bmn.play(["-", "-", "-"], first=2)) == (1, 3, 1)
    assert tuple(bmn.play("-/-/-", rules=Rules(empty_loses=True))) == (3, 2, 1)


@given(positions, st.integers(1, 2))
def test_two_players_without_a_variant_play_as_ever(position, first):
    table, pile = reference.play_round_the_table(Rules(), reference.Seats(tuple(position), first))
    assert ((*table.hands, table.leader), pile) == reference.play_trick(
        reference.State(*position, first)
    )
    sizes, game = list(map(len, position)), bmn.play(*position)
    (row,) = play_all_under(Rules(), to_array(str(position))[None], sizes, 10**6).tolist()
    lengths = (game.cards or game.lead_in_cards, game.tricks or game.lead_in_tricks)
    assert row[1:5] == [game.winner or 0, *lengths, game.period_cards or 0]


def agree(rules, tables, first=1, max_tricks=10**6):
    columns = bmn.play_many(tables, first=first, rules=rules, max_tricks=max_tricks, threads=1)
    for row in range(len(tables[0])):
        game = bmn.play(
            [table[row].tolist() for table in tables],
            first=first,
            rules=rules,
            max_tricks=max_tricks,
        )
        expected = {name: getattr(game, name) or 0 for name in (*FIGURES, "status")}
        assert {name: columns[name][row] for name in expected} == expected
    return columns


@given(
    any_rules,
    st.lists(hands, min_size=2, max_size=10),
    st.integers(0, 9),
    st.sampled_from([3, 40, 10**6]),
)
def test_the_kernel_agrees_with_the_reference(rules, dealt, first, max_tricks):
    agree(rules, [to_array(hand)[None] for hand in dealt], first % len(dealt) + 1, max_tricks)


@pytest.mark.parametrize("rules", [Rules(3), Rules(4, True), Rules(2, penalties=(1, 3, 3, 4))])
def test_endless_games_have_a_lead_in_and_a_period(rules):
    decks = np.random.default_rng(1).permuted(np.tile(to_array("JJQ" + "-" * 13), (300, 1)), axis=1)
    tables = np.split(decks, np.cumsum(rules.hand_sizes(16))[:-1], axis=1)
    columns = agree(rules, tables)
    assert columns["infinite"].any()
    assert (bmn.play_many(decks, rules=rules)["period_cards"] == columns["period_cards"]).all()


def test_the_command_plays_traces_and_draws_a_table(cli):
    deal = "-J--K/Q---A/--J-"
    row = cli("play", deal, "--first", 3, "--penalties", "1,2,3,5", "--plot", "a.png", "--json").row
    game = bmn.play(deal, first=3, rules=Rules(penalties=[1, 2, 3, 5]))
    assert (row["winner"], row["cards"], row["players"], row["even"]) == (*tuple(game)[:2], 3, True)
    assert Path("a.png").stat().st_size > 5000
    assert cli("play", deal, "--trace", "--csv").out.splitlines()[0].endswith("hand2,hand3")
    assert cli("play", deal.replace("/", ""), "--players", 3, "--json").row["deal"] == deal
    assert (
        cli("play", "JQKA---", "--players", 3, "--alternate", "--json").row["deal"] == "JA-/Q-/K-"
    )
    Path("deals.txt").write_text(f"# three hands\n{deal}\n\nJ/Q\n")
    result = cli("play", "--file", "deals.txt", "--players", 3, "--json", status=2)
    assert (result.row["deal"], "line 4: there are 2 hands for 3" in result.err) == (deal, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["play", "/".join("J" * 11)], "2 to 10 hands"),
        (["play", "J/-/-", "--players", 4], "3 hands for 4 players"),
        (["play", "J//-"], "hand 2 is empty"),
        (["play", "J/-/-", "--first", 4], "at most 3"),
        (["play", "J/-", "--first", 3], "at most 2"),
        (["play", "J/-", "--penalties", "1,2,3"], "four penalties"),
        (["play", "J/-", "--penalties", "0,2,3,4"], "at least 1"),
        (["stats", "--players", 11], "at most 10"),
        (["stats", "--players", 5, "--deck", "4:J1"], "too few"),
        (["hunt", "--players", 3], "only the usual rules"),
        (["census", "--deck", "8:J1", "--empty-loses"], "only the usual rules"),
        (["rewind", "J-/--/-Q"], "only `play` takes more"),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_cause(cli, words, cause):
    assert cause in cli(*words, status=2).err


def test_a_variant_never_enters_the_record_book(cli, catalog):
    game = bmn.play(NESSLER, rules=Rules(empty_loses=True))
    assert (game.family, bmn.play(game)) == (None, game)
    calls = [bmn.rewind, bmn.physical_period, bmn.predecessors, lambda one: bmn.prove(catalog, one)]
    for call in (*calls, lambda one: catalog.add_replayed([(one, Credit())])):
        with pytest.raises(bmn.BadInputError, match="only the usual rules"):
            call(game)
    Path("game.json").write_text(json.dumps(bmn.play("J-/-Q", rules=game.rules).as_dict()))
    assert "only the usual rules" in cli("import", "game.json", status=2).err
