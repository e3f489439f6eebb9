"""The `browse` command, which opens the database in Datasette."""

import json
import subprocess
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ..wording.errors import WorkError
from .options import db_option, open_to_read


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[DATASETTE OPTIONS]")
@db_option
def browse(options: tuple[str, ...], db: str) -> int:
    """Explore the database in your browser, with Datasette.

    This needs bmn's extra `datasette`. Datasette gets any options that are not listed below. If
    there are none, it gets --open, which opens the browser.

    \b
    bmn browse
    bmn browse --port 8010
    """
    if not find_spec("datasette"):
        raise WorkError("this needs Datasette: install bmn with the extra `datasette`")
    catalog = open_to_read(db)
    shipped = Path(str(files("bmn.catalog.store")), "data", "datasette")
    its = json.loads((shipped / "metadata.json").read_bytes())
    its["tables"] |= {name: {"hidden": True} for name in catalog.db.table_names()}
    with TemporaryDirectory() as folder:
        metadata = Path(folder, "metadata.json")
        metadata.write_text(json.dumps({"title": "bmn", "databases": {catalog.file.stem: its}}))
        how = [
            "--metadata",
            str(metadata),
            "--template-dir",
            str(shipped),
            *(options or ["--open"]),
        ]
        command = [sys.executable, "-P", "-m", "datasette", "serve", str(catalog.file), *how]
        return subprocess.run(command, check=False).returncode


COMMANDS = (browse,)
