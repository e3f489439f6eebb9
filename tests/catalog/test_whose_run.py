"""Runs and finds keep their owners when databases meet."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from known import DATA, NESSLER, Shuffling, hunted, query

import bmn

pytestmark = pytest.mark.usefixtures("few_cycles")

BATCH = Shuffling.batch
HUNT = ("hunt", "--strategy", Shuffling.name, "--min-cards", 1, "--seed", 1, "--games", BATCH)
RUN = "SELECT finder, games, best FROM runs"


@pytest.fixture
def merged(cli):
    cli(*HUNT, "--finder", "Ann", "--db", "ann.db")
    cli("merge", "ann.db")


def go_on_elsewhere(cli, db="ann.db"):
    cli("hunt", "--resume", "--games", 4 * BATCH, "--db", db)


def test_a_bare_resume_takes_only_a_run_that_began_here(cli, merged):
    assert "started elsewhere" in cli("hunt", "--resume", status=2).err
    cli("hunt", "--games", 10)
    query("results.db", "UPDATE run SET updated_at = '2999' WHERE received")
    assert cli("hunt", "--resume", "--games", 20, "--json").row["run"] == 2


@pytest.mark.parametrize("finder", ["Bob", None])
def test_going_on_with_anothers_run_says_whose_it_is_and_credits_who_plays(cli, merged, finder):
    named = ["--finder", finder] if finder else []
    assert "elsewhere, by Ann" in cli("hunt", "--resume", 1, "--games", 2 * BATCH, *named).err
    credits = query(
        "results.db", "SELECT DISTINCT batch, finder FROM finds WHERE run ORDER BY batch"
    )
    assert credits == [(0, "Ann"), (1, finder)]
    assert query("results.db", "SELECT finder FROM runs") == [("Ann",)]


def test_the_projects_runs_in_an_older_clone_are_not_the_users(cli):
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript((DATA / "format-1.sql").read_text(encoding="utf-8"))
    shutil.copy("results.db", "mine.db")
    query("mine.db", "UPDATE run SET finder = 'Me'")
    assert "started elsewhere" in cli("hunt", "--resume", status=2).err
    cli("hunt", "--resume", "--db", "mine.db")


def test_war_does_not_take_a_run_of_the_other_game(cli):
    cli("hunt", "--games", 10)
    assert (
        "not one of `bmn war hunt`"
        in cli("war", "hunt", "--resume", 1, "--games", 20, status=2).err
    )
    assert query("results.db", "SELECT games FROM runs") == [(10,)]


def test_a_printed_hint_keeps_the_database(cli):
    options = ("--deck", "camicia", "--games", "1e12", "--time", "1ms", "--db", "my hunts.db")
    lines = cli("hunt", *options).out.splitlines()
    hints = [shlex.split(line)[-2:] for line in lines if line.startswith("to ")]
    assert hints == [["--db", "my hunts.db"]] * 3


def test_a_received_run_moves_on_with_its_owner(cli, merged):
    go_on_elsewhere(cli)
    cli("merge", "ann.db")
    assert query("results.db", RUN) == query("ann.db", RUN)
    assert hunted("results.db") == hunted("ann.db")


@pytest.mark.parametrize("command", ["merge", "import"])
@pytest.mark.parametrize("known_in", ["results.db", "ann.db"])
def test_a_received_run_moves_on_when_its_new_best_was_known(cli, merged, command, known_in):
    shutil.copy("ann.db", "ahead.db")
    go_on_elsewhere(cli, "ahead.db")
    ((_, _, best),) = query("ahead.db", RUN)
    assert query("results.db", "SELECT * FROM find WHERE deal = ?", best) == []
    Path("known.txt").write_text(f"deal,date\n{best},2020")
    cli("import", "known.txt", "--finder", "Bob", "--db", known_in)

    go_on_elsewhere(cli)
    cli("export", "--db", "ann.db", "--out", "ann.jsonl")
    cli(command, "ann.db" if command == "merge" else "ann.jsonl")
    assert query("results.db", RUN) == [("Ann", 4 * BATCH, best)]
    assert cli("show", best, "--json").row["finder"] == "Bob"


@pytest.mark.parametrize(("file", "received"), [("ann.db", 0), ("ann.jsonl", 1)])
def test_mine_takes_the_runs_of_a_database_and_says_that_an_export_will_not_do(cli, file, received):
    cli(*HUNT, "--finder", "Ann", "--db", "ann.db")
    cli("export", "--db", "ann.db", "--out", "ann.jsonl")
    said = cli("merge", file, "--mine").err
    assert query("results.db", "SELECT received FROM runs") == [(received,)]
    assert ("--mine needs the database itself" in said) == received


@pytest.mark.parametrize("command", ["merge", "import"])
def test_a_copy_of_our_own_run_adds_finds_and_changes_nothing(cli, command):
    cli(*HUNT, "--finder", "Me")
    shutil.copy("results.db", "copy.db")
    before = query("results.db", "SELECT * FROM run")
    go_on_elsewhere(cli, "copy.db")
    query("copy.db", "UPDATE run SET finder = 'Thief'")
    cli("export", "--db", "copy.db", "--out", "copy.jsonl")
    assert "started here" in cli(command, "copy.db" if command == "merge" else "copy.jsonl").err
    assert query("results.db", "SELECT * FROM run") == before
    assert hunted("results.db") == hunted("copy.db")


@pytest.mark.parametrize(
    ("tampering", "cause", "status"),
    [
        ("UPDATE run SET started_at = '2001'", "another start", 0),
        ("UPDATE run SET seconds = 0", "less time", 0),
        (f"UPDATE run SET best = '{NESSLER}', best_cards = 8344", "not among its finds", 0),
        ("UPDATE find SET cards = 1 WHERE batch = 3", "were refused", 1),
    ],
    ids=range(4),
)
def test_a_received_run_is_extended_only_consistently(cli, merged, tampering, cause, status):
    before = query("results.db", "SELECT * FROM run")
    go_on_elsewhere(cli)
    query("ann.db", tampering)
    assert cause in cli("merge", "ann.db", status=status).err
    assert query("results.db", "SELECT * FROM run") == before


def test_a_name_that_is_no_correction_is_not_taken(cli, merged):
    go_on_elsewhere(cli)
    query("ann.db", "UPDATE run SET finder = 'Thief'")
    cli("merge", "ann.db")
    assert query("results.db", "SELECT finder, games FROM runs") == [("Ann", 4 * BATCH)]


def test_a_new_run_gets_no_best_that_is_nowhere_among_the_finds(cli):
    cli(*HUNT, "--db", "ann.db")
    query("ann.db", "DELETE FROM find WHERE deal = (SELECT best FROM run)")
    cli("merge", "ann.db")
    assert query("results.db", "SELECT games, best FROM runs") == [(BATCH, None)]


def test_a_run_without_finds_can_be_imported(cli):
    cli(*HUNT, "--db", "ann.db")
    query("ann.db", "DELETE FROM find")
    cli("export", "--db", "ann.db", "--out", "run.jsonl")
    cli("import", "run.jsonl")
    assert query("results.db", "SELECT games FROM runs") == [(BATCH,)]


def test_a_published_deal_stays_as_it_is(cli):
    cli(*HUNT, "--db", "ann.db")
    query("ann.db", "UPDATE find SET run = 1, batch = 0, source = 'mine' WHERE deal = ?", NESSLER)
    before = cli("show", NESSLER, "--json").row
    cli("merge", "ann.db")
    assert cli("show", NESSLER, "--json").row == before


def test_a_find_that_shipped_without_its_run_meets_it(cli):
    best = cli(*HUNT, "--finder", "Us", "--db", "project.db", "--json").row["best"]["deal"]
    shown = cli("show", best, "--db", "project.db", "--json").row
    shipped = {name: shown[name] for name in ("deal", "finder", "found_at")}
    Path("shipped.jsonl").write_text(json.dumps(shipped | {"source": "bmn's results.db, run 1"}))
    cli("import", "shipped.jsonl")
    cli("merge", "project.db")
    with bmn.Catalog() as catalog:
        assert bmn.show(catalog, best).find.run == 1
