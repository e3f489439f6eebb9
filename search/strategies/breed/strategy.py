"""The strategy `breed`: grows trees of games from roots, and rewinds each survivor's family."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ....engine import descent
from ....engine.arrays import to_position
from ....engine.card_games import BEGGAR_MY_NEIGHBOUR, card_game
from ....engine.cards import Deck, Position
from ....engine.errors import BadInputError
from ....engine.game import MAX_TRICKS, replay
from ....engine.kernels.backward import Workspace, new_workspace
from ....engine.notation import read_deal
from ....engine.runs import Find, Settings, Step
from ...devices.cpu import breeding_kernel
from ...kernels import breed_games, breed_portable, climbing
from ...kernels.breed_games import Plan
from ...strategy import Batch, register
from ..screened import ONLY_THE_BEST, Screened, notable_rows, survivor_threshold
from ..tail import tail_of
from .forest import Forest, Survivors, in_slices
from .plan import lower_rank, plan_for
from .roots import Roots, RootsFromAGame

_BEST_FEW = 12  # of a slice of survivors, among which its longest family is looked for


@register
class Breed(Screened):
    """Hill-climbing by swaps that a game has not seen for a long time. See `reference`."""

    name = "breed"
    usual_batch = 1 << 22
    one_survivor_in = 512

    @staticmethod
    def obstacle(settings: Settings) -> str | None:
        """Why it cannot serve a deck of its own game."""
        if card_game(settings.deck) is not BEGGAR_MY_NEIGHBOUR or lower_rank(settings.parsed_deck):
            return None
        return f"the deck {settings.parsed_deck} has no neighbouring ranks to swap"

    def checked(self, settings: Settings) -> Settings:
        if obstacle := self.obstacle(settings):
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
        deck, forest, cycles = batch.deck, self._forest(batch), set[int]()
        min_cards = batch.settings.min_cards or ONLY_THE_BEST
        work = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH)
        for survivors in in_slices(chain([forest.as_survivor(roots[0])], forest.survivors(roots))):
            batch.check_cancelled()
            hopefuls = _hopefuls(survivors, work, min_cards - _most_cards_played(deck, forest.plan))
            deals, splits = hopefuls.births.cards.copy(), hopefuls.births.splits
            outcomes = climbing.climb_families(work, deals, splits, min_cards, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, min_cards, cycles):
                born, lineage = _descent(forest, hopefuls, row)
                deal = born if cards is None else to_position(deals[row])
                rewinding = (Step(str(born), "rewind"),) if deal != born else ()
                yield Find(str(deal), cards, lineage + rewinding)


def _most_cards_played(deck: Deck, plan: Plan) -> int:
    """From birth to survival, which kernels count in tricks: a generous estimate, not a bound."""
    tricks = plan.epochs_to_survive * plan.epoch // plan.pace
    return tail_of(deck).cards_in(tricks + tricks // 8)


def _hopefuls(survivors: Survivors, work: Workspace, cards_wanted: int) -> Survivors:
    """Those whose families may have the cards wanted outside of what was played, and the best few.

    Playing back over the known middle of every survivor would take four times as long.
    """
    around = climbing.cards_around(work, survivors.births, survivors.ends, MAX_TRICKS)
    best_few = np.sort(around[around != climbing.ENDLESS])[-_BEST_FEW:]
    return survivors.rows(np.flatnonzero(around >= best_few.min(initial=cards_wanted)))


def _descent(forest: Forest, survivors: Survivors, row: int) -> tuple[Position, tuple[Step, ...]]:
    """The position in which a survivor was born, and the steps that lead there."""
    number, plan = int(survivors.roots[row]), forest.plan
    lineage, origin, tricks = forest.roots.origin(number)
    (root,), _ = breed_games.pack_roots(*forest.roots.numbered(range(number, number + 1)), plan)
    swaps = descent.as_swaps(breed_portable.follow(root, survivors.games[row], plan), tricks)
    if not swaps:
        return origin, lineage
    return survivors.births.at(row), (*lineage, Step(str(origin), descent.written(swaps)))
