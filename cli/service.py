"""The `service` commands, which keep a named hunt going across logins and failures."""

from __future__ import annotations

import getpass
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import click

from ..engine.errors import BadInputError, WorkError, quoted
from ..engine.runs import checked_name
from ..engine.shell import command_line
from .hunt import hunt
from .options import db_option, output_options
from .output import Output, labelled
from .signals import on_stopping_signals

if TYPE_CHECKING:
    from .service_files import Job, Manager

# A service starts without the shell's variables. These choose its cards, and find its commands.
_KEPT_VARIABLES = (
    r"PATH|LD_LIBRARY_PATH|BMN_(BACKEND|KERNEL|HOME)|\w+_VISIBLE_DEVICES|RUSTICL_ENABLE"
)


@click.group()
def service() -> None:
    """Run a named hunt at each login, as this user."""


@service.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[HUNT OPTIONS]")
@click.option("--print", "only_prints", is_flag=True, help="Show the file, and install nothing.")
@db_option
@output_options()
def install(name: str, options: tuple[str, ...], only_prints: bool, db: str, out: Output) -> None:
    """Start `bmn hunt --name NAME` now and at each login, and again whenever it fails.

    \b
    bmn service install record --finder "Your Name" --duty 80
    """
    from .service_files import manager_for

    name = checked_name(name)
    manager, job = manager_for(name), _job(name, options, db)
    row = {"name": name, "file": str(manager.file), "text": manager.text(job)}
    if only_prints:
        return out.one(row, row["text"].rstrip())
    if _is_the_system():
        raise BadInputError("a hunt must not run as root or SYSTEM: install it as your own user")
    _stop_its_hunt(manager, name)
    manager.write(job)
    manager.job_file.write_text(json.dumps(job._asdict()), encoding="utf-8")
    try:
        manager.start()
    except WorkError:
        _delete(manager)
        raise
    lines = {
        "started": command_line("bmn", *job.arguments),
        "file": manager.file,
        "log": manager.where_its_log_is,
        "to watch": command_line("bmn", "status", "--db", job.db),
        "to remove": command_line("bmn", "service", "remove", name),
    }
    return out.one(row, labelled(lines))


@service.command()
@click.argument("name")
@output_options()
def remove(name: str, out: Output) -> None:
    """Stop a hunt's service, and remove it. Its run and its finds stay."""
    from .service_files import manager_for

    manager = manager_for(name := checked_name(name))
    if not manager.file.exists():
        raise BadInputError(f"there is no service for the hunt {quoted(name)}")
    _stop_its_hunt(manager, name)
    manager.withdraw()
    _delete(manager)
    out.one({"name": name, "file": str(manager.file)}, f"Removed {manager.file}.")


@service.command(hidden=True)
@click.argument("label")
def run(label: str) -> int:
    """Does for launchd and for a Windows task what systemd does itself: it starts the hunt again
    after a failure, but not after bad input or a stop."""
    from ..catalog.home import made_private, settings_folder
    from .service_files import SECONDS_BEFORE_A_RESTART, Job, manager_for

    job_file, status, ending = made_private(settings_folder()) / f"{label}.json", 0, Event()
    while job_file.exists() and not ending.is_set():
        job = Job.read(job_file)
        python, *arguments = job.command
        with Path(manager_for(job.name).where_its_log_is).open("ab") as log:
            hunt = subprocess.Popen(
                [python.replace("pythonw.exe", "python.exe"), *arguments],
                cwd=job.folder,
                env=os.environ | job.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        with on_stopping_signals(partial(_pass_the_stop_on, hunt, ending)):
            if (status := hunt.wait()) in (0, 2):  # it was stopped, or its input is bad
                break
            ending.wait(SECONDS_BEFORE_A_RESTART)
    return status


def _pass_the_stop_on(hunt: subprocess.Popen[bytes], ending: Event, *_: object) -> None:
    ending.set()
    hunt.terminate()


def _job(name: str, options: tuple[str, ...], db: str) -> Job:
    """Checks the options as `hunt` does, and writes out what came from the environment."""
    from ..search.duty import Duty
    from .service_files import Job

    with hunt.make_context("bmn hunt", list(options)) as context:
        given = context.params
    if given["name"] is not None or given["resume"] is not None:
        raise BadInputError("a service goes on by its NAME: leave out --name and --resume")
    Duty(100 if given["duty"] is None else given["duty"])
    finder = os.environ.get("BMN_FINDER")
    from_the_environment = ["--finder", finder] if finder and finder == given["finder"] else []
    path = str(Path(db).absolute())
    arguments = ["hunt", "--name", name, "--db", path, *from_the_environment, *options]
    kept = {name: it for name, it in os.environ.items() if re.fullmatch(_KEPT_VARIABLES, name)}
    return Job(arguments, str(Path.cwd()), path, kept)


def _is_the_system() -> bool:
    if sys.platform == "win32":
        return getpass.getuser().upper() == "SYSTEM" or getpass.getuser().endswith("$")
    return os.geteuid() == 0


def _stop_its_hunt(manager: Manager, name: str) -> None:
    """Lets an earlier service of this name save and end, which Windows would not."""
    from ..catalog.stopping import stop_hunts
    from .service_files import Job

    with suppress(FileNotFoundError, BadInputError):  # it has never run
        stop_hunts(Job.read(manager.job_file).db, name)


def _delete(manager: Manager) -> None:
    for file in (manager.file, manager.job_file):
        file.unlink(missing_ok=True)


COMMANDS = (service,)
