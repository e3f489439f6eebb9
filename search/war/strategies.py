"""These strategies hunt long and endless games of War. `Settings.deck` names deck and rules."""

from collections.abc import Iterator
from itertools import chain, takewhile
from typing import ClassVar

import numpy as np

from ...engine.card_games import WAR
from ...engine.kernels.floyd import FINISHED, INFINITE, UNDECIDED
from ...engine.kernels.jit import Integers
from ...engine.war.game import war_family_id
from ...engine.war.notation import dealt
from ...engine.war.rules import Pack, Rules, variant, variant_name
from ...tracking.runs import Find, Settings, Step
from ...wording.errors import BadInputError
from ..strategies import register
from ..strategy import Batch, Strategy, Tally
from . import kernels
from .moves import Ranks
from .players import MOVES, PERIOD, STATUS, games_in_a_batch, new_player

MAX_HUNTED_CARDS = 64


class WarStrategy(Strategy):
    command = "bmn war hunt"
    options: ClassVar = {"min_cards": "--min-moves"}
    plays_war = True

    def checked(self, settings: Settings) -> Settings:
        if variant(settings.deck)[0].size > MAX_HUNTED_CARDS:
            raise BadInputError(f"a hunt in War takes at most {MAX_HUNTED_CARDS} cards")
        return super().checked(settings)

    def batch_games(self, settings: Settings) -> int:
        return games_in_a_batch(*variant(settings.deck))

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        player = new_player(*variant(settings.deck))
        kernels.play_to_the_last_move(player, player.pack.copy(), 1)

    def family_of(self, settings: Settings, deal: str) -> str:
        hands, rules = WAR.read(deal, settings.deck)
        ranks = np.array(hands.left + hands.right, np.int16)
        split = kernels.play_to_the_last_move(new_player(hands.pack, rules), ranks, len(hands.left))
        return war_family_id(settings.deck, ranks[:split].tolist(), ranks[split:].tolist())

    def _finds(
        self, batch: Batch, deals: Ranks, outcomes: Integers, parents: Integers
    ) -> Iterator[Find | Tally]:
        """Yields the batch's count of endless and undecided games, then the games that reach the
        bar, longest first, and last the endless game with the longest period, if there is one.

        `parents` gives the row of `deals` from which each deal was made by a swap, or -1.
        """
        pack, status = variant(batch.settings.deck)[0], outcomes[:, STATUS]
        infinite, undecided = (int((status == kind).sum()) for kind in (INFINITE, UNDECIDED))
        yield Tally({"infinite": infinite, "undecided": undecided})
        moves = np.where(status == FINISHED, outcomes[:, MOVES], 0)
        longest_first = np.argsort(-moves, kind="stable").tolist()
        rows = takewhile(lambda row: moves[row] >= batch.bar.cards, longest_first)
        endless = [int(outcomes[:, PERIOD].argmax())] if infinite else []
        for row in chain(rows, endless):
            line = [row]
            while parents[line[0]] >= 0:
                line.insert(0, parents[line[0]])
            *ancestors, deal = (str(dealt(deals[step].tolist(), pack)) for step in line)
            lineage = tuple(Step(parent, "swap") for parent in ancestors)
            yield Find(deal, int(moves[row]) or None, lineage, int(outcomes[row, PERIOD]) or None)


@register
class WarRandom(WarStrategy):
    name = "war-random"

    def search(self, batch: Batch) -> Iterator[Find | Tally]:
        player = new_player(*variant(batch.settings.deck))
        deals, outcomes = kernels.play_random(player, batch.seed, batch.first_game, batch.games)
        return self._finds(batch, deals, outcomes, np.full(batch.games, -1))


@register
class WarClimb(WarStrategy):
    """Swaps two cards of its best deal, and keeps the swap if the game gets longer. It starts again
    from a random deal when that stops helping."""

    name = "war-climb"

    def search(self, batch: Batch) -> Iterator[Find | Tally]:
        player = new_player(*variant(batch.settings.deck))
        return self._finds(batch, *kernels.climb(player, batch.key, batch.games))


def hunt_settings(
    deck: str | int,
    rules: Rules,
    strategy: str = "breed",
    min_moves: int | None = None,
    *,
    suits: int | None = None,
) -> Settings:
    """Returns the settings with which `bmn.hunt` runs a hunt in War."""
    rules.require_fixed_order("a hunt")
    return Settings(f"war-{strategy}", variant_name(Pack.parse(deck, suits), rules), min_moves)
