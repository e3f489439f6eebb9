"""A game that is longer than every published one leads whatever speaks of the record."""

import shlex
from pathlib import Path

import pytest
from known import NESSLER, scripted

from bmn.catalog.store import starter


@pytest.fixture(scope="module")
def before_nessler(tmp_path_factory, published_starter):
    path = tmp_path_factory.mktemp("starter") / "starter.jsonl"
    lines = published_starter.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if NESSLER not in line), "utf-8")
    return path


@pytest.fixture(autouse=True)
def the_record_is_7979(monkeypatch, before_nessler):
    monkeypatch.setattr(starter, "STARTER", before_nessler)


def leads(text):
    first, second, *_ = text.splitlines()
    return first.startswith("***") and "NEW RECORD: 8344 cards" in second and "Found by Ann" in text


def test_status_and_team_lead_with_it_and_wait_no_more(cli, monkeypatch):
    cli("hunt", "--strategy", "random", "--games", 1000)
    assert cli("status", "--check", "--json").row["record_beaten"] is None
    scripted(monkeypatch, [NESSLER])
    cli("hunt", "--strategy", "scripted", "--games", 1, "--finder", "Ann", "--on-find", "exit 0")
    for command in ("status", "team"):
        text, (row, *_) = cli(command).out, cli(command, "--json").rows
        assert (leads(text), "wait " in text) == (True, False)
        assert (row["record_beaten"]["deal"], row["target"]) == (NESSLER, 7980)
    assert "record has been beaten" in cli("status", 1, "--check", status=1).err
    assert "wait " in cli("status", "--target", 8345).out
    to_prove = shlex.split(text.partition("To prove it: bmn ")[2].splitlines()[0])
    assert "8344 cards" in cli(*to_prove).out


@pytest.mark.parametrize("command", ["import", "merge"])
def test_a_keeper_hears_of_it_even_under_a_source_and_without_a_run(cli, command):
    Path("deal.txt").write_text(NESSLER)
    take = ("import", "deal.txt", "--finder", "Ann", "--source", "a letter")
    if command == "merge":
        cli(*take, "--db", "theirs.db")
        take = ("merge", "theirs.db")
    assert leads(cli(*take).out)
    for reader in (take, ["status"], ["team"]):
        assert cli(*reader, "--json").row["record_beaten"]["finder"] == "Ann"
    assert leads(cli("status", "--check", status=1).out)
    header = cli("report", "--out", "-").out.partition("<body>")[2].partition("<h1>")[0]
    assert all(fact in header for fact in ("8,344 cards", "Ann", f"bmn prove {NESSLER}"))
