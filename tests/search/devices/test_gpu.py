"""The GPU's code: its own source run on the CPU, compiled by NVRTC, and run on any GPU."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import finds_of, hunted, query, survives
from stand_in import SmallBreed

import bmn
from bmn.engine.arrays import to_array, to_position
from bmn.engine.kernels.arrangements import deals_ranked
from bmn.search.breed import gpu_code
from bmn.search.census import lengths
from bmn.search.devices import cards, choice, stream
from bmn.search.devices.gpu import Audits
from bmn.search.devices.truth_tables import shortest_expressions
from bmn.search.plain import gpu as plain_gpu
from bmn.search.plain import screening
from bmn.search.plain.dealing import Dealer, deals_at
from bmn.search.plain.pools import ROUND
from bmn.search.resolved import resolve
from bmn.search.selection import Wanted
from bmn.wording.errors import WrongResultError
from bmn.wording.shell import command_to_install

HAS_EXTRA = find_spec("cuda") and find_spec("cuda.core")
needs_extra = pytest.mark.skipif(
    not HAS_EXTRA and not os.environ.get("CI"), reason="needs the extra `cuda`"
)
needs_gpu = pytest.mark.skipif(not (HAS_EXTRA and cards.cuda_extra()), reason="needs a GPU")
BACKENDS = ("cuda", "cpu")
DECKS = ["standard", "camicia", "12:J2", "16:J4Q4K4A4", "24:K4A12", "78:J8A7", "6:"]


def joined(parts):
    return np.concatenate(list(parts)).tolist()


@pytest.mark.parametrize("deck", DECKS)
def test_screening_agrees_with_the_reference(emulated_gpu, deck):
    deck, starts = bmn.Deck.parse(deck), range(2**40 - 200, 2**40 + 200)
    for promising in (False, True):
        dealer = Dealer(to_array(deck.cards), 3, promising)
        deals = dict(zip(starts, map(to_position, deals_at(dealer, np.array(starts))), strict=True))
        for threshold in (1, 15, 3 * deck.size):
            expected = [start for start, deal in deals.items() if survives(deal, threshold)]
            assert joined(plain_gpu.survivors(emulated_gpu, dealer, starts, threshold)) == expected


def test_screening_loses_no_survivor_for_want_of_room(emulated_gpu):
    deck, starts = bmn.Deck.parse("16:J2Q2K2"), range(5, 8 * ROUND - 5)
    work = deck, Dealer(to_array(deck.cards), 5, True), starts, 1
    for one in emulated_gpu.streams:
        one.pacers["screen"].next_work = lambda most: most
    assert joined(plain_gpu.survivors(emulated_gpu, *work[1:])) == joined(
        screening.survivors(*work)
    )
    assert emulated_gpu.streams[0].launched == ["deal", "screen", "screen"]


def test_a_census_agrees_with_the_reference(emulated_gpu):
    @settings(max_examples=40)
    @given(st.sampled_from(["20:J2Q2K2", "16:J4Q4K4A4", "24:K4A12", "68:J3A2", "6:J2"]), st.data())
    def check(deck, data):
        deck = bmn.Deck.parse(deck)
        ranks = range(deck.deals)[data.draw(st.integers(0, deck.deals - 1)) :][:70]
        deals = deals_ranked(to_array(deck.cards), deck.deals, np.array(ranks))
        expected = [bmn.play(to_position(deal)).cards or 0 for deal in deals]
        assert joined(lengths.lengths_of(deck, ranks, "cuda")) == expected

    check()


@pytest.mark.parametrize("seconds_for_one", [1e-5, 3e-4, 0.02])
def test_launches_come_to_last_50_ms_on_any_card(seconds_for_one):
    """Two streams take turns, so each launch also waits for the whole of the other's."""
    pacers, timeline, lasted, now = [stream.Pacer(), stream.Pacer()], stream.Timeline(), [0], 0
    for launch in range(60):
        pacer = pacers[launch % 2]
        work = pacer.next_work(most=1 if launch == 40 else 10**6)  # as at the end of a batch
        sent_at = now - lasted[-1]
        lasted.append(1e-4 + work * seconds_for_one)
        now += lasted[-1]
        pacer.learn(work, timeline.add(sent_at, now))
    assert max(lasted) < 0.051
    assert min(lasted[21:41] + lasted[42:]) > 0.04
    assert timeline.busy_seconds == pytest.approx(now)


def test_each_truth_table_has_an_expression_that_gives_it():
    names = {"a": 0xF0, "b": 0xCC, "c": 0xAA, "selected": lambda x, y, z: x & y | ~x & z}
    for table, expression in shortest_expressions().items():
        assert eval(expression.replace("0u", "0"), names) & 255 == table
    assert len(shortest_expressions()) == 256


def spoil(one, right, wrong):
    launch = one._launch
    one._launch = lambda source, *rest: launch(wrong.join(source.rsplit(right, 1)), *rest)


@pytest.mark.parametrize(
    ("strategy", "right", "wrong"),
    [
        ("breed", "number == STEPS / 2", "number == STEPS / 2 - 1"),
        ("rewind", "to_lay = threshold", "to_lay = threshold - 1"),
        ("census", "CAP 60000", "CAP 60"),
    ],
)
def test_a_gpu_that_differs_from_the_cpu_fails_its_test(emulated_gpu, strategy, right, wrong):
    too_high_to_survive = None if strategy == "census" else 9000
    deck = "20:J2Q2K2" if strategy == "census" else "camicia"
    search = resolve(bmn.Settings(strategy, deck, survivor_cards=too_high_to_survive))
    spoil(emulated_gpu.streams[1], right, wrong)
    with pytest.raises(WrongResultError, match="differ on a test batch"):
        search.strategy.prepare(search.settings, "cuda")


def test_garbage_from_a_card_never_reaches_the_hosts_kernels(emulated_gpu):
    ending = "] = leaver;\n    }\n"
    spoil(emulated_gpu.streams[0], ending + "}", ending + "candidates->words[0] ^= 1;}")
    search = resolve(bmn.Settings("breed"))
    with pytest.raises(WrongResultError, match="the cards of a game"):
        search.play(search.bundle_at(1, 0, 1 << 16, Wanted(), backend="cuda"))


def test_a_group_of_islands_spans_many_batches_and_gives_only_those_with_a_find(emulated_gpu):
    search = resolve(bmn.Settings(SmallBreed.name, min_cards=3200))
    order = 1, 0, (20 << 16) + 5, Wanted(3200, 3200)
    results = search.play(search.bundle_at(*order, backend="cuda"))
    alone = {
        b.index: finds_of(search.settings, 1, b.games, b.index) for b in search.bundle_at(*order)
    }
    assert {index: one.finds for index, one in results.items()} == {
        index: finds for index, finds in alone.items() if finds
    }
    assert 2 < len(results) < 15
    assert sum(one.launched.count("clear") for one in emulated_gpu.streams) == 2  # one is short


def test_audits_go_on_all_through_a_hunt_at_under_two_percent_of_a_core(monkeypatch):
    clock = SimpleNamespace(wall=1.0, cpu=0.0)
    timers = SimpleNamespace(monotonic=lambda: clock.wall, thread_time=lambda: clock.cpu)
    monkeypatch.setattr("bmn.search.devices.gpu.time", timers)
    audits = Audits()
    for _ in range(10_000):
        clock.wall += 0.1
        if audits.claim():
            assert not audits.claim()
            with audits.timed():
                clock.cpu += 0.03
    assert 0.01 < clock.cpu / clock.wall < 0.02


@needs_extra
def test_nvrtc_compiles_every_kernel_for_the_oldest_card_and_for_an_h200():
    from bmn.search.devices import cuda

    kernels = {
        plain_gpu.source(): [b"deal", b"screen"],
        lengths.source(): [b"measure"],
        gpu_code.source(52, 16, 3): [b"clear", b"plant", b"grow", b"play_ahead", b"play_back"],
    }
    for source, architecture in product(kernels, (cuda.architectures()[0], 90)):
        code = cuda.machine_code(source, f"sm_{architecture}", "cubin")
        assert all(b".text." + name + b"\0" in code for name in kernels[source])


@needs_extra
def test_a_step_is_under_700_instructions_and_nothing_spills():
    from bmn.search.devices.cuda import core

    options = core.ProgramOptions(arch="sm_90", ptxas_options="--verbose", no_cache=True)
    source, log = gpu_code.source(52, 16, 3), []
    core.Program(source, "c++", options).compile("cubin", logs=SimpleNamespace(write=log.append))
    assert re.search(r"for grow\n.* 0 bytes stack frame, 0 bytes spill stores", "".join(log))
    assert 500 < re.search(r"void step\(.*?\n}", source, re.DOTALL)[0].count("GATE(") < 690


@needs_gpu
@pytest.mark.parametrize("deck", DECKS)
def test_a_gpu_screens_as_the_cpu_does(deck):
    choice.open_card(choice.list_cards("cuda", False).cards[0])
    deck, starts = bmn.Deck.parse(deck), range(2**40 - 300_001, 2**40 + 700_003)
    for promising, threshold in product((False, True), (1, 15, deck.size**2 // 4)):
        work = deck, Dealer(to_array(deck.cards), 3, promising), starts, threshold
        on_gpu = plain_gpu.survivors(choice.gpu("cuda"), *work[1:])
        assert joined(on_gpu) == joined(screening.survivors(*work))


@needs_gpu
@pytest.mark.parametrize("strategy", ["rewind --survivor-cards 2700", "breed"])
def test_a_gpu_hunts_and_counts_as_the_cpu_does(cli, strategy):
    hunt = f"hunt --strategy {strategy} --games 3e8 --seed 4 --min-cards 3000"
    histograms = []
    for backend in BACKENDS:
        place = ("--backend", backend, "--db", f"{backend}.db", "--json")
        cli(*hunt.split(), *place)
        histograms.append(cli("census", "--deck", "20:J2Q2K2", *place).row["histogram"])
    assert histograms[0] == histograms[1]
    assert hunted("cuda.db") == hunted("cpu.db")
    assert len(hunted("cpu.db")) > 500


def in_a_process(script, **environment):
    bmn.Catalog().close()  # here its first rows have been replayed already
    command = [sys.executable, "-c", f"from bmn.cli.main import run\n{script}"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done


@needs_extra
def test_without_a_gpu_the_error_says_so():
    script = "assert run('hunt --backend cuda --games 1'.split()) == 1"
    assert "no NVIDIA GPU" in in_a_process(script, CUDA_VISIBLE_DEVICES="").stderr
    assert query("results.db", "SELECT * FROM runs") == []


@pytest.mark.parametrize(
    ("module", "option", "extra"),
    [("cuda", "--backend cuda", "cuda"), ("distributed", "--cluster 127.0.0.1:1", "cluster")],
)
def test_without_an_extra_the_error_says_why_and_what_to_install(module, option, extra):
    Path(f"{module}.py").write_text("raise ImportError('its version is 13.0')")
    said = in_a_process(f"assert run('hunt {option}'.split()) == 1").stderr
    assert command_to_install(extra) in said
    assert module != "cuda" or "its version is 13.0" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--strategy", "climb"], "does not run on cuda"), (["--deck", "60:J9Q9"], "16 court cards")],
)
def test_what_a_gpu_cannot_play_is_refused(cli, options, cause):
    assert cause in cli("hunt", "--backend", "cuda", *options, status=2).err
