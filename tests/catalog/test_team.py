"""A team that sends its runs as files: nothing is counted twice, and each gets their own credit."""

import getpass
import json
import re
import shutil
import socket
import time
from dataclasses import replace
from itertools import accumulate, count, islice, permutations
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import CASELLA, NESSLER, ROOT, Shuffling, forget, hunted, query, scripted

import bmn
from bmn.catalog.store import starter
from bmn.catalog.store.run_lock import holding_run
from bmn.catalog.team.effort import games_borne_out
from bmn.tracking import odds
from bmn.wording.times import moment_at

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
    seconds = count(int(time.time()) - 3600)  # so that each hunt starts later than the one before
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starter, "STARTER", published_starter)
        patch.setattr("bmn.wording.times.time", SimpleNamespace(time=lambda: next(seconds)))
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
    assert row == cli("team", "--json", "--db", "ann.db").row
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


def test_two_people_with_one_seed_count_once_and_are_told(cli, files):
    said = "run 1 has the same seed and settings as run 2"
    assert said in cli("import", "cy.jsonl", "ann.jsonl").err
    assert board(cli) == {"Ann": 3 * GAMES, "Cy": GAMES}
    assert said in cli("team").out
    page = cli("report", "--out", "-").out
    assert (said in page, "<b>16.8 million</b> games played" in page) == (True, True)


@pytest.fixture(scope="module")
def arrivals(sent, tmp_path_factory):
    """Files that overlap in every way, each with only the first finds of its run."""
    folder = tmp_path_factory.mktemp("arrivals")
    for name in ("early", "ann", "bob", "cy"):
        write(folder / name, read(sent / f"{name}.jsonl")[:4])
    rows = read(folder / "ann")
    alert = {name: rows[0][name] for name in ("deal", "cards", "finder", "found_at")}
    write(folder / "alert", [alert | {"id": "a-1", "event": "long", "run": 1, "seed": 1}])
    write(folder / "bare", [{"deal": rows[1]["deal"]}])
    write(folder / "claimed", [{"deal": rows[2]["deal"], "finder": "Keeper"}])
    rows[0]["run_record"] |= {"finder": "Anne", "former_finders": ["Ann"]}
    write(folder / "corrected", [row | {"finder": "Anne"} for row in rows])
    rows = [
        row | {"finder": "Eve", "run_uid": "e", "found_at": "2001"} for row in read(folder / "bob")
    ]
    rows[0]["run_record"] |= {"uid": "e", "finder": "Eve", "seed": 99}
    write(folder / "copier", rows)
    return sorted(folder.iterdir())


def books_after(files):
    Path("books.db").unlink(missing_ok=True)
    with bmn.Catalog("books.db") as catalog:
        for file in files:
            bmn.import_deals(catalog, bmn.read_deals(file), retrace=bmn.retrace)
        members = [replace(one, notes=len(one.notes)) for one in bmn.team(catalog).members]
    finds = "SELECT deal, find.finder, found_at, source, batch, is_repeat, uid FROM find"
    return members, query("books.db", f"{finds} LEFT JOIN run ON run.id = run ORDER BY deal")


def test_the_order_of_arrival_never_matters(arrivals):
    expected = books_after(arrivals)
    assert {one.finder: bool(one.best) for one in expected[0]} == {
        "Anne": True,
        "Bob": True,
        "Cy": False,
        "Eve": False,
    }
    assert not {"Ann", "Keeper", "Eve"} & {find[1] for find in expected[1]}

    @settings(max_examples=12)
    @given(st.permutations(arrivals))
    def gives_the_same_books(order):
        assert books_after(order) == expected

    gives_the_same_books()


def test_the_first_line_alone_bears_out_next_to_nothing(cli, files):
    first = read("ann.jsonl")[0]
    first["run_record"]["games"] *= 300
    write("first.jsonl", [first])
    assert "its finds bear out about" in cli("import", "first.jsonl").err
    assert board(cli)["Ann"] < GAMES / 10


def breeding(games, **fields):
    facts = dict.fromkeys(
        ("uid", "started_at", "updated_at", "bmn_version", "backend", "kernel"), ""
    )
    return bmn.Run(
        0, settings=bmn.Settings("breed"), seed=1, cpu="", threads=1, games=games, **facts, **fields
    )


@given(
    lengths=st.lists(st.integers(2500, 6000), max_size=120),
    games=st.integers(1, 40).map(lambda power: 2**power),
    is_recent=st.booleans(),
    chance=st.randoms(use_true_random=True),
)
def test_leaving_finds_out_never_helps(lengths, games, is_recent, chance):
    run, share = breeding(games, true_standings=is_recent), chance.random()
    lengths.sort(reverse=True)
    for fewer in (lengths[:1], lengths[1:], [n for n in lengths if chance.random() < share]):
        assert games_borne_out(run, fewer) <= games_borne_out(run, lengths) <= games


@pytest.mark.parametrize("games", [10**6, 10**7, 10**9, 10**12, 10**15])
def test_honest_runs_count_in_full_and_four_times_their_games_do_not(games):
    """The families' lengths are drawn from the odds, as the points of a Poisson process."""
    run, chance = breeding(games), Random(games)
    for _ in range(100):
        expected = accumulate(chance.expovariate(1) for _ in range(100))
        lengths = [odds.cards_reached(run.settings, games, one) for one in expected]
        assert games_borne_out(run, lengths) == games
        assert games < 10**7 or games_borne_out(breeding(4 * games), lengths) < 2 * games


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
    assert board(cli)["Ann"] == 3 * GAMES


def test_there_is_one_wait_and_it_rests_on_the_hunts_that_are_at_work(cli, files):
    cli("import", "ann.jsonl", "bob.jsonl", "cy.jsonl")

    def finds_a_second(*at_work):
        query("results.db", "UPDATE run SET max_games = NULL, seconds = 1, recent_rate = 1")
        sql = "UPDATE run SET updated_at = ? WHERE id = ?"
        for run in (1, 2, 3):
            query("results.db", sql, moment_at(time.time() - 7200 * (run not in at_work)), run)
        runs = cli("status", "--json").rows
        assert [row["run"] for row in runs if row["at_work"]] == list(at_work)
        wait = cli("team", "--json").rows[0]["team_seconds_to_target"]
        assert wait == runs[0]["all_runs_seconds_to_target"]
        return 1 / wait

    assert finds_a_second(1, 2) == pytest.approx(finds_a_second(1) + finds_a_second(2))
    assert finds_a_second(1, 3) == finds_a_second(3)  # they play the same games
    assert cli("report", "--out", "-").out.count("takes about") == 1
    text = cli("status").out
    assert re.search("Cy +at work, heard from just now", text)
    assert re.search(r"Bob +elsewhere, heard from 2\.0 hours ago", text)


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

    assert "was forgotten here" in cli("import", "ann.jsonl", "bob.jsonl").err
    cli("merge", "ann.db")
    assert "Ann" not in board(cli)
    cli("forget", "--undo", done["uid"])
    cli("import", "ann.jsonl")
    assert (board(cli)["Ann"], hunted("results.db")) == (3 * GAMES, before)


def test_forgetting_a_copy_with_the_same_seed_gives_the_finder_their_due(cli, files):
    copied("ann.jsonl", "eve.jsonl", started_at="2001")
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
    assert re.search(r"""bmn credit --run 2 --finder (['"])Your Name\1""", cli(*hunt).out)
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


@pytest.mark.parametrize("name", ["<i>One</i>", "A &quot;B&quot; <br>", " Zoë ", "\x1b[31mRed"])
def test_a_name_arrives_exactly_as_it_was_typed(cli, name):
    cli(*PLAIN_HUNT, "--finder", name, "--db", "theirs.db")
    cli("export", "--run", 1, "--db", "theirs.db", "--out", "team/")
    cli("import", "team")
    assert (list(board(cli)), finders()) == ([name], {name})


def test_a_copy_that_goes_on_under_another_finder_is_a_new_run(cli):
    hunt = ("hunt", "--strategy", Shuffling.name, "--name", "record", "--json", "--games")
    cli(*hunt, Shuffling.batch, "--finder", "Ann", "--on-find", "exit 0", "--db", "ann.db")
    shutil.copy("ann.db", "bob.db")
    bob = cli(*hunt, 2 * Shuffling.batch, "--finder", "Bob", "--db", "bob.db").row
    ann = cli(*hunt, 3 * Shuffling.batch, "--db", "ann.db").row
    assert (ann["run"], bob["run"], ann["seed"] != bob["seed"]) == (1, 2, True)
    assert cli(*hunt, 3 * Shuffling.batch, "--db", "bob.db").row["run"] == 2
    cli("export", "--run", 1, "--db", "ann.db", "--out", "team/")
    cli("export", "--run", 2, "--db", "bob.db", "--out", "team/")
    for db in ("ann.db", "bob.db"):
        cli("import", "team", "--db", db)
        runs = query(db, "SELECT finder, games, received FROM runs ORDER BY finder")
        assert runs == [("Ann", 36, db != "ann.db"), ("Bob", 36, db != "bob.db")]


def test_a_corrected_name_reaches_the_team_and_the_run_goes_on(cli):
    def send():
        cli("export", "--run", 1, "--db", "ann.db", "--out", "team/")
        cli("import", "team")

    hunt = ("hunt", "--strategy", Shuffling.name, "--name", "a", "--db", "ann.db", "--json")
    Path("settings.toml").write_text('finder = "Nan"')
    cli(*hunt, "--games", Shuffling.batch)
    send()
    cli("credit", "--was", "Nan", "--finder", "Ann", "--db", "ann.db")
    assert 'finder = "Ann"' in Path("settings.toml").read_text()
    assert cli(*hunt, "--games", 2 * Shuffling.batch, "--finder", "Nan").row["run"] == 1
    send()
    assert (list(board(cli)), finders(), finders("ann.db")) == (["Ann"], {"Ann"}, {"Ann"})
    assert "no run that was" in cli("credit", "--was", "Ann", "--finder", "Me", status=2).err


def test_a_run_that_was_named_on_import_moves_on_and_takes_its_owners_name(cli):
    def send(games, *options):
        cli(*PLAIN_HUNT[:-1], games, "--name", "a", "--db", "ann.db")
        cli("export", "--run", 1, "--db", "ann.db", "--out", "run.jsonl")
        cli("import", "run.jsonl", *options)
        return *query("results.db", "SELECT finder, games FROM runs")[0], finders()

    assert send(12, "--finder", "Anne") == ("Anne", 12, {"Anne"})
    assert send(24, "--finder", "Other") == ("Anne", 24, {"Anne"})
    cli("credit", "--run", 1, "--finder", "Ann", "--db", "ann.db")
    assert send(36) == ("Ann", 36, {"Ann"})


def test_a_runs_file_has_the_effort_from_before_an_upgrade(cli):
    hunt = ("hunt", "--name", "a", "--finder", "Ann", "--games", GAMES, "--db", "ann.db")
    cli(*hunt)
    query("ann.db", "UPDATE run SET strategy_version = 1, games = games / 2")
    query("ann.db", "UPDATE run SET uid = 'older'")  # so that its journal is not taken up
    cli(*hunt)
    cli("export", "--run", "a", "--db", "ann.db", "--out", "team/")
    cli("import", "team")
    assert query("results.db", "SELECT sum(games), count(*) FROM runs") == [(1.5 * GAMES, 2)]
