"""Installs, removes and starts the hunts that run without a terminal."""

import getpass
import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..catalog.home import data_folder, made_private
from ..catalog.stopping import stop_hunts
from ..wording.errors import BadInputError, WorkError
from ..wording.quoting import quoted
from .service_files import Manager, ServiceJob, manager_for
from .settings import write_private

# A service starts without the shell's variables. It keeps these, to find GPUs and programs.
_KEPT = (
    r"PATH|LD_LIBRARY_PATH|XDG_(DATA|CONFIG)_HOME|BMN_(BACKEND|KERNEL|HOME)"
    r"|\w+_VISIBLE_DEVICES|RUSTICL_ENABLE"
)


def _urls_file(manager: Manager) -> Path:
    return manager.job_file.with_suffix(".urls")


def job_for(
    name: str, db: str, options: Sequence[str] = (), urls: Sequence[str] = ()
) -> ServiceJob:
    """Returns the command line and environment with which a service runs the named hunt. The secret
    --notify `urls` are passed by file, since other users can see a command line."""
    path = str(Path(db).absolute())
    secrets = ["--notify-file", str(_urls_file(manager_for(name)))] if urls else []
    kept = {variable: it for variable, it in os.environ.items() if re.fullmatch(_KEPT, variable)}
    return ServiceJob(
        ["hunt", "--name", name, "--db", path, *options, *secrets], str(Path.cwd()), path, kept
    )


def refuse_the_system() -> None:
    """Raises if the current user is root or Windows' SYSTEM account."""
    if sys.platform == "win32":
        is_the_system = getpass.getuser().upper() == "SYSTEM" or getpass.getuser().endswith("$")
    else:
        is_the_system = os.geteuid() == 0
    if is_the_system:
        raise BadInputError("a service must not run as root or SYSTEM: install it as your own user")


def install(job: ServiceJob, urls: Sequence[str] = (), starts_now: bool = True) -> None:
    refuse_the_system()
    manager = manager_for(job.name)
    if starts_now:
        _stop_its_hunt(manager, job.name)
    manager.write(job)
    write_private(manager.job_file, json.dumps(job._asdict()).encode())
    write_private(_urls_file(manager), "\n".join(urls).encode())
    try:
        manager.register()
        if starts_now:
            manager.start()
    except WorkError:
        _delete(manager)
        raise


def remove(name: str) -> Manager:
    manager = manager_for(name)
    if not manager.file.exists():
        raise BadInputError(f"there is no service for the hunt {quoted(name)}")
    _stop_its_hunt(manager, name)
    manager.withdraw()
    _delete(manager)
    return manager


def _stop_its_hunt(manager: Manager, name: str) -> None:
    """Asks the service's running hunt to save and end, since Windows would just kill it."""
    with suppress(FileNotFoundError, BadInputError):  # it has never run
        stop_hunts(ServiceJob.read(manager.job_file).db, name)


def _delete(manager: Manager) -> None:
    for file in (manager.file, manager.job_file, _urls_file(manager)):
        file.unlink(missing_ok=True)


def start_in_the_background(job: ServiceJob) -> tuple[subprocess.Popen[bytes], Path]:
    """Starts a hunt that outlives this process and its terminal. Returns its process and log."""
    log, flags = made_private(data_folder()) / f"{manager_for(job.name).label}.log", 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with log.open("ab") as file:
        hunt = subprocess.Popen(
            job.command,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
            creationflags=flags,
        )
    return hunt, log
