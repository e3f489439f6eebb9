"""Takes in a run that arrives by `merge` or `import`, and updates the database's copy of it.

A replay proves a deal, but not a count of games or a name. So an arriving copy does not change a
run that was started here, unless the user asks for that with `merge --mine`. It adds games to a run
that was started elsewhere only if it can be a later state of the stored copy.
"""

from dataclasses import replace

from ...tracking.runs import Run
from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from ..store.database import Catalog
from ..store.rows import run_row
from .crediting import save_name


def adopt(catalog: Catalog, run: Run) -> Run:
    """Returns this database's copy of a run, and adds one if there is none. A new copy has no games
    yet: `advance` records those once the run's finds are stored. Raises if the stored copy has
    another seed or other settings."""
    if held := catalog.run_with_uid(run.uid):
        if (held.settings, held.seed) != (run.settings, run.seed):
            raise BadInputError(f"run {run.uid} is stored here with another seed or other settings")
        return held
    begun = replace(run, games=0, seconds=0.0, best=None, best_cards=None, received=True)
    return catalog.start_run(replace(begun, standings={}, tally={}, maxima={}, pieces=()))


def take_name(catalog: Catalog, offered: Run, if_unnamed: str | None) -> None:
    """Updates the finder's name on a received run and its finds. The arriving copy `offered` gives
    the name if the stored copy has none, or has had its name corrected fewer times. If neither copy
    has a name, it uses `if_unnamed`."""
    held = adopt(catalog, offered)
    if offered.finder and (not held.finder or _corrections(offered) > _corrections(held)):
        named = replace(held, finder=offered.finder, former_finders=offered.former_finders)
    else:
        named = replace(held, finder=held.finder or if_unnamed)
    if held.received and named.finder:
        save_name(catalog, held, named)


def _corrections(run: Run) -> int:
    return len(run.former_finders)


def progress_of(run: Run) -> tuple[int, bool]:
    """Returns a key that sorts the copies of one run from older to newer. If two copies have the
    same games, the one whose hunt had ended is the newer."""
    return run.games, run.recent_rate is None


def advance(catalog: Catalog, offered: Run) -> None:
    """Stores the progress of `offered`, a run's arriving copy, if it is ahead of the copy here.

    Raises `BadInputError`, and stores no progress, if it has more games but `_checked` refuses it,
    as when the run was started here.
    """
    held = adopt(catalog, offered)
    if offered.games > held.games:
        run = _checked(catalog, held, offered)
        run = replace(run, finder=held.finder, former_finders=held.former_finders)
        run = replace(run, standings={"length": list(catalog.standings(held).values())})
        row = run_row(run) | {"played_here": False}
    elif held.received and progress_of(offered) > progress_of(held):
        row = {"recent_rate": None}
    else:
        return
    with catalog.writing():
        catalog.update("run", row, "id = ? AND games = ?", held.run, held.games)


def _checked(catalog: Catalog, held: Run, offered: Run) -> Run:
    """Returns the arriving copy `offered` as it should be stored. Raises if it cannot be a later
    state of the stored copy `held`."""
    if not held.received:
        raise BadInputError("it was started here, so only a hunt here can add to its games")
    if offered.started_at != held.started_at:
        raise BadInputError("it has another start time than the copy here")
    if offered.seconds < held.seconds or (offered.best_cards or 0) < (held.best_cards or 0):
        raise BadInputError("it has more games than the copy here, but less time or a shorter best")
    sql = "SELECT run FROM find WHERE deal = ? AND deck = ?"
    best = catalog.row(sql, offered.best, offered.settings.deck)
    if not held.games:  # it is new here, and its best may be a deal that keeps an earlier credit
        return offered if best else replace(offered, best=None, best_cards=None)
    # If the best deal is credited to another, only the run's standings show that it found it too.
    is_listed = offered.best_cards == max(offered.standings.get("length", []), default=0)
    if offered.best != held.best and not (best and (best["run"] == held.run or is_listed)):
        raise BadInputError("its new best is not among its finds")
    return offered


def make_own(catalog: Catalog, run: Run) -> None:
    """Marks a merged run as started here, so that a hunt with the run's name resumes it."""
    namesake = catalog.own_run_named(run.name) if run.name else None
    if namesake and namesake.uid != run.uid:
        raise BadInputError(f"run {namesake.run} here has the name {quoted(run.name)} already")
    with catalog.writing():
        row = run_row(run) | {"received": False, "played_here": True}
        catalog.update("run", row, "uid = ? AND games <= ?", run.uid, run.games)
