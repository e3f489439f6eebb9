"""The process that drives a card."""

import os
from importlib import import_module

import pytest
from known import hunted

from bmn.search.backends import discovery
from bmn.search.backends.process import Process


@pytest.fixture
def process():
    yield (started := Process("a card"))
    started.end()


def test_a_call_can_load_a_library_while_the_process_waits_for_the_next(process):
    """On Windows this hangs if the process waits on its standard input."""
    assert process.call(lambda: import_module("numpy").add(1, 2)).result(60) == 3


def test_what_a_driver_reads_or_prints_does_not_disturb_the_calls(process):
    assert process.call(os.read, 0, 1).result(60) == b""
    assert process.call(os.write, 1, b"noise").result(60) == 5
    assert process.call(abs, -7).result(60) == 7


def test_a_hunt_in_such_a_process_gives_the_finds_of_one_on_threads(cli, few_cycles, monkeypatch):
    """The cores have a process whenever there is a card. This needs no driver, so runs anywhere."""
    hunt = ("hunt", "--seed", 1, "--games", "1e6")
    cli(*hunt, "--db", "threads.db")
    monkeypatch.setattr(discovery, "cards_for", lambda *_: ["a card"])
    monkeypatch.setattr(discovery, "devices_for", lambda *_: [])
    monkeypatch.setattr("bmn.search.backends.workers._on_threads", None)
    cli(*hunt, "--backend", "auto")
    assert hunted("results.db") == hunted("threads.db") != []
