"""The strategy `breed`: a CPU or GPU breeds islands, and their best survivors are rewound."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from ...engine.game import replay
from ...engine.notation import read_deal
from ...engine.tail import tail_of
from ...tracking import lineage
from ...tracking.runs import Find, Settings
from ...wording.errors import BadInputError
from ..devices.choice import CPU
from ..screened import Screened, survivor_threshold
from ..strategies import register
from ..strategy import Batch, Bundle
from . import cpu, gpu
from .islands import IslandWork, Survivors
from .layout import ISLAND_GAMES
from .origins import origins_for
from .plan import obstacle, plan_for
from .rewinding import Rewinder

# The longest games of a smaller deck may end before they are survivors, or have too wide a gap.
_LEAST_CARDS_THAT_PAY, _LEAST_DEALS_THAT_PAY = 28, 1 << 32
_SMALLEST_BATCH = 16 * ISLAND_GAMES  # fills the widest vector
_TESTED_GAMES, _ONE_TESTED_SURVIVOR_IN = 3 * ISLAND_GAMES // 2, 64  # the test batch of a GPU
_LONG_DEALS_IN_A_BUNDLE = 256  # expected of random deals; breeding finds some 15 times as many


@register
class Breed(Screened):
    """Breeds games by swapping two cards, say a king and an ace, that have long played alike."""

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
        group = gpu.most_islands_at_once(backend) * ISLAND_GAMES
        return max(group // self.batch_games(settings), 1)

    def most_games_at_once(self, settings: Settings, cards: int) -> int:
        deck = settings.parsed_deck
        return min(_LONG_DEALS_IN_A_BUNDLE * tail_of(deck).games_for_one_of(cards), deck.deals)

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        if backend != CPU:
            threshold = tail_of(settings.parsed_deck).cards_of_one_in(_ONE_TESTED_SURVIVOR_IN)
            tested = replace(settings, survivor_cards=threshold)
            batch = Batch(tested, 0, 0, 0, _TESTED_GAMES, backend=backend)
            gpu.check_against_the_cpu(self.work_for(batch))

    def work_for(self, first: Batch, games: int | None = None) -> IslandWork:
        """Returns the work of breeding the batch `first`, or `games` games from its start on."""
        return IslandWork(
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
        """Breeds the batches of a bundle together, and yields each batch that has finds, with them.

        A run's last batch may be shorter, and the length that makes a game a survivor can depend on
        the batch's size. Such a batch is therefore bred on its own.
        """
        grow = cpu.grow if bundle.first.backend == CPU else gpu.grow
        for alike in bundle.split(bundle.games // bundle.batch_games):
            work = self.work_for(alike.first, alike.games)
            candidates = Survivors.joined(grow(work)).candidates(work)
            yield from Rewinder(work, alike, candidates).finds_by_batch()

    def retrace(self, batch: Batch, find: Find) -> Iterable[Find]:
        """Finds `find` again for `verify`, without playing the whole batch. It breeds only the
        find's island, and rewinds only its game. It yields nothing if the find did not come from
        there."""
        work = self.work_for(batch)
        survivors, island = Survivors.joined([]), lineage.island_of(find.lineage)
        if island is not None and island in work.islands:
            games = range(island * ISLAND_GAMES, min((island + 1) * ISLAND_GAMES, work.games.stop))
            survivors = Survivors.joined(cpu.grow(work._replace(games=games)))
        return Rewinder(work, Bundle(batch, batch.games, batch.games), survivors).finds_like(find)
