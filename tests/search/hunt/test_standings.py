"""Which finds a run keeps, however they fall into batches, and which of them are records."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import ANDERSON, APPEND, NESSLER, PUBLISHED, forget, hunted, positions, query, scripted

import bmn
from bmn.engine.family import family_of
from bmn.engine.game import replay
from bmn.search import selection
from bmn.search.selection import Bar, Offer, Wanted, admitted
from bmn.tracking import standings

pytestmark = pytest.mark.usefixtures("few_cycles")

(SECOND,) = (row["deal"] for row in PUBLISHED if row["cards"] == "7979")


def standings_of(path="results.db", run=1):
    return json.loads(query(path, "SELECT standings FROM run WHERE id = ?", run)[0][0])["length"]


def best_families(path, length="cards"):
    sql = f"SELECT max({length}) FROM find WHERE run AND family NOT NULL GROUP BY family"
    return [length for (length,) in query(path, f"{sql} ORDER BY 1 DESC LIMIT 100")]


@given(positions)
def test_the_kernel_names_a_family_as_the_reference_does(position):
    game = replay(position)
    assert game.cards is None or family_of(game.deal) == game.family


@given(
    batches=st.lists(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(1, 9)))),
    lag=st.integers(0, 4),
    all_from=st.none() | st.integers(1, 9),
)
def test_a_workers_choice_changes_nothing_however_stale_its_standings(batches, lag, all_from):
    def stored(offered):
        table, lasts, kept = standings.Standings(), [0] * (lag + 1), []
        for number, batch in enumerate(batches):
            finds = [
                bmn.Find(f"{name}{number}.{n}", cards, family=name)
                for n, (name, cards) in enumerate(batch)
            ]
            finds = offered(finds, Wanted(lasts[-1 - lag] + 1, all_from))
            kept += admitted(finds, table, [], Wanted(all_from=all_from), None)
            lasts.append(table.last)
        return kept, table.lengths

    def by_a_worker(finds, wanted):
        offer = Offer(Bar(wanted), lambda deal: deal[0])
        for find in finds:
            offer.consider(find)
        return offer.finds

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(standings, "STANDINGS", 3)
        kept, lengths = stored(by_a_worker)
        assert (kept, lengths) == stored(lambda finds, _: finds)
    longest = dict(sorted(pair for batch in batches for pair in batch))
    assert lengths == sorted(longest.values(), reverse=True)[:3]


@pytest.mark.parametrize(
    ("hunt", "everything"),
    [
        ("hunt --games 1.3e7", "--min-cards 2900"),
        ("hunt --strategy rewind --games 7e6", "--min-cards 2500"),
        ("hunt --strategy random --games 5e6", "--min-cards 2100"),
        ("hunt --strategy climb --games 2e5", "--min-cards 1500"),
        ("hunt --strategy rewind --deck 20:J2Q2K2 --games 5e6", "--min-cards 250"),
        ("census --deck 16:J1Q1K1A1", "--min-cards 50"),
        ("war hunt --deck 10 --order winner --games 9000", "--min-moves 15"),
    ],
)
def test_the_standings_are_the_true_best_hundred_families(cli, hunt, everything):
    seed = ["--seed", 1] * ("census" not in hunt)
    cli(*hunt.split(), *seed)
    cli(*hunt.split(), *seed, *everything.split(), "--db", "all.db")
    length = "tricks" if "war" in hunt else "cards"
    truth = best_families("all.db", length)
    assert (len(truth), truth[-1] >= int(everything.split()[1])) == (100, True)
    assert standings_of() == best_families("results.db", length) == truth


@pytest.mark.parametrize("strategy", ["breed", "rewind", "random", "climb"])
def test_every_find_of_the_alert_length_is_stored_and_announced(cli, monkeypatch, strategy):
    monkeypatch.setattr(standings, "STANDINGS", 2)
    games, cards = {"breed": (5e6, 3300), "climb": (1e5, 1800)}.get(strategy, (3e6, 2500))
    hunt = ("hunt", "--strategy", strategy, "--games", games, "--seed", 1)
    cli(*hunt, "--min-cards", cards, "--db", "all.db")
    expected = {deal for deal, length, *_ in hunted("all.db") if length >= cards}
    log = cli(*hunt, "--alert-cards", cards, "--on-find", APPEND).err
    sent = [
        json.loads(line)["deal"] for line in Path("alerts.jsonl").read_text("utf-8").splitlines()
    ]
    assert set(sent) == expected <= {find[0] for find in hunted("results.db")}
    assert len(sent) == log.count("ALERT") == len(expected) > 10
    cli("verify", "--provenance", "--run", 1)


def test_threads_and_a_resume_change_no_find_where_the_deals_were_known(cli):
    hunt = ("hunt", "--strategy", "random", "--deck", "20:J2Q2K2")
    for path in ("results.db", "whole.db"):
        cli(*hunt, "--seed", 1, "--games", 1 << 21, "--db", path)
    cli(*hunt, "--seed", 2, "--games", 1 << 21, "--threads", 1)
    cli("hunt", "--resume", "--games", 3 << 21, "--threads", 1)
    cli(*hunt, "--seed", 2, "--games", 3 << 21, "--threads", 4, "--db", "whole.db")
    assert hunted("results.db") == hunted("whole.db")
    assert standings_of(run=2) == standings_of("whole.db", 2)
    assert query("results.db", "SELECT count(*) FROM rediscovery") > [(10,)]


def test_a_longer_period_takes_the_place_of_the_shortest(monkeypatch):
    monkeypatch.setattr(selection, "STANDINGS", 2)
    finds, periods = [bmn.Find(str(n), None, period=n) for n in (4, 5, 7, None)], [9, 5]
    kept = admitted(finds, standings.Standings(), periods, Wanted(all_from=1), None)
    assert (kept, periods) == (finds[2:], [9, 7])


class Listener(bmn.Watcher):
    def __init__(self, meanwhile=lambda: None):
        self.meanwhile, self.records = meanwhile, []

    def started(self, run):
        self.meanwhile()

    def new_record(self, game, old_record):
        self.records.append((game.cards, old_record))


def test_two_records_in_one_batch_are_both_announced(catalog, monkeypatch):
    forget(NESSLER, SECOND)
    scripted(monkeypatch, [NESSLER, ANDERSON, SECOND])
    bmn.hunt(catalog, bmn.Settings("scripted"), games=1, watcher=(watcher := Listener()))
    assert watcher.records == [(7979, 7972), (8344, 7972)]


def test_a_record_is_judged_at_the_commit(cli, catalog, monkeypatch):
    forget(NESSLER, SECOND)
    scripted(monkeypatch, [SECOND])
    Path("longer.txt").write_text(NESSLER)
    watcher = Listener(lambda: cli("import", "longer.txt"))
    summary = bmn.hunt(catalog, bmn.Settings("scripted"), games=1, watcher=watcher)
    assert (watcher.records, summary.record, summary.added) == ([], 8344, 1)


def test_a_deck_that_nobody_has_hunted_has_no_record_to_break(cli):
    result = cli("hunt", "--deck", "30:J3Q3K3", "--games", "2e7", "--seed", 1)
    assert "RECORD" not in result.err + result.out
