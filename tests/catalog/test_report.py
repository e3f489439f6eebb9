"""The report in headless Chromium. The tests share one database and one browser tab."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from known import CASELLA, LONG_38, LONG_1284, MANN_AND_WU, NESSLER, PUBLISHED, random_deals
from playwright.sync_api import sync_playwright

import bmn
from bmn.catalog.report.credit import link_to
from bmn.catalog.store.rows import Credit
from bmn.unattended import live

MARKUP = '</table><img src=x onerror="document.title=1">"\'&amp;$script' + "long" * 30
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
DESKTOP = {"width": 1200, "height": 800}
CAMICIA_RECORD = "-JK--QKK-QQ---K--J--/------J-----------QJ"


@bmn.register
class MeetingTheRecord(bmn.Strategy):
    name = "meeting"

    def search(self, batch):
        yield bmn.Find(CAMICIA_RECORD, 4663)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The address of each deck's report."""
    folder, addresses = tmp_path_factory.mktemp("report"), {}
    with bmn.Catalog(folder / "results.db") as catalog:
        bmn.hunt(catalog, bmn.Settings("rewind"), games=200_000, seed=1, finder=MARKUP)
        bmn.hunt(catalog, bmn.Settings("meeting", "camicia"), games=1)
        bmn.census(catalog, "8:J1Q1")
        unsafe = Credit("Mallory", "2020", "javascript:alert(1)")
        catalog.add_replayed([(bmn.play("J--/--Q"), unsafe)])
        for number, deck in enumerate(("standard", "camicia", "8:J1Q1", "6:J1Q1", "20:J2")):
            path = folder / f"{number}.html"
            path.write_text(bmn.report(catalog, deck, limit=30, title=MARKUP), encoding="utf-8")
            addresses[deck] = path.as_uri()
    return addresses


@pytest.fixture(scope="module")
def tab():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        permissions = ["clipboard-read", "clipboard-write"]
        page = browser.new_page(offline=True, viewport=DESKTOP, permissions=permissions)
        page.noise = noise = []
        page.on("pageerror", lambda error: noise.append(error))
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: ".html" in request.url or noise.append(request.url))
        yield page


@pytest.fixture
def visit(tab, pages):
    """Opens a report. Afterwards, it must have asked for nothing and logged no error."""

    def open_page(deck="standard", fragment=""):
        tab.goto(pages[deck] + fragment)
        return tab

    yield open_page
    noise, tab.noise[:] = list(tab.noise), []
    assert noise == []


def load(page, deal):
    page.fill("#deal", deal)
    page.press("#deal", "Enter")
    return page.inner_text("#result")


def load_all(page, texts):
    """The deal that each gives, or else what the viewer says. Quicker than typing them."""
    script = "(texts) => texts.map((text) => [load(text) && dealShown(), result.textContent])"
    return page.evaluate(script, texts)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#where")


def row_of(page, section, deal):
    return page.locator(f"#{section} tr", has=page.locator(f'[href="#deal={deal}&trick=0"]')).last


def shows(page, deal):
    page.wait_for_function("(text) => document.getElementById('deal').value === text", arg=deal)
    return page.inner_text("#where")


def clipboard(page, what):
    page.wait_for_selector(f"#notice:text('Copied the {what}')")
    return page.evaluate("() => navigator.clipboard.readText()")


def test_a_name_stays_text_and_does_not_squeeze_the_deals(visit):
    page = visit()
    assert page.title() == MARKUP
    assert page.locator("img").count() == 0
    assert page.locator("#records tr:has(.ours) .name").first.text_content() == MARKUP
    lines = "(all) => all.map((code) => code.lastChild.offsetTop - code.firstChild.offsetTop)"
    assert set(page.locator(".deal code").evaluate_all(lines)) == {0}
    assert page.evaluate("() => document.documentElement.scrollWidth") <= DESKTOP["width"]


def test_credit_stands_beside_the_published_deal(visit):
    page = visit()
    assert "Nessler, 2022" in page.inner_text("#record")
    for deal, finder in ((CASELLA, "Casella"), (LONG_38, "Long"), (LONG_1284, "Long")):
        assert finder in row_of(page, "cycles", deal).inner_text()
    casella = row_of(page, "cycles", CASELLA)
    assert "2024-02-10" in casella.inner_text()
    assert casella.locator("small a").get_attribute("href") == "https://arxiv.org/abs/2403.13855"
    derived = page.locator("#records tr", has_text="derived from Collins")
    assert "playing a game of 6,913 cards backwards" in derived.inner_text()
    assert page.locator("[title]").count() == 0
    listed = page.locator("#records tbody tr").count()
    assert f"it shows {listed} of the" in page.inner_text("#records .cut")


def test_runs_show_their_luck_and_ranks_count_the_whole_book(visit):
    page = visit()
    assert "8,345 cards or more, is 1 in" in page.inner_text("#odds")
    assert all(word in page.inner_text("#runs tbody") for word in ("finished", "expected"))
    points = page.locator(".luck :is(polyline, polygon)").evaluate_all(
        "(shapes) => shapes.flatMap((shape) => [...shape.points].flatMap(({x, y}) => [x, y]))"
    )
    assert 0 <= min(points) < max(points) <= 100
    ranks = page.locator("#records td[data-name=Rank]").all_inner_texts()
    assert ranks[:2] == ["1", "2"]
    assert int(ranks[-1].replace(",", "")) > 1000  # ours, behind families that are not held here


def test_the_viewer_agrees_with_the_reference(visit):
    page = visit()
    assert "8,344 cards and 1,164 tricks" in page.inner_text("#result")
    games = [bmn.play(row["deal"]) for row in PUBLISHED]
    for game, (_, said) in zip(games, load_all(page, [one.deal for one in games]), strict=True):
        cards, tricks = game.cards or game.period_cards, game.tricks or game.period_tricks
        assert f"{cards:,} cards and {tricks:,} tricks" in said
    assert "after 34 cards and 4 tricks" in load(page, CASELLA)
    assert not page.is_visible("#warning")
    load(page, "J--/-")
    assert "uneven, 3 against 1" in page.inner_text("#warning")


def test_the_viewer_reads_spellings_as_python_does(visit):
    one, two = MANN_AND_WU.split("/")
    digits = MANN_AND_WU.translate(str.maketrans("-JQKA", "01234"))
    spellings = [
        *(one + separator + two for separator in (" / ", " ", "|", ",", ";", "")),
        *(MANN_AND_WU.replace("-", plain) for plain in "0._xC\u2212"),
        MANN_AND_WU.lower(),
        f"Player 1: {one} Player 2: {two}",
        f"A: {one} B: {two}",
        f"Starting hands: {MANN_AND_WU}",
        f"{one}{two}: 7157 turns, 1007 tricks",
        str((one, two)),
        digits,
        digits.replace("/", "-"),
        str([list(map(int, hand)) for hand in digits.split("/")]),
        "K 2 10 A / 9 J 3 Q",
        "KS 2H TD AC / 9S JH 10D QC",
    ]
    refused = {
        "<b>": "not a card",
        "J-/": "Hand 2 is empty",
        "J/Q/K": "3 hands",
        one + two[1:]: "51 cards and no separator",
        "J\u2013/Q--": "long ones",
        "J--/Q-.": "second way",
        "2 3/4 2": "penalty values or ranks",
        "2: J- 1: Q-": "in that order",
        "J/" + "-" * 1000: "1000 cards at most",
    }
    page = visit()
    expected = [str(bmn.read_deal(text).position) for text in spellings]
    assert [deal for deal, _ in load_all(page, spellings)] == expected
    for (deal, said), cause in zip(load_all(page, list(refused)), refused.values(), strict=True):
        assert not deal
        assert cause in said


def test_the_viewer_works_by_keyboard(visit):
    page = visit()
    assert press(page, "ArrowRight").startswith("Trick 1 ")  # nothing has the focus yet
    row_of(page, "history", MANN_AND_WU).locator(".watch").focus()
    press(page, "Enter", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    trick = list(bmn.trace(MANN_AND_WU))[1]
    shown = [page.text_content(f"#{part}") for part in ("hand1", "hand2", "pile")]
    assert shown == [trick.hand1, trick.hand2, trick.pile]
    assert press(page, "End", "ArrowRight") == "Trick 1007 of 1007, 7,157 cards laid"
    assert len(page.get_attribute("#sizes1", "points").split()) == 1008

    load(page, CASELLA)
    assert press(page, "ArrowRight").endswith("lead-in, 1 of 4")
    page.focus("#end")
    assert press(page, "Enter").endswith("period, 62 of 62")
    cards = list(bmn.trace(CASELLA))[4].cards
    assert press(page, "ArrowRight") == f"Trick 5 of 66, {cards} cards laid: period, 1 of 62"
    assert page.is_visible("#key")
    assert float(page.get_attribute("#boundary", "x1")) == pytest.approx(1000 * 4 / 66)
    page.focus("#start")
    assert press(page, "Enter").startswith("Trick 0 ")


def test_a_game_has_an_address(visit, pages):
    page = visit("camicia")
    load(page, "j-- -j-")
    assert page.url.endswith("#deal=J--/-J-&trick=0")
    press(page, "ArrowRight")
    load(page, CASELLA)
    press(page, "ArrowRight", "ArrowRight")
    page.wait_for_url(f"{pages['camicia']}#deal={CASELLA}&trick=2")
    assert not page.is_visible("#link")  # it would be a path on this machine
    page.reload()
    assert shows(page, CASELLA).startswith("Trick 2 ")
    page.go_back()
    assert shows(page, "J--/-J-").startswith("Trick 1 ")
    page.go_back()
    assert shows(page, CAMICIA_RECORD).startswith("Trick 0 ")


def test_a_deal_is_selected_and_copied(visit):
    page = visit("camicia")
    row = row_of(page, "records", CAMICIA_RECORD)
    row.locator("code").click()
    assert page.evaluate("() => getSelection().toString()") == CAMICIA_RECORD
    row.locator(".copy").press("Enter")
    assert clipboard(page, "deal") == CAMICIA_RECORD


def test_a_record_that_is_met_again_or_proven(visit):
    page = visit("camicia")
    assert "proven by github.com/N1k06" in page.inner_text("#record")
    assert all(text in page.inner_text("#ours") for text in ("4,663", "also met by run 2"))
    assert "also met by run 2" in row_of(page, "records", CAMICIA_RECORD).inner_text()
    assert "proven by run 3" in visit("8:J1Q1").inner_text("#record")
    page = visit("6:J1Q1")
    assert "proven" not in page.inner_text("#record")
    assert "javascript:alert(1)" in page.inner_text("#records")
    assert page.locator("a:not([href^='#'])").count() == page.locator(".cut").count() == 0


def test_it_fits_a_phone_and_follows_dark_mode(visit, tab):
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.emulate_media(color_scheme="dark")
    page = visit(fragment=f"#deal={CASELLA}")
    width = page.evaluate("() => document.documentElement.scrollWidth")
    background = page.evaluate("() => getComputedStyle(document.body).backgroundColor")
    hand1, hand2 = (
        hand.bounding_box() for hand in page.locator("code").first.locator("span").all()
    )
    tab.set_viewport_size(DESKTOP)
    assert hand1["height"] == hand2["height"] < 25  # a line each
    assert (width, background) == (340, "rgb(20, 23, 29)")


def test_a_deck_with_nothing_stored(visit):
    page = visit("20:J2")
    assert "No finished game yet" in page.inner_text("#records")
    assert "none" not in page.inner_text(".tiles").lower()


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("https://example.org/a?b=1", "https://example.org/a?b=1"),
        ("github.com/a/b", "https://github.com/a/b"),
        ("javascript://example.org/%0aalert(1)", None),
        ("see https://example.org", None),
        ("deals.txt", None),
    ],
)
def test_only_web_addresses_become_links(source, link):
    assert link_to(source) == link


def test_the_page_on_standard_output(cli, few_cycles):
    page = cli("report", "--out", "-").out
    assert page.lstrip().startswith("<!doctype html>")
    assert page.endswith("</html>")
    assert NESSLER in page
    assert not os.path.lexists("-")
    assert "--json" in cli("report", "--out", "-", "--json", status=2).err


@pytest.mark.parametrize("width", [1200, 360])
def test_a_game_has_a_page_of_its_own(cli, tab, visit, width, tmp_path):
    best = cli("hunt", "--seed", 1, "--games", 1 << 22, "--finder", MARKUP, "--json").row["best"]
    cli("report", best["deal"])
    (listed,) = [line for line in cli("top", "-n", 0).out.splitlines()[:-1] if best["deal"] in line]
    tab.set_viewport_size({"width": width, "height": 800})
    try:
        tab.goto((tmp_path / f"{best['family']}.html").as_uri() + f"#deal={NESSLER}&trick=3")
        assert tab.inner_text("#finder b") == MARKUP
        assert tab.inner_text("#rank b").replace(",", "") == f"No. {listed.split()[0]}"
        tab.press(".command .copy", "Enter")
        command = clipboard(tab, "command").split()
        assert tab.inner_text("samp") in cli(*command[1:]).out
        tab.focus("#trick")
        assert tab.locator(".dealt .court").count() == 16
        assert press(tab, "ArrowRight").startswith(f"Trick 4 of {best['tricks']}")
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
    finally:
        tab.set_viewport_size(DESKTOP)


@pytest.mark.parametrize(
    ("deal", "words"),
    [
        (NESSLER, ["Nessler", "No. 1<", "2022", "lasts 255 cards", "one deal in 360 quadrillion"]),
        (CASELLA, ["Casella", "never ends", "arxiv.org"]),
        ("J-/-Q", ["Not known", "4:J1Q1", "with this deck lasts"]),
    ],
)
def test_the_page_of_a_game_draws_it_without_a_script(catalog, deal, words):
    page = bmn.report_game(catalog, deal)
    assert [word for word in words if word not in page] == []
    assert 'id="sizes1" points="0.0,50.0 ' in page


def test_a_game_that_is_not_on_the_record_list_has_no_rank(catalog):
    deal = next(deal for deal in random_deals("standard", 999) if bmn.play(*deal).cards < 50)
    page = bmn.report_game(catalog, str(deal))
    assert ("No. " in page, "most deals last longer" in page) == (False, True)


def test_a_served_page_copies_its_link(tab, catalog):
    page = tab.context.browser.new_page(
        offline=True, permissions=["clipboard-read", "clipboard-write"]
    )
    address = "https://bmn.invalid/game.html"
    body = bmn.report_game(catalog, CASELLA)
    with closing(page):
        page.route(address, lambda route: route.fulfill(content_type="text/html", body=body))
        page.goto(address)
        page.press("#link", "Enter")
        assert clipboard(page, "link") == f"{address}#deal={CASELLA}&trick=0"


@contextmanager
def watched(*options):
    command = [sys.executable, "-m", "bmn", "watch", "--no-open", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


def test_the_live_page_follows_a_hunt_and_says_when_it_or_its_server_stops(tab, cli, catalog):
    bmn.hunt(catalog, games=2_000_000, seed=1, name=MARKUP[:99])
    run = replace(catalog.load_run(1), max_games=None)
    page = tab.context.browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
    with closing(page), watched() as (server, address):
        with catalog.holding(run, print):
            page.clock.install()
            page.goto(address)
            text = page.inner_text("main")
            assert all(part in text for part in (f"{MARKUP[:99]}” is running", run.best, "% busy"))
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            assert page.locator(".dealt rect").count() == 52
        before = Path("results.db").read_bytes()
        while "has stopped" not in page.inner_text("main"):
            page.clock.run_for(5000)
        assert Path("results.db").read_bytes() == before
        assert page.request.get(address.rsplit("/", 2)[0]).status == 404
        assert Path.cwd().name not in page.content()
        server.kill()
        while not page.is_visible("#lost"):
            page.clock.run_for(5000)


def test_the_live_page_is_opened_only_to_a_home_network(monkeypatch):
    def having(*addresses):
        listed = [SimpleNamespace(family=socket.AF_INET, address=one) for one in addresses]
        monkeypatch.setattr("psutil.net_if_addrs", lambda: {"a": listed})
        monkeypatch.setattr("psutil.net_if_stats", lambda: {"a": SimpleNamespace(isup=True)})
        return live._address_at_home()

    assert having("127.0.0.1", "172.17.0.1", "203.0.113.9", "192.168.1.5") == "192.168.1.5"
    with pytest.raises(bmn.WorkError, match="home network"):
        having("127.0.0.1", "203.0.113.9")


def test_watch_gives_a_qr_code_for_the_home_network(cli, monkeypatch):
    monkeypatch.setattr(live, "_bound", lambda hosts, _: [socket.create_server((hosts[0], 0))])
    monkeypatch.setattr(live, "_address_at_home", lambda: "192.168.1.5")
    monkeypatch.setattr(live.LiveServer, "serve", lambda _: None)
    first, second = (cli("watch", "--no-open", *lan) for lan in ([], ["--lan"]))
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\w{32}/\n", first.out)
    assert (first.out[-34:], "▀" in first.err, "▀" in second.err) == (second.out[-34:], False, True)
