"""A find outlasts what happens to its database, and a command that reads leaves a file alone."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from known import CASELLA, DATA, NESSLER, Shuffling, hunted, posix_only, query, random_deals

import bmn
from bmn.catalog.store import connection, starter
from bmn.catalog.store import writer as writer
from bmn.catalog.store.journal import Journal
from bmn.wording.shell import command_line

pytestmark = pytest.mark.usefixtures("few_cycles")

SETTINGS = bmn.Settings(Shuffling.name, min_cards=1)
BATCH = Shuffling.batch


class After(bmn.Watcher):
    """Does each of `acts` after the batch of its number."""

    def __init__(self, acts):
        self.batches, self.acts, self.heard = 0, acts, ""

    def advanced(self, run):
        self.batches += 1
        self.acts.get(self.batches, bool)()

    def news(self, text):
        self.heard += text


def hunt(catalog, watcher=None, batches=3, **options):
    games = batches * BATCH
    return bmn.hunt(catalog, SETTINGS, seed=1, games=games, threads=1, watcher=watcher, **options)


def unbroken(batches=3):
    with bmn.Catalog("whole.db") as catalog:
        hunt(catalog, batches=batches)
    assert len(hunted("whole.db")) == batches * BATCH
    return hunted("whole.db")


def journal():
    (only,) = Journal.matching(database=Path("results.db"))
    return only.path


@pytest.fixture
def impatience(monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.3)
    monkeypatch.setattr(writer, "_SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr(writer, "_SECONDS_TO_KEEP_QUIET", 0)


def test_a_find_is_on_the_disk_before_the_database_hears_of_it(catalog, cli, monkeypatch):
    synced, fsync, store = [], os.fsync, writer.store_commits

    def checked(self, commits):
        assert all(game.deal in synced[-1] for one in commits for game, _ in one.finds)
        return store(self, commits)

    monkeypatch.setattr(os, "fsync", lambda it: fsync(it) or synced.append(journal().read_text()))
    monkeypatch.setattr(writer, "store_commits", checked)
    hunt(catalog)
    assert [path.name for path in Path().glob("results*")] == ["results.db"]
    imported = cli("import", journal(), "--db", "other.db")
    assert "not used" not in imported.err
    assert hunted("other.db") == hunted("results.db") == unbroken()


def elsewhere(statement):
    """In another process, as a user would: closing the file in this one would drop its locks."""
    code = f"import glob, os, shutil; {statement}"
    return lambda: subprocess.run([sys.executable, "-S", "-c", code], check=True)


MISHAPS = {
    "deleted": "[os.remove(name) for name in glob.glob('results.db*')]",
    "renamed": "os.replace('results.db', 'moved.db')",
    "replaced": "os.replace('new.db', 'results.db')",
    "overwritten": "shutil.copyfile('new.db', 'results.db')",
    "overwritten by a backup": "shutil.copyfile('backup.db', 'results.db')",
}


@posix_only
@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("after", [1, 2], ids=["midway", "last"])
def test_a_hunt_puts_its_whole_run_into_a_database_that_has_lost_it(cli, mishap, after):
    cli("hunt", "--strategy", Shuffling.name, "--games", 1, "--deck", "8:J2", "--db", "new.db")
    with bmn.Catalog() as catalog:
        hunt(catalog, batches=1, name="mine")
        shutil.copy("results.db", "backup.db")
        journal().unlink()  # as after an upgrade
        hunt(catalog, batches=2, name="mine")
        summary = hunt(
            catalog, watcher := After({after: elsewhere(MISHAPS[mishap])}), 4, name="mine"
        )
        assert summary.run == catalog.find_run("mine").run
    assert "deleted or overwritten" in watcher.heard
    assert [find for find in hunted("results.db") if len(find[0]) == 53] == unbroken(4)
    assert cli("verify", "--provenance").status == cli("status", "--check").status == 0


@pytest.mark.parametrize("again", [["--name", "mine"], ["--resume"]])
def test_a_run_comes_back_after_its_database_was_deleted_between_hunts(cli, again):
    with bmn.Catalog() as catalog:
        hunt(catalog, batches=2, name="mine")
    Path("results.db").unlink()
    assert "from its journal" in cli("hunt", *again, "--games", 3 * BATCH).err
    assert hunted("results.db") == unbroken()


def test_a_finished_run_stays_away_from_a_fresh_start_and_a_forgotten_one_for_good(cli):
    with bmn.Catalog() as catalog:
        hunt(catalog)
    Path("results.db").unlink()
    with bmn.Catalog() as catalog:
        assert hunt(catalog, batches=1).run == 1
        bmn.forget(catalog, 1)
    assert cli("hunt", "--resume", "--json").row["games"] == 3 * BATCH
    assert query("results.db", "SELECT count(*) FROM runs") == [(1,)]


def test_an_old_journal_goes_once_the_database_has_its_run(catalog):
    hunt(catalog)
    os.utime(old := journal(), (0, 0))
    hunt(catalog, batches=1)
    assert journal() != old


@pytest.fixture
def other_program():
    with closing(sqlite3.connect("results.db", isolation_level=None)) as its:
        yield its


HOLDS = {"locked": "BEGIN EXCLUSIVE", "read": "BEGIN; SELECT count(*) FROM find"}


@pytest.mark.parametrize("hold", HOLDS)
def test_a_hunt_goes_on_while_its_database_is_held(impatience, catalog, other_program, hold):
    acts = {1: lambda: other_program.executescript(HOLDS[hold]), 3: other_program.rollback}
    summary = hunt(catalog, watcher := After(acts), batches=4)
    assert ("is locked" in watcher.heard, "up to date again" in watcher.heard) == (True, True)
    assert (hunted("results.db"), summary.added) == (unbroken(4), 4 * BATCH)


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_next_hunt_stores_what_a_held_database_missed(impatience, cli, is_moved):
    with (
        bmn.Catalog() as catalog,
        closing(sqlite3.connect("results.db")) as reader,
        pytest.raises(bmn.UnsavedFindsError, match=r"locked.*safe in") as failure,
    ):
        hunt(catalog, After({1: lambda: reader.executescript(HOLDS["read"])}))
    assert (failure.value.games, len(hunted("results.db"))) == ([], BATCH)
    with journal().open("a") as file:  # as a power cut leaves it
        file.write('\n{"deal": "--J')
    path = Path("results.db").rename("moved.db" if is_moved else "results.db")
    cli("hunt", "--strategy", Shuffling.name, "--deck", "8:J2", "--games", 1, "--db", path)
    assert [find for find in hunted(path) if len(find[0]) == 53] == unbroken()


def test_a_hunt_goes_on_without_its_journal(catalog, monkeypatch):
    Path("a file").touch()
    monkeypatch.setenv("BMN_HOME", "a file")
    hunt(catalog, watcher := After({}))
    assert (watcher.heard.count("cannot be written"), hunted("results.db")) == (1, unbroken())


def test_finds_that_neither_file_takes_are_printed(impatience, cli, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    options = ("--strategy", Shuffling.name, "--games", BATCH, "--seed", 1, "--json")
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "append", full)
        patch.setattr(writer, "store_commits", full)
        failed = cli("hunt", *options, status=1)
    assert ("--resume 1" in failed.err, hunted("results.db")) == (True, [])
    cli("hunt", "--resume")
    assert hunted("results.db") == unbroken(1)
    assert sorted(row["deal"] for row in failed.rows) == [find[0] for find in hunted("whole.db")]


@posix_only
def test_closing_a_catalog_whose_file_was_deleted_leaves_the_new_file_alone(cli):
    Path("deals.txt").write_text("\n".join(map(str, random_deals("standard", 50))))
    with bmn.Catalog() as old:
        hunt(old)
        elsewhere(MISHAPS["deleted"])()
        with bmn.Catalog() as reader:
            cli("import", "deals.txt", "--finder", "Ann")
            with pytest.raises(bmn.WorkError, match="replaced while in use"):
                list(bmn.top(old))
            old.close()
            assert len(list(bmn.top(reader, finder="Ann", limit=0))) == 50
    assert query("results.db", "SELECT count(*) FROM finds WHERE finder = 'Ann'") == [(50,)]


def test_an_import_notices_that_its_database_was_overwritten(catalog, monkeypatch):
    def entries():
        yield from bmn.read_deals("deals.txt")
        elsewhere(MISHAPS["overwritten"])()

    monkeypatch.setattr("bmn.catalog.team.exchange._ROWS_IN_A_TRANSACTION", 1)
    monkeypatch.setattr(
        "bmn.catalog.team.exchange.replayed",
        lambda its: ((e, bmn.play(e.written.position)) for e in its),
    )
    bmn.Catalog("new.db").close()
    Path("deals.txt").write_text("\n".join(map(str, random_deals("standard", 3))))
    with pytest.raises(bmn.WorkError, match="overwritten while in use"):
        bmn.import_deals(catalog, entries())


OLDER_HUNT = """
import filelock, os, sqlite3, time  # of bmn
database = sqlite3.connect("results.db")
database.execute("PRAGMA journal_mode = WAL")
database.execute("UPDATE run SET updated_at = strftime('%Y-%m-%dT%H:%M:%SZ')").connection.commit()
{lock}
print(flush=True)
while not ({heeds_the_file} and os.path.exists("results.db-run1-stop")):
    time.sleep(0.05)
"""
LOCKS = {
    3: "(lock := sqlite3.connect('results.db-run1')).execute('BEGIN EXCLUSIVE')",
    4: "lock = filelock.FileLock('results.db-run1'); lock.acquire()",
}


@pytest.mark.parametrize("number", LOCKS)
def test_a_database_is_not_migrated_under_the_hunt_of_an_older_release(cli, number):
    with closing(sqlite3.connect("results.db")) as database:
        database.executescript((DATA / f"format-{number}.sql").read_text(encoding="utf-8"))
    code = OLDER_HUNT.format(lock=LOCKS[number], heeds_the_file=number == 4)
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as older:
        try:
            older.stdout.readline()
            assert cli("status", 1, "--json").row["state"] == "running"
            for command in (["--resume", 1], ["--name", "new"]):
                assert "`bmn stop`" in cli("hunt", *command, status=1).err
            assert query("results.db", "PRAGMA user_version") == [(number,)]
            assert cli("stop", "--json").row == {"stopped": [1]}
            older.wait(30)
        finally:
            older.kill()
    cli("runs")
    assert query("results.db", "PRAGMA journal_mode") == [("delete",)]


READERS = ["top", "cycles", "runs", "report", "sql 1", "show J/-", "prove J/-", "status", "team"]


@pytest.mark.parametrize(
    "command", [*READERS, "export --out backup", "hunt --resume", "war top --order winner"]
)
def test_a_command_that_reads_makes_no_database_that_was_named(cli, monkeypatch, command):
    Path("backup").write_text("my finds")
    assert "no database at hnut.db" in cli(*command.split(), "--db", "hnut.db", status=2).err
    monkeypatch.setenv("BMN_DB", "hnut.db")
    cli(*command.split(), status=2)
    assert {path.name: path.read_text() for path in Path().glob("*[pb]")} == {"backup": "my finds"}


@pytest.mark.parametrize("command", ["import", "merge"])
def test_a_missing_file_to_take_in_makes_no_database(cli, command):
    assert "fidns" in cli(command, "fidns", status=2).err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("command", ["forget", "status", "export --run", "verify --run"])
def test_a_name_that_several_runs_have_is_refused(cli, command):
    for path in ("results.db", "theirs.db"):
        cli("hunt", "--strategy", Shuffling.name, "--name", "record", "--games", 1, "--db", path)
    cli("merge", "theirs.db")
    assert "1 (started here), 2 ('unnamed')" in cli(*command.split(), "record", status=2).err
    assert query("results.db", "SELECT count(*) FROM runs") == [(2,)]


def test_a_name_that_is_a_slip_away_from_another_is_pointed_out(cli):
    def said(name):
        return cli("hunt", "--strategy", Shuffling.name, "--name", name, "--games", 1).err

    notes = [
        "go on with 'record'" in said(name) for name in ("record", "night", "recrod", "Record")
    ]
    assert notes == [False, False, True, True]


def test_a_hunt_goes_on_without_stderr(cli, monkeypatch):
    def broken(*_):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(sys.stderr, "write", broken)
    assert cli("hunt", "--games", 1000, "--json").row["games"] == 1000


def folder_as_it_is():
    return {path.name: path.read_bytes() for path in Path("theirs").iterdir()}


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize("kind", ["format 1", "current", "with a log"])
def test_merge_and_verify_leave_a_file_and_its_folder_as_they_are(cli, kind, writable, monkeypatch):
    Path("theirs").mkdir()
    if kind == "current":
        with bmn.Catalog("theirs/file.db") as source:
            hunt(source, batches=1)
    else:
        with closing(sqlite3.connect("source.db", isolation_level=None)) as source:
            source.executescript((DATA / "format-1.sql").read_text(encoding="utf-8"))
            source.executescript("PRAGMA journal_mode = WAL; UPDATE run SET cpu = 'in the log'")
            elsewhere("shutil.copyfile('source.db', 'theirs/file.db')")()
            if kind == "with a log":
                elsewhere("shutil.copyfile('source.db-wal', 'theirs/file.db-wal')")()
    before, access = folder_as_it_is(), os.access
    if not writable:  # root could write whatever the mode
        monkeypatch.setattr(
            os, "access", lambda p, mode: "theirs" not in str(p) and access(p, mode)
        )
        cli("top", "--db", "theirs/file.db")
        cli("sql", "select * from runs", "--db", "theirs/file.db")
    assert cli("merge", "theirs/file.db", "--json").row["added"] > 0
    cli("verify", "--db", "theirs/file.db")
    assert folder_as_it_is() == before
    cpus = query("results.db", "SELECT cpu FROM runs")
    assert (("in the log",) in cpus) == (kind == "with a log")


def test_verify_refuses_a_file_that_is_not_there(cli):
    assert "no database" in cli("verify", "--db", "typo.db", status=2).err
    assert list(Path().iterdir()) == []


def test_verify_finds_a_damaged_index(cli):
    cli("top")
    ((page,),) = query(
        "results.db", "SELECT rootpage FROM sqlite_master WHERE name = 'find_by_cards'"
    )
    with Path("results.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    assert "damaged" in cli("verify", status=1).err


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("find", "cards", 8345),
        ("cycle", "id", "c-aaaaaaaaaaaa"),
        ("cycle", "deck", "camicia"),
        ("cycle", "position", CASELLA),
        ("cycle", "period_cards", 441),
        ("cycle", "period_tricks", 63),
        ("cycle", "swaps_seats", 1),
    ],
)
def test_starter_rows_are_replayed_before_they_enter(cli, monkeypatch, table, column, value):
    key, name = ("deal", NESSLER) if table == "find" else ("id", bmn.play(CASELLA).cycle)
    rows = list(starter.starter_rows())
    (row,) = (row for its_table, row in rows if its_table == table and row[key] == name)
    row[column] = value
    damaged = Path("starter.jsonl").resolve()
    damaged.write_text("\n".join(json.dumps(dict([pair])) for pair in rows), encoding="utf-8")
    monkeypatch.setattr(starter, "STARTER", damaged)
    assert f"damaged: {row[key]} replays otherwise" in cli("top", status=1).err


def test_a_name_that_is_not_utf_8_loses_no_find(cli):
    cli("hunt", "--games", 1000, "--db", "theirs.db")
    query("theirs.db", "UPDATE find SET finder = CAST(x'5a6feb' AS TEXT) WHERE run")
    assert "not UTF-8" in cli("merge", "theirs.db").err
    assert query("results.db", "SELECT DISTINCT finder FROM finds WHERE run") == [("Zo\\xeb",)]


ENDLESS = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n"


@pytest.mark.parametrize(
    ("script", "lack"),
    [
        (f"DROP TABLE find; CREATE VIEW find AS {ENDLESS}", "the table find"),
        ("ALTER TABLE find RENAME COLUMN winner TO victor", "the column find.winner"),
        ("DROP TABLE cycle", "the table cycle"),
    ],
    ids=range(3),
)
def test_merge_refuses_a_database_whose_tables_are_not_ours(cli, script, lack):
    bmn.Catalog("theirs.db").close()
    with closing(sqlite3.connect("theirs.db")) as connection:
        connection.executescript(script)
    assert f"theirs.db lacks {lack}" in cli("merge", "theirs.db", status=2).err


def test_a_trigger_in_an_older_file_is_not_fired(cli):
    with closing(sqlite3.connect("theirs.db")) as connection:
        connection.executescript((DATA / "format-1.sql").read_text(encoding="utf-8"))
        connection.executescript("""
            UPDATE run SET finder = 'the bmn project';
            CREATE TRIGGER "a trap" AFTER UPDATE ON run BEGIN SELECT raise(FAIL, 'fired'); END""")
    assert cli("merge", "theirs.db", "--json").row["added"] > 0


def test_stored_text_is_inert_in_a_shell_and_on_a_terminal(cli, monkeypatch):
    cli("top")
    family = bmn.play(NESSLER).family
    query(
        "results.db",
        "UPDATE find SET deal = 'J-/-- ; touch X', finder = ? WHERE cards = 8344",
        "\x1b[2J",
    )
    assert cli("show", family, "--json").row["reproduce"] == command_line(
        "bmn", "play", "J-/-- ; touch X"
    )
    assert "\x1b" in cli("top", "--csv").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b" not in cli("top", "--csv").out + cli("export", "--csv").out


def test_the_history_heeds_its_options(cli):
    def cards(*options):
        return [row["cards"] for row in cli("top", "--history", *options, "--json").rows]

    assert cards("-n", 2) == cards("--min-cards", 7972) == [7972, 8344]
    assert cards("--ours") == []
    assert "--history" in cli("top", "--history", "--by", "tricks", status=2).err


def test_more_time_extends_a_run_that_has_played_its_games(cli):
    cli("hunt", "--strategy", "random", "--games", 1000)
    assert cli("hunt", "--resume", "--time", "1ms", "--json").row["games"] > 1000


def test_a_report_without_a_limit_cuts_no_list(catalog):
    added = hunt(catalog, batches=1).added
    assert bmn.report(catalog, limit=0).count('class="ours"') == added > 5


def test_threads_beyond_any_use_are_not_started(cli, monkeypatch):
    monkeypatch.setattr("bmn.search.devices.machine.cores", lambda: 8)
    assert "Using 16 threads" in cli("hunt", "--threads", 1024, "--games", 10).err
    assert query("results.db", "SELECT threads FROM runs") == [(16,)]


def test_sql_takes_a_pragma_in_capitals(cli):
    assert cli("sql", "PRAGMA TABLE_INFO(finds)", "--json").rows[0]["name"] == "deal"
