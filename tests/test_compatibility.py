"""What earlier releases wrote still works."""

import sqlite3
from contextlib import closing

import pytest
from known import DATA, query

from bmn.catalog import schema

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
    assert query("results.db", "PRAGMA user_version") == [(schema.FORMAT,)]
    for view, rows in rows_of_views().items():
        assert rows
        assert all(old.items() <= new.items() for old, new in zip(before[view], rows, strict=True))
    assert cli("hunt", "--resume", 1, "--games", 200_000, "--json").row["games"] == 200_000
