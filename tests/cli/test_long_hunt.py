"""A hunt that is left alone: its name, its log, its status, its alerts and its proof."""

import json
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from known import (
    ANDERSON,
    CASELLA,
    NESSLER,
    PUBLISHED,
    Shuffling,
    forget,
    hunted,
    query,
    random_deals,
)

import bmn
from bmn.catalog.luck import LongFinds
from bmn.catalog.store.ranks import shipped_families
from bmn.cli.watching import TerminalWatcher
from bmn.tracking import odds
from bmn.wording.shell import command_line
from bmn.wording.times import now

pytestmark = pytest.mark.usefixtures("few_cycles")

BATCH = Shuffling.batch
HUNT = ("hunt", "--strategy", Shuffling.name, "--seed", 1)
STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ "


@bmn.register
class Quoting(bmn.Strategy):
    """Its batches find an ordinary game, the record, and an endless game."""

    name = "quoting"

    def batch_games(self, settings):
        return 1

    def search(self, batch):
        deal = (ANDERSON, NESSLER, CASELLA)[batch.index % 3]
        yield bmn.Find(deal, bmn.play(deal).cards)


@pytest.fixture
def without_those_three(cli):
    cli("runs")
    forget(ANDERSON, NESSLER, CASELLA)


def test_one_command_line_starts_a_named_run_and_then_goes_on(cli):
    named = (*HUNT, "--name", "night shift", "--min-cards", 1, "--json")
    assert cli(*named, "--games", BATCH).row["name"] == "night shift"
    cli("hunt", "--strategy", Shuffling.name, "--games", 1, "--deck", "camicia")
    summary = cli(*named, "--games", 3 * BATCH).row
    assert (summary["run"], summary["games"]) == (1, 3 * BATCH)
    cli(*named, "--games", 3 * BATCH, "--db", "whole.db")
    assert set(hunted("whole.db")) < set(hunted("results.db"))
    assert cli("hunt", "--name", "night shift", "--time", "1ms", "--json").row["games"] > 3 * BATCH
    for change in (["--deck", "camicia"], ["--seed", 2], ["--min-cards", 5]):
        assert f"this {change[0]}," in cli(*named, *change, status=2).err
    with bmn.Catalog() as catalog, pytest.raises(bmn.BadInputError, match="--deck"):
        bmn.hunt(catalog, bmn.Settings(deck="camicia"), name="night shift")


def test_a_stopped_run_is_told_to_go_on_by_its_name(cli, monkeypatch):
    monkeypatch.setattr(TerminalWatcher, "advanced", lambda watcher, _: watcher.stop.set())
    assert (
        command_line("bmn", "hunt", "--name", "night shift")
        in cli(*HUNT, "--name", "night shift").out
    )
    assert "bmn hunt --resume 2" in cli(*HUNT).out


def test_the_bar_of_a_further_stretch_begins_empty(cli, catalog, monkeypatch, capsys):
    cli(*HUNT, "--games", 1)
    run = replace(catalog.load_run(1), max_games=None, seconds=900, max_seconds=1000)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    watcher = TerminalWatcher()
    watcher.started(run)
    watcher.advanced(replace(run, seconds=925))
    watcher.close()
    shown = re.findall(r"(\d+)%", capsys.readouterr().err)
    assert (shown[0], shown[-1]) == ("0", "25")


def test_a_name_belongs_to_its_database(cli):
    cli(*HUNT, "--name", "a", "--games", BATCH, "--db", "theirs.db")
    cli("merge", "theirs.db")
    assert cli(*HUNT, "--name", "a", "--games", 1, "--json").row["run"] == 2
    with bmn.Catalog() as catalog, pytest.raises(bmn.WorkError, match="run named 'a'"):
        catalog.start_run(replace(catalog.load_run(2), uid="a second starter"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hunt", "--name", "12"], "run's number"),
        (["hunt", "--name", " "], "1 to 100 characters"),
        (["hunt", "--name", "a\nb"], "1 to 100 characters"),
        (["hunt", "--name", "a", "--resume"], "not both"),
        (["hunt", "--on-find", ""], "needs a command"),
        (["hunt", "--alert-cards", "0"], "at least 1"),
        (["status"], "no database"),
        (["status", "--watch", "--check"], "not both"),
        (["prove", "f-nothing"], "no family or cycle"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    assert cause in cli(*arguments, status=2).err


def test_a_log_has_times_no_bar_and_whole_deals(cli, monkeypatch, without_those_three):
    clock = iter(range(0, 10**9, 100))
    monkeypatch.setattr("bmn.search.hunt.loop.HuntLoop._seconds", lambda _: next(clock))
    lines = cli("hunt", "--strategy", "quoting", "--games", 200, "--threads", 1).err.splitlines()
    assert all(re.match(STAMP, line) for line in lines)
    assert 8 < sum("games/s" in line for line in lines) < 25  # in about half a day
    assert [len(line) <= 80 for line in lines if NESSLER in line] == [True, True]


def test_quiet_keeps_only_news(cli, without_those_three):
    assert cli(*HUNT, "--games", 5 * BATCH, "--quiet").err == ""
    news = cli("hunt", "--strategy", "quoting", "--games", 3, "--quiet")
    assert re.findall("NEW RECORD|NEW CYCLE|best", news.err) == ["NEW RECORD", "NEW CYCLE"]
    assert f"bmn prove {bmn.play(NESSLER).family}" in news.out


@pytest.mark.parametrize("command", [["top"], ["cycles"], ["sql", "select * from finds"]])
def test_a_narrow_screen_splits_no_deal(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with_deals = [
        line for line in cli(*command).out.splitlines() if re.search("[-JQKA/]{53}", line)
    ]
    assert max(map(len, with_deals)) <= 80


def test_status_tells_the_four_states(cli, catalog):
    def state():
        return cli("status", 1, "--json").row["state"]

    cli(*HUNT, "--games", 2 * BATCH)
    assert state() == "finished"
    cli("status", "--check")
    query("results.db", "UPDATE run SET max_games = NULL, updated_at = ?", now())
    Path("results.db-run1").touch()  # as a crash leaves it
    assert state() == "stopped"
    assert "Run 1 needs you: stopped" in cli("status", "--check", status=1).err
    with catalog.holding(catalog.load_run(1), print):
        assert state() == "running"
        assert cli("status", "--check", "--json").row["games_per_second_now"] > 0
        query("results.db", "UPDATE run SET recent_pause = NULL")
        query(
            "results.db",
            "UPDATE run SET updated_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-99 seconds')",
        )
        assert state() == "running"  # it has only just been taken up again
        query("results.db", "UPDATE run SET recent_pause = 1")
        assert (state(), "STALLED" in cli("status").out) == ("stalled", True)
        assert "STALLED" in cli("status", "--check", status=1).err
    assert "no run 'b'" in cli("status", "b", status=2).err


def test_status_loads_no_kernel(cli):
    cli(*HUNT, "--games", 1)
    code = (
        "import sys; from bmn.cli.main import run; run(['status']); print('numba' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert re.search(r"finished.*False\n$", done.stdout, re.DOTALL)


def test_watch_refreshes_until_ctrl_c(cli, monkeypatch):
    def sleep(_, naps=[]):  # noqa: B006
        naps.append(query("results.db", "UPDATE run SET games = games + 1"))
        if len(naps) == 3:
            raise KeyboardInterrupt

    cli(*HUNT, "--games", 1)
    monkeypatch.setattr(time, "sleep", sleep)
    assert [row["games"] for row in cli("status", "--watch", "--json").rows] == [1, 2, 3]


def test_the_odds_of_runs_add_up_and_a_sick_machine_shows(cli):
    for seed in (1, 2, 2):
        cli(*HUNT, "--seed", seed, "--games", 1)
    as_if = "strategy = 'random', games = 3.6e15, seconds = 1000, min_cards = 6500"
    query("results.db", f"UPDATE run SET {as_if}")
    query(
        "results.db",
        "UPDATE run SET standings = ? WHERE id = 1",
        json.dumps({"length": [7000] * 30}),
    )
    healthy, sick, _ = cli("status", "--json").rows
    assert healthy["long_cards"] == 6700
    assert healthy["long_expected"] == pytest.approx(30.4, rel=0.01)
    assert (healthy["luck"], sick["luck"]) == ("as expected", "too few")
    assert healthy["chance"] == pytest.approx(0.01, rel=0.02)
    assert healthy["all_runs_chance"] == pytest.approx(0.02, rel=0.02)  # the third repeats a run
    assert healthy["all_runs_seconds_to_target"] == pytest.approx(100_000, rel=0.02)
    assert healthy["all_runs_seconds_90_percent"] == pytest.approx(230_000, rel=0.02)
    assert "10% within" in cli("status", 1, "--target", 7000).out
    assert LongFinds(5000, 70, 30).luck == "lucky"


def test_status_judges_a_real_hunt_and_its_odds_know_the_strategies(catalog):
    from bmn.engine.tail import tail_of
    from bmn.search.breed.strategy import Breed
    from bmn.search.plain.random_starts import Rewind

    bmn.hunt(catalog, bmn.Settings(min_cards=3000), games=3_000_000, seed=1)
    (run,) = bmn.status(catalog).runs
    assert run.long_found == len(
        [game for game in bmn.top(catalog, ours=True, limit=0) if game.cards >= 3000]
    )
    assert run.long_found == pytest.approx(run.long_expected, rel=0.4)
    tail = tail_of(bmn.Deck.parse("standard"))
    for strategy in (Breed, Rewind):
        given = bmn.Settings(
            strategy.name, survivor_cards=tail.cards_of_one_in(strategy.one_survivor_in)
        )
        assert odds.cards_needed(bmn.Settings(strategy.name)) == pytest.approx(
            odds.cards_needed(given), abs=100
        )


def test_a_new_database_ranks_a_find_among_the_projects_whole_book(cli, catalog):
    kleber = next(bmn.play(row["deal"]) for row in PUBLISHED if row["finder"] == "Kleber")
    others = shipped_families("standard") | {kleber.family: 0}
    rank = 1 + sum(cards > kleber.cards for cards in others.values())
    assert catalog.rank(kleber) == rank > 50
    assert re.search(rf"^ *{rank} +5790 ", cli("top", "--limit", 0).out, re.MULTILINE)


def run_as_python(text, capsys):
    exec(compile(text, "claim.py", "exec"), {})
    return capsys.readouterr().out


def test_a_proof_runs_by_itself_and_fails_if_the_claim_is_wrong(cli, capsys):
    text = cli("prove", bmn.play(NESSLER).family).out
    assert all(fact in text for fact in (NESSLER, "Nessler", "2022", "8344 turns and 1164 tricks"))
    assert "'cards': 8344" in run_as_python(text, capsys)
    with pytest.raises(AssertionError, match="claim is wrong"):
        run_as_python(text.replace("8344, 1164)", "8345, 1164)"), capsys)
    assert "'period_cards': 440" in run_as_python(cli("prove", CASELLA).out, capsys)
    swapped = cli("prove", *NESSLER.split("/")[::-1], "--first", 2, "--json").row
    assert (swapped["deal"], swapped["finder"]) == (NESSLER, "Nessler")


def test_the_replay_of_a_proof_agrees_with_the_reference(catalog, capsys):
    for deal in (*random_deals("12:J2Q1", 150), *random_deals("standard", 10)):
        assert "The claim holds" in run_as_python(bmn.prove(catalog, str(deal)).text, capsys)


def test_a_name_in_a_proof_stays_a_comment(cli, capsys):
    best = cli(*HUNT, "--games", 1, "--finder", "x\nraise SystemExit\r1/0", "--json").row["best"]
    text = cli("prove", best["deal"]).out
    assert "--first-batch 0" in text
    assert "The claim holds" in run_as_python(text, capsys)


def test_verify_takes_deals_ids_and_a_run(cli):
    def counts(*arguments, status=0):
        row = cli("verify", *arguments, "--json", status=status).row
        return row["checked"], row["failed"]

    cli(*HUNT, "--name", "a", "--games", BATCH, "--min-cards", 1)
    with closing(sqlite3.connect("results.db")) as connection, connection:
        connection.execute("UPDATE find SET cards = 1 WHERE deal = ?", [NESSLER])
    assert counts(ANDERSON) == (1, 0)
    with bmn.Catalog() as catalog:
        assert bmn.verify(catalog, targets=bmn.play(NESSLER)).failed == 1
    assert counts(ANDERSON, NESSLER, status=1) == (2, 1)
    assert counts(bmn.play(CASELLA).cycle) == (2, 0)
    assert counts("--run", "a", "--provenance") == counts("--run", 1) == (1 + BATCH, 0)
    assert f"not in {Path.cwd() / 'results.db'}" in cli("verify", "-J/--", status=1).err
