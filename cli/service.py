"""The `service` commands, which keep a named hunt going across logins and failures."""

from __future__ import annotations

import os
import subprocess
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import click

from ..tracking.runs import checked_name
from ..wording.errors import BadInputError
from ..wording.shell import command_line
from .hints import as_typed_here, hint
from .hunt import hunt, settings_among
from .options import db_option, load_plugins, output_options
from .output import Output, labelled
from .signals import on_stopping_signals

if TYPE_CHECKING:
    from ..unattended.service_files import ServiceJob


@click.group()
def service() -> None:
    """Install or remove a service that runs a hunt at each login."""


@service.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[HUNT OPTIONS]")
@click.option(
    "--print", "only_prints", is_flag=True, help="Print the service's file, and install nothing."
)
@db_option
@output_options()
def install(name: str, options: tuple[str, ...], only_prints: bool, db: str, out: Output) -> None:
    """Start `bmn hunt --name NAME` now and at each login, and again whenever it fails.

    \b
    bmn service install record --finder "Your Name" --duty 80
    """
    from ..unattended import services
    from ..unattended.service_files import manager_for

    name = checked_name(name)
    job, urls = _job(name, options, db)
    manager = manager_for(name)
    row = {"name": name, "file": str(manager.file), "text": manager.text(job)}
    if only_prints:
        return out.one(row, row["text"].rstrip())
    services.install(job, urls)
    lines = {
        "started": as_typed_here(command_line("bmn", *job.arguments)),
        "file": manager.file,
        "log": manager.where_its_log_is,
        "to watch": hint("watch"),
        "to remove": as_typed_here(command_line("bmn", "service", "remove", name)),
    }
    return out.one(row, labelled(lines))


@service.command()
@click.argument("name")
@output_options()
def remove(name: str, out: Output) -> None:
    """Stop a hunt's service, and remove it. Its run and its finds stay."""
    from ..unattended import services

    manager = services.remove(name := checked_name(name))
    out.one({"name": name, "file": str(manager.file)}, f"Removed {manager.file}.")


@service.command(hidden=True)
@click.argument("label")
def run(label: str) -> int:
    """Run a service's hunt, and restart it if it fails, but not after bad input or a stop.

    The launchd agent and the Windows task call this. systemd restarts a hunt by itself.
    """
    from ..catalog.home import made_private, settings_folder
    from ..unattended.service_files import SECONDS_BEFORE_A_RESTART, ServiceJob, manager_for

    job_file, status, ending = made_private(settings_folder()) / f"{label}.json", 0, Event()
    while job_file.exists() and not ending.is_set():
        job = ServiceJob.read(job_file)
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


def _job(name: str, options: tuple[str, ...], db: str) -> tuple[ServiceJob, tuple[str, ...]]:
    """Checks `options` as `bmn hunt` does, and returns the job for the service to run and the
    --notify URLs. The URLs are secret, so they are left out of the job's command line."""
    from ..catalog.store.database import Catalog
    from ..search.hunt.start import check_request
    from ..unattended.options import resolved
    from ..unattended.services import job_for

    with hunt.make_context("bmn hunt", [*options, "--db", db]) as context:
        given = context.params
    if given["name"] is not None or given["resume"] is not None:
        raise BadInputError(
            "a service continues the run called NAME: leave out --name and --resume"
        )
    load_plugins(given["plugins"])
    stored = None
    if Path(db).exists():
        with Catalog(db, read_only=True) as catalog:
            stored = catalog.own_run_named(name)
    its = resolved(given, stored, Path(db), lambda _: None)
    how = {one: getattr(its, one) for one in ("duty", "backend", "threads")}
    how["cluster"] = given["cluster"]
    check_request(stored, settings_among(given), given["seed"], given["games"], **how)
    finder = os.environ.get("BMN_FINDER")
    from_the_environment = ["--finder", finder] if finder and finder == given["finder"] else []
    shown = [
        word
        for before, word in zip(["", *options], options, strict=False)
        if "--notify" not in (before, word.partition("=")[0])
    ]
    return job_for(name, db, [*from_the_environment, *shown], given["notify"]), given["notify"]


COMMANDS = (service,)
