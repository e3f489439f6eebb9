"""Command lines for the user to paste, in a form that sh, cmd.exe and PowerShell all read."""

import os
import re
import shlex
import sys

_NEEDS_NO_QUOTES = re.compile(r"[\w+:./-]+", re.ASCII)
_LIVE_IN_DOUBLE_QUOTES = re.compile(r'["$`!\\]')  # to sh


def _quoted(word: str, is_windows: bool) -> str:
    """cmd.exe knows no single quotes, so they are a last resort."""
    if _NEEDS_NO_QUOTES.fullmatch(word.replace("\\", "/") if is_windows else word):
        return word
    if is_windows:
        return '"' + word.replace('"', '""') + '"'
    return shlex.quote(word) if _LIVE_IN_DOUBLE_QUOTES.search(word) else f'"{word}"'


def command_line(*words: object, is_windows: bool = os.name == "nt") -> str:
    return " ".join(_quoted(str(word), is_windows) for word in words)


def command_to_install(extra: str) -> str:
    """It names this very Python, and only the extra's packages, so bmn stays as it is installed."""
    from importlib.metadata import requires  # slow to load

    listed = (requirement.partition(";") for requirement in requires("bmn") or ())
    packages = (package.strip() for package, _, marker in listed if f'extra == "{extra}"' in marker)
    return command_line(sys.executable, "-m", "pip", "install", *packages)
