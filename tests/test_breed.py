"""Breeding: every kernel against the plain reference, and the strategy as hunters meet it."""

import tracemalloc
from functools import cache
from itertools import chain, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import ANDERSON, MANN_AND_WU, NESSLER, finds_of, hunted, query, random_deals
from llvmlite import binding, ir
from numba import njit

import bmn
from bmn.engine import descent, reference
from bmn.engine.arrays import to_array
from bmn.engine.kernels import lanes
from bmn.engine.kernels.blocks import BlockMemory, aligned_blocks, emit_move, move_games
from bmn.search.devices import cpu
from bmn.search.devices.cpu import Cpu
from bmn.search.devices.device import Grown
from bmn.search.kernels import breed_device, breed_games, breed_portable, breed_vector
from bmn.search.kernels.breed_games import Plan
from bmn.search.measure.bench import signature
from bmn.search.resolved import resolve
from bmn.search.strategies.breed import plan as planning
from bmn.search.strategies.breed.forest import Forest
from bmn.search.strategies.breed.reference import Breeder
from bmn.search.strategies.breed.roots import Positions, Roots
from bmn.search.strategies.breed.strategy import Breed

CPU_KERNELS = ["vector64", "vector32", "vector16", "portable"]
STANDARD_PLAN = Plan(3, 8, 220, 4)


@njit
def as_threads(roots, courts, plan):
    """A GPU's launches, with three threads."""
    parents, children = np.zeros((20_000, 6), np.uint64), np.zeros((20_000, 6), np.uint64)
    survivors = breed_device.Shelf(np.zeros((20_000, 12), np.uint64), np.zeros(1, np.int64))
    count = games = len(roots)
    for row in range(count):
        for word in range(6):
            parents[row, word] = roots[row, word]
    while count:
        shelf = breed_device.Shelf(children, np.zeros(1, np.int64))
        for thread in range(min(count, 3)):
            breed_device.grow_share(parents, (thread, count, 3), courts, plan, (shelf, survivors))
        parents, children, count = children, parents, shelf.added[0]
        games += count
    return games, survivors.rows[: survivors.added[0]]


def grown_by(kernel, deck, roots, plan):
    if kernel == "word":
        games, rows = as_threads(breed_device.to_words(roots), deck.court_cards, plan)
        return Grown(games, breed_device.survivors_in(rows, deck.court_cards))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BMN_KERNEL", kernel)
        return Cpu().grow(deck, roots, plan, 10**6)


@cache
def reference_tree(root, plan):
    return list(Breeder(*plan).tree(root))


def assert_grows_as_the_reference(kernel, positions, plan):
    """Returns the reference's games."""
    deck, trees = positions[0].deck, [reference_tree(root, plan) for root in positions]
    cards = np.array([to_array(str(root)) for root in positions])
    roots, kinds = breed_games.pack_roots(cards, np.array([len(p.hand1) for p in positions]), plan)
    playable = kinds == breed_games.PLAYABLE
    grown = grown_by(kernel, deck, roots[playable], plan)
    assert grown.games + (~playable).sum() == sum(map(len, trees))

    found = [(row, positions[row], ()) for row in np.flatnonzero(kinds == breed_games.TOO_WIDE)]
    births, ends = (
        Positions(*breed_games.unpack_all(rows, plan.lower, deck.size))
        for rows in grown.survivors[::-1]
    )
    for number, survivor in enumerate(grown.survivors.games):
        row = 256 * int(survivor[0]) + int(survivor[1])
        swaps = descent.as_swaps(breed_portable.follow(roots[row], survivor, plan))
        start, last = bmn.play(str(births.at(number))), bmn.play(str(ends.at(number)))
        assert (start.family, start.cycle) == (last.family, last.cycle)
        found.append((row, births.at(number), tuple(swaps)))
    games = [(row, game) for row, tree in enumerate(trees) for game in tree]
    assert sorted(found) == sorted((row, *game[:2]) for row, game in games if game.is_survivor)
    return [game for _, game in games]


@pytest.mark.parametrize("kernel", [*CPU_KERNELS, "word"])
def test_every_kernel_grows_the_references_trees(kernel):
    roots = [*random_deals("standard", 28), bmn.Position.split(NESSLER)]
    games = assert_grows_as_the_reference(kernel, roots, STANDARD_PLAN)
    assert len(games) > 1000
    assert sum(game.is_survivor for game in games) > 50


@pytest.mark.parametrize("kernel", ["vector64", "portable", "word"])
@pytest.mark.parametrize(
    ("deck", "plan"),
    [
        ("camicia", Plan(2, 8, 150, 4)),
        ("40:J4Q4A4", Plan(1, 4, 70, 3)),
        ("36:K6A6", Plan(3, 1, 20, 2)),  # not all are old in a root; piles are long
        ("72:J3Q3K3A3", Plan(3, 2, 40, 3)),  # gaps pass what a token holds
        ("12:Q1K1A2", Plan(3, 8, 32, 2)),
    ],
    ids=str,
)
def test_other_decks(kernel, deck, plan):
    games = assert_grows_as_the_reference(
        kernel, list(random_deals(deck, 12 if "K6" in deck else 60)), plan
    )
    assert any(game.descent for game in games)


@pytest.mark.parametrize("kernel", ["vector64", "portable", "word"])
@settings(max_examples=40)
@given(st.permutations("JJJQQQKKKAAA" + "-" * 10), st.integers(1, 21), st.integers(0, 17))
def test_any_position_with_wide_gaps(kernel, cards, split, gap):
    root = bmn.Position("-" * gap + "".join(cards[:split]), "-" * gap + "".join(cards[split:]))
    assert assert_grows_as_the_reference(kernel, [root], Plan(3, 8, 100, 2))


@pytest.mark.parametrize("kernel", [*CPU_KERNELS, "word"])
def test_a_line_forks_no_more_than_64_times(kernel):
    """Along the record game, only the last of the root's children is looked at."""
    plan, root = Plan(3, 8, 32, 255), bmn.Position.split(NESSLER)
    _, last_child = islice(Breeder(*plan).tree(root), 2)
    (game,), _ = breed_games.pack_roots(to_array(NESSLER)[None], np.array([26]), plan)
    game[breed_games.FORKS] = 63
    assert grown_by(kernel, root.deck, game[None], plan).games == 2
    game[breed_games.FORKS], game[breed_games.PATH + 7] = 64, 1
    root_game = breed_games.pack_roots(to_array(NESSLER)[None], np.array([26]), plan)[0][0]
    swaps = breed_portable.follow(root_game, game, plan)
    assert descent.as_swaps(swaps) == list(last_child.descent)


def test_a_child_has_a_whole_epoch_of_past():
    plan = Plan(3, 8, 220, 30)
    children = [
        game.start
        for game in islice(Breeder(*plan).tree(bmn.Position.split(NESSLER)), 100)
        if sum(swap.tricks for swap in game.descent) > 60
    ]
    for child in children[:5]:
        past = [child]
        for _ in range(plan.epoch // plan.pace):
            past = [earlier for one in past for earlier in reference.predecessors(one)]
        assert past
    assert len(children) >= 5


@pytest.mark.parametrize("kernel", ["vector64", "portable"])
@pytest.mark.parametrize("games", [1, 2, 777, 2500])
def test_a_batch_is_exactly_the_first_games_of_its_trees(kernel, games, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    monkeypatch.setattr(
        "bmn.search.strategies.breed.forest.USUAL_TREE", 8
    )  # so that waves prove too large
    batch = resolve(bmn.Settings("breed")).batch_at(5, 3, games)
    roots, numbers = Roots(batch, 3), range(batch.first_game, batch.first_game + games)
    trees = (reference_tree(roots.origin(number).position, STANDARD_PLAN) for number in numbers)
    expected = [game for game in islice(chain.from_iterable(trees), games) if game.is_survivor]
    parts = Forest(roots, STANDARD_PLAN).survivors(numbers)
    found = [part.births.at(row) for part in parts for row in range(len(part.roots))]
    assert found == [game.start for game in expected]
    assert len(found) >= games // 100


def test_it_finds_the_longest_deal_of_every_survivors_family():
    settings = bmn.Settings("breed", min_cards=900)
    batch = resolve(settings).batch_at(2, 0, 700)
    roots, breeder = Roots(batch, 3), Breeder(*Breed()._plan(batch))
    trees = (breeder.tree(roots.origin(number).position) for number in range(700))
    expected = {}
    for number, game in enumerate(islice(chain.from_iterable(trees), 700)):
        if (game.is_survivor or not number) and (deal := bmn.rewind(str(game.start))).cards >= 900:
            expected.setdefault(deal.deal, list(game.descent))
    finds = finds_of(settings, 2, 700)
    swaps = ([child.swap for child in descent.children_in(find.lineage[0])] for find in finds)
    assert dict(zip((find.deal for find in finds), swaps, strict=True)) == expected
    assert len(expected) > 10


@pytest.mark.parametrize("kernel", CPU_KERNELS)
def test_version_1_gives_what_it_always_gave(kernel, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    assert signature(strategies=["breed"]) == "be85f6a912cf20d9"


def test_the_finds_do_not_depend_on_the_room_for_survivors_or_children(monkeypatch):
    settings = bmn.Settings("breed", min_cards=1500, survivor_cards=700)
    expected = finds_of(settings, 1, 40_000)
    monkeypatch.setattr(cpu, "MAX_BRED_SURVIVORS", 70)
    monkeypatch.setattr(cpu, "_MAX_WAITING_CHILDREN", 70)
    assert finds_of(settings, 1, 40_000) == expected
    assert len(expected) > 100


def test_memory_is_flat_in_a_tree_that_outgrows_its_batch():
    def peak(games):
        batch = resolve(bmn.Settings("breed")).batch_at(1, 0, games)
        forest = Forest(Roots(batch, 3), Plan(3, 8, 32, 30))  # each game has several children
        tracemalloc.start()
        roots = {root for part in forest.survivors(range(games)) for root in part.roots}
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(roots) == 1
        return peak

    peak(10_000)  # compiles
    assert peak(200_000) < 1.1 * peak(20_000) < 3 * 10**7


def test_the_epoch_that_is_derived_for_a_deck_is_near_the_one_measured(monkeypatch):
    for name, (pace, epoch) in planning._BY_MEASUREMENT.items():
        monkeypatch.setattr(planning, "_BY_MEASUREMENT", {})
        deck = bmn.Deck.parse(name)
        derived = planning._clock_for.__wrapped__(deck, planning.lower_rank(deck))
        assert derived == (pace, epoch + 1)


def test_a_hunt_breeds_by_default_and_show_gives_the_descent(few_cycles, cli):
    summary = cli("hunt", "--games", 300_001, "--seed", 1, "--min-cards", 2200, "--json").row
    assert (summary["strategy"], summary["games"]) == ("breed", 300_001)
    shown = cli("show", summary["best"]["deal"], "--json").row
    position = shown["root"]
    for swap in shown["swaps"]:
        for trick in islice(bmn.trace(bmn.play(position)), swap["tricks"]):
            position = str(bmn.Position(trick.hand1, trick.hand2).led_by(trick.winner))
        pairs = zip(position.replace("/", ""), swap["position"].replace("/", ""), strict=True)
        changed = {place: old for place, (old, new) in enumerate(pairs, 1) if old != new}
        assert set(changed) == {swap["card"], swap["other_card"]}
        assert set(changed.values()) == {"K", "A"}
        position = swap["position"]
    assert bmn.rewind(position).deal == summary["best"]["deal"] != position
    text = cli("show", summary["best"]["deal"]).out
    assert f"child {len(shown['swaps'])} " in text
    assert shown["root"] in text
    again = cli(*shown["reproduce"].split()[1:], "--db", "again.db", "--json").row
    assert again["best"] == summary["best"]


@pytest.mark.parametrize(
    "options",
    [("--min-cards", 2400), ("--from", MANN_AND_WU, "--min-cards", 2650)],
    ids=["shuffled", "given"],
)
def test_provenance_grows_one_tree_and_never_the_batch(few_cycles, cli, options):
    cli("hunt", *options, "--games", 400_000, "--seed", 1)

    def no_batch(*_):
        pytest.fail("a whole batch was played")

    with bmn.Catalog() as catalog:
        verdict = bmn.verify(catalog, no_batch, retrace=bmn.retrace)
    assert (verdict.failed, verdict.rederived) == (0, len(hunted("results.db")))
    assert verdict.rederived > 10

    query("results.db", "UPDATE run SET seed = 2")
    assert "does not give it" in cli("verify", "--provenance", status=1).err
    query("results.db", "UPDATE find SET ancestors = replace(ancestors, 'swaps ', 'swaps 1')")
    assert "its swaps" in cli("verify", status=1).err


def test_every_find_of_a_hunt_from_a_game_descends_from_it(few_cycles, cli):
    hunt = ("hunt", "--from", MANN_AND_WU, "--min-cards", 2300, "--games", 200_000, "--json")
    assert cli(*hunt).row["best"]["deal"] == ANDERSON
    assert cli(*hunt, "--first-batch", 7).row["strategy"] == "breed"
    with bmn.Catalog() as catalog:
        finds = [bmn.show(catalog, find[0]) for find in hunted("results.db")]
    assert {find.root for find in finds} == {MANN_AND_WU}
    assert {find.find.run for find in finds} == {1, 2}


@pytest.mark.parametrize(
    ("options", "strategy"),
    [
        (["--deck", "20:J2K2"], "rewind"),
        (["--deck", "20:J2K2", "--strategy", "breed"], "rewind"),
        (["--from", "-J--K-/K---J-"], "climb"),
    ],
)
def test_a_deck_without_neighbouring_ranks_falls_back_and_says_so(cli, options, strategy):
    result = cli("hunt", *options, "--games", 100, "--json")
    assert result.row["strategy"] == strategy
    assert result.err.count(f"Using {strategy}, since the deck") == 1
    assert cli("hunt", *options, "--resume", "--games", 200, "--json").row["games"] == 200


def test_a_version_without_a_strategy_repeats_a_run_from_before_breeding(cli):
    assert cli("hunt", "--strategy-version", 1, "--games", 9, "--json").row["strategy"] == "rewind"


def test_a_cycle_that_a_bred_game_runs_into_is_stored(few_cycles, catalog):
    summary = bmn.hunt(catalog, bmn.Settings("breed", "20:J2Q2K2"), seed=1, games=1 << 22)
    assert summary.new_cycles > 0
    assert bmn.verify(catalog, bmn.rederive, retrace=bmn.retrace).failed == 0


@pytest.mark.parametrize(
    ("triple", "cpu", "feature", "width", "instruction"),
    [
        ("aarch64-unknown-linux-gnu", "neoverse-n1", "neon", 16, "tbl"),
        ("x86_64-unknown-linux-gnu", "haswell", "avx2", 32, "vpshufb"),
        ("x86_64-unknown-linux-gnu", "skylake-avx512", "avx512bw", 64, "vpshufb"),
    ],
)
def test_the_vector_code_compiles_for_other_cpus(
    triple, cpu, feature, width, instruction, monkeypatch
):
    monkeypatch.setattr(lanes, "cpu_features", lambda: {feature})
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        machine = binding.Target.from_triple(triple).create_target_machine(cpu)
    except RuntimeError:
        pytest.skip(f"this llvmlite has no {triple} target")
    module = ir.Module()
    kind = ir.FunctionType(ir.VoidType(), [ir.IntType(8).as_pointer()] * 3)
    function = ir.Function(module, kind, "round")
    builder = ir.IRBuilder(function.append_basic_block())

    def blocks():
        return [BlockMemory(builder, address, 34, width) for address in function.args]

    breed_vector.emit_short_trick(*blocks()[::2])
    words = breed_vector.emit_ready(*blocks())
    breed_vector.emit_full_trick(*blocks()[::2])
    offered, free = (lanes.Lanes.from_bits(builder, word, width) for word in words)
    emit_move(blocks()[1], offered, blocks()[0], free)
    builder.ret_void()
    assert instruction in machine.emit_assembly(binding.parse_assembly(str(module)))


@pytest.mark.parametrize("features", [set(), {"ssse3", "neon"} & lanes.cpu_features()])
def test_games_move_alike_on_a_cpu_without_a_wide_shuffle(features, monkeypatch):
    monkeypatch.setattr(lanes, "cpu_features", lambda: features)
    blocks = aligned_blocks(2, 1, 32)
    blocks["rows"][0] = np.arange(1, 33)
    move = njit(lambda blocks, offered, free: move_games(blocks[0], offered, blocks[1], free))
    assert move(blocks, np.uint64(0x8000_0015), np.uint64(0x0006_0280)) == (0x10, 0x0004_0000)
    moved = blocks["rows"][1, 0]
    assert {lane: moved[lane] for lane in np.flatnonzero(moved)} == {7: 1, 9: 3, 17: 32}
