import os
import shlex
from pathlib import Path

import pytest
from known import ANDERSON, CASELLA, MANN_AND_WU, NESSLER, PUBLISHED, figures_of, hunted, query

import bmn
from bmn.catalog.store import schema


def test_a_new_database_has_the_published_deals_with_their_credit(catalog):
    for row in PUBLISHED:
        find = bmn.show(catalog, row["deal"]).find
        assert (find.finder, find.found_at, find.source) == (
            row["finder"],
            row["date"],
            row["source"],
        )
        assert figures_of(row).items() <= find.as_dict().items()
    assert list(bmn.top(catalog, ours=True)) == []


def test_every_row_that_ships_passes_verify(catalog):
    verdict = bmn.verify(catalog)
    assert verdict.problems == ()
    assert verdict.checked > len(PUBLISHED)


def test_the_format_number_counts_the_migrations(catalog):
    assert query("results.db", "PRAGMA user_version") == [(schema.FORMAT,)]
    assert len(schema.migrations.applied(catalog.db)) == schema.FORMAT


@pytest.mark.parametrize("kind", ["text", "sqlite", "sqlite with a log", "newer"])
@pytest.mark.parametrize("command", [["top"], ["hunt", "--games", "1"], ["merge"]])
def test_a_file_that_is_not_ours_to_open_is_refused_and_untouched(cli, kind, command):
    Path("theirs").mkdir()
    path = Path("theirs/file.db")
    if kind == "text":
        path.write_text("Dear diary, " * 50)
    elif kind == "newer":
        bmn.Catalog(path).close()
        query(path, f"PRAGMA user_version = {schema.FORMAT + 1}")
    else:
        query(path, f"PRAGMA journal_mode = {'WAL' if 'log' in kind else 'DELETE'}")
        query(path, "CREATE TABLE finds (deal)")
    before = path.read_bytes()
    result = cli(*command, *["--db"] * (command != ["merge"]), path, status=2)
    assert ("newer version" if kind == "newer" else "not a bmn database") in result.err
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(("path", "cause"), [(".", "not a file"), ("no/such.db", "no folder")])
def test_a_path_that_cannot_be_a_database(cli, path, cause):
    assert cause in cli("hunt", "--db", path, status=2).err


def test_a_damaged_database_is_named_as_such(cli):
    cli("top")
    Path("results.db").write_bytes(Path("results.db").read_bytes()[:9000])
    assert "damaged" in cli("verify", status=1).err


def test_a_read_only_database_can_be_read_and_says_why_it_cannot_be_hunted_in(cli, monkeypatch):
    cli("top")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root could write whatever its mode
    assert cli("top", "--limit", 1, "--json").row["cards"] == 8344
    assert "read-only" in cli("hunt", "--games", 1, status=1).err


@pytest.mark.parametrize("command", ["top", "cycles", "runs"])
def test_a_list_is_cut_short_by_either_name_of_the_limit(cli, command):
    for _ in range(3):
        cli("hunt", "--games", 1)
    short, long = (cli(command, name, 2, "--json").rows for name in ("-n", "--limit"))
    assert (len(short), short) == (2, long)


def test_where_the_database_is(cli, monkeypatch):
    odd = "odd name#%20.db" if os.name == "nt" else "odd ?name#%20.db"
    monkeypatch.setenv("BMN_DB", odd)
    for command in (["hunt"], ["--db", "before.db", "hunt"], ["hunt", "--db", "after.db"]):
        cli(*command, "--strategy", "shuffling", "--games", 1)
    assert {path.name for path in Path().glob("*.db")} == {odd, "before.db", "after.db"}


def test_top_lists_the_best_of_each_family(catalog):
    families = [game.cards for game in bmn.top(catalog, min_cards=7100, limit=0)]
    deals = [game.cards for game in bmn.top(catalog, min_cards=7100, limit=0, all_deals=True)]
    assert families == sorted(families, reverse=True)
    assert set(deals) - set(families) >= {7224, 7207, 7157}
    assert [game.tricks for game in bmn.top(catalog, by="tricks", limit=3)] == [1164, 1122, 1118]
    assert next(bmn.top(catalog, "40:J4Q4K4")).cards == 4663


def test_an_uneven_position_is_on_no_list(cli):
    Path("position.txt").write_text("J--Q/K-")
    assert cli("import", "position.txt", "--json").row["added"] == 1
    assert cli("top", "--deck", "6:J1Q1K1", "--all", "--json").rows == []
    assert cli("show", "J--Q/K-", "--json").row["even"] is False


def test_the_history_of_the_record(catalog):
    assert [game.cards for game in bmn.history(catalog)] == [
        4791,
        5790,
        6913,
        7157,
        7207,
        7224,
        7225,
        7959,
        7972,
        8344,
    ]


def test_show_by_id(cli):
    assert cli("show", bmn.play(MANN_AND_WU).family, "--json").row["deal"] == ANDERSON
    cycle = cli("show", bmn.play(CASELLA).cycle, "--json").row
    assert (cycle["deals"], cycle["finder"], cycle["period_cards"]) == (30, "Casella", 440)
    assert "30 even deals" in cli("show", CASELLA).out
    assert "no family or cycle" in cli("show", "f-aaaaaaaaaaaa", status=2).err
    relative = list(bmn.rewind_all(CASELLA))[-1].deal
    assert cycle["cycle"] in cli("show", relative, status=1).err


@pytest.mark.parametrize(
    "options", [["--strategy", "climb", "--games", 140_000], ["--games", 5_000_000]]
)
def test_show_gives_the_command_that_reproduces_a_find(cli, options):
    cli("hunt", *options, "--seed", 11, "--finder", "A. Hunter")
    deal, _, batch, parent, _ = max(hunted("results.db"), key=lambda find: find[2])
    shown = cli("show", deal, "--json").row
    assert (shown["seed"], shown["batch"], shown["finder"], shown["run"]) == (
        11,
        batch,
        "A. Hunter",
        1,
    )
    assert shown["parents"][0]["parent"] == parent
    assert parent in cli("show", deal).out
    cli(*shlex.split(shown["reproduce"])[1:], "--db", "again.db")
    assert (deal, batch, parent) in [(find[0], *find[2:4]) for find in hunted("again.db")]


def test_sql_gives_the_columns(cli):
    result = cli(
        "sql",
        "select cards, cards, x'ff' as b, 1e999 as f from finds order by 1 desc limit 1",
        "--json",
    )
    assert result.row == {"cards": 8344, "cards_2": 8344, "b": "ff", "f": "inf"}
    assert cli("sql", "select run from runs", "--csv").out == "run\r\n"


@pytest.mark.parametrize(
    "statement",
    [
        "delete from find",
        "delete from finds",
        "drop view finds",
        "with n as (select 1) delete from find returning deal",
        "pragma user_version = 7",
        "pragma query_only = off",
        "attach 'other.db' as other",
        "vacuum into 'other.db'",
        "select 1; delete from find",
        "select nothing from nowhere",
        "",
    ],
)
def test_sql_cannot_write(cli, statement):
    cli("top")
    before = Path("results.db").read_bytes()
    cli("sql", statement, status=2)
    assert Path("results.db").read_bytes() == before
    assert not Path("other.db").exists()


@pytest.mark.parametrize("options", [{}, {"by": "tricks"}, {"ours": True}, {"min_cards": 7000}])
def test_top_and_show_read_an_index_and_sort_nothing_large(catalog, options):
    statements = []
    catalog.db.conn.set_trace_callback(statements.append)
    list(bmn.top(catalog, **options))
    listing = statements[0]
    bmn.show(catalog, CASELLA)
    bmn.show(catalog, bmn.play(NESSLER).family)
    catalog.db.conn.set_trace_callback(None)
    plans = {
        sql: " ".join(row[3] for row in query("results.db", f"EXPLAIN QUERY PLAN {sql}"))
        for sql in statements
    }
    assert not any("SCAN find" in plan for plan in plans.values())
    assert "TEMP B-TREE" not in plans[listing]


@pytest.mark.parametrize(
    ("tampering", "named"),
    [
        (f"UPDATE find SET cards = 8345 WHERE deal = '{NESSLER}'", NESSLER),
        (f"UPDATE find SET family = 'f-x' WHERE deal = '{NESSLER}'", NESSLER),
        (f"UPDATE find SET deal = 'junk' WHERE deal = '{NESSLER}'", "junk"),
        (f"UPDATE find SET deal = x'00' WHERE deal = '{NESSLER}'", "x00"),
        (f"UPDATE find SET period_cards = 441 WHERE deal = '{CASELLA}'", CASELLA),
        (f"UPDATE find SET run = 99 WHERE deal = '{NESSLER}'", "run 99"),
        ("UPDATE cycle SET deals = 31 WHERE id = 'c-vkwkp4msrni7'", "c-vkwkp4msrni7"),
        ("UPDATE run SET best_cards = 9000", "run 1"),
    ],
)
def test_verify_names_a_bad_row(cli, few_cycles, tampering, named):
    cli("hunt", "--games", 1000)
    query("results.db", tampering)
    result = cli("verify", "--json", status=1)
    assert result.row["failed"] == 1
    assert named in result.err


@pytest.fixture
def only_the_best(monkeypatch):
    monkeypatch.setattr("bmn.tracking.standings.STANDINGS", 1)


@pytest.mark.usefixtures("only_the_best")
@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE run SET seed = seed + 1",
        "UPDATE find SET batch = 1 WHERE run",
        "UPDATE find SET batch = NULL WHERE run",
        f"UPDATE find SET parent = '{NESSLER}' WHERE run",
        f"UPDATE find SET run = 1, batch = 0, batch_games = 9000 WHERE deal = '{NESSLER}'",
        "UPDATE run SET strategy = 'os:system'",
    ],
)
def test_verify_provenance_catches_what_a_replay_cannot(cli, few_cycles, tampering):
    cli("hunt", "--games", 9000, "--seed", 1, "--strategy", "climb")
    assert cli("verify", "--provenance", "--json").row["rederived"] == 1
    query("results.db", tampering)
    cli("verify")
    assert cli("verify", "--provenance", "--json", status=1).row["failed"] == 1


@pytest.mark.usefixtures("only_the_best")
@pytest.mark.parametrize(
    ("options", "tampering"),
    [
        ([], "UPDATE run SET seed = 2"),
        (["--strategy", "random"], "UPDATE find SET batch = 0 WHERE run"),
        (["--deck", "camicia"], "UPDATE find SET parent = '-J/J-', mutation = 'rewind' WHERE run"),
    ],
)
def test_a_large_batch_is_verified_without_playing_it(cli, few_cycles, catalog, options, tampering):
    large = ("--survivor-cards", 2600, "--first-batch", 1, "--games", 5_000_000)
    cli("hunt", *large, "--seed", 1, *options)
    verdict = bmn.verify(catalog, lambda *_: pytest.fail("it was played"), retrace=bmn.retrace)
    assert (verdict.rederived, verdict.failed) == (1, 0)
    query("results.db", tampering)
    assert cli("verify", "--provenance", "--json", status=1).row["failed"] == 1
