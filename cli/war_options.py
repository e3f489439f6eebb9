"""The options that the `war` commands share."""

from __future__ import annotations

import functools
from dataclasses import fields
from typing import Any

import click

from ..engine.war import game as war_game
from ..engine.war.rules import NAMED_RULES, ORDERS, PILES, SHORT_RULES, Pack, Rules
from ..wording.errors import BadInputError
from .options import CHANCE, COUNT, Callback, stacked

_RULE_OPTIONS = stacked(
    click.option(
        "--rules",
        "named",
        type=click.Choice(list(NAMED_RULES)),
        help="Play one of the two French games that have a published list of records. This sets "
        "all the rules, so leave out the other options for rules.",
    ),
    click.option(
        "--order",
        type=click.Choice(ORDERS),
        help="Whose card goes under the winner's hand first. high sorts the pile, highest card "
        "first, and shuffle shuffles it. The default is random.",
    ),
    click.option(
        "--p-left",
        type=CHANCE,
        help="Under --order random, the chance that the left player puts their own card last. The "
        "default is 0.5.",
    ),
    click.option(
        "--p-right", type=CHANCE, help="The same chance for the right player. The default is 0.5."
    ),
    click.option(
        "--low-beats-high", is_flag=True, default=None, help="Let the lowest card beat the highest."
    ),
    click.option(
        "--one-high",
        is_flag=True,
        default=None,
        help="Rank numbered cards downwards, so that 1 is the highest and 2 the next.",
    ),
    click.option(
        "--face-down",
        type=COUNT,
        help="How many cards each player lays face down in a war, which a tie starts. The default "
        "is 3.",
    ),
    click.option(
        "--short",
        type=click.Choice(SHORT_RULES),
        help="What happens when a player has too few cards for a war: they lose, their last card "
        "stands, the game is a draw, or both players lay fewer cards. The default is lose.",
    ),
    click.option(
        "--pile",
        type=click.Choice(PILES),
        help="How a war's cards go under the hand: each player's cards in one block, the latest "
        "war's cards first, or the two deciding cards first. The default is blocks.",
    ),
)
deck_option = click.option(
    "--deck",
    metavar="D",
    help="The deck: standard, or a number of cards, such as 32. The default is standard.",
)
suits_option = click.option(
    "--suits",
    type=COUNT,
    help="The number of suits in a deck of numbered cards. The default is 1, or as many as "
    "the deal shows.",
)
max_moves_option = click.option(
    "--max-moves",
    type=COUNT,
    default=war_game.MAX_MOVES,
    help="Give up after this many moves, and call the game undecided. The default is 1e6.",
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
        if "deck" in options:  # the published records number even the standard deck's cards
            pack = Pack.parse(options["deck"] or "standard", options["suits"])
            options |= {"deck": str(pack.size), "suits": pack.suits}
        return command(rules=Rules.named(named), **options)

    return _RULE_OPTIONS(with_rules)
