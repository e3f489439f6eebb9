"""Plays a file's deals, under the usual rules or a variant of them."""

from collections.abc import Callable, Iterator
from typing import Any

from ...engine.game import Game
from ...engine.rules import USUAL, Rules
from ...engine.variants import replay_under
from ...wording.errors import BadInputError
from ..single_games import seated
from .dealfile import read_deals
from .entries import Entry
from .opening import lines_of
from .replaying import play_entries


def play_file(
    source: str, rules: Rules, max_tricks: int, report: Callable[[str], object], **notation: Any
) -> Iterator[tuple[Entry, Game | None]]:
    """Yields each deal of a file, as an `Entry`, with its game; an entry without a deal has None.

    `notation` has the options of `read_deals`, and `report` is called with its notes on the file.
    For three players or more, each line must be one deal, and there are no notes.
    """
    if rules == USUAL:
        yield from play_entries(read_deals(source, report=report, **notation), max_tricks)
    elif rules.players == 2:
        for entry in read_deals(source, report=report, **notation):
            deal = entry.written
            yield (
                entry,
                replay_under(rules, deal.position, deal.first, max_tricks) if deal else None,
            )
    elif notation.pop("columns", None):
        raise BadInputError("for three players or more, a file has one deal a line, and no columns")
    else:
        for number, line in enumerate(lines_of(source), 1):
            try:
                if text := line.partition("#")[0].strip():
                    yield (
                        Entry(number),
                        replay_under(rules, *seated(text, rules, **notation), max_tricks),
                    )
            except BadInputError as error:
                yield Entry(number, error=str(error)), None
