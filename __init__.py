"""Hunt, verify and catalogue long games of Beggar-My-Neighbour.

Names are loaded on first use, so that playing a game does not wait for numba or SQLite.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bmn.engine.cards import Deck, Position
from bmn.engine.errors import BadInputError, WorkError
from bmn.engine.game import Game, Trick, play, trace
from bmn.engine.notation import Written, read_deal
from bmn.engine.records import Find, Run, Settings, Step
from bmn.engine.version import VERSION

if TYPE_CHECKING:
    from bmn import war
    from bmn.catalog.database import Catalog
    from bmn.catalog.dealfile import read_deals
    from bmn.catalog.exchange import export, import_deals, merge
    from bmn.catalog.provenance import show
    from bmn.catalog.queries import cycle_counts, cycles, history, runs, top
    from bmn.catalog.recognition import recognise
    from bmn.catalog.replaying import play_entries
    from bmn.catalog.report import report
    from bmn.catalog.sql import sql
    from bmn.catalog.verify import verify
    from bmn.cli.plots import plot_game, plot_stats
    from bmn.engine.cycles import physical_period
    from bmn.engine.family import rewind, rewind_all
    from bmn.search.bench import bench
    from bmn.search.census import census, resume_census
    from bmn.search.hunt import hunt, resume
    from bmn.search.loops.build import loops, resume_loops
    from bmn.search.provenance import rederive, retrace
    from bmn.search.stats import stats
    from bmn.search.strategy import Batch, Strategy, register
    from bmn.search.stretch import UnsavedFindsError, Watcher

__version__ = VERSION
__all__ = [
    "BadInputError",
    "Batch",
    "Catalog",
    "Deck",
    "Find",
    "Game",
    "Position",
    "Run",
    "Settings",
    "Step",
    "Strategy",
    "Trick",
    "UnsavedFindsError",
    "Watcher",
    "WorkError",
    "Written",
    "bench",
    "census",
    "cycle_counts",
    "cycles",
    "export",
    "history",
    "hunt",
    "import_deals",
    "loops",
    "merge",
    "physical_period",
    "play",
    "play_entries",
    "plot_game",
    "plot_stats",
    "read_deal",
    "read_deals",
    "recognise",
    "rederive",
    "register",
    "report",
    "resume",
    "resume_census",
    "resume_loops",
    "retrace",
    "rewind",
    "rewind_all",
    "runs",
    "show",
    "sql",
    "stats",
    "top",
    "trace",
    "verify",
    "war",
]

_LAZY = {
    "catalog.database": "Catalog",
    "catalog.dealfile": "read_deals",
    "catalog.exchange": "export import_deals merge",
    "catalog.queries": "cycle_counts cycles history runs top",
    "catalog.provenance": "show",
    "catalog.replaying": "play_entries",
    "catalog.report": "report",
    "catalog.sql": "sql",
    "catalog.verify": "verify",
    "cli.plots": "plot_game plot_stats",
    "engine.family": "rewind rewind_all",
    "search.bench": "bench",
    "search.census": "census resume_census",
    "search.hunt": "hunt resume",
    "search.stretch": "UnsavedFindsError Watcher",
    "catalog.recognition": "recognise",
    "engine.cycles": "physical_period",
    "search.loops.build": "loops resume_loops",
    "search.provenance": "rederive retrace",
    "search.stats": "stats",
    "search.strategy": "Batch Strategy register",
}


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:  # or a type checker would let any misspelled name pass

    def __getattr__(name: str) -> object:
        if name == "war":
            return import_module("bmn.war")
        for module, names in _LAZY.items():
            if name in names.split():
                return getattr(import_module(f"bmn.{module}"), name)
        raise AttributeError(f"module 'bmn' has no attribute {name!r}")
