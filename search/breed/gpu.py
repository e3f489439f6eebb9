"""Grows islands on a GPU, in waves of at most as many as it holds. A wave takes many short
launches:

    clear, then until every island is done:   plant -> grow -> play_ahead -> play_back

Only the hopefuls come back to the host. The kernels, and the records below, are in `islands.c`.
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
from .islands import Job, Survivors
from .layout import ISLAND_GAMES, KEPT_PLANES, LANES, ROW_BYTES, STACK_ROOM
from .rows import have_the_decks_size, positions_of

_ISLANDS_IN_A_MULTIPROCESSOR = 256  # at 256 registers each
_MOST_ISLANDS = 172 * _ISLANDS_IN_A_MULTIPROCESSOR  # on one stream, to bound its memory
_LEAVERS_OF_AN_ISLAND = 64  # a launch ends at this average; the queues hold one round more
_SECOND_STAGE_THREADS = 8  # for each island
_MOST_ROUNDS = 1 << 14

_ISLAND_BYTES, _STACK_BYTES = 4 * (4 + KEPT_PLANES), ROW_BYTES * (LANES + STACK_ROOM)
_LEAVER = np.dtype([("row", np.uint8, ROW_BYTES), ("island", np.uint32), ("cards", np.uint32)])


class _Counts(NamedTuple):
    leavers: int = 0
    lasting: int = 0
    hopefuls: int = 0
    waiting: int = 0
    unfinished: int = 0
    rounds: int = 0


def _islands_at_once(stream: Stream) -> int:
    return min(stream.multiprocessors * _ISLANDS_IN_A_MULTIPROCESSOR, _MOST_ISLANDS)


def islands_in_a_wave(backend: str) -> int:
    """Counts the most islands that the card grows at once."""
    return _islands_at_once(choice.gpu(backend).streams[0])


class _Wave:
    """Grows the islands of a job that is small enough for one stream to hold."""

    def __init__(self, stream: Stream, job: Job, audited: range = range(0)) -> None:
        self.stream, self.job, self.audited, plan = stream, job, audited, job.plan
        self.source, self.threads = source(*plan[:3]), -(-len(job.islands) // BLOCK) * BLOCK
        self.most_leavers = self.threads * _LEAVERS_OF_AN_ISLAND
        queue_bytes = (self.most_leavers + (self.threads + 1) * LANES) * _LEAVER.itemsize
        self.leavers, self.lasting = (stream.room(name, queue_bytes) for name in ("out", "lasting"))
        self.islands = stream.room("islands", self.threads * _ISLAND_BYTES)
        self.stacks = stream.room("stacks", self.threads * _STACK_BYTES)
        seed, positions, splits, is_shuffled = job.origins
        origins = stream.sent("positions", positions), stream.sent("splits", splits)
        self.origins = seed, *origins, len(splits), is_shuffled

    def survivors(self) -> Iterator[Survivors]:
        stream, job = self.stream, self.job
        stream.launch(self.source, "clear", self.threads, self.islands, self.stacks, len(job.games))
        counts = _Counts(unfinished=len(job.islands))
        while counts.unfinished:
            job.check_cancelled()
            counts = self._play(most_waiting=counts.unfinished // 2)
            found = stream.fetched(self.leavers, counts.hopefuls, _LEAVER)
            islands, trunks = (found[name].astype(np.int64) for name in ("island", "cards"))
            survivors = Survivors(found["row"], job.islands[0] + islands, trunks)
            if not (_are_of_the_deck(survivors.rows, job) and (islands < len(job.islands)).all()):
                raise stream.disagreement("the cards of a game")
            yield survivors

    def _play(self, most_waiting: int) -> _Counts:
        """Launches each kernel once. The hopefuls end up in the buffer that held the leavers."""
        stream, job, plan, pacer = self.stream, self.job, self.job.plan, self.stream.pacers["grow"]
        counts = stream.sent("counts", np.array(_Counts(), np.uint32))
        homes, games = (self.islands, self.stacks), len(job.games)
        ages = plan.rounds_in_a_tick, plan.age_to_survive, plan.age_to_keep
        limits = pacer.next_work(_MOST_ROUNDS), self.most_leavers, most_waiting
        lasts = plan.age_to_survive, plan.cards_in_a_tick, plan.most_cards
        first_audited = self.audited.start - job.islands[0] if self.audited else 0
        cut = job.min_cards, job.margin, first_audited, len(self.audited)

        first_stage, second_stage = self.threads, self.threads * _SECOND_STAGE_THREADS
        for kernel, threads, arguments in (
            ("plant", first_stage, (*homes, job.games.start, games, *self.origins)),
            ("grow", first_stage, (*homes, *ages, *limits, self.leavers, counts)),
            ("play_ahead", second_stage, (self.leavers, *lasts, self.lasting, counts)),
            ("play_back", second_stage, (self.lasting, *cut, self.leavers, counts)),
        ):
            stream.launch(self.source, kernel, threads, *arguments)
        seconds = stream.wait()
        result = _Counts(*stream.fetched(counts, len(_Counts._fields), np.uint32).tolist())
        pacer.learn(result.rounds, seconds)
        return result


def _are_of_the_deck(rows: Bytes, job: Job) -> bool:
    """A faulty GPU can send anything, and the host's kernels trust a row."""
    plan, deck = job.plan, np.sort(job.origins.positions[0])
    if not len(rows):
        return True
    rows, table = np.ascontiguousarray(rows), new_tables(1, plan.courts)[0]
    if not have_the_decks_size(rows, plan):
        return False
    return bool((np.sort(positions_of(rows, plan, table)[0]) == deck).all())


def grow(job: Job) -> Iterator[Survivors]:
    """Grows the job's islands a wave at a time, on whichever stream is free."""
    left, card = job.games, choice.gpu(job.backend)
    while left:
        with card.borrowed() as stream:
            wave = job._replace(games=left[: _islands_at_once(stream) * ISLAND_GAMES])
            audited = _sample_of(wave.islands) if card.audits.claim() else range(0)
            survivors = Survivors.joined(_Wave(stream, wave, audited).survivors())
        if audited:
            with card.audits.timed():
                _audit(stream, wave, audited, survivors)
        left = left[len(wave.games) :]
        yield survivors


def _sample_of(islands: range) -> range:
    """Picks as many neighbouring islands as the CPU grows at once."""
    width = cpu.islands_in_a_vector()
    return islands[secrets.randbelow(max(len(islands) - width, 0) + 1) :][:width]


def _audit(stream: Stream, wave: Job, islands: range, survivors: Survivors) -> None:
    """Grows some islands again on the CPU. One wrong bit changes all that follows it in one."""
    games = range(islands.start * ISLAND_GAMES, min(islands.stop * ISLAND_GAMES, wave.games.stop))
    job = wave._replace(games=games, min_cards=0)
    its = survivors.chosen(np.flatnonzero(np.isin(survivors.islands, islands)))
    if not np.array_equal(_in_order([its], job), _in_order(cpu.grow(job), job)):
        raise stream.disagreement("an island (is the card overclocked?)")


def _in_order(parts: Iterable[Survivors], job: Job) -> Integers:
    return np.column_stack(Survivors.joined(parts).hopefuls(job))


def check_against_the_cpu(job: Job) -> None:
    """Raises GpuError unless every stream gives the same survivors as the CPU."""
    job = job._replace(min_cards=0)
    choice.gpu(job.backend).must_agree(
        lambda one: [_in_order(_Wave(one.streams[0], job).survivors(), job)],
        [_in_order(cpu.grow(job), job)],
    )
