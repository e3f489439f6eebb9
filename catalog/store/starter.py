"""The rows that ship with the package. `scripts/ship_records.py` chooses and replays them."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

STARTER = files(__package__) / "data" / "starter.jsonl"


def starter_rows(mentioning: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Table and row. Columns that are NULL are left out."""
    for line in STARTER.read_text(encoding="utf-8").splitlines():
        if mentioning in line:
            yield from json.loads(line).items()
