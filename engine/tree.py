"""Builds the backward tree: every position from which play runs into one last trick or cycle.

`kernels.backward` also plays backwards, but keeps only the deals, whose hands are *even* (of equal
size). This module keeps every position, as text with the leader's hand first, together with the
position a trick later. It is plain Python, and needs no compiling.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..wording.errors import WorkError
from .cards import PLAIN, SYMBOLS, Position
from .game import Game, replay, trace

MAX_TREE_CARDS = 26_000_000  # in all its positions: half a million of the standard deck


class Edge(NamedTuple):
    """Holds the positions before and after one trick, or one move of War."""

    source: str
    target: str


class Node(NamedTuple):
    """Holds a position, with the cards and tricks from it to the game's end, or to the cycle."""

    source: str
    target: str | None  # the position a trick later; None before the last trick
    cards: int
    tricks: int
    even: bool
    trunk: bool


@dataclass(frozen=True)
class Tree:
    """Holds the positions of a family or cycle, each with the position that it leads to.

    `trunk` is the tree's main line, not the trunk of breeding. It is a cycle's own positions, or
    the game of a family's longest deal (or of its longest position, if it has no deal).
    """

    name: str  # the id of the family or cycle
    is_cycle: bool
    start: str  # the position that it was asked for
    nodes: dict[str, Node] = field(repr=False)
    trunk: list[str] = field(repr=False)  # in the order of play

    @property
    def edges(self) -> list[Edge]:
        """Lists the edges in a form that `networkx.DiGraph` and `pandas.DataFrame` take."""
        return [Edge(node.source, node.target) for node in self.nodes.values() if node.target]

    @property
    def deals(self) -> list[Node]:
        """Lists the positions whose hands are of equal size, longest game first."""
        return sorted((node for node in self.nodes.values() if node.even), key=_longest_first)

    def as_dicts(self) -> list[dict[str, Any]]:
        return [node._asdict() for node in self.nodes.values()]


def _longest_first(node: Node) -> tuple[int, list[int]]:
    """Returns a sort key: the longest game first, and ties in `-JQKA` order, as in `rewind`."""
    return -node.cards, [SYMBOLS.find(card) for card in node.source]


def earlier_positions(position: Position) -> Iterator[tuple[Position, int]]:
    """Yields each position one trick earlier, with the number of cards laid in that trick.

    The leader won the trick, so their hand ends with its pile. From the bottom up, a pile is a full
    payment of plain cards, the court card that demanded it, any earlier court cards with their
    unfinished payments, and the plain cards that opened the trick. Each place in the hand at which
    such a pile could start gives one earlier position.
    """
    rest = position.hand1.rstrip(PLAIN)
    laid = len(position.hand1) - len(rest)
    if not rest or laid != SYMBOLS.index(rest[-1]):
        return
    # The cards laid after the current court card: by its player, and by the other player.
    own, others, is_winners = "", PLAIN * laid, True
    while True:
        own, before, laid = rest[-1] + own, rest[:-1], laid + 1
        rest = before.rstrip(PLAIN)
        gap = len(before) - len(rest)
        for opening in range(gap + 1):
            kept = before[: len(before) - opening]
            opener = PLAIN * (opening // 2) + own + (kept if is_winners else position.hand2)
            other = PLAIN * ((opening + 1) // 2) + others + (position.hand2 if is_winners else kept)
            yield Position(opener, other).led_by(1 + opening % 2), laid + opening
        if not rest or gap >= SYMBOLS.index(rest[-1]):  # so this court card answered none
            return
        own, others, is_winners, laid = others, PLAIN * gap + own, not is_winners, laid + gap


def _positions_of(game: Game) -> list[str]:
    """Returns the position before each trick, leader first."""
    after = (Position(trick.hand1, trick.hand2).led_by(trick.winner) for trick in trace(game))
    return list(map(str, (Position.split(game.deal).led_by(game.first), *after)))[:-1]


def _roots(game: Game) -> list[Node]:
    """Returns the position before the last trick, or the positions of the cycle."""
    if game.cycle_position:
        ring = list(dict.fromkeys(_positions_of(replay(Position.split(game.cycle_position)))))
        ends: list[tuple[str, str | None, int, int]] = [
            (one, after, 0, 0) for one, after in zip(ring, ring[1:] + ring[:1], strict=True)
        ]
    else:
        last = _positions_of(game)[-1]
        ends = [(last, None, replay(Position.split(last)).cards or 0, 1)]
    return [Node(*end, Position.split(end[0]).is_even, True) for end in ends]


def backward_tree(game: Game) -> Tree:
    name = game.family or game.cycle
    if not name:
        raise WorkError("the game is undecided, so it has no family or cycle to rewind")
    waiting, most = _roots(game), MAX_TREE_CARDS // (len(game.deal) - 1)
    nodes = {root.source: root for root in waiting}
    trunk = list(nodes)
    while waiting:
        later = waiting.pop()
        for position, cards in earlier_positions(Position.split(later.source)):
            if (text := str(position)) not in nodes:
                figures = later.cards + cards, later.tricks + 1, position.is_even
                nodes[text] = Node(text, later.source, *figures, False)
                waiting.append(nodes[text])
        if len(nodes) > most:
            raise WorkError(
                f"too much leads to {name} for a tree: the limit for this deck is {most:,} "
                "positions. `bmn rewind --all` lists only the even deals"
            )
    if game.family:
        trunk = _marked_trunk(nodes)
    start = Position.split(game.deal).led_by(game.first)
    return Tree(name, bool(game.cycle), str(start), nodes, trunk)


def _marked_trunk(nodes: dict[str, Node]) -> list[str]:
    starts = [node for node in nodes.values() if node.even] or nodes.values()
    position: str | None = min(starts, key=_longest_first).source
    trunk = []
    while position:
        trunk.append(position)
        nodes[position] = nodes[position]._replace(trunk=True)
        position = nodes[position].target
    return trunk
