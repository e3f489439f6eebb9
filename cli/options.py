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
from ..engine.errors import BadInputError, quoted
from ..engine.rules import MAX_PLAYERS
from ..search.devices.choice import BACKENDS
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
_START_NOTHING = ("merge", "play", "rewind")  # commands that may meet an earlier default database


def run_number(resume: str) -> int | None:
    """Returns the run number given to --resume, or None for the latest run."""
    return None if resume == _LATEST else COUNT.convert(resume, None, None)


class DealCommand(click.Command):
    """A command whose arguments may start with dashes, as most deals do.

    The words of an argument `deal` are joined into one text. Each of `targets` stands alone.
    """

    _SHIELD = "\0"  # no real argument can hold it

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
    """Adds --json, and --csv for a command that lists rows. The command receives `out`."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def with_output(*args: Any, as_json: bool, as_csv: bool = False, **kwargs: Any) -> Any:
            if as_json and as_csv:
                raise BadInputError("give --json or --csv, not both")
            return command(
                *args, out=Output("json" if as_json else "csv" if as_csv else "text"), **kwargs
            )

        json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
        csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
        return json(csv(with_output) if rows else with_output)

    return decorate


deal_argument = click.argument("deal", nargs=-1, metavar="DEAL|ID")
_DECKS = "standard (the default), camicia or SIZE:JnQnKnAn."
deck_option = click.option("--deck", metavar="D", default="standard", help=_DECKS)
run_deck_option = click.option("--deck", metavar="D", help=_DECKS)  # a resumed run has its own
limit_option = click.option(
    "--limit", "-n", type=COUNT, default=20, help="Rows to list (20); 0 is no limit."
)
target_option = click.option(
    "--target", type=COUNT, help="Cards to wait for; by default one past the record."
)
seed_option = click.option(
    "--seed", type=COUNT, help="Makes the result repeatable. Random by default."
)
threads_option = click.option("--threads", type=COUNT, help="By default one for each core.")
place_options = stacked(
    threads_option,
    click.option(
        "--backend",
        type=click.Choice(BACKENDS),
        help="What plays the games. auto, the default, takes every card that helps and the CPU.",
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
    help="Go on with a run; by default the last that began here.",
)
courtesy_options = stacked(
    click.option(
        "--duty", type=COUNT, metavar="PERCENT", help="Work for this share of the time, and rest."
    ),
    click.option("--priority", type=click.Choice(["low", "normal"]), help="low by default."),
)
pause_for_option = click.option(
    "--pause-for",
    metavar="PROGRAM",
    multiple=True,
    help="Rest while this program runs, as in cs2.exe. It may be repeated.",
)
long_run_options = stacked(
    click.option(
        "--name", metavar="NAME", help="Go on with this database's run of that name, or start it."
    ),
    click.option(
        "--on-find",
        metavar="COMMAND",
        help="Run it for a record, a new cycle or an alert, with the find as JSON on its stdin.",
    ),
    click.option(
        "--notify",
        metavar="URL",
        multiple=True,
        help="Send news to this Apprise URL, as in ntfy://TOPIC. It may be repeated.",
    ),
    click.option("--notify-file", hidden=True, help="A file of such URLs, as a service has."),
    click.option("--alert-cards", type=COUNT, help="A find this long is an alert."),
    click.option("--quiet", is_flag=True, help="Log only news, without progress."),
    click.option("--forget-options", is_flag=True, help="Drop what a named run remembers."),
    courtesy_options,
    pause_for_option,
    click.option(
        "--on-battery", is_flag=True, default=None, help="Go on when a laptop is unplugged."
    ),
    click.option("--let-sleep", is_flag=True, default=None, help="Do not keep the machine awake."),
)
finder_option = click.option(
    "--finder", metavar="NAME", envvar="BMN_FINDER", help="Who is credited; or set BMN_FINDER."
)
plugin_option = click.option(
    "--plugin",
    "plugins",
    metavar="FILE",
    multiple=True,
    help="A Python file that registers a strategy.",
)
notation_options = stacked(
    click.option(
        "--first",
        type=click.IntRange(1, MAX_PLAYERS),
        metavar="SEAT",
        help="Who leads; 1 unless the text says.",
    ),
    click.option(
        "--alternate", is_flag=True, help="The text is one deck, to be dealt a card each in turn."
    ),
    click.option(
        "--last-on-top",
        is_flag=True,
        help="As --alternate, but the last card dealt to a hand is its top card.",
    ),
    click.option(
        "--deck", metavar="D", help="The deck that the cards must make, if it is in doubt."
    ),
    click.option(
        "--symbols",
        type=click.Choice(["penalties", "ranks"]),
        help="What numbers mean, if in doubt.",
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
    help="Use a column, by heading or number, as deal, first, finder and so on, or ignore it.",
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
    help="The database: BMN_DB, or else results.db in your data folder.",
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
    """Opens the database. Only the default one is made if it is missing: a name may be a slip."""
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
