"""The report in headless Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from known import CASELLA, MANN_AND_WU, PUBLISHED
from playwright.sync_api import sync_playwright

import bmn

MARKUP = '</table><img src=x onerror="document.title=1">"\'&amp;$script'
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser, cli):
    """Opens the report. Afterwards, it must have asked for nothing and logged no error."""
    cli("hunt", "--games", 1000, "--finder", MARKUP)
    noise, pages = [], []

    def open_page(*options, **context):
        cli("report", "--title", MARKUP, *options)
        pages.append(page := browser.new_page(offline=True, **context))
        page.on("pageerror", lambda error: noise.append(error))
        page.on("console", lambda message: noise.append(message.text))
        page.on(
            "request",
            lambda request: request.url.endswith("report.html") or noise.append(request.url),
        )
        page.goto(Path("report.html").resolve().as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert noise == []


def load(page, deal):
    page.fill("#deal", deal)
    page.press("#deal", "Enter")
    return page.inner_text("#result")


def test_markup_in_a_name_stays_text(visit):
    page = visit("--limit", 3)
    assert page.title() == MARKUP
    assert page.locator("img").count() == 0
    assert page.locator("#records tr:has(.ours) bdi").text_content() == MARKUP
    assert page.locator("#records tbody tr").count() == 4


def test_the_viewer_agrees_with_the_reference(visit):
    page = visit()
    assert "8,344 cards and 1,164 tricks" in page.inner_text("#result")
    for game in (bmn.play(row["deal"]) for row in PUBLISHED):
        cards, tricks = game.cards or game.period_cards, game.tricks or game.period_tricks
        assert f"{cards:,} cards and {tricks:,} tricks" in load(page, game.deal)
    assert "after 34 cards and 4 tricks" in load(page, CASELLA)
    assert "Write two hands" in load(page, "<b>")


def test_the_viewer_works_by_keyboard(visit):
    page = visit()
    page.focus(f'#history button[data-deal="{MANN_AND_WU}"]')
    for key in ("Enter", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    trick = list(bmn.trace(bmn.play(MANN_AND_WU)))[1]
    assert [page.text_content(f"#{part}") for part in ("hand1", "hand2", "pile")] == [
        trick.hand1,
        trick.hand2,
        trick.pile,
    ]
    page.keyboard.press("End")
    assert page.inner_text("#where") == "Trick 1007 of 1007, 7,157 cards laid"
    assert len(page.get_attribute("#sizes1", "points").split()) == 1008


def test_it_fits_a_phone_and_follows_dark_mode(visit):
    page = visit(viewport={"width": 340, "height": 700}, color_scheme="dark")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
    assert (
        page.evaluate("() => getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 29)"
    )


def test_a_deck_with_nothing_stored(visit):
    assert "No finished game yet" in visit("--deck", "20:J2").inner_text("#records")
