"""`import` and `merge`: takes finds and their runs into a database, a chunk at a time.

A find's credit is where it came from: its finder, date and source, and any run and batch. An entry
is one deal or bad line of a file.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ...engine.game import Game
from ...tracking.runs import Retrace, Run
from ...tracking.storing import Stored
from ...wording.amounts import plural
from ...wording.errors import BadInputError, LostDatabaseError
from ...wording.quoting import quoted
from ...wording.times import now
from ..files.claims import differences, likely_typo, read_date, whole
from ..files.entries import Entry
from ..files.replaying import chunks, replayed
from ..store.checks import check_cycle, check_find, check_run
from ..store.database import Catalog
from ..store.rows import Credit, credit_of
from ..store.run_lock import held_runs
from . import received_runs
from .crediting import fill_in_credit
from .effort import Efforts
from .forgetting import FORGOTTEN_SOURCE, is_forgotten
from .rivals import Rivals

# Each transaction rewrites every index page that it touches, so small ones slow a large import.
_ROWS_IN_A_TRANSACTION = 40_000
_MOST_ODD_DECKS = 1000


@dataclass
class Intake:
    """Counts what became of the rows that an import or a merge was offered."""

    added: int = 0
    known: int = 0
    refused: int = 0
    corrected: int = 0  # taken with the replay's figures, which differ from those claimed
    new_cycles: int = 0
    in_known_cycles: int = 0  # infinite games whose cycle was in the catalogue
    credited: int = 0  # known deals whose missing finder, date or source was filled in
    runs: int = 0  # that are new here, or have come further

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def __add__(self, other: Intake) -> Intake:
        return Intake(**{name: count + getattr(other, name) for name, count in vars(self).items()})


class _Receiver:
    """Stores the finds and runs of one import or merge, and counts what became of them."""

    def __init__(
        self, catalog: Catalog, report: Callable[[str], None] | None, retrace: Retrace | None
    ) -> None:
        self.rivals = Rivals(catalog, retrace)
        self.catalog, self.report = catalog, report or (lambda _: None)
        self.intake = Intake()
        self.names_cycles = False
        self.first: Game | None = None  # first game added; if lost, the file was overwritten
        self.numbers: dict[object, int] = {}  # each run's local number, by its uid or foreign id
        self.runs: dict[str, Run] = {}  # by uid, the copy of each run with the most progress
        self.forgotten: dict[object, str] = {}  # uids of forgotten runs, keyed like `numbers`
        self.named: list[Run] = []  # every copy of a run, for its finder's name
        self.odd_decks: set[str] = set()  # the unusual decks that have been reported

    @contextmanager
    def refusing(self, where: str) -> Iterator[None]:
        try:
            yield
        except BadInputError as error:
            self.refuse(where, error)

    def refuse(self, where: str, error: BadInputError) -> None:
        self.intake.refused += 1
        self.report(f"{where}: refused: {error}")

    def decoded(self, text: bytes) -> str:
        """Decodes another database's text. Bytes that are not UTF-8 are escaped, not refused."""
        shown = text.decode(errors="backslashreplace")
        if shown.encode() != text:
            self.report(
                f"a text is not UTF-8, and is stored with its bad bytes escaped: {shown[:80]}"
            )
        return shown

    def adopt(self, name: object, run: Run) -> None:
        if is_forgotten(self.catalog, run.uid):
            self.forgotten[name] = run.uid
            self.report(
                f"the run {quoted(run.uid)} was forgotten here, so only its finds are taken. "
                "`bmn forget --undo UID` lets it in again"
            )
            return
        self.numbers[name] = received_runs.adopt(self.catalog, run).run
        self.named.append(run)
        copies = run, self.runs.get(run.uid, run)
        self.runs[run.uid] = max(copies, key=received_runs.progress_of)

    def credit_here(self, credit: Credit, run: object) -> Credit:
        """Returns `credit` with this database's number for its run. `run` is the run's uid in an
        import, and its number in the other database in a merge. If that run was not taken in, the
        result has no run or batch."""
        if run in self.numbers:
            return replace(credit, run=self.numbers[run])
        if run in self.forgotten:
            credit = replace(credit, source=FORGOTTEN_SOURCE + self.forgotten[run])
        return replace(credit, run=None, batch=None, batch_games=None)

    def store(self, finds: list[tuple[Game, Credit]]) -> list[Stored]:
        outcomes = self.catalog.add_replayed(finds)
        for stored, (game, credit) in zip(outcomes, finds, strict=True):
            if credit.run:
                self.rivals.decide(game, credit, stored.is_new)
            self.first = self.first or (stored.game if stored.is_new else None)
            self.intake.added += stored.is_new
            self.intake.known += not stored.is_new
            self.intake.new_cycles += stored.is_new_cycle
            self.intake.in_known_cycles += bool(stored.game.cycle) and not stored.is_new_cycle
            if stored.game.cycle and stored.is_new and self.names_cycles:
                kind = "a NEW CYCLE," if stored.is_new_cycle else "the catalogued cycle"
                self.report(f"{stored.game.deal} runs into {kind} {stored.game.cycle}")
        return outcomes

    def finish(self, finder: str | None = None) -> Intake:
        """Stores each run's finder and progress, now that its finds are stored, and returns the
        counts. Received runs that have no finder get `finder`.

        If any row was refused, a run that already has games here keeps its old count of games,
        since that row may be one of its finds.
        """
        for run in self.named:
            received_runs.take_name(self.catalog, run, finder)
        for run in self.runs.values():
            held = received_runs.adopt(self.catalog, run)
            try:
                if self.intake.refused and 0 < held.games < run.games:
                    raise BadInputError("some rows were refused")
                received_runs.advance(self.catalog, run)
                self.intake.runs += run.games > held.games
            except BadInputError as error:
                self.report(f"run {held.run} keeps its {held.games:,} games here: {error}")
        if self.runs:
            self._judge(set(self.numbers.values()))
        if self.first and not self.catalog.row(
            "SELECT 1 FROM find WHERE deal = ?", self.first.deal
        ):
            raise LostDatabaseError(
                f"the database {self.catalog.path} was overwritten while in use"
            )
        return self.intake

    def _judge(self, numbers: set[int]) -> None:
        """Tells the user of finds whose credit moved to another run. For the runs in `numbers`, and
        those that share a seed with them, it also reports a doubtful count of games, or games that
        an older run has played too."""
        for (winner, loser), count in self.rivals.taken.items():
            self.report(
                f"run {winner} takes {plural(count, 'find')} from run {loser}: it was first"
            )
        efforts = Efforts(self.catalog, numbers)
        for run in efforts.runs.values():
            for remark in efforts.remarks_on(run):
                self.report(f"run {run.run} {remark}")


def import_deals(
    catalog: Catalog,
    entries: Iterable[Entry],
    *,
    finder: str | None = None,
    source: str | None = None,
    report: Callable[[str], None] | None = None,
    retrace: Retrace | None = None,
) -> Intake:
    """Replays and stores the entries from `read_deals`. `report` gets bad lines and wrong claims.

    `finder` and `source` apply to the entries that name none. A deal that was imported before gains
    the credit that it lacks. If two runs claim the same rare find, `retrace=bmn.retrace` plays
    their seeds again to tell which run really found it.
    """
    receiver = _Receiver(catalog, report, retrace)
    default = credit_of({"finder": finder, "source": source})
    receiver.names_cycles = True
    for chunk in chunks(_accepted(entries, default, receiver), _ROWS_IN_A_TRANSACTION):
        outcomes = zip(receiver.store([find[:2] for find in chunk]), chunk, strict=True)
        known = [(game, given) for stored, (game, _, given) in outcomes if not stored.is_new]
        receiver.intake.credited += fill_in_credit(catalog, known)
    return receiver.finish(default.finder)


def _accepted(
    entries: Iterable[Entry], default: Credit, receiver: _Receiver
) -> Iterator[tuple[Game, Credit, Credit]]:
    """Replays the entries, stores their runs, and reports the bad ones. Yields each good game with
    two credits: the one to store, which is dated now if the entry has no date, and the one that the
    entry gave."""
    started = now()
    dated = lru_cache(256)(lambda credit: replace(credit, found_at=started))
    for entry, game in replayed(entries):
        try:
            if entry.error:
                raise BadInputError(entry.error)
            if "run_record" in entry.fields:
                run = check_run(entry.fields["run_record"])
                receiver.adopt(run.uid, run)
            if game:
                given = _credit(entry, game, default, receiver)
                yield game, given if "found_at" in entry.fields else dated(given), given
        except BadInputError as error:
            receiver.refuse(f"line {entry.line}", error)


def _off_the_lists(entry: Entry, game: Game, receiver: _Receiver) -> str | None:
    """Returns a warning if a game cannot count for a record, because its hands differ in size or
    its deck is unusual, or else None. An unusual deck is mentioned only once, unless it looks like
    a known deck mistyped."""
    if entry.is_whole or not entry.written:
        if game.even or "deck" in entry.fields or not entry.written:
            return None
        sizes = " and ".join(str(len(hand)) for hand in entry.written.position)
        return f"the hands have {sizes} cards, so this is a position, and on no record list"
    deck = entry.written.position.deck
    if typo := likely_typo(deck):
        return f"this has {typo}, so it is on no record list of a known deck: is it mistyped?"
    if game.deck in receiver.odd_decks or len(receiver.odd_decks) >= _MOST_ODD_DECKS:
        return None
    receiver.odd_decks.add(game.deck)
    return f"the deck is {quoted(deck)}, whose games are on no record list of a known deck"


@lru_cache(maxsize=256)
def _personal_credit(
    finder: str | None, source: str | None, date: str | None
) -> tuple[Credit, str | None]:
    """Returns the credit for a row's finder, source and date, with a warning if the date is
    unclear, or else None. It is cached, since most rows of a file have the same three."""
    found_at, remark = (None, None) if date is None else read_date(date)
    return credit_of({"finder": finder, "source": source, "found_at": found_at}), remark


def _credit(entry: Entry, game: Game, default: Credit, receiver: _Receiver) -> Credit:
    """Returns the credit that an entry states, with the finder and source of `default` if it has
    none. Reports the entry's faults, such as a length that the replay `game` contradicts. Raises if
    the game is undecided."""
    if game.status == "undecided":
        raise BadInputError("the game is undecided: it neither ends nor repeats within the limit")
    fields = entry.fields
    remarks = list(differences(entry.written, fields, game))
    is_corrected = bool(remarks)
    run = str(fields.get("run_uid"))
    if run in receiver.numbers:  # an unnamed find gets its run's name
        default = replace(default, finder=None)
    credit, about_date = _personal_credit(
        str(fields["finder"]) if "finder" in fields else default.finder,
        str(fields["source"]) if "source" in fields else default.source,
        str(fields["found_at"]) if "found_at" in fields else None,
    )
    if "run_uid" in fields or "parent" in fields or "ancestors" in fields:
        if "run_uid" in fields and run not in receiver.numbers and run not in receiver.forgotten:
            remarks.append("its run is not in the file, so it counts as imported")
        numbers = {name: whole(fields.get(name)) for name in ("batch", "batch_games")}
        credit = receiver.credit_here(credit_of({**fields, **vars(credit), **numbers}), run)
    receiver.intake.corrected += is_corrected
    for remark in filter(None, [*remarks, about_date, _off_the_lists(entry, game, receiver)]):
        receiver.report(f"line {entry.line}: {remark}")
    return credit


def merge(
    catalog: Catalog,
    other: str | os.PathLike[str],
    *,
    report: Callable[[str], None] | None = None,
    retrace: Retrace | None = None,
    mine: bool = False,
) -> Intake:
    """Takes in another database's finds with their runs and credit, replaying each.

    A row whose length or result differs from its replay is refused, and `report` is told. The other
    database is only read. If two runs claim the same rare find, `retrace=bmn.retrace` plays their
    seeds again to tell which really found it. With `mine`, the runs that were started there become
    this database's own, provided that no row was refused.
    """
    receiver = _Receiver(catalog, report, retrace)
    with Catalog(other, read_only=True) as theirs:
        if theirs.file.samefile(catalog.file):
            receiver.report("skipped, since it is the database that is being merged into")
            return receiver.intake
        if mine and held_runs(theirs.path):
            raise BadInputError(f"a hunt is going on in {other}: end it first")
        theirs.db.conn.text_factory = receiver.decoded
        theirs.db.conn.execute("BEGIN")  # reads one snapshot, though a hunt may be writing
        for row in theirs.rows("SELECT * FROM run ORDER BY id"):
            with receiver.refusing(f"run {row['id']}"):
                receiver.adopt(row["id"], check_run(row))
        for row in theirs.rows("SELECT * FROM cycle"):  # never copied, but rebuilt from its finds
            if row != catalog.row("SELECT * FROM cycle WHERE id = ?", row["id"]):
                with receiver.refusing(f"cycle {quoted(row['id'])}"):
                    check_cycle(row)
        for chunk in chunks(theirs.rows("SELECT * FROM find ORDER BY id")):
            finds = []
            for row in chunk:
                with receiver.refusing(f"find {quoted(row['deal'], 300)}"):
                    game = check_find(row)
                    credit = credit_of(row)
                    if (
                        credit.run not in (None, *receiver.forgotten)
                        and credit.run not in receiver.numbers
                    ):
                        raise BadInputError(f"its run {credit.run} is missing or was refused")
                    finds.append((game, receiver.credit_here(credit, credit.run)))
            receiver.store(finds)
    intake = receiver.finish()
    for run in receiver.runs.values() if mine and not intake.refused else ():
        with receiver.refusing(f"run {run.run}"):
            if not run.received:
                received_runs.make_own(catalog, run)
    return intake
