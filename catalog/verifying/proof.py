"""Writes a proof of one game's result, for somebody who does not have bmn.

The whole text is a Python program: its comments state the claim, and its code replays the deal.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from ...engine.card_games import WAR, card_game, outcome
from ...engine.cards import Position
from ...engine.game import Game, replay
from ...engine.war.rules import variant
from ...version import VERSION
from ...wording.errors import WorkError
from ...wording.quoting import printable
from ..lookup import NotStoredError, Provenance, show
from ..single_games import AnyDeal, written_deal
from ..store.database import Catalog
from . import war_replay

_CONVENTION = """\
Hands are written top card first, "-" for a plain card. Player 1 leads.
J, Q, K and A demand 1, 2, 3 and 4 cards. The pile goes under the winner's hand
in the order in which it was laid, and the winner leads next. The game ends when
a player must lay a card and has none, or when a trick leaves a player with none.
"Cards" counts the cards laid, and "tricks" the piles won, the last one included.
A game is infinite when the same hands return to the same seats and leader."""

_REPLAY = """\
def replay(*written):
    hands, player, cards, tricks, seen = [list(hand) for hand in written], 0, 0, 0, {}
    while all(hands):
        table = str(hands), player
        if table in seen:
            lead_in = seen[table]
            return "infinite", *lead_in, cards - lead_in[0], tricks - lead_in[1]
        seen[table], pile, due = (cards, tricks), [], 0
        while hands[player]:
            pile.append(hands[player].pop(0))
            if pile[-1] != "-" or due == 0:
                player, due = 1 - player, "-JQKA".index(pile[-1])
            elif due == 1:
                break
            else:
                due -= 1
        player = 1 - player
        hands[player] += pile
        cards, tricks = cards + len(pile), tricks + 1
    return "finished", player + 1, cards, tricks"""

_FIGURES = {
    "finished": ("winner", "cards", "tricks"),
    "infinite": ("lead_in_cards", "lead_in_tricks", "period_cards", "period_tricks"),
}


@dataclass(frozen=True)
class Proof:
    """A game's proof. `game` is a fresh replay with player 1 leading. `provenance` says who found
    it and how, and is None if the deal is not stored."""

    game: Game
    provenance: Provenance | None

    title: ClassVar[str] = "Beggar-My-Neighbour"
    texts: ClassVar[tuple[str, ...]] = ("beggarmypython", "script", "text")  # keys of `as_dict`

    @property
    def text(self) -> str:
        comments = [
            f"A game of {self.title}. To check it, run this text with Python 3.8 or later.",
            "",
            *(f"{name + ':':11}{value}" for name, value in self._facts().items() if value),
            "",
            *self.convention.splitlines(),
        ]
        return (
            "\n".join(f"# {printable(line)}".rstrip() for line in comments) + f"\n\n{self.script}"
        )

    @property
    def convention(self) -> str:
        return (
            f"{_CONVENTION}\n\n"
            "In a clone of https://github.com/matthewmayer/beggarmypython, this gives\n"
            f"{self._their_answer()}:\n"
            f'    python -c "{self.beggarmypython}"'
        )

    @property
    def beggarmypython(self) -> str:
        return f"import beggarmypython as b; b.play({tuple(Position.split(self.game.deal))})"

    @property
    def script(self) -> str:
        hands = tuple(Position.split(self.game.deal))
        return self._script(_REPLAY, hands, _FIGURES[self.game.status])

    def _script(self, replay: str, hands: tuple[object, ...], names: tuple[str, ...]) -> str:
        game = self.game
        claim = (game.status, *(getattr(game, name) for name in names))
        return (
            f"{replay}\n\n\n"
            f"result = replay{hands}\n"
            f"print(dict(zip({('status', *names)}, result)))\n"
            f"assert result == {claim}, 'the claim is wrong'\n"
            "print('The claim holds.')"
        )

    def _facts(self) -> dict[str, object]:
        game, found = self.game, self.provenance
        hands = game.deal.split("/")
        facts: dict[str, object] = {
            "Deal": game.deal,
            "Player 1": hands[0],
            "Player 2": hands[1],
            "Deck": game.deck + ("" if game.even else " (uneven hands: a position, not a deal)"),
            "Result": outcome(game),
            "Family": game.family,
            "Cycle": game.cycle,
        }
        if not found:
            return facts | {"Finder": "not known: the deal is not in this database"}
        find, run = found.find, found.run
        facts |= {"Finder": find.finder or "not named", "Date": find.found_at}
        if not run:
            return facts | {"Source": find.source}
        strategy = f"{run.settings.strategy} version {run.settings.version}"
        return facts | {
            "Found by": f"bmn {run.bmn_version}, {strategy}, seed {run.seed}, batch {find.batch}",
            "Machine": run.cpu,
            "To repeat": found.reproduce,
        }

    def _their_answer(self) -> str:
        """Returns the result in the words of beggarmypython, the program behind the public record
        list. It calls cards turns, and a cycle a loop."""
        game = self.game
        if game.status == "finished":
            return f"{game.cards} turns and {game.tricks} tricks"
        return f"a loop of {game.period_cards} turns and {game.period_tricks} tricks"

    def as_dict(self) -> dict[str, Any]:
        stored = self.provenance.as_dict() if self.provenance else {}
        texts = {name: getattr(self, name) for name in self.texts}
        return stored | self.game.as_dict() | texts | {"bmn_version": VERSION}


class WarProof(Proof):
    title = "War"
    texts = ("script", "text")

    @property
    def convention(self) -> str:
        return war_replay.convention(*variant(self.game.deck))

    @property
    def script(self) -> str:
        deal, rules = WAR.read(self.game.deal, self.game.deck)
        names = ("winner", "moves") if self.game.moves else ("lead_in", "period")
        hands = list(deal.left), list(deal.right)
        return self._script(war_replay.program(deal.pack, rules), hands, names)


def prove(catalog: Catalog, target: AnyDeal, **notation: Any) -> Proof:
    """Returns the proof for a deal, stored or not. For the id of a family, cycle or shape, it is
    the proof of the find that `bmn.show` gives. Raises `WorkError` if the game is undecided."""
    found = None
    with suppress(NotStoredError):
        found = show(catalog, target, **notation)
    target = found.find if found else target
    deck = target.deck if isinstance(target, Game) else notation.get("deck")
    if card_game(deck) is WAR:
        game = WAR.replay(target.deal if isinstance(target, Game) else str(target), str(deck))
    else:
        written = written_deal(target, **({} if found else notation))
        game = replay(written.position.led_by(written.first))
    if game.status == "undecided":
        raise WorkError("the game is undecided, so there is nothing to prove")
    return (WarProof if game.is_war else Proof)(game, found)
