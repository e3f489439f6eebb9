"""Exports the public names for the game of War. To hunt, pass the result of `hunt_settings` to
`bmn.hunt`.

The functions that play or look up many games are imported on first use, so that playing a single
game loads neither numba nor SciPy.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bmn.engine.war.game import Move, WarGame, play, trace
from bmn.engine.war.rules import Rules
from bmn.plots.war import plot_game, plot_stats
from bmn.plots.war_graphs import plot_chain, plot_tree

if TYPE_CHECKING:
    from bmn.catalog.records import war_records as records
    from bmn.search.war.backward import WarTree, backward_tree, predecessors
    from bmn.search.war.breed.rewinding import rewind
    from bmn.search.war.census import Census, census
    from bmn.search.war.chain import Chain, chain
    from bmn.search.war.stats import WarStats, stats
    from bmn.search.war.strategies import hunt_settings
else:
    _MODULES = {  # any other name is in the module of that name, in lower case
        "WarStats": "stats",
        "rewind": "breed.rewinding",
        "hunt_settings": "strategies",
        **dict.fromkeys(("WarTree", "backward_tree", "predecessors"), "backward"),
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'bmn.war' has no attribute {name!r}")
        if name == "records":
            return resolve_name("bmn.catalog.records:war_records")
        return resolve_name(f"bmn.search.war.{_MODULES.get(name, name.lower())}:{name}")

    def __dir__() -> list[str]:
        return list(__all__)


__all__ = [
    "Census",
    "Chain",
    "Move",
    "Rules",
    "WarGame",
    "WarStats",
    "WarTree",
    "backward_tree",
    "census",
    "chain",
    "hunt_settings",
    "play",
    "plot_chain",
    "plot_game",
    "plot_stats",
    "plot_tree",
    "predecessors",
    "records",
    "rewind",
    "stats",
    "trace",
]
