"""Defines one object for each game that bmn plays: Beggar-My-Neighbour and War.

Both share the hunt loop, the database and the lists, where only the name of a deck tells them
apart. `card_game(deck)` returns the object for a deck's game. Most of what differs between the two
is a method or attribute of that object, so that the shared code seldom has to branch on the game.
"""

import json
from abc import ABC, abstractmethod
from typing import ClassVar

from ..wording.amounts import plural
from ..wording.errors import BadInputError
from ..wording.shell import command_line
from . import cycles
from .cards import WAR_PREFIX, Deck
from .game import Game, replay, short_id
from .notation import read_deal
from .war import game as war
from .war import notation as war_notation
from .war.rules import NAMED_RULES, Rules, variant, variant_name


class CardGame(ABC):
    command: ClassVar[str]  # the words before its subcommands
    length_column: ClassVar[str]  # the field of `Game` that a hunt maximises
    game_columns: ClassVar[tuple[str, ...]]  # the figures in a table of games
    cycle_columns: ClassVar[tuple[str, ...]]  # the figures in a table of cycles
    has_rare_cycles: ClassVar[bool]  # if so, each gets an alert, and its deals are counted

    @abstractmethod
    def deck_name(self, deck: Deck | str) -> str:
        """Returns the one spelling of the deck that the database uses."""

    @abstractmethod
    def replay(self, deal: str, deck: str) -> Game:
        """Plays a deal on the reference rules, with hand 1 leading. The result's `deal` is spelt as
        the database stores it."""

    @abstractmethod
    def shape_of(self, game: Game) -> str:
        """Returns the id of the shape of a game's cycle (see `cycles.shape_of`). In War, each cycle
        has a shape of its own."""

    @abstractmethod
    def reach_of(self, game: Game) -> cycles.Reach:
        """Counts the deals that run into a game's cycle, and gives one of them, if any, as an
        example. Both are None if there are too many to count, and always in War."""

    @abstractmethod
    def span(self, cards: int | None, tricks: int | None) -> str:
        """Puts a length into words, such as "12 moves"."""

    @abstractmethod
    def play_command(self, game: Game) -> str:
        """Returns a shell command that replays a game."""

    @abstractmethod
    def line_to_import(self, game: Game) -> str:
        """Writes a game in a form that `bmn import` reads."""


class BeggarMyNeighbour(CardGame):
    command = "bmn"
    length_column = "cards"
    game_columns = ("cards", "tricks")
    cycle_columns = ("cards", "tricks", "deals")
    has_rare_cycles = True

    def deck_name(self, deck: Deck | str) -> str:
        return Deck.parse(deck).name

    def replay(self, deal: str, deck: str) -> Game:
        return replay(read_deal(deal).position)

    def shape_of(self, game: Game) -> str:
        return cycles.shape_of(game)

    def reach_of(self, game: Game) -> cycles.Reach:
        return cycles.reach_of(game)

    def span(self, cards: int | None, tricks: int | None) -> str:
        return f"{plural(cards, 'card')} and {plural(tricks, 'trick')}"

    def play_command(self, game: Game) -> str:
        return command_line("bmn", "play", game.deal)

    def line_to_import(self, game: Game) -> str:
        figures = f"{game.cards} cards {game.tricks} tricks" if game.cards else game.status
        return f"{game.deal}  # {figures}"


class War(CardGame):
    """War. A deck's name includes the rules, as in `war:10:winner`. A `Game` counts its moves
    (piles won) as tricks."""

    command = "bmn war"
    length_column = "tricks"
    game_columns = ("moves",)
    cycle_columns = ("period",)
    has_rare_cycles = False

    def deck_name(self, deck: Deck | str) -> str:
        return variant_name(*variant(str(deck)))

    def read(self, deal: war_notation.WrittenDeal, deck: str) -> tuple[war_notation.Deal, Rules]:
        """Reads a deal, and returns it without its suits, along with the rules that the name `deck`
        includes. Raises `BadInputError` if the cards do not make that deck."""
        (pack, rules), written = variant(deck), war_notation.read_deal(deal)
        if sorted(written.left + written.right) != pack.ranks:
            raise BadInputError(f"the cards do not make the deck of {deck}")
        return war_notation.dealt(written.left + written.right, pack, len(written.left)), rules

    def replay(self, deal: str, deck: str) -> Game:
        return war.replay(*self.read(deal, deck))

    def shape_of(self, game: Game) -> str:
        return short_id("s", game.cycle)

    def reach_of(self, game: Game) -> cycles.Reach:
        return cycles.Reach(None, None)

    def span(self, cards: int | None, tricks: int | None) -> str:
        return plural(tricks, "move")

    def play_command(self, game: Game) -> str:
        name = game.deck.rpartition(":")[2]
        rules = ["--rules", name] if name in NAMED_RULES else variant(game.deck)[1].options
        return command_line("bmn", "war", "play", game.deal, *rules)

    def line_to_import(self, game: Game) -> str:
        return json.dumps(game.as_dict())


BEGGAR_MY_NEIGHBOUR, WAR = BeggarMyNeighbour(), War()


def card_game(deck: object) -> CardGame:
    """Returns the game that a deck's name belongs to. The name need not be a valid one."""
    return WAR if str(deck).lstrip().lower().startswith(WAR_PREFIX) else BEGGAR_MY_NEIGHBOUR


def deck_name(deck: Deck | str) -> str:
    return card_game(deck).deck_name(deck)


def replay_stored(deal: str, deck: object) -> Game:
    return card_game(deck).replay(deal, str(deck))


def length_of(game: Game) -> str:
    return card_game(game.deck).span(game.cards, game.tricks)


def outcome(game: Game) -> str:
    if game.status == "undecided":
        return "undecided: it neither ended nor was seen to repeat within the limit"
    if game.status == "finished":
        result = f"player {game.winner} wins" if game.winner else "a draw"
        return f"{result} after {length_of(game)}"
    lead_in = card_game(game.deck).span(game.lead_in_cards, game.lead_in_tricks)
    period = card_game(game.deck).span(game.period_cards, game.period_tricks)
    swap = " (the hands swap seats halfway)" if game.swaps_seats else ""
    return f"infinite: after {lead_in}, it repeats every {period}{swap}"
