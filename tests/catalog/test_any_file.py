"""Known deals in random spellings and surroundings give those or a refusal, never others."""

import html
import json
import random
import textwrap
from collections import Counter
from pathlib import Path

import pytest
from known import MANN_AND_WU, random_deals

import bmn

DIGITS = str.maketrans("-JQKA", "01234")
PROSE = [
    "Here is what I found today.",
    "The record stands at 8344 cards, and a friend has 7 more.",
    "checked 5 million at 12:30, 3 to go",
    "Q&A: see N/A on 2024-03-01",
    "x = f(1, 2) + k[0]",
    "Game {n}",
    "==========",
    "",
]


def listed(separator, quote=""):
    return lambda cards: separator.join(f"{quote}{card}{quote}" for card in cards)


def with_ranks(cards):
    return [card if card != "-" else str(2 + place % 9) for place, card in enumerate(cards)]


WORDS = [
    str,
    str.lower,
    lambda cards: cards.translate(DIGITS),
    *(lambda cards, plain=plain: cards.replace("-", plain) for plain in ".xP0\u2212"),
]
LISTS = [
    listed(" "),
    lambda cards: listed(", ")(cards.translate(DIGITS)),
    lambda cards: listed(", ", '"')(with_ranks(cards)),
    lambda cards: " ".join(f"{rank}{'SHDC'[n % 4]}" for n, rank in enumerate(with_ranks(cards))),
]


def written(deal, n, chance):
    """Returns a way to write a deal, which a file keeps to."""
    word, items = chance.choice(WORDS), chance.choice(LISTS)
    one, two = deal
    width, between = (
        chance.randrange(9, 20),
        chance.choice(["/", " / ", " ", ",", "\t", " vs ", ""]),
    )
    line = word(one) + between + word(two)
    whole = word(one + two)
    return chance.choice(
        [
            line,
            f"{n}. {line}",
            f"Run {n} found {line} after a while, and it is not the record of 8344 cards.",
            f"{n};Ann;{word(one)};{word(two)};2024",
            f"| {n} | `{word(one)}` | `{word(two)}` |",
            f"<tr><td>{n}</td><td><b>{html.escape(line)}</b></td></tr>",
            f"<td>{word(one)}</td>\n<td>{word(two)}</td>",
            f"Player 1: {word(one)}\nPlayer 2: {word(two)}",
            f"p2 = [{items(two)}]\np1 = [{items(one)}]",
            f"Left hand\n{word(one)}\nRight hand\n{word(two)}",
            f'    play("{word(one)}", "{word(two)}"),  # number {n}',
            f"int deck{n}[] = {{\n{textwrap.fill(LISTS[1](one + two), 4 * width)}\n}};",
            f"[{items(one)}], [{items(two)}]",
            "\n".join(whole[at : at + width] for at in range(0, len(whole), width)),
            "\n".join(str(deal)[at : at + width] for at in range(0, len(str(deal)), width)),
            f'const game{n} = {{"id": {n + 10}, "hands": ["{word(one)}", "{word(two)}"]}};',
            json.dumps({"message": f"found {line}", "at": 12}),
        ]
    )


def read(text, **options):
    """Each deal, leader first; and whether anything with cards was refused or noted as skipped."""
    Path("file").write_text(text, encoding="utf-8", newline="")
    notes = []
    entries = list(bmn.read_deals("file", report=notes.append, **options))
    deals = [str(e.written.position.led_by(e.written.first)) for e in entries if e.written]
    return deals, [e.error for e in entries if e.error] + [n for n in notes if "with cards" in n]


def test_any_spelling_in_any_surroundings():
    outcomes = Counter()
    for seed in range(1500):
        chance = random.Random(seed)
        deals = list(
            random_deals(chance.choice(["standard", "camicia"]), chance.randint(1, 5), seed)
        )
        lines, is_uniform = [], chance.random() < 0.7
        for n, deal in enumerate(deals, 11):
            lines += [chance.choice(PROSE).format(n=n) for _ in range(chance.randrange(-2, 3))]
            lines.append(written(deal, n, random.Random(f"{seed} {is_uniform or n}")))
        if chance.random() < 0.2:  # other decks, which are no deals as they stand
            other = chance.choice(["20:J2Q2K2", "26:J2Q2K2A2", "30:J3Q3"])
            lines += ["And of another deck:", *map("".join, random_deals(other, 4, seed))]
        text = chance.choice(["\n", "\r\n"]).join(lines)
        found, troubles = read(text)
        wanted = list(map(str, deals))
        found = sorted(found, key=wanted.index) if "<td>" in text else found  # tables come first
        assert [deal for deal in wanted if deal in found] == found, text
        assert found == wanted or troubles, text
        outcomes.update(deal in found for deal in wanted)
    assert outcomes[False] < 0.03 * outcomes.total()


def test_a_mistyped_deal_among_deals_in_pieces_makes_no_other():
    kept = 0
    for seed in range(200):
        deals, chance = list(random_deals("camicia", 8, seed)), random.Random(seed)
        lines = [hand for deal in deals for hand in deal]
        spoilt = chance.randrange(len(lines))
        lines[spoilt] = chance.choice(["", lines[spoilt][1:], "Z" + lines[spoilt][1:]])
        found, troubles = read("\n".join(lines))
        assert set(found) <= set(map(str, deals)), lines
        assert troubles or not lines[spoilt]
        kept += len(found)
    assert kept > 0.9 * 200 * 7


@pytest.mark.parametrize("joined", ["\n".join, json.dumps, " ".join])
def test_whole_small_decks_are_not_paired_into_larger_ones(joined):
    deals = list(random_deals("20:J2Q2K2", 4))
    text = joined(["".join(deal).translate(DIGITS) for deal in deals])
    found, troubles = read(text)
    assert (found, "--deck 20:J2Q2K2" in troubles[0]) == ([], True)
    assert read(text, deck="20:J2Q2K2")[0] == list(map(str, deals))
    assert len(read(text, deck="camicia")[0]) == 2


def test_json_in_a_script_is_plain_text():
    deals = list(map(str, random_deals("camicia", 2)))
    rows = [
        {"deck": deal.replace("/", "").translate(DIGITS), "cards": n + 99}
        for n, deal in enumerate(deals)
    ]
    assert read(f"const GAMES = {json.dumps(rows)};") == (deals, [])


def test_a_long_file_of_hands_is_read_across_its_passages(monkeypatch):
    monkeypatch.setattr("bmn.catalog.files.text._PASSAGE", 151)
    deals = list(random_deals("standard", 500))
    assert read("\n".join(hand for deal in deals for hand in deal))[0] == list(map(str, deals))


def test_a_deck_on_two_uneven_lines_could_be_a_position():
    cards = MANN_AND_WU.replace("/", "")
    assert "put a / between" in read(f"{cards[:30]}\n{cards[30:]}")[1][0]


def test_a_number_far_above_splits_no_list_of_small_decks():
    decks = ("".join(deal).translate(DIGITS) for deal in random_deals("20:J2Q2K2", 6))
    rows = "".join(f"{670912 + n}   {deck}\n" for n, deck in enumerate(decks))
    prose = f"There are 193584473082000 deals. {PROSE[1] * 9}\n"
    assert read(f"1: {MANN_AND_WU[:26]}\n2: {MANN_AND_WU[27:]}\n{prose}{rows}")[0] == [MANN_AND_WU]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("on", "off"), [("\x1b[1;32m", "\x1b[0m"), ("\x1b[31m\x1b[K", "\x1b[m")])
def test_a_log_in_colour_is_read_as_it_is_shown(encoding, on, off):
    one, two = MANN_AND_WU.split("/")
    log = f"{on}Zoë{off} found {on}{one}{off}/{on}{two}{off} cards={on}7157{off}\n"
    Path("hunt.log").write_text(log, encoding)
    [entry] = bmn.read_deals("hunt.log")
    assert str(entry.written.position) == MANN_AND_WU


def test_colour_codes_in_a_name_stay_in_it():
    name = "\x1b[31mAnn\x1b[0m"
    Path("deals.csv").write_text(f"deal,finder\n{MANN_AND_WU},{name}\n")
    assert [entry.fields["finder"] for entry in bmn.read_deals("deals.csv")] == [name]


def test_source_code_holds_no_hands():
    assert read('Self::Jack => "J",\nint maxCards = 0, maxTricks = 0;\nturnA = 1,\n') == ([], [])
