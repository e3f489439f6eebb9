"""Decides when a hunt should pause for the machine's owner, and keeps the machine awake."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath

import psutil

_SECONDS_BETWEEN_LOOKS = 0.8


def _plain(program: str) -> str:
    """Returns a program's name in lower case, without its folder or `.exe`."""
    return PureWindowsPath(program.strip().strip('"')).name.casefold().removesuffix(".exe")


def is_on_battery() -> bool:
    if sys.platform == "linux" and not any(Path("/sys/class/power_supply").glob("BAT*")):
        return False  # psutil would take the battery of a wireless mouse for the machine's
    battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False


class Lookout:
    """Checks about once a second whether one of `programs` runs or the machine is on battery."""

    def __init__(self, programs: Iterable[str], heeds_the_battery: bool) -> None:
        self._programs, self._heeds_the_battery = set(map(_plain, programs)), heeds_the_battery
        self._reason: str | None = None
        self._next_look = 0.0

    def reason_to_pause(self) -> str | None:
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self._reason = self._look()
        return self._reason

    def _look(self) -> str | None:
        for process in psutil.process_iter() if self._programs else ():
            with suppress(psutil.Error, OSError):  # it has ended, or the system hides its name
                name = process.name()
                if _plain(name) in self._programs and process.status() != psutil.STATUS_ZOMBIE:
                    return f"while {name} runs"
        return "on battery" if self._heeds_the_battery and is_on_battery() else None


class Wakefulness:
    """Keeps the machine from sleeping when idle, but lets the screen go dark. If it cannot, it
    warns the user once, through `tell`."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell, self._stack, self._is_possible = tell, ExitStack(), True

    def hold(self) -> None:
        from wakepy import keep

        if self._is_possible:
            self._is_possible = bool(self._stack.enter_context(keep.running(on_fail="pass")).active)
            if not self._is_possible:
                self._tell(
                    "bmn cannot keep this machine awake. If it sleeps when idle, turn that off."
                )

    def release(self) -> None:
        self._stack.close()
