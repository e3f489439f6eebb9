"""The options that choose a variant of Beggar-My-Neighbour."""

from __future__ import annotations

import functools
from typing import Any

import click

from ..engine.rules import USUAL, Rules
from .options import COUNT, Callback, stacked

NAMES = ("--players", "--empty-loses", "--penalties")

_OPTIONS = stacked(
    click.option(
        "--players",
        type=COUNT,
        default=2,
        help="The number of players, from 2 to 10. The default is 2, or as many as the deal has "
        "hands.",
    ),
    click.option(
        "--empty-loses", is_flag=True, help="Put a player out as soon as they lay their last card."
    ),
    click.option(
        "--penalties",
        metavar="J,Q,K,A",
        help="The number of cards to pay for a jack, queen, king and ace. The default is 1,2,3,4.",
    ),
)


def rule_options(command: Callback) -> Callback:
    """Adds the options, which the command receives as one argument, `rules`."""

    @functools.wraps(command)
    def with_rules(players: int, empty_loses: bool, penalties: str | None, **options: Any) -> Any:
        demands = USUAL.penalties
        if penalties is not None:
            demands = tuple(COUNT.convert(word, None, None) for word in penalties.split(","))
        return command(rules=Rules(players, empty_loses, demands), **options)

    return _OPTIONS(with_rules)
