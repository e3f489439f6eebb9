"""The options that the `war` commands share."""

from __future__ import annotations

import functools
from dataclasses import fields
from typing import Any

import click

from ..engine.errors import BadInputError
from ..engine.war import game as war_game
from ..engine.war.rules import NAMED_RULES, ORDERS, PILES, SHORT_RULES, Pack, Rules
from .options import CHANCE, COUNT, Callback, stacked

_RULE_OPTIONS = stacked(
    click.option(
        "--rules",
        "named",
        type=click.Choice(list(NAMED_RULES)),
        help="One of the two games with a list of records, in place of the options below.",
    ),
    click.option(
        "--order",
        type=click.Choice(ORDERS),
        help="Which card goes under the hand first; random by default.",
    ),
    click.option(
        "--p-left",
        type=CHANCE,
        help="Left's chance of putting their own card last (0.5).",
    ),
    click.option("--p-right", type=CHANCE, help="The same for right (0.5)."),
    click.option(
        "--low-beats-high", is_flag=True, default=None, help="The lowest card beats the highest."
    ),
    click.option(
        "--one-high", is_flag=True, default=None, help="1 is the highest card, and 2 the next."
    ),
    click.option("--face-down", type=COUNT, help="Cards laid face down in a war (3)."),
    click.option(
        "--short",
        type=click.Choice(SHORT_RULES),
        help="When a war cannot be finished; lose by default.",
    ),
    click.option(
        "--pile",
        type=click.Choice(PILES),
        help="How a war's cards are gathered; in blocks by default.",
    ),
)
deck_option = click.option(
    "--deck", metavar="D", help="standard (the default), or a number of cards, such as 32."
)
suits_option = click.option(
    "--suits", type=COUNT, help="How often each numbered card is there: 1, or as in the deal."
)
max_moves_option = click.option(
    "--max-moves", type=COUNT, default=war_game.MAX_MOVES, help="Then a game is undecided (1e6)."
)


def rule_options(command: Callback) -> Callback:
    """Adds the options for War's rules, which the command receives as one argument, `rules`."""

    @functools.wraps(command)
    def with_rules(named: str | None, **options: Any) -> Any:
        values = {field.name: options.pop(field.name) for field in fields(Rules)}
        given = {name: value for name, value in values.items() if value is not None}
        if not named:
            return command(rules=Rules(**given), **options)
        if given:
            option = "--" + next(iter(given)).replace("_", "-")
            raise BadInputError(f"--rules {named} sets every rule, so it takes no {option}")
        if "deck" in options:  # the list writes the standard deck in numbers too
            pack = Pack.parse(options["deck"] or "standard", options["suits"])
            options |= {"deck": str(pack.size), "suits": pack.suits}
        return command(rules=Rules.named(named), **options)

    return _RULE_OPTIONS(with_rules)
