"""Decides what the columns of a table, or the keys of a JSON object, are used for.

A column's use is the field that it fills, such as `deal`, `cards` or `finder`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any
from unicodedata import normalize

from ...engine.notation.remarks import NAMES_NO_LEADER
from ...wording.errors import BadInputError
from ...wording.quoting import quoted

IGNORE = "ignore"

_SYNONYMS = {  # other headings for each use, in order of preference
    "deal": "deals hands startinghands position",
    "hand1": "player1 p1 playera handa a left",
    "hand2": "player2 p2 playerb handb b right",
    "first": "leader lead leads firstplayer starts starter startingplayer whostarts wholeads "
    "whogoesfirst whoplaysfirst firsttoplay",
    "cards": "cardsplayed turns length",
    "tricks": "trickswon pools poolswon piles rounds",
    "finder": "foundby discoverer author who name",
    "found_at": "date found when year",
    "source": "url link reference",
    **dict.fromkeys(("deck", "status", "winner", "moves", "lead_in_cards", "lead_in_tricks"), ""),
    **dict.fromkeys(("period_cards", "period_tricks"), ""),
}
_OURS = (  # other columns that bmn writes: provenance, and figures that a replay recomputes
    *("run", "run_uid", "run_record", "batch", "batch_games", "parent", "mutation", "ancestors"),
    *("family", "cycle", "cycle_position", "even", "swaps_seats", "lead_in", "period", "rules"),
    *("found_year", "found_again_by", "found_again_at"),
)
_USES = {
    word: (use, preference)
    for use, words in (_SYNONYMS | dict.fromkeys(_OURS, "")).items()
    for preference, word in enumerate((use.replace("_", ""), *words.split()))
}
_SEAT = re.compile(r"(?:player|hand|p)?[ _]?([12ab])(?:\.0+)?")
_HINTS_AT_LEADER = re.compile(r"lead|start|first(?!name)|begin|open|dealer|to(?:move|play)|^turn$")
_MOST_NAMED = 20  # the most columns or lines that one note lists


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", heading).lower())


def _seat(value: object) -> int | None:
    match = _SEAT.fullmatch(str(value).strip().lower())
    return match and (1 if match[1] in "1a" else 2)


def leader_in(value: object) -> int:
    if seat := _seat(value):
        return seat
    raise BadInputError(f"the leader must be 1 or 2, not {quoted(value)}")


def listed(items: Iterable[str]) -> str:
    some = list(islice(items, _MOST_NAMED + 1))
    return ", ".join(some[:_MOST_NAMED]) + (" and more" if len(some) > _MOST_NAMED else "")


class Columns:
    """Decides the use of each column of one file, and remembers those decisions to tell the user.
    `given` has the user's own choices: a use for a heading, or for a column's number."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given = {str(column).strip().lower(): use for column, use in given.items()}
        for column, use in self._given.items():
            if _word(use) not in _USES and use != IGNORE:
                uses = ", ".join([*islice(_SYNONYMS, 12), IGNORE])
                raise BadInputError(f"a column cannot be used as {quoted(use)}: give one of {uses}")
            self._given[column] = use if use == IGNORE else _USES[_word(use)][0]
        self._met: set[str] = set()  # the given columns that the file has
        self._used: dict[str, str] = {}
        self._unused: dict[str, None] = {}
        self.uses = lru_cache(64)(self._uses)

    def _uses(self, headings: tuple[str, ...]) -> dict[str, str]:
        """Returns, by heading, the use of each column that has one. If several columns could have
        the same use, the user's choice wins, or else the heading that comes first in _SYNONYMS."""
        offers = []
        for number, heading in enumerate(headings, 1):
            keys = self._given.keys() & {heading.strip().lower(), str(number)}
            self._met |= keys
            if offer := (self._given[min(keys)], -1) if keys else _USES.get(_word(heading)):
                offers.append((offer[1], number, offer[0], heading))
        holders = {use: heading for _, _, use, heading in sorted(offers, reverse=True)}
        return {h: use for *_, use, h in offers if use == IGNORE or holders[use] == h}

    def is_header(self, cells: list[str]) -> bool:
        """Tells whether a row is a header, with a heading for the deal or for both hands. Only the
        cells' text decides: a use that the user gave for a column's number plays no part."""
        names = [cell.strip().lower() for cell in cells if cell.strip()]
        if (len(names) < 2 and names != ["deal"]) or any("--" in name for name in names):
            return False
        uses = {self._given.get(name) or _USES.get(_word(name[:99]), " ")[0] for name in names}
        return "deal" in uses or {"hand1", "hand2"} <= uses

    def record(self, uses: Mapping[str, str], unused: Iterable[str]) -> None:
        """Remembers, for `notes`, the uses of one row's headings, and the unused headings."""
        if len(self._used) + len(self._unused) < 1000:
            self._used.update(uses)
            self._unused.update(dict.fromkeys(unused))

    def notes(self) -> Iterator[str]:
        """Yields messages for the user: which columns they named that the file lacks, which were
        used for what, and which were not used. It lists the uses only if a column went unused, or
        was used under another name than its heading."""
        for column in sorted(self._given.keys() - self._met):
            yield f"there is no column {quoted(column)}"
        used = {h: use for h, use in self._used.items() if use in _SYNONYMS}
        is_plain = (_word(h) in (_word(use), "date") or h.isdigit() for h, use in used.items())
        if used and (self._unused or not all(is_plain)):
            pairs = (use if h == use else f"{quoted(h)} as {use}" for h, use in used.items())
            yield f"columns used: {listed(pairs)}"
        if self._unused:
            names = listed(map(quoted, self._unused))
            yield f"columns not used: {names} (--column COLUMN=USE maps one)"


def possible_leaders(rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Yields the headings of the columns that look as if they say which player lays first. `rows`
    holds only the cells that have no use."""
    columns: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for heading, value in row.items():
            columns[heading].append(str(value)[:30].removesuffix(".0"))
    for place, (heading, values) in enumerate(columns.items()):
        word, seats = _word(heading.rpartition(".")[2]), {_seat(v) or v for v in values}
        numbers_the_rows = place == 0 and values in (["1", "2"], ["0", "1"], ["0", "1", "2"])
        holds_seats = seats in ({2}, {1, 2}, {"0", 1}) and not numbers_the_rows
        is_short = re.fullmatch(r"[012]|[^\W\d][\w ]{0,20}", values[0])
        if (holds_seats and not re.fullmatch(f"|{NAMES_NO_LEADER}", word)) or (
            is_short and _HINTS_AT_LEADER.search(word)
        ):
            yield heading
