"""The two commands that are all a hunter needs: `setup` and `watch`."""

from __future__ import annotations

import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..wording.amounts import abridged
from ..wording.errors import BadInputError, WorkError
from ..wording.times import duration
from .hints import hint
from .options import (
    COUNT,
    db_option,
    finder_option,
    is_database_named,
    output_options,
    pause_for_option,
    team_option,
)
from .output import Output, labelled, note, telling_of_compilation

if TYPE_CHECKING:
    from ..unattended.settings import UserSettings

NAME = "record"
_SECONDS_TO_START = 120


@click.command()
@finder_option
@click.option(
    "--notify",
    metavar="URL",
    multiple=True,
    help="Send news, such as a new record, to this Apprise URL, as in ntfy://TOPIC.",
)
@team_option
@pause_for_option
@click.option(
    "--service/--no-service", default=None, help="Choose whether the hunt starts at each login."
)
@click.option("--no-start", is_flag=True, help="Save the settings, but do not start the hunt now.")
@db_option
@output_options()
def setup(no_start: bool, db: str, out: Output, **answers: Any) -> None:
    """Answer four questions, and start the hunt for the record.

    In a terminal, it asks for each answer that the options do not give. The answers are saved and
    apply to every hunt. The hunt runs in the background. Run this again to change an answer.

    \b
    bmn setup
    bmn setup --finder "Your Name" --notify ntfy://TOPIC --service
    """
    from ..catalog.stopping import stop_hunts
    from ..catalog.store.left_behind import refuse_to_start_afresh
    from ..search.bench import bench
    from ..unattended import services, settings
    from ..unattended.notifying import check_url

    if not is_database_named():
        refuse_to_start_afresh(NAME)
    before = settings.load()
    chosen = _answered(before, answers, may_ask=sys.stdin is not None and sys.stdin.isatty())
    for url in chosen.notify:
        check_url(url)
    if chosen.service:
        services.refuse_the_system()
    if chosen.team != before.team and chosen.team:
        _make_the_folder(Path(chosen.team))
    settings.save(chosen)
    if before.finder and chosen.finder not in ("", before.finder):
        to_correct = hint("credit", "--was", before.finder, "--finder", chosen.finder)
        note(f"Your runs so far keep the earlier name. If it was misspelt, run: {to_correct}")
    _send_a_test(chosen.notify)
    if not no_start:
        with suppress(BadInputError):  # it has never run
            stop_hunts(db, NAME)  # the old hunt would spoil the timing, and has old settings
    note("Timing this machine.")
    with telling_of_compilation():
        timed = bench(0.5, tell=note)
    if before.service and not chosen.service:
        with suppress(BadInputError):  # it was removed by hand
            services.remove(NAME)
    log = _start(db, chosen.service, starts_now=not no_start)
    lines = {
        "settings": settings.settings_file(),
        **{
            f"device {number}": f"{one.name}: {abridged(one.games_per_second)} games/s"
            for number, one in enumerate(timed.devices, 1)
        },
        "team folder": chosen.team or None,
        "the record": f"should take about {duration(timed.seconds_to_record or 0)} on this machine",
        "the hunt": ("has not been started" if no_start else "is going on")
        + (", and starts at each login" if chosen.service else ""),
        "log": log,
        "to watch": None if no_start else hint("watch"),
        "to pause": None if no_start else hint("pause", "2h"),
        "to stop": None if no_start else hint("stop"),
        "to start" if no_start else "after a restart": None
        if chosen.service and not no_start
        else hint("hunt", "--name", NAME),
    }
    row = {"settings": str(settings.settings_file()), "started": not no_start, "log": log}
    row |= {"service": chosen.service, "seconds_to_record": timed.seconds_to_record}
    out.one(row, labelled(lines))


def _answered(before: UserSettings, given: dict[str, Any], may_ask: bool) -> UserSettings:
    """Returns the settings `before`, updated with the answers to `setup`'s questions. An answer
    comes from the options `given`, or else, if `may_ask`, from a prompt."""
    from msgspec.structs import replace

    answers = {name: it for name, it in given.items() if it is not None and it != ()}
    if may_ask and "finder" not in answers:
        answers["finder"] = _asked("Your name, for the credit", before.finder)
    if may_ask and "notify" not in answers:
        note(
            "News can go to your phone: install the app ntfy, subscribe to a topic that nobody can "
            f"guess, and give it here, as in ntfy://bmn-{secrets.token_hex(6)}"
        )
        as_it_is = "Enter keeps it as it is, - ends it" if before.notify else "Enter for nowhere"
        if url := _asked(f"Where to send news ({as_it_is})", ""):
            answers["notify"] = () if url == "-" else (url,)
    if may_ask and "team" not in answers:
        note("To hunt with friends, give a folder that you all share, such as one in Dropbox.")
        as_it_is = "- leaves the team" if before.team else "Enter to hunt alone"
        folder = _asked(f"Your team's folder ({as_it_is})", before.team).strip("\"'")
        answers["team"] = "" if folder == "-" else folder
    if answers.get("team"):
        answers["team"] = str(Path(answers["team"]).expanduser().absolute())
    if may_ask and "service" not in answers:
        answers["service"] = click.confirm("Hunt at each login?", before.service, err=True)
    lists = {
        name: [*filter(None, answers[name])] for name in answers.keys() & {"notify", "pause_for"}
    }
    return replace(before, **answers | lists)


def _make_the_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise BadInputError(f"{folder} cannot be the team's folder: {error.strerror}") from None


def _asked(question: str, default: str) -> str:
    return str(click.prompt(question, default, show_default=bool(default), err=True)).strip()


def _send_a_test(urls: list[str]) -> None:
    from ..unattended.notifying import Notifier
    from ..unattended.sending import Letter, Message

    body = "This is a test. News of your hunt for the longest game will come here."
    for receiver in map(Notifier, urls):
        if failure := receiver.failure_of(Letter("test", Message("It works", body))):
            raise WorkError(
                f"the test of {receiver.name} {failure}. Your answers are kept: run `bmn setup` "
                "again with another URL, or once the network is back"
            )
        note(f"Sent a test message by {receiver.name}")


def _start(db: str, as_a_service: bool, starts_now: bool) -> str | None:
    """Installs the hunt's service if `as_a_service`. If `starts_now`, it starts the hunt and waits
    until that is at work. Returns where the hunt's log is, or None if it did neither."""
    from ..catalog.store.run_lock import held_runs
    from ..unattended import services
    from ..unattended.service_files import manager_for

    job, others, hunt = services.job_for(NAME, db), held_runs(Path(db)), None
    if as_a_service:
        services.install(job, starts_now=starts_now)
        log = manager_for(NAME).where_its_log_is
    elif starts_now:
        hunt, file = services.start_in_the_background(job)
        log = str(file)
    else:
        return None
    deadline = time.monotonic() + _SECONDS_TO_START
    while starts_now and not held_runs(Path(db)) - others:
        if time.monotonic() > deadline or (hunt and hunt.poll() is not None):
            raise WorkError(f"the hunt has not started. Its log says why: {log}")
        time.sleep(0.2)
    return log


@click.command()
@click.option(
    "--port",
    type=COUNT,
    help="Serve the page on this port. The default is 8344, or any free port if that one is taken.",
)
@click.option(
    "--lan",
    is_flag=True,
    help="Serve the page to your home network too, so that a phone can show it.",
)
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@db_option
@output_options()
def watch(port: int | None, lan: bool, no_open: bool, db: str, out: Output) -> None:
    """Show the hunt on a live web page.

    It prints the page's address, and serves the page until Ctrl-C.
    """
    import webbrowser
    from threading import Thread

    import segno

    from ..unattended.live import LiveServer

    if is_database_named() and not Path(db).exists():
        raise BadInputError(f"there is no database at {db}")
    with suppress(KeyboardInterrupt), LiveServer(Path(db), port, lan) as server:
        here, shown = server.addresses[0], server.addresses[-1]
        out.one({"address": shown}, shown)
        sys.stdout.flush()
        if lan:
            segno.make(shown).terminal(sys.stderr, compact=True)
        note(
            "Whoever has this address can see the page. Ctrl-C ends it, and leaves the hunt going."
        )
        if not no_open:
            Thread(target=webbrowser.open, args=[here], daemon=True).start()
        server.serve()


COMMANDS = (setup, watch)
