"""The game of War. To hunt, pass `hunt_settings` to `bmn.hunt`."""

from bmn.cli.war_plots import plot_chain, plot_game, plot_stats
from bmn.engine.war.game import Move, WarGame, play, trace
from bmn.engine.war.rules import Rules
from bmn.search.war.census import Census, census
from bmn.search.war.chain import Chain, chain
from bmn.search.war.stats import WarStats, stats
from bmn.search.war.strategies import hunt_settings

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
    "plot_chain",
    "plot_game",
    "plot_stats",
    "stats",
    "trace",
]
