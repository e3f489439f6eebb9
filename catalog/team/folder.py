"""Writes one hunter's runs into a team's shared folder, and takes in what the others have there."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ...tracking.runs import Retrace, Run
from ...wording.errors import BadInputError
from ...wording.quoting import printable
from ..files.dealfile import read_deals
from ..files.entries import Entry
from ..files.saving import replacing
from ..store.database import Catalog
from .exchange import import_deals
from .exporting import export, file_name, without_blanks

_LARGEST_FILE = 20_000_000  # bytes; a run's file has about 50,000
_SECONDS_TO_READ_AGAIN = 3600  # even an unchanged file is reread, as the database may change


def files_in(folder: Path) -> list[Path]:
    """Lists the folder's exported runs: its visible `.jsonl` files, including the copies that a
    syncing service makes after a conflict."""
    return sorted(filter(Path.is_file, folder.glob("[!.]*.jsonl")))


class TeamFolder:
    def __init__(self, path: Path, retrace: Retrace, report: Callable[[str], None]) -> None:
        self.path, self._retrace, self._report = path, retrace, report
        self._read: dict[Path, tuple[int, int, int]] = {}  # stamps: (mtime, size, hour) when read

    def _stamp(self, file: Path) -> tuple[int, int, int]:
        status = file.stat()
        return status.st_mtime_ns, status.st_size, int(time.monotonic() / _SECONDS_TO_READ_AGAIN)

    def write(self, catalog: Catalog, run: Run) -> None:
        """Exports the run to its file in the folder, and likewise each other run of the same person
        and deck that was started or played here."""
        others = (one for one in catalog.own_runs() if one.uid != run.uid)
        its = run.finder, run.settings.deck
        for one in [run, *(one for one in others if (one.finder, one.settings.deck) == its)]:
            rows = without_blanks(export(catalog, one.run))
            content = "".join(json.dumps(row) + "\n" for row in rows).encode()
            file = self.path / file_name(one)
            if not (file.is_file() and file.read_bytes() == content):
                with replacing(file) as draft:
                    draft.write(content)
            self._read[file] = self._stamp(file)

    def changed_files(self) -> Iterator[Path]:
        for file in files_in(self.path):
            with suppress(OSError):  # it has just been removed
                if self._read.get(file) != self._stamp(file):
                    yield file

    def take_in(self, catalog: Catalog, file: Path) -> None:
        """Imports one file, and reports any fault in it. Good or bad, `changed_files` then skips
        the file until it changes, or for up to an hour."""

        def report(text: str) -> None:
            self._report(f"{file.name}: {text}")

        try:
            stamp = self._stamp(file)
        except OSError:  # it has just been removed
            return
        try:
            if stamp[1] > _LARGEST_FILE:
                raise BadInputError(f"it has over {_LARGEST_FILE:,} bytes, and is left out")
            if not (entries := list(read_deals(file))) and stamp[1]:
                raise BadInputError("it holds no run and no find, so it may be half synced")
            news = (entry for entry in entries if _is_news(catalog, entry))
            import_deals(catalog, news, report=report, retrace=self._retrace)
        except BadInputError as error:
            report(str(error))
        self._read[file] = stamp


def _is_news(catalog: Catalog, entry: Entry) -> bool:
    """Tells whether to import an entry (a line) of a teammate's file.

    It skips a find that is already stored under the same run, unless the line also has the run's
    own row. It also skips a bare deal with no finder, run or other field, which is what a
    half-synced line can look like.
    """
    sql = "SELECT 1 FROM find JOIN run ON run.id = find.run WHERE deal = ? AND uid = ?"
    deal, run = (printable(str(entry.fields.get(name))) for name in ("deal", "run_uid"))
    if entry.error or "run_record" in entry.fields:
        return True
    return bool(entry.fields) and not catalog.row(sql, deal, run)
