"""Defines `Catalog`, the SQLite file in which hunts keep their finds, cycles and runs."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from threading import Event

from ...tracking.alerts import Alert
from ...tracking.runs import Run
from ..home import data_folder, default_database, made_private, own_database
from . import alerts
from .building import BuilderQueries
from .finds import StoredFinds
from .left_behind import refuse_to_start_afresh
from .run_lock import listening
from .runs import StoredRuns
from .writer import RunWriter, catch_up


class Catalog(StoredRuns, StoredFinds, BuilderQueries):
    """An open database. A new one starts with the published deals and the project's own finds.

    Without a path, it opens the file that BMN_DB names, or else the one in the user's data folder.
    A missing file is created, unless `create` is false or `read_only` is true. With `read_only` the
    file and its folder are left as they are, so an older format is upgraded in a temporary copy.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = True,
        read_only: bool = False,
    ) -> None:
        if path is None and default_database() == own_database():
            refuse_to_start_afresh()
        path = default_database() if path is None else path
        if Path(path) == own_database() and create and not read_only:
            made_private(data_folder())
        super().__init__(path, create=create, read_only=read_only)

    def catch_up(self, wanted: Callable[[Run], bool], tell: Callable[[str], None]) -> None:
        catch_up(self, wanted, tell)

    def listening(self, label: str | None, stop: Event) -> AbstractContextManager[None]:
        return listening(self.path, label, stop)

    def holding(self, run: Run, tell: Callable[[str], None]) -> AbstractContextManager[RunWriter]:
        return RunWriter(self, run, tell).holding()

    def waiting_alerts(self, run: Run) -> list[Alert]:
        return alerts.waiting(self, run.run)
