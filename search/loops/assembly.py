"""Assembles cycles for `sampling`: combines pieces into full decks, or mutates a known cycle.

Each position is confirmed by Floyd's detection, and its cycle is rewound to count the even deals
that reach it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import numpy as np

from ...engine.arrays import to_array, to_position
from ...engine.cards import Deck, Position
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.jit import Bytes, Integers
from ...engine.pieces import Piece, Size, layout_bits, room_for_pieces
from ...engine.runs import Find, Step
from ..kernels import building
from ..kernels.climbing import STACK_DEPTH
from ..strategy import Batch, Tally
from .enumeration import short_pieces

_TRIALS, _MORE_IF_REACHED = 4096, 8192  # positions, for each piece
_MUTANTS = 4096
_SURVEYED_AT_ONCE = 256


class Partners:
    """Counts and numbers the sequences of short pieces that fill a room."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._by_size: dict[Size, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self._by_size[Size.of(piece.cards)].append(piece)
        self._openings = cache(self._list_openings)

    def _list_openings(self, room: Size) -> list[tuple[list[Piece], Size, int]]:
        """The first pieces of each size, the room that they leave, and the ways to fill that."""
        rests = ((pieces, room.without(size)) for size, pieces in self._by_size.items())
        counted = ((pieces, rest, self.count(rest)) for pieces, rest in rests if min(rest) >= 0)
        return [opening for opening in counted if opening[2]]

    def count(self, room: Size) -> int:
        if room.jacks == 0:
            return int(not any(room))
        return sum(len(pieces) * ways for pieces, _, ways in self._openings(room))

    def sequence(self, room: Size, number: int) -> list[Piece]:
        for pieces, rest, ways in self._openings(room) if room.jacks else ():
            if number < len(pieces) * ways:
                return [pieces[number // ways], *self.sequence(rest, number % ways)]
            number -= len(pieces) * ways
        return []


@cache
def partners(deck: Deck, hand: str, longest: int) -> Partners:
    return Partners([piece for piece, _ in short_pieces(deck, hand) if len(piece.cards) <= longest])


def _lineage(layout: list[Piece], origin: str) -> tuple[Step, ...]:
    longest, *others = map(str, layout)
    return *(Step(piece, "enumerated piece") for piece in reversed(others)), Step(longest, origin)


class CycleAssembler:
    """One batch's cycles. Those that deals reach are all finds; of the others, the longest."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.deck = batch, batch.deck
        self._chance = Random(batch.key)  # only `random()` is promised to stay the same
        self._work = new_workspace(self.deck.size, self.deck.court_cards, STACK_DEPTH)
        self._marks: set[int] = set()
        self._counts = Counter[str]()
        self._kept: list[Find] = []
        self._longest_unreached: Find | None = None

    def below(self, limit: int) -> int:
        return int(self._chance.random() * limit)

    def results(self, pieces: Sequence[str]) -> Iterator[Find | Tally]:
        """`pieces` are those that the batch keeps."""
        yield Tally(self._counts, tuple(pieces), tuple(self._marks))
        yield from self._kept
        yield from filter(None, [self._longest_unreached])

    def combine(self, piece: Piece, origin: str) -> bool:
        """Builds cycles whose longest piece this is. Returns whether a deal reaches any.

        Every layout is tried if there are few. Those that deals reach get more choices of rank.
        """
        room = room_for_pieces(self.deck, piece.hand).without(Size.of(piece.cards))
        others = partners(self.deck, piece.hand, len(piece.cards))
        ways = others.count(room) if min(room) >= 0 else 0
        numbers = range(ways) if ways <= _TRIALS else [self.below(ways) for _ in range(_TRIALS)]
        layouts = [[piece, *others.sequence(room, number)] for number in numbers]
        reached = self._try_layouts(layouts, origin, _TRIALS)
        self._try_layouts([layouts[row] for row in reached], origin, _MORE_IF_REACHED)
        return bool(reached)

    def _try_layouts(self, layouts: list[list[Piece]], origin: str, trials: int) -> list[int]:
        """Chooses ranks at random, `trials` times in all. Returns the layouts that deals reach."""
        if not layouts:
            return []
        hand, deck = layouts[0][0].hand, to_array(self.deck.cards)
        text = "".join("".join(part.cards for part in layout) + "-" + hand for layout in layouts)
        bits = np.frombuffer(layout_bits(text), np.uint8).reshape(len(layouts), -1)
        possible = building.fill_layouts(bits.copy(), deck, 0)[1]
        if not len(possible):
            return []
        rows = np.resize(possible, trials)
        positions, _ = building.fill_layouts(bits[rows], deck, self.below(2**53))
        positions, firsts = np.unique(positions, axis=0, return_index=True)
        lineages = {row: _lineage(layouts[row], origin) for row in possible.tolist()}
        rows, splits = rows[firsts], np.full(len(positions), self.deck.size - len(hand))
        reached = self._examine(positions, splits, [lineages[row] for row in rows.tolist()])
        return sorted(set(rows[reached].tolist()))

    def mutate(self, on_cycle: Position, origin: str) -> None:
        cards, seed = to_array(str(on_cycle)), self.below(2**53)
        positions, splits = building.mutants(self._work, cards, len(on_cycle.hand1), _MUTANTS, seed)
        self._examine(positions, splits, [(Step(str(on_cycle), origin),)] * _MUTANTS)

    def _examine(
        self, positions: Bytes, splits: Integers, lineages: Sequence[tuple[Step, ...]]
    ) -> list[int]:
        """Confirms each position by Floyd's detection, and rewinds each cycle that is new here.

        Returns the rows whose cycles deals reach.
        """
        reached: list[int] = []
        for start in range(0, len(positions), _SURVEYED_AT_ONCE):
            self.batch.check_cancelled()
            some = slice(start, start + _SURVEYED_AT_ONCE)
            cycles = building.survey(self._work, positions[some], splits[some]).tolist()
            periods = {}
            for row, (mark, period) in enumerate(cycles, start):
                if period and mark not in self._marks:
                    self._marks.add(mark)
                    periods[row] = period
            rows = np.array(list(periods), np.int64)
            counts, examples = building.rewind_cycles(self._work, positions[rows], splits[rows])
            for row, deals, example in zip(periods, counts.tolist(), examples, strict=True):
                if deals > 0:
                    self._keep_reached(Find(str(to_position(example)), None, lineages[row]), deals)
                else:
                    position = to_position(positions[row], splits[row])
                    self._keep_unreached(Find(str(position), None, lineages[row], periods[row]))
            reached += rows[counts > 0].tolist()
        return reached

    def _keep_reached(self, find: Find, deals: int) -> None:
        self._counts.update(reachable=1, deals=deals)
        self._kept.append(find)

    def _keep_unreached(self, find: Find) -> None:
        self._counts.update(unreached=1)
        min_cards, longest = self.batch.settings.min_cards, self._longest_unreached
        if min_cards is not None and find.merit >= min_cards:
            self._kept.append(find)
        elif longest is None or find.merit > longest.merit:
            self._longest_unreached = find
