"""Builds the page of `bmn report`: gathers a deck's games, cycles and runs for
`data/report.html`."""

from itertools import islice

from ...engine.cards import Deck
from ...tracking import odds
from ...tracking.runs import Run
from ...wording.errors import whole_number
from ...wording.times import now
from ..luck import long_finds
from ..records import published_record, record_beaten, war_records
from ..status import status_of
from ..store import queries
from ..store.database import Catalog
from ..store.stored import StoredCycle, StoredGame
from ..team.effort import Efforts
from ..team.leaderboard import team_of
from ..team.outlook import outlook_of
from .credit import Credits
from .history_chart import HistoryChart
from .luck_chart import LuckChart
from .templates import render

_SHORT_LIST = 5  # rows for cycles that no deal reaches, and for our best finds of any rank
_MOST_CHARTS = 4
_MOST_FAMILIES_COUNTED = 30_000


def _ranked(
    catalog: Catalog, deck: str, listed: list[StoredGame], ours: list[StoredGame]
) -> list[tuple[int, StoredGame]]:
    deals = {game.deal for game in listed}
    below = ((catalog.rank(game), game) for game in ours if game.deal not in deals)
    return sorted([*queries.ranked(catalog, deck, listed), *below], key=lambda pair: pair[0])


def _families(catalog: Catalog, deck: str) -> int | None:
    """Counts a deck's known families: those stored, and those that bmn's authors have found but
    this database lacks. Returns None if there are too many to count quickly."""
    some = "SELECT DISTINCT family FROM find WHERE even AND deck = ? AND family NOT NULL LIMIT ?"
    (held,) = catalog.rows(f"SELECT count(*) AS n FROM ({some})", deck, _MOST_FAMILIES_COUNTED)
    if held["n"] == _MOST_FAMILIES_COUNTED:
        return None
    return int(held["n"]) + len(catalog.lengths_not_held(deck))


def _with_finds(
    catalog: Catalog, cycles: list[StoredCycle]
) -> list[tuple[StoredCycle, StoredGame]]:
    """Pairs each cycle with the first deal that was found to run into it."""
    firsts = ((one, queries.representative(catalog, one.cycle)) for one in cycles)
    return [(one, StoredGame.of(row)) for one, row in firsts if row]


def _luck_charts(
    catalog: Catalog, efforts: Efforts, runs: list[Run], target: int
) -> list[LuckChart]:
    """Returns, for a few runs, a chart of the best length against what was to be expected. Running
    hunts come first, and then the runs with the best chance of a game of `target` cards."""

    def interest(run: Run) -> tuple[bool, float]:
        of_a_game = odds.chance_of_a_game(run.settings, target) or 0
        return run.run in efforts.held, run.games * of_a_game

    ordered = sorted(runs, key=interest, reverse=True)
    judged = (
        run
        for run in ordered
        if long_finds(efforts, run) and efforts.credible_games(run) == run.games
    )
    return list(islice(filter(None, (LuckChart.of(catalog, run) for run in judged)), _MOST_CHARTS))


def report(
    catalog: Catalog, deck: Deck | str = "standard", *, limit: int = 50, title: str | None = None
) -> str:
    """Returns the HTML page for one deck. `limit` bounds each list; 0 is no limit."""
    name, limit = Deck.parse(deck).name, whole_number("limit", limit, 0)
    few = min(limit, _SHORT_LIST)
    ours = list(queries.top(catalog, name, limit=few, ours=True))
    history = queries.history(catalog, name)
    efforts = Efforts.of_all(catalog)
    outlook = outlook_of(efforts)
    runs = [run for run in efforts.runs.values() if run.settings.deck == name]
    shown = runs[::-1][: limit or None]
    health = status_of(efforts, [run.run for run in shown], outlook)
    team = team_of(efforts, outlook) if name == "standard" and runs else None
    hunts = [run for run in runs if run.best]  # runs that build cycles have no best game
    numbers = {run.run for run in hunts}
    reached = list(queries.cycles(catalog, name, limit=0, reachable=True, shapes=True))
    shapes = queries.cycles(catalog, name, limit=0, shapes=True)
    unreached = [cycle for cycle in shapes if cycle.deals == 0]
    return render(
        "report.html",
        title=title or "Beggar-My-Neighbour: the record book",
        deck=name,
        beaten=record_beaten(catalog, name),
        published_record=published_record(catalog, name),
        deck_size=Deck.parse(name).size,
        credits=Credits(catalog, name, runs),
        records=_ranked(catalog, name, list(queries.top(catalog, name, limit=limit)), ours),
        ours=ours,
        history=history,
        chart=HistoryChart.of(history, now()),
        cycle_counts=queries.cycle_counts(catalog, name),
        cycles=_with_finds(catalog, reached[: limit or None]),
        unreached=_with_finds(catalog, unreached[: few or None]),
        war=war_records(catalog)[: limit or None] if name == "standard" else [],
        runs=shown,
        totals={
            "families": _families(catalog, name) if limit else 0,
            "cycles": len(reached),
            "unreached": len(unreached),
            "runs": len(runs),
        },
        status=health,
        status_of={run.run: run for run in health.runs},
        luck_charts=_luck_charts(catalog, efforts, runs, outlook.target),
        hunts=hunts,
        team=team,
        members=team and team.members[: limit or None],
        games_counted=sum(games for run, games in efforts.counted_once() if run.run in numbers),
        claimed=sum(run.games - (efforts.credible_games(run) or 0) for run in hunts),
    )
