"""The `loops` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..engine.errors import plural
from ..engine.wording import duration, rings_done
from .hunt import printing_unsaved_finds
from .options import (
    COUNT,
    db_option,
    finder_option,
    hint,
    open_catalog,
    output_options,
    resume_option,
    run_deck_option,
    run_number,
    seed_option,
    threads_option,
    time_option,
)
from .output import Output, labelled

if TYPE_CHECKING:
    from ..search.loops.build import Built


@click.command()
@run_deck_option
@time_option
@click.option("--batches", type=COUNT, help="Stop when the run has done this many batches.")
@click.option(
    "--from-known", is_flag=True, help="Start from the database's cycles and pieces, credited."
)
@click.option("--store-all", is_flag=True, help="Also store every cycle that no deal reaches.")
@seed_option
@threads_option
@click.option("--cluster", metavar="ADDRESS", help="Search on the workers of this Dask scheduler.")
@click.option("--strategy-version", "version", type=COUNT, help="To repeat an older run.")
@resume_option
@finder_option
@db_option
@output_options()
def loops(
    deck: str | None,
    from_known: bool,
    store_all: bool,
    seed: int | None,
    version: int | None,
    resume: str | None,
    finder: str | None,
    db: str,
    out: Output,
    **limits: Any,
) -> None:
    """Build infinite games, from pieces and by ring search, and find the deals that reach them.

    \b
    bmn loops --time 2m
    bmn loops --resume --time 1h
    bmn loops --from-known
    """
    from ..search.defaults import refuse_changes
    from ..search.loops import build
    from .watching import BuilderWatcher

    watcher = BuilderWatcher()
    with watcher.watching(), printing_unsaved_finds(out):
        catalog = open_catalog(db)
        shared: dict[str, Any] = {**limits, "watcher": watcher, "stop": watcher.stop}
        if resume is None:
            built = build.loops(
                catalog,
                deck or "standard",
                from_known=from_known,
                store_all=store_all,
                seed=seed,
                version=version,
                finder=finder,
                **shared,
            )
        else:
            run = catalog.load_run(run_number(resume), build.is_builder)
            changed = ["--from-known"] * (from_known and not run.settings.start)
            changed += ["--store-all"] * (store_all and not run.settings.min_cards)
            changed += ["--strategy-version"] * (version not in (None, run.settings.version))
            refuse_changes(run, {} if deck is None else {"deck": deck}, seed, changed)
            built = build.resume_loops(catalog, run.run, finder=finder, **shared)
    out.one(built.as_dict(), _summary_text(built, db, resumed=resume is not None))


def _summary_text(built: Built, db: str, resumed: bool) -> str:
    complete = built.enumerated.get("J- 1")
    pieces = (
        f"{built.pieces:,} kept"
        + f"; none against J- is missed up to {complete} cards" * bool(complete)
    )
    pieces += "; every combination is done" * built.combined
    cards, tricks = built.longest_period_cards, built.longest_period_tricks
    return labelled(
        {
            "run": f"{built.run}: {duration(built.seconds)}",
            "pieces": pieces,
            "longest": cards and f"periods of {cards} cards, and of {tricks} tricks",
            "rings": rings_done(built.ring_bits) or None,
            "cycles": f"{built.cycles:,} built" + " since the run was resumed" * resumed,
            "reachable": f"{built.reachable:,} of them, by {built.deals:,} even deals",
            "stored": f"{plural(built.new_cycles, 'cycle')} new to {db}",
            "to go on": None if built.finished else hint(f"bmn loops --resume {built.run}", db),
        }
    )


COMMANDS = (loops,)
