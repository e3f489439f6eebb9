from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import settings as tried
from hypothesis import strategies as st
from known import (
    CASELLA,
    MANN_AND_WU,
    NESSLER,
    Scripted,
    first_starts,
    hunted,
    query,
    scripted,
)
from numba.core.event import trigger_event

import bmn
from bmn.catalog.store import writer as writer
from bmn.search.bench import signature
from bmn.search.resolved import resolve

SMALL = "20:J2Q2K2"
GAMES = {"random": 5_000_000, "rewind": 5_000_000, "climb": 80_000, "breed": 4_400_000}


def run_hunt(path, settings, **options):
    with bmn.Catalog(path) as catalog:
        return bmn.hunt(catalog, settings, **options)


@pytest.mark.parametrize("strategy", GAMES)
def test_the_same_seed_gives_the_same_finds_on_any_threads(strategy):
    settings = bmn.Settings(strategy, min_cards=2000 if strategy == "climb" else 2700)
    for threads in (1, 3):
        summary = run_hunt(
            f"{threads}.db", settings, seed=5, games=GAMES[strategy], threads=threads
        )
        assert summary.games == GAMES[strategy]
    assert len(hunted("1.db")) > 10
    assert hunted("1.db") == hunted("3.db")
    assert summary.best.cards == max(find[1] for find in hunted("1.db"))


@pytest.mark.parametrize("kernel", ["portable", "vector16", "vector32", "vector64"])
def test_released_strategies_give_what_they_always_gave(kernel, monkeypatch):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    assert signature() == "afbf59aeb83db0bf"


def test_without_a_seed_every_run_plays_new_games(catalog):
    one, two = (bmn.hunt(catalog, games=50_000) for _ in range(2))
    assert one.seed != two.seed
    assert one.best.deal != two.best.deal


def test_the_survivor_threshold_is_recorded_and_sets_the_size_of_a_batch(cli):
    best = cli("hunt", "--survivor-cards", 2200, "--games", "2e6", "--json").row["best"]
    assert query("results.db", "SELECT survivor_cards FROM runs") == [(2200,)]
    assert resolve(bmn.Settings("breed", survivor_cards=2200)).batch_games == 1 << 25
    command = cli("show", best["deal"], "--json").row["reproduce"].split()[1:]
    assert cli(*command, "--json", "--db", "again.db").row["best"] == best
    assert "--survivor-cards" in cli("hunt", "--resume", "--survivor-cards", 9, status=2).err


@pytest.mark.parametrize("strategy", GAMES)
def test_infinite_games_are_stored_and_never_the_best(catalog, strategy):
    summary = bmn.hunt(catalog, bmn.Settings(strategy, "12:J2"), seed=1, games=3000)
    (cycle, *_) = bmn.cycles(catalog, "12:J2")
    assert summary.new_cycles > 0
    assert summary.best.status == "finished"
    assert cycle.deals == len(list(bmn.rewind_all(cycle.position))) > 0
    assert all(game.status == "finished" for game in bmn.top(catalog, "12:J2", all_deals=True))


@pytest.mark.parametrize("strategy", GAMES)
@pytest.mark.parametrize("deck", ["2:", "2:J1", "4:A4", "10:K1", "camicia", "104:J8Q8K8A8"])
def test_every_strategy_serves_every_kind_of_deck(catalog, strategy, deck):
    assert bmn.hunt(catalog, bmn.Settings(strategy, deck), seed=1, games=700).best.deck == deck


def test_the_hunt_meets_the_proven_maximum_of_a_small_deck(catalog):
    assert bmn.hunt(catalog, bmn.Settings(deck=SMALL), seed=1, games=2_000_000).best.cards == 517


@st.composite
def small_decks(draw):
    size = 2 * draw(st.integers(4, 30))
    courts = draw(st.lists(st.sampled_from("JQKA"), min_size=1, max_size=4 if size < 20 else 3))
    return f"{size}:" + "".join(f"{rank}{courts.count(rank)}" for rank in "JQKA" if rank in courts)


def test_the_default_hunt_finds_the_maximum_of_any_small_deck(few_cycles, catalog):
    @tried(max_examples=12)
    @example("40:J4")
    @example("30:J3")
    @example("60:J1Q1")
    @given(small_decks())
    def check(name):
        deck = bmn.Deck.parse(name)
        hunted = bmn.hunt(
            catalog, bmn.Settings(deck=name), seed=1, games=max(20 * deck.deals, 70_000)
        )
        assert hunted.best.cards == bmn.census(catalog, deck).longest.cards

    check()


class StopAfter(bmn.Watcher):
    def __init__(self, batches):
        self.left, self.stop = batches, Event()

    def advanced(self, run):
        self.left -= 1
        if not self.left:
            self.stop.set()


def test_a_resumed_run_has_the_finds_of_an_unbroken_one(monkeypatch):
    monkeypatch.setattr("bmn.tracking.standings.STANDINGS", 3)
    settings, games = bmn.Settings(deck="24:J2Q2K2A2"), 20_000_000
    whole = run_hunt("whole.db", settings, seed=2, games=games)
    watcher = StopAfter(4)
    broken = run_hunt(
        "broken.db", settings, seed=2, games=games, watcher=watcher, stop=watcher.stop
    )
    assert 0 < broken.games < games
    with bmn.Catalog("broken.db") as catalog:
        resumed = bmn.resume(catalog)
    assert (resumed.games, resumed.best, resumed.finished) == (games, whole.best, True)
    assert hunted("broken.db") == hunted("whole.db")


def test_a_run_can_be_extended_and_still_verifies(catalog):
    bmn.hunt(catalog, bmn.Settings("random", min_cards=1800), seed=4, games=100_000)
    assert bmn.resume(catalog, 1, games=300_000).games == 300_000
    run_hunt("whole.db", bmn.Settings("random", min_cards=1800), seed=4, games=300_000)
    assert set(hunted("results.db")) > set(hunted("whole.db"))  # with the short run's best
    assert bmn.verify(catalog, bmn.rederive, run=1).failed == 0
    with pytest.raises(bmn.BadInputError, match="has played 300,000"):
        bmn.resume(catalog, 1, games=5)


def test_by_default_the_database_grows_with_the_logarithm_of_the_run(catalog, monkeypatch):
    deals = [game.deal for game in first_starts(3000, seed=1)]
    scripted(monkeypatch, *([deal] for deal in deals))
    bmn.hunt(catalog, bmn.Settings("scripted"), games=len(deals))
    stored = sorted((find[1] for find in hunted("results.db")), reverse=True)
    assert stored[:100] == sorted((bmn.play(deal).cards for deal in deals), reverse=True)[:100]
    assert len(stored) < 550  # 100 * (1 + ln 30) = 440 are expected


def test_a_record_and_a_new_cycle_are_announced(cli, monkeypatch):
    cli("top")
    query("results.db", "DELETE FROM find WHERE deal IN (?, ?)", NESSLER, CASELLA)
    query("results.db", "DELETE FROM cycle WHERE id = ?", bmn.play(CASELLA).cycle)
    scripted(monkeypatch, [MANN_AND_WU], [NESSLER, CASELLA])
    result = cli("hunt", "--strategy", "scripted", "--games", 4)
    assert result.err.count("NEW RECORD: 8344 cards") == result.err.count("NEW CYCLE") == 1
    assert "NEW RECORD" in result.out


@pytest.mark.parametrize(
    ("find", "cause"),
    [
        (bmn.Find(MANN_AND_WU, 9999), "replay gives 7157"),
        (bmn.Find(CASELLA, 9999), "infinite"),
        (bmn.Find("J/-", 2), "deck"),
    ],
)
def test_a_false_find_never_enters(catalog, monkeypatch, find, cause):
    monkeypatch.setattr(Scripted, "script", [[find]])
    with pytest.raises(bmn.WorkError, match=cause):
        bmn.hunt(catalog, bmn.Settings("scripted"), games=1)
    assert query("results.db", "SELECT games, finds FROM runs") == [(0, 0)]


def test_a_run_that_is_live_is_refused_at_once(catalog):
    class Rival(bmn.Watcher):
        def started(self, run):
            with pytest.raises(bmn.WorkError, match="another process is at work on run 1"):
                bmn.resume(catalog, run.run, watcher=self)

    assert bmn.hunt(catalog, games=1000, watcher=Rival()).games == 1000
    assert bmn.resume(catalog, games=2000).games == 2000
    assert list(Path().glob("*-run*")) == []


def test_two_processes_cannot_both_advance_one_run_even_without_the_lock(catalog, monkeypatch):
    class Rival(bmn.Watcher):
        def started(self, run):
            bmn.resume(catalog, run.run, games=2000)

    monkeypatch.setattr(writer, "holding_run", lambda *_: nullcontext())
    with pytest.raises(bmn.WorkError, match="another process"):
        bmn.hunt(catalog, games=1000, watcher=Rival())
    assert query("results.db", "SELECT games FROM runs") == [(2000,)]


def test_the_clock_leaves_out_what_storing_a_find_compiles(catalog, monkeypatch):
    hour, clock, commit = 3600, [0.0], writer.RunWriter.commit
    monkeypatch.setattr("bmn.search.hunt.loop.time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr("numba.core.event.timer", lambda: clock[0])

    def compiling_commit(*arguments):
        clock[0] += 1
        with trigger_event("numba:compile"):
            clock[0] += hour
        return commit(*arguments)

    monkeypatch.setattr(writer.RunWriter, "commit", compiling_commit)
    summary = bmn.hunt(catalog, bmn.Settings("rewind"), games=3 << 21)
    assert clock[0] == 3 * (hour + 1)
    assert summary.seconds == 2  # read before the third commit


def test_the_odds(catalog):
    summary = bmn.hunt(catalog, bmn.Settings("random"), games=1_000_000)
    assert summary.record_chance == pytest.approx(1e6 / 3.6e17, rel=0.02)
    assert summary.seconds_to_record == pytest.approx(summary.seconds / summary.record_chance)
    rewinding, with_less = (
        bmn.hunt(
            catalog, bmn.Settings("rewind", survivor_cards=cards), games=1_000_000
        ).record_chance
        for cards in (None, 2200)
    )
    assert rewinding / summary.record_chance == pytest.approx(43.4, rel=0.02)
    assert with_less / rewinding == pytest.approx(0.9, rel=0.01)
    breeding = bmn.hunt(catalog, games=1_000_000).record_chance
    assert breeding / rewinding == pytest.approx(1.85, rel=0.02)
    assert bmn.hunt(catalog, bmn.Settings(deck="camicia"), games=1000).record_chance == 0
    assert bmn.hunt(catalog, bmn.Settings(deck=SMALL), games=1000).record_chance is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"strategy": "luck"}, "unknown strategy"),
        ({"version": 99}, "no version 99"),
        ({"deck": "21:J2"}, "odd number"),
        ({"deck": "300:J2"}, "too large"),
        ({"min_cards": -1}, "min_cards"),
        ({"survivor_cards": -1}, "survivor_cards"),
        ({"first_batch": 2**50}, "past the last game"),
        ({"strategy": "climb", "survivor_cards": 900}, "screens nothing"),
        ({"strategy": "rewind", "start": MANN_AND_WU}, "takes no start"),
        ({"start": CASELLA}, "never ends"),
        ({"strategy": "climb", "start": CASELLA}, "never ends"),
        ({"strategy": "climb", "start": "J-/--"}, "not standard"),
    ],
)
def test_bad_settings_start_no_run(catalog, change, cause):
    with pytest.raises(bmn.BadInputError, match=cause):
        bmn.hunt(catalog, replace(bmn.Settings(), **change), games=1)
    assert list(bmn.runs(catalog)) == []
