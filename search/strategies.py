"""Looks up strategies by name. The built-in ones are listed here, and plugins register theirs."""

from functools import cache
from importlib import import_module
from typing import TypeVar

from ..engine.card_games import card_game
from ..tracking.runs import Settings
from ..wording.errors import BadInputError
from ..wording.quoting import quoted
from .strategy import Strategy

DEFAULT, DEFAULT_IN_WAR = "breed", "war-breed"

_BUILT_IN = (  # modules that register their strategies as they are loaded
    ".breed.strategy",
    ".plain.random_starts",
    ".plain.climb",
    ".census.strategy",
    ".loops.strategy",
    ".war.strategies",
    ".war.breed.strategy",
)
_STRATEGIES: dict[str, Strategy] = {}

StrategyType = TypeVar("StrategyType", bound=type[Strategy])


def register(strategy: StrategyType) -> StrategyType:
    """Makes the decorated strategy class available to hunts under its name."""
    taken = _STRATEGIES.get(strategy.name)
    if taken and type(taken).__qualname__ != strategy.__qualname__:
        raise BadInputError(f"strategy {quoted(strategy.name)} exists")
    _STRATEGIES[strategy.name] = strategy()
    return strategy


@cache
def _all() -> dict[str, Strategy]:
    for module in _BUILT_IN:
        import_module(module, __package__)
    return _STRATEGIES


def strategy_named(name: str) -> Strategy:
    if name not in _all():
        names = ", ".join(sorted(_all()))
        raise BadInputError(
            f"unknown strategy {quoted(name)}: use {names}, or load it with --plugin"
        )
    return _all()[name]


def command_of(settings: Settings) -> str:
    """Returns the command that resumes a stored run, even if its plugin is not loaded."""
    strategy = _all().get(settings.strategy)
    return strategy.command if strategy else f"{card_game(settings.deck).command} hunt"
