"""Every device grows the islands of the plain reference."""

import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llvmlite import binding

import bmn
from bmn.engine import reference as rules
from bmn.engine.arrays import to_array, to_position
from bmn.engine.kernels.lanes import processor
from bmn.engine.kernels.tokens import new_tables
from bmn.search.breed import cpu, gpu, reference, vector_code
from bmn.search.breed.islands import IslandWork, Survivors
from bmn.search.breed.layout import ENDLESS, ISLAND_GAMES
from bmn.search.breed.origins import origins_for
from bmn.search.breed.plan import plan_for
from bmn.search.breed.rows import Origins, origins_of, positions_of

DEVICES = ["vector64", "vector32", "vector16", "three inputs", "gpu"]
OF_2663_CARDS = "-A-AQQ------J-------KJ-K--/---JK-Q--A--J--A-------K-Q"


@cache
def round_of_three_inputs(courts, lower, width):
    """The code for AVX-512, on any CPU: a plain function stands in for its one instruction."""
    source, plane = vector_code.llvm_source(courts, lower, width, 3), f"<{width} x i32>"
    body = [f"%sum0 = xor {plane} %a, %a"]
    body += [f"%not{name} = xor {plane} %{name}, splat (i32 -1)" for name in "abc"]
    for row in range(8):
        a, b, c = (
            "%" + "not" * (not row & bit) + n for n, bit in zip("abc", (4, 2, 1), strict=True)
        )
        body += [f"%t{row} = and i32 %table, {1 << row}", f"%has{row} = icmp ne i32 %t{row}, 0"]
        body += [f"%ab{row} = and {plane} {a}, {b}", f"%abc{row} = and {plane} %ab{row}, {c}"]
        body.append(f"%with{row} = or {plane} %sum{row}, %abc{row}")
        body.append(f"%sum{row + 1} = select i1 %has{row}, {plane} %with{row}, {plane} %sum{row}")
    head = f"define internal {plane} @gate({plane} %a, {plane} %b, {plane} %c, i32 %table) {{"
    gate = "\n".join([head, *body, f"ret {plane} %sum8", "}"])
    source = re.sub(r"@llvm\.x86[.\w]+", "@gate", source.partition("\n")[2]) + "\n" + gate
    machine = vector_code.target_machine(processor())
    return vector_code.loaded(machine.emit_object(binding.parse_assembly(source)))


def on_the_gpu(work):
    return gpu.grow(work._replace(backend="cuda"))


@pytest.fixture
def grow(request, monkeypatch):
    if request.param == "gpu":
        request.getfixturevalue("emulated_gpu")
        return on_the_gpu
    if request.param == "three inputs":
        monkeypatch.setattr(cpu, "compiled_round", round_of_three_inputs)
    monkeypatch.setenv("BMN_KERNEL", request.param.replace("three inputs", "vector16"))
    return cpu.grow


def on(*devices):
    return pytest.mark.parametrize("grow", devices, indirect=True)


def work_for(deck, games, survivor_cards, start=None, island=3):
    """Its cut keeps every survivor."""
    games = range(island * ISLAND_GAMES, island * ISLAND_GAMES + games)
    origins = origins_for(bmn.Settings(deck=deck, start=start), 7)
    return IslandWork(games, plan_for(bmn.Deck.parse(deck), survivor_cards), origins, min_cards=0)


def by_the_reference(work):
    def origin(game):
        (cards,), (split,) = origins_of(work.origins, np.array([game]))
        return to_position(cards, split)

    island = reference.Island(work.plan, work.games, origin)
    trunks = [(one.position, reference.trunk_of(one, work.plan)) for one in island.leavers()]
    assert island.roots + island.children == len(work.games)
    lasting = [(position, trunk or ENDLESS) for position, trunk in trunks if trunk != 0]
    return sorted(lasting), island


@cache
def known_island(*arguments):
    return by_the_reference(work_for(*arguments))


def survivors_by(grow, work):
    survivors = Survivors.joined(grow(work))
    cards, splits = positions_of(survivors.rows, work.plan, new_tables(1, work.plan.courts)[0])
    return sorted(zip(map(to_position, cards, splits), survivors.trunks.tolist(), strict=True))


@on(*DEVICES)
def test_every_device_grows_the_references_island(grow):
    expected, island = known_island("standard", 1200, 500)
    assert survivors_by(grow, work_for("standard", 1200, 500)) == expected
    assert len(expected) > 50
    assert island.children > 1000


@on("vector32", "gpu")
@pytest.mark.parametrize(
    "arguments",
    [
        ("camicia", 500, 400),
        ("40:J4Q4A4", 400, 300),  # jacks and queens are swapped, under an ace
        ("36:K6A6", 400, 150),  # piles are long
        ("64:J4Q4K4A4", 300, 1200),  # gaps are wide, and a tick has two rounds
        ("20:J2Q2K2", 700, 100),  # it dies out again and again
        ("standard", 300, 500, OF_2663_CARDS, 0),  # stops along a game, as they are
        ("standard", 100, 300, OF_2663_CARDS, 9),  # and with swaps
    ],
    ids=lambda arguments: " ".join(map(str, arguments))[:20],
)
def test_other_decks_and_origins(grow, arguments):
    expected, island = known_island(*arguments)
    assert survivors_by(grow, work_for(*arguments)) == expected
    assert expected
    assert island.children


@on("vector32", "gpu")
def test_any_origins_with_wide_gaps(grow):
    @settings(max_examples=25)
    @given(
        st.permutations("JJJJQQQQKKKK" + "-" * 14),
        st.integers(0, 14),
        st.integers(1, 39),
        st.integers(1, 110),
        st.integers(0, 400),
    )
    def check(cards, gap, split, games, survivor_cards):
        cards = "".join(cards[:6]) + "-" * gap + "".join(cards[6:]) + "-" * (14 - gap)
        origins = Origins(gap, to_array(cards)[None], np.array([split], np.uint8), False)
        work = work_for("camicia", games, survivor_cards, island=0)._replace(origins=origins)
        assert survivors_by(grow, work) == by_the_reference(work)[0]

    check()


@on("vector64", "vector16", "gpu")
def test_whole_islands_side_by_side_are_each_as_if_alone(grow):
    work = work_for("standard", 4 * ISLAND_GAMES + 777, 1483)
    alone = (work._replace(games=work.games[n * ISLAND_GAMES :][:ISLAND_GAMES]) for n in range(5))
    together = Survivors.joined(grow(work)).candidates(work)
    for mine, its in zip(
        together, Survivors.joined(next(cpu.grow(one)) for one in alone), strict=True
    ):
        assert np.array_equal(mine, its)
    assert len(together.rows) > 150


def test_a_gpu_loses_nothing_for_want_of_room_or_time(emulated_gpu, monkeypatch):
    """Every root leaves at once, and each queue has room for one round's leavers."""
    monkeypatch.setattr(gpu, "_LEAVERS_OF_AN_ISLAND", 0)
    monkeypatch.setattr(gpu, "_MOST_ISLANDS", 2)
    work = work_for("camicia", 2 * ISLAND_GAMES + 5000, 0)
    found = survivors_by(on_the_gpu, work)
    assert found == survivors_by(cpu.grow, work)
    assert len(found) > 0.8 * len(work.games)
    assert [stream.launched.count("clear") for stream in emulated_gpu.streams] == [1, 1]


def test_a_gpus_cut_keeps_what_the_cpus_does(emulated_gpu, monkeypatch):
    monkeypatch.setattr(gpu, "_MOST_ISLANDS", 3)
    work = work_for("standard", 8 * ISLAND_GAMES, 1483, island=2)
    everything, work = Survivors.joined(cpu.grow(work)), work._replace(min_cards=2500)
    candidates = Survivors.joined(on_the_gpu(work)).candidates(work)
    assert all(map(np.array_equal, candidates, everything.candidates(work)))
    assert set(candidates.islands) == set(range(2, 10))
    assert len(candidates.rows) < len(everything.rows) / 3


def test_a_child_has_its_parents_past():
    """That is what breeding is for: a shuffled position has a few tricks of past, if any."""
    _, island = known_island("standard", 1200, 500)
    work, pasts = work_for("standard", 400, 500), []

    class Watched(reference.Island):
        def _become_the_child(self, game, sighted):
            before = self.children
            super()._become_the_child(game, sighted)
            if self.children > max(before, 250):
                leaver = reference.Leaver(game.state.without_seats, work.plan.age_to_survive)
                ahead = sum(len(pile) for _, pile in rules.tricks(game.state))
                pasts.append(reference.trunk_of(leaver, work.plan) - ahead)

    list(Watched(work.plan, work.games, island.origin).leavers())
    roots = filter(None, (reference.root_of(island.origin(game)) for game in work.games))
    leavers = [reference.Leaver(root.state.without_seats, 99) for root in roots]
    of_roots = [
        reference.trunk_of(one, work.plan) - bmn.play(one.position).cards for one in leavers
    ]
    assert len(pasts) > 50
    assert np.percentile(pasts, 10) > np.percentile(of_roots, 10) + 50
