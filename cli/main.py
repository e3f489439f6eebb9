"""Assembles the `bmn` command, and turns its errors into messages and exit statuses."""

import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stderr
from typing import TextIO, cast

import click

from ..engine.rules import ONLY_THE_USUAL
from ..version import VERSION
from ..wording.errors import BadInputError, StoppedError, WorkError
from ..wording.quoting import sentence
from . import (
    book,
    browse,
    census,
    exchange,
    hints,
    hunt,
    loops,
    measure,
    play,
    rule_options,
    service,
    setup,
    status,
    team,
    verify,
    war,
)
from .output import note
from .signals import losing_no_interrupt, on_stopping_signals
from .streams import Expendable, flush_or_discard

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # so the garbage collector rarely scans long lists of rows

SECTIONS = {
    "Start here": "setup watch status",
    "Hunt": "hunt pause stop service bench loops census",
    "Look games up": "play rewind top cycles deals show runs sql browse report",
    "Check and share finds": "prove verify export import merge team credit forget",
    "Study": "stats war",
}


class _Sections(click.Group):
    """A group whose help lists its commands under the headings of `SECTIONS`."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            rows = [(name, self.commands[name].get_short_help_str(80)) for name in names.split()]
            with formatter.section(heading):
                formatter.write_dl([(f"{name:8}", text) for name, text in rows])


@click.group(
    cls=_Sections,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="bmn")
@click.option(
    "--db", metavar="PATH", help="Use this database file, in any command that takes --db."
)
@click.pass_context
def bmn(context: click.Context, db: str | None) -> None:
    """Hunt, verify and catalogue long games of Beggar-My-Neighbour.

    The exit status is 0 on success, 2 for bad input, and 1 if a check failed or the work could not
    be done.
    """
    context.obj = db


for module in (
    play,
    hunt,
    status,
    service,
    setup,
    loops,
    census,
    book,
    browse,
    exchange,
    team,
    verify,
    measure,
    war,
):
    for command in module.COMMANDS:
        bmn.add_command(command)


def run(arguments: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status. Any signal to stop acts as Ctrl-C does."""
    with (
        redirect_stderr(cast(TextIO, Expendable(sys.stderr))),
        on_stopping_signals(signal.default_int_handler),
        losing_no_interrupt(),
    ):
        return _status_of(arguments)


def _status_of(arguments: Sequence[str] | None) -> int:
    hints.name_the_database(None)
    try:
        status = bmn.main(arguments, prog_name=hints.program(), standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except click.ClickException as error:
        if isinstance(error, click.NoSuchOption) and error.option_name in rule_options.NAMES:
            error = click.UsageError(
                f"there is no {error.option_name} here: {ONLY_THE_USUAL}", error.ctx
            )
        error.show()
        return error.exit_code
    except StoppedError as error:  # exits with 0, or a service would restart the hunt
        note(sentence(error))
        return 0
    except (click.Abort, KeyboardInterrupt):
        note("Stopped.")
        return 1
    except Exception as error:
        if _is_closed_pipe(error):
            return 1
        if os.environ.get("BMN_DEBUG"):
            raise
        note(f"Error: {_cause(error)}")
        return 2 if isinstance(error, BadInputError) else 1


def _is_closed_pipe(error: Exception) -> bool:
    codes = {errno.EPIPE, errno.EINVAL} if sys.platform == "win32" else {errno.EPIPE}
    return isinstance(error, OSError) and error.errno in codes and error.filename is None


def _cause(error: Exception) -> str:
    if isinstance(error, BadInputError | WorkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'the output'}: {error.strerror}"
    return f"{type(error).__name__}: {error} (set BMN_DEBUG=1 to see where)"


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: PTH123, SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)
    try:
        status = run()
    finally:
        for stream in (sys.stdout, sys.stderr):
            flush_or_discard(stream)
    if any(thread.name.startswith("bmn") for thread in threading.enumerate()):
        os._exit(status)  # all is saved; Python would wait for batches that nobody wants
    sys.exit(status)
