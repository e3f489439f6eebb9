"""Compares what a file claims of a deal, such as its length, with a replay. Also reads dates."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dateutil import parser

from ...engine.card_games import card_game, deck_name
from ...engine.cards import Deck
from ...engine.game import Game
from ...engine.notation import NAMED_DECKS, Written
from ...engine.notation.finding import MOST_TYPOS
from ...wording.errors import BadInputError
from ...wording.quoting import quoted

_NUMBERS = (
    *("winner", "cards", "tricks"),
    *("lead_in_cards", "lead_in_tricks", "period_cards", "period_tricks"),
)
_CONVENTIONS = {
    ("cards", 1): "counts the loser's failed attempt to lay a card, or one more card led",
    ("cards", -1): "leaves out the last card, or counts from zero",
    ("tricks", -1): "leaves out the last pile",
    ("tricks", 1): "counts one more trick, led after the game is decided",
}
_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ]\d\d:\d\d[\d:.+Z-]{0,20})?)?)?")
_DOTTED = re.compile(r"\d+\. ?\d+\.")
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # parsing with both shows unwritten parts
_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_COURT_NAMES = ("jack", "queen", "king", "ace")


def whole(value: object) -> int | None:
    """Reads a count as a spreadsheet may write it: 8344, 8,344, 8.344, 8 344, 8344.0, 8.344E+03.
    Returns None if `value` is no count."""
    text = str(value).strip()
    if re.fullmatch(r"\d{1,3}(?:[,.'’\s]\d{3}){1,5}", text):  # noqa: RUF001
        return int(re.sub(r"\D", "", text))
    if re.fullmatch(r"\d[.,]?\d{0,18}[eE]\+?\d\d?", text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number < 2**63 and number % 1 == 0 else None
    match = re.fullmatch(r"\+?(\d{1,19})(?:[.,]0{1,2})?", text)
    return int(match[1]) if match else None


def _likely_convention(name: str, claimed: int, game: Game) -> str | None:
    actual = getattr(game, name)
    if name.startswith("period") and game.swaps_seats and 2 * claimed == actual:
        return "a period that does not tell the seats apart"
    convention = None if actual is None else _CONVENTIONS.get((name, claimed - actual))
    return convention and f"a convention that {convention}"


def _wrong_number(name: str, value: object, game: Game) -> str | None:
    claimed, actual = whole(value), getattr(game, name)
    if claimed is None:
        return f"{name} is given as {quoted(value)}, which is no count; the replay gives {actual}"
    if claimed == actual:
        return None
    likely = _likely_convention(name, claimed, game)
    found = actual if actual is not None else f"none: the game is {game.status}"
    hint = f" (likely {likely})" if likely else ""
    return f"{name} is claimed as {claimed}, but the replay gives {found}{hint}"


def _is_deck(text: object, game: Game) -> bool:
    with suppress(BadInputError):
        return deck_name(str(text)) == game.deck
    return False


def differences(written: Written | None, fields: Mapping[str, Any], game: Game) -> Iterator[str]:
    """Yields a message for each value in a file's row, `fields`, that the replay `game`
    contradicts.

    `written` is the row's deal. If it says that player 2 leads, the replay's winner is renumbered
    before the comparison, because a replay always calls the leader player 1.
    """
    claims = dict(fields)
    if written and written.first == 2:
        game = replace(game, winner=written.seat_of(game.winner))
    if "moves" in claims:
        claims.setdefault(card_game(game.deck).length_column, claims["moves"])
    for name in _NUMBERS:
        if name in claims and (difference := _wrong_number(name, claims[name], game)):
            yield difference
    if "status" in claims and str(claims["status"]).lower() != game.status:
        yield f"the game is claimed as {quoted(claims['status'])}, but the replay is {game.status}"
    if "deck" in claims and not _is_deck(claims["deck"], game):
        yield f"the deck is claimed as {quoted(claims['deck'])}, but the cards make {game.deck}"


def likely_typo(deck: Deck) -> str | None:
    """If a deck nearly matches a named one such as `standard`, says how it differs, as in "51
    cards". Returns None otherwise."""
    for named in NAMED_DECKS:
        courts = list(zip(deck.courts, named.courts, _COURT_NAMES, strict=True))
        slips = abs(deck.size - named.size), sum(abs(has - due) for has, due, _ in courts)
        if 0 < max(slips) <= MOST_TYPOS:
            faults = [f"{deck.size} cards"] if slips[0] else []
            for has, due, name in courts:
                if has != due:
                    faults.append(f"{_COUNT_WORDS[has]} {name}{'' if has == 1 else 's'}")
            return " and ".join(faults)
    return None


def _readings(text: str) -> set[str]:
    """Returns each day that the date `text` may mean, as YYYY-MM-DD, or as YYYY-MM if it names only
    a month. The set is empty if `text` is no date.

    A date that begins with its year has the month next, and a date with dots has the day first. Any
    other is tried in both orders.
    """
    orders = (
        [False] if re.match(r"\d{4}", text) else [True] if _DOTTED.match(text) else [False, True]
    )
    readings = set()
    for is_day_first in orders:
        with suppress(ValueError, OverflowError):
            one, other = (
                parser.parse(text, default=day, dayfirst=is_day_first, ignoretz=True)
                for day in _DEFAULTS
            )
            if (one.year, one.month) == (other.year, other.month):
                readings.add(one.date().isoformat()[: 10 if one.day == other.day else 7])
    return readings


def read_date(value: object) -> tuple[str | None, str | None]:
    """Reads a date in a common spelling, and returns (the date in ISO form, a warning or None).

    A date that is ambiguous or unreadable gets the warning, and is cut to its year, or to None if
    no year is found. Only ISO input keeps its time of day.
    """
    text = str(value).strip().removesuffix(".0")[:99]
    with suppress(ValueError):
        if match := _ISO.fullmatch(text):
            date(*(int(part or 1) for part in match.groups()))
            return text, None
    readings = _readings(text)
    if len(readings) == 1:
        return readings.pop(), None
    year = re.search(r"\b(?:19|20)\d\d\b", text)
    trouble = "can be read in two ways" if readings else "cannot be read"
    kept = "only its year is kept" if year else "it is left out"
    return year and year[0], f"the date {quoted(text)} {trouble}, so {kept}: write it as YYYY-MM-DD"
