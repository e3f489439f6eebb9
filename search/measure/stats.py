"""Gathers statistics of independent, uniformly shuffled deals. No hunted game enters them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from ...engine.arrays import to_array, to_hands
from ...engine.cards import Deck
from ...engine.game import MAX_TRICKS, Game, chosen_seed
from ...engine.kernels.chance import shuffled_deals
from ...engine.kernels.floyd import FINISHED, INFINITE, UNDECIDED
from ...engine.kernels.forward import TABLES, play_all
from ...engine.kernels.jit import Bytes
from ...engine.kernels.tokens import new_tables
from ...engine.rules import USUAL, Rules
from ...engine.variants import replay_under
from ...version import VERSION
from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from ...wording.shell import command_line
from ..samples import Estimate, Histogram, flattened, share_of, tallied
from ..strategy import MAX_GAMES, dealable
from .variant_play import play_all_under
from .win_rates import WinRate, tally_hands, win_rates


@dataclass(frozen=True)
class Stats:
    """Statistics of random deals. The lengths and the shares of wins are of finished games only.

    The other games are counted in `infinite` and `undecided`.
    """

    deck: str
    seed: int
    games: int
    infinite: int
    undecided: int
    wins: tuple[int, ...]  # of each seat
    cards: Histogram
    tricks: Histogram
    longest: Game | None  # by cards; of several, the first that was dealt
    rules: Rules
    win_rates: list[WinRate] = field(repr=False)
    version: str = VERSION

    @property
    def command(self) -> str:
        """Returns the command that gives this sample again, on any number of threads."""
        sample = ("--games", self.games, "--deck", self.deck, "--seed", self.seed)
        return command_line("bmn", "stats", *sample, *self.rules.options)

    def histogram(self, by: str) -> Histogram:
        if by not in ("cards", "tricks"):
            raise BadInputError(f"a histogram goes by cards or tricks, not {quoted(by)}")
        return self.cards if by == "cards" else self.tricks

    @property
    def first_player_wins(self) -> Estimate:
        return share_of(self.wins[0], self.cards.games)

    @property
    def estimates(self) -> dict[str, Estimate]:
        seats = {
            f"seat_{seat}_wins": share_of(wins, self.cards.games)
            for seat, wins in enumerate(self.wins, 1)
        }
        return {
            **self.cards.estimates("cards"),
            **self.tricks.estimates("tricks"),
            **seats,
            "infinite_share": share_of(self.infinite, self.games),
            **self.cards.tail_estimates,
        }

    def as_dict(self, bins: int | None = None, bin_width: int | None = None) -> dict[str, Any]:
        names = ("games", "deck", "seed", "version", "command", "infinite", "undecided", "wins")
        row = {name: getattr(self, name) for name in names} | self.rules.as_dict()
        row["first_player_wins"], row["first_player_wins_error"] = self.first_player_wins
        row["win_rates"] = [rate._asdict() for rate in self.win_rates]
        row |= flattened(self.estimates, self.cards, "cards")
        row["bin_width"], row["histogram"] = self.cards.binned(bins, bin_width)
        row["longest_tricks"] = max(self.tricks.counts, default=None)
        row["tricks_bin_width"], row["tricks_histogram"] = self.tricks.binned(bins, bin_width)
        row["longest_deal"] = self.longest and self.longest.deal
        return row | {"longest": self.longest and self.longest.as_dict()}


class _Longest:
    """Keeps the longest finished game so far, in whatever order the threads offer theirs."""

    def __init__(self) -> None:
        self.deal: Bytes | None = None
        self._rank, self._lock = (0, 0), Lock()

    def offer(self, cards: int, number: int, deal: Bytes) -> None:
        with self._lock:
            if cards and (cards, -number) > self._rank:
                self._rank, self.deal = (cards, -number), deal


def stats(
    games: int = 1_000_000,
    deck: Deck | str = "standard",
    *,
    rules: Rules | None = None,
    seed: int | None = None,
    threads: int | None = None,
    advance: Callable[[int], object] | None = None,
) -> Stats:
    """Shuffles and plays `games` deals, and returns their statistics.

    A seed gives the same result on any number of threads. To report progress, `advance` is called
    after each batch with the number of games in it.
    """
    games, rules = whole_number("games", games, 1, MAX_GAMES), Rules.given(rules)
    deck = dealable(deck, evenly=rules == USUAL)
    seed, sizes = chosen_seed(seed), rules.hand_sizes(deck.size)
    size, ordered = max(2**27 // deck.size**2, 1), to_array(deck.cards)
    longest = _Longest()

    def play(first: int) -> list[Counter[Any]]:
        deals = shuffled_deals(ordered, seed, first, min(size, games - first))
        if rules == USUAL:
            outcomes = play_all(new_tables(TABLES, deck.court_cards), deals, sizes[0], MAX_TRICKS)
        else:
            outcomes = play_all_under(rules, deals, sizes, MAX_TRICKS)
        status, winners, cards, tricks = outcomes.T[:4]
        is_finished = status == FINISHED
        row = int((cards * is_finished).argmax())
        longest.offer(int(cards[row] * is_finished[row]), first + row, deals[row].copy())
        counted = (status, *(column[is_finished] for column in (winners, cards, tricks)))
        return [*map(Histogram.tally, counted), tally_hands(deals, sizes, winners)]

    statuses, winners, cards, tricks, hands = tallied(play, range(0, games, size), threads, advance)
    return Stats(
        deck.name,
        seed,
        games,
        statuses[INFINITE],
        statuses[UNDECIDED],
        tuple(winners[seat + 1] for seat in range(rules.players)),
        Histogram(cards),
        Histogram(tricks),
        None if longest.deal is None else replay_under(rules, to_hands(longest.deal, sizes)),
        rules,
        win_rates(hands),
    )
