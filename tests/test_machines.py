"""Other people's machines: Windows, older GPUs, and a clone that sets itself up."""

import runpy
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from sqlite3 import connect
from types import SimpleNamespace

import oslex
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import ROOT, posix_only

import bmn
from bmn.catalog.store.connection import uri_of
from bmn.wording.shell import command_line, command_to_install


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\nas\share\my hunts\a.db", "file:////nas/share/my%20hunts/a.db?mode=ro"),
        (r"C:\Users\é\a#1.db", "file:///C:/Users/%C3%A9/a%231.db?mode=ro"),
    ],
)
def test_a_windows_path_makes_a_uri_without_a_host(path, uri):
    assert uri_of(PureWindowsPath(path), "mode=ro") == uri


@posix_only
def test_sqlite_opens_the_uri_of_a_share(tmp_path):
    """On Linux, //tmp/x is /tmp/x."""
    with closing(connect(uri_of(PureWindowsPath(f"/{tmp_path}/a.db"), "mode=rwc"), uri=True)) as db:
        db.execute("CREATE TABLE t (a)")
    assert Path("a.db").exists()


NEW_LINE = "" if sys.platform == "win32" else "\n"  # cmd has no way to quote one


@given(st.lists(st.text("a -'\"$`!\\*;é" + NEW_LINE), min_size=1))
def test_a_shell_reads_any_words_back(words):
    assert oslex.split(command_line(*words)) == words


@pytest.mark.parametrize(("extra", "package"), [("cuda12", "-cu12"), ("cluster", "distributed")])
def test_advice_names_this_python_and_only_the_extra(extra, package):
    words = oslex.split(command_to_install(extra))
    assert (words[:4], package in words[-1]) == ([sys.executable, "-m", "pip", "install"], True)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return lambda name: SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / name)))


@pytest.mark.parametrize("extra", ["cuda", "cuda12"])
def test_a_clone_installs_the_extra_that_a_command_and_its_cards_need(script, monkeypatch, extra):
    monkeypatch.setattr("environment.cuda_extra", lambda: extra)
    monkeypatch.setattr("environment.gpu_extras", lambda: [extra, "opencl"])
    extras_for = script("run.py").extras_for
    assert extras_for(["hunt", "--backend", "cuda"]) == [extra]
    assert extras_for(["hunt", "--backend", "cuda", "--cluster", "x"]) == ["cluster"]
    run, installed = script("run.py"), []
    assert (run.may_use_a_card(["hunt"]), run.may_use_a_card(["top"])) == (True, False)
    assert not run.may_use_a_card(["hunt", "--backend", "cpu"])
    monkeypatch.setattr("environment._stamp", lambda: ("", set()))
    monkeypatch.setattr("environment.install", installed.append)
    run.add_what_the_card_needs()
    assert installed == [extra, "opencl"]


def test_the_citation_is_of_this_version():
    assert f"\nversion: {bmn.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
