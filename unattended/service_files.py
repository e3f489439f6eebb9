"""Writes and installs what starts a hunt at each login: a systemd user unit, a launchd agent, or a
Windows task. Each runs as this user, and starts the hunt again only if it has failed."""

from __future__ import annotations

import getpass
import json
import os
import plistlib
import re
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from ..catalog.home import made_private, settings_folder
from ..engine.game import short_id
from ..wording.errors import BadInputError, WorkError
from ..wording.shell import command_line

SECONDS_BEFORE_A_RESTART = 60
_SECONDS_TO_STOP = 30  # before launchd kills a hunt
_TRIES_TO_BOOTSTRAP = 10


class ServiceJob(NamedTuple):
    """The hunt that a service runs: its command line, working folder, database and environment."""

    arguments: list[str]  # of `bmn`
    folder: str
    db: str
    environment: dict[str, str]  # variables copied from the shell that installed it

    @property
    def command(self) -> list[str]:
        return [sys.executable, "-P", "-m", "bmn", *self.arguments]

    @property
    def name(self) -> str:
        return self.arguments[self.arguments.index("--name") + 1]

    @staticmethod
    def read(file: Path) -> ServiceJob:
        return ServiceJob(**{"environment": {}, **json.loads(file.read_bytes())})


class Manager(ABC):
    """Manages one hunt's service on one operating system. `label` names the service and its files.
    It is made from the hunt's name, using only characters that are safe in a file name."""

    def __init__(self, name: str) -> None:
        plain = re.sub("[^a-z0-9]+", "_", name.lower())[:40]
        self.label = f"bmn-{plain}" if plain == name else short_id(f"bmn-{plain}", name)

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @property
    @abstractmethod
    def where_its_log_is(self) -> str: ...

    @abstractmethod
    def text(self, job: ServiceJob) -> str: ...

    @abstractmethod
    def register(self) -> None:
        """Makes the hunt start at each login, in place of any earlier service of this name."""

    @abstractmethod
    def start(self) -> None:
        """Starts the service now."""

    @abstractmethod
    def withdraw(self) -> None:
        """Stops the service, and unregisters it."""

    @property
    def job_file(self) -> Path:
        return made_private(settings_folder()) / f"{self.label}.json"

    def write(self, job: ServiceJob) -> None:
        """Writes the service's file. Only this user may read it, since it may hold an --on-find
        command with a secret in it."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.touch(mode=0o600)
        self.file.write_text(self.text(job), encoding="utf-8")


def _run(*command: object, may_fail: bool = False) -> None:
    words = list(map(str, command))
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise WorkError(f"{words[0]} cannot be run: {error.strerror}") from error
    if done.returncode and not may_fail:
        raise WorkError(f"`{command_line(*words)}` failed: {(done.stderr or done.stdout).strip()}")


class Systemd(Manager):
    @property
    def file(self) -> Path:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return settings / "systemd" / "user" / f"{self.label}.service"

    @property
    def where_its_log_is(self) -> str:
        return f"journalctl --user -u {self.label}"

    def text(self, job: ServiceJob) -> str:
        """Returns the unit file. The colon in ExecStart stops systemd from expanding `$`. Python is
        started through `nice -n 0`, which changes nothing, because systemd refuses some characters
        in a program's path that it allows in an argument."""
        if not job.folder.isprintable() or job.folder.endswith((" ", "\\")):
            raise BadInputError("systemd cannot name this folder: install from another")
        return f"""[Unit]
Description=Hunt for long games of Beggar-My-Neighbour

[Service]
WorkingDirectory={job.folder.replace("%", "%%")}
Environment={" ".join(self._quoted(f"{name}={it}") for name, it in job.environment.items())}
ExecStart=:nice -n 0 {" ".join(map(self._quoted, job.command))}
Restart=on-failure
RestartSec={SECONDS_BEFORE_A_RESTART}
# Status 2 is bad input, which another try will not mend.
RestartPreventExitStatus=2
# The hunt gets the signal alone, so that it can finish its alerts.
KillMode=mixed

[Install]
WantedBy=default.target
"""

    @staticmethod
    def _quoted(word: str) -> str:
        escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\x{ord(match[0]):02x}", word)
        return f'"{escaped.replace("%", "%%")}"'

    def register(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.file.name)

    def start(self) -> None:
        _run("systemctl", "--user", "restart", self.file.name)

    def withdraw(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)


class Launchd(Manager):
    """A launchd agent. It runs `bmn service run`, which restarts the hunt after a failure,
    unless its options are invalid. launchd's own restarts would try those again for ever."""

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.label}.plist"

    @property
    def where_its_log_is(self) -> str:
        return str(Path.home() / "Library" / "Logs" / f"{self.label}.log")

    def text(self, job: ServiceJob) -> str:
        agent = {
            "Label": self.label,
            "ProgramArguments": [sys.executable, "-P", "-m", "bmn", "service", "run", self.label],
            "ProcessType": "Interactive",  # any other is throttled; a hunt gives way by itself
            "ExitTimeOut": _SECONDS_TO_STOP,
            "WorkingDirectory": job.folder,
            "RunAtLoad": True,
            "StandardOutPath": self.where_its_log_is,
            "StandardErrorPath": self.where_its_log_is,
        }
        try:
            return plistlib.dumps(agent).decode()
        except ValueError as error:
            raise BadInputError(f"launchd cannot name this folder: {error}") from error

    @property
    def _domain(self) -> str:
        return f"gui/{Path.home().stat().st_uid}"

    def register(self) -> None:
        """Only makes the log's folder, since launchd finds the agent's file at the next login."""
        Path(self.where_its_log_is).parent.mkdir(parents=True, exist_ok=True)

    def start(self) -> None:
        """Restarts the service. It retries, since launchd refuses while the old one is ending."""
        self.withdraw()
        for _ in range(_TRIES_TO_BOOTSTRAP - 1):
            with suppress(WorkError):
                return _run("launchctl", "bootstrap", self._domain, self.file)
            time.sleep(1)
        return _run("launchctl", "bootstrap", self._domain, self.file)

    def withdraw(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self.label}", may_fail=True)


class WindowsTasks(Manager):
    """A scheduled task. It runs `bmn service run`, which reads the job from a file, because a task
    cannot itself hold a `%`, keep a log, or restart on failure."""

    @property
    def file(self) -> Path:
        return made_private(settings_folder()) / f"{self.label}.xml"

    @property
    def where_its_log_is(self) -> str:
        return str(self.file.with_suffix(".log"))

    def text(self, job: ServiceJob) -> str:
        python = str(Path(sys.executable).with_name("pythonw.exe"))  # which opens no window
        if "%" in python:
            raise BadInputError(f"a Windows task cannot run {python}, which has a % in its path")
        domain = os.environ.get("USERDOMAIN")
        user = escape(f"{domain}\\{getpass.getuser()}" if domain else getpass.getuser())
        description = escape(command_line("bmn", *job.arguments))
        return f"""<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{description}</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>StopExisting</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{escape(python)}</Command>
      <Arguments>-P -m bmn service run {self.label}</Arguments>
    </Exec>
  </Actions>
</Task>
"""

    def write(self, job: ServiceJob) -> None:
        self.file.write_text(self.text(job), encoding="utf-16")

    def register(self) -> None:
        _run("schtasks", "/Create", "/F", "/TN", self.label, "/XML", self.file)

    def start(self) -> None:
        _run("schtasks", "/Run", "/TN", self.label)

    def withdraw(self) -> None:
        _run("schtasks", "/Delete", "/F", "/TN", self.label)


def manager_for(name: str) -> Manager:
    if sys.platform == "win32":
        return WindowsTasks(name)
    return Launchd(name) if sys.platform == "darwin" else Systemd(name)
