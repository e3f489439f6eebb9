"""The examples in the README and the docs are run."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import click
import pytest
from known import ROOT, query

import bmn
from bmn.cli.main import bmn as main_command

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        f"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_examples_print_what_they_show(cli, page):
    for code in blocks(page, "python"):
        name = re.match(r"# (\w+\.py)", code)
        Path(name[1]).write_text(code) if name else exec(code, {})
    for example in "".join(blocks(page, "console")).split("$ bmn ")[1:]:
        command, *shown = example.splitlines()
        printed = cli(*shlex.split(command)).out
        assert printed
        for line in shown:
            assert re.search(re.escape(squeezed(line)) + r"(?![\w.])", squeezed(printed)), printed


def test_the_python_page_prints_what_it_shows(few_cycles):
    session = "\n".join(blocks(ROOT / "docs" / "python.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 30) == (0, True)


def test_every_other_command_has_the_options_that_it_is_shown_with():
    pages = [page for page in PAGES if page.name != "commands.md"]
    quoted = re.findall(r"`(bmn [^`]*)`", "".join(page.read_text("utf-8") for page in pages))
    text = "\n".join([*quoted, *(block for page in pages for block in blocks(page, "sh"))])
    lines = re.findall(r"^bmn ([a-z][^#\n]*)", text, re.MULTILINE)
    assert len(lines) > 20
    for words in map(str.split, lines):
        command = main_command
        while isinstance(command, click.Group) and words:
            command = command.commands[words.pop(0)]
        passed_on = main_command.commands["hunt"].params if command.name == "install" else []
        known = {name for option in (*command.params, *passed_on) for name in option.opts}
        assert {word for word in words if re.fullmatch(r"--[a-z-]+", word)} <= known


def test_the_five_queries_and_the_views(cli):
    page = ROOT / "docs" / "record-book.md"
    cli("hunt", "--games", 1000)
    queries = blocks(page, "sql")[0].split(";")[:-1]
    assert len(queries) == 5
    assert all(query("results.db", sql) and cli("sql", "--json", "--", sql).rows for sql in queries)
    views = re.findall(
        r"^\| `(\w+)` \| [^|`]*(?:`loops` kept )?\| `(.*)` \|$", page.read_text("utf-8"), re.M
    )
    assert len(views) == 7
    with bmn.Catalog() as catalog:
        for view, columns in views:
            assert bmn.sql(catalog, f"select * from {view}").columns == columns.split()


def test_the_command_reference_is_fresh():
    script = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / path).is_file()
        if anchor:
            assert (
                f"# {anchor.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower()
            )
