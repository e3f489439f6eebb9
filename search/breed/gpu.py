"""Breeds, or *grows*, islands on a GPU, in groups no larger than the card can hold.

A group takes many short launches:

    clear, then until every island is done:   plant -> grow -> play_ahead -> play_back

`plant` gives roots to the empty islands, and `grow` breeds. Games that leave their islands are
*leavers*, which the last two kernels measure by playing them forwards and backwards. Only the
*candidates*, those that are long enough to rewind, come back to the host. A *stream* is one of a
GPU's queues of work. The kernels, and the records below, are in `islands.c`.
"""

import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.tokens import new_tables
from ..devices import choice
from ..devices.stream import BLOCK, Stream
from . import cpu
from .gpu_code import source
from .islands import IslandWork, Survivors
from .layout import ISLAND_GAMES, KEPT_PLANES, LANES, ROW_BYTES, STACK_ROOM
from .rows import have_the_decks_size, positions_of

_ISLANDS_IN_A_MULTIPROCESSOR = 256  # at 256 registers each
_MOST_ISLANDS = 172 * _ISLANDS_IN_A_MULTIPROCESSOR  # on one stream, to bound its memory
_LEAVERS_OF_AN_ISLAND = 64  # a launch stops at this average; queues fit one more round's leavers
_SECOND_STAGE_THREADS = 8  # for each island
_MOST_ROUNDS = 1 << 14

_ISLAND_BYTES, _STACK_BYTES = 4 * (4 + KEPT_PLANES), ROW_BYTES * (LANES + STACK_ROOM)
_LEAVER = np.dtype([("row", np.uint8, ROW_BYTES), ("island", np.uint32), ("cards", np.uint32)])


class _Counts(NamedTuple):
    leavers: int = 0
    lasting: int = 0
    candidates: int = 0
    waiting: int = 0
    unfinished: int = 0
    rounds: int = 0


def _islands_at_once(stream: Stream) -> int:
    return min(stream.multiprocessors * _ISLANDS_IN_A_MULTIPROCESSOR, _MOST_ISLANDS)


def most_islands_at_once(backend: str) -> int:
    """Returns the size of the largest group of islands that one stream of the open card grows."""
    return _islands_at_once(choice.gpu(backend).streams[0])


class _IslandGroup:
    """Grows one group of islands, which must be small enough for one GPU stream to hold.

    The CPU will check the islands in `audited`, so their games come back even if they are too short
    to rewind.
    """

    def __init__(self, stream: Stream, work: IslandWork, audited: range = range(0)) -> None:
        self.stream, self.work, self.audited, plan = stream, work, audited, work.plan
        self.source, self.threads = source(*plan[:3]), -(-len(work.islands) // BLOCK) * BLOCK
        self.most_leavers = self.threads * _LEAVERS_OF_AN_ISLAND
        queue_bytes = (self.most_leavers + (self.threads + 1) * LANES) * _LEAVER.itemsize
        self.leavers, self.lasting = (stream.room(name, queue_bytes) for name in ("out", "lasting"))
        self.islands = stream.room("islands", self.threads * _ISLAND_BYTES)
        self.stacks = stream.room("stacks", self.threads * _STACK_BYTES)
        seed, positions, splits, is_shuffled = work.origins
        origins = stream.sent("positions", positions), stream.sent("splits", splits)
        self.origins = seed, *origins, len(splits), is_shuffled

    def survivors(self) -> Iterator[Survivors]:
        stream, work = self.stream, self.work
        stream.launch(
            self.source, "clear", self.threads, self.islands, self.stacks, len(work.games)
        )
        counts = _Counts(unfinished=len(work.islands))
        while counts.unfinished:
            work.check_cancelled()
            counts = self._play(most_waiting=counts.unfinished // 2)
            found = stream.fetched(self.leavers, counts.candidates, _LEAVER)
            islands, trunks = (found[name].astype(np.int64) for name in ("island", "cards"))
            survivors = Survivors(found["row"], work.islands[0] + islands, trunks)
            if not (_are_of_the_deck(survivors.rows, work) and (islands < len(work.islands)).all()):
                raise stream.disagreement("the cards of a game")
            yield survivors

    def _play(self, most_waiting: int) -> _Counts:
        """Advances the islands by launching each kernel but `clear` once, and returns the counters.

        Growing stops early once over `most_waiting` islands need new roots. The candidates end up
        in the GPU's buffer `self.leavers`.
        """
        stream, work, plan, pacer = (
            self.stream,
            self.work,
            self.work.plan,
            self.stream.pacers["grow"],
        )
        counts = stream.sent("counts", np.array(_Counts(), np.uint32))
        homes, games = (self.islands, self.stacks), len(work.games)
        ages = plan.rounds_in_a_tick, plan.age_to_survive, plan.age_to_keep
        limits = pacer.next_work(_MOST_ROUNDS), self.most_leavers, most_waiting
        lasts = plan.age_to_survive, plan.cards_in_a_tick, plan.most_cards
        first_audited = self.audited.start - work.islands[0] if self.audited else 0
        cut = work.min_cards, work.margin, first_audited, len(self.audited)

        first_stage, second_stage = self.threads, self.threads * _SECOND_STAGE_THREADS
        for kernel, threads, arguments in (
            ("plant", first_stage, (*homes, work.games.start, games, *self.origins)),
            ("grow", first_stage, (*homes, *ages, *limits, self.leavers, counts)),
            ("play_ahead", second_stage, (self.leavers, *lasts, self.lasting, counts)),
            ("play_back", second_stage, (self.lasting, *cut, self.leavers, counts)),
        ):
            stream.launch(self.source, kernel, threads, *arguments)
        seconds = stream.wait()
        result = _Counts(*stream.fetched(counts, len(_Counts._fields), np.uint32).tolist())
        pacer.learn(result.rounds, seconds)
        return result


def _are_of_the_deck(rows: Bytes, work: IslandWork) -> bool:
    """Tells whether each of `rows`, a game packed in 16 bytes, holds exactly the deck's cards.

    A faulty GPU can send anything, and the host's kernels do not check their input.
    """
    plan, deck = work.plan, np.sort(work.origins.positions[0])
    if not len(rows):
        return True
    rows, table = np.ascontiguousarray(rows), new_tables(1, plan.courts)[0]
    if not have_the_decks_size(rows, plan):
        return False
    return bool((np.sort(positions_of(rows, plan, table)[0]) == deck).all())


def grow(work: IslandWork) -> Iterator[Survivors]:
    """Grows the islands of `work` a group at a time, on whichever stream is free, and yields each
    group's candidates. Now and then it checks some islands on the CPU, and yields their shorter
    games too."""
    left, card = work.games, choice.gpu(work.backend)
    while left:
        with card.borrowed() as stream:
            group = work._replace(games=left[: _islands_at_once(stream) * ISLAND_GAMES])
            audited = _sample_of(group.islands) if card.audits.claim() else range(0)
            survivors = Survivors.joined(_IslandGroup(stream, group, audited).survivors())
        if audited:
            with card.audits.timed():
                _audit(stream, group, audited, survivors)
        left = left[len(group.games) :]
        yield survivors


def _sample_of(islands: range) -> range:
    """Picks a random range of `islands` to check, as many as the CPU grows at once."""
    width = cpu.islands_in_a_vector()
    return islands[secrets.randbelow(max(len(islands) - width, 0) + 1) :][:width]


def _audit(stream: Stream, group: IslandWork, islands: range, survivors: Survivors) -> None:
    """Grows some of a group's islands again on the CPU, and raises if the GPU's survivors differ.

    A wrong bit usually changes the rest of an island's games, so even one fault is likely to show.
    """
    games = range(islands.start * ISLAND_GAMES, min(islands.stop * ISLAND_GAMES, group.games.stop))
    work = group._replace(games=games, min_cards=0)
    its = survivors.chosen(np.flatnonzero(np.isin(survivors.islands, islands)))
    if not np.array_equal(_in_order([its], work), _in_order(cpu.grow(work), work)):
        raise stream.disagreement("an island (is the card overclocked?)")


def _in_order(parts: Iterable[Survivors], work: IslandWork) -> Integers:
    return np.column_stack(Survivors.joined(parts).candidates(work))


def check_against_the_cpu(work: IslandWork) -> None:
    """Raises GpuError unless every stream gives the same survivors as the CPU."""
    work = work._replace(min_cards=0)
    choice.gpu(work.backend).must_agree(
        lambda one: [_in_order(_IslandGroup(one.streams[0], work).survivors(), work)],
        [_in_order(cpu.grow(work), work)],
    )
