"""Writes command lines for the user to paste, quoted for this system's shell."""

import re
import sys

import oslex


def command_line(*words: object) -> str:
    return oslex.join(list(map(str, words)))


def command_to_install(extra: str) -> str:
    """Returns a pip command that installs the packages of `extra`, one of bmn's groups of optional
    dependencies. It does not install bmn itself."""
    from importlib.metadata import requires  # slow to load

    listed = (requirement.partition(";") for requirement in requires("bmn") or ())
    packages = (package.strip() for package, _, marker in listed if f'extra == "{extra}"' in marker)
    # A space before < or > makes oslex use quotes on Windows. PowerShell cannot read cmd's escapes.
    spaced = (re.sub("(?=[<>])", " ", package, count=1) for package in packages)
    return command_line(sys.executable, "-m", "pip", "install", *spaced)
