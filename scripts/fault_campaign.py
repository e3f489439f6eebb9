"""Breaks hunts, builds, imports and merges at random moments, and checks that nothing is lost.

    python scripts/fault_campaign.py ROUNDS [--seed S] [--first N] [--processes N]

A round starts one command, and does one thing to it: sends a signal, closes its output, locks its
database or takes that away, or limits the size of its files as a full disk does. It then recovers
as the docs advise, and compares the database and the delivered alerts with those of an unbroken
run. The alerts' receiver refuses the first that it is sent. A round's choices follow from the seed
and its number. Run it on Linux, with the Python that bmn is installed in.
"""

import argparse
import io
import json
import multiprocessing
import os
import resource
import shlex
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import psutil

from bmn import Catalog
from bmn.catalog.store import starter
from bmn.catalog.store.connection import DAMAGED
from bmn.catalog.store.journal import Journal
from bmn.cli.main import main as bmn_main
from bmn.cli.main import run

DB = "results.db"
RECEIVER = "ulimit -f unlimited; ! mkdir refused 2> /dev/null && cat >> alerts.jsonl"
ALERTING = {"hunt": f"--let-sleep --alert-cards 2700 --on-find {shlex.quote(RECEIVER)}"}
SEARCHES = {
    "hunt": "hunt --strategy random --min-cards 1900 --games 2e7 --seed 1 --threads 1 "
    + ALERTING["hunt"],
    "loops": "loops --deck 28:J4Q2 --store-all --seed 1 --threads 1",
}
COMMANDS = {**SEARCHES, "import": "import ../source.jsonl", "merge": "merge ../source.db"}
CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
CONTENTS = (
    "SELECT deal, cards, cycle, batch, parent, ancestors FROM finds ORDER BY deal",
    "SELECT cycle, deals FROM cycles ORDER BY cycle",
    "SELECT strategy, games, best FROM runs ORDER BY run",
)


class LossError(Exception):
    """A round has ended with less than it should."""


class Unbroken(NamedTuple):
    seconds: float
    contents: list[list[Any]]
    alerts: list[tuple[str, str]]

    @property
    def games(self) -> int:
        return sum(run[1] for run in self.contents[-1])


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise LossError(otherwise)


def bmn(command: str) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as notes:
        status = run(shlex.split(command))
    require(status == 0, f"`bmn {command}` exited with {status}: {notes.getvalue()[-300:]}")


def contents(path: str) -> list[list[object]]:
    with closing(sqlite3.connect(f"file:{path}?mode=rw", uri=True)) as connection:
        require(connection.execute("PRAGMA integrity_check").fetchone() == ("ok",), "it is damaged")
        return [connection.execute(sql).fetchall() for sql in CONTENTS]


def delivered() -> list[tuple[str, str]]:
    """Event and deal, as a receiver that drops each repeated id has them."""
    lines = Path("alerts.jsonl").read_text().splitlines() if Path("alerts.jsonl").exists() else []
    alerts = {alert["id"]: alert for alert in map(json.loads, lines)}
    return sorted((alert["event"], alert["deal"]) for alert in alerts.values())


def is_damaged() -> bool:
    with suppress(LossError, sqlite3.Error):
        return contents(DB) is None
    return True


class Victim:
    """A command in a process of its own. A fork spares it the loading of numba."""

    def __init__(self, command: str) -> None:
        reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(reading)
            sys.stdout, sys.stderr = (os.fdopen(os.dup2(writing, number), "w") for number in (1, 2))
            sys.argv[1:] = shlex.split(command)
            try:
                bmn_main()
            except SystemExit as leaving:
                os._exit(int(leaving.code or 0))
            finally:
                os._exit(99)
        os.close(writing)
        self.output = os.fdopen(reading, errors="replace")

    def is_at_work(self) -> bool:
        with suppress(psutil.Error):
            return any(file.path.endswith(DB) for file in psutil.Process(self.pid).open_files())
        return False

    def wait_until_at_work(self) -> None:
        """Until it has opened its database, or ended."""
        without_waiting = os.WEXITED | os.WNOWAIT | os.WNOHANG
        while not (self.is_at_work() or os.waitid(os.P_PID, self.pid, without_waiting)):
            time.sleep(0.002)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """So that it is known how far the command had come when a fault met it."""
        os.kill(self.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        yield
        os.kill(self.pid, signal.SIGCONT)

    def wait(self) -> tuple[int, str]:
        text = "" if self.output.closed else self.output.read()
        self.output.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), text


def hang_up(victim: Victim, _: Random) -> None:
    victim.output.close()
    os.kill(victim.pid, signal.SIGHUP)


def fill_the_disk(victim: Victim, chance: Random) -> None:
    with suppress(ProcessLookupError):
        resource.prlimit(victim.pid, resource.RLIMIT_FSIZE, (chance.randrange(300_000), -1))


def delete(*_: object) -> None:
    for path in Path().glob(f"{DB}*"):
        path.unlink(missing_ok=True)


def holding(statements: str) -> Callable[[Victim, Random], object]:
    """Returns a fault in which another program holds the database for up to two seconds."""

    def hold(victim: Victim, chance: Random) -> None:
        os.kill(victim.pid, signal.SIGCONT)
        with closing(sqlite3.connect(DB, timeout=60)) as connection:
            connection.executescript(statements)
            time.sleep(chance.uniform(0, 2))

    return hold


FAULTS: dict[str, Callable[[Victim, Random], object]] = {
    "signal": lambda victim, chance: os.kill(victim.pid, chance.choice(CAUGHT)),
    "hang-up": hang_up,
    "kill": lambda victim, _: os.kill(victim.pid, signal.SIGKILL),
    "lost output": lambda victim, _: victim.output.close(),
    "full disk": fill_the_disk,
    "locked": holding("BEGIN EXCLUSIVE"),
    "read": holding("BEGIN; SELECT count(*) FROM find"),
    "deleted": delete,
    "renamed": lambda *_: Path(DB).rename("moved.db"),
    "replaced": lambda *_: Path(shutil.copy("../other.db", "new.db")).replace(DB),
    "overwritten": lambda *_: shutil.copy("../other.db", DB),
}
TAKEN_AWAY = ("deleted", "renamed", "replaced", "overwritten")
HARMLESS = ("lost output", "locked", "read")


def recover(name: str) -> None:
    """A damaged or missing file is copied again. A search goes on, and anything else is
    repeated."""
    if is_damaged():
        delete()
        shutil.copy("../other.db", DB)
    has_begun = name in SEARCHES and (contents(DB)[-1] or any(Path().glob("home/journals/*")))
    again = f"{name} --resume --threads 1 {ALERTING.get(name, '')}"
    bmn(again if has_begun else COMMANDS[name])


def is_searching(unbroken: Unbroken) -> bool:
    """Tells whether a search has begun its journal, and has games left to play."""
    runs = filter(None, (journal.latest() for journal in Journal.matching()))
    return any(run.games < unbroken.games for run, _ in runs)


def break_and_compare(name: str, fault: str, chance: Random, unbroken: Unbroken) -> bool:
    """Returns whether the fault came while the command was at work."""
    shutil.copy("../empty.db", DB)
    victim = Victim(COMMANDS[name])
    victim.wait_until_at_work()  # before that, it would rightly start a new database
    time.sleep(chance.uniform(0.02, 0.9) * unbroken.seconds)
    with victim.paused():
        was_open = victim.is_at_work()
        is_midway = was_open and is_searching(unbroken)
        FAULTS[fault](victim, chance)
    status, text = victim.wait()

    require("Traceback" not in text and "BMN_DEBUG" not in text, f"it raised: {text[-500:]}")
    require(status in (0, 1) or fault not in (*HARMLESS, "full disk"), f"it exited with {status}")
    if fault in ("signal", "hang-up", *HARMLESS):
        require(not Path(f"{DB}-journal").exists(), "the file alone is not whole")
    has_mended = fault in TAKEN_AWAY and is_midway and DAMAGED not in text
    if fault in HARMLESS or has_mended:
        require(
            contents(DB) == unbroken.contents, f"it did not see its work through: {text[-300:]}"
        )
    recover(name)
    odd = [set(rows) ^ set(due) for rows, due in zip(contents(DB), unbroken.contents, strict=True)]
    require(not any(odd), f"it differs from the unbroken run: {str(odd)[:300]} {text[-300:]}")
    require(delivered() == unbroken.alerts, "other alerts were delivered")
    bmn("status --check")
    return was_open


def play_round(
    home: Path, seed: int, unbroken: dict[str, Unbroken], number: int
) -> tuple[str, str]:
    """The fault, and "hit", "missed" or what went wrong."""
    chance = Random(f"{seed}:{number}")
    name, fault = chance.choice(list(COMMANDS)), chance.choice(list(FAULTS))
    with tempfile.TemporaryDirectory(dir=home) as folder:
        os.chdir(folder)
        os.environ["BMN_HOME"] = f"{folder}/home"
        try:
            return fault, "hit" if break_and_compare(
                name, fault, chance, unbroken[name]
            ) else "missed"
        except (LossError, sqlite3.Error) as error:
            return fault, f"round {number}, {name}, {fault}: {error}"
        finally:
            os.chdir(home)


def prepare() -> dict[str, Unbroken]:
    """Makes the files that rounds share, and runs each command unbroken."""
    # Every database starts with one game, also one that a hunt makes anew. Rounds are then quick.
    _, first_game = next(starter.starter_rows(mentioning='"status":"finished"'))
    starter.STARTER = only_one = Path("starter.jsonl").absolute()
    only_one.write_text(json.dumps({"find": first_game}))
    for path in ("empty.db", "other.db", "source.db"):
        Catalog(path).close()
    into_source = "--seed 1 --db source.db"
    bmn(f"hunt --strategy random --deck 16:J1Q1K1A1 --min-cards 1 --games 4500 {into_source}")
    bmn("export --db source.db --out source.jsonl")
    results = {}
    for name, command in COMMANDS.items():
        Path(name).mkdir()
        os.chdir(name)
        bmn(f"{command} --db compiled.db")
        shutil.rmtree("refused", ignore_errors=True)
        Path("alerts.jsonl").unlink(missing_ok=True)
        shutil.copy("../empty.db", DB)
        started = time.perf_counter()
        status, text = Victim(command).wait()
        require(status == 0, f"{name} exited with {status} unbroken: {text}")
        results[name] = Unbroken(time.perf_counter() - started, contents(DB), delivered())
        require(bool(results[name].alerts) == (name in ALERTING), f"{name} has the wrong alerts")
        os.chdir("..")
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="to play a failed round again")
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    outcomes = Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        os.environ |= {"BMN_HOME": f"{home}/home", "BMN_DB": DB}
        play = partial(play_round, Path(home), options.seed, prepare())
        with multiprocessing.get_context("fork").Pool(options.processes) as pool:
            for fault, outcome in pool.imap(
                play, range(options.first, options.first + options.rounds)
            ):
                if outcome not in ("hit", "missed"):
                    print(outcome, flush=True)
                    outcome = "failed"
                outcomes[fault, outcome] += 1
    for fault in FAULTS:
        hit, missed = outcomes[fault, "hit"], outcomes[fault, "missed"]
        print(f"{fault}: passed {hit} while at work, and {missed} before or after")
    failed = sum(outcomes[fault, "failed"] for fault in FAULTS)
    print(f"{options.rounds} rounds, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
