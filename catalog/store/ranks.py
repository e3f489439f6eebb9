"""Reads the lengths of all the families that bmn's authors have found.

They ship with bmn, so that a game's rank can count families that the user's database lacks.
"""

import json
from functools import cache
from importlib.resources import files

PROJECT = "the bmn project"  # the finder of its own runs
FAMILIES = files(__package__) / "data" / "families.json"


@cache
def shipped_families(deck: str) -> dict[str, int]:
    """Returns the length in cards of each of a deck's shipped families, by its id, or {} if none
    ship. `scripts/ship_records.py` writes them."""
    return dict(json.loads(FAMILIES.read_text(encoding="utf-8")).get(deck, {}))
