"""Real processes: signals, a shared database, and the installed package."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import time
from contextlib import contextmanager

import pytest
from known import ROOT, hunted, posix_only, query

import bmn
from bmn.cli.signals import on_stopping_signals

HUNT = ("hunt", "--json", "--threads", "1", "--seed", "9", "--min-cards", "3000")


@pytest.fixture
def start():
    """The database is made here, where its first rows have been replayed already."""
    bmn.Catalog().close()
    started = []

    def launch(*arguments):
        command = [sys.executable, "-m", "bmn", *map(str, arguments)]
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


def wait_for_a_batch(process):
    assert any(" best " in line for line in process.stderr)


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_hunt_and_saves(start, number):
    process = start(*HUNT)
    wait_for_a_batch(process)
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    summary = json.loads(out)
    assert (process.returncode, "Traceback" in err) == (0, False)
    assert query("results.db", "SELECT games, best FROM runs") == [
        (summary["games"], summary["best"]["deal"])
    ]


@contextmanager
def hangups(action):
    previous = signal.signal(signal.SIGHUP, action)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, previous)


@posix_only
def test_under_nohup_a_hangup_stops_nothing():
    heard = []
    with hangups(signal.SIG_IGN), on_stopping_signals(lambda number, _: heard.append(number)):
        signal.raise_signal(signal.SIGHUP)
        signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT]


def test_ctrl_c_in_a_finalizer_still_stops_the_command(cli, monkeypatch):
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    def slow(*_):
        Interrupted()
        for _ in range(1000):
            time.sleep(0.01)

    monkeypatch.setattr("bmn.cli.status._look", slow)
    assert cli("status", status=1).err.split() == ["Stopped."]


@posix_only
def test_closing_the_terminal_leaves_everything_in_the_file_alone(catalog):
    terminal, line = os.openpty()
    with hangups(signal.SIG_DFL):  # even if the tests run under nohup
        process = subprocess.Popen([sys.executable, "-m", "bmn", *HUNT], stdout=line, stderr=line)
    try:
        os.close(line)
        shown = b""
        while b"cards and" not in shown:
            shown += os.read(terminal, 1000)
        os.close(terminal)
        games = catalog.load_run(1).games
        while catalog.load_run(1).games < games + 2 * (1 << 22):  # it goes on without a terminal
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGHUP)
        assert process.wait(timeout=60) == 1  # its summary could not be printed
    finally:
        process.kill()
    subprocess.run(["cp", "results.db", "copy.db"], check=True)
    assert hunted("copy.db") == hunted("results.db") != []


@pytest.mark.skipif(sys.platform != "linux", reason="is of Linux")
def test_a_few_rounds_of_the_fault_campaign():
    command = [sys.executable, ROOT / "scripts" / "fault_campaign.py", "4", "--processes", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["4 rounds, 0 failed"]), done


def test_after_kill_9_resume_gives_the_finds_of_an_unbroken_run(start, cli):
    process = start(*HUNT)  # without an end, so that it is at work whenever the kill comes
    wait_for_a_batch(process)
    process.kill()
    process.wait()
    assert query("results.db", "PRAGMA integrity_check") == [("ok",)]
    ((played,),) = query("results.db", "SELECT games FROM runs")
    games = played + 5_000_000
    assert cli("hunt", "--resume", "--games", games, "--json").row["games"] == games
    cli(*HUNT, "--games", games, "--db", "whole.db")
    assert hunted("results.db") == hunted("whole.db") != []


def test_two_hunts_share_a_new_database(start):
    hunts = [
        start(
            "hunt",
            "--games",
            "5e6",
            "--min-cards",
            2800,
            "--threads",
            1,
            "--json",
            "--db",
            "new.db",
        )
        for _ in range(2)
    ]
    summaries = [json.loads(process.communicate(timeout=120)[0]) for process in hunts]
    stored = query("new.db", "SELECT run, finds FROM runs ORDER BY run")
    assert stored == sorted((summary["run"], summary["added"]) for summary in summaries)
    assert [run for run, _ in stored] == [1, 2]


def test_a_closed_pipe_is_no_traceback(start):
    process = start(
        "sql",
        "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n",
        "--csv",
    )
    assert process.stdout.readline().strip() == "i"
    process.stdout.close()
    process.stdout = None
    process.wait(timeout=60)
    assert "Error" not in process.stderr.read()


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_the_installed_package_works_beside_a_users_own_modules(tmp_path, source):
    """The new environment borrows this one's dependencies, but not its bmn."""
    pytest.importorskip("build")
    copy, home = tmp_path / "checkout", tmp_path / "home"
    shutil.copytree(
        ROOT,
        copy,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "*.db*"),
        copy_function=shutil.copyfile,
    )
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy],
            check=True,
            capture_output=True,
        )
        (requirement,), (sdist,) = tmp_path.glob("*.whl"), tmp_path.glob("*.tar.gz")
        with tarfile.open(sdist) as archive:
            in_sdist = {name.partition("/")[2] for name in archive.getnames()}
        assert {path.relative_to(copy).as_posix() for path in copy.glob("tests/**/*")} <= in_sdist
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"],
        ):
            subprocess.run(["git", *step], cwd=copy, check=True, capture_output=True)
        requirement = f"git+{copy.as_uri()}"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        tmp_path / "site",
        requirement,
    ]
    subprocess.run(install, check=True, capture_output=True)
    shipped = {
        path.relative_to(tmp_path / "site" / "bmn")
        for path in (tmp_path / "site" / "bmn").rglob("*")
    }
    for folder in (
        "catalog",
        "cli",
        "engine",
        "plots",
        "search",
        "tracking",
        "unattended",
        "wording",
    ):
        assert {path.relative_to(copy) for path in (copy / folder).rglob("*")} <= shipped
    shutil.rmtree(copy)

    home.mkdir()
    for name in ("search", "engine", "catalog", "cli", "plots"):
        (home / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    command = ["report"] if source == "wheel" else ["stats", "--games", "100"]
    done = subprocess.run(
        [sys.executable, "-S", "-m", "bmn", *command, "--json"],
        cwd=home,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=True,
    )
    if source == "git":
        assert "Compiling" in done.stderr
        assert json.loads(done.stdout)["mean_cards"] > 100
    else:
        assert "Nessler" in (home / "report.html").read_text(encoding="utf-8")
