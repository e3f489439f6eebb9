"""One home, `setup`, news through a server of our own, pauses, and the machine's sleep."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
from known import (
    ANDERSON,
    APPEND,
    CASELLA,
    NESSLER,
    ROOT,
    Shuffling,
    forget,
    hunted,
    posix_only,
    query,
    scripted,
)

import bmn
from bmn.catalog.store.database import Catalog
from bmn.cli import main
from bmn.search.backends.device import CardStaysOut
from bmn.search.hunt import loop
from bmn.unattended import courtesy, notices, sending, service_files, services, settings
from bmn.unattended.watcher import UnattendedWatcher

pytestmark = pytest.mark.usefixtures("few_cycles")

HUNT = ("hunt", "--strategy", Shuffling.name, "--name", "record")
SECRET = "very-secret"


@pytest.fixture
def phone(monkeypatch):
    """A server on this machine that takes Apprise's JSON, unless it `is_down`."""
    its = SimpleNamespace(messages=[], is_down=False)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            its.messages += [] if its.is_down else [f"{body['title']}\n{body['message']}"]
            self.send_response(503 if its.is_down else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(sending, "_SECONDS_WHEN_STOPPING", 0.3)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        its.url = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        yield its
        server.shutdown()


@pytest.fixture
def home(monkeypatch):
    """A home that is not the current folder."""
    monkeypatch.setenv("BMN_HOME", str(folder := Path("home").absolute()))
    return folder


@pytest.fixture
def quick_bench(monkeypatch):
    monkeypatch.setattr("bmn.search.bench._TIMES_AS_LONG_FOR_A_HUNT", 0)


def test_every_folder_has_the_same_default_database(cli, home, monkeypatch):
    cli(*HUNT, "--games", 12)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("status", "--json").row["games"] == 12
    with bmn.Catalog() as catalog:
        assert (catalog.path, len(list(bmn.runs(catalog)))) == (home / "results.db", 1)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("old", ["results.db", "mine.db"])
def test_a_hunt_in_the_current_folder_is_never_started_afresh_unnoticed(cli, home, old):
    cli(*HUNT, "--games", 12, "--db", old, "--on-find", APPEND, "--alert-cards", 1)
    for command in (HUNT, ["status"], ["top"], ["setup"]):
        said = cli(*command, status=2).err
        assert (f"BMN_DB={old}" in said, (home / "results.db").exists()) == (True, False)
    cli(*shlex.split(re.search("`bmn (.*?)`", said)[1]))
    summary = cli(*HUNT, "--games", 24, "--json").row
    assert (summary["run"], summary["added"]) == (1, 12)
    assert len(Path("alerts.jsonl").read_text().splitlines()) == 24


def test_a_name_that_is_only_in_the_current_folder_is_refused_and_a_merged_one_is_named(cli, home):
    cli("hunt", "--strategy", Shuffling.name, "--games", 1)
    cli(*HUNT, "--games", 12, "--db", "results.db")
    cli("status")
    assert "--mine" in cli(*HUNT, "--games", 12, status=2).err
    cli("merge", "results.db")
    assert "`bmn hunt --resume 2` goes on" in cli(*HUNT, "--games", 12).err


def test_the_projects_book_in_a_clone_is_in_nobodys_way(cli, home):
    shutil.copy(ROOT / "results.db", "results.db")
    assert cli("runs", "--json").rows == []


def test_hints_begin_as_bmn_was_started_and_name_the_database(cli, monkeypatch):
    monkeypatch.delenv("BMN_COMMAND")
    monkeypatch.setenv("PATH", "")
    out = cli(
        "hunt", "--strategy", Shuffling.name, "--deck", "8:J2", "--games", 9, "--db", "a b"
    ).out
    error = cli("status", 7, "--db", "a b", status=2).err
    for hint in (re.search("to list +(.*)", out)[1], re.search("`(.*)`", error)[1]):
        assert re.search("8:J2|run 1", subprocess.check_output(hint, shell=True, text=True))
    monkeypatch.setenv("BMN_COMMAND", "python3 run.py")
    cli("top")
    assert "`python3 run.py runs`" in cli("status", 7, status=2).err


def test_help_lists_every_command_once_and_setup_first(cli):
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert (listed[0], sorted(listed)) == ("setup", sorted(main.bmn.commands))


def test_top_ends_with_the_users_own_best(cli, catalog):
    assert "Your best" not in cli("top").out
    best = bmn.play(cli(*HUNT, "--games", 12, "--json").row["best"]["deal"])
    assert (
        f"number {catalog.rank(best)}, with {best.cards} cards" in cli("top").out.split("\n\n")[-1]
    )


def test_setup_asks_tests_and_keeps_the_answers_for_every_hunt(
    cli, phone, quick_bench, monkeypatch
):
    answers = iter(["Zoë", phone.url, '"our team"'])
    monkeypatch.setattr(sys, "stdin", Mock(isatty=lambda: True))
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(answers))
    monkeypatch.setattr("click.confirm", lambda *_, **__: False)
    result = cli("setup", "--no-start", "--pause-for", "game.exe")
    assert ("should take about" in result.out, len(phone.messages)) == (True, 1)
    assert os.name == "nt" or stat.S_IMODE(settings.settings_file().stat().st_mode) == 0o600
    edited = settings.settings_file().read_text("utf-8").replace("Zoë", "Zoé")
    settings.settings_file().write_text(edited, "utf-8-sig", newline="\r\n")  # as Notepad saves it
    cli(*HUNT, "--games", 1, "--alert-cards", 1)
    assert (len(phone.messages), query("results.db", "SELECT finder FROM runs")) == (2, [("Zoé",)])
    assert len(list(Path("our team").glob("run-*.jsonl"))) == 1
    settings.settings_file().write_text("notfy = []")
    assert "unknown field `notfy`" in cli(*HUNT, status=2).err


def test_setup_starts_the_hunt_without_a_terminal(cli, quick_bench):
    try:
        assert cli("setup", "--finder", "Ann", "--json").row["started"]
        assert cli("status", "record", "--json").row["state"] == "running"
    finally:
        assert cli("stop", "--json").row == {"stopped": [1]}
    assert query("results.db", "SELECT finder FROM runs") == [("Ann",)]


def test_setup_starts_nothing_if_its_test_fails(cli, phone):
    phone.is_down = True
    said = cli("setup", "--finder", "Ann", "--notify", phone.url, status=1).err
    assert (SECRET in said, settings.load().finder, Path("results.db").exists()) == (
        False,
        "Ann",
        False,
    )


def test_setup_installs_and_removes_the_service(cli, quick_bench, monkeypatch):
    monkeypatch.setattr(service_files, "_run", Mock())
    monkeypatch.setattr(services, "refuse_the_system", bool)
    monkeypatch.setattr(Path, "home", Path.cwd)
    file = service_files.manager_for("record").file
    cli("setup", "--service", "--no-start")
    assert file.exists()
    cli("setup", "--no-service", "--no-start")
    assert not file.exists()


def test_news_is_plain_and_its_url_stays_secret(cli, phone, monkeypatch):
    cli("runs")
    forget(NESSLER, CASELLA, ANDERSON)
    scripted(monkeypatch, [ANDERSON], [NESSLER], [CASELLA])
    hunt = ("hunt", "--strategy", "scripted", "--name", "a", "--games", 3, "--alert-cards", 7000)
    phone.is_down = True
    shown = [cli(*hunt, "--notify", phone.url, "--on-find", APPEND), cli(*hunt)]
    phone.is_down = False
    shown += [cli(*hunt), cli("export"), cli("report", "--out", "-"), cli("status", "--check")]
    shown.append(cli("service", "install", "b", "--notify", phone.url, "--print"))
    assert sorted(one.splitlines()[-1] for one in phone.messages) == sorted(
        [ANDERSON, NESSLER, CASELLA]
    )
    assert any(one.startswith("bmn: NEW RECORD: 8344 cards") for one in phone.messages)
    assert (
        len(Path("alerts.jsonl").read_text().splitlines()) == 3
    )  # though the phone was down twice
    assert not any(Path.cwd().name in one for one in phone.messages)
    assert not any(SECRET in result.out + result.err for result in shown)
    kept = [
        path
        for path in Path().rglob("*")
        if path.is_file() and SECRET.encode() in path.read_bytes()
    ]
    assert [path.name[:5] for path in kept] == ["hunt-"]


def test_a_personal_best_is_news_after_the_first_hour(cli, phone, monkeypatch):
    options = ("--seed", 1, "--notify", phone.url, "--on-find", APPEND, "--json")
    first = cli(*HUNT, "--games", 24, *options).row["best"]
    assert phone.messages == []
    monkeypatch.setattr(loop, "_SECONDS_BEFORE_A_BEST_IS_NEWS", 0)
    last = cli(*HUNT, "--games", 600, *options).row["best"]
    lengths = [int(re.match(r"bmn: Your best yet: (\d+)", one)[1]) for one in phone.messages]
    assert (min(lengths) > first["cards"], max(lengths)) == (True, last["cards"])
    assert not Path("alerts.jsonl").exists()


def test_an_error_is_told_once_even_if_the_phone_is_down_at_the_time(cli, phone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Shuffling, "search", Mock(side_effect=bmn.WorkError("/a/path is full")))
        for phone.is_down in (True, False, False):
            cli(*HUNT, "--notify", phone.url, status=1)
    (message,) = phone.messages
    assert ("ended with an error" in message, "/a/path" in message) == (True, False)


def test_a_card_that_stays_out_and_a_week_of_hunting_are_news(cli, phone, monkeypatch):
    ready = UnattendedWatcher.ready
    monkeypatch.setattr(
        UnattendedWatcher, "ready", lambda it: it.news(CardStaysOut("out")) or ready(it)
    )
    for days, games in ((0, 12), (6, 24), (7.5, 36)):
        monkeypatch.setattr(notices, "time", SimpleNamespace(time=lambda d=days: 2e9 + d * 86_400))
        cli(*HUNT, "--games", games, "--notify", phone.url)
    titles = sorted(one.splitlines()[0] for one in phone.messages)
    assert titles == ["bmn: A card is out"] * 2 + ["bmn: The weekly note"]


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_pause_rests_a_hunt_which_then_goes_on_with_the_finds_of_an_unbroken_one(cli):
    def state():
        return cli("status", "--json").row["state"]

    def hunt():
        with Catalog() as its:
            bmn.hunt(its, bmn.Settings(Shuffling.name), seed=1, stop=stop)

    stop, thread = Event(), Thread(target=hunt)
    cli("runs")
    thread.start()
    try:
        wait_until(lambda: cli("pause", "--json").row["runs"])
        wait_until(lambda: state() == "paused")
        assert "paused on request" in cli("status", "--check").out
        ((games,),) = query("results.db", "SELECT games FROM runs")
        cli("pause", "0.3s")
        wait_until(lambda: query("results.db", "SELECT games FROM runs") > [(games,)])
        assert state() == "running"
    finally:
        stop.set()
        thread.join()
    ((games,),) = query("results.db", "SELECT games FROM runs")
    cli(*HUNT, "--seed", 1, "--games", games, "--db", "whole.db")
    assert hunted("results.db") == hunted("whole.db")


@posix_only
def test_a_program_frees_the_card_and_the_machine_may_sleep_meanwhile(cli, plug_in, monkeypatch):
    from stand_in import FAST, SmallBreed

    card, events, games = plug_in(FAST), [], []

    def advanced(watcher, run):
        if not games:
            games.append(subprocess.Popen([shutil.copy(shutil.which("sleep"), "./A Game"), "60"]))
        elif len(card.processes()) == 2:
            watcher.stop.set()

    def release(_):
        events.append(psutil.pid_exists(card.processes()[0]))
        games[0].kill()

    monkeypatch.setattr(UnattendedWatcher, "advanced", advanced)
    monkeypatch.setattr(courtesy.Wakefulness, "hold", lambda _: events.append("awake"))
    monkeypatch.setattr(courtesy.Wakefulness, "release", release)
    options = (
        "--strategy",
        SmallBreed.name,
        "--backend",
        "cuda",
        "--pause-for",
        r"C:\x\a game.EXE",
    )
    assert "Paused while A Game runs" in cli("hunt", *options).err
    games[0].wait()
    assert events == ["awake", False, "awake", False]


def test_a_laptop_pauses_on_battery_unless_told_not_to(cli, monkeypatch):
    monkeypatch.setattr(courtesy, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(courtesy, "is_on_battery", Mock(side_effect=[True] * 3 + [False] * 999))
    assert "Paused" not in cli(*HUNT, "--games", 12, "--on-battery").err
    result = cli(*HUNT, "--games", 24, "--forget-options", "--json")
    assert ("Paused on battery" in result.err, result.row["games"]) == (True, 24)


def test_a_program_whose_name_cannot_be_read_is_passed_over(monkeypatch):
    hidden, game = Mock(), Mock()
    hidden.name.side_effect, game.name.return_value = OSError("Invalid parameter"), "Game.exe"
    monkeypatch.setattr(psutil, "process_iter", lambda: [hidden, game])
    assert courtesy.Lookout(["game"], False).reason_to_pause() == "while Game.exe runs"


def test_a_machine_that_cannot_be_kept_awake_says_so_once(cli, monkeypatch):
    monkeypatch.delenv("WAKEPY_FAKE_SUCCESS")
    monkeypatch.setenv("WAKEPY_FORCE_FAILURE", "yes")
    monkeypatch.setattr(courtesy, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(courtesy, "is_on_battery", Mock(side_effect=[True] + [False] * 999))
    assert cli(*HUNT, "--games", 12).err.count("cannot keep this machine awake") == 1
    assert "awake" not in cli(*HUNT, "--games", 24, "--let-sleep").err
