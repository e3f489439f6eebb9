"""Notices a database in the current folder with runs that the user's default database lacks.

Up to release 0.5 the default database was in the current folder. A user who upgrades must not start
in a new, empty one without noticing.
"""

from contextlib import suppress
from pathlib import Path

from ...wording.errors import BadInputError, WorkError
from ..home import own_database
from .file import DatabaseFile

_EARLIER_DEFAULTS = (Path("mine.db"), Path("results.db"))


def _runs(path: Path) -> list[dict[str, object]]:
    with suppress(BadInputError, WorkError), DatabaseFile(path, read_only=True) as database:
        return list(database.rows("SELECT uid, name, received FROM run"))
    return []


def refuse_to_start_afresh(name: str | None = None) -> None:
    """Raises an error that says how to move the user's runs, if a database in the current folder
    has some that the default database lacks.

    It raises only if the user has started no run in the default database yet, or if `name` is one
    of the runs left behind and none of the user's runs in the default database has that name.
    """
    for path in filter(Path.is_file, _EARLIER_DEFAULTS):
        if not (started_there := [run for run in _runs(path) if not run["received"]]):
            continue
        at_home = _runs(own_database())
        uids = {run["uid"] for run in at_home}
        own_names = [run["name"] for run in at_home if not run["received"]]
        left = [run["name"] for run in started_there if run["uid"] not in uids]
        if (left and not own_names) or (name and name in left and name not in own_names):
            raise BadInputError(
                f"{path} in this folder has runs of yours, but the default database is now "
                f"{own_database()}. To take them there, and go on with them, run "
                f"`bmn merge {path} --mine`. To stay with this file, set BMN_DB={path}, or give "
                f"--db {path}"
            )
