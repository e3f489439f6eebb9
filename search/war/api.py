"""`bmn.war`: the game of War. To hunt, pass `hunt_settings` to `bmn.hunt`."""

from ...engine.war.game import Move, WarGame, play, trace
from ...engine.war.rules import Rules
from .census import Census, census
from .chain import Chain, chain
from .stats import WarStats, stats
from .strategies import hunt_settings

__all__ = [
    "Census",
    "Chain",
    "Move",
    "Rules",
    "WarGame",
    "WarStats",
    "census",
    "chain",
    "hunt_settings",
    "play",
    "stats",
    "trace",
]
