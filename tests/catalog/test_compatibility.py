"""What earlier releases wrote still works."""

import shutil
import sqlite3
from contextlib import closing
from importlib import import_module

import pytest
from known import DATA, MANN_AND_WU, ROOT, Shuffling, query

import bmn
from bmn.catalog.store import schema

VIEWS = ("finds", "cycles", "runs", "records", "pieces", "war_finds")


def rows_of_views():
    with closing(sqlite3.connect("results.db")) as connection:
        connection.row_factory = sqlite3.Row
        return {
            view: list(map(dict, connection.execute(f"SELECT * FROM {view}"))) for view in VIEWS
        }


def database_of_format(number):
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript((DATA / f"format-{number}.sql").read_text(encoding="utf-8"))


@pytest.mark.parametrize("number", range(1, schema.FORMAT + 1))
def test_a_database_of_each_format_opens_whole_and_its_runs_go_on(cli, number):
    database_of_format(number)
    before = rows_of_views()
    verdict = cli("verify", "--provenance", "--json").row
    versions = [(run["strategy"], run["strategy_version"], run["finds"]) for run in before["runs"]]
    retired = sum(
        finds
        for *version, finds in versions
        if bmn.Settings(version[0], version=version[1]).is_retired
    )
    assert verdict["retired"] == retired
    assert verdict["rederived"] == sum(run["finds"] for run in before["runs"]) - retired
    assert query("results.db", "PRAGMA user_version") == [(number,)]  # verifying only reads
    cli("runs")
    assert query("results.db", "PRAGMA user_version") == [(schema.FORMAT,)]
    for view, rows in rows_of_views().items():
        assert rows
        for old in before[view] if view != "records" else ():  # publications join those
            stored = {(name, value) for name, value in old.items() if value is not None}
            assert any(stored <= new.items() for new in rows), old
    assert cli("hunt", "--resume", 1, "--games", 200_000, "--json").row["games"] == 200_000


BRED_BY_VERSION_1 = "-----Q-Q-K--AJ---Q-A-A---K/---K-----J---------KQJA--J"  # in run 8


def test_a_find_of_the_first_breeding_keeps_its_descent_as_text(cli):
    database_of_format(3)
    shown = cli("show", BRED_BY_VERSION_1, "--json").row
    assert (shown["parents"][-1]["mutation"].count(":"), shown["island"]) == (12, None)
    assert "(swaps 0:3-17 4:31-3 " in cli("show", BRED_BY_VERSION_1).out
    assert "cannot derive it from its seed" in cli(*shown["reproduce"].split()[1:]).out


def test_facts_that_were_written_into_text_become_fields(cli):
    database_of_format(4)
    tally = '{"period_cards 99": 1, "period_cards 100": 2, "period_tricks 7": 1, "deals": 3}'
    query("results.db", f"UPDATE run SET backend = 'cuda cluster', tally = '{tally}' WHERE id = 11")
    query("results.db", "UPDATE find SET source = 'bmn rewind J-/--' WHERE id = 1")
    with bmn.Catalog() as catalog:
        run, other = catalog.find_run(11), catalog.find_run(1)
    assert (run.backend, run.on_cluster, other.on_cluster) == ("cuda", True, False)
    assert (run.maxima, other.maxima) == ({"period_cards": 100, "period_tricks": 7}, {})
    assert query("results.db", "SELECT backend FROM runs WHERE run = 11") == [("cuda cluster",)]
    assert query("results.db", "SELECT parent, mutation FROM find WHERE id = 1") == [
        ("J-/--", "rewind")
    ]


@pytest.fixture
def unfinished_breeding():
    database_of_format(3)
    query(
        "results.db",
        "UPDATE run SET received = 0, name = 'mine', finder = 'me', max_games = 300000,"
        " min_cards = 2900, survivor_cards = 1200, updated_at = '2026-12-26' WHERE id = 8",
    )
    return query("results.db", "SELECT max(id) + 1 FROM run")[0][0]


@pytest.mark.parametrize(
    "how",
    [
        "--resume",
        "--resume 8",
        "--name mine --games 3e5 --strategy breed --min-cards 2900 --seed 1",
    ],
)
def test_an_unfinished_run_of_the_first_breeding_goes_on_as_a_new_one(
    cli, unfinished_breeding, how
):
    its_finds = "SELECT deal, cards, finder, found_at, batch, ancestors FROM finds WHERE run = 8"
    finds_before = query("results.db", its_finds)
    result, new = cli("hunt", *how.split(), "--json"), unfinished_breeding
    assert f"goes on as run {new}, with the same name and options" in result.err
    assert (result.row["run"], result.row["games"], result.row["name"]) == (new, 300_000, "mine")
    sql = "SELECT strategy_version, games, name, finder, seed, min_cards, survivor_cards FROM run"
    assert query("results.db", f"{sql} WHERE id IN (8, {new})") == [
        (1, 100_000, None, "me", 1, 2900, 1200),
        (2, 300_000, "mine", "me", 1, 2900, 1200),
    ]
    assert query("results.db", its_finds) == finds_before != []

    for again in (["--resume", 8], ["--name", "mine"], ["--resume"]):  # none starts a third
        row = cli("hunt", *again, "--games", "4e5", "--json").row
        assert (row["run"], row["name"]) == (new, "mine")
    assert cli("verify", "--provenance", "--run", "mine", "--json").row["rederived"] > 0
    cli("status", 8, "--check")  # nobody need go on with the old run


def test_a_run_of_the_first_breeding_stays_if_it_is_finished_or_refused(cli, unfinished_breeding):
    assert cli("hunt", "--name", "mine", "--games", "1e5", "--json").row["run"] == 8
    assert "--min-cards" in cli("hunt", "--name", "mine", "--min-cards", 9, status=2).err
    assert "finished already" in cli("hunt", "--resume", 9).err
    assert query("results.db", "SELECT max(id) + 1 FROM run") == [(unfinished_breeding,)]
    assert query("results.db", "SELECT id FROM run WHERE name = 'mine'") == [(8,)]


@pytest.mark.parametrize("strategy", ["loops", "loops-from-known"])
def test_an_unfinished_run_of_the_first_builder_goes_on_as_a_new_one(cli, strategy):
    shutil.copy(ROOT / "results.db", "results.db")
    sql = "SELECT id FROM run WHERE strategy = ? AND strategy_version = 1 AND deck = 'camicia'"
    ((number,),) = query("results.db", sql, strategy)
    cli("runs")
    query("results.db", "UPDATE run SET max_games = 9999, max_seconds = NULL WHERE id = ?", number)
    before = query("results.db", "SELECT * FROM run WHERE id = ?", number)
    result = cli("loops", "--resume", number, "--time", "1ms", "--json")
    assert f"goes on as run {result.row['run']}," in result.err
    assert query("results.db", "SELECT * FROM run WHERE id = ?", number) == before
    verdict = cli("verify", "--provenance", "--run", number, "--json").row
    assert verdict["retired"] == verdict["checked"] - 1 > 0


def test_a_plugins_run_goes_on_as_a_new_one_when_its_version_is_raised(cli, monkeypatch):
    cli("hunt", "--strategy", Shuffling.name, "--name", "a", "--games", 12)
    monkeypatch.setattr(Shuffling, "version", 2)
    assert cli("verify", "--provenance", "--run", 1, "--json").row["retired"] == 12
    assert cli("hunt", "--name", "a", "--games", 24, "--json").row["run"] == 2


NAMES_OF_0_2 = {
    "bmn": """BadInputError Batch Catalog Deck Find Game Position Run Settings Step Strategy Trick
        UnsavedFindsError Watcher WorkError Written bench census cycle_counts cycles export history
        hunt import_deals loops merge physical_period play play_entries plot_game plot_stats
        read_deal read_deals recognise rederive register report resume resume_census resume_loops
        retrace rewind rewind_all runs show sql stats top trace verify war __version__""",
    "bmn.war": """Census Chain Move Rules WarGame WarStats census chain hunt_settings play
        plot_chain plot_game plot_stats stats trace""",
    "bmn.search.backends.worker": "version prepare play",
}


@pytest.mark.parametrize("module", NAMES_OF_0_2)
def test_the_names_that_programs_plugins_and_workers_use_are_there(module):
    assert [n for n in NAMES_OF_0_2[module].split() if not hasattr(import_module(module), n)] == []


def test_a_plugin_may_yield_a_tally(catalog):
    @bmn.register
    class Counting(bmn.Strategy):
        name = "counting"

        def search(self, batch):
            yield bmn.Tally({"a": 2, "b": 1})
            yield bmn.Tally({"b": 1}, pieces=("--J/J-",))
            yield bmn.Find(MANN_AND_WU, 7157)

    run = catalog.load_run(bmn.hunt(catalog, bmn.Settings("counting"), games=3000).run)
    assert (run.tally, run.pieces) == ({"a": 6, "b": 6}, ("--J/J-",))
