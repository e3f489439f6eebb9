"""All the GPUs of a machine as one `Device`, whose streams threads borrow in turn.

No stream is used until it has played a small batch exactly as the CPU does.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np

from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.kernels.jit import Integers
from ...engine.kernels.pools import POOLS, ROUND, SIDE
from ..kernels.dealing import TRIES, Dealer
from ..kernels.ranking import CAP, Lengths
from ..strategy import MAX_GAMES
from .cpu import Cpu
from .stream import BLOCK, Stream, c_file, c_source

STREAMS_FOR_A_GPU = 2  # one keeps it busy while the other's launch ends and is read

_SCREENING_THREADS = 8 * BLOCK  # of a multiprocessor
_ROWS, _BYTES_IN_A_ROW = POOLS * SIDE, 64  # of one round's hands
_ROOM_FOR_SURVIVORS = 4 * ROUND
_RANKS_IN_A_ROW = 64  # deals that a thread plays for each one that it unranks
_RANKS_IN_A_UNIT = 1 << 16
_MOST_ROUNDS, _MOST_UNITS = 512, 128  # in a launch, for the sake of memory
_CHECKED_GAMES = 1 << 15


@cache
def source() -> str:
    constants = {"POOLS": POOLS, "SIDE": SIDE, "TRIES": TRIES, "CAP": CAP}
    constants |= {"ROOM_FOR_SURVIVORS": _ROOM_FOR_SURVIVORS, "RANKS_IN_A_ROW": _RANKS_IN_A_ROW}
    return c_source(constants, *map(c_file, ("word_trick.c", "screening.c", "census.c")))


def _screened(
    stream: Stream, dealer: Dealer, starts: range, threshold: int
) -> tuple[int, Integers]:
    """One launch: how many of the first starts it played, and their survivors.

    If those are too many for their room, it plays half as many rounds again.
    """
    pacer, (first_round, skipped) = stream.pacers["screen"], divmod(starts.start, ROUND)
    rounds = pacer.begin(min(-(-(skipped + len(starts)) // ROUND), _MOST_ROUNDS))
    hands = stream.room("hands", _MOST_ROUNDS * _ROWS * _BYTES_IN_A_ROW)
    survivors = stream.room("survivors", 4 * _ROOM_FOR_SURVIVORS)
    dealing = stream.sent("deck", dealer.deck), len(dealer.deck), dealer.seed, dealer.promising
    stream.launch(source(), "deal", rounds * _ROWS, *dealing, first_round * _ROWS, hands)
    while True:
        count = stream.sent("count", np.zeros(1, np.uint32))
        end = min(skipped + len(starts), rounds * ROUND)
        threads = stream.multiprocessors * _SCREENING_THREADS
        stream.launch(source(), "screen", threads, hands, skipped, end, threshold, survivors, count)
        (found,) = stream.fetched(count, 1, np.uint32).tolist()
        if found <= _ROOM_FOR_SURVIVORS:
            pacer.end(rounds)
            numbers = stream.fetched(survivors, found, np.uint32).astype(np.int64)
            return end - skipped, np.sort(numbers) + first_round * ROUND
        rounds //= 2


def _measured(stream: Stream, deck: Deck, ranks: range) -> tuple[int, Lengths]:
    """One launch: how many of the first ranks it played, and their lengths."""
    pacer = stream.pacers["measure"]
    count = min(pacer.begin(_MOST_UNITS) * _RANKS_IN_A_UNIT, len(ranks))
    room = stream.room("lengths", 2 * _MOST_UNITS * _RANKS_IN_A_UNIT)
    ranking = stream.sent("deck", to_array(deck.cards)), deck.size, deck.deals, ranks.start
    stream.launch(source(), "measure", -(-count // _RANKS_IN_A_ROW), *ranking, count, room)
    lengths = stream.fetched(room, count, np.uint16)
    pacer.end(count / _RANKS_IN_A_UNIT)
    return count, lengths


class Gpus:
    """While one thread works on a launch's results, another has the stream."""

    def __init__(self, streams: Sequence[Stream], remarks: tuple[str, ...] = ()) -> None:
        self.streams, self.remarks = streams, remarks
        self._free: SimpleQueue[Stream] = SimpleQueue()
        for stream in streams:
            self._free.put(stream)
        names = Counter(stream.name for stream in streams[: len(streams) // STREAMS_FOR_A_GPU])
        self.name = ", ".join(f"{count} x {name}" for name, count in names.items())

    @contextmanager
    def borrowed(self) -> Iterator[Stream]:
        stream = self._free.get()
        try:
            yield stream
        finally:
            self._free.put(stream)

    def on_each(self, check: Callable[[Stream], None]) -> None:
        unchecked = set(self.streams)
        while unchecked:
            with self.borrowed() as stream:
                if stream in unchecked:
                    check(stream)
                    unchecked.remove(stream)

    def prepare(self, deck: Deck) -> None:
        expected = _samples(Cpu(), deck)
        self.on_each(lambda stream: stream.must_agree(_samples(Gpus([stream]), deck), expected))

    def _in_launches(self, launch: Callable[..., tuple[int, Any]], left: range) -> Iterator[Any]:
        while left:
            with self.borrowed() as stream:
                played, results = launch(stream, left)
            left = left[played:]
            yield results

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        if threshold <= 0:
            return Cpu().survivors(deck, dealer, starts, threshold)  # all, without a game played
        return self._in_launches(lambda on, left: _screened(on, dealer, left, threshold), starts)

    def lengths(self, deck: Deck, ranks: range) -> Iterator[Lengths]:
        return self._in_launches(lambda on, left: _measured(on, deck, left), ranks)


def _samples(device: Gpus | Cpu, deck: Deck) -> Integers:
    starts, parts = range(5 * ROUND - _CHECKED_GAMES, 5 * ROUND + _CHECKED_GAMES), list[Any]()
    for promising in (False, True):
        dealer = Dealer(to_array(deck.cards), 1, promising)
        parts += device.survivors(deck, dealer, starts, deck.size**2 // 4)
    if deck.deals <= MAX_GAMES:
        parts += device.lengths(deck, range(deck.deals // 2, deck.deals)[:_CHECKED_GAMES])
    return np.concatenate(parts)
