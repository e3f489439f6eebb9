"""Every alert reaches its receiver at least once, and none holds up the hunt."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock

import pytest
from known import (
    ANDERSON,
    APPEND,
    APPENDING,
    CASELLA,
    NESSLER,
    Shuffling,
    appending_to,
    forget,
    hunted,
    posix_only,
    python_command,
    query,
    scripted,
)

import bmn
from bmn.catalog.store import connection, writer
from bmn.catalog.store.journal import Journal
from bmn.unattended import sending
from bmn.unattended.command import Command

pytestmark = pytest.mark.usefixtures("few_cycles")

HUNT = ("hunt", "--strategy", "scripted", "--name", "night", "--games", 3, "--alert-cards", 7000)
EVENTS = {"long": ANDERSON, "record": NESSLER, "cycle": CASELLA}


@pytest.fixture(autouse=True)
def three_notable_finds(cli, few_cycles, monkeypatch):
    cli("runs")
    forget(*EVENTS.values())
    scripted(monkeypatch, *([deal] for deal in EVENTS.values()))
    monkeypatch.setattr(sending, "_FIRST_PAUSE", 0.02)
    monkeypatch.setattr(sending, "_SECONDS_WHEN_STOPPING", 0.3)


def received():
    return [json.loads(line) for line in Path("alerts.jsonl").read_text("utf-8").splitlines()]


def events():
    return {alert["event"]: alert["deal"] for alert in received()}


def waiting(cli):
    return cli("status", 1, "--json").row["alerts_waiting"]


def test_on_find_gets_each_notable_find_once_it_is_stored(cli):
    command = python_command(
        "import json, sqlite3",
        "find = json.load(sys.stdin)",
        "print('sent')",
        "sql = 'select count(*) from finds where deal = ?'",
        "(find['stored'],) = sqlite3.connect(find['db']).execute(sql, [find['deal']]).fetchone()",
        "json.dump(find, open(find['event'] + '.json', 'x'))",
    )
    finder = "$(touch spliced); `touch spliced`"
    options = ("--on-find", command, "--finder", finder)
    result = cli(*HUNT, "--games", 6, *options, "--json")
    assert (result.row["alerts_waiting"], result.err.count("--on-find: sent")) == (0, 3)
    assert "failed" not in result.err
    for event, deal in EVENTS.items():
        find = json.loads(Path(f"{event}.json").read_text("utf-8"))
        assert (find["deal"], find["stored"], find["finder"]) == (deal, 1, finder)
    assert not Path("spliced").exists()
    assert cli("import", "record.json", "--db", "elsewhere.db", "--json").row["refused"] == 0
    cli("status", "--check")


def test_a_failing_command_is_tried_again_with_growing_pauses(cli, monkeypatch):
    monkeypatch.setattr(sending, "_SECONDS_WHEN_STOPPING", 30)
    tries, run = [], Command._run
    monkeypatch.setattr(Command, "_run", lambda *both: tries.append(time.monotonic()) or run(*both))
    command = python_command(APPENDING, "sys.exit(5 - len(list(open('alerts.jsonl'))))")
    cli(*HUNT, "--games", 1, "--on-find", command)
    assert [alert["id"] for alert in received()] == [received()[0]["id"]] * 5
    # Windows' clock ticks every 16 ms.
    assert all(b - a >= 0.02 * 2**n - 0.016 for n, (a, b) in enumerate(pairwise(tries)))
    assert waiting(cli) == 0


@pytest.mark.parametrize("again", [["--resume"], ["--name", "night", "--games", 3]])
def test_what_is_waiting_is_told_and_sent_when_a_finished_run_is_run_again(cli, again):
    result = cli(*HUNT, "--on-find", python_command(appending_to("refused.jsonl"), "sys.exit(3)"))
    assert "exit status 3" in result.err
    assert ("3 alerts waiting" in result.err, "3 waiting" in result.out) == (True, True)
    assert "3 alerts waiting" in cli("status", "--check", status=1).out
    assert "3 alerts waiting" in cli("hunt", *again, "--forget-options").err  # so they stay

    assert cli("hunt", *again, "--on-find", APPEND, "--json").row["games"] == 3
    assert (events(), waiting(cli)) == (EVENTS, 0)
    first_tries = Path("refused.jsonl").read_text("utf-8").splitlines()
    assert all(json.dumps(alert) in first_tries for alert in received())
    assert len({alert["id"] for alert in received()}) == 3
    cli("hunt", *again, "--on-find", APPEND)
    assert len(received()) == 3


def test_the_end_waits_for_a_command_that_is_slow(cli):
    slow = python_command("time.sleep(1)", APPENDING)  # longer than it waits for one that fails
    cli(*HUNT, "--on-find", slow)
    assert (events(), waiting(cli)) == (EVENTS, 0)


def test_a_command_that_hangs_holds_up_no_batch(cli, monkeypatch):
    monkeypatch.setattr(sending, "_SECONDS_AT_THE_END", 0.1)
    until_told = python_command(
        "[time.sleep(0.1) for _ in iter(lambda: os.path.exists('go'), True)]"
    )
    try:
        summary = cli(*HUNT, "--on-find", until_told, "--json").row
    finally:
        Path("go").touch()
    assert (summary["finished"], summary["alerts_waiting"]) == (True, 3)


def test_a_command_that_hangs_is_ended_and_tried_again(cli, monkeypatch):
    monkeypatch.setattr("bmn.unattended.command._SECONDS_FOR_ONE", 2)
    monkeypatch.setattr(sending, "_SECONDS_WHEN_STOPPING", 30)
    command = python_command(
        "os.path.exists('tried') or os.mkdir('tried') or time.sleep(100)", APPENDING
    )
    assert "was ended" in cli(*HUNT, "--games", 1, "--on-find", command).err
    assert len(received()) == 1


@posix_only
def test_after_kill_9_the_run_sends_what_was_waiting(cli):
    hunt = ("hunt", "--name", "a", "--strategy", "random", "--alert-cards", "2800")
    command = [sys.executable, "-m", "bmn", *hunt, "--on-find", "kill -9 $PPID"]
    assert subprocess.run(command, capture_output=True, timeout=300).returncode == -9
    ((games,),) = query("results.db", "SELECT games FROM runs")
    assert waiting(cli) > 0
    cli(*hunt, "--games", games, "--on-find", APPEND)
    expected = [deal for deal, cards, *_ in hunted("results.db") if cards >= 2800]
    assert sorted(alert["deal"] for alert in received()) == expected


def test_alerts_do_not_wait_for_a_database_or_a_disk(cli, monkeypatch):
    """With the disk full, neither the journal, the database nor a temporary file can be written."""

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.2)
    scripted(monkeypatch, list(EVENTS.values()))
    with monkeypatch.context() as patch:
        patch.setattr(writer, "store_commits", full)
        patch.setattr(Journal, "append", full)
        patch.setattr(tempfile, "TemporaryFile", full)
        said = cli(*HUNT, "--games", 1, "--on-find", APPEND, status=1).err
    assert (events(), "NEW RECORD" in said, "NEW CYCLE" in said) == (EVENTS, True, True)
    cli(*HUNT, "--on-find", APPEND)
    assert (len(received()), len({alert["id"] for alert in received()})) == (6, 3)


def test_an_alert_that_was_delivered_while_the_database_was_away_is_not_sent_again(
    cli, monkeypatch
):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.2)
    with monkeypatch.context() as patch:
        patch.setattr(writer, "store_commits", Mock(side_effect=bmn.WorkError("it is locked")))
        cli(*HUNT, "--on-find", APPEND, status=1)
    cli(*HUNT)
    assert (len(received()), waiting(cli), len(hunted("results.db"))) == (3, 0, 3)


@posix_only
def test_a_command_has_its_input_before_it_starts(cli, monkeypatch):
    """So that it never reads nothing, whenever bmn is killed."""
    inputs = []

    def start(*_, stdin, **__):
        os.set_blocking(stdin, False)
        inputs.append(json.loads(os.read(stdin, 4096))["deal"])
        return Mock(stdout=io.BytesIO(), wait=lambda _: 0)

    monkeypatch.setattr(subprocess, "Popen", start)
    cli(*HUNT, "--on-find", "anything")
    assert sorted(inputs) == sorted(EVENTS.values())


def test_a_watcher_that_raises_hears_of_the_find_again(catalog):
    heard = []

    class Listener(bmn.Watcher):
        alert_cards = 7000

        def notable(self, game, event):
            heard.append(event)
            if heard == ["long", "record"]:
                raise ConnectionError

    with pytest.raises(ConnectionError):
        bmn.hunt(catalog, bmn.Settings("scripted"), games=3, watcher=Listener())
    assert bmn.resume(catalog, watcher=Listener()).alerts_waiting == 0
    assert heard == ["long", "record", "record", "cycle"]


def test_without_a_receiver_only_a_record_waits_for_one(cli):
    assert "NEW RECORD" in cli(*HUNT).err
    assert waiting(cli) == 1
    cli(*HUNT, "--on-find", APPEND)
    assert (events(), waiting(cli)) == ({"record": NESSLER}, 0)


@pytest.mark.parametrize("command", ["merge", "import"])
def test_a_received_run_brings_no_alert_and_needs_nobody(cli, command):
    cli(*HUNT, "--on-find", "exit 1")
    query("results.db", "UPDATE run SET max_games = NULL")
    cli("export", "--out", "theirs.jsonl")
    shutil.move("results.db", "theirs.db")
    cli("runs")
    forget(*EVENTS.values())
    cli(command, "theirs.db" if command == "merge" else "theirs.jsonl")
    assert cli("status", "--check", "--json").row["alerts_waiting"] == 0
    cli("hunt", "--resume", 1, "--games", 6, "--alert-cards", 1, "--on-find", APPEND)
    assert not os.path.lexists("alerts.jsonl")


def test_a_received_run_that_is_played_here_is_watched_like_our_own(cli):
    hunt = ("hunt", "--strategy", Shuffling.name, "--games", Shuffling.batch)
    cli(*hunt, "--db", "theirs.db")
    cli("merge", "theirs.db")
    cli("hunt", "--resume", 1, "--games", 24, "--alert-cards", 1, "--on-find", APPEND)
    assert len(received()) == 12
    query("results.db", "UPDATE run SET max_games = 36")
    cli("status", "--check", status=1)
