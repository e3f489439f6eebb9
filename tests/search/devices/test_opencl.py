"""The OpenCL back end, on a GPU if there is one, and otherwise on the CPU through PoCL."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from known import hunted, query

import bmn
from bmn.search.devices import choice
from bmn.wording.errors import GpuError


@pytest.fixture(scope="module")
def card():
    try:
        return choice.list_cards("opencl", may_be_a_cpu=True).cards[0]
    except bmn.WorkError:
        if os.environ.get("BMN_NEEDS_OPENCL"):
            raise
        pytest.skip("needs the extra `opencl` and a driver")


def test_whole_commands_give_what_they_give_on_the_cpu(card, few_cycles, cli):
    histograms = []
    for backend in ("opencl", "cpu"):
        place = ("--backend", backend, "--db", f"{backend}.db", "--json")
        for strategy in ("breed", "rewind"):
            summary = cli("hunt", "--strategy", strategy, "--seed", 4, "--games", "5e5", *place).row
            assert summary["devices"][0]["busy"] > 0
        histograms.append(cli("census", "--deck", "14:J2Q2", *place).row["histogram"])
    assert histograms[0] == histograms[1]
    assert hunted("opencl.db") == hunted("cpu.db") != []
    ((backend, devices),) = query("opencl.db", "SELECT DISTINCT backend, cpu FROM runs")
    assert (backend, card.name in devices) == ("opencl", True)


def test_the_drivers_errors_name_the_card(card):
    from bmn.search.devices import opencl

    with opencl.open_card(card).borrowed() as stream:
        with pytest.raises(GpuError, match=r"the GPU .* failed"):
            stream.room("too much", 1 << 60)
        words = np.arange(9, dtype=np.uint32)
        assert stream.fetched(stream.sent("words", words), 9, np.uint32).tolist() == words.tolist()


def test_every_driver_is_listed_and_one_that_fails_hides_no_card(card, monkeypatch):
    from bmn.search.devices import opencl

    def driver(name, *devices):
        gpu = {"type": opencl.cl.device_type.GPU, "driver_version": "1", "vendor_id": 7}
        listed = [SimpleNamespace(name=it, max_compute_units=len(it), **gpu) for it in devices]
        return SimpleNamespace(name=name, get_devices=lambda: listed)

    def fail():
        raise opencl.cl.LogicError

    broken = SimpleNamespace(get_devices=fail)
    drivers = [broken, driver("Mesa", "small", "the large one"), driver("ROCm", "the large one")]
    monkeypatch.setattr(opencl.cl, "get_platforms", lambda: drivers)
    assert [(one.address, one.identity) for one in opencl.list_cards(False).cards] == [
        ((1, 1), (7, 0)),
        ((1, 0), (7, 1)),
        ((2, 0), (7, 0)),
    ]


def test_auto_never_takes_opencl_on_a_cpu(card, cli, monkeypatch):
    from bmn.search.devices import opencl

    if list(opencl._cards_of(opencl.cl.device_type.GPU)):
        pytest.skip("this machine has a GPU")
    monkeypatch.setattr(choice, "worth_trying", lambda: ["opencl"])
    assert "no driver for a GPU" in cli("hunt", "--backend", "auto", "--games", 1).err
    assert query("results.db", "SELECT backend FROM runs") == [("cpu",)]
