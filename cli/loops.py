"""The `loops` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..wording.amounts import plural
from ..wording.times import duration
from .hints import hint
from .hunt import listen_for_stop, offer_of_credit, open_to_hunt, printing_unsaved_finds
from .options import (
    COUNT,
    courtesy_options,
    db_option,
    finder_option,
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
@click.option("--batches", type=COUNT, help="Stop when the run has done this many batches of work.")
@click.option(
    "--from-known",
    is_flag=True,
    help="Build on the cycles and pieces that the database already holds, with credit to "
    "their finders.",
)
@click.option(
    "--store-all",
    is_flag=True,
    help="Store every cycle that is built, even one that no deal runs into.",
)
@seed_option
@threads_option
@click.option("--cluster", metavar="ADDRESS", help="Search on the workers of this Dask scheduler.")
@resume_option
@courtesy_options
@finder_option
@db_option
@output_options()
def loops(deck: str | None, resume: str | None, db: str, out: Output, **options: Any) -> None:
    """Build infinite games, and find the deals that run into them.

    An infinite game repeats a cycle of positions. This command builds cycles by joining short
    pieces that repeat, and by a direct search called ring search.

    \b
    bmn loops --time 2m
    bmn loops --resume --time 1h
    bmn loops --from-known
    """
    stop = listen_for_stop(db, resume)
    from ..search.loops import build
    from ..unattended.settings import load
    from .watching import BuilderWatcher

    watcher = BuilderWatcher(stop=stop)
    with watcher.watching(options["priority"]), printing_unsaved_finds(out):
        catalog = open_to_hunt(db, resume)
        options |= {"watcher": watcher, "stop": stop, "finder": options["finder"] or load().finder}
        if resume is None:
            built = build.loops(catalog, deck or "standard", **options)
        else:
            built = build.resume_loops(catalog, run_number(resume), deck=deck, **options)
    to_credit = offer_of_credit(catalog, built.run) if built.new_cycles else None
    out.one(built.as_dict(), _summary_text(built, db, resume is not None, to_credit))


def _summary_text(built: Built, db: str, resumed: bool, to_credit: str | None) -> str:
    from .watching import rings_done

    pieces = f"{built.pieces:,} kept" + ("; every combination is done" if built.combined else "")
    cards, tricks = built.longest_period_cards, built.longest_period_tricks
    return labelled(
        {
            "run": f"{built.run}: {duration(built.seconds)}",
            "pieces": pieces,
            "longest": cards and f"periods of {cards} cards, and of {tricks} tricks",
            "rings": rings_done(built.ring_bits) or None,
            "cycles": f"{built.cycles:,} built" + (" since the run was resumed" if resumed else ""),
            "reachable": f"{built.reachable:,} of them, by {built.deals:,} even deals",
            "stored": f"{plural(built.new_cycles, 'cycle')} new to {db}",
            "to credit": to_credit,
            "to go on": None if built.finished else hint("loops", "--resume", built.run),
        }
    )


COMMANDS = (loops,)
