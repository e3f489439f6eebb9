"""The strategy `breed`: a device grows islands, and the host rewinds their best survivors."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from ...engine import descent
from ...engine.errors import BadInputError
from ...engine.game import replay
from ...engine.notation import read_deal
from ...engine.runs import Find, Settings
from ...engine.tail import tail_of
from ..devices.choice import CPU
from ..screened import Screened, survivor_threshold
from ..strategies import register
from ..strategy import Batch, Bundle
from . import cpu, gpu
from .islands import Job, Survivors
from .layout import ISLAND_GAMES
from .origins import origins_for
from .plan import obstacle, plan_for
from .rewinding import Rewinder

# The longest games of a smaller deck may end before they are survivors, or have too wide a gap.
_LEAST_CARDS_THAT_PAY, _LEAST_DEALS_THAT_PAY = 28, 1 << 32
_SMALLEST_BATCH = 16 * ISLAND_GAMES  # fills the widest vector
_TESTED_GAMES, _ONE_TESTED_SURVIVOR_IN = 3 * ISLAND_GAMES // 2, 64  # the test batch of a GPU
_LONG_DEALS_IN_A_BUNDLE = 256  # if dealt at random; breeding finds some 15 times as many


@register
class Breed(Screened):
    """Climbs by swapping cards that a game has not seen for a long time. See `reference`."""

    name = "breed"
    version = 2
    usual_batch = 1 << 22
    one_survivor_in: ClassVar[int] = 1024

    def stand_in(self, settings: Settings, is_asked_for: bool) -> tuple[str, str] | None:
        deck = settings.parsed_deck
        if reason := obstacle(deck):
            return "climb" if settings.start else "rewind", reason
        is_small = deck.size < _LEAST_CARDS_THAT_PAY or deck.deals < _LEAST_DEALS_THAT_PAY
        if is_small and not (is_asked_for or settings.start):
            return "rewind", f"the deck {deck} is too small for breeding to pay"
        return None

    def checked(self, settings: Settings) -> Settings:
        if settings.start is None:
            return settings
        written = read_deal(settings.start, deck=settings.deck)
        start = written.position.led_by(written.first)
        if replay(start).cards is None:
            raise BadInputError("that deal never ends, so it has no length to improve on")
        return replace(settings, start=str(start))

    def batch_games(self, settings: Settings) -> int:
        return max(super().batch_games(settings), _SMALLEST_BATCH)

    def batches_in_a_bundle(self, settings: Settings, backend: str) -> int:
        wave = gpu.islands_in_a_wave(backend) * ISLAND_GAMES
        return max(wave // self.batch_games(settings), 1)

    def most_games_at_once(self, settings: Settings, cards: int) -> int:
        deck = settings.parsed_deck
        return min(_LONG_DEALS_IN_A_BUNDLE * tail_of(deck).games_for_one_of(cards), deck.deals)

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        if backend != CPU:
            threshold = tail_of(settings.parsed_deck).cards_of_one_in(_ONE_TESTED_SURVIVOR_IN)
            tested = replace(settings, survivor_cards=threshold)
            batch = Batch(tested, 0, 0, 0, _TESTED_GAMES, backend=backend)
            gpu.check_against_the_cpu(self.job_for(batch))

    def job_for(self, first: Batch, games: int | None = None) -> Job:
        """Makes a job of a batch, or of `games` games from it on, in batches of its size."""
        return Job(
            range(first.first_game, first.first_game + (games or first.games)),
            plan_for(first.deck, survivor_threshold(first, self.one_survivor_in)),
            origins_for(first.settings, first.seed),
            first.bar.cards,
            first.backend,
            first.check_cancelled,
        )

    def search(self, batch: Batch) -> Iterator[Find]:
        for _, finds in self.search_bundle(Bundle(batch, batch.games, batch.games)):
            yield from finds

    def search_bundle(self, bundle: Bundle) -> Iterator[tuple[Batch, Iterator[Find]]]:
        """Grows batches of one size together. A run's last may be short, with another plan."""
        grow = cpu.grow if bundle.first.backend == CPU else gpu.grow
        for alike in bundle.split(bundle.games // bundle.batch_games):
            job = self.job_for(alike.first, alike.games)
            hopefuls = Survivors.joined(grow(job)).hopefuls(job)
            yield from Rewinder(job, alike, hopefuls).finds_by_batch()

    def retrace(self, batch: Batch, find: Find) -> Iterable[Find]:
        """Grows only the find's island, and rewinds only the game that left it."""
        job = self.job_for(batch)
        survivors, island = Survivors.joined([]), descent.island_of(find.lineage)
        if island is not None and island in job.islands:
            games = range(island * ISLAND_GAMES, min((island + 1) * ISLAND_GAMES, job.games.stop))
            survivors = Survivors.joined(cpu.grow(job._replace(games=games)))
        return Rewinder(job, Bundle(batch, batch.games, batch.games), survivors).finds_like(find)
