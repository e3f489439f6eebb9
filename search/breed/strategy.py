"""The strategy `breed`: grows trees of games from roots, and rewinds each survivor's family."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...engine import descent
from ...engine.arrays import to_position
from ...engine.cards import Deck, Position
from ...engine.errors import BadInputError
from ...engine.game import MAX_TRICKS, replay
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.jit import Bytes
from ...engine.notation import read_deal
from ...engine.records import Find, Settings, Step
from ..backends.processors import breeding_kernel
from ..kernels import breed_games, breed_portable, climbing
from ..kernels.breed_games import Plan
from ..odds import ways_in
from ..screened import NO_FLOOR, Screened, notable_rows, survivor_threshold
from ..strategy import Batch, register
from .forest import Forest, in_slices
from .plan import lower_rank, plan_for
from .roots import Positions, Roots, RootsFromAGame


@register
class Breed(Screened):
    """Hill-climbing by swaps that a game has not seen for a long time. See `reference`."""

    name = "breed"
    usual_batch = 1 << 22
    one_survivor_in = 2048

    @staticmethod
    def obstacle(deck: Deck) -> str | None:
        """Why it cannot serve a deck."""
        return None if lower_rank(deck) else f"the deck {deck} has no neighbouring ranks to swap"

    def checked(self, settings: Settings) -> Settings:
        if obstacle := self.obstacle(settings.parsed_deck):
            raise BadInputError(obstacle)
        if settings.start is None:
            return settings
        written = read_deal(settings.start, deck=settings.deck)
        start = written.position.led_by(written.first)
        if replay(start).cards is None:
            raise BadInputError("that deal never ends, so it has no length to improve on")
        return replace(settings, start=str(start))

    def kernel(self, settings: Settings) -> str:
        return breeding_kernel(settings.parsed_deck)

    def gain(self, settings: Settings, cards: int) -> float | None:
        """The factor and the inherited past are fitted to runs: see docs/hunting.md."""
        plan = self._plan(Batch(settings, 0, 0, 0, self.batch_games(settings)))
        cards_to_survive = (plan.epochs_to_survive - 0.5) * plan.epoch / plan.pace * 7.15
        return 2.9 * ways_in(cards, cards_to_survive + 280)

    def warm_up_on(self, settings: Settings, backend: str) -> None:
        super().warm_up_on(settings, backend)
        self._forest(Batch(settings, 0, 0, 0, self.usual_batch, backend=backend)).warm_up()

    def search(self, batch: Batch) -> Iterator[Find]:
        return self._grown(batch, range(batch.first_game, batch.first_game + batch.games))

    def retrace(self, batch: Batch, start: str) -> Iterator[Find]:
        """Grows only the tree of that root."""
        roots = self._forest(batch).roots.numbers_of(start)
        return self._grown(batch, roots) if roots else iter(())

    def _plan(self, batch: Batch) -> Plan:
        threshold = survivor_threshold(batch, self.one_survivor_in)
        return plan_for(batch.deck, lower_rank(batch.deck) or 0, threshold)

    def _forest(self, batch: Batch) -> Forest:
        plan = self._plan(batch)
        return Forest((RootsFromAGame if batch.settings.start else Roots)(batch, plan.lower), plan)

    def _grown(self, batch: Batch, roots: range) -> Iterator[Find]:
        """The first root is always rewound, so that the shortest batch has a best game."""
        deck, floor, forest = batch.deck, batch.settings.min_cards or NO_FLOOR, self._forest(batch)
        work, cycles = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH), set[int]()
        everyone = chain([forest.as_survivor(roots[0])], forest.survivors(roots))
        for survivors in in_slices(everyone):
            batch.check_cancelled()
            deals = survivors.cards.copy()
            outcomes = climbing.climb_families(work, deals, survivors.splits, floor, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, floor, cycles):
                born, lineage = _descent(forest, int(survivors.roots[row]), survivors.games[row])
                deal = born if cards is None else to_position(deals[row])
                rewinding = (Step(str(born), "rewind"),) if deal != born else ()
                yield Find(str(deal), cards, lineage + rewinding)


def _descent(forest: Forest, number: int, survivor: Bytes) -> tuple[Position, tuple[Step, ...]]:
    """The position in which a survivor was born, and the steps that lead there."""
    plan, (lineage, origin, tricks) = forest.plan, forest.roots.origin(number)
    (root,), _ = breed_games.pack_roots(*forest.roots.numbered(range(number, number + 1)), plan)
    game, rows = breed_portable.follow(root, survivor, plan)
    if not (swaps := descent.as_swaps(rows.tolist(), tricks)):
        return origin, lineage
    born = Positions(*breed_games.unpack_all(game[None], plan.lower, forest.batch.deck.size))
    return born.at(0), (*lineage, Step(str(origin), descent.written(swaps)))
