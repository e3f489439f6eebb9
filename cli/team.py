"""The commands about who has done what: `team`, `credit` and `forget`."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from ..wording.amounts import abridged, percentage, plural
from ..wording.quoting import printable
from ..wording.times import last_heard
from .hints import hint, pasteable
from .options import (
    DealCommand,
    db_option,
    deal_argument,
    notation_options,
    open_catalog,
    output_options,
    target_option,
)
from .output import Output, labelled
from .records import outlook_lines, record_banner

if TYPE_CHECKING:
    from ..catalog.team.leaderboard import Member

_NOTES_SHOWN = 3  # for each finder


@click.command()
@target_option
@db_option
@output_options(rows=True)
def team(target: int | None, db: str, out: Output) -> None:
    """Show how much each person has hunted, and the team's odds of the record.

    Games that two runs both played count once. A run from somebody else counts only for as many
    games as its replayed finds make credible.
    """
    from ..catalog.team import leaderboard

    found = leaderboard.team(open_catalog(db, create=False), target=target)
    if not out.is_text:
        rows = [row | {"notes": "; ".join(row.get("notes", ()))} for row in found.as_dicts()]
        return out.rows(
            rows, list(rows[0]) if rows else [one.name for one in fields(leaderboard.Member)]
        )
    if found.record_beaten:
        print(record_banner(found.record_beaten))
    if not found.members:
        return print(
            pasteable("No run yet: `bmn setup` starts one, and `bmn import` takes one in.")
        )
    rows = [_row_of(place, member) for place, member in enumerate(found.members, 1)]
    out.rows(rows, list(rows[0]))
    notes = [line for member in found.members for line in _notes_of(member)]
    return print("", *map(printable, notes), labelled(outlook_lines(found, "team")), sep="\n")


def _row_of(place: int, member: Member) -> dict[str, Any]:
    return {
        "#": place,
        "finder": member.finder or "(unnamed)",
        "runs": member.runs,
        "games": abridged(member.games),
        "share": percentage(member.share),
        "best": member.best_cards,
        "last heard from": last_heard(member.updated_at) + (", at work" if member.at_work else ""),
    }


def _notes_of(member: Member) -> list[str]:
    notes = member.notes[:_NOTES_SHOWN]
    if more := len(member.notes) - len(notes):
        notes.append(f"{plural(more, 'more note')}, which --json has")
    return [f"{member.finder or '(unnamed)'}: {note}." for note in notes]


@click.command(cls=DealCommand)
@deal_argument
@click.option(
    "--run",
    metavar="RUN",
    help="Put the name on this run, given by number or name, and on all its finds.",
)
@click.option(
    "--was", metavar="NAME", help="Replace this earlier name in all your runs that have it."
)
@click.option(
    "--finder",
    metavar="NAME",
    envvar="BMN_FINDER",
    required=True,
    help="The name to credit. The default is BMN_FINDER.",
)
@notation_options
@db_option
@output_options()
def credit(deal: str, db: str, out: Output, **options: Any) -> None:
    """Put your name on your own finds, or correct its spelling.

    \b
    bmn credit --run 1 --finder "Your Name"
    bmn credit --was "Yuor Name" --finder "Your Name"
    """
    from ..catalog.team import crediting
    from ..unattended import settings

    catalog = open_catalog(db, create=False)
    done = crediting.credit(catalog, deal or None, **options)
    text = f"Credited {plural(done.credited, 'find')} to {printable(done.finder)}."
    text += f" Run {done.run} and its later finds have that name too." if done.run else ""
    text += f" Left {plural(done.kept, 'find')} with another name." if done.kept else ""
    if done.was and any(run.finder == done.was for run in catalog.own_runs()):
        to_correct = hint("credit", "--was", done.was, "--finder", done.finder)
        text += f"\nOther runs have the earlier name too. To correct them: {printable(to_correct)}"
    elif done.was and (kept := settings.load()).finder == done.was:
        kept.finder = done.finder
        settings.save(kept)
        text += " Your settings now have that name too."
    out.one(done.as_dict(), text)


@click.command()
@click.argument("run")
@click.option(
    "--undo",
    is_flag=True,
    help="Let a forgotten run be imported again. RUN is then the uid that `forget` printed.",
)
@db_option
@output_options()
def forget(run: str, undo: bool, db: str, out: Output) -> None:
    """Remove a run from the database, but keep its valid finds.

    The run's games no longer count for the odds or the team, and no later import brings it back.
    RUN is a run's number or name.
    """
    from ..catalog.team import forgetting

    if undo:
        forgetting.unforget(open_catalog(db, create=False), run)
        return out.one({"uid": run}, "The next import of its file brings that run back.")
    done = forgetting.forget(open_catalog(db, create=False), run)
    whose = f" of {done.finder}" if done.finder else ""
    mates = ", ".join(map(str, done.same_seed))
    lines = {
        "forgot": f"run {done.run}{whose}, with its {done.games} games",
        "kept": f"{plural(done.kept, 'find')}, with finder and date, as imported",
        "dropped": f"{plural(done.dropped, 'find')} that did not replay" if done.dropped else None,
        "alerts": f"{done.alerts_dropped} undelivered, dropped" if done.alerts_dropped else None,
        "same seed": f"run {mates} rested on those finds: import it again" if mates else None,
        "to undo": hint("forget", "--undo", done.uid),
    }
    return out.one(done.as_dict(), labelled(lines))


COMMANDS = (team, credit, forget)
