"""Decides the options of a hunt once, before it starts.

An option on the command line wins over one that a named run remembers from its last hunt, and that
wins over the user's settings file.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..tracking.runs import Run
from ..wording.errors import BadInputError, whole_number
from . import settings
from .notifying import check_url
from .remembered import NAMES, recall


@dataclass(frozen=True)
class HuntOptions:
    """A hunt's options, as `resolved` has merged them. None of them changes which games the hunt
    finds. A named run remembers those in `own` for its next hunt."""

    own: dict[str, Any]  # the options given or remembered, without the user's settings
    finder: str | None = None
    on_find: str | None = None
    notify: tuple[str, ...] = ()
    team: str | None = None
    alert_cards: int | None = None
    pause_for: tuple[str, ...] = ()
    on_battery: bool = False
    let_sleep: bool = False
    duty: int | None = None
    priority: Literal["low", "normal"] | None = None
    backend: str | None = None
    threads: int | None = None


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Picks out the hunt's options that the user set on the command line, and checks them."""
    urls = list(options["notify"])
    if options["notify_file"]:
        urls += Path(options["notify_file"]).read_text("utf-8").splitlines()
    given: dict[str, Any] = {name: options.get(name) for name in NAMES} | {"notify": tuple(urls)}
    if given["on_find"] is not None and not given["on_find"].strip():
        raise BadInputError("--on-find needs a command")
    if given["team"]:
        given["team"] = str(Path(given["team"]).expanduser().absolute())
    if given["alert_cards"] is not None:
        whole_number("--alert-cards", given["alert_cards"], 1)
    return {name: value for name, value in given.items() if value is not None and value != ()}


def resolved(
    options: Mapping[str, Any], run: Run | None, db: Path, tell: Callable[[str], None]
) -> HuntOptions:
    """Merges the command line's `options` with the remembered ones and the user's settings. `run`
    is the run being continued, if any. `tell` shows the user which remembered options apply."""
    own = _given(options)
    usual = {name: it for name, it in msgspec.structs.asdict(settings.load()).items() if it}
    if run and run.name and not options["forget_options"]:
        # If the run is another person's, its alerts were theirs too, and need no receiver here.
        is_anothers = run.is_of_another_than((usual | own).get("finder"))
        has_a_receiver = is_anothers or bool({"on_find", "notify"} & {*own, *usual})
        left_out = {*own, *(("threads", "duty") if options.get("cluster") else ())}
        before = {n: it for n, it in recall(run, db, has_a_receiver).items() if n not in left_out}
        if before:
            tell(f"As before: {', '.join('--' + name.replace('_', '-') for name in before)}.")
        own |= before
    result = HuntOptions(own, **{name: it for name, it in (usual | own).items() if name in NAMES})
    for url in result.notify:
        check_url(url)
    if not all(program.strip() for program in result.pause_for):
        raise BadInputError("--pause-for needs a program's name")
    return result
