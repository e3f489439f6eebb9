import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import DATA, MANN_AND_WU, NESSLER, positions, random_deals

from bmn import BadInputError, read_deal

NOTATIONS = json.loads((DATA / "notations.json").read_text(encoding="utf-8"))
ONE, TWO = MANN_AND_WU.split("/")
MESSAGES = [
    "no deal given",
    "'Z' at character 17",
    "hand 2 is empty",
    "three hands",
    "51 cards and no separator: cannot tell where hand 1 ends",
    "5 is no penalty value",
    r"joined pairs of dashes into .* \(en dash\): the cards no longer make a known deck",
]


@pytest.mark.parametrize("text", NOTATIONS["spellings"])
def test_spellings(text):
    written = read_deal(text)
    assert (str(written.position), written.first) == (NOTATIONS["same_deal"], 1)


@pytest.mark.parametrize(
    ("case", "message"), list(zip(NOTATIONS["refused"], MESSAGES, strict=True))
)
def test_refusals(case, message):
    with pytest.raises(BadInputError, match=message):
        read_deal(case["text"])


@pytest.mark.parametrize(
    "text",
    [
        f"p2: {TWO} p1: {ONE}",
        f"Left: {ONE} Right: {TWO}",
        f"Hand 1 = {ONE}, Hand 2 = {TWO}",
        f"Player A {ONE} Player B {TWO}",
        f"1) {ONE}\n2) {TWO}",
        f"Alice: {ONE}\nBob: {TWO}",
        f"{ONE} vs. {TWO}",
        f"{ONE} - {TWO}",
        f"{ONE}:{TWO}",
        f"{ONE};{TWO}",
        f"{ONE}\t{TWO}\t7157",
        f"| 4 | `{ONE}` | `{TWO}` | 7157 |",
        f"7157 1007 {MANN_AND_WU}",
        f"3. {MANN_AND_WU} (Mann and Wu, 2007) # from the web",
        f"# a comment\n{MANN_AND_WU},Mann,2007",
        f"Jack: {MANN_AND_WU}",
        f"- {MANN_AND_WU}",
        f"The best so far is **{MANN_AND_WU}**.",
        f"game # 12: {ONE}{TWO}!",
        f"#12 {MANN_AND_WU} was {MANN_AND_WU}",
        f"p0: {ONE} p1: {TWO}",
        f"3) B: {TWO} A: {ONE}",
        f"assert play(hands=('{ONE}', '{TWO}'), verbose=True) == (7157, 1007)",
        f"Starting hands: {MANN_AND_WU}\nIt took 7157 turns\nIt took 1007 tricks",
        f"seed 1: {['-JQKA'.index(card) for card in ONE + TWO]} ok",
        f"\ufeff\u201c{MANN_AND_WU}\u201d\u200b",
        MANN_AND_WU.replace("-", "x"),
        MANN_AND_WU.replace("-", "_"),
        MANN_AND_WU.replace("-", "\u2013"),
        MANN_AND_WU.replace("-", ".").replace("...", "\u2026"),
        " ".join(MANN_AND_WU),
        f"{ONE[:13]} {ONE[13:]}/{TWO[:13]} {TWO[13:]}",
    ],
)
def test_other_spellings_of_the_same_kinds(text):
    written = read_deal(text)
    assert (str(written.position), written.first) == (MANN_AND_WU, 1)


@pytest.mark.parametrize(
    "remark",
    ["first=2", "(player 2 starts)", "; B leads", "leader: p2", "Starting player: 2", "P2 to lead"],
)
def test_a_stated_leader(remark):
    assert read_deal(f"{MANN_AND_WU} {remark}").first == 2
    with pytest.raises(BadInputError, match="--first"):
        read_deal(f"{MANN_AND_WU} {remark}", first=1)


def test_figures_beside_a_deal_are_passed_over():
    text = f"Mann and Wu (2007): {MANN_AND_WU}, 7,157 cards, seed=1 tricks: 1007, player 2 wins"
    assert read_deal(text) == read_deal(MANN_AND_WU)


@pytest.mark.parametrize(
    ("text", "named", "option", "expected"),
    [
        ("2 3/4 2", "--symbols", {"symbols": "penalties"}, "QK/AQ"),
        ("2 3/4 2", "--symbols", {"symbols": "ranks"}, "--/--"),
        ("11 2 10/14 13 3", "--symbols", {"symbols": "ranks"}, "J--/AK-"),
        ("KC/AC", "--symbols", {"symbols": "ranks"}, "K/A"),
        ("KC/AC", "--symbols", {"symbols": "penalties"}, "K-/A-"),
        ("J--Q", "--deck", {"deck": "4:J1Q1"}, "J-/-Q"),
        ("J- --/--Q-", "--deck", {"deck": "8:J1Q1"}, "J---/--Q-"),
        ("J\u2013/--", "--deck", {"deck": "4:J1"}, "J-/--"),
        *(
            (f"{MANN_AND_WU} {words}", "--first", {"first": 2}, MANN_AND_WU)
            for words in ("2", "(Bob leads)", "dealer=1", "in the first 2 million", "L:1", "turn=B")
        ),
    ],
)
def test_two_readings_are_refused_and_an_option_settles_them(text, named, option, expected):
    with pytest.raises(BadInputError, match=named):
        read_deal(text)
    assert str(read_deal(text, **option).position) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{MANN_AND_WU}/{TWO}",
        f"{MANN_AND_WU} and {NESSLER}",
        f"{ONE} (p2) {TWO} (p1)",
        f"a {' '.join(MANN_AND_WU)}",
        "3000000000: 302001300000002100003000000001020010030",
        f'"A": "{ONE}"',
        "K-3-/J",
        "K1/J",
        f"p1: {ONE} p1: {TWO}",
        "K Q Jack/A 2",
        "-" * 30_000,
    ],
)
def test_what_would_silently_change_the_cards_is_refused(text):
    with pytest.raises(BadInputError):
        read_deal(text)


def test_a_deck_dealt_alternately():
    pack = "".join(a + b for a, b in zip(ONE, TWO, strict=True))
    assert str(read_deal(pack, alternate=True).position) == MANN_AND_WU
    with pytest.raises(BadInputError, match="one whole deck"):
        read_deal(MANN_AND_WU, alternate=True)


def test_the_last_card_dealt_may_be_on_top():
    pack = "".join(a + b for a, b in zip(ONE[::-1], TWO[::-1], strict=True))
    lines = "\n".join(pack[start : start + 13] for start in range(0, 52, 13))
    assert str(read_deal(lines, alternate=True, last_on_top=True).position) == MANN_AND_WU


def test_numbers_that_can_only_be_ranks():
    assert str(read_deal("3 8/2 7 10").position) == "--/---"


words = st.one_of(
    st.text(st.characters(codec="ascii", exclude_characters="/"), max_size=8),
    st.sampled_from([*"aAIxJ-012#,|[]", "--", "10", "2024", "Jack", "p1", "p2:", "B:", "first"]),
)
prose = st.lists(words, max_size=4).map(" ".join)
SPELLINGS = [
    str,
    "".join,
    " ".join,
    lambda deal: "p2: {1} p1: {0}".format(*deal),
    lambda deal: " ".join(str(deal)),
    lambda deal: " ".join("".join(deal)).replace("-", "7"),
    lambda deal: str(deal).replace("-", "."),
    lambda deal: "".join(deal).translate(str.maketrans("-JQKA", "01234")),
    lambda deal: str([["-JQKA".index(card) for card in hand] for hand in deal]),
]
DEALS = [*random_deals("standard", 9), *random_deals("camicia", 9)]


@settings(max_examples=400)
@given(prose, st.sampled_from(DEALS), st.sampled_from(SPELLINGS), prose)
def test_a_deal_in_prose_is_that_deal_or_an_error(before, deal, spelled, after):
    with suppress(BadInputError):
        assert read_deal(f"{before} {spelled(deal)} {after}").position == deal


@pytest.mark.parametrize("spelled", SPELLINGS)
def test_each_spelling_is_found_in_a_sentence(spelled):
    for deal in DEALS:
        assert read_deal(f"Run 12 found {spelled(deal)} today!").position == deal


@given(positions, st.sampled_from(["{}/{}", "{} | {}", "p1: {}\np2: {}", "('{}', '{}')"]))
def test_printing_then_parsing_is_the_identity(position, layout):
    assert read_deal(layout.format(*position)).position == position
    assert read_deal(layout.format(*position).lower()).position == position


pieces = st.sampled_from(
    [*"-JQKA0125TCS.,/|:;()[]# \n\u2013\u00df\u0663\x01", "10", "p1:", "B:", " cards", "first", ONE]
)


@settings(max_examples=600)
@given(
    st.one_of(st.text(), st.lists(pieces).map("".join)),
    st.sampled_from([None, "ranks", "penalties"]),
)
def test_any_text_gives_a_deal_or_our_own_error(text, symbols):
    with suppress(BadInputError):
        position = read_deal(text, symbols=symbols).position
        assert all(hand and not hand.strip("-JQKA") for hand in position)
