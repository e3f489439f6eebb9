import csv
import io
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import MANN_AND_WU, NESSLER, PUBLISHED, hunted, query, random_deals

import bmn
from bmn.catalog.files.claims import read_date
from bmn.catalog.files.replaying import CHUNK
from bmn.catalog.files.spreadsheet import from_cell, to_cell
from bmn.engine import bulk

pytestmark = pytest.mark.usefixtures("few_cycles")

A, B, C = map(str, random_deals("standard", 3))
AWKWARD = [
    '=HYPERLINK("x")',
    "'t Hart",
    "007",
    " padded ",
    'Zoë; "Z",\r\nNext',
    "x'); DROP TABLE find;--",
    "#1",
]


def contents(path):
    """Everything, with runs named by uid, since their numbers belong to one database."""
    with bmn.Catalog(path) as catalog:
        of_one_database = dict.fromkeys(("received", "played_here", "standings"))
        runs = {row.pop("id"): row | of_one_database for row in catalog.rows("SELECT * FROM run")}
        rows = [
            *catalog.rows("SELECT * FROM finds ORDER BY deal"),
            *catalog.rows("SELECT * FROM cycles ORDER BY cycle"),
        ]
    return [row | {"run": runs.get(row["run"])} for row in rows], {
        run["uid"]: run for run in runs.values()
    }


def deals_in(data):
    Path("file").write_bytes(data if isinstance(data, bytes) else data.encode())
    return [entry.error or str(entry.written.position) for entry in bmn.read_deals("file")]


TABLE = f"deal,finder\n{A},Zoë\n{B},\n"


@pytest.mark.parametrize(
    "data",
    [
        f"{A}\n{B}",
        f"# my finds\r\n\r\n{A}  # good\r\n// more\r\n{B.lower()}\r\n",
        f"{A}\r{B}\r",
        "p1: {}\np2: {}\n\np1: {}\np2: {}\n".format(*A.split("/"), *B.split("/")),
        f"{A}\n{B}\n".replace("/", "\n"),
        *(
            TABLE.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        *(TABLE.replace(",", delimiter) for delimiter in ";\t|"),
        f"Deals\n,\nMy best deals, 2026\n\n{TABLE},\n",
        f"sep=;\n Finder ; DEAL \nx; {A}\ny;'{B}\n",
        f'"Hand 1","Hand 2"\n{A}\n{B}\n'.replace("/", ","),
        f"deal\n{A}\ndeal\n{B}\n",
        f'deal,n\n="{A}",1\n"=""{B}""",2\n',
        f'{{"deal": "{A}"}}\n{{"Hand1": "{B[:26]}", "hand2": {json.dumps(list(B[27:]))}}}\n',
        json.dumps([{"deal": A}, {"deal": B}], indent=2),
    ],
)
def test_files_as_people_save_them(data):
    assert deals_in(data) == [A, B]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("deal\n#NAME?\n", "took the deal for a formula"),
        (f"deal,finder\n{A},Wu,extra\n", "3 cells"),
        (f'deal,finder\n{A},"Wu\n{B},Mann\n', "quote is left open"),
        (f"deal,first\n{A},3\n", "leader must be 1 or 2"),
        ('{"event": "start"}\n{"deal": "J/-"\n', "not valid JSON"),
        ('{"deal": 5}\n', "text or a sequence"),
        ("deal\nJ/" + "-" * 30_000 + "\n", "the limit"),
    ],
    ids=range(7),
)
def test_a_bad_row_names_its_cause(data, cause):
    (error,) = deals_in(data)
    assert cause in error


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"PK\x03\x04", "workbook"), (bytes(range(256)), "not text"), (b"", "no deal")],
)
def test_a_file_of_something_else(cli, data, cause):
    Path("file").write_bytes(data)
    assert cause in cli("import", "file", status=2).err


def test_bad_lines_and_files_are_reported_and_the_good_are_kept(cli):
    Path("mine.txt").write_text(f"{A}\n{B[:9]}Z{B[10:]}\n\n{NESSLER}\n{B}\n{A}\n")
    result = cli("import", "missing.txt", "mine.txt", "--finder", "Me", "--json", status=2)
    assert [result.row[key] for key in ("added", "known", "refused")] == [2, 2, 1]
    assert "mine.txt: line 2" in result.err
    assert "missing.txt" in result.err
    assert query("results.db", "SELECT deal FROM finds WHERE finder = 'Me'") == [(A,), (B,)]


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{A}\n{B}\n".encode("utf-16"))))
    assert [row["deal"] for row in cli("play", "--file", "-", "--json").rows] == [A, B]


@pytest.mark.parametrize(
    ("claim", "said"),
    [
        ("cards\n{},7158", "failed attempt"),
        ("tricks\n{},1006", "leaves out the last pile"),
        ("cards\n{},9000", "claimed as 9000, but the replay gives 7157\n"),
        ("winner\n{},1", "winner is claimed as 1"),
        ("status\n{},infinite", "the replay is finished"),
    ],
)
def test_a_wrong_claim_is_corrected_aloud(cli, claim, said):
    Path("claim.txt").write_text("deal," + claim.format(MANN_AND_WU))
    result = cli("import", "claim.txt", "--json")
    assert said in result.err
    assert result.row["corrected"] == 1


def test_true_claims_draw_no_remark(cli):
    Path("true.csv").write_text(
        "\n".join(map(",".join, [PUBLISHED[0], *map(dict.values, PUBLISHED)]))
    )
    cli("top")
    result = cli("import", "true.csv", "--json")
    assert (result.row["known"], result.err) == (len(PUBLISHED), "")


def test_a_stated_leader_is_stored_first(cli):
    game = bmn.play(A, first=2)
    Path("led.csv").write_text(f"deal,leader,winner,cards\n{A},2,{game.winner},{game.cards}\n")
    assert cli("import", "led.csv", "--json").row["corrected"] == 0
    stored = cli("show", A, "--first", 2, "--json").row
    assert (stored["deal"], stored["winner"]) == (f"{A[27:]}/{A[:26]}", 3 - game.winner)


@pytest.mark.parametrize(
    ("text", "date", "remarked"),
    [
        ("2012-05", "2012-05", False),
        ("25/10/2026", "2026-10-25", False),
        ("4 May 2012", "2012-05-04", False),
        ("14 Mar 2025, 09:30", "2025-03-14", False),
        ("Friday, March 14th 2025 at 9:30 pm UTC", "2025-03-14", False),
        ("3/14/25 09:30", "2025-03-14", False),
        ("20250314", "2025-03-14", False),
        ("Sept. 2025", "2025-09", False),
        ("04.05.2012", "2012-05-04", False),
        ("04/05/2012", "2012", True),
        ("2012/05/" + "9" * 30, "2012", True),
        ("soon", None, True),
    ],
)
def test_dates(text, date, remarked):
    read, remark = read_date(text)
    assert (read, bool(remark)) == (date, remarked)


def test_a_long_file_takes_the_compiled_path_to_the_same_rows(cli, monkeypatch):
    compiled, replay_all = [], bulk.replay_all
    monkeypatch.setattr(
        bulk, "replay_all", lambda some, *rest: compiled.extend(some) or replay_all(some, *rest)
    )
    deals = list(random_deals("camicia", CHUNK + 5))
    Path("many.txt").write_text("\n".join(map(str, deals)))
    assert cli("import", "many.txt", "--json").row["added"] == len(deals)
    assert compiled == deals[:CHUNK]
    assert cli("verify", "--json").row["checked"] > len(deals)


@pytest.mark.parametrize(
    ("encoding", "name", "plain"),
    [
        *(
            (encoding, "Zoë O\u2019Brien", "-")
            for encoding in ("utf-8", "cp1252", "utf-16-le", "utf-32")
        ),
        *((encoding, "李明", "\N{MINUS SIGN}") for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        ("cp1252", "…", "."),
    ],
)
@pytest.mark.parametrize("rows_above", [0, 3000])
def test_a_name_is_read_as_it_was_saved(encoding, name, plain, rows_above):
    rows = ["deal;finder", *[f"{B};Wu"] * rows_above, f"{A.replace('-', plain)};{name}"]
    Path("file").write_bytes("\r\n".join(rows).encode(encoding))
    *_, last = bmn.read_deals("file")
    assert (str(last.written.position), last.fields["finder"]) == (A, name)


def test_an_encoding_that_changes_past_the_sample_is_an_error_and_no_guess(monkeypatch):
    monkeypatch.setattr("bmn.catalog.files.opening._SAMPLE_BYTES", 64)
    with pytest.raises(bmn.BadInputError, match="not text in one encoding"):
        deals_in(f"deal,finder\n{A},Wu\n{B},Zoë\n".encode("cp1252"))


@given(st.text())
def test_any_text_survives_a_spreadsheet_cell(text):
    assert from_cell(to_cell(text)) == text
    assert not to_cell(text).startswith(("=", "+", "-", "@", "\t", "\r"))


@pytest.fixture
def busy(cli):
    """A database with awkward names, climbs, a cycle, and a run that found nothing new."""
    rows = zip(random_deals("standard", len(AWKWARD)), AWKWARD, strict=True)
    Path("names.jsonl").write_text(
        "".join(json.dumps({"deal": str(d), "finder": name}) + "\n" for d, name in rows)
    )
    cli("import", "names.jsonl", "--db", "busy.db")
    climb = "hunt --strategy climb --games 3000 --seed 1 --min-cards 1000 --finder Wu --db busy.db"
    for _ in range(2):
        cli(*climb.split())
    small = cli("hunt", "--deck", "12:J2", "--games", 500, "--db", "busy.db", "--json")
    assert small.row["new_cycles"] >= 1
    return "busy.db"


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--json"],
        ["--csv"],
        ["--out", "all.csv"],
        ["--out", "all.jsonl"],
        ["--xlsx", "all.xlsx"],
    ],
)
def test_export_then_import_loses_nothing(cli, busy, options):
    Path("all").write_bytes(cli("export", *options, "--db", busy).out.encode())
    result = cli("import", options[1] if options[1:] else "all", "--json")
    assert result.row["corrected"] == 0
    assert contents("results.db") == contents(busy)


def test_csv_has_exact_deals_guards_names_and_imports_again(cli, busy):
    text = cli("top", "--all", "--limit", 0, "--csv", "--db", busy).out
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    exact = cli("top", "--all", "--json", "--db", busy).rows
    for name in ("deal", "found_at", "family"):
        assert [row[name] for row in rows] == [row[name] or "" for row in exact]
    assert {"'007", '\'=HYPERLINK("x")'} <= {row["finder"] for row in rows}
    assert "'=HYPER" in cli("sql", "select finder as x from finds", "--csv", "--db", busy).out
    Path("top.csv").write_bytes(text.encode())
    cli("import", "top.csv")
    assert set(AWKWARD) <= {name for (name,) in query("results.db", "SELECT finder FROM finds")}


def test_merge_brings_runs_and_credit_and_twice_changes_nothing(cli, busy):
    cli("hunt", "--games", 1000)
    theirs = Path(busy).read_bytes()
    assert cli("merge", busy, "--json").row["added"] > len(AWKWARD)
    merged = contents("results.db")
    assert cli("merge", busy, "results.db", "--json").row["added"] == 0
    assert contents("results.db") == merged
    assert query("results.db", "SELECT DISTINCT run FROM finds WHERE finder = 'Wu'") == [(2,)]
    assert cli("verify", "--provenance", "--json").row["rederived"] == len(hunted("results.db"))
    assert Path(busy).read_bytes() == theirs
    assert list(Path().glob(f"{busy}*")) == [Path(busy)]


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE find SET cards = 9999 WHERE finder = '007'",
        "UPDATE find SET even = 0 WHERE finder = '007'",
        "UPDATE find SET ancestors = '[1]' WHERE finder = '007'",
        "UPDATE find SET run = 77 WHERE finder = '007'",
    ],
)
def test_merge_refuses_a_tampered_row_and_keeps_the_rest(cli, busy, tampering):
    query(busy, tampering)
    assert cli("merge", busy, "--json", status=1).row["refused"] == 1
    finders = {name for (name,) in query("results.db", "SELECT finder FROM finds")}
    assert set(AWKWARD) - finders == {"007"}


def test_merge_does_not_copy_a_tampered_cycle(cli, busy):
    honest = query(busy, "SELECT * FROM cycle ORDER BY id")
    query(busy, "UPDATE cycle SET deals = 1000000 WHERE deck = '12:J2'")
    cli("merge", busy, status=1)
    assert query("results.db", "SELECT * FROM cycle ORDER BY id") == honest


def test_merge_makes_no_database_of_a_typo(cli):
    assert "no database" in cli("merge", "typo.db", status=2).err
    assert not Path("typo.db").exists()


@pytest.mark.parametrize("cards", ["7157", "7,157", "7.157", "7 157", "7157.0", "7.157E+03"])
def test_a_count_as_a_spreadsheet_writes_it(cli, cards):
    Path("deals.csv").write_text(f"deal;cards\n{MANN_AND_WU};{cards}\n")
    assert cli("import", "deals.csv", "--json").row["corrected"] == 0
