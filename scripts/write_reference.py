"""Writes docs/commands.md from --help. A test fails if that page is stale."""

from collections.abc import Iterator
from pathlib import Path

import click

from bmn.cli.main import bmn

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """# Commands

Generated from `--help` by `scripts/write_reference.py`.

Results go to stdout and progress to stderr. Numbers may be `1e9`, times `90s`, `5m` or `2h`.
A deal that starts with dashes is taken as typed; see [notation](notation.md).
"""


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child_name, child in command.commands.items():
            yield from sections(child, child_name, context)


def page() -> str:
    return "\n".join([INTRODUCTION, *sections(bmn, "bmn", None)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
