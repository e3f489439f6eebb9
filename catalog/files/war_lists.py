"""Reads a file of War deals: one deal in any notation, or a list with a deal or hand per line."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ...engine.card_games import WAR
from ...engine.notation import MAX_CHARACTERS
from ...engine.notation.remarks import normalised, without_comments
from ...engine.war.notation import Deal, dealt, read_deal
from ...engine.war.rules import Rules
from ...wording.errors import BadInputError
from .entries import Entry
from .opening import lines_of

_MOST_LINES_OF_A_DEAL = 2100  # CodinGame's format has one card on each line
_ROW_LABEL = re.compile(r"^\d{1,18}(?::|[.)]\s)")
_BETWEEN_HANDS = re.compile(r"[/|]|\bvs\b|[\])].*[\[(]", re.IGNORECASE)


def _texts_of_deals(lines: Iterable[str], is_a_deck: bool) -> Iterator[tuple[int, str]]:
    """Yields each deal's line number and text. A line that shows no break between two hands is
    taken for one hand, and joined with the next such line. With `is_a_deck`, each line is a deal of
    its own, written as one list of cards."""
    waiting: tuple[int, str] | None = None
    for number, line in enumerate(lines, 1):
        text = _ROW_LABEL.sub("", without_comments(normalised(line)).strip()).strip(",; \t")
        if not text:
            continue
        if is_a_deck or _BETWEEN_HANDS.search(text[:MAX_CHARACTERS]):
            yield from filter(None, (waiting, (number, text)))
            waiting = None
        elif waiting:
            yield waiting[0], f"{waiting[1]}\n{text}"
            waiting = None
        else:
            waiting = number, text
    yield from filter(None, [waiting])


def war_entries(
    source: str | Path, read: Callable[[str], tuple[Deal, Rules]], is_a_deck: bool = False
) -> Iterator[Entry]:
    """Yields an `Entry` with each deal of a file, or with the error that the parser `read` raised
    for it. `is_a_deck` says that a deal is written as one list of cards, and not as two hands."""
    lines = lines_of(source)
    head = list(islice(lines, _MOST_LINES_OF_A_DEAL + 1))
    if len(head) <= _MOST_LINES_OF_A_DEAL:
        with suppress(BadInputError):
            yield Entry(1, war_deal=read("".join(head)), is_whole=True)
            return
    for number, text in _texts_of_deals(chain(head, lines), is_a_deck):
        try:
            yield Entry(number, war_deal=read(text), is_whole=True)
        except BadInputError as error:
            yield Entry(number, error=str(error))


def entries_of_deck(source: str | Path, deck: str) -> Iterator[Entry]:
    """Reads deals of one named deck, such as `war:10:winner`. The name also gives the rules."""
    return war_entries(source, partial(WAR.read, deck=WAR.deck_name(deck)))


def entries_under(source: str | Path, rules: Rules) -> Iterator[Entry]:
    """Reads deals of War that are to be played under `rules`. A deal may have any size, but one
    that uses only part of a standard deck is an error. Ranks are renumbered so that the lowest is
    1."""

    def read(text: str) -> tuple[Deal, Rules]:
        deal = read_deal(text)
        if len(deal.names) != deal.pack.size:
            raise BadInputError(f"it has {len(deal.names)} of the {deal.pack.size} standard cards")
        ranks = [rank + 1 - deal.pack.lowest for rank in deal.left + deal.right]
        return dealt(ranks, deal.pack.numbered, len(deal.left)), rules

    return war_entries(source, read)
