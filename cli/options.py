"""Defines the option types, and the options that several commands share."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

import click
from pytimeparse2 import parse as parse_duration

from ..catalog.home import own_database
from ..engine.rules import MAX_PLAYERS
from ..search.devices.choice import BACKENDS
from ..wording.errors import BadInputError
from ..wording.quoting import quoted
from . import hints
from .output import Output, note

if TYPE_CHECKING:
    from ..catalog.store.database import Catalog

Callback: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Callback], Callback]


class _Count(click.ParamType):  # type: ignore[type-arg]
    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = re.sub(r"(?<=\d)[,_](?=\d{3}\b|\d{3}_)", "", str(value).strip())
        is_number = re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?(e\+?\d{1,3})?", text, re.IGNORECASE)
        if not is_number or Decimal(text) != int(Decimal(text)):
            self.fail(f"{quoted(value)} is not a whole number such as 5000 or 1e9", param, ctx)
        return int(Decimal(text))


class _Duration(click.ParamType):  # type: ignore[type-arg]
    name = "TIME"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        seconds = None if ":" in str(value) else parse_duration(value)  # 1:30 has two readings
        if not isinstance(seconds, int | float) or seconds <= 0:
            self.fail(f"{quoted(value)} is not a time above 0 such as 90s, 5m or 2h", param, ctx)
        return float(seconds)


class _Chance(click.ParamType):  # type: ignore[type-arg]
    name = "P"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        part, has_whole, whole = str(value).partition("/")
        try:
            return float(part) / (float(whole) if has_whole else 1)
        except (ValueError, ZeroDivisionError):
            self.fail(f"{quoted(value)} is not a probability such as 0.25 or 2/3", param, ctx)


CHANCE, COUNT, DURATION = _Chance(), _Count(), _Duration()
_LATEST, _IS_NAMED = "latest", "bmn.database_is_named"
# These commands run even if an earlier default database has been left behind.
_START_NOTHING = ("merge", "play", "rewind")


def run_number(resume: str) -> int | None:
    """Returns the run number given to --resume, or None for the latest run."""
    try:
        return None if resume == _LATEST else COUNT.convert(resume, None, None)
    except click.BadParameter:
        raise BadInputError(
            f"--resume takes a run's number, not {quoted(resume)}. "
            "To go on with a named hunt, give --name instead"
        ) from None


class DealCommand(click.Command):
    """A command whose arguments may start with dashes, as most deals do.

    The words of the argument `deal` are joined into one text. Those of `targets` stay separate.
    """

    _SHIELD = "\0"  # put before a deal, so that click does not take it for an option

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        names = {name for option in options for name in option.opts}
        with_value = {name for option in options if not option.is_flag for name in option.opts}
        shielded = [
            self._SHIELD + arg if previous not in with_value and self._is_cards(arg, names) else arg
            for previous, arg in zip(["", *args], args, strict=False)
        ]
        rest = super().parse_args(ctx, shielded)
        for name in ("deal", "targets"):
            if name in ctx.params:
                words = [word.replace(self._SHIELD, "") for word in ctx.params[name]]
                ctx.params[name] = " ".join(words) if name == "deal" else words
        return rest

    @staticmethod
    def _is_cards(arg: str, option_names: set[str]) -> bool:
        name = arg.partition("=")[0]
        looks_like_an_option = re.fullmatch(r"--?[a-z]+(-[a-z]+)*", name) and name.strip("-jqka")
        return (
            arg.startswith("-")
            and arg != "--"
            and not (name in option_names or looks_like_an_option)
        )


def stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(
        lambda inner, add: add(inner), reversed(decorators), command
    )


def output_options(rows: bool = False) -> Decorator:
    """Adds the option --json and, if `rows`, --csv and --xlsx. The command receives the choice as
    one argument, `out`, an `Output`."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def with_output(
            *args: Any, as_json: bool, as_csv: bool = False, xlsx: str | None = None, **kwargs: Any
        ) -> Any:
            if as_json + as_csv + (xlsx is not None) > 1:
                raise BadInputError("give only one of --json, --csv and --xlsx")
            if xlsx is None:
                out = Output("json" if as_json else "csv" if as_csv else "text")
                return command(*args, out=out, **kwargs)
            from .workbook import workbook_at

            with workbook_at(xlsx) as workbook:
                status = command(*args, out=Output("xlsx", workbook), **kwargs)
            note(f"Wrote {xlsx}")
            return status

        json = click.option(
            "--json", "as_json", is_flag=True, help="Print JSON, one object a line."
        )
        csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
        xlsx = click.option("--xlsx", metavar="FILE", help="Write the rows to an Excel workbook.")
        return json(csv(xlsx(with_output)) if rows else with_output)

    return decorate


deal_argument = click.argument("deal", nargs=-1, metavar="DEAL|ID")
_DECKS = (
    "The deck: standard (52 cards), camicia (40 cards), or SIZE:JnQnKnAn, which counts the cards "
    "and the jacks, queens, kings and aces, as in 20:J2Q2K2. The default is standard."
)
deck_option = click.option("--deck", metavar="D", default="standard", help=_DECKS)
run_deck_option = click.option("--deck", metavar="D", help=_DECKS)  # a resumed run has its own
limit_option = click.option(
    "--limit",
    "-n",
    type=COUNT,
    help="List at most N rows, or all with 0. The default is 20 for a table, and all for "
    "JSON, CSV or a workbook.",
)
target_option = click.option(
    "--target",
    type=COUNT,
    help="Give the odds of finding a game of N cards. The default is one card more than the "
    "record.",
)
seed_option = click.option(
    "--seed",
    type=COUNT,
    help="Seed the random numbers, so that the result can be repeated. The default is a "
    "random seed.",
)
threads_option = click.option(
    "--threads", type=COUNT, help="Play on this many threads. The default is one for each core."
)
place_options = stacked(
    threads_option,
    click.option(
        "--backend",
        type=click.Choice(BACKENDS),
        help="Choose the devices that play the games. The default is auto, which takes the CPU "
        "and every GPU that helps.",
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."
    ),
)
time_option = click.option(
    "--time", "seconds", type=DURATION, help="Stop after this long, as in 90s, 5m or 2h."
)
resume_option = click.option(
    "--resume",
    metavar="[RUN]",
    is_flag=False,
    flag_value=_LATEST,
    help="Continue the run with this number. Without a number, continue the latest run that "
    "was started in this database.",
)
courtesy_options = stacked(
    click.option(
        "--duty",
        type=COUNT,
        metavar="PERCENT",
        help="Work for only this percentage of the time, to keep the machine cool. The default is "
        "100.",
    ),
    click.option(
        "--priority",
        type=click.Choice(["low", "normal"]),
        help="The CPU priority of the search. The default is low, which lets other programs go "
        "first.",
    ),
)
pause_for_option = click.option(
    "--pause-for",
    metavar="PROGRAM",
    multiple=True,
    help="Pause the hunt while this program runs, as in cs2.exe. This option may be repeated.",
)
team_option = click.option(
    "--team",
    metavar="FOLDER",
    help="Share this hunt's progress through a folder that your friends' hunts use too.",
)
long_run_options = stacked(
    click.option(
        "--name",
        metavar="NAME",
        help="Continue the run that has this name, or start it if there is none. A named run "
        "remembers options such as --notify.",
    ),
    click.option(
        "--on-find",
        metavar="COMMAND",
        help="Run this shell command for each record, new cycle or game of --alert-cards. The "
        "command gets the find as JSON on its standard input.",
    ),
    click.option(
        "--notify",
        metavar="URL",
        multiple=True,
        help="Send news, such as a new record, to this Apprise URL, as in ntfy://TOPIC. This "
        "option may be repeated.",
    ),
    click.option(
        "--notify-file",
        hidden=True,
        help="Read more --notify URLs from this file. A service uses it.",
    ),
    team_option,
    click.option(
        "--alert-cards",
        type=COUNT,
        help="Also alert you to each new game of at least N cards (moves, in War).",
    ),
    click.option(
        "--quiet",
        is_flag=True,
        help="Print only records, new cycles, alerts and trouble, and no progress.",
    ),
    click.option(
        "--forget-options",
        is_flag=True,
        help="Drop the options that a named run remembers from earlier hunts.",
    ),
    courtesy_options,
    pause_for_option,
    click.option(
        "--on-battery",
        is_flag=True,
        default=None,
        help="Keep hunting while a laptop is unplugged. The default is to pause.",
    ),
    click.option(
        "--let-sleep",
        is_flag=True,
        default=None,
        help="Let the machine sleep when it is idle. The default is to keep it awake.",
    ),
)
finder_option = click.option(
    "--finder",
    metavar="NAME",
    envvar="BMN_FINDER",
    help="Credit the finds to this name. The default is BMN_FINDER, or else the name that you "
    "gave to `bmn setup`.",
)
plugin_option = click.option(
    "--plugin",
    "plugins",
    metavar="FILE",
    multiple=True,
    help="Load this Python file, which registers a strategy of your own.",
)
dealing_options = stacked(
    click.option(
        "--alternate",
        is_flag=True,
        help="Read the cards as one deck, and deal them one at a time to each player in turn.",
    ),
    click.option(
        "--last-on-top",
        is_flag=True,
        help="Deal as --alternate does, but with the last card dealt to a hand on its top.",
    ),
)
notation_options = stacked(
    click.option(
        "--first",
        type=click.IntRange(1, MAX_PLAYERS),
        metavar="SEAT",
        help="The player who lays the first card. The default is 1, unless the deal's text names "
        "another.",
    ),
    dealing_options,
    click.option(
        "--deck",
        metavar="D",
        help="The deck that the cards must make up. Give it if the text can be read in more than "
        "one way.",
    ),
    click.option(
        "--symbols",
        type=click.Choice(["penalties", "ranks"]),
        help="Read numbers as the cards' penalties (1 is a jack) or as their ranks (11 is a "
        "jack), if the text leaves that in doubt.",
    ),
)


def _column_map(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{quoted(pair)} is not COLUMN=USE, as in autore=finder")
    return {column: use for column, _, use in (pair.rpartition("=") for pair in pairs)}


column_option = click.option(
    "--column",
    "columns",
    metavar="COLUMN=USE",
    multiple=True,
    callback=_column_map,
    help="Say what a column of a table holds, as in autore=finder. COLUMN is its heading or "
    "number. USE is deal, first, finder, date and so on, or ignore.",
)


def _database_path(context: click.Context, _: click.Parameter, given: str | None) -> str:
    named = given or context.find_root().obj or os.environ.get("BMN_DB")
    context.meta[_IS_NAMED] = bool(named)
    if not named and context.command.name not in _START_NOTHING:
        from ..catalog.store.left_behind import refuse_to_start_afresh

        refuse_to_start_afresh()
    hints.name_the_database(named or None)
    return str(named or own_database())


db_option = click.option(
    "--db",
    metavar="PATH",
    callback=_database_path,
    help="Use this database file. The default is BMN_DB, or else results.db in your data folder.",
)


def is_database_named() -> bool:
    return bool(click.get_current_context().meta[_IS_NAMED])


def command_to_credit(run: int) -> str:
    return hints.hint("credit", "--run", run, "--finder", "Your Name")


def open_catalog(path: str, **how: bool) -> Catalog:
    """Opens the database, and closes it when the command ends."""
    from ..catalog.store.database import Catalog

    catalog = click.get_current_context().with_resource(Catalog(path, **how))
    if catalog.is_new:
        note(f"Started a new database, {catalog.path}, with the known deals.")
    return catalog


def open_to_read(path: str) -> Catalog:
    """Opens the database. If it is missing, it is created only if it is the default one, since a
    path that the user gave may be mistyped."""
    return open_catalog(path, create=not is_database_named())


def load_plugins(paths: tuple[str, ...]) -> None:
    import runpy

    for path in paths:
        try:
            runpy.run_path(path, run_name="bmn_plugin")
        except Exception as error:
            raise BadInputError(
                f"cannot load the plugin {path}: {type(error).__name__}: {error}"
            ) from error
