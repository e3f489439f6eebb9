"""Resolves a run's settings once: chooses their strategy, checks them, and fills in the gaps.

The hunt loop and the back ends then work with a `Search`, and know no strategy by name.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from ..engine.card_games import WAR, card_game
from ..engine.notation import read_deal
from ..tracking.runs import AUTOMATIC, Find, Run, Settings
from ..wording.errors import BadInputError, whole_number
from .selection import Bar, Wanted
from .strategies import DEFAULT, DEFAULT_IN_WAR, strategy_named
from .strategy import MAX_GAMES, Batch, BatchResults, Bundle, Strategy

MAX_SURVIVOR_CARDS = 1_000_000

# The settings that a caller asks for. In a mapping, None means "not given". In a `Settings`, a
# field's default value means that, so only a mapping can ask for the default explicitly.
Asked: TypeAlias = Settings | Mapping[str, Any]


@dataclass(frozen=True)
class Search:
    """Pairs a run's settings with the strategy that they name."""

    settings: Settings
    strategy: Strategy

    @staticmethod
    def of(settings: Settings) -> Search:
        """Pairs settings with their strategy, unchecked, so they must come from `resolve`."""
        return Search(settings, strategy_named(settings.strategy))

    @cached_property
    def batch_games(self) -> int:
        return self.strategy.batch_games(self.settings)

    def batch_at(self, seed: int, index: int, games: int | None = None) -> Batch:
        """Returns batch number `index` of a run, cut short to at most `games` games."""
        size = self.batch_games
        if index * size > MAX_GAMES:
            raise BadInputError(f"batch {index} is past the last game that a run can have")
        games = size if games is None else min(size, games)
        bar = Bar(Wanted(all_from=self.settings.min_cards))
        return Batch(self.settings, seed, index, index * size, games, bar=bar)

    def bundle_at(
        self, seed: int, index: int, games: int, wanted: Wanted, **circumstances: Any
    ) -> Bundle:
        """Returns a bundle of `games` games from batch `index` on, whose bar starts at the least
        length that is `wanted`. `circumstances` sets further fields of `Batch`, such as `backend`.
        """
        first = replace(self.batch_at(seed, index, games), bar=Bar(wanted), **circumstances)
        return Bundle(first, games, self.batch_games)

    def play(self, bundle: Bundle) -> BatchResults:
        """Plays a bundle, and returns the results of those of its batches that have any."""
        bundle.first.check_cancelled()
        gathered = (
            (batch.index, self.strategy.gathered(results, batch))
            for batch, results in self.strategy.search_bundle(bundle)
        )
        return {index: result for index, result in gathered if any(result)}

    def finds(self, bundle: Bundle) -> list[Find]:
        return [find for result in self.play(bundle).values() for find in result.finds]


def _as_settings(asked: Asked) -> Settings:
    """Turns a mapping into `Settings`. If it names a deal to `start` from but no deck, that deal's
    deck is used."""
    if isinstance(asked, Settings):
        return asked
    given = _given(asked)
    if "start" in given and "deck" not in given:
        given["deck"] = read_deal(given["start"]).position.deck.name
    return Settings(**given)


def _given(asked: Asked) -> dict[str, Any]:
    if isinstance(asked, Settings):
        return dict(asdict(asked).items() - asdict(Settings()).items())
    return {name: value for name, value in asked.items() if value is not None}


def _chosen(settings: Settings, tell: Callable[[str], None]) -> Strategy:
    is_asked_for = settings.strategy != AUTOMATIC
    default = DEFAULT_IN_WAR if card_game(settings.deck) is WAR else DEFAULT
    strategy = strategy_named(settings.strategy if is_asked_for else default)
    if card_game(settings.deck) is strategy.card_game and (
        stand_in := strategy.stand_in(settings, is_asked_for)
    ):
        name, reason = stand_in
        tell(f"Using {name}, since {reason}.")
        return strategy_named(name)
    return strategy


def resolve(asked: Asked, tell: Callable[[str], None] = lambda _: None) -> Search:
    """Checks the settings that were `asked` for, and returns them with their strategy. Defaults are
    written in, so that the run can be repeated anywhere. `tell` shows the user any change of
    strategy."""
    settings = _as_settings(asked)
    strategy = _chosen(settings, tell)
    if card_game(settings.deck) is not strategy.card_game:
        raise BadInputError(
            f"strategy {strategy.name} is not for the deck {settings.deck}: War has `bmn war hunt`"
        )
    if settings.version not in (None, strategy.version):
        raise BadInputError(f"strategy {strategy.name} has no version {settings.version} any more")
    deck, is_new = strategy.checked_deck(settings.deck), settings.version is None
    min_cards, threshold = settings.min_cards, settings.survivor_cards
    if threshold is not None and not strategy.screens:
        raise BadInputError(f"strategy {strategy.name} screens nothing: leave out --survivor-cards")
    settings = replace(
        strategy.checked(settings),
        strategy=strategy.name,
        deck=deck,
        version=strategy.version,
        min_cards=None if min_cards is None else max(whole_number("min_cards", min_cards, 0), 1),
        first_batch=whole_number("first_batch", settings.first_batch, 0),
        survivor_cards=threshold
        and whole_number("survivor_cards", threshold, 0, MAX_SURVIVOR_CARDS),
    )
    search = Search(strategy.fitted(settings) if is_new else settings, strategy)
    search.batch_at(0, settings.first_batch)  # refuses a first batch that is out of range
    return search


def resolve_again(run: Run, asked: Asked, seed: int | None) -> Search:
    """Resolves a stored run's settings for the present version of its strategy, to resume it.

    It raises if the settings `asked` for, or `seed`, differ from the run's.
    """
    search = resolve(replace(run.settings, version=strategy_named(run.settings.strategy).version))
    given = sorted(_given(asked).items())
    changed = [name for name, value in given if _changes(search.settings, name, value)]
    if seed not in (None, run.seed):
        changed.append("seed")
    if changed:
        option = search.strategy.options.get(changed[0], "--" + changed[0].replace("_", "-"))
        raise BadInputError(
            f"run {run.run} was not started with this {option}, "
            "and a resumed run keeps its settings"
        )
    return search


def _changes(settings: Settings, name: str, value: Any) -> bool:
    """Tells whether giving the setting `name` this `value` would change `settings`. Another
    spelling of its present value is no change, and an invalid value counts as one."""
    try:
        return resolve(replace(settings, **{name: value})).settings != settings
    except BadInputError:
        return True
