"""A file from somebody else counts only as far as its finds bear it out, whatever was edited."""

import json
import shutil
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO
from itertools import islice, product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from known import DATA, NESSLER, ROOT, hunted, query

import bmn
from bmn.catalog.store import schema, starter
from bmn.catalog.team.effort import Efforts
from bmn.cli.main import run

pytestmark = pytest.mark.usefixtures("few_cycles")

GAMES = 1 << 22
INVENTED = json.dumps({"length": [9999] * 100})
DECK = "12:J1Q1"


@pytest.fixture(scope="module")
def originals(tmp_path_factory, published_starter):
    """A hunt with odds, a census and a builder's run; and an empty database."""
    folder = tmp_path_factory.mktemp("originals")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starter, "STARTER", published_starter)
        with bmn.Catalog(folder / "hunt.db") as catalog:
            bmn.hunt(catalog, seed=1, games=GAMES, finder="Ann")
        patch.setattr("bmn.tracking.standings.STANDINGS", 1)
        with bmn.Catalog(folder / "small.db") as catalog:
            bmn.hunt(catalog, bmn.Settings("rewind"), seed=1, games=1000, name="a")
            bmn.census(catalog, DECK)
            bmn.loops(catalog, "12:J2", seed=1, batches=1)
        query(folder / "small.db", "DELETE FROM find WHERE run IS NULL OR run = 3")
        query(folder / "small.db", "DELETE FROM cycle")
        with bmn.Catalog(folder / "ours.db") as catalog:
            bmn.hunt(catalog, bmn.Settings("rewind"), seed=2, games=1000)
        query(folder / "ours.db", "DELETE FROM find WHERE run IS NULL AND deal != ?", NESSLER)
        query(folder / "ours.db", "DELETE FROM cycle")
    return folder


@pytest.fixture(params=["merge", "import"])
def send(cli, request):
    def take_in(path="theirs.db"):
        if request.param == "merge":
            return cli("merge", path)
        cli("export", "--db", path, "--out", "theirs.jsonl")
        return cli("import", "theirs.jsonl")

    return take_in


@pytest.fixture
def theirs(originals):
    shutil.copy(originals / "hunt.db", "theirs.db")


def test_an_honest_run_is_left_as_it_is(cli, theirs, send):
    assert "claims" not in send().err
    here, there = (cli("status", "--json", "--db", db).row for db in ("results.db", "theirs.db"))
    assert here == there | {"received": True}
    assert (here["credible_games"], cli("verify", "--json").row["claims"]) == (GAMES, [])


@pytest.mark.parametrize(
    ("disguise", "at_most"),
    [
        ("seed = seed", 1.5),
        ("strategy = 'rewind'", 3),  # whose games are worth half as much
        ("true_standings = 0", 10),
        ("true_standings = 0, min_cards = 9000", 10),
        ("survivor_cards = 20000", 100),  # each worth next to nothing
    ],
)
def test_invented_games_and_standings_count_for_nothing(cli, theirs, send, disguise, at_most):
    honest = cli("status", "--json", "--db", "theirs.db").row["all_runs_chance"]
    query("theirs.db", f"UPDATE run SET games = games * 7000, standings = ?, {disguise}", INVENTED)
    said = "claims 29.4G games, but its finds bear out about"
    assert said in send().err
    row = cli("status", "--json").row
    assert GAMES / 2 < row["credible_games"] < GAMES * at_most
    assert row["all_runs_chance"] == row["chance"] < 10 * honest
    assert row["luck"] != "lucky"
    cli("report", "--out", "page.html")
    shown = [cli(*command).out for command in (["status"], ["status", 1], ["runs"], ["verify"])]
    assert all(said in text for text in (*shown, Path("page.html").read_text("utf-8")))
    assert "9999" not in query("results.db", "SELECT standings FROM run")[0][0]
    assert said in cli("verify", "--db", "theirs.db").out


def test_relatives_of_known_families_bear_out_nothing(cli, theirs):
    cli("merge", "theirs.db")
    families = (bmn.rewind_all(find[0]) for find in hunted("theirs.db") if find[1] > 3300)
    relatives = [next(islice(deals, 1, None)) for deals in families]
    Path("relatives.txt").write_text("\n".join(game.deal for game in relatives))
    cli("import", "relatives.txt", "--db", "theirs.db")
    query("theirs.db", "DELETE FROM find WHERE run")
    query("theirs.db", "UPDATE find SET run = 1, batch = 0, batch_games = 9 WHERE finder IS NULL")
    query("theirs.db", "UPDATE run SET uid = 'another', seed = 2")
    assert cli("merge", "theirs.db", "--json").row["added"] == len(relatives) > 5
    assert [row["credible_games"] for row in cli("status", "--json").rows] == [GAMES, 0]


def test_two_people_who_played_one_seed_are_both_believed_and_count_once(cli, theirs):
    alone = cli("status", "--json", "--db", "theirs.db").row["all_runs_chance"]
    cli("merge", "theirs.db")
    query("theirs.db", "UPDATE run SET uid = 'another'")
    assert "claims" not in cli("merge", "theirs.db").err
    assert [row["all_runs_chance"] for row in cli("status", "--json").rows] == [alone] * 2


def test_a_strategy_without_odds_adds_no_effort(cli, theirs):
    query("theirs.db", "UPDATE run SET strategy = 'mine', games = 1e18")
    cli("merge", "theirs.db")
    assert cli("status", "--json").row["credible_games"] is None
    with bmn.Catalog() as catalog:
        assert "quadrillion</b> games claimed" in bmn.report(catalog)


@pytest.mark.parametrize("source", [1, 2, 3, 4, "the project's book"])
def test_the_runs_of_every_release_are_believed(source):
    if isinstance(source, int):
        with closing(sqlite3.connect("old.db")) as connection:
            connection.executescript((DATA / f"format-{source}.sql").read_text(encoding="utf-8"))
    else:
        shutil.copy(ROOT / "results.db", "old.db")
    with bmn.Catalog("old.db") as catalog:
        efforts = Efforts(catalog)
        judged = {
            run.run: efforts.credible_games(replace(run, received=True))
            for run in efforts.runs.values()
        }
    assert any(judged.values())
    assert all(games in (None, efforts.runs[run].games) for run, games in judged.items())


def test_invented_standings_keep_no_find_out_of_a_resumed_run(cli, theirs, send):
    shutil.copy("theirs.db", "honest.db")
    query("theirs.db", "UPDATE run SET standings = ?", INVENTED)
    send()
    for db in ("results.db", "theirs.db", "honest.db"):
        cli("hunt", "--resume", 1, "--games", 2 * GAMES, "--db", db)
    assert hunted("results.db") == hunted("theirs.db") == hunted("honest.db")


def test_standings_of_the_wrong_type_are_named_and_refused(cli, theirs):
    query("theirs.db", """UPDATE run SET standings = '{"length": "[4000]"}'""")
    assert "got `str` - at `$.standings" in cli("merge", "theirs.db", status=1).err
    assert "bad run 1" in cli("status", "--db", "theirs.db", status=2).err
    cli("status")


def test_standings_that_an_earlier_release_let_in_crash_nothing(cli):
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript((DATA / "format-3.sql").read_text(encoding="utf-8"))
    query("results.db", """UPDATE run SET received = 1, standings = '{"length": "[4000]"}'""")
    assert len(cli("status", "--json").rows) == len(cli("runs", "--json").rows) > 5


@pytest.mark.parametrize("is_whole", [True, False], ids=["honest", "cut short"])
def test_a_received_census_is_a_claim_until_it_is_played_here(cli, send, is_whole):
    def page():
        with bmn.Catalog() as catalog:
            return bmn.report(catalog, DECK)

    games = cli("census", "--deck", DECK, "--db", "theirs.db", "--json").row["deals"]
    if not is_whole:
        query("theirs.db", "UPDATE run SET tally = '{\"12\": 1}'")
        assert not cli("census", "--resume", "--db", "theirs.db", "--json").row["proven"]
    assert "sender's claim" in send().err
    result = cli("census", "--resume", 1, "--json").row
    assert (result["deals"], result["proven"], result["received"]) == (games, False, True)
    for command in (["census", "--resume", 1], ["status"], ["runs"], ["verify"]):
        text = cli(*command).out
        assert ("sender's" in text, "proven" in text) == (True, False)
    assert ("claims that none is longer" in page(), "proven" in page()) == (is_whole, False)
    assert "the proven maximum" in cli("census", "--deck", DECK).out
    assert "proven by run 2" in page()


COLUMNS = [
    (table, column)
    for table in ("run", "find")
    for column in sorted(schema.columns_in_format(schema.FORMAT)[table] - {"id"})
]
NUMBERS = [0, 1, -1, 2**31, 2**62, 2**63 - 1, 0.5, 5e-324, 1e18, 1e308, float("inf")]
TEXTS = ["", "x", "\0", "\x1b[2J", "9" * 5000, "0001-01-01T00:00:00Z", "war:99999999", "4:J1"]
TEXTS += [
    "Standard",
    "census",
    "breed",
    "loops",
    "loops-from-known",
    NESSLER,
    "swaps 9999999999:1-2",
]
JSON = [[], {}, [1], ["x"], [["x", "y"]], [["-J/J-", "swaps 1:99-0"]], {"length": "[4000]"}]
JSON += [{"length": [9999]}, {"period": [2**70]}, {"9" * 30: 1}, {"5": -1}, {"5": 10**400}]
JSON += [{"c-\ud800": 1}, ["-" * 5000 + "J/J-"]]
VALUES = [None, b"\xff", *NUMBERS, *TEXTS, *map(json.dumps, JSON), "[" * 100_000]

any_json = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)
any_value = st.sampled_from(VALUES) | st.integers(-9, 2**63 - 1) | any_json.map(json.dumps)


def quietly(*command):
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as notes:
        status = run(list(map(str, command)))
    assert "BMN_DEBUG" not in notes.getvalue(), (command, notes.getvalue()[-500:])
    return status


def send_with_an_edit(originals, table, column, value, as_export):
    """Whatever is taken in leaves a database in which every command works."""
    shutil.copy(originals / "ours.db", "results.db")
    shutil.copy(originals / "small.db", "theirs.db")
    ours = [query("results.db", f"SELECT * FROM {name}") for name in ("run", "find")]
    if as_export:
        with bmn.Catalog("theirs.db") as catalog:
            rows = list(bmn.export(catalog))
        for row in rows:
            (row if table == "find" else row["run_record"] or {})[column] = value
        Path("theirs.jsonl").write_text("\n".join(json.dumps(row, default=str) for row in rows))
        assert quietly("import", "theirs.jsonl") in (0, 2)
    else:
        query("theirs.db", f"UPDATE OR IGNORE {table} SET {column} = ?", value)
        assert quietly("merge", "theirs.db") in (0, 1)
    for name, rows in zip(("run", "find"), ours, strict=True):
        assert query("results.db", f"SELECT * FROM {name} LIMIT {len(rows)}") == rows
    commands = [["status", "--check"], ["runs"], ["verify"], ["export"], ["top", "--history"]]
    commands += [["report", "--deck", deck, "--out", "page.html"] for deck in ("standard", DECK)]
    for (deal,) in query("results.db", "SELECT deal FROM finds WHERE run > 1"):
        commands += [["show", deal], ["prove", deal]]
    for number, strategy in query("results.db", "SELECT id, strategy FROM run WHERE id > 1"):
        commands.append(["status", number])
        if strategy == "census":
            quietly("census", "--resume", number, "--time", "1ms")
    assert [command for command in commands if quietly(*command)] == []
    with bmn.Catalog() as catalog:
        assert bmn.status(catalog).chance < 1e-9


@pytest.mark.parametrize("as_export", [False, True])
def test_an_edit_that_does_no_harm_keeps_nothing_out(originals, as_export):
    send_with_an_edit(originals, "run", "cpu", "x", as_export)
    assert query("results.db", "SELECT DISTINCT cpu FROM runs WHERE run > 1") == [("x",)]
    sql = "SELECT uid, games, finds FROM runs WHERE run > ?"
    assert query("results.db", sql, 1) == query("theirs.db", sql, 0)


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.sampled_from(COLUMNS), value=any_value, as_export=st.booleans())
def test_any_edit_is_refused_or_harmless(originals, place, value, as_export):
    send_with_an_edit(originals, *place, value, as_export)


@pytest.mark.slow
@pytest.mark.parametrize("place", COLUMNS, ids=".".join)
def test_every_edit_of_each_column_is_refused_or_harmless(originals, place):
    for value, as_export in product(VALUES, (False, True)):
        send_with_an_edit(originals, *place, value, as_export)
