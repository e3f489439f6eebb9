"""Defines the two strategies that build cycles.

`loops` starts from nothing, and `loops-from-known` from the stored cycles and pieces.

In the cycles that they build, one player has a *small hand*, such as `J-`. The other's hand is made
of *pieces*: stretches of cards that are laid and won back over and over. Joining pieces gives a
*pattern*, which is a position on a cycle with some ranks still to be chosen (see `pieces`). A
*template* holds the pieces and patterns for one small hand.

Both strategies play these *template batches*:

1. One for each small hand, which finds its pieces and, except for `J-`, tries its patterns.
2. Many for `J-`, which has too many patterns for one batch. Each tries a share of them.

`loops` also uses *ring search*, which finds pieces, and cycles of any form, by guessing cards as it
plays (see `ring`). Its search for cycles goes in ever deeper levels (see `schedule`). The first
level is short and comes before the template batches, and the others come after them.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import Lock
from typing import ClassVar, NamedTuple

from ...engine.cards import Deck, Position
from ...engine.game import replay, trace
from ...engine.notation import read_deal
from ...tracking.runs import Find, Settings
from ...wording.errors import BadInputError
from ..strategies import register
from ..strategy import Batch, Strategy, Tally
from . import library, ring_setup, schedule
from .library import SMALL_HANDS, Founder
from .patterns import Pattern, is_sampled, patterns
from .piece_play import MAX_CARDS
from .pieces import Piece
from .starts import read_known
from .survey import Survey

MAX_JACKS = 6
_PATTERN_BATCHES = 256  # on the standard deck
_GROWING = {hand: Lock() for hand in SMALL_HANDS}


def template_batches(deck: Deck) -> int:
    return len(library.small_hands(deck)) + library.scaled(_PATTERN_BATCHES, deck)


def stages_done(settings: Settings, batches: int) -> tuple[int, int]:
    """Counts the template batches and the ring search batches among a run's first `batches`."""
    deck = settings.parsed_deck
    before = schedule.levels(deck)[0].batches if settings.strategy == Loops.name else 0
    of_templates = min(max(batches - before, 0), template_batches(deck))
    return of_templates, batches - of_templates


class _Template(NamedTuple):
    pieces: tuple[str, ...]
    patterns: list[Pattern]


@lru_cache(maxsize=16)
def _grown(deck: Deck, hand: str, start: str | None, seed: int) -> _Template:
    founders = (
        _known_founders(start, deck, hand) if start else library.found_by_ring_search(deck, hand)
    )
    orbits = library.grow(deck, hand, founders, seed)
    return _Template(
        tuple(str(orbit.phases[0]) for orbit in orbits), patterns(deck, hand, orbits, seed)
    )


def _template(batch: Batch, hand: str) -> _Template:
    """Returns the pieces and patterns for the small hand `hand`, computed once in each process.

    The seed is used only by `loops-from-known`, or if the deck is so large that its patterns are
    sampled. Otherwise every run gets the same pieces.
    """
    start = batch.settings.start
    with _GROWING[hand]:
        return _grown(batch.deck, hand, start, batch.seed if start or is_sampled(batch.deck) else 0)


def _known_founders(start: str, deck: Deck, hand: str) -> Iterator[Founder]:
    for is_piece, text, credit in read_known(start, deck):
        on_cycle = Piece.parse(text).alone if is_piece else read_deal(text).position
        for cards in _pieces_on_cycle(on_cycle, hand):
            yield Founder(cards, f"piece of {credit}")


def _pieces_on_cycle(position: Position, hand: str) -> list[str]:
    """Returns the pieces against the small `hand` that occur in this infinite game.

    Of all the big hands that face `hand`, it takes the first that splits into the most pieces. The
    list is empty if none splits into pieces, or if the game ends.
    """
    game = replay(position)
    later = (Position(t.hand1, t.hand2).led_by(t.winner) for t in trace(game) if game.cycle)
    big_hands = (big for big, small in later if small == hand and re.fullmatch("-.*J-", big))
    fitting = (big for big in big_hands if len(big + hand) <= MAX_CARDS)
    return max((library.split_up(big[:-1], hand) for big in fitting), key=len, default=[])


def _combine_pieces(batch: Batch, number: int) -> Iterator[Find | Tally]:
    hands, survey = library.small_hands(batch.deck), Survey(batch)
    if number < len(hands):
        pieces, chosen = _template(batch, hands[number])
        yield Tally(pieces=pieces)
        chosen = chosen if number else []  # later batches share out the many patterns against J-
    else:
        parts, part = template_batches(batch.deck) - len(hands), number - len(hands)
        every = _template(batch, hands[0]).patterns
        chosen = every[len(every) * part // parts : len(every) * (part + 1) // parts]
    for pattern in chosen:
        survey.of_pieces(pattern)
    yield from survey.results()


def _search_rings(batch: Batch, number: int) -> Iterator[Find | Tally]:
    deck, survey, seen = batch.deck, Survey(batch), set[str]()
    if number < schedule.batch_count(deck):
        level, number_in_level = schedule.task(deck, number)
        for start, part in level.work_of(number_in_level):
            batch.check_cancelled()
            for pattern in ring_setup.cycles(deck, start, level.bits, part, level.parts):
                if pattern not in seen:
                    seen.add(pattern)
                    survey.of_a_ring(pattern, f"ring search, offsets {list(start.offsets)}")
    return survey.results()


class _Builder(Strategy):
    version = 2
    command = "bmn loops"
    options: ClassVar = {"strategy": "--from-known", "min_cards": "--store-all"}

    def batch_games(self, settings: Settings) -> int:
        return 1  # the hunt loop counts games, so each batch counts as one

    def checked(self, settings: Settings) -> Settings:
        deck = settings.parsed_deck
        if deck.size > MAX_CARDS or not 2 <= deck.courts[0] <= MAX_JACKS or deck.plain_cards < 4:
            raise BadInputError(
                f"cannot build cycles of the deck {deck}: it takes 2 to {MAX_JACKS} jacks, "
                f"4 plain cards or more, and at most {MAX_CARDS} cards"
            )
        return settings

    def total_games(self, settings: Settings) -> int:
        return template_batches(settings.parsed_deck) - settings.first_batch

    def prepare(self, settings: Settings, backend: str) -> None:
        tiny = Batch(Settings(deck="6:J2"), seed=0, index=0, first_game=0, games=1)
        survey, (pattern, *_) = Survey(tiny), _template(tiny, SMALL_HANDS[0]).patterns
        survey.of_pieces(pattern)
        survey.of_a_ring(pattern.text, "")

    def search(self, batch: Batch) -> Iterable[Find | Tally]:
        of_templates, of_rings = stages_done(batch.settings, batch.index)
        if stages_done(batch.settings, batch.index + 1)[0] > of_templates:
            return _combine_pieces(batch, of_templates)
        return _search_rings(batch, of_rings)


@register
class Loops(_Builder):
    """Builds cycles from nothing, with the pieces that ring search finds."""

    name = "loops"

    def checked(self, settings: Settings) -> Settings:
        return Strategy.checked(self, super().checked(settings))

    def total_games(self, settings: Settings) -> int:
        return super().total_games(settings) + schedule.batch_count(settings.parsed_deck)


@register
class LoopsFromKnown(_Builder):
    """Builds cycles from stored pieces, the pieces of stored cycles, and random edits of both.

    The seed picks the edits.
    """

    name = "loops-from-known"

    def checked(self, settings: Settings) -> Settings:
        read_known(settings.start, settings.parsed_deck)
        return super().checked(settings)
