"""War: the claims of Lakshtanov and Roshchina, and the kernels against the reference."""

import itertools
import json
import math
import shlex
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import query

from bmn import war
from bmn.engine.kernels.floyd import FINISHED, INFINITE
from bmn.engine.war.game import replay
from bmn.engine.war.notation import dealt
from bmn.engine.war.reference import Referee, State
from bmn.engine.war.rules import FIXED_ORDERS, PILES, SHORT_RULES, STANDARD, Pack
from bmn.search.war.kernels import play_random
from bmn.search.war.players import new_player

Rules = war.Rules

FIGURE_2 = (
    "AH KH AD KD QH JH QD JD TH 9H TD 9D 8H 7H 8D 7D 6H 5H 6D 5D 4H 3H 4D 2H 3D 2D/"
    "KC AC KS AS JC QC JS QS 9C TC 9S TS 7C 8C 7S 8S 5C 6C 5S 6S 3C 4C 2C 4S 2S 3S"
)


def test_figure_1(cli):
    game = cli("war", "play", "1", "4", "2/5", "3", "6", "--order", "left", "--json").row
    assert (game["status"], game["winner"], game["moves"]) == ("infinite", None, None)
    assert (game["lead_in"], game["period"]) == (0, 12)


def test_figure_2():
    game = war.play(FIGURE_2, Rules("left"))
    assert (game.period, game.physical_period) == (26, 52)
    assert {len(move.pile.split()) for move in war.trace(game, Rules("left"))} == {2}


def test_figures_5_and_6():
    chain = war.chain(6, solve=False)
    assert chain.in_degrees == {1: 2880, 2: 2160}
    graph = chain.graph
    entered = Counter(t for s in range(5040) for t in set(graph.successors[s]) if t != s)
    for state in range(5040):
        hands = graph.text_of(state).split("/")
        assert entered[state] == sum(len(hand.split()) >= 2 for hand in hands)


@pytest.mark.parametrize("low_beats_high", [False, True])
@pytest.mark.parametrize("cards", [*range(2, 10), pytest.param(10, marks=pytest.mark.slow)])
def test_the_theorem(cards, low_beats_high):
    chain = war.chain(cards, Rules(low_beats_high=low_beats_high), solve=False)
    assert (chain.states, chain.wandering) == ((cards + 1) * math.factorial(cards), 0)
    assert chain.absorbing


def test_the_holder_of_the_highest_card_wins():
    for ranks in itertools.permutations(range(1, 5)):
        for split in (1, 2, 3):
            deal = ranks[:split], ranks[split:]
            assert war.chain(deal=deal, rules=Rules(p_left=0.2)).left_wins == (4 in deal[0])


@pytest.mark.parametrize(("left", "right"), [(0.5, 0.5), (0.25, 0.3), (0.9, 0.1), (0, 1), (1, 1)])
def test_figure_7(left, right):
    chain = war.chain(deal="1 4/3 2", rules=Rules("random", left, right, low_beats_high=True))
    assert chain.left_wins == pytest.approx(left * right + (1 - left) * (1 - right))


@pytest.mark.parametrize("cards", [*range(2, 8), pytest.param(8, marks=pytest.mark.slow)])
def test_the_mean_at_even_chances(cards):
    assert war.chain(cards).mean_moves == pytest.approx(cards**2 // 4, rel=1e-9)


@pytest.mark.parametrize(("cards", "mean"), [(4, 64 / 15), (6, 9.709309926)])
def test_the_mean_at_uneven_chances(cards, mean):
    assert war.chain(cards, Rules("random", 1 / 4, 2 / 3)).mean_moves == pytest.approx(mean, 1e-9)


@pytest.mark.parametrize(
    ("order", "endless"),
    [
        ("winner", [0, 0, 0, 30, 0, 2304, 0, 218680, 395940]),  # OEIS A400411
        ("loser", [0, 2, 0, 64, 72, 3363, 0, 273156, 322940]),  # OEIS A400868
    ],
)
def test_endless_deals(order, endless):
    assert [war.census(cards, Rules(order)).infinite for cards in range(2, 11)] == endless


@pytest.mark.parametrize(("cards", "endless", "longest"), [(4, 8, 4), (6, 381, 9), (8, 26592, 20)])
def test_the_census_of_order_left(cli, cards, endless, longest):
    census = cli("war", "census", cards, "--order", "left", "--json").row
    assert (census["infinite"], census["longest_moves"]) == (endless, longest)
    assert census["deals"] == math.factorial(cards)
    assert war.play(census["longest_deal"], Rules("left")).moves == longest


@pytest.mark.parametrize(("face_down", "mean", "error"), [(3, 236.4, 0.4), (1, 442.5, 0.8)])
def test_the_mean_of_the_standard_deck(face_down, mean, error):
    sample = war.stats(200_000, rules=Rules("shuffle", face_down=face_down), seed=1).as_dict()
    assert abs(sample["mean_moves"] - mean) < 3 * math.hypot(error, sample["mean_moves_error"])
    assert sample["mean_moves_error"] < 1


def test_changing_the_order_seldom_but_regularly_need_not_end_a_game():
    usual, opposite = (
        Referee(Rules(order), Pack(1, 6, 1), lambda: 0.5) for order in ("left", "right")
    )
    state, seen = State((1, 3, 5), (6, 2, 4)), set()
    while state not in seen:
        seen.add(state)
        for table in [usual] * 99 + [opposite]:
            state, _ = table.move(state)
            assert not state.is_over


@pytest.mark.parametrize(
    ("deal", "rules", "winner", "hands"),
    [
        ("5 2 3 4 9 T/5 6 6 6 8 T", Rules("winner"), 1, "T 5 2 3 4 9 5 6 6 6 8/T"),
        ("5 2 3 4 9 T/5 6 6 6 8 T", Rules("right", face_down=1), 2, "4 9 T/6 8 T 5 6 6 5 2 3"),
        ("5 A A/5 2 2 2 2", Rules("left"), 2, "/5 2 2 2 2 5 A A"),
        ("5 A A/5 2", Rules("left"), 1, "5 A A 5 2/"),
        ("5 A/5 2", Rules("left"), None, "/"),
        ("5 A/5 2 2 2 3 4", Rules("left", short="last-card"), 1, "5 A 5 2 2 2 3/4"),
        ("9 4/9 2 3 5 K 6", Rules("left", short="draw"), None, "/"),
        ("1 3/2 4", Rules("winner", one_high=True), 1, "3 1 2/4"),
        ("1 3/4 2", Rules("winner", one_high=True, low_beats_high=True), 2, "3/2 4 1"),
        ("K/K 2", Rules("left", short="last-card"), 1, "K K 2/"),
        ("2 3/A 3", Rules("loser", low_beats_high=True), 1, "3 A 2/3"),
    ],
)
def test_the_first_move_of_a_war(deal, rules, winner, hands):
    move = next(war.trace(war.play(deal, rules), rules))
    assert (move.winner, f"{move.left}/{move.right}") == (winner, hands)


@pytest.mark.parametrize(
    ("text", "deal"),
    [
        ("6 1 4\r\n2 5 3\r\n", "6 1 4/2 5 3"),
        ("Right: 2 5 3\nLeft: 6 1 4", "6 1 4/2 5 3"),
        ("p1: 6 1 4 p2: 2 5 3", "6 1 4/2 5 3"),
        ("Alice: 6, 1, 4\nBob: 2, 5, 3", "6 1 4/2 5 3"),
        ("[[6, 1, 4], [2, 5, 3]]", "6 1 4/2 5 3"),
        ("614/253", "6 1 4/2 5 3"),
        ("6 1\n4/2 5 3", "6 1 4/2 5 3"),
        ("K49/7Q2", "K 4 9/7 Q 2"),
        ("A: K410\nB: 7Q2", "K 4 T/7 Q 2"),
        ("Player 1: KS4H | Player 2: 10DAC", "KS 4H/TD AC"),
        ("2\nAD\n10C\n1\nKH\n", "AD TC/KH"),
        ("2\nKD\nKD\n1\n2H\n", "K K/2"),
        ("1 2\n3 4", "1 2/3 4"),
        ("1 3\n2 4 5", "1 3/2 4 5"),
    ],
)
def test_spellings(cli, text, deal):
    Path("deal.txt").write_text(text)
    assert cli("war", "play", "--file", "deal.txt", "--json").row["deal"] == deal


packs = st.sampled_from([STANDARD, Pack(1, 7, 1), Pack(1, 12, 1), Pack(1, 3, 4), Pack(1, 1, 5)])
fixed_rules = st.builds(
    Rules,
    order=st.sampled_from(list(FIXED_ORDERS)),
    low_beats_high=st.booleans(),
    face_down=st.integers(0, 4),
    short=st.sampled_from(SHORT_RULES),
    one_high=st.booleans(),
    pile=st.sampled_from(PILES),
) | st.builds(
    Rules,
    st.just("high"),
    low_beats_high=st.booleans(),
    short=st.sampled_from(SHORT_RULES),
    one_high=st.booleans(),
)


@given(packs, fixed_rules, st.integers(0, 999))
def test_the_kernel_agrees_with_the_reference(pack, rules, seed):
    rules = replace(rules, one_high=rules.one_high and pack != STANDARD)
    deals, outcomes = play_random(new_player(pack, rules, 3000), seed, 0, 3)
    for ranks, (status, result, moves, period) in zip(deals.tolist(), outcomes, strict=True):
        game = replay(dealt(ranks, pack), rules, max_moves=3000)
        assert game.status == {FINISHED: "finished", INFINITE: "infinite"}.get(status, "undecided")
        if status == FINISHED:
            assert (result, moves) == (game.winner or 3, game.moves)
        if status == INFINITE:
            assert (moves, period) == (game.lead_in, game.period)


def exact_by_the_reference(pack, rules, chances):
    """Mean moves and left's chance over the even deals, by iterating the reference's moves."""
    deals = sorted(set(itertools.permutations(pack.ranks)))
    weights = Counter(
        {State(d[: pack.left_size], d[pack.left_size :]): 1 / len(deals) for d in deals}
    )
    tables = [Referee(Rules(order, **rules), pack, lambda: 0.5) for order in ("winner", "loser")]
    moves = left_wins = 0
    while weights.total() > 1e-11:
        moves, before, weights = moves + weights.total(), weights, Counter()
        for state, weight in before.items():
            own_first, own_last = (table.move(state)[0] for table in tables)
            chance = chances[len(own_first.left) < len(state.left)]
            for after, share in ((own_first, 1 - chance), (own_last, chance)):
                if after.is_over:
                    left_wins += weight * share * (after.winner == 1)
                else:
                    weights[after] += weight * share
    return moves, left_wins


@pytest.mark.parametrize(
    ("cards", "suits", "rules"),
    [
        (5, 1, {"low_beats_high": True}),
        (6, 2, {"face_down": 0}),
        (6, 2, {"face_down": 1, "short": "last-card"}),
        (6, 3, {}),
    ],
)
def test_the_chain_and_the_sample_agree_with_the_reference(cards, suits, rules):
    moves, left_wins = exact_by_the_reference(Pack.parse(cards, suits), rules, (0.3, 0.6))
    rules = Rules("random", 0.3, 0.6, **rules)
    chain = war.chain(cards, rules, suits=suits)
    assert (chain.mean_moves, chain.left_wins) == pytest.approx((moves, left_wins), rel=1e-7)
    lengths = play_random(new_player(Pack.parse(cards, suits), rules), 1, 0, 40_000)[1][:, 2]
    assert abs(lengths.mean() - moves) < 4 * lengths.std() / np.sqrt(len(lengths))


@pytest.mark.parametrize("order", FIXED_ORDERS)
def test_certainties_are_the_fixed_orders(order):
    rules, games = Rules("random", *FIXED_ORDERS[order]), []
    for ranks in itertools.permutations(range(1, 6)):
        game = war.play((ranks[:3], ranks[3:]), Rules(order))
        assert war.chain(deal=game.deal, rules=rules).mean_moves == (game.moves or math.inf)
        games.append(game)
    periods = Counter(game.period for game in games if game.period)
    assert war.census(5, rules).periods == periods
    assert war.chain(5, rules).endless == pytest.approx(Fraction(periods.total(), 120))


def test_the_shortest_way_is_legal_and_shortest():
    tables = [Referee(Rules(order), Pack(1, 6, 1), lambda: 0.5) for order in ("winner", "loser")]
    way = war.chain(deal="1 4 2/5 3 6").shortest_way
    states = [State(*(tuple(map(int, hand.split())) for hand in text.split("/"))) for text in way]
    reached = {states[0]}
    for state, following in itertools.pairwise(states):
        assert following in [table.move(state)[0] for table in tables]
        assert not any(other.is_over for other in reached)
        reached = {table.move(other)[0] for other in reached for table in tables}
    assert states[-1].is_over


def test_an_infinite_mean_is_null_in_json(cli):
    row = cli("war", "chain", 4, "--order", "left", "--json").row
    assert (row["absorbing"], row["mean_moves"], row["can_be_endless"]) == (False, None, True)


def test_a_seed_repeats_a_random_game_and_its_trace():
    games = [war.play(FIGURE_2, seed=seed) for seed in (1, 1, 2)]
    assert games[0] == games[1]
    assert games[0].moves != games[2].moves
    *_, last = war.trace(games[0], Rules())
    assert (last.move, last.winner) == (games[0].moves, games[0].winner)


def test_endless_games_are_counted_apart():
    sample = war.stats(60_000, 6, Rules("left"), seed=1, threads=3)
    assert sample == war.stats(60_000, 6, Rules("left"), seed=1, threads=1)
    assert sample.infinite / 60_000 == pytest.approx(381 / 720, abs=0.01)
    assert (sample.moves.games, max(sample.moves.counts)) == (60_000 - sample.infinite, 9)


@pytest.mark.parametrize("strategy", ["breed", "climb", "random"])
def test_war_finds_live_in_the_record_book_apart(cli, few_cycles, strategy):
    before = [cli(command, "--limit", 0, "--json").out for command in ("top", "cycles")]
    rules = ("--deck", 8, "--order", "left", "--json")
    best = cli("war", "hunt", "--strategy", strategy, "--games", 1e5, "--seed", 1, *rules).row[
        "best"
    ]
    assert best["moves"] == 20
    assert [cli(command, "--limit", 0, "--json").out for command in ("top", "cycles")] == before
    assert query("results.db", "SELECT count(*) FROM finds WHERE run") == [(0,)]
    listed = cli("war", "top", *rules).rows
    assert listed == cli("top", "--deck", "war:8:left", "--json").rows
    assert listed[0]["moves"] == 20
    assert cli("war", "top", "--endless", *rules).rows[0]["period_tricks"] == 24

    again = shlex.split(cli("show", best["deal"], "--json").row["reproduce"])[1:]
    assert cli(*again, "--db", "again.db", "--json").row["best"] == best
    assert cli("verify", "--provenance", "--json").row["rederived"] > 1
    cli("export", "--out", "all.csv")
    cli("import", "all.csv", "--db", "imported.db")
    cli("merge", "results.db", "--db", "merged.db")
    rows = [
        query(f"{name}.db", "SELECT * FROM war_finds") for name in ("results", "imported", "merged")
    ]
    assert rows[0] == rows[1] == rows[2] != []
    query("results.db", "UPDATE find SET tricks = 21 WHERE deal = ?", best["deal"])
    assert best["deal"] in cli("verify", status=1).err


@pytest.mark.parametrize(
    "rules",
    [
        "--deck 8 --order left --low-beats-high --one-high",
        "--order winner --face-down 1 --short last-card",
        "--order left --short draw",
    ],
)
def test_an_imported_war_find_shows_the_command_that_plays_it(cli, rules):
    best = cli("war", "hunt", "--games", 100, "--seed", 1, *rules.split(), "--json").row["best"]
    Path("find.jsonl").write_text(json.dumps(best))
    cli("import", "find.jsonl", "--db", "imported.db")
    shown = cli("show", best["deal"], "--db", "imported.db", "--json").row
    played = cli(*shlex.split(shown["reproduce"])[1:], "--json").row
    assert (played["deck"], played["moves"]) == (best["deck"], best["moves"])


def test_a_war_game_that_the_book_does_not_take_is_told_why(cli):
    Path("game.jsonl").write_text(cli("war", "play", "1 2 3/4 5 6", "--json").out)
    refusal = cli("import", "game.jsonl", status=2).err
    assert "for War it needs a fixed order" in refusal


def test_each_game_resumes_its_own_last_run(cli):
    cli("war", "hunt", "--order", "winner", "--games", 10)
    cli("hunt", "--games", 10)
    assert cli("war", "hunt", "--resume", "--games", 20, "--json").row["run"] == 1
    assert cli("hunt", "--resume", "--games", 20, "--json").row["run"] == 2


@pytest.mark.parametrize(
    ("command", "inside"),
    [
        ("play '1 4 2/5 3 6' --order left", "period: 12 moves"),
        ("stats --games 1e4", "fitted tail"),
        ("chain 4 --order left", "wandering: 16"),
        ("chain 5", "final: 240"),
    ],
)
def test_plots(cli, command, inside):
    cli("war", *shlex.split(command), "--plot", "war.svg")
    assert inside in Path("war.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play 1 2/2 3", "card 2 is repeated"),
        ("play AH 2C/AH 3C", "card AH is repeated"),
        ("play 1 2/3 9", "unknown rank 9"),
        ("play AH ZC/AS 3C", "'ZC'"),
        ("play AH 2/AS 3C", "some have none"),
        ("play 1 2 3 4", "one / between"),
        ("play K/A --one-high", "numbered cards"),
        ("play 1 2/", "right hand is empty"),
        ("play 1/2 --p-left 1.5", "from 0 to 1"),
        ("play 1/2 --p-right nan", "from 0 to 1"),
        ("play 1/2 --order left --p-left 0.2", "random order"),
        ("census 6", "fixed order"),
        ("census 30 --order left", "14 cards in one suit"),
        ("chain 13", "2,092 GB"),
        ("chain 1000", "GB of memory"),
        ("chain 1", "at least 2"),
        ("chain 6 --deal '1 2/3 4'", "4 cards"),
        ("chain 8 --plot graph.png", "at most 5040"),
        ("stats --deck tarot", "unknown deck"),
        ("hunt --games 1", "fixed order"),
    ],
)
def test_bad_input_names_its_cause(cli, command, cause):
    assert cause in cli("war", *shlex.split(command), status=2).err


def test_plots_are_python_functions_too():
    war.plot_chain(war.chain(3), "graph.svg")
    assert "war:3:random" in Path("graph.svg").read_text("utf-8")


def test_an_extended_hunt_counts_its_short_last_batch_once(cli):
    hunt = ("war", "hunt", "--strategy", "random", "--deck", 10, "--order", "left", "--seed", 1)
    cli(*hunt, "--games", 300, "--db", "whole.db")
    cli(*hunt, "--games", 100)
    cli("war", "hunt", "--resume", "--games", 300)
    ((whole,),), ((extended,),) = (
        query(db, "SELECT json_extract(tally, '$.infinite') FROM runs")
        for db in ("whole.db", "results.db")
    )
    assert extended == whole > 0
