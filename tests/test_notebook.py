"""Arrays, backward trees, ids, tables and figures: what a notebook uses."""

import csv
import io
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import (
    ANDERSON,
    CASELLA,
    FIGURES,
    MANN_AND_WU,
    NESSLER,
    PUBLISHED,
    positions,
    random_deals,
)
from matplotlib.figure import Figure

import bmn
from bmn import war
from bmn.engine import reference
from bmn.engine.arrays import to_array
from bmn.engine.game import MAX_TRICKS

CYCLE, SHAPE = "c-vkwkp4msrni7", "s-kfowudwsclmz"  # Casella's
SMALL_CYCLE = "J--/-J-"


def assert_plays_as_the_reference(deals, first=1, max_tricks=MAX_TRICKS):
    hands = (np.array([to_array(deal[seat]) for deal in deals], int) for seat in (0, 1))
    result = bmn.play_many(*hands, first, max_tricks=max_tricks)
    games = [bmn.play(*deal, first, max_tricks=max_tricks) for deal in deals]
    assert result["status"].tolist() == [game.status for game in games]
    assert result["infinite"].tolist() == [game.status == "infinite" for game in games]
    for name in FIGURES:
        assert result[name].tolist() == [getattr(game, name) or 0 for game in games], name


@settings(max_examples=40)
@given(st.data(), st.integers(1, 9), st.integers(1, 9), st.integers(1, 2))
def test_many_games_of_any_decks(data, left, right, first):
    hands = (st.text("---JQKA", min_size=size, max_size=size) for size in (left, right))
    assert_plays_as_the_reference(data.draw(st.lists(st.tuples(*hands), min_size=1)), first)


@pytest.fixture
def vectors_for_few_games(monkeypatch):
    monkeypatch.setattr("bmn.search.measure.many.FEWEST_FOR_VECTORS", 1)
    monkeypatch.setattr("bmn.search.measure.many._MOST_IN_A_BATCH", 150)


@pytest.mark.parametrize(("first", "max_tricks"), [(1, MAX_TRICKS), (2, 20)])
def test_many_games_on_vectors(vectors_for_few_games, first, max_tricks):
    long_ones = [deal.split("/") for deal in (NESSLER, CASELLA) * 4]  # past a byte of tricks
    misfits = [("-" * 26, "JQKA" * 4 + "-" * 10), *random_deals("52:J9Q9K9A9", 5)]
    deals = [*long_ones, *misfits, *random_deals("standard", 300)]
    assert_plays_as_the_reference(deals, first, max_tricks)


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["vector16", "vector32", "vector64"])
@pytest.mark.parametrize("deck", ["12:J2", "camicia", "94:J8Q8K8A8"])
def test_many_games_on_every_vector(vectors_for_few_games, monkeypatch, kernel, deck):
    monkeypatch.setenv("BMN_KERNEL", kernel)
    deals = list(random_deals(deck, 600))
    assert_plays_as_the_reference(deals)
    assert_plays_as_the_reference([(one[3:], one[:3] + two) for one, two in deals], first=2)


@pytest.mark.parametrize(
    "kind",
    [list, pd.DataFrame, np.asfortranarray, np.float32, lambda rows: np.array(rows, ">i2")],
)
def test_many_games_from_any_table(kind):
    result = bmn.play_many(kind([[1, 0], [0, 1]]), kind([[0, 0, 0], [2, 0, 0]]))
    assert result["cards"].tolist() == [bmn.play("J-/---").cards, bmn.play("-J/Q--").cards]


def test_no_games():
    assert pd.DataFrame(bmn.play_many(np.zeros((0, 3)), np.zeros((0, 2)))).shape == (0, 9)


@pytest.mark.parametrize(
    ("hands1", "cause"),
    [
        ([[0, 1], [0, 5]], "row 1, column 1 of hands1 is 5"),
        ([[0, 1], [-1, 0]], "row 1, column 0 of hands1 is -1"),
        ([[256, 1], [0, 0]], "row 0, column 0 of hands1 is 256"),
        ([[0, 1], [0.5, 0]], "row 1, column 0 of hands1 is 0.5"),
        ([[0, 1], [0, np.nan]], "row 1, column 1 of hands1 is nan"),
        ([[0, 1], [None, 0]], "row 1, column 0 of hands1 must be a whole number"),
        ([[0, 1], [0, "J"]], "row 1, column 1 of hands1 must be a whole number"),
        ([[0, 1], [0]], "row 1 and row 0 differ"),
        ([0, 1], "2-D array"),
        ([[0, 1]], "hands1 has 1 rows and hands2 2"),
        ([[], []], "empty"),
        (np.zeros((2, 1000)), "more than 1,000 cards"),
    ],
)
def test_a_bad_row_is_named(hands1, cause):
    with pytest.raises(bmn.BadInputError, match=cause):
        bmn.play_many(hands1, [[0], [0]])


@given(positions)
def test_predecessors_are_the_references(position):
    after = reference.play_trick(reference.State(*position, 1))[0]
    for one in [position] + [after.without_seats] * (not after.is_over):
        assert sorted(bmn.predecessors(one)) == sorted(reference.predecessors(one))
    assert after.is_over or position in bmn.predecessors(*after)


@pytest.mark.parametrize("deal", [SMALL_CYCLE, "J-/-", *map(str, random_deals("14:J2Q1K1", 8))])
def test_a_tree_holds_every_ancestor_with_its_figures(deal):
    tree = bmn.backward_tree(deal)
    root = bmn.Position.split(tree.trunk[-1])
    assert set(tree.nodes) == set(map(str, reference.ancestors(root))) >= {deal}
    for node in tree.nodes.values():
        game = bmn.play(node.source)
        after = reference.play_trick(reference.State(*node.source.split("/"), 1))[0]
        assert node.target == (None if after.is_over else str(after.without_seats))
        assert node.cards == (game.cards or game.lead_in_cards)
        assert node.tricks == (game.tricks or game.lead_in_tricks)
        assert (node.even, tree.name) == (game.even, game.family or game.cycle)
        assert node.trunk == (node.source in tree.trunk)
    if tree.deals and not tree.is_cycle:
        assert tree.trunk[0] == bmn.rewind(deal).deal


def test_a_tree_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr("bmn.engine.tree.MAX_TREE_CARDS", 5200)
    with pytest.raises(bmn.WorkError, match="100 positions"):
        bmn.backward_tree(CASELLA)


def test_the_tree_on_the_command_line(cli):
    rows = cli("rewind", CYCLE, "--tree", "--json").rows
    assert (len(rows), sum(row["even"] for row in rows)) == (2670, 30)
    lines = cli("rewind", CYCLE, "--tree").out.splitlines()
    assert lines[1].index(rows[0]["source"]) + len(CASELLA) <= 80
    cli("rewind", SMALL_CYCLE, "--plot", "tree.svg")
    assert "the cycle" in Path("tree.svg").read_text("utf-8")
    assert "not both" in cli("rewind", CYCLE, "--tree", "--all", status=2).err


def drawn(axes, label):
    """How many dots or lines have this label."""
    for dots in axes.collections:
        if dots.get_label() == label:
            return len(dots.get_offsets())
    return next(len(line.get_xdata()) // 3 for line in axes.lines if line.get_label() == label)


def test_a_family_is_drawn_whole_and_close_up():
    tree = bmn.backward_tree(next(random_deals("standard", 1, seed=5)))
    whole, close_up = bmn.plot_tree(tree).axes
    lines = ("side branch", "branch from a deal", "trunk: the longest game")
    assert sum(drawn(whole, label) for label in lines) == len(tree.edges)
    assert drawn(whole, "even deal") == len(tree.deals) > drawn(close_up, "even deal")
    assert str(tree.deals[0].cards) in [text.get_text() for text in close_up.texts]


@pytest.mark.parametrize(
    ("rules", "suits"),
    [
        (war.Rules(), 1),
        (war.Rules("left", low_beats_high=True), 1),
        (war.Rules(face_down=1), 2),
        (war.Rules("loser", face_down=1, short="last-card"), 2),
    ],
)
def test_wars_predecessors_are_those_of_its_graph(rules, suits):
    cards = 4 if suits == 1 else 6
    graph = war.chain(cards, rules, suits=suits, solve=False).graph
    for state in np.flatnonzero(~graph.final):
        sources = np.flatnonzero((graph.successors == state).any(axis=1) & ~graph.final)
        earlier = war.predecessors(graph.text_of(int(state)), rules, suits=suits)
        assert sorted(earlier) == sorted(map(graph.text_of, sources.tolist()))


def test_figures_5_and_6(cli):
    for order in permutations("1234"):
        for split in (1, 2, 3):
            assert len(war.predecessors((order[:split], order[split:]))) == 1 + (split == 2)
    rows = cli("war", "rewind", "1 4 2/5 3 6", "--moves", 1, "--plot", "5.svg", "--json").rows
    assert [row["source"] for row in rows] == ["4 1/2 5 3 6", "3 1 4 2/6 5"]
    assert "has 2 predecessors" in Path("5.svg").read_text("utf-8")
    tree = war.backward_tree(war.play("1 4 2/5 3 6"), war.Rules("left"))
    assert ("1 4 2/5 3 6", "4 2/3 6 1 5") in tree.edges  # Figure 1's cycle leads back to it


def test_figure_7_has_only_what_the_deal_reaches():
    (axes,) = war.plot_chain(war.chain(deal="1 4/3 2", rules=war.Rules(low_beats_high=True))).axes
    boxes = {
        text.get_text(): text.get_bbox_patch() for text in axes.texts if "/" in text.get_text()
    }
    assert len(boxes) == 31
    assert [state for state, box in boxes.items() if box.get_linewidth()] == ["14/32"]
    assert drawn(axes, "left has won: 8") == drawn(axes, "right has won: 8") == 8


def test_a_game_stands_for_its_deal_and_its_leader():
    game = bmn.play(*MANN_AND_WU.split("/")[::-1], first=2)
    assert bmn.play(game) == game
    assert bmn.rewind(game).deal == ANDERSON
    assert bmn.predecessors(game) == bmn.predecessors(MANN_AND_WU) != []
    assert list(bmn.trace("-J/Q--")) == list(bmn.trace(bmn.play("-J/Q--")))
    assert bmn.physical_period(SMALL_CYCLE) == bmn.physical_period(bmn.play(SMALL_CYCLE))
    assert bmn.recognise(CASELLA).finder == "Casella"
    with pytest.raises(bmn.BadInputError, match="bmn war"):
        bmn.trace(war.play("2 1/3 4"))


def test_a_shipped_id_needs_no_database(cli):
    assert bmn.play(CYCLE).deal == bmn.play(SHAPE.upper()).deal == CASELLA
    assert cli("play", bmn.play(MANN_AND_WU).family, "--json").row["deal"] == ANDERSON
    assert "no cycle 'c-aaaaaaaaaaaa'" in cli("play", "c-aaaaaaaaaaaa", status=2).err
    assert not Path("results.db").exists()


def test_an_id_is_looked_up_in_the_database(cli, few_cycles):
    game = bmn.play("-JQ-/K--J")
    Path("mine.txt").write_text(game.deal)
    cli("import", "mine.txt", "--db", "mine.db")
    assert cli("play", game.family, "--db", "mine.db", "--json").row["deal"] == game.deal
    assert cli("show", SHAPE, "--db", "mine.db", "--json").row["deal"] == CASELLA
    with bmn.Catalog("mine.db") as catalog:
        assert bmn.play(game.family, db=catalog) == bmn.play(game.family, db="mine.db") == game
        assert bmn.show(catalog, bmn.play("K--J", "-JQ-", 2)).find.deal == game.deal
        cycle = next(bmn.cycles(catalog))
        assert bmn.show(catalog, cycle).cycle == cycle
        assert bmn.play(cycle).cycle == cycle.cycle
        assert bmn.prove(catalog, game).game == game


def test_every_result_drops_into_pandas(few_cycles, catalog):
    Path("deals.txt").write_text("J-/--\n--JZ/--Q\n")
    finds = bmn.top(catalog, limit=0, all_deals=True)
    results = [
        (bmn.hunt(catalog, bmn.Settings("shuffling"), games=12), "games", [12]),
        (bmn.top(catalog, limit=1), "deal", [NESSLER]),
        (bmn.history(catalog, limit=1), "finder", ["Nessler"]),
        (bmn.cycles(catalog, limit=1), "period_cards", [1284]),
        (bmn.cycle_counts(catalog, "camicia"), "reachable", [9]),
        (bmn.runs(catalog), "strategy", ["shuffling"]),
        (bmn.status(catalog), "state", ["finished"]),
        (bmn.sql(catalog, "select 1 as a, 2 as a"), "a_2", [2]),
        (bmn.sql(catalog, "select deal from finds where 0"), "deal", []),
        (bmn.show(catalog, CYCLE), "finder", ["Casella"]),
        (bmn.prove(catalog, NESSLER), "cards", [8344]),
        (bmn.play("J-/--"), "cards", [5]),
        (bmn.trace("J-/--"), "cards", [2, 5]),
        (bmn.predecessors("J-/-"), "position", ["J/--"]),
        (bmn.play_many([[1, 0]], [[0, 0]]), "cards", [5]),
        (bmn.play_entries(bmn.read_deals("deals.txt")), "line", [1, 2]),
        (bmn.stats(3, "2:", seed=1).cards, "games", [3]),
        (war.play("2/1"), "moves", [1]),
        (war.backward_tree("1 3/2", moves=1), "source", ["3/1 2"]),
    ]
    for result, column, values in results:
        assert pd.DataFrame(bmn.as_columns(result))[column].tolist() == values
    published = {row["deal"] for row in PUBLISHED if row["cards"] and row["deck"] == "standard"}
    assert published <= set(bmn.as_columns(finds)["deal"])
    with pytest.raises(bmn.BadInputError, match="str"):
        bmn.as_columns(NESSLER)


def test_plots_draw_into_given_axes_and_write_nothing():
    rules, figure = war.Rules("left"), Figure()
    plots = [
        (bmn.plot_game, SMALL_CYCLE),
        (bmn.plot_tree, SMALL_CYCLE),
        (bmn.plot_stats, bmn.stats(50, seed=1)),
        (war.plot_game, "1 4 2/5 3 6", rules),
        (war.plot_stats, war.stats(50, 4, seed=1)),
        (war.plot_chain, war.chain(2)),
        (war.plot_tree, war.backward_tree("1 3/2")),
    ]
    for axes, (plot, *arguments) in zip(figure.subplots(len(plots)), plots, strict=True):
        assert plot(*arguments, ax=axes) is figure
        assert axes.has_data()
    assert (len(figure.axes), figure.get_suptitle(), figure.legends) == (len(plots), "", [])
    assert not list(Path().iterdir())
    assert bmn.plot_game("J/-")._repr_png_().startswith(b"\x89PNG")


def test_the_choices_of_stats(cli):
    command = ("stats", "--games", 2000, "--seed", 1, "--bin-width", 7)
    row = cli(*command, "--json").row
    table = list(csv.DictReader(io.StringIO(cli(*command, "--by", "tricks", "--csv").out)))
    assert [int(line["games"]) for line in table] == row["tricks_histogram"]
    assert (table[1]["from"], table[1]["to"], sum(row["tricks_histogram"])) == ("7", "13", 2000)
    assert row["bin_width"] == row["tricks_bin_width"] == 7
    assert bmn.play(row["longest_deal"]).cards == row["longest_cards"] == row["longest"]["cards"]
    text = cli(*command[:-2], "--bins", 3, "--scale", "linear").out
    assert len(text.split("\n\n")[0].splitlines()) <= 1 + 3
    assert 0 < text.splitlines()[-1].index(row["longest_deal"]) + len(NESSLER) <= 80
    assert "not both" in cli(*command, "--bins", 3, status=2).err
