"""Chooses the rows that a new database starts with, and writes them to catalog/store/data/.

    python scripts/ship_records.py [results.db]

A new database gets every imported deal, the project's best families of each named deck, and every
cycle with its first find. Of War's countless cycles it gets only the published ones. The project's
finds ship without their runs, so they count as imported. The lengths of all its families ship too,
so that ranks can count them.

An imported deal that somebody else found becomes a publication, which older databases gain too. So
do the project's records in War. If somebody publishes a deal that the project had stored first,
insert a row into the table `publication` yourself.

The script also marks the runs of results.db as received, since in a user's clone they began
elsewhere.
"""

import json
import sys
from pathlib import Path

import bmn
from bmn.catalog.store.ranks import PROJECT
from bmn.wording.times import now

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "catalog" / "store" / "data"
DECKS = ("standard", "camicia")
BEST_FAMILIES = 20
PUBLISH = """
INSERT OR IGNORE INTO publication SELECT deal, deck, finder, found_at, source FROM find
WHERE run IS NULL AND parent IS NULL AND finder IS NOT ?"""

SHIPPED_CYCLES = """
SELECT * FROM cycle WHERE deck NOT LIKE 'war:%' OR id IN (SELECT cycle FROM find WHERE run IS NULL)
ORDER BY id"""


def publish_war_records(catalog: bmn.Catalog) -> None:
    """Each is dated when it first ships, which is after it was found."""
    for record in bmn.war.records(catalog):
        if record.best > record.published:
            row = record.deal, record.deck, record.finder, now(), "bmn's results.db"
            catalog.db.execute("INSERT OR IGNORE INTO publication VALUES (?, ?, ?, ?, ?)", row)


def starter_lines(catalog: bmn.Catalog) -> list[str]:
    best = {
        game.deal
        for deck in DECKS
        for game in bmn.top(catalog, deck, ours=True, limit=BEST_FAMILIES)
    }
    sql = "SELECT min(id) AS id, deck FROM find WHERE cycle NOT NULL GROUP BY cycle"
    firsts = {row["id"] for row in catalog.rows(sql) if not row["deck"].startswith("war:")}
    rows = [("cycle", row) for row in catalog.rows(SHIPPED_CYCLES)]
    published = list(catalog.rows("SELECT * FROM publication ORDER BY found_at, deal"))
    best |= {row["deal"] for row in published}
    for row in catalog.rows("SELECT * FROM find ORDER BY id"):
        if row["run"] is None or row["deal"] in best or row["id"] in firsts:
            if row["run"] is not None:
                row["source"] = f"bmn's results.db, run {row['run']}"
            rows.append(
                ("find", row | dict.fromkeys(("id", "run", "batch", "batch_games", "is_repeat")))
            )
    rows += [("publication", row) for row in published]
    return [
        json.dumps(
            {table: {name: value for name, value in row.items() if value is not None}},
            separators=(",", ":"),
        )
        for table, row in rows
    ]


def family_lengths(catalog: bmn.Catalog) -> dict[str, dict[str | None, int | None]]:
    return {
        deck: {game.family: game.cards for game in bmn.top(catalog, deck, limit=0)}
        for deck in DECKS
    }


def main() -> None:
    with bmn.Catalog(
        sys.argv[1] if len(sys.argv) > 1 else ROOT / "results.db", create=False
    ) as catalog:
        if failed := bmn.verify(catalog, report=print).failed:
            sys.exit(f"{failed} rows failed, so nothing was written")
        catalog.db.execute(PUBLISH, [PROJECT])
        publish_war_records(catalog)
        lines, families = starter_lines(catalog), family_lengths(catalog)
        catalog.db.execute("UPDATE run SET received = 1, played_here = 0")
        catalog.db.execute("DELETE FROM alert")
    (DATA / "starter.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (DATA / "families.json").write_text(json.dumps(families, indent=0) + "\n", encoding="utf-8")
    print(f"{len(lines)} rows")


if __name__ == "__main__":
    main()
