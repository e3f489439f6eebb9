"""The public list of French War: its rules, its deals, and how games stand to it."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import bmn
from bmn import war
from bmn.catalog.store import starter
from bmn.catalog.verifying import war_replay
from bmn.engine.card_games import deck_name
from bmn.engine.war.game import replay
from bmn.engine.war.notation import dealt
from bmn.engine.war.rules import PILES, SHORT_RULES, Pack, Rules

SIXTEEN = "2 1 3 3 4 2 3 4/4 1 3 1 4 2 2 1"  # Mathieu and Delahaye's, of 142 moves
SORTED = "2 4 2 2 1 1 4 1/2 3 4 3 1 3 3 4"  # and of 100
ENDLESS = "2 1 4 4 2 1 3 3/4 2 4 1 3 2 3 1"
TEN = ["8 1 7 4 2 | 3 9 6 5 10", "6 10 5 8 7 | 3 2 4 9 1", "9 3 7 4 5 | 6 1 10 2 8"]


def as_python(deal):
    left, right = ([int(card) for card in hand.split()] for hand in deal.split("/"))
    return f"cartes_joueur1 = {left}\ncartes_joueur2 = {right}\n"


def test_a_deal_of_the_list_gets_its_published_length(cli):
    assert "after 142 moves" in cli("war", "play", SIXTEEN, "--rules", "french").out
    assert "after 100 moves" in cli("war", "play", SORTED, "--rules", "french-sorted").out
    assert war.play(ENDLESS, Rules.named("french")).period == 24
    refused = cli("war", "play", SIXTEEN, "--rules", "french", "--order", "left", status=2)
    assert "takes no --order" in refused.err


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("war:standard:french", "war:52x4:french"),
        ("war:32x4:winner:down0:latest-first", "war:32x4:french"),
        ("war:32x4:high:down0", "war:32x4:french-sorted"),
        ("war:16:french", "war:16:winner"),
        ("war:16x1:french-sorted", "war:16:winner"),
        ("war:16:high", "war:16:high"),
        ("war:standard:high:down0", "war:standard:high:down0"),
    ],
)
def test_a_deck_has_one_name(written, name):
    assert deck_name(written) == name == deck_name(name)


def test_census_and_stats_take_suits(cli):
    (counted,) = cli("war", "census", 12, "--suits", 4, "--rules", "french", "--json").rows
    assert (counted["deals"], counted["longest_moves"]) == (34650, 37)  # 37 is on the list
    assert counted["periods"] == {"19": 720}
    assert "at most 8.7e+10 deals" in cli("war", "census", 20, "--suits", 4, status=2).err
    sample = ("war", "stats", "--games", 300, "--seed", 1, "--json")
    (first,) = cli(*sample, "--rules", "french-sorted", "--deck", 20, "--suits", 4).rows
    assert first["deck"] == "war:20x4:french-sorted"
    assert cli(*first["command"].split()[1:], "--json").rows == [first]
    assert "has 4 suits" in cli(*sample, "--suits", 2, status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "moves"), [("french", 145), ("french-sorted", 102)])
def test_the_census_of_sixteen_cards_passes_the_lists_142_and_100(rules, moves):
    assert war.census(16, Rules.named(rules), suits=4).longest_moves == moves


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(TEN),
        "".join(f"{100 * n + 17}: {deal}\r\n" for n, deal in enumerate(TEN)),
        "\ufeff# my deals\n\n" + "".join(f"{n}. {deal}\n" for n, deal in enumerate(TEN, 1)),
        "".join(f"{n}: {deal}\n" for n, deal in enumerate(TEN, 1)),
        "\n".join(as_python(deal.replace("|", "/")) for deal in TEN),
        "".join("[{}], [{}],\n".format(*(", ".join(h.split()) for h in d.split("|"))) for d in TEN),
    ],
)
def test_a_list_is_played_and_imported(cli, few_cycles, text):
    Path("list.txt").write_bytes(text.encode())
    played = cli("war", "play", "--file", "list.txt", "--order", "winner", "--json").rows
    assert [game["moves"] for game in played] == [21, 17, 11]
    assert "3 added" in cli("import", "list.txt", "--rules", "french").out
    assert "3 known" in cli("import", "list.txt", "--deck", "war:10:winner").out


def test_two_python_lists_are_one_deal(cli):
    Path("deal.py").write_text(as_python(SIXTEEN))
    assert "after 142 moves" in cli("war", "play", "--file", "deal.py", "--rules", "french").out
    assert "1 known" in cli("import", "deal.py", "--rules", "french").out


def test_a_bad_line_of_a_list_costs_only_itself(cli, few_cycles):
    Path("list.txt").write_text(f"{TEN[0]}\n1 2 3 | 4 5 5\n1 2 3\n{TEN[1]}\n")
    played = cli("war", "play", "--file", "list.txt", "--order", "winner", "--json", status=2)
    assert [(game["line"], game["moves"]) for game in played.rows] == [(1, 21), (4, 17)]
    assert "line 2: the card 5 is repeated" in played.err
    assert "line 3: a deal is two hands" in played.err
    assert (
        "2 added, 0 known, 2 refused"
        in cli("import", "list.txt", "--rules", "french", status=2).out
    )
    assert "has more" in cli("war", "play", "--file", "list.txt", "--trace", status=2).err


@pytest.fixture
def without_our_records(monkeypatch, tmp_path):
    """Ships only the list's games of 16 cards."""
    rows = list(starter.starter_rows(mentioning='"deck":"war:16'))
    ours = {row["deal"] for _, row in rows if row.get("source", "").startswith("bmn")}
    kept = (
        json.dumps({t: row}, separators=(",", ":"))
        for t, row in rows
        if row.get("deal") not in ours
    )
    (tmp_path / "starter.jsonl").write_text("\n".join(kept))
    monkeypatch.setattr(starter, "STARTER", tmp_path / "starter.jsonl")


def test_a_hunt_is_ranked_against_the_list(cli, without_our_records):
    hunt = ("war", "hunt", "--rules", "french", "--deck", 16, "--seed", 1)
    short = cli(*hunt, "--games", 100)
    assert "2 among the known families; the record is 246" in short.out
    assert "NEW RECORD" not in short.out + short.err
    long = cli(*hunt, "--games", "6e6")
    assert "NEW RECORD! 1 among the known families; the record was 246" in long.out
    assert "bmn prove f-" in long.out
    (record,) = [row for row in cli("war", "records", "--json").rows if row["suits"] == 1]
    assert (record["cards"], record["rules"], record["published"]) == (16, "french", 246)
    assert war.play(record["deal"], Rules.named("french")).moves == record["best"] > 246


def test_rules_without_a_list_have_no_record(cli, few_cycles):
    hunt = ("war", "hunt", "--order", "loser", "--deck", 16, "--seed", 1)
    cli(*hunt, "--games", 10)
    longer = cli(*hunt, "--games", 5000)
    assert "1 in this database. No list of records is known" in longer.out
    assert "NEW RECORD" not in longer.out + longer.err
    assert "No list of records" in cli("war", "top", "--order", "loser", "--deck", 16).out


def test_a_named_climb_goes_on_as_a_climb(cli, few_cycles):
    hunt = ("war", "hunt", "--order", "winner", "--deck", 12, "--name", "old", "--json")
    cli(*hunt, "--strategy", "climb", "--games", 10)
    assert cli(*hunt, "--games", 20).rows[0]["strategy"] == "war-climb"


def test_the_shipped_records_are_the_list_and_ours(cli):
    records = cli("war", "records", "--json").rows
    assert len(records) == 26
    beaten = [row for row in records if row["best"] > row["published"]]
    assert len(beaten) >= 18
    assert {row["rules"] for row in beaten if row["cards"] == 52} == {"french", "french-sorted"}
    assert {row["finder"] for row in beaten} == {"the bmn project"}
    Path("one.txt").write_text(SIXTEEN)
    assert "NEW RECORD" not in cli("import", "one.txt", "--rules", "french").out
    page = cli("report", "--out", "-").out
    assert page.count('<td data-name="Published">') == 26


@pytest.mark.parametrize("deal", [SIXTEEN, ENDLESS])
def test_a_game_of_war_is_shown_proved_and_reported(cli, without_our_records, deal):
    assert "Delahaye" in cli("show", deal).out
    proof = cli("prove", deal).out
    assert "Delahaye" in proof
    run = subprocess.run([sys.executable, "-I", "-c", proof], capture_output=True, text=True)
    assert "The claim holds." in run.stdout
    page = cli("report", deal, "--out", "-").out
    assert "A game of War" in page
    assert "--rules french" in page


def test_a_deal_that_is_not_stored_is_proved_under_a_given_deck(cli, few_cycles):
    proof = cli("prove", TEN[0], "--deck", "war:10:winner").out
    assert "('finished', 2, 21)" in proof
    false = proof.replace("('finished', 2, 21)", "('finished', 2, 22)")
    run = subprocess.run([sys.executable, "-I", "-c", false], capture_output=True, text=True)
    assert "the claim is wrong" in run.stderr


def test_the_short_replay_agrees_with_the_reference_under_any_rules():
    chance, results = random.Random(1), set()
    for _ in range(400):
        order = chance.choice(["left", "right", "winner", "loser", "high"])
        rules = Rules(
            order,
            low_beats_high=chance.random() < 0.3,
            one_high=chance.random() < 0.3,
            face_down=chance.randrange(3),
            short=chance.choice(SHORT_RULES),
            pile="blocks" if order == "high" else chance.choice(PILES),
        )
        pack, names = Pack(1, chance.randrange(2, 6), chance.randrange(1, 4)), {}
        program = war_replay.program(pack, rules)
        assert len(program.splitlines()) <= 20
        exec(program, names)
        deal = dealt(chance.sample(pack.ranks, pack.size), pack)
        game = replay(deal, rules)
        figures = (game.winner, game.moves) if game.moves else (game.lead_in, game.period)
        assert names["replay"](deal.left, deal.right) == (game.status, *figures)
        results.add((game.status, game.winner))
    assert len(results) == 4


def test_rewind_gives_the_longest_known_deal(cli):
    french = Rules.named("french")
    later = list(war.trace(war.play(SIXTEEN, french), french))[30]
    position = f"{later.left}/{later.right}"
    assert war.rewind(position, french).moves == 142
    (game,) = cli("war", "rewind", position, "--rules", "french", "--nodes", 1, "--json").rows
    assert game["deal"] == SIXTEEN  # from the shipped games
    listed = cli("war", "rewind", "1 4/2 3", "--order", "left", "--tree").out
    assert listed.startswith("moves")
    assert "no longest deal" in cli("war", "rewind", ENDLESS, "--rules", "french", status=2).err
    with pytest.raises(bmn.BadInputError, match="whole deck"):
        war.rewind("A K/2 3", french)
