"""The `census` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..engine.errors import plural
from ..engine.wording import duration, outcome
from .hints import hint
from .hunt import listen_for_stop, open_to_hunt, printing_unsaved_finds
from .measure import histogram_text
from .options import (
    COUNT,
    courtesy_options,
    db_option,
    finder_option,
    output_options,
    place_options,
    resume_option,
    run_number,
    time_option,
)
from .output import Output, labelled, then_plotting

if TYPE_CHECKING:
    from ..search.census.counting import Census


@click.command()
@click.option("--deck", metavar="D", help="A small deck, as SIZE:JnQnKnAn.")
@click.option("--min-cards", type=COUNT, help="Store every deal this long, not only the longest.")
@click.option("--plot", metavar="F", help="Draw the lengths to a .png, .svg or .pdf file.")
@time_option
@resume_option
@place_options
@courtesy_options
@finder_option
@db_option
@output_options()
def census(
    deck: str | None, resume: str | None, plot: str | None, db: str, out: Output, **options: Any
) -> None:
    """Play every deal of a deck: the proven longest game, and every infinite one.

    \b
    bmn census --deck 20:J2Q2K2
    bmn census --resume
    """
    stop = listen_for_stop(db, resume)
    from ..plots.figures import check_picture
    from ..plots.samples import plot_census
    from ..search.census import counting
    from ..unattended.settings import load
    from .watching import CensusWatcher

    if plot is not None:
        check_picture(plot)
    watcher = CensusWatcher(stop=stop)
    options |= {"watcher": watcher, "stop": stop, "finder": options["finder"] or load().finder}
    with watcher.watching(options["priority"]), printing_unsaved_finds(out):
        catalog = open_to_hunt(db, resume)
        if resume is None:
            result = counting.census(catalog, "standard" if deck is None else deck, **options)
        else:
            result = counting.resume_census(catalog, run_number(resume), deck=deck, **options)
    with then_plotting(plot_census, result, plot):
        out.one(result.as_dict(), _summary_text(result))


def _summary_text(result: Census) -> str:
    longest, mean = result.longest, result.cards.mean.value
    infinite = f"{plural(result.infinite, 'deal')}, into {plural(result.cycles, 'cycle')}"
    to_list = hint("cycles", "--deck", result.deck)
    lines = {
        "run": f"{result.run}: {duration(result.seconds)}",
        "deals": f"{result.deals:,} of the deck {result.deck}",
        "longest" if result.proven else "longest so far": longest and longest.deal,
        "result": longest and outcome(longest) + (", the proven maximum" if result.proven else ""),
        "mean cards": mean and f"{mean:.2f}",
        "infinite": f"{infinite}: {to_list}" if result.infinite else "none",
        "undecided": result.undecided or None,
        "claim": "these counts are their sender's, and prove nothing" if result.received else None,
        "to prove": hint("census", "--deck", result.deck) if result.received else None,
        "to go on": None if result.finished else hint("census", "--resume", result.run),
    }
    return f"{histogram_text(result.cards, 'cards')}\n\n{labelled(lines)}"


COMMANDS = (census,)
