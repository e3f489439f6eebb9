import gc
import json
import os
import shutil
import sys
from functools import lru_cache
from importlib.util import find_spec
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import settings
from known import PUBLISHED

import bmn
from bmn.catalog.store import starter
from bmn.cli.main import run
from bmn.engine import reference
from bmn.search.devices import choice

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")

gc.set_threshold(200_000)  # as the command does; numba and hypothesis keep very many objects

# The tests replay the same deals again and again, and a replay depends only on its arguments.
reference.play = lru_cache(1 << 16)(reference.play)


@pytest.fixture(autouse=True, scope="session")
def away_from_the_users_own_folders(tmp_path_factory):
    """Set in the environment, so that it holds for the processes that a test starts too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("BMN_DB", "BMN_FINDER", "BMN_KERNEL", "BMN_DEBUG"):
            patch.delenv(name, raising=False)
        patch.setenv("BMN_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("BMN_BACKEND", "cpu")
        patch.setenv("BMN_COMMAND", "bmn")
        patch.setenv("WAKEPY_FAKE_SUCCESS", "yes")
        patch.setattr("bmn.unattended.courtesy.is_on_battery", bool)
        yield


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, tmp_path_factory, monkeypatch):
    """That folder is bmn's home too, so the default database is ./results.db."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BMN_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("services")))


@pytest.fixture(autouse=True)
def repeatable_fresh_seeds(monkeypatch):
    """Runs without a seed still differ from each other, but a test always gets the same ones."""
    monkeypatch.setattr("bmn.engine.game.secrets", SimpleNamespace(randbits=Random(1).getrandbits))


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def row(self):
        (row,) = self.rows
        return row


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process and checks its exit status."""

    def call(*arguments, status=0):
        result = Result(run(list(map(str, arguments))), *capsys.readouterr())
        assert result.status == status, result.err
        assert "BMN_DEBUG" not in result.err
        return result

    return call


@pytest.fixture
def catalog():
    with bmn.Catalog("results.db") as opened:
        yield opened


def needs(is_there, what):
    if not (is_there or os.environ.get("CI")):
        pytest.skip(f"needs {what}")


@pytest.fixture
def emulated_gpu(monkeypatch):
    """What a batch with the back end `cuda` uses in this process."""
    from emulated_gpu import COMPILER, EmulatedStream

    from bmn.search.devices.gpu import Gpu

    needs(shutil.which(COMPILER), "a C compiler")
    monkeypatch.setitem(choice._opened, "cuda", card := Gpu([EmulatedStream(), EmulatedStream()]))
    return card


@pytest.fixture(scope="session")
def built_driver(tmp_path_factory):
    from stand_in import COMPILER, build_the_driver

    if sys.platform != "linux":
        pytest.skip("the stand-in for NVIDIA's driver is for Linux")
    needs(shutil.which(COMPILER), "a C compiler")
    needs(find_spec("cuda") and find_spec("cuda.core"), "the extra `cuda`")
    build_the_driver(folder := tmp_path_factory.mktemp("driver"))
    return folder


@pytest.fixture
def plug_in(built_driver, tmp_path, monkeypatch):
    """Gives the machine stand-in cards of these speeds, which `auto` and `cuda` then find."""
    from stand_in import Cards

    cards = Cards(built_driver, tmp_path / "cards")

    def plug(*speeds, **settings):
        for name, value in cards.environment(*speeds, **settings).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(choice, "worth_trying", lambda: ["cuda"])
        return cards

    return plug


@pytest.fixture(scope="session")
def published_starter(tmp_path_factory):
    """One file for all tests, since a process replays each starter file only once."""
    fewer = tmp_path_factory.mktemp("starter") / "starter.jsonl"
    cycles = {bmn.play(row["deal"]).cycle for row in PUBLISHED if row["status"] == "infinite"}
    wanted = [*cycles, *(row["deal"] for row in PUBLISHED)]
    lines = starter.STARTER.read_text(encoding="utf-8").splitlines(keepends=True)
    fewer.write_text("".join(line for line in lines if _name(line) in wanted), encoding="utf-8")
    return fewer


@pytest.fixture
def few_cycles(monkeypatch, published_starter):
    """New databases start with the published rows alone, so that they verify in a moment."""
    monkeypatch.setattr(starter, "STARTER", published_starter)


def _name(line):
    (row,) = json.loads(line).values()
    return row.get("deal") or row.get("id")
