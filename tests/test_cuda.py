"""The GPU's code: compiled for the CPU, run in the simulator, compiled to PTX, and on any GPU."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import product, takewhile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from known import NESSLER, hunted, query, survives
from numba import njit, types

import bmn
from bmn.engine import reference
from bmn.engine.arrays import to_array, to_position
from bmn.engine.kernels import word_trick
from bmn.engine.kernels.forward import TABLES, settle_all
from bmn.engine.kernels.pools import POOLS, ROUND, SIDE
from bmn.engine.kernels.tokens import new_tables
from bmn.engine.screening import most_cards_once_decided
from bmn.engine.shell import command_to_install
from bmn.search.devices.choice import device_for
from bmn.search.devices.cpu import Cpu
from bmn.search.kernels import device
from bmn.search.kernels.dealing import Dealer, deals_at

needs_extra = pytest.mark.skipif(
    not find_spec("numba_cuda") and not os.environ.get("CI"), reason="needs the extra `cuda`"
)
needs_gpu = pytest.mark.skipif(
    not (find_spec("numba_cuda") and shutil.which("nvidia-smi")), reason="needs a GPU"
)
BACKENDS = ("cuda", "cpu")
DECKS = ["standard", "camicia", "12:J2", "16:J4Q4K4A4", "24:K4A12", "78:J8A7", "6:"]


@njit
def as_threads(dealer, games, threshold, threads):
    hands = np.zeros((-(-games // ROUND) * POOLS * SIDE, 2, device.HAND_WORDS), np.uint64)
    stream, cards = np.zeros(1, np.uint64), np.zeros(200, np.uint8)
    for row in range(len(hands)):
        device.deal_pair(stream, dealer, row, cards, hands[row])
    kept, count = np.empty(games, np.int64), 0
    for thread in range(threads):
        count += device.screen_share(hands, thread, games, threads, threshold, kept[count:])
    return np.sort(kept[:count])


@njit
def tricks_in_words(first, second):
    leader, other = word_trick.packed(first), word_trick.packed(second)
    piles, decided = [0], False
    while not decided:
        leader, other, cards, decided = word_trick.play_trick(leader, other)
        piles.append(cards)
    return piles[1:-1]


def piles_until_decided(position):
    played = reference.tricks(reference.State(*position, 1))
    going_on = takewhile(lambda trick: all(hand.strip("-") for hand in trick[0][:2]), played)
    return [len(pile) for _, pile in going_on]


def test_a_threads_trick_follows_the_record_game():
    position = bmn.Position.split(NESSLER)
    assert tricks_in_words(*map(to_array, position)) == piles_until_decided(position)
    assert len(piles_until_decided(position)) > 1150


@given(st.permutations("AAAAAAAAKKKKQQJJ" + "-" * 14), st.integers(1, 29))
def test_a_threads_trick_with_piles_longer_than_a_word(cards, split):
    position = bmn.Position("".join(cards[:split]), "".join(cards[split:]))
    assume(bmn.play(position).cards)
    assert tricks_in_words(*map(to_array, position)) == piles_until_decided(position)


@pytest.mark.parametrize("deck", DECKS)
def test_a_threads_screening_agrees_with_the_reference(deck):
    dealer = Dealer(to_array(bmn.Deck.parse(deck).cards), 3, False)
    deals = list(map(to_position, deals_at(dealer, np.arange(600))))
    for threshold in (1, 15, 3 * len(dealer.deck)):
        expected = [start for start, deal in enumerate(deals) if survives(deal, threshold)]
        assert as_threads(dealer, len(deals), threshold, 7).tolist() == expected


def test_a_threads_screening_on_a_whole_round():
    """The reference judges each survivor, and each other game that lasts long enough to be one."""
    deck, games, threshold = bmn.Deck.parse("standard"), 1 << 18, 1400
    dealer = Dealer(to_array(deck.cards), 5, True)
    found = as_threads(dealer, games, threshold, 1000).tolist()
    deals = deals_at(dealer, np.arange(games))
    cards = settle_all(new_tables(TABLES, 16), deals, 26, 10**6)[:, 2]
    doubtful = sorted(
        {*found, *np.flatnonzero(cards >= threshold - most_cards_once_decided(deck)).tolist()}
    )
    assert found == [start for start in doubtful if survives(to_position(deals[start]), threshold)]
    for threshold in (1, 100, 1400):
        on_the_cpu = np.concatenate(list(Cpu().survivors(deck, dealer, range(games), threshold)))
        assert np.array_equal(as_threads(dealer, games, threshold, 1000), on_the_cpu)


def in_a_process(script, **environment):
    bmn.Catalog().close()  # here its first rows have been replayed already
    command = [sys.executable, "-c", f"from bmn.cli.main import run\n{script}"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done


SIMULATED = """
import functools
from numba import cuda
from bmn.search import defaults
from bmn.search.devices import cuda as backend
from bmn.search.devices import launches
from bmn.search.measure import bench
bench._strategy = lambda search, backend, index: 1
cuda.gpus = [cuda.gpus[0]] * 2
backend._STARTS_IN_A_LAUNCH, defaults.GPU_SURVIVOR_ONE_IN = 1 << 18, 1 << 11
backend._GAMES_IN_A_GENERATION = backend._CHECKED_GAMES = 1 << 12
backend._STREAMS_FOR_A_DEVICE = 1
backend.Gpu.prepare = functools.cache(backend.Gpu.prepare)  # once is enough, and slow here
used, launch = set(), backend.Gpu._launch
backend.Gpu._launch = lambda gpu, *rest: used.add(gpu) or launch(gpu, *rest)
for command in (
    "hunt --games 3e5 --seed 4 --min-cards 2100", "hunt --resume --games 5e5",
    "hunt --strategy breed --games 1e5 --seed 4 --min-cards 1800",
    "census --deck 14:J2Q2", "bench --time 1ms",
):
    used.clear()
    options = ["--backend", "cuda"] * ("--resume" not in command)
    options += ["--threads", "1"] * ("bench" not in command)  # the simulator is one device
    assert run([*command.split(), *options, "--json"]) == 0
    assert len(used) == 2

launches.breed_device.grow_share = lambda *_: None
assert run("hunt --backend cuda --strategy breed --games 1".split()) == 1
backend.Gpu.prepare.cache_clear()
launches.device.screen_share = lambda *_: 0
assert run("hunt --backend cuda --games 1".split()) == 1
"""


@needs_extra
@pytest.mark.slow
def test_the_whole_back_end_in_the_simulator(cli):
    done = in_a_process(SIMULATED, NUMBA_ENABLE_CUDASIM="1")
    _, hunt, bred, census, bench = map(json.loads, done.stdout.splitlines())
    assert done.stderr.count("differ on a test batch") == 2
    assert (hunt["strategy"], bred["strategy"]) == ("rewind", "breed")
    assert bench["breeding_gain"]["cuda"] > 0
    assert bench["games_per_second"]["rewind on one GPU"] > 0
    runs = query("results.db", "SELECT backend, cpu, survivor_cards FROM runs")
    assert [run[:2] for run in runs] == [("cuda", "2 x CUDA simulator")] * 3

    on_cpu = ("--db", "cpu.db", "--json")
    same = ("--seed", 4, "--min-cards", 2100, "--survivor-cards", runs[0][2])
    cli("hunt", "--strategy", "rewind", *same, "--games", "3e5", *on_cpu)
    assert cli("hunt", "--resume", "--games", "5e5", *on_cpu).row["best"] == hunt["best"]
    cli("hunt", *same, "--games", "1e5", "--min-cards", 1800, *on_cpu)
    assert cli("census", "--deck", "14:J2Q2", *on_cpu).row["histogram"] == census["histogram"]
    assert hunted("cpu.db") == hunted("results.db")
    assert len(hunted("cpu.db")) > 100


@needs_extra
def test_the_kernels_compile_for_a_gpu(monkeypatch):
    """For the oldest that the installed CUDA serves."""
    from numba import cuda

    from bmn.search.devices import gpu_choice, launches

    gpu = SimpleNamespace(compute_capability=gpu_choice._least_capability())
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: gpu)
    number, numbers, hands = types.int64, types.int64[::1], types.uint64[:, :, ::1]
    signatures = {
        "deal": (types.uint8[::1], number, types.boolean, number, hands),
        "breed": (number, *[types.uint64[:, ::1]] * 3, numbers, number, types.UniTuple(number, 4)),
        "measure": (types.uint8[::1], number, number, types.uint16[::1]),
        "screen": (hands, number, number, number, types.int64[:, ::1], numbers, numbers),
    }
    for name, arguments in signatures.items():
        kernel = getattr(launches, name).py_func
        ptx, _ = cuda.compile_ptx(kernel, types.void(*arguments), cc=gpu.compute_capability)
        Path(f"{name}.ptx").write_text(ptx)
        assert ".target sm_{}{}".format(*gpu.compute_capability) in ptx

    # Registers only, and the trick once (two words of a pile), so that the refill is in its loop.
    for name, permutes_of_a_word in (("screen", 3), ("breed", 7)):
        ptx = Path(f"{name}.ptx").read_text()
        assert not re.search(r"\.local|\bcall\b", ptx)
        assert ptx.count("prmt.b32") == 2 * permutes_of_a_word


@needs_gpu
@pytest.mark.parametrize("deck", DECKS)
def test_a_gpu_screens_as_the_cpu_does(deck):
    deck, starts = bmn.Deck.parse(deck), range(2**40 - 300_001, 2**40 + 700_003)
    for promising, threshold in product((False, True), (1, 15, deck.size**2 // 4)):
        job = deck, Dealer(to_array(deck.cards), 3, promising), starts, threshold
        on_gpu, on_cpu = (np.concatenate(list(device_for(on).survivors(*job))) for on in BACKENDS)
        assert np.array_equal(on_gpu, on_cpu)


@needs_gpu
@pytest.mark.parametrize("strategy", ["rewind", "breed"])
def test_a_gpu_hunts_and_counts_as_the_cpu_does(cli, strategy):
    hunt = f"hunt --strategy {strategy} --games 3e8 --seed 4 --min-cards 3000 --survivor-cards 2700"
    histograms = []
    for backend in BACKENDS:
        place = ("--backend", backend, "--db", f"{backend}.db", "--json")
        cli(*hunt.split(), *place)
        histograms.append(cli("census", "--deck", "20:J2Q2K2", *place).row["histogram"])
    assert histograms[0] == histograms[1]
    assert hunted("cuda.db") == hunted("cpu.db")
    assert len(hunted("cpu.db")) > 500


@needs_extra
def test_without_a_gpu_the_error_says_so():
    script = "assert run('hunt --backend cuda --games 1'.split()) == 1"
    assert "no NVIDIA GPU" in in_a_process(script, CUDA_VISIBLE_DEVICES="").stderr
    assert query("results.db", "SELECT * FROM runs") == []


@pytest.mark.parametrize(
    ("module", "option", "extra"),
    [("numba_cuda", "--backend cuda", "cuda"), ("distributed", "--cluster 127.0.0.1:1", "cluster")],
)
def test_without_an_extra_the_error_says_what_to_install(module, option, extra):
    script = f"import sys; sys.modules['{module}'] = None; assert run('hunt {option}'.split()) == 1"
    assert command_to_install(extra) in in_a_process(script).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--strategy", "climb"], "does not run on cuda"), (["--deck", "60:J9Q9"], "16 court cards")],
)
def test_what_a_gpu_cannot_play_is_refused(cli, options, cause):
    assert cause in cli("hunt", "--backend", "cuda", *options, status=2).err
