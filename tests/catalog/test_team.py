"""A team that sends its runs as files: nothing is counted twice, and each gets their own credit."""

import getpass
import json
import math
import shutil
import socket
import time
from itertools import islice, permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import CASELLA, NESSLER, ROOT, Shuffling, forget, hunted, query, scripted

import bmn
from bmn.catalog import effort
from bmn.catalog.store import starter
from bmn.catalog.store.run_lock import holding_run
from bmn.engine import odds
from bmn.engine.runs import moment_at

pytestmark = pytest.mark.usefixtures("few_cycles")

GAMES = 1 << 22
PLAIN_HUNT = ("hunt", "--strategy", Shuffling.name, "--seed", 1, "--games", Shuffling.batch)


def read(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


@pytest.fixture(scope="module")
def sent(tmp_path_factory, published_starter):
    """Ann's run early and late, Bob's of another strategy, and Cy's with Ann's seed."""
    folder = tmp_path_factory.mktemp("sent")
    hunts = [
        ("early", "Ann", "breed", 1, GAMES),
        ("ann", "Ann", "breed", 1, 3 * GAMES),
        ("bob", "Bob", "rewind", 2, 3 * GAMES),
        ("cy", "Cy", "breed", 1, 4 * GAMES),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starter, "STARTER", published_starter)
        for file, finder, strategy, seed, games in hunts:
            with bmn.Catalog(folder / f"{finder.lower()}.db") as catalog:
                options = {"seed": seed, "games": games, "finder": finder, "name": "a"}
                bmn.hunt(catalog, bmn.Settings(strategy), **options)
                write(folder / f"{file}.jsonl", bmn.export(catalog, "a"))
    return folder


@pytest.fixture
def files(sent):
    for path in sent.iterdir():
        shutil.copyfile(path, path.name)


def board(cli, *options):
    return {row["finder"]: row["games"] for row in cli("team", "--json", *options).rows}


def copied(source, target, finder="Eve", **changes):
    rows = read(source)
    for row in rows:
        row |= {"finder": finder, "run_uid": target}
        if row.get("run_record"):
            row["run_record"] |= {"uid": target, "finder": finder, **changes}
    write(target, rows)


def test_a_run_is_one_small_file_that_bears_out_its_games(cli, files):
    text = cli("export", "--run", "a", "--db", "ann.db").out
    assert (len(text.splitlines()), len(text) < 60_000) == (100, True)
    Path("pasted.txt").write_text(text)
    assert cli("import", "pasted.txt", "--json").row["runs"] == 1
    (row,) = cli("team", "--json").rows
    assert row == cli("team", "--json", "--db", "ann.db").row | {
        "team_seconds_to_target": pytest.approx(row["team_seconds_to_target"], rel=0.5)
    }
    assert (row["finder"], row["runs"], row["games"], row["share"]) == ("Ann", 1, 3 * GAMES, 1)
    assert row["best_cards"] == max(cards for _, cards, *_ in hunted("ann.db"))


def test_a_run_carries_its_cycles_and_a_best_that_was_known(cli, monkeypatch):
    bmn.Catalog("ann.db").close()
    forget(CASELLA, path="ann.db")
    scripted(monkeypatch, [CASELLA, NESSLER])
    cli("hunt", "--strategy", "scripted", "--games", 1, "--db", "ann.db")
    cli("export", "--run", 1, "--db", "ann.db", "--out", "run.jsonl")
    credits = {row["deal"]: (row.get("finder"), "run_uid" in row) for row in read("run.jsonl")}
    assert credits == {NESSLER: ("Nessler", False), CASELLA: (None, True)}


def test_an_export_tells_nothing_of_its_machine(cli, tmp_path):
    secret = "echo hunter2"
    cli(
        *PLAIN_HUNT,
        "--name",
        "a",
        "--on-find",
        secret,
        "--alert-cards",
        1,
        "--db",
        tmp_path / "a.db",
    )
    for options in ([], ["--run", "a"], ["--run", "a", "--csv"]):
        text = cli("export", "--db", tmp_path / "a.db", *options).out
        private = (secret, tmp_path.name, f'"{socket.gethostname()}', f'"{getpass.getuser()}')
        assert "shuffling" in text
        assert [word for word in private if word in text] == []


@pytest.mark.parametrize(
    "order",
    [
        ["early.jsonl", "ann.jsonl", "ann.db"],
        ["ann.jsonl", "ann.db", "early.jsonl"],
        ["ann.db", "early.jsonl", "ann.jsonl"],
    ],
)
def test_a_run_counts_once_in_any_order_and_by_any_way(cli, files, order):
    assert cli("merge", *order).err.count("claims") == 0
    assert board(cli) == {"Ann": 3 * GAMES}
    assert hunted("results.db") == hunted("ann.db")


def test_a_folder_takes_one_file_for_each_run_and_is_imported_whole(cli, files):
    for db, folder in (("ann.db", "team/"), ("bob.db", "team"), ("ann.db", "team/")):
        cli("export", "--run", "a", "--db", db, "--out", folder)
    assert cli("import", "team", "--json").row["runs"] == len(list(Path("team").iterdir())) == 2
    assert cli("import", "team", "--json").row["runs"] == 0


def test_our_own_run_coming_back_changes_nothing(cli, files):
    cli("import", "ann.jsonl", "bob.jsonl")
    cli("export", "--run", 1, "--out", "back.jsonl")
    cli("merge", "results.db", "back.jsonl", "early.jsonl", "--db", "ann.db")
    assert board(cli, "--db", "ann.db") == board(cli) == {"Ann": 3 * GAMES, "Bob": 3 * GAMES}


def test_shares_go_by_the_odds_of_each_strategy(cli, files):
    cli("import", "bob.jsonl", "ann.jsonl")
    ann, bob = cli("team", "--json").rows
    bred, rewound = (
        odds.chance_of_a_game(bmn.Settings(name), 8345) for name in ("breed", "rewind")
    )
    assert (ann["finder"], ann["games"]) == ("Ann", bob["games"])
    assert (ann["share"], bob["share"]) == pytest.approx(
        (bred / (bred + rewound), rewound / (bred + rewound))
    )
    assert ann["team_chance"] == pytest.approx(3 * GAMES * (bred + rewound))
    assert ann["team_chance"] == cli("status", 1, "--json").row["all_runs_chance"]


@pytest.mark.parametrize(
    ("order", "games"),
    [
        (["ann.jsonl", "cy.jsonl"], {"Ann": 3 * GAMES, "Cy": GAMES}),
        (["cy.jsonl", "ann.jsonl"], {"Ann": 0, "Cy": 4 * GAMES}),
    ],
)
def test_two_people_with_one_seed_count_once_and_are_told(cli, files, order, games):
    said = "run 2 has the same seed and settings as run 1"
    assert said in cli("import", *order).err
    assert board(cli) == games
    assert said in cli("team").out
    assert said in cli("report", "--out", "-").out


@pytest.mark.parametrize("order", list(permutations(["ann.jsonl", "eve.jsonl"])))
@pytest.mark.parametrize("as_relatives", [False, True])
def test_copied_finds_bear_out_nothing_whoever_comes_first(cli, files, order, as_relatives):
    copied("ann.jsonl", "eve.jsonl", seed=99, best=None, best_cards=None)
    write("eve.jsonl", read("eve.jsonl")[:10])
    if as_relatives:
        rows = read("eve.jsonl")
        relatives = [list(islice(bmn.rewind_all(row["deal"]), 2))[-1] for row in rows]
        write(
            "eve.jsonl", [row | game.as_dict() for row, game in zip(rows, relatives, strict=True)]
        )
    cli("import", *order)
    rows = {row["finder"]: (row["games"], row["best"]) for row in cli("team", "--json").rows}
    best = read("ann.jsonl")[0]["deal"]
    assert rows == {"Ann": (3 * GAMES, best), "Eve": (0, None)}
    assert cli("show", best, "--json").row["finder"] == "Ann"
    assert len(cli("verify", "--json").row["claims"]) == 1


def test_finds_from_the_projects_book_bear_out_only_its_own_runs(cli):
    shutil.copy(ROOT / "results.db", "book.db")
    cli("export", "--run", "islands", "--db", "book.db", "--out", "project.jsonl")
    copied("project.jsonl", "eve.jsonl")
    cli("import", "eve.jsonl")
    assert board(cli) == {"Eve": 0}
    cli("import", "project.jsonl", "--db", "other.db")
    assert board(cli, "--db", "other.db")["the bmn project"] > 7e10


def test_many_small_claims_without_finds_add_up_to_nothing(cli, files):
    record = read("ann.jsonl")[0]["run_record"] | {"best": None, "best_cards": None}
    small = [record | {"uid": str(n), "seed": 10 + n, "games": 500_000} for n in range(200)]
    write("small.jsonl", [{"run_record": run} for run in small])
    cli("import", "ann.jsonl", "small.jsonl")
    assert 2.5 * GAMES < board(cli)["Ann"] <= 3 * GAMES


def test_the_wait_goes_by_the_last_week_of_all_runs_together(cli, files):
    cli("import", "ann.jsonl", "bob.jsonl")

    def played(run, first_day, last_day):
        moments = (moment_at(time.time() - 86_400 * (100 - day)) for day in (first_day, last_day))
        query(
            "results.db",
            "UPDATE run SET started_at = ?, updated_at = ? WHERE id = ?",
            *moments,
            run,
        )

    def days_for_their_finds():
        row = cli("team", "--json").rows[0]
        return row["team_seconds_to_target"] * row["team_chance"] / 86_400, row["share"]

    played(1, 10, 12)
    played(2, 10, 12)
    assert days_for_their_finds()[0] == pytest.approx(2, rel=1e-3)
    played(1, 30, 44)  # Bob has long stopped, and half of Ann's games are recent
    days, share = days_for_their_finds()
    assert days == pytest.approx(7 / (share / 2), rel=1e-3)


@given(st.integers(0, 400), st.floats(0.001, 400))
def test_the_poisson_tail_is_the_plain_sum(count, expected):
    terms = (n * math.log(expected) - expected - math.lgamma(n + 1) for n in range(count + 1))
    plain = sum(map(math.exp, terms))
    assert effort._chance_of_at_most(count, expected) == pytest.approx(plain, rel=0.02, abs=1e-300)


def test_forget_takes_the_effort_and_keeps_the_finds_that_replay(cli, files):
    cli("import", "ann.jsonl", "bob.jsonl")
    before, (best, spoilt, *_) = hunted("results.db"), read("ann.jsonl")
    query("results.db", "UPDATE find SET tricks = 1 WHERE deal = ?", spoilt["deal"])
    query("results.db", "UPDATE run SET standings = 'damaged' WHERE id = 1")
    assert "bmn forget" in cli("team", status=2).err
    done = cli("forget", 1, "--json").row
    assert (done["finder"], done["games"], done["kept"], done["dropped"]) == (
        "Ann",
        3 * GAMES,
        99,
        1,
    )
    assert board(cli) == {"Bob": 3 * GAMES}
    kept = cli("show", best["deal"], "--json").row
    assert (kept["finder"], kept["run"], "seed 1," in kept["source"]) == ("Ann", None, True)
    cli("verify")

    cli("import", "ann.jsonl")
    assert (board(cli)["Ann"], hunted("results.db")) == (3 * GAMES, before)


def test_forgetting_a_copy_with_the_same_seed_gives_the_finder_their_due(cli, files):
    copied("ann.jsonl", "eve.jsonl")
    cli("import", "eve.jsonl", "ann.jsonl")
    assert "run 2 rested on those finds" in cli("forget", 1).out
    cli("import", "ann.jsonl")
    assert board(cli) == {"Ann": 3 * GAMES}
    assert cli("top", "--finder", "Eve", "--json").rows == []


def test_forget_refuses_a_run_that_is_going_on(cli):
    cli(*PLAIN_HUNT)
    with holding_run(Path("results.db"), 1):
        assert "going on" in cli("forget", 1, status=1).err
    assert "no run 2" in cli("forget", 2, status=2).err
    assert len(cli("runs", "--json").rows) == 1


def finders(path="results.db"):
    return {name for (name,) in query(path, "SELECT finder FROM finds WHERE run")}


def test_a_good_unnamed_find_is_offered_its_credit(cli):
    assert "bmn credit" not in cli(*PLAIN_HUNT).out
    hunt = ("hunt", "--seed", 1, "--games", GAMES)
    assert "bmn credit --run 2 --finder 'Your Name'" in cli(*hunt).out
    assert "bmn credit" not in cli(*hunt, "--finder", "Ann", "--db", "named.db").out


def test_credit_names_a_deal_or_a_run_and_replaces_no_name(cli):
    best = cli(*PLAIN_HUNT, "--json").row["best"]["deal"]
    assert cli("credit", best, "--finder", "Bob", "--json").row["credited"] == 1
    done = cli("credit", "--run", 1, "--finder", "Ann", "--json").row
    assert (done["credited"], done["kept"]) == (len(hunted("results.db")) - 1, 1)
    cli("hunt", "--resume", "--games", 3 * Shuffling.batch)
    assert finders() == {"Ann", "Bob"}
    assert [row["deal"] for row in cli("top", "--finder", "Bob", "--json").rows] == [best]
    assert "there is 'Bob'" in cli("top", "--finder", "bob").err
    for taken in (best, NESSLER):
        assert "keeps its finder" in cli("credit", taken, "--finder", "Ann", status=2).err
    for wrong in (
        [best, "--run", 1, "--finder", "A"],
        ["--finder", "A"],
        ["--run", 1, "--finder", " "],
    ):
        cli("credit", *wrong, status=2)


def test_credit_reaches_a_hunt_that_is_going_on(catalog):
    class Crediting(bmn.Watcher):
        def advanced(self, run):
            if run.games == Shuffling.batch:
                bmn.credit(catalog, run=1, finder="Ann")

    bmn.hunt(catalog, bmn.Settings(Shuffling.name), games=4 * Shuffling.batch, watcher=Crediting())
    assert (finders(), catalog.load_run(1).finder) == ({"Ann"}, "Ann")


def test_only_its_owner_names_a_run_and_the_name_follows_it(cli):
    def send(name):
        cli("export", "--run", 1, "--db", "ann.db", "--out", name)
        cli("import", name)

    best = cli(*PLAIN_HUNT, "--db", "ann.db", "--json").row["best"]["deal"]
    send("unnamed.jsonl")
    for what in ([best], ["--run", 1]):
        assert "played elsewhere" in cli("credit", *what, "--finder", "Keeper", status=2).err
    cli("credit", "--run", 1, "--finder", "Ann", "--db", "ann.db")
    send("named.jsonl")
    cli("import", "unnamed.jsonl", "--finder", "Keeper")
    assert (finders(), list(board(cli))) == ({"Ann"}, ["Ann"])
    assert "came from 'Ann'" in cli("credit", "--run", 1, "--finder", "Keeper", status=2).err


def test_names_stay_text(cli):
    name = "=1+1 <b>\x1b[2J'; DROP TABLE run"
    cli(*PLAIN_HUNT)
    assert "\x1b" not in cli("credit", "--run", 1, "--finder", name).out + cli("team").out
    assert "'=1+1 <b>" in cli("team", "--csv").out
    assert "=1+1 &lt;b&gt;" in cli("report", "--out", "-").out
    assert cli("top", "--finder", name, "--json").rows[0]["finder"] == name
    assert "\x1b" not in cli("forget", 1).out


def test_the_history_is_the_view_of_records(cli):
    shutil.copy(ROOT / "results.db", "book.db")
    for deck in ("standard", "camicia"):
        listed = cli("top", "--history", "--deck", deck, "--db", "book.db", "--json").rows
        viewed = query("book.db", "SELECT deal FROM records WHERE deck = ?", deck)
        assert [(row["deal"],) for row in listed] == viewed != []
