"""What earlier releases wrote still works."""

import sqlite3
import sys
from contextlib import closing
from importlib import import_module

import pytest
from known import DATA, MANN_AND_WU, query

import bmn
from bmn.catalog.store import schema
from bmn.engine.kernels import jit

VIEWS = ("finds", "cycles", "runs", "records", "pieces", "war_finds")


def rows_of_views():
    with closing(sqlite3.connect("results.db")) as connection:
        connection.row_factory = sqlite3.Row
        return {
            view: list(map(dict, connection.execute(f"SELECT * FROM {view}"))) for view in VIEWS
        }


@pytest.mark.parametrize("number", range(1, schema.FORMAT + 1))
def test_a_database_of_each_format_opens_whole_and_its_runs_go_on(cli, number):
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript((DATA / f"format-{number}.sql").read_text(encoding="utf-8"))
    before = rows_of_views()
    verdict = cli("verify", "--provenance", "--json").row
    assert verdict["rederived"] == sum(run["finds"] for run in before["runs"])
    assert query("results.db", "PRAGMA user_version") == [(number,)]  # verifying only reads
    cli("runs")
    assert query("results.db", "PRAGMA user_version") == [(schema.FORMAT,)]
    for view, rows in rows_of_views().items():
        assert rows
        assert all(old.items() <= new.items() for old, new in zip(before[view], rows, strict=True))
    assert cli("hunt", "--resume", 1, "--games", 200_000, "--json").row["games"] == 200_000


NAMES_OF_0_2 = {
    "bmn": """BadInputError Batch Catalog Deck Find Game Position Run Settings Step Strategy Trick
        UnsavedFindsError Watcher WorkError Written bench census cycle_counts cycles export history
        hunt import_deals loops merge physical_period play play_entries plot_game plot_stats
        read_deal read_deals recognise rederive register report resume resume_census resume_loops
        retrace rewind rewind_all runs show sql stats top trace verify war __version__""",
    "bmn.war": """Census Chain Move Rules WarGame WarStats census chain hunt_settings play
        plot_chain plot_game plot_stats stats trace""",
    "bmn.engine.records": "Find Run Settings Step",
    "bmn.search.strategy": "Batch Harvest Strategy register",
    "bmn.search.backends.worker": "version prepare play",
}


@pytest.mark.parametrize("module", NAMES_OF_0_2)
def test_the_names_that_programs_plugins_and_workers_use_are_there(module):
    assert [n for n in NAMES_OF_0_2[module].split() if not hasattr(import_module(module), n)] == []


def test_a_plugin_may_fill_in_its_batchs_tally_or_yield_one(catalog):
    @bmn.register
    class Counting(bmn.Strategy):
        name = "counting"

        def search(self, batch):
            batch.tally["old"] += 1
            batch.pieces.append("--J/J-")
            yield bmn.Tally({"new": 2, "old": 1})
            yield bmn.Find(MANN_AND_WU, 7157)

    run = catalog.load_run(bmn.hunt(catalog, bmn.Settings("counting"), games=3000).run)
    assert (run.tally, run.pieces) == ({"old": 6, "new": 6}, ("--J/J-",))


@pytest.mark.parametrize("loss", ["module", "attribute"])
def test_kernels_run_uncached_if_numbas_cache_changes(loss, monkeypatch):
    if loss == "module":
        monkeypatch.setitem(sys.modules, "numba.core.caching", None)
    else:
        monkeypatch.setattr("numba.core.caching.FunctionCache", lambda function: object())

    @jit.kernel
    def doubled(number):
        return 2 * number

    assert doubled(21) == 42
    assert type(doubled._cache).__name__ == "NullCache"
