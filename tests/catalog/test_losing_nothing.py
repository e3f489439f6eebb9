"""A find outlasts what happens to its database, and a command that reads leaves a file alone."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from known import CASELLA, DATA, NESSLER, Shuffling, hunted, posix_only, query, random_deals

import bmn
from bmn.catalog.store import guard, starter
from bmn.engine.shell import command_line

pytestmark = pytest.mark.usefixtures("few_cycles")

SETTINGS = bmn.Settings(Shuffling.name, min_cards=1)
BATCH = Shuffling.batch


def in_the_file_alone(sql="SELECT count(*) FROM finds WHERE run"):
    """As a copy of the file, or the disk after a power cut, would answer."""
    with closing(sqlite3.connect("file:results.db?immutable=1", uri=True)) as connection:
        return connection.execute(sql).fetchone()[0]


class After(bmn.Watcher):
    def __init__(self, batches, act):
        self.left, self.act, self.heard = batches, act, []

    def advanced(self, run):
        self.left -= 1
        if self.left == 0:
            self.act()

    def news(self, text):
        self.heard.append(text)


def hunt(catalog, watcher=None, batches=3):
    return bmn.hunt(catalog, SETTINGS, seed=1, games=batches * BATCH, threads=1, watcher=watcher)


def test_the_file_alone_keeps_up_with_a_hunt(catalog, monkeypatch):
    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 0)
    games = []
    summary = hunt(
        catalog, After(3, lambda: games.append(in_the_file_alone("SELECT games FROM run")))
    )
    assert games == [2 * BATCH]
    assert in_the_file_alone() == summary.added > 0


@pytest.mark.parametrize("deal", [NESSLER, CASELLA], ids=["record", "cycle"])
def test_a_record_or_a_new_cycle_is_in_the_file_before_it_is_announced(catalog, monkeypatch, deal):
    @bmn.register
    class Lucky(bmn.Strategy):
        name = "lucky"

        def search(self, batch):
            return [bmn.Find(deal, bmn.play(deal).cards)]

    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 3600)
    query("results.db", "DELETE FROM find WHERE deal = ?", deal)
    query("results.db", "DELETE FROM cycle WHERE id = ?", bmn.play(deal).cycle)
    counts = []
    watcher = After(1, lambda: counts.append(in_the_file_alone()))
    bmn.hunt(catalog, bmn.Settings("lucky"), games=1, watcher=watcher)
    assert counts == [1]


def test_finds_that_a_long_reader_keeps_out_of_the_file_are_written_beside_it(catalog):
    with closing(sqlite3.connect("results.db")) as reader:
        watcher = After(1, lambda: reader.execute("BEGIN").execute("SELECT count(*) FROM find"))
        summary = hunt(catalog, watcher)
    (rescue,) = Path().glob("bmn-rescue-*")
    assert rescue.name in watcher.heard[0]
    assert summary.best.deal in rescue.read_text("utf-8")


def elsewhere(function, *paths):
    """In another process, as a user would: closing the file in this one would drop its locks."""
    code = f"import os, shutil; {function}(*{paths})"
    return lambda: subprocess.run([sys.executable, "-S", "-c", code], check=True)


@pytest.mark.parametrize(
    ("mishap", "word"),
    [
        pytest.param(elsewhere("os.remove", "results.db"), "deleted", marks=posix_only),
        pytest.param(
            elsewhere("os.replace", "results.db", "moved.db"), "renamed", marks=posix_only
        ),
        pytest.param(elsewhere("os.replace", "new.db", "results.db"), "replaced", marks=posix_only),
        (elsewhere("shutil.copyfile", "new.db", "results.db"), "overwritten"),
        (elsewhere("shutil.copyfile", "backup.db", "results.db"), "overwritten"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("after", [2, 3], ids=["midway", "last"])
def test_a_database_that_is_taken_away_is_noticed_and_its_run_kept(
    cli, mishap, word, after, monkeypatch
):
    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 0)
    for path in ("new.db", "results.db"):
        bmn.Catalog(path).close()
    shutil.copy("results.db", "backup.db")
    others = [Path(path).read_bytes() for path in ("new.db", "backup.db")]
    with bmn.Catalog() as catalog, pytest.raises(bmn.UnsavedFindsError, match=word) as failure:
        hunt(catalog, After(after, mishap))
    if word in ("replaced", "overwritten"):
        assert Path("results.db").read_bytes() in others
    cli("import", failure.value.rescue_file)
    cli("hunt", "--resume", 1)
    with bmn.Catalog("whole.db") as catalog:
        hunt(catalog)
    assert hunted("results.db") == hunted("whole.db") != []
    cli("verify", "--provenance")


@pytest.mark.parametrize("copy", ["new.db", "backup.db"])
@pytest.mark.parametrize("writer", ["hunt", "import"])
def test_a_copy_that_lands_between_the_last_look_and_the_fold_is_noticed(
    cli, copy, writer, monkeypatch
):
    """The fold writes the run's own page over the copy, so that page cannot be the witness."""
    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 0)
    for path in ("new.db", "results.db"):
        bmn.Catalog(path).close()
    shutil.copy("results.db", "backup.db")
    checkpoint, folds = guard.Guard._checkpoint, []

    def racing(self):
        folds.append(1)
        if len(folds) == 3:
            elsewhere("shutil.copyfile", copy, "results.db")()
        return checkpoint(self)

    def work(catalog):
        if writer == "hunt":
            hunt(catalog)
        for deal in random_deals("standard", 5):
            Path("deal.txt").write_text(str(deal))
            bmn.import_deals(catalog, bmn.read_deals("deal.txt"))

    with monkeypatch.context() as patch, bmn.Catalog() as catalog:
        patch.setattr(guard.Guard, "_checkpoint", racing)
        with pytest.raises(bmn.WorkError, match=r"overwritten while in use.*copy it again"):
            work(catalog)
    if writer == "hunt":
        shutil.copy(copy, "results.db")
        cli("import", *Path().glob("bmn-rescue-*"))
        cli("hunt", "--resume", 1)
        with bmn.Catalog("whole.db") as catalog:
            hunt(catalog)
        assert hunted("results.db") == hunted("whole.db")


def test_an_overwritten_file_loses_none_of_the_best_of_earlier_stretches(cli):
    bmn.Catalog("new.db").close()
    with bmn.Catalog() as catalog:
        hunt(catalog)
    earlier = set(hunted("results.db"))
    watcher = After(1, elsewhere("shutil.copyfile", "new.db", "results.db"))
    with bmn.Catalog() as catalog, pytest.raises(bmn.UnsavedFindsError) as failure:
        bmn.resume(catalog, games=9 * BATCH, watcher=watcher)
    cli("import", failure.value.rescue_file)
    assert earlier < set(hunted("results.db"))


def test_no_commit_can_fall_within_a_checkpoint_of_ours(catalog, monkeypatch):
    """That is the race of SQLite's WAL-reset bug."""
    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 0)
    could_write = []

    def try_to_write(statement):
        if "checkpoint" in statement:
            with closing(sqlite3.connect("results.db", timeout=0)) as rival:
                could_write.append(False)
                with suppress(sqlite3.OperationalError):
                    could_write[-1] = bool(rival.execute("BEGIN IMMEDIATE"))

    assert catalog.row("PRAGMA wal_autocheckpoint") == {"wal_autocheckpoint": 0}
    catalog.db.conn.set_trace_callback(try_to_write)
    hunt(catalog)
    assert could_write == [False] * len(could_write) != []

    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 3600)
    catalog.mark_delivered([])
    could_write.clear()
    with closing(sqlite3.connect("results.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")  # SQLite would go on with a checkpoint, unlocked
        assert (catalog.keep_safe(at_once=True), could_write) == (False, [])
    assert catalog.keep_safe(at_once=True)


def test_the_log_does_not_grow_with_a_hunt(catalog, monkeypatch):
    monkeypatch.setattr(guard, "_SECONDS_BETWEEN_FOLDS", 0)
    hunt(catalog, batches=40)
    assert Path("results.db-wal").stat().st_size < 80 * 4096


@posix_only
def test_a_fold_that_a_full_disk_cuts_short_is_not_taken_for_an_overwritten_file(catalog):
    catalog.db.execute("CREATE TABLE ballast AS SELECT zeroblob(100000)")
    limit = Path("results.db").stat().st_size + 4096
    fold = f"""import resource, sqlite3
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
sqlite3.connect('results.db').execute('PRAGMA wal_checkpoint')"""
    cut_short = subprocess.run([sys.executable, "-c", fold], capture_output=True)
    assert cut_short.returncode == 1
    assert hunt(catalog).added > 0
    assert in_the_file_alone("PRAGMA integrity_check") == "ok"


@posix_only
def test_the_rescue_file_goes_to_the_next_folder_that_takes_it():
    Path("gone").mkdir()
    with bmn.Catalog("gone/results.db") as catalog, pytest.raises(bmn.UnsavedFindsError) as failure:
        hunt(catalog, After(1, lambda: shutil.rmtree("gone")))
    assert failure.value.rescue_file.parent == Path.cwd()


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
    if kind == "format 1":
        with closing(sqlite3.connect("theirs/file.db")) as connection:
            connection.executescript((DATA / "format-1.sql").read_text(encoding="utf-8"))
    else:
        with bmn.Catalog("source.db") as source:
            hunt(source, batches=1)
            source.db.execute("UPDATE run SET cpu = 'in the log'")
            elsewhere("shutil.copyfile", "source.db", "theirs/file.db")()
            if kind == "with a log":
                elsewhere("shutil.copyfile", "source.db-wal", "theirs/file.db-wal")()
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
    cli("top", "--db", "theirs.db")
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
