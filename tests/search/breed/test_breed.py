"""The strategy `breed`, as hunters meet it."""

import numpy as np
import pytest
from known import ANDERSON, MANN_AND_WU, finds_of, hunted, query

import bmn
from bmn.engine.arrays import to_position
from bmn.engine.kernels.tokens import new_tables
from bmn.search.bench import signature
from bmn.search.breed import cpu
from bmn.search.breed.islands import Survivors
from bmn.search.breed.layout import ISLAND_GAMES
from bmn.search.breed.rows import positions_of
from bmn.search.breed.strategy import Breed
from bmn.search.resolved import resolve
from bmn.search.selection import Wanted
from bmn.tracking import odds


@pytest.mark.parametrize("kernel", ["vector64", "vector32", "vector16", "portable"])
def test_version_2_gives_the_same_finds_on_every_kernel(kernel, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    assert signature(strategies=["breed"]) == "0adfdf6479a92309"


def test_it_finds_the_longest_deal_of_every_long_survivors_family():
    """The survivors here are taken before the cut."""
    settings, games = bmn.Settings("breed", min_cards=2200), 3 * ISLAND_GAMES
    work = Breed().work_for(resolve(settings).batch_at(2, 0, games))._replace(min_cards=0)
    rows = Survivors.joined(cpu.grow(work)).rows
    positions = map(to_position, *positions_of(rows, work.plan, new_tables(1, 16)[0]))
    longest = (bmn.rewind(str(position)) for position in positions)
    expected = {game.deal for game in longest if game.even and game.cards >= 2200}
    assert {find.deal for find in finds_of(settings, 2, games)} == expected
    assert 20 < len(expected) < len(rows) / 3


def test_a_bundle_gives_what_its_batches_give_alone():
    search = resolve(bmn.Settings("breed", min_cards=3300))
    bundle = search.bundle_at(4, 5, 2 * search.batch_games + 3000, Wanted(3300, 3300))
    assert [batch.games for batch in bundle] == [1 << 22, 1 << 22, 3000]
    results = search.play(bundle)
    alone = [finds_of(search.settings, 4, batch.games, batch.index) for batch in bundle]
    assert {index: one.finds for index, one in results.items()} == {5: alone[0], 6: alone[1]}
    assert alone[2] == []


def test_a_hunt_breeds_by_default_and_show_gives_the_origin(few_cycles, cli):
    hunt = ("hunt", "--games", 300_001, "--seed", 1, "--min-cards", 2200, "--first-batch", 2)
    summary = cli(*hunt, "--json").row
    assert (summary["strategy"], summary["games"]) == ("breed", 300_001)
    shown = cli("show", summary["best"]["deal"], "--json").row
    assert 128 <= shown["island"] <= 132
    assert bmn.rewind(shown["root"]).deal == summary["best"]["deal"] != shown["root"]
    assert f"{shown['root']} (island {shown['island']})" in cli("show", summary["best"]["deal"]).out
    again = cli(*shown["reproduce"].split()[1:], "--db", "again.db", "--json").row
    assert again["best"] == summary["best"]


@pytest.mark.parametrize("games", [1, 2, 65])
def test_the_shortest_hunt_has_a_best_game_with_provenance(few_cycles, cli, games):
    assert cli("hunt", "--games", games, "--seed", 1, "--json").row["best"]["even"]
    assert cli("verify", "--provenance", "--run", 1, "--json").row["rederived"] >= 1


@pytest.mark.parametrize(
    "options",
    [("--min-cards", 2800), ("--from", MANN_AND_WU, "--min-cards", 2800)],
    ids=["shuffled", "given"],
)
def test_provenance_grows_one_island_and_never_the_batch(few_cycles, cli, options, monkeypatch):
    cli("hunt", *options, "--games", 600_000, "--seed", 1)
    grown, grow = [], cpu.grow
    monkeypatch.setattr(cpu, "grow", lambda work: grown.append(len(work.islands)) or grow(work))
    verdict = cli("verify", "--provenance", "--run", 1, "--json").row
    assert verdict["rederived"] == len(hunted("results.db")) > 10
    assert set(grown) == {1}


@pytest.mark.parametrize(
    ("forgery", "problem"),
    [
        ("run SET seed = 2", "does not give it"),
        ("find SET batch = 1 WHERE run", "does not give it"),
        ("find SET mutation = 'island 63' WHERE run", "other parents"),
        ("find SET parent = deal WHERE run", "other parents"),
    ],
)
def test_a_false_origin_is_caught(few_cycles, cli, forgery, problem):
    best = cli("hunt", "--games", 200_000, "--seed", 1, "--json").row["best"]["deal"]
    cli("verify", best, "--provenance")
    query("results.db", f"UPDATE {forgery}")
    assert problem in cli("verify", best, "--provenance", status=1).err


def test_every_find_of_a_hunt_from_a_game_descends_from_it(few_cycles, cli):
    hunt = ("hunt", "--from", MANN_AND_WU, "--min-cards", 2300, "--games", 200_000, "--json")
    assert cli(*hunt).row["best"]["deal"] == ANDERSON
    assert cli(*hunt, "--first-batch", 7).row["strategy"] == "breed"
    with bmn.Catalog() as catalog:
        finds = [bmn.show(catalog, find[0]) for find in hunted("results.db")]
    assert {find.root for find in finds} == {MANN_AND_WU}
    assert {find.find.run for find in finds} == {1, 2}


@pytest.mark.parametrize(
    ("options", "strategy", "cause"),
    [
        (["--deck", "30:J4K4"], "rewind", "no neighbouring ranks"),
        (["--deck", "14:J2Q2"], "rewind", "too small"),
        (["--deck", "60:J9Q9", "--strategy", "breed"], "rewind", "over 16 court cards"),
        (["--deck", "40:J2Q2"], "rewind", "too few court cards"),
        (["--from", "-J--K-/K---J-"], "climb", "no neighbouring ranks"),
    ],
)
def test_a_deck_that_the_circuit_cannot_serve_falls_back_and_says_so(cli, options, strategy, cause):
    result = cli("hunt", *options, "--games", 100, "--json")
    assert result.row["strategy"] == strategy
    assert result.err.count(f"Using {strategy}, since the deck") == result.err.count(cause) == 1
    assert cli("hunt", *options, "--resume", "--games", 200, "--json").row["games"] == 200


def test_a_default_hunt_of_a_small_deck_finds_what_a_census_proves(catalog):
    best = bmn.hunt(catalog, bmn.Settings(deck="16:J2Q2"), games=100_000, seed=1).best
    assert best.cards == bmn.census(catalog, "16:J2Q2").longest.cards == 314


def test_a_game_that_never_ends_leaves_its_island_and_is_catalogued(few_cycles, catalog):
    summary = bmn.hunt(catalog, bmn.Settings("breed", "20:J2Q2K2"), seed=1, games=1 << 22)
    sql = "SELECT mutation FROM finds WHERE run IS NOT NULL AND cycle IS NOT NULL"
    origins = [mutation for (mutation,) in query("results.db", sql)]
    assert summary.new_cycles > 0
    assert np.char.startswith(origins, "island ").all()
    assert bmn.verify(catalog, bmn.rederive, retrace=bmn.retrace, run=summary.run).failed == 0


def test_breeding_finds_as_many_long_families_as_its_odds_say():
    """Guards the gain itself, which a new rule could lose while it plays as fast as ever."""
    settings, batches = bmn.Settings("breed", min_cards=3000), 10
    search = resolve(settings)
    bundle = search.bundle_at(1, 0, batches * search.batch_games, Wanted(3000, 3000))
    found = {find.family or find.deal for find in search.finds(bundle)}
    expected = bundle.games * odds.chance_of_a_game(settings, 3000)
    assert expected > 400  # so chance alone moves the count by about 5%
    assert 0.85 < len(found) / expected < 1.15
