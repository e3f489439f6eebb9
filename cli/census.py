"""The `census` command."""

from __future__ import annotations

from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

import click

from ..engine.card_games import outcome
from ..engine.cards import Deck
from ..tracking.censuses import CENSUS_STRATEGY
from ..wording.amounts import plural
from ..wording.errors import BadInputError
from ..wording.times import duration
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


_SHOWN = ("deck", "deals", "longest_cards", "infinite", "cycles", "proven", "longest_deal")
_COLUMNS = ("deck", "size", *_SHOWN[1:], "mean_cards", "undecided", "finished", "run", "seconds")


@click.command()
@click.option(
    "--deck",
    "decks",
    metavar="D",
    multiple=True,
    help="The deck to play, as SIZE:JnQnKnAn: 20:J2Q2 has 20 cards, with two jacks and two "
    "queens. 4..20:J2 gives each even size from 4 to 20. This option may be repeated.",
)
@click.option(
    "--min-cards",
    type=COUNT,
    help="Store every deal of at least N cards, not only the longest ones.",
)
@click.option(
    "--plot",
    metavar="F",
    help="Draw a histogram of the games' lengths to a .png, .svg or .pdf file.",
)
@time_option
@resume_option
@place_options
@courtesy_options
@finder_option
@db_option
@output_options(rows=True)
def census(
    decks: tuple[str, ...],
    resume: str | None,
    plot: str | None,
    db: str,
    out: Output,
    **options: Any,
) -> None:
    """Play every deal of a small deck, to find its longest and its infinite games.

    With several decks it prints a table with a row for each, and --time applies to each deck.

    \b
    bmn census --deck 20:J2Q2K2
    bmn census --deck 4..20:J2 --csv
    bmn census --resume
    """
    stop = listen_for_stop(db, resume)
    from ..plots.figures import check_picture
    from ..plots.samples import plot_census
    from ..search.census import counting
    from ..search.resolved import resolve
    from ..unattended.settings import load
    from .watching import CensusWatcher

    names = list(dict.fromkeys(deck.name for text in decks for deck in Deck.parse_range(text)))
    if names[1:] and (plot, resume) != (None, None):
        raise BadInputError("--plot and --resume take one deck")
    if plot is not None:
        check_picture(plot)
    # Refuse a bad deck before any deck is played.
    for name in names or ["standard"] * (resume is None):
        resolve({"strategy": CENSUS_STRATEGY, "deck": name})
    watcher = CensusWatcher(quiet=len(names) > 1, stop=stop)
    options |= {"watcher": watcher, "stop": stop, "finder": options["finder"] or load().finder}
    with watcher.watching(options["priority"]), printing_unsaved_finds(out):
        catalog = open_to_hunt(db, resume)
        if resume is None:
            waiting = takewhile(lambda _: not stop.is_set(), names[1:])
            results = [
                counting.census(catalog, one, **options) for one in chain(names[:1], waiting)
            ]
        else:
            deck = names[0] if names else None
            results = [counting.resume_census(catalog, run_number(resume), deck=deck, **options)]
    with then_plotting(plot_census, results[0], plot):
        if out.is_text and not names[1:]:
            print(_summary_text(results[0]))
        else:
            out.rows(map(counting.Census.as_dict, results), _COLUMNS, _SHOWN)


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
