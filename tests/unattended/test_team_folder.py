"""Hunts that share a folder keep the team's books by themselves."""

import json
import os
import shutil
import time
from pathlib import Path
from threading import Event, Thread

import pytest
from known import APPEND, NESSLER, Shuffling, forget, posix_only, query, scripted

import bmn
from bmn.catalog.report.live_page import live_page
from bmn.catalog.team.folder import TeamFolder
from bmn.unattended import teammate

pytestmark = pytest.mark.usefixtures("few_cycles")


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    monkeypatch.setattr(teammate, "_SECONDS_BETWEEN_LOOKS", 0.02)
    Path("team").mkdir()


def hunt(cli, finder, *options, batches=1, team="team"):
    how = ("--strategy", Shuffling.name, "--games", batches * Shuffling.batch, "--name", "record")
    where = ("--team", team) if team else ()
    return cli("hunt", *how, "--finder", finder, "--db", f"{finder}.db", *where, *options)


def games_in(db):
    return dict(query(db, "SELECT finder, sum(games) FROM runs GROUP BY finder"))


def test_every_member_gets_the_books(cli):
    cli("hunt", "--strategy", Shuffling.name, "--games", 12, "--finder", "Ann", "--db", "Ann.db")
    for finder in ("Ann", "Bob", "Cy"):
        hunt(cli, finder)
    for finder in ("Ann", "Bob"):
        hunt(cli, finder, team=None)  # a named run remembers its folder
    assert [games_in(f"{name}.db") for name in ("Ann", "Bob", "Cy")] == [
        {"Ann": 24, "Bob": 12, "Cy": 12}
    ] * 3
    assert "Cy</bdi>" in live_page(Path("Ann.db"))
    assert "at work" not in cli("team", "--db", "Ann.db").out


@posix_only
def test_one_bad_file_costs_only_itself(cli):
    hunt(cli, "Ann")
    (file,) = Path("team").iterdir()
    shutil.copy(file, "team/a (conflicted copy).jsonl")
    hunt(cli, "Ann", batches=2)
    Path("team/b half synced.jsonl").write_bytes(file.read_bytes()[:1500])
    Path("team/c.jsonl").write_bytes(b"\0" * 999)
    Path("team/d.jsonl").write_text('{"run_record": 5}\n')
    Path("team/e.jsonl").touch()
    Path("team/f.jsonl").mkdir()
    os.mkfifo("team/g.jsonl")
    Path("team/h.jsonl").symlink_to("nowhere")
    said = hunt(cli, "Bob").err
    assert games_in("Bob.db") == {"Ann": 24, "Bob": 12}
    assert [name for name in ("b half synced", "c", "d") if f" {name}.jsonl" not in said] == []


def test_a_missing_folder_is_told_once_and_used_when_it_is_back(cli):
    assert hunt(cli, "Ann", team="away").err.count("there is no folder") == 1
    Path("away").mkdir()
    hunt(cli, "Ann", team=None)
    assert len(list(Path("away").iterdir())) == 1


def test_a_folder_that_hangs_holds_up_no_hunt(cli, monkeypatch):
    is_over = Event()
    monkeypatch.setattr(TeamFolder, "changed_files", lambda _: [is_over.wait()][:0])
    monkeypatch.setattr(teammate, "_SECONDS_AT_THE_END", 0.05)
    try:
        hunt(cli, "Ann", batches=5)
        assert games_in("Ann.db") == {"Ann": 60}
    finally:
        is_over.set()


def stopped_once(condition, db):
    """Stops the hunt of `db` from another thread, as soon as the condition holds."""
    seen = []

    def watch():
        deadline = time.monotonic() + 20
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        seen.append(condition())
        with bmn.Catalog(db) as catalog:
            bmn.stop(catalog)

    Thread(target=watch, daemon=True).start()
    return seen


def test_a_record_is_written_at_once_and_each_friend_hears_of_it_once(cli, monkeypatch):
    for db in ("Ann.db", "Bob.db"):
        bmn.Catalog(db).close()
        forget(NESSLER, path=db)
        query(db, "DELETE FROM publication WHERE deal = ?", NESSLER)
    monkeypatch.setattr("bmn.catalog.store.file.publications", list)
    scripted(monkeypatch, *[[]] * 50, [NESSLER])
    seen = stopped_once(
        lambda: any(NESSLER in file.read_text() for file in Path("team").glob("*.jsonl")), "Ann.db"
    )
    cli("hunt", "--strategy", "scripted", "--finder", "Ann", "--team", "team", "--db", "Ann.db")
    assert seen == [True]

    alerts = Path("alerts.jsonl")
    seen = stopped_once(alerts.exists, "Bob.db")
    said = hunt(cli, "Bob", "--on-find", APPEND, batches=10**9).err
    assert (seen, "NEW RECORD in your team, by Ann" in said) == ([True], True)
    cli("hunt", "--name", "record", "--time", "0.1s", "--db", "Bob.db")
    alert = json.loads(alerts.read_text())
    assert (alert["event"], alert["finder"], alert["deal"]) == ("team", "Ann", NESSLER)
