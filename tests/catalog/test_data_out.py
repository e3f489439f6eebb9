"""What the lists, views and workbooks give out is whole and exact."""

import csv
import io
import json
import re
import shutil
from datetime import date, datetime
from itertools import permutations

import pytest
from known import CASELLA, MANN_AND_WU, NESSLER, ROOT, query
from python_calamine import CalamineWorkbook

import bmn


@pytest.fixture
def book():
    shutil.copy(ROOT / "results.db", "results.db")


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    ("command", "sql"),
    [
        (
            ["top", "--min-cards", 6000],
            "count(DISTINCT family) FROM finds WHERE cards >= 6000 AND even",
        ),
        (["cycles", "--reachable"], "count(*) FROM cycles WHERE deals > 0"),
    ],
)
def test_a_file_has_every_row_and_a_table_says_what_it_leaves_out(cli, book, command, sql):
    ((count,),) = query("results.db", f"SELECT {sql} AND deck = 'standard'")
    assert len(table(cli(*command, "--csv").out)) == len(cli(*command, "--json").rows) == count > 20
    assert len(cli(*command, "--json", "--limit", 3).rows) == 3
    assert f"{count - 20} more rows are left out" in cli(*command).out
    assert "left out" not in cli(*command, "--limit", count).out


def test_the_shapes_add_up_to_their_cycles(cli, book):
    shapes, cycles = cli("cycles", "--shapes", "--json").rows, cli("cycles", "--json").rows
    assert sum(row["cycles"] for row in shapes) == len(cycles) > len(shapes)
    assert sum(row["deals"] for row in shapes) == sum(row["deals"] for row in cycles) > 9000


def test_the_views_have_years_and_hands(catalog):
    for view in ("finds", "records"):
        sql = f"SELECT found_year, hand1 || '/' || hand2 FROM {view} WHERE deal = ?"
        assert query("results.db", sql, NESSLER) == [(2022, NESSLER)]
    for view, deal in (("cycles", "position"), ("war_finds", "deal")):
        sql = f"SELECT min({deal} = hand1 || '/' || hand2 AND found_year > 1990) FROM {view}"
        assert query("results.db", sql) == [(1,)]


def test_a_workbook_has_typed_cells_and_no_formula(cli, few_cycles):
    cli("hunt", "--games", 1, "--seed", 2**53 - 1, "--finder", "=1+1")
    cli(
        "sql",
        "select * from finds left join (select run, seed from runs) using (run)",
        "--xlsx",
        "f.xlsx",
    )
    names, *rows = (
        CalamineWorkbook.from_path("f.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    rows = {row[0]: dict(zip(names, row, strict=True)) for row in rows}
    assert (rows[NESSLER]["cards"], rows[CASELLA]["found_at"]) == (8344, date(2024, 2, 10))
    own = next(row for row in rows.values() if row["run"])
    assert (own["finder"], own["seed"], type(own["found_at"])) == ("=1+1", str(2**53 - 1), datetime)
    assert "only one of" in cli("top", "--csv", "--xlsx", "f.xlsx", status=2).err
    assert "is a database" in cli("top", "--xlsx", "results.db", status=2).err


def test_deals_lists_every_deal_of_a_deck_whose_families_and_cycles_are_all_stored(cli):
    deck = "8:J2"
    cli("census", "--deck", deck, "--min-cards", 1)
    packs = {"".join(pack) for pack in permutations(bmn.Deck.parse(deck).cards)}
    games = {game.deal: game for game in (bmn.play(pack[:4], pack[4:]) for pack in packs)}
    rows = [
        *cli("deals", "--deck", deck, "--json").rows,
        *cli("deals", "--deck", deck, "--infinite", "--json").rows,
    ]
    assert sorted(row["deal"] for row in rows) == sorted(games)
    for row in rows:
        expected = games[row["deal"]].as_dict()
        assert {name: row[name] for name in expected.keys() & row} == {
            name: expected[name] for name in expected.keys() & row
        }
        assert (row["jacks1"], row["jacks2"]) == (row["hand1"].count("J"), row["hand2"].count("J"))


def test_deals_finds_a_familys_longer_deals_and_all_that_reach_a_cycle(cli, catalog, few_cycles):
    query("results.db", "DELETE FROM find WHERE cards > 0 AND deal != ?", MANN_AND_WU)
    longer = [game.cards for game in bmn.rewind_all(MANN_AND_WU) if game.cards >= 7200]
    assert [deal.cards for deal in bmn.deals(catalog, min_cards=7200)] == longer != []
    endless = table(cli("deals", "--infinite", "--csv").out)
    assert len(endless) == bmn.cycle_counts(catalog).deals
    for row in endless[:: len(endless) // 20]:
        game = bmn.play(row["deal"])
        assert (game.cycle, game.lead_in_cards) == (row["cycle"], int(row["lead_in_cards"]))


def test_a_census_of_several_decks_is_a_table_and_so_is_the_view(cli, few_cycles):
    rows = table(cli("census", "--deck", "3..9:J2", "--deck", "6:J1Q1", "--csv").out)
    assert [(row["deck"], row["deals"]) for row in rows] == [
        ("4:J2", "6"),
        ("6:J2", "15"),
        ("8:J2", "28"),
        ("6:J1Q1", "30"),
    ]
    cli("census", "--deck", "6:J2")
    cli("hunt", "--strategy", "census", "--deck", "24:J2Q2K2", "--games", 1)
    viewed = table(cli("sql", "select * from censuses order by run", "--csv").out)
    assert viewed == [{name: row[name] for name in viewed[0]} for row in rows]
    assert "smaller deck" in cli("census", "--deck", "4:J1", "--deck", "standard", status=2).err
    assert "no even size" in cli("census", "--deck", "9..3:J1", status=2).err


def test_datasette_shows_the_views_and_its_queries_work(capfd, few_cycles):
    from bmn.cli.main import run

    assert run(["browse", "--get", "/results"]) == 0
    links = set(re.findall(r'href="/results/(\w+)"', capfd.readouterr().out))
    saved = json.loads((ROOT / "catalog/store/data/datasette/metadata.json").read_bytes())[
        "queries"
    ]
    views = {"finds", "cycles", "runs", "records", "censuses", "pieces", "war_finds"}
    assert links == views | saved.keys()
    assert all(query("results.db", one["sql"]) for one in saved.values())
