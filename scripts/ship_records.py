"""Chooses the rows that a new database starts with, and writes catalog/store/data/starter.jsonl.

    python scripts/ship_records.py [results.db]

They are every imported deal, the project's best families of each named deck, and every cycle with
its first find. The project's finds ship without their runs, so they count as imported.
It also marks the runs of results.db as received, since in a user's clone they began elsewhere.
"""

import json
import sys
from pathlib import Path

import bmn
from bmn.catalog.store.starter import SHIPPED_SOURCE

ROOT = Path(__file__).resolve().parents[1]
BEST_FAMILIES = 20


def starter_lines(catalog: bmn.Catalog) -> list[str]:
    best = {
        game.deal
        for deck in ("standard", "camicia")
        for game in bmn.top(catalog, deck, ours=True, limit=BEST_FAMILIES)
    }
    firsts = {
        row["id"]
        for row in catalog.rows(
            "SELECT min(id) AS id FROM find GROUP BY cycle HAVING cycle NOT NULL"
        )
    }
    rows = [("cycle", row) for row in catalog.rows("SELECT * FROM cycle ORDER BY id")]
    for row in catalog.rows("SELECT * FROM find ORDER BY id"):
        if row["run"] is None or row["deal"] in best or row["id"] in firsts:
            if row["run"] is not None:
                row["source"] = f"{SHIPPED_SOURCE}{row['run']}"
            rows.append(("find", row | dict.fromkeys(("id", "run", "batch", "batch_games"))))
    return [
        json.dumps(
            {table: {name: value for name, value in row.items() if value is not None}},
            separators=(",", ":"),
        )
        for table, row in rows
    ]


def main() -> None:
    with bmn.Catalog(
        sys.argv[1] if len(sys.argv) > 1 else ROOT / "results.db", create=False
    ) as catalog:
        if failed := bmn.verify(catalog, report=print).failed:
            sys.exit(f"{failed} rows failed, so nothing was written")
        lines = starter_lines(catalog)
        catalog.db.execute("UPDATE run SET received = 1 WHERE NOT received")
    (ROOT / "catalog" / "store" / "data" / "starter.jsonl").write_text(
        "\n".join(lines) + "\n", encoding="utf-8"
    )
    print(f"{len(lines)} rows")


if __name__ == "__main__":
    main()
