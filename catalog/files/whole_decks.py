"""Searches lines or cells for whole decks: stretches of text with exactly the cards of a deck that
bmn expects, such as `standard`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ...engine.notation import Notation, Written, around
from ...engine.notation.finding import Found, doubting_halves
from ...engine.notation.remarks import take_remarks
from ...wording.errors import BadInputError
from ...wording.quoting import quoted


class WholeDeck(NamedTuple):
    first: int  # it lies on the lines or cells [first:last]
    last: int
    found: Found
    beside: str  # the other text of those lines or cells, up to any neighbouring deck
    has_neighbours: bool  # it shares a line or cell with another deck

    def written(self, notation: Notation) -> Written:
        written = notation.written(self.found, self.beside)
        if self.has_neighbours and written.first != (notation.first or 1):
            raise BadInputError(
                "player 2 leads, but in which deal? Put each deal on its own line, or give --first"
            )
        return written


def decks_among(pieces: Sequence[str], separator: str, notation: Notation) -> Iterator[WholeDeck]:
    text = separator.join(pieces)
    starts = list(accumulate((len(piece) + len(separator) for piece in pieces), initial=0))
    found = notation.find(text)
    doubted = found if notation.deck else list(doubting_halves(found))
    spans = [one.span_among(starts) for one in found]
    decks_on = Counter(piece for first, last in spans for piece in range(first, last))
    for index, (one, (first, last)) in enumerate(zip(found, spans, strict=True)):
        start = max(starts[first], found[index - 1].end if index else 0)
        end = min([starts[last] - len(separator), *(o.start for o in found[index + 1 : index + 2])])
        has_neighbours = decks_on[first] > 1 or decks_on[last - 1] > 1
        is_a_whole_row = len(found) == 1 and "\n" not in separator
        is_one_game = is_a_whole_row or (last - first == 1 and not has_neighbours)
        its = one if is_one_game else doubted[index]
        yield WholeDeck(first, last, its, around(one, text, start, end), has_neighbours)


def leader_elsewhere(texts: Iterable[object]) -> str | None:
    """Returns an error message if any of `texts`, the lines or cells around a deal, seems to say
    that player 2 leads. Returns None otherwise."""
    for text in texts:
        if isinstance(text, str) and len(text) > 6:
            remarks = take_remarks(text[:999], is_beside_cards=False)
            if remarks.first == 2 or remarks.doubt:
                return f"{quoted(text)} may say who leads in this deal: give --first"
    return None
