"""Answers the queries of the builder of endless games: see `search.loops.build.CycleStore`."""

from collections.abc import Iterable

from .file import DatabaseFile
from .ranks import PROJECT


class BuilderQueries(DatabaseFile):
    def cycles_to_start_from(self, deck: str) -> list[tuple[str, str, bool]]:
        sql = (
            "SELECT min(cycle) AS id, position, finder,"
            " run IS NULL AND finder IS NOT ?2 AS is_published"
            " FROM cycles WHERE deck = ?1 GROUP BY shape, is_published ORDER BY id"
        )
        return [
            (
                row["position"],
                f"{row['id']} ({row['finder']})" if row["finder"] else row["id"],
                bool(row["is_published"]),
            )
            for row in self.rows(sql, deck, PROJECT)
        ]

    def pieces_to_start_from(self, deck: str) -> list[tuple[str, str]]:
        sql = (
            "SELECT piece || '/' || small_hand AS text, min(run) AS run FROM pieces"
            " WHERE deck = ? GROUP BY text ORDER BY cards DESC, text"
        )
        return [(row["text"], f"run {row['run']}") for row in self.rows(sql, deck)]

    def deals_reaching(self, cycles: Iterable[str]) -> list[int]:
        sql = "SELECT deals FROM cycle WHERE id = ?"
        return [row["deals"] or 0 for cycle in cycles for row in self.rows(sql, cycle)]
