"""A hunt on somebody's own PC: its priority, its duty, `stop`, its memory and its service."""

import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from known import APPEND, Shuffling, query

import bmn
from bmn.catalog.store.run_lock import listeners
from bmn.search import duty
from bmn.search.devices import machine
from bmn.unattended import service_files, services

pytestmark = pytest.mark.usefixtures("few_cycles")

HUNT = ("hunt", "--strategy", Shuffling.name, "--name", "night")
AWKWARD = ("--finder", "100% \"Zoë\" $HOME \\ 'x' ; %h", "--on-find", "echo %PATH% <&>\n${x}")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="is of Linux")


@pytest.fixture
def hunting(cli):
    """A hunt in a process of its own, once it has stored a batch."""
    cli("runs")
    command = [sys.executable, "-m", "bmn", "hunt", "--name", "night", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert any(b" best " in line for line in process.stderr)
            yield process
        finally:
            process.kill()


def test_stop_ends_a_hunt_cleanly_and_leaves_nothing_behind(cli, hunting):
    if sys.platform == "linux":
        threads = [int(path.name) for path in Path(f"/proc/{hunting.pid}/task").iterdir()]
        assert {os.getpriority(os.PRIO_PROCESS, thread) for thread in threads} == {19}
    assert cli("stop", "--json").row == {"stopped": [1]}
    assert cli("status", "--json").row["state"] == "stopped"
    summary = json.loads(hunting.communicate(timeout=60)[0])
    assert (hunting.returncode, list(Path().glob("*-run*"))) == (0, [])
    assert query("results.db", "SELECT games FROM runs") == [(summary["games"],)]
    assert "not going on" in cli("stop", "night").out
    assert "no run 'day'" in cli("stop", "day", status=2).err


def share_of_a_new_session(command):
    """Runs a shell command, and gives its session's niceness. The tests' own may have none."""
    script = f"{command} && cat /proc/self/autogroup"
    done = subprocess.run(["sh", "-c", script], stdout=subprocess.PIPE, start_new_session=True)
    return done.stdout.split()[-1:]


@on_linux
def test_a_hunt_lowers_its_sessions_share_unless_others_are_in_it():
    if share_of_a_new_session("echo 7 > /proc/self/autogroup") != [b"7"]:
        pytest.skip("needs Linux's autogroups")
    code = (
        "from bmn.search.devices.machine import lower_every_threads_priority as lower;"
        "lower(); print(open('/proc/self/autogroup').read())"
    )
    python = shlex.join([sys.executable, "-c", code])
    assert share_of_a_new_session(f"exec {python}") == [b"19"]
    assert share_of_a_new_session(python) == [b"0"]


@on_linux
def test_a_hunt_that_starts_beside_another_waits_its_turn_to_lower_its_share(monkeypatch):
    answers = [BlockingIOError, BlockingIOError, None]
    write = Mock(side_effect=answers)
    monkeypatch.setattr("psutil.Process.nice", Mock())
    monkeypatch.setattr(os, "getsid", lambda _: os.getpid())
    monkeypatch.setattr(Path, "write_text", write)
    machine.lower_every_threads_priority()
    assert write.call_count == len(answers)


def test_a_request_that_a_crash_left_stops_no_later_hunt(cli):
    Path("results.db-run1-stop").touch()
    assert cli(*HUNT, "--games", 60, "--json").row["finished"]


@on_linux
@pytest.mark.parametrize(("priority", "lowered"), [(None, True), ("normal", False)])
def test_in_python_only_the_workers_give_way(catalog, monkeypatch, priority, lowered):
    calls = []
    monkeypatch.setattr(os, "setpriority", lambda *arguments: calls.append(arguments[1:]))
    bmn.hunt(catalog, bmn.Settings(Shuffling.name), games=1, priority=priority)
    assert (
        [nice for thread, nice in calls if thread != os.getpid()]
        == [19] * lowered
        == [19] * len(calls)
    )


@pytest.mark.parametrize("percent", [1, 25, 90])
@pytest.mark.parametrize("piece_of_work", [0.003, 0.05, 2])
def test_a_duty_is_the_share_of_time_at_work(monkeypatch, percent, piece_of_work):
    clock = SimpleNamespace(now=1e6, worked=0)
    monkeypatch.setattr(duty, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def wait(seconds):
        clock.now += seconds + 1e-6

    resting, cancelled = duty.Duty(percent), SimpleNamespace(is_set=bool, wait=wait)
    for _ in range(5000):
        resting.rest_if_due(cancelled)
        clock.now, clock.worked = clock.now + piece_of_work, clock.worked + piece_of_work
    assert clock.worked / (clock.now - 1e6) == pytest.approx(percent / 100, rel=0.03)


def test_a_resting_hunt_counts_its_rest_and_stops_at_once(cli, monkeypatch):
    monkeypatch.setattr(duty, "_PERIOD", 0.1)
    monkeypatch.setattr(Shuffling, "search", lambda *_: time.sleep(0.01) or ())
    summary = cli(*HUNT, "--games", 120, "--threads", 1, "--duty", 10, "--json").row
    assert summary["seconds"] > 0.5
    assert "at most 100" in cli(*HUNT, "--duty", 101, status=2).err


def sent():
    return [json.loads(line) for line in Path("alerts.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def remembered(cli, monkeypatch):
    duties, rest = [], duty.Duty.__init__
    monkeypatch.setattr(duty.Duty, "__init__", lambda it, n=100: duties.append(n) or rest(it, n))
    cli(*HUNT, "--games", 12)
    options = ("--finder", "Ann", "--alert-cards", 1, "--duty", 99, "--on-find", APPEND)
    cli(*HUNT, "--games", 24, *options)
    Path("alerts.jsonl").unlink()
    duties.clear()
    return duties


@pytest.mark.parametrize("again", [["--name", "night"], ["--resume"]])
def test_a_name_alone_goes_on_as_before(cli, remembered, again):
    assert "As before: --finder, --on-find" in cli("hunt", *again, "--games", 36).err
    assert ([alert["finder"] for alert in sent()], 99 in remembered) == (["Ann"] * 12, True)
    cli("hunt", *again, "--games", 48, "--duty", 98)
    cli("hunt", *again, "--games", 60)
    assert (len(sent()), max(set(remembered[-3:]) - {100})) == (36, 98)
    cli("hunt", *again, "--games", 72, "--forget-options")
    cli("hunt", *again, "--games", 84)
    assert len(sent()) == 36


def test_an_alert_command_stays_with_its_user_and_its_file(cli, remembered):
    assert b"alerts.jsonl" not in Path("results.db").read_bytes()
    assert "alerts.jsonl" not in cli("export").out
    shutil.copy("results.db", "sent.db")
    on_the_copy = (*HUNT, "--games", 36, "--db", "sent.db")
    assert "Give --on-find or --notify again" in cli(*on_the_copy, status=2).err
    cli(*on_the_copy, "--forget-options", "--finder", "Bob")
    assert not Path("alerts.jsonl").exists()
    cli(*HUNT, "--games", 36)
    assert [alert["finder"] for alert in sent()] == ["Ann"] * 12


def test_a_hunt_keeps_its_options_when_its_folder_is_renamed(cli, remembered):
    Path("elsewhere").mkdir()
    for games, path in ((36, "elsewhere/moved.db"), (48, "results.db")):
        next(Path().rglob("*.db")).rename(path)
        cli(*HUNT, "--games", games, "--db", path)
    assert len(sent()) == 24


def test_a_hunt_whose_receiver_is_not_kept_here_stops_at_its_start(cli, remembered, monkeypatch):
    monkeypatch.setenv("BMN_HOME", "another home")
    monkeypatch.setenv("BMN_DB", "results.db")
    assert "Give --on-find or --notify again" in cli(*HUNT, "--games", 36, status=2).err
    cli(*HUNT, "--games", 36, "--on-find", APPEND, "--alert-cards", 1)
    assert len(sent()) == 12


@pytest.mark.parametrize("name", [[], ["night"]])
def test_stop_ends_a_hunt_that_is_still_starting(cli, name):
    command = [sys.executable, "-m", "bmn", "hunt", "--name", "night"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as hunt:
        try:
            while not listeners(Path("results.db"), None):
                time.sleep(0.01)
            assert "starting has stopped" in cli("stop", *name).out
            assert hunt.wait(60) == 0
        finally:
            hunt.kill()


def test_pause_reaches_a_hunt_that_is_starting_beside_one_that_runs(cli, hunting):
    command = [sys.executable, "-m", "bmn", "hunt", "--name", "day"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as hunt:
        try:
            while not listeners(Path("results.db"), ["day"]):
                time.sleep(0.01)
            assert cli("pause", "--json").row == {"runs": [1, 2]}
        finally:
            hunt.kill()


@pytest.fixture
def system(monkeypatch):
    """Stands in for systemctl, launchctl and schtasks, and notes what they are asked."""
    asked = []
    monkeypatch.setattr(service_files, "_run", lambda *words, **_: asked.append(words))
    monkeypatch.setattr(services, "refuse_the_system", bool)
    monkeypatch.setattr(Path, "home", Path.cwd)
    return asked


def use(monkeypatch, kind):
    for module in (service_files, services):
        monkeypatch.setattr(module, "manager_for", getattr(service_files, kind))


def command_of(name):
    db = str(Path("results.db").absolute())
    return [sys.executable, "-P", "-m", "bmn", "hunt", "--name", name, "--db", db, *AWKWARD]


@pytest.mark.parametrize("kind", ["Systemd", "Launchd", "WindowsTasks"])
def test_a_service_is_installed_and_removed(cli, system, monkeypatch, kind):
    use(monkeypatch, kind)
    shown = cli("service", "install", "../My hunt", *AWKWARD, "--print", "--json").row
    file = Path(shown["file"])
    assert (file.exists(), system) == (False, [])
    assert cli("service", "install", "../My hunt", *AWKWARD, "--json").row == shown
    assert (file.exists(), file.name.startswith("bmn-_my_hunt-")) == (True, True)
    started = len(system)
    cli("service", "remove", "../My hunt")
    assert (file.exists(), len(system) > started > 0) == (False, True)
    assert "no service" in cli("service", "remove", "../My hunt", status=2).err


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_reads_every_word_of_the_unit_as_it_was_given(cli, monkeypatch):
    Path("50% 'of' it").mkdir()
    monkeypatch.chdir("50% 'of' it")
    Path("bmn.service").write_text(cli("service", "install", "a %n", *AWKWARD, "--print").out)
    verify = ["systemd-analyze", "verify", "./bmn.service"]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    monkeypatch.setenv("SYSTEMD_LOG_LEVEL", "debug")
    dump = subprocess.run(verify, capture_output=True, text=True).stdout
    assert f"WorkingDirectory: {Path.cwd()}\n" in dump
    line = dump.partition("Command Line: ")[2].splitlines()[0]
    assert '--name "a %n"' in line
    assert """--finder "100% \\"Zoë\\" \\$HOME \\\\ 'x' ; %h\"""" in line
    assert "Environment: BMN_BACKEND=cpu\n" in dump
    assert "Restart=on-failure" in Path("bmn.service").read_text("utf-8")  # so not after `bmn stop`


def hunts_started_by(cli, monkeypatch, arguments):
    """The hunt fails twice, and then has bad input."""
    calls, statuses = [], iter([1, 1, 2, 1])

    def start(words, env, **_):
        calls.append((words, env["CUDA_VISIBLE_DEVICES"]))
        return SimpleNamespace(wait=statuses.__next__)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(service_files, "SECONDS_BEFORE_A_RESTART", 0)
    cli(*arguments, status=2)
    return calls


def test_launchd_starts_again_only_after_a_failure_and_may_refuse_at_first(
    cli, system, monkeypatch
):
    use(monkeypatch, "Launchd")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    monkeypatch.setattr(time, "sleep", Mock())
    monkeypatch.setattr(service_files, "_run", Mock(side_effect=[None, bmn.WorkError, None]))
    file = cli("service", "install", "a", *AWKWARD, "--json").row["file"]
    agent = plistlib.loads(Path(file).read_bytes())
    assert ("KeepAlive" in agent, agent["ProcessType"]) == (False, "Interactive")
    started = hunts_started_by(cli, monkeypatch, agent["ProgramArguments"][4:])
    assert started == [(command_of("a"), "1")] * 3


def test_a_windows_task_is_this_users_and_starts_again_only_after_a_failure(
    cli, system, monkeypatch
):
    use(monkeypatch, "WindowsTasks")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    task = ElementTree.parse(cli("service", "install", "a", *AWKWARD, "--json").row["file"])
    assert task.findtext(".//{*}RunLevel") == "LeastPrivilege"
    assert [one.tag.partition("}")[2] for one in task.find("{*}Triggers")] == ["LogonTrigger"]
    started = hunts_started_by(cli, monkeypatch, task.findtext(".//{*}Arguments").split()[3:])
    assert started == [(command_of("a"), "1")] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--resume"], "leave out"),
        (["--dutty", 5], "--duty"),
        (["--duty", 0], "at least 1"),
        (["--deck", "nonsense"], "deck"),
        (["--strategy", "luck"], "unknown strategy"),
        (["--strategy", "climb", "--backend", "cuda"], "does not run on"),
        (["--threads", 0], "at least 1"),
        (["--notify", "phone"], "URL of Apprise"),
    ],
)
def test_a_service_with_bad_options_is_not_installed(cli, system, options, cause):
    assert cause in cli("service", "install", "a", *options, status=2).err
    assert system == []


@on_linux
def test_a_service_is_never_roots(cli, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "not run as root" in cli("service", "install", "a", status=2).err


def test_a_service_that_the_system_refuses_leaves_no_file(cli, system, monkeypatch):
    def refuse(*_, **__):
        raise bmn.WorkError("there is no bus")

    file = Path(cli("service", "install", "a", "--print", "--json").row["file"])
    monkeypatch.setattr(service_files, "_run", refuse)
    assert "no bus" in cli("service", "install", "a", status=1).err
    assert not file.exists()
