"""Files as hunters publish them: logs, code, JSON, and tables under any header."""

import json
import tracemalloc
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter
from known import query, random_deals

import bmn

pytestmark = pytest.mark.usefixtures("few_cycles")

A, B, C = map(str, random_deals("standard", 3))
(A1, A2), (B1, B2) = A.split("/"), B.split("/")
SMALL = str(next(random_deals("20:J2Q2", 1)))
CAMICIA = str(next(random_deals("camicia", 1)))
DIGITS = CAMICIA.translate(str.maketrans("-JQK", "0123", "/"))


def read(text, **options):
    """Each deal, leader first, or the number of a bad line; the entries; and the notes."""
    Path("file").write_text(text, encoding="utf-8")
    notes = []
    entries = list(bmn.read_deals("file", report=notes.append, **options))
    deals = [
        e.line if e.error else str(e.written.position.led_by(e.written.first)) for e in entries
    ]
    return deals, entries, "\n".join(notes)


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        (f"checked 5 million\n{A}: 81 turns\n12:30\nQ&A\nN/A\nk = 0\n{B}\n", [A, B]),
        (f"deal   cards\n-----  -----\n{A}  1684\n", [A]),
        (f"| Player 1 | Player 2 |\n|---|---|\n| `{A1}` | `{A2}` |\n", [A]),
        (f"3000000000: {DIGITS}\n0: {DIGITS[:20]}-{DIGITS[20:]}-\n", [CAMICIA] * 2),
        (f"Best: Result [Deck={DIGITS}, CourtCardsSeen=17]", [CAMICIA]),
        (f"numero,mazzo\n1,{DIGITS}\n2,{DIGITS}\n", [CAMICIA] * 2),
        (f"x;y;z\n7;{A1};{A2}\n", [A]),
        (f"deal,deck\n17,{A1}{A2}\n", [A]),
        (f"#,deal\n#1,{A}\n# a comment\n#2,{B}\nTotal,two deals\n,```\n", [A, B]),
        (f"deck,deal\n20:J2Q2,{SMALL.replace('/', '')}\n", [SMALL]),
        (f"hand1,hand2,who starts\n{A2},{A1},2\n", [A]),
        (f"RECORDS = [\n    ('{A1}', '{A2}'),  # best\n    ('{B1}', '{B2}'),\n]\n", [A, B]),
        (f"<tr><td>451</td><td>{A1.replace('J', '<em>J</em>')}</td><td>{A2}</td></tr>", [A]),
        (json.dumps({"trial": {"hands": {"A": A2, "B": A1}, "leader": "B"}}, indent=2), [A]),
        (json.dumps({"Ann": A, "Bob": {"x": list(B1), "y": list(B2)}}, indent=1), [A, B]),
        (json.dumps([[A1, A2], [B1, B2]]), [A, B]),
        (json.dumps({"deals": [A, B]}), [A, B]),
        (json.dumps([{"deal": A, "lead_in_cards": None}, {"deal": B, "first": 1}]), [A, B]),
        (json.dumps({"deal": A, "about": {"to_move": 2}}), [1]),
        (json.dumps({"deal": A}, indent=1) + "\n" + json.dumps({"deal": B}, indent=1), [A, B]),
        (f'{{"event": "start"}}\n{{"message": "found {A}"}}\n{{"deal": "{B}\n', [A, 3]),
        ('{"playerA": ["3", "8"], "playerB": ["2", "7", "9"]}', ["--/---"]),
        (f"{A}\n{B[:9]}X{B[10:]}\nDeal\n{C}\n", [A, 2, C]),
        (f"7: {DIGITS[1:]}\n", []),
        (f"p1: Z{A1[1:]}\np2: {A2}\np1: {B1}\np2: {B2}\n", [B]),
        (f"{A}\nPlayer 2 leads\n", [1]),
        (f"dealer: 0\n\n{A}\n{B} first=1\n", [3, B]),
        (f"deal,remark\n{A},player 2 leads\n{B},a good one\n", [2, B]),
        ("J--/-Q\nJ--Q -Q-J\np1: J-- p2: -Q\n", ["J--/-Q", "J--Q/-Q-J", "J--/-Q"]),
        ("we found J--/-Q today\n'K', '6',\n12/30\n", []),
        (f"{A[1:20]}\n{A[20:40]}\n{A[40:]}\n", []),
        (f'{{"deal": "Z{A}", "parent": "{B}"}}', [1]),
    ],
    ids=lambda _: "",
)
def test_deals_are_found_and_near_misses_are_errors(text, deals):
    assert read(text)[0] == deals


def test_lines_without_a_deal_make_one_note(cli):
    Path("log").write_text(f"checked 5 million\n{A} 12 34\nchecked 9 million\n")
    result = cli("import", "log", "--json")
    assert (result.row["added"], result.row["corrected"]) == (1, 0)
    assert result.err.count("skipped 2 lines without a deal: 1, 3") == 1


def test_columns_are_accounted_for_and_can_be_mapped():
    _, (entry,), notes = read(f"name,deal,author\nLong game,{A},Wu\n")
    assert entry.fields["finder"] == "Wu"
    assert "'author' as finder" in notes
    assert "not used: 'name'" in notes
    headless = f"{A},1684,Wu\n"
    assert "not used: '2', '3'" in read(headless)[2]
    _, (entry,), notes = read(headless, columns={"3": "finder", "2": "ignore", "x": "source"})
    assert entry.fields["finder"] == "Wu"
    assert "no column 'x'" in notes
    assert "not used" not in notes
    with pytest.raises(bmn.BadInputError, match="cannot be used as 'fnder'"):
        read(headless, columns={"3": "fnder"})


def test_json_hands_its_credit_down():
    _, entries, _ = read(json.dumps({"finder": "Wu", "all": [{"deal": A, "author": "Li"}, B]}))
    assert [entry.fields["finder"] for entry in entries] == ["Li", "Wu"]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (f"deal,chi\n{A},2\n", "chi"),
        (f"deal,opening side\n{A},B\n", "opening side"),
        (f"{A},2,1684\n", "2"),
        (json.dumps({"deal": A, "to_move": 2}), "to_move"),
    ],
)
def test_a_column_that_could_be_the_leader_is_a_question(text, column):
    assert f"--column '{column}=first'" in read(text)[1][0].error
    assert read(text, columns={column: "first"})[0] == [f"{A2}/{A1}"]
    assert read(text, columns={column: "ignore"})[0] == read(text, first=1)[0] == [A]


def test_a_column_that_counts_on_is_no_leader():
    assert read(f"deal,chi\n{A},1\n{B},2\n{C},3\n")[0] == [A, B, C]


@pytest.mark.parametrize(
    ("deal", "said"),
    [
        (A.replace("-", "", 1), "51 cards"),
        (A.replace("-", "K", 1), "five kings"),
        (f"{A1}{A2[0]}/{A2[1:]}", "27 and 25 cards"),
        (SMALL, "20:J2Q2"),
    ],
)
def test_what_is_on_no_record_list_is_stored_aloud(cli, deal, said):
    Path("file").write_text(deal)
    result = cli("import", "file", "--json")
    assert result.row["added"] == 1
    assert said in result.err
    assert "on no record list" in result.err


def test_a_corrected_file_fills_in_credit_and_changes_none(cli):
    def credit_after(row):
        Path("file").write_text(f"deal,finder,date,source\n{A},{row}\n")
        count = cli("import", "file", "--json").row["credited"]
        sql = "SELECT finder, found_at, source FROM finds WHERE deal = ?"
        return count, *query("results.db", sql, A)[0]

    assert credit_after(",,")[:2] == (0, None)
    assert credit_after("Wu,2012,") == (1, "Wu", "2012", None)
    assert credit_after("Li,2011,mine") == (0, "Wu", "2012", None)
    assert credit_after("Wu,4 May 2012,web") == (1, "Wu", "2012-05-04", "web")
    assert credit_after("Wu,2001,other") == (0, "Wu", "2012-05-04", "web")


UVA_162 = """\
HA H3 H4 CA SK S5 C5 S6 C4 D5 H7 HJ HQ
D4 D7 SJ DT H6 S9 CT HK C8 C9 D6 CJ C6
S8 D8 C2 S2 S3 C7 H5 DJ S4 DQ DK D9 D3
H9 DA SA CK CQ C3 HT SQ H8 S7 ST H2 D2
"""  # the sample of UVa Online Judge's problem 162: the dealer wins, holding 44 cards


def test_decks_over_several_lines():
    deals, *_ = read(f"{UVA_162.replace('H4 ', '')}{UVA_162}{UVA_162}#\n", last_on_top=True)
    assert deals == [str(bmn.read_deal(UVA_162, last_on_top=True).position)] * 2
    *_, last = bmn.trace(bmn.play(deals[1]))
    assert (last.winner, len(last.hand2) - len(last.pile)) == (2, 44)
    assert read("J--Q\n-QJ-\n", alternate=True, deck="4:J1Q1")[0] == ["J-/-Q", "-J/Q-"]


def digits(hand, between=""):
    return between.join(hand.translate(str.maketrans("-JQKA", "01234")))


@pytest.mark.parametrize(
    ("text", "deals"),
    [
        (
            f"<table><tr><th>Player 1</th><th>Player 2</th></tr><tr><td>{A1}</td><td>{A2}</td></tr>"
            f"<tr><td>{B1}<td>{B2}</table><p>And <b>also</b> {C}<br>{SMALL}</p>",
            [A, B, C, SMALL],
        ),
        (f'rows[] = {{\n  {{"game 1", "{(A1 + A2).replace("-", "2")}"}},\n}};', [A]),
        (f"{digits(A1, ' ')}  - {digits(A2, ' ')} \n", [A]),
        (json.dumps({"best": {"A": A1, "B": A2}, "block": {"piece": B1[2:]}}, indent=1), [A]),
        (f'[{{"deal": "{A}", "cards": 99}},]\n', [A]),
        ("const first = [\n  '5', 'K', '3', '9', 'J',\n  'K', '6',\n];\n", []),
    ],
    ids=["table on one line", "rows in braces", "dash", "fragment", "not JSON", "wrapped list"],
)
def test_each_kind_is_read_as_that_kind(text, deals):
    assert read(text)[0] == deals


def test_a_leader_in_a_label_is_never_dropped():
    labels = [{"label": f"A:{digits(A1)}  B:{digits(A2)}  P:  L:{seat}"} for seat in (0, 1)]
    for text in (f"const GRAPH = {json.dumps(labels)};", json.dumps(labels)):
        assert ["--first" in entry.error for entry in read(text)[1]] == [True, True]
        assert read(text, first=2)[0] == [f"{A2}/{A1}"] * 2


def test_a_list_that_is_cut_in_the_middle_says_so(cli):
    text = f"int pack[] = {{{digits(A1, ', ')},\n {digits(A2, ', ')}}};"
    assert (read(text)[0], "--alternate" in read(text)[2]) == ([A], True)
    assert "--alternate" not in read(text, alternate=True)[2] + read(A)[2] + cli("play", A).err
    assert "--alternate" in cli("play", text).err


def test_a_piece_of_a_deck_is_skipped_in_one_note():
    assert read(f"{A1}\n{B}\nnext: {A2[2:]}\n")[2] == (
        "skipped 2 lines with cards that make no whole deck: 1, 3"
    )


@pytest.mark.parametrize("deal", [A, "J--/-Q"])
def test_the_text_of_a_proof_imports_with_its_credit(cli, deal):
    Path("file").write_text(f"deal,finder,date\n{deal},Zoë,2020-02-02\n", "utf-8")
    cli("import", "file", "--db", "theirs.db")
    Path("claim.py").write_text(cli("prove", deal, "--db", "theirs.db").out, "utf-8")
    assert cli("import", "claim.py", "--json").row["added"] == 1
    shown = cli("show", deal, "--json").row
    assert (shown["finder"], shown["found_at"]) == ("Zoë", "2020-02-02")


def test_each_sheet_of_a_workbook_is_a_table():
    with xlsxwriter.Workbook("deals.xlsx", {"default_date_format": "dd/mm/yy"}) as workbook:
        one, two = workbook.add_worksheet(), workbook.add_worksheet()
        one.write_row("A1", ["My deals"])
        one.write_row("B3", ["Deal", "Finder", "Date", "Cards"])
        one.write_row("B4", [A, " 'Zoë <b>", date(2012, 5, 4), 1684])
        two.write_row("A1", [7, B1, B2])
    first, second = bmn.read_deals("deals.xlsx")
    assert (str(first.written.position), first.line, str(second.written.position)) == (A, 4, B)
    assert first.fields == {
        "deal": A,
        "finder": " 'Zoë <b>",
        "found_at": "2012-05-04",
        "cards": "1684",
    }


@pytest.mark.parametrize("name", ["«JOSÉ»", "«\xa0André\xa0»", "'t Hart", "A &amp; <i>B</i>"])
def test_a_cell_is_never_rewritten(name):
    Path("file").write_text(f"deal,finder\n{A},{name}\n", "cp1252")
    assert [entry.fields["finder"] for entry in bmn.read_deals("file")] == [name]


def test_memory_grows_only_with_the_size_of_a_page_of_open_tags():
    text = ("<a " * 6000 + "</a>\n") * 30
    read("<p>")
    tracemalloc.start()
    deals = read(text + A)[0]
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (deals, most < 60_000_000) == ([A], True)


@pytest.mark.parametrize("symbol", ["a", "A", "1", "-", "J "])
def test_a_long_word_of_one_symbol_is_passed_over(symbol):
    assert read(f"{symbol * 3000}z\n\n{A}\n")[0] == [A]
