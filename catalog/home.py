"""Says where a user's data and settings are: in the system's usual folders, or in BMN_HOME."""

import os
from pathlib import Path

import click
import platformdirs

from ..engine.game import short_id


def _chosen() -> Path | None:
    folder = os.environ.get("BMN_HOME")
    return Path(folder).expanduser().absolute() if folder else None


def data_folder() -> Path:
    return _chosen() or platformdirs.user_data_path("bmn", appauthor=False)


def settings_folder() -> Path:
    return _chosen() or Path(click.get_app_dir("bmn", roaming=False))


def own_database() -> Path:
    return data_folder() / "results.db"


def default_database() -> Path:
    return Path(os.environ.get("BMN_DB") or own_database())


def database_id(database: Path) -> str:
    """Returns a short hash of a database's path, for the names of the files that belong to it: its
    journals, locks and saved options."""
    return short_id("db", str(database.resolve()))


def made_private(folder: Path) -> Path:
    """Makes the folder if it is missing, for this user alone, and returns it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
