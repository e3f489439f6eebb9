"""Reads the deals in a table's row or a JSON value. Each deal or error becomes an `Entry`.

A whole deck is a stretch of text with exactly the cards of the standard deck, or of another that
bmn expects. It is taken for a deal even if no heading says so.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ...engine.card_games import WAR, card_game
from ...engine.game import Game
from ...engine.notation import Notation, Written
from ...engine.notation.finding import resembles_deal
from ...engine.notation.remarks import normalised
from ...engine.rules import ONLY_THE_USUAL
from ...engine.war import game as war_game
from ...engine.war.notation import Deal
from ...engine.war.rules import Rules
from ...wording.errors import BadInputError
from .columns import Columns, leader_in
from .whole_decks import decks_among, leader_elsewhere

_OF_THE_DEAL = ("deal", "hand1", "hand2")
_OF_ANY_DEAL = ("deck", "first", "finder", "found_at", "source")  # a row's deals all share these
_MOST_CELLS = 200  # unused cells kept with one deal; the cap keeps reading time linear
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "Err:")
_WORDS_OR_NOTHING = re.compile(r"[^/]*[bfgilmpruvwy][^/]*|`*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """A deal in a file with the other fields of its row, or the reason that a line is bad. An entry
    with neither stands for a run's record, which is then in `fields`, or for a skipped line."""

    line: int
    written: Written | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None
    war_deal: tuple[Deal, Rules] | None = None  # in place of `written`, for a deck of War
    is_whole: bool = False  # its cards make a known deck
    unused: Mapping[str, Any] = field(default_factory=dict)  # the row's unused cells, by heading
    is_a_piece: bool = False  # it has cards that make no whole deck, and is skipped

    @property
    def war(self) -> Game | None:
        """Returns the played game if the entry is a deal of War, or else None."""
        return self.war_deal and war_game.replay(*self.war_deal)


def _as_text(value: object) -> str:
    """Returns a cell or a list of cards as text. Any other list, or an object, gives no text."""
    if isinstance(value, list):
        is_cards = all(not isinstance(v, dict | list) and len(str(v)) < 4 for v in value)
        return ",".join(map(str, value)) if is_cards else ""
    return "" if isinstance(value, dict | None) else str(value)


@dataclass(frozen=True)
class RowReader:
    """Reads the rows of one file. In its methods, `outer` is an entry without a deal. It has the
    line number, and the fields, such as a finder, that come from enclosing JSON objects."""

    notation: Notation
    columns: Columns

    def entries(self, outer: Entry, value: object) -> list[Entry]:
        """Returns the entries of one row, `value`. It reads the deal from the columns that are
        headed as a deal or as hands, or else searches all the cells for whole decks."""
        if isinstance(value, list) and not _as_text(value):
            fields = {use: its for use, its in outer.fields.items() if use in _OF_ANY_DEAL}
            items = {f"item {n}": item for n, item in enumerate(value, 1)}
            return list(self._search(replace(outer, fields=fields), items, {}))
        row = value if isinstance(value, dict) else {"": value}
        uses = self.columns.uses(tuple(row))
        own = {use: row[h] for h, use in uses.items() if row[h] not in (None, "")}
        has_hands = "hand1" in own or "hand2" in own
        deal = own.get("deal", (own.get("hand1", ""), own.get("hand2", "")) if has_hands else None)
        if deal is None and "run_record" in own:
            return [Entry(outer.line, fields=own)]
        if deal is None or isinstance(deal, dict):
            return list(self._search(outer, row, uses))
        named, text = self._read(self._with_cells(outer, row, uses, ()), deal), str(deal)
        is_cards = resembles_deal(text) or text.startswith(_FORMULA_ERRORS)
        if not named.is_whole and (isinstance(deal, list) or not is_cards):
            others = list(self._search(outer, row, uses))  # "deal" may hold just a row's number
            is_words = named.error and _WORDS_OR_NOTHING.fullmatch(text[:99])
            if is_words or any(one.written for one in others):
                return others
        self.columns.record(uses, (h for h in named.unused if "." not in h or h in row))
        return [named]

    def _with_cells(
        self, outer: Entry, row: Mapping[str, Any], uses: Mapping[str, str], cards: Collection[str]
    ) -> Entry:
        """Returns `outer` with a row's cells added: to its `fields` if `uses` has their heading, or
        else to its `unused`. `cards` has the headings of cells that hold a deal, which are left
        out."""
        cells = {h: value for h, value in row.items() if h not in cards and value not in (None, "")}
        fields = {uses[h]: value for h, value in cells.items() if h in uses}
        unused = {h: value for h, value in cells.items() if h not in uses and _as_text(value)}
        for h in (h for h in cells if isinstance(row[h], dict) and h not in uses):
            inner = {
                f"{h}.{key}": _as_text(its) for key, its in islice(row[h].items(), _MOST_CELLS)
            }
            if not any(map(resembles_deal, inner.values())):  # else they describe another deal
                unused |= inner
        unused = dict(islice({**outer.unused, **unused}.items(), _MOST_CELLS))
        return Entry(outer.line, fields={**outer.fields, **fields}, unused=unused)

    def _notation_of(self, entry: Entry) -> Notation:
        if "first" not in entry.fields:
            if doubt := not self.notation.first and leader_elsewhere(entry.unused.values()):
                raise BadInputError(doubt)
            return self.notation
        if self.notation.first not in (None, stated := leader_in(entry.fields["first"])):
            raise BadInputError(f"the row says that player {stated} leads, but --first differs")
        return replace(self.notation, first=stated)

    def _read(self, blank: Entry, deal: Any) -> Entry:
        """Returns the entry `blank` with `deal`, a text or a pair of hands, parsed into it. If the
        deal cannot be read, it returns an entry with the error."""
        deck = blank.fields.get("deck")
        try:
            if isinstance(deal, str) and deal.startswith(_FORMULA_ERRORS):
                raise BadInputError("a spreadsheet took the deal for a formula: type ' before it")
            if re.match(r"\d+ players, penalties", str(blank.fields.get("rules"))):
                raise BadInputError(ONLY_THE_USUAL)
            if deck and card_game(deck) is WAR:
                return replace(blank, war_deal=WAR.read(deal, deck), is_whole=True)
            notation = self._notation_of(blank)
            if deck and not notation.deck:
                with suppress(BadInputError):  # a wrong deck is reported later, as a claim
                    written = replace(notation, deck=str(deck)).read(deal)
                    return replace(blank, written=written, is_whole=True)
            written = notation.read(deal)
            return replace(blank, written=written, is_whole=written.position.deck in notation.decks)
        except BadInputError as error:
            return Entry(blank.line, error=str(error))

    def _search(
        self, outer: Entry, row: Mapping[str, Any], uses: Mapping[str, str]
    ) -> Iterator[Entry]:
        """Yields an entry for each whole deck in a row's cells. A cell that is itself a JSON list
        or object is read as a row of its own. `uses` maps headings to the fields that they fill."""
        uses = {h: use for h, use in uses.items() if use not in _OF_THE_DEAL}
        headings = [h for h in row if uses.get(h, "deck") == "deck"]  # "deck" may hold the cards
        texts = [normalised(_as_text(row[h])) for h in headings]
        decks = list(decks_among(texts, " |", self.notation))
        held = {h for deck in decks for h in headings[deck.first : deck.last]}
        nested = [h for h, text in zip(headings, texts, strict=True) if row[h] and not text]
        blank = self._with_cells(outer, row, uses, held)
        if decks[1:]:  # with several deals, it is unclear which one a figure describes
            shared = {use: its for use, its in blank.fields.items() if use in _OF_ANY_DEAL}
            blank = replace(blank, fields=shared)
        found = {heading: self.entries(blank, row[heading]) for heading in nested}
        for deck in decks:
            try:
                written = deck.written(self._notation_of(blank))
                entry = replace(blank, written=written, is_whole=True)
                self.columns.record({h: uses[h] for h in uses if h not in held}, blank.unused)
            except BadInputError as error:
                entry = Entry(outer.line, error=str(error))
            found.setdefault(headings[deck.first], []).append(entry)
        for heading, text in zip(headings, texts, strict=True):
            is_a_piece = heading not in held and resembles_deal(text)
            yield from (
                [Entry(outer.line, is_a_piece=True)] if is_a_piece else found.get(heading, ())
            )
