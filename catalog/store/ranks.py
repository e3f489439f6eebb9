"""The lengths of all the families in the project's own book.

A new database gets only the best of those finds, since each costs a replay. A rank among so few
would flatter, so ranks also count the families that a database lacks.
"""

import json
from functools import cache
from importlib.resources import files

FAMILIES = files(__package__) / "data" / "families.json"


@cache
def shipped_families(deck: str) -> dict[str, int]:
    """The cards of each, by its id. `scripts/ship_records.py` writes them from replayed rows."""
    return dict(json.loads(FAMILIES.read_text(encoding="utf-8")).get(deck, {}))
