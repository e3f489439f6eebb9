"""`import` and `merge`: takes finds and their runs into a database, a chunk at a time."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..engine.errors import BadInputError, LostDatabaseError, plural, quoted
from ..engine.game import Game
from ..engine.runs import Retrace, Run, Stored, now
from .disputes import Disputes
from .effort import Efforts
from .files.claims import differences, likely_typo, read_date, whole
from .files.entries import Entry
from .files.replaying import chunks, replayed
from .store import evidence
from .store.database import Catalog
from .store.rows import Credit, credit_of
from .store.run_lock import held_runs
from .verifying.checks import check_credit, check_cycle, check_find, check_run

# A commit writes each page of the indexes that its rows touch, so small ones make a large import
# slow.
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
    """Takes in finds and the runs behind them, and keeps count."""

    def __init__(
        self, catalog: Catalog, report: Callable[[str], None] | None, retrace: Retrace | None
    ) -> None:
        self.disputes = Disputes(catalog, retrace) if retrace else None
        self.catalog, self.report = catalog, report or (lambda _: None)
        self.intake = Intake()
        self.names_cycles = False
        self.first: Game | None = None  # of those added; if it is gone at the end, so is the file
        self.numbers: dict[object, int] = {}  # each run's local number, by its uid or foreign id
        self.runs: dict[str, Run] = {}  # by uid, the furthest copy of each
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
                f"a text is not UTF-8, and is taken with its bytes written out: {shown[:80]}"
            )
        return shown

    def adopt(self, name: object, run: Run) -> None:
        self.numbers[name] = self.catalog.adopt_run(run)
        self.runs[run.uid] = max(run, self.runs.get(run.uid, run), key=lambda copy: copy.games)

    def store(self, finds: list[tuple[Game, Credit]]) -> list[Stored]:
        outcomes = self.catalog.add_replayed(finds)
        if self.disputes:
            self.disputes.settle(finds)
        for stored in outcomes:
            self.first = self.first or (stored.game if stored.is_new else None)
            self.intake.added += stored.is_new
            self.intake.known += not stored.is_new
            self.intake.new_cycles += stored.is_new_cycle
            self.intake.in_known_cycles += bool(stored.game.cycle) and not stored.is_new_cycle
            if stored.game.cycle and stored.is_new and self.names_cycles:
                kind = "a NEW CYCLE," if stored.is_new_cycle else "the catalogued cycle"
                self.report(f"{stored.game.deal} runs into {kind} {stored.game.cycle}")
        return outcomes

    def finish(self) -> Intake:
        """Records each run's progress, which has waited until its finds were stored. If any row was
        refused, a run that already had progress here is left alone, since the row may be its
        find."""
        for run in self.runs.values():
            held = self.catalog.load_run(self.catalog.adopt_run(run))
            try:
                if self.intake.refused and 0 < held.games < run.games:
                    raise BadInputError("some rows were refused")
                self.catalog.advance_run(run)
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
        """Notes the evidence of the runs that have come, and reports what counts for less."""
        won = self.disputes.won if self.disputes else Counter()
        for (winner, loser), count in won.items():
            rival = f"run {loser}" if loser else "a forgotten run"
            self.report(
                f"run {winner} takes {plural(count, 'find')} from {rival}: its seed gives them"
            )
        changed = numbers | {loser for _, loser in won if loser}
        evidence.note(self.catalog, changed)
        efforts = Efforts(self.catalog, changed)
        for run in efforts.runs.values():
            for remark in efforts.remarks_on(run) if run.run in changed else ():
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
    the credit that it lacks. With `bmn.retrace`, a run takes back finds that another has copied.
    """
    receiver = _Receiver(catalog, report, retrace)
    default = credit_of({"finder": finder, "source": source})
    receiver.names_cycles = True
    for chunk in chunks(_accepted(entries, default, receiver), _ROWS_IN_A_TRANSACTION):
        outcomes = zip(receiver.store([find[:2] for find in chunk]), chunk, strict=True)
        known = [(game, given) for stored, (game, _, given) in outcomes if not stored.is_new]
        receiver.intake.credited += catalog.fill_in_credit(known)
    return receiver.finish()


def _accepted(
    entries: Iterable[Entry], default: Credit, receiver: _Receiver
) -> Iterator[tuple[Game, Credit, Credit]]:
    """Yields each good game, its credit to store (undated ones get this moment), and as given."""
    started = now()
    dated = lru_cache(256)(lambda credit: replace(credit, found_at=started))
    for entry, game in replayed(entries):
        try:
            if entry.error:
                raise BadInputError(entry.error)
            if "run_record" in entry.fields:
                run = check_run(entry.fields["run_record"])
                receiver.adopt(run.uid, replace(run, finder=run.finder or default.finder))
            if game:
                given = _credit(entry, game, default, receiver)
                yield game, given if "found_at" in entry.fields else dated(given), given
        except BadInputError as error:
            receiver.refuse(f"line {entry.line}", error)


def _off_the_lists(entry: Entry, game: Game, receiver: _Receiver) -> str | None:
    """Returns a warning if a game is on no record list. An unusual deck is mentioned only once."""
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
    """Returns a credit and any remark on its date. Most rows of a file share one, so it caches."""
    found_at, remark = (None, None) if date is None else read_date(date)
    return credit_of({"finder": finder, "source": source, "found_at": found_at}), remark


def _credit(entry: Entry, game: Game, default: Credit, receiver: _Receiver) -> Credit:
    """Returns the credit that an entry gives, perhaps undated, and reports the entry's faults."""
    if game.status == "undecided":
        raise BadInputError("the game is undecided: it neither ends nor repeats within the limit")
    fields = entry.fields
    remarks = list(differences(entry.written, fields, game))
    is_corrected = bool(remarks)
    credit, about_date = _personal_credit(
        str(fields["finder"]) if "finder" in fields else default.finder,
        str(fields["source"]) if "source" in fields else default.source,
        str(fields["found_at"]) if "found_at" in fields else None,
    )
    if "run_uid" in fields or "parent" in fields or "ancestors" in fields:
        run = receiver.numbers.get(str(fields.get("run_uid")))
        if "run_uid" in fields and run is None:
            remarks.append("its run is not in the file, so it counts as imported")
        numbers = {name: run and whole(fields.get(name)) for name in ("batch", "batch_games")}
        credit = check_credit({**fields, **vars(credit), **numbers, "run": run}, game)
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

    A row whose figures differ from its replay is refused. The other database is only read.
    `retrace` is as for `import_deals`. With `mine`, the runs that were started there become
    this database's own.
    """
    receiver = _Receiver(catalog, report, retrace)
    with Catalog(other, read_only=True) as theirs:
        if theirs.file.samefile(catalog.file):
            receiver.report("skipped, since it is the database that takes the others in")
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
                    credit = check_credit(row, game)
                    if credit.run is not None and credit.run not in receiver.numbers:
                        raise BadInputError(f"its run {credit.run} is missing or was refused")
                    finds.append((game, replace(credit, run=receiver.numbers.get(credit.run))))
            receiver.store(finds)
    intake = receiver.finish()
    for run in receiver.runs.values() if mine and not intake.refused else ():
        with receiver.refusing(f"run {run.run}"):
            if not run.received:
                catalog.make_own(run)
    return intake
