"""Writes and reads the note that says which island a find came from, as in "island 4711".

An island is one of the separate populations of games that the strategy `breed` evolves. The note is
the last `Step` of the find's `lineage`, the list of steps by which the search reached it.
"""

import re
from collections.abc import Sequence

from .runs import Step

_ISLAND = re.compile("island ([0-9]{1,18})")


def step_from_island(position: str, island: int) -> Step:
    return Step(position, f"island {island}")


def island_of(lineage: Sequence[Step]) -> int | None:
    match = _ISLAND.fullmatch(lineage[-1].mutation) if lineage else None
    return int(match[1]) if match else None
