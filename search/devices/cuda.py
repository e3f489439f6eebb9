"""All the GPUs of a machine as one `Device`, for `--backend cuda`.

Each GPU has two streams, which threads borrow in turn: one plays while the host reads the other's
results. No stream is used until it has played a small batch exactly as the CPU does.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from queue import SimpleQueue
from typing import Any

import numpy as np

from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.errors import WorkError
from ...engine.kernels.jit import IS_SIMULATED, Bytes, Integers
from ...engine.kernels.pools import POOLS, ROUND, SIDE
from ...engine.shell import command_to_install
from ..kernels.breed_device import GAME_WORDS, survivors_in, to_words
from ..kernels.breed_games import MAX_FORKS, NAME_BYTES, Plan
from ..kernels.dealing import Dealer
from ..kernels.device import HAND_WORDS
from ..kernels.ranking import Lengths
from ..strategy import MAX_GAMES
from .cpu import Cpu
from .device import MAX_BRED_SURVIVORS, Grown, parts_of

if not find_spec("numba_cuda"):
    raise WorkError(
        f"--backend cuda needs numba-cuda. To add it: {command_to_install('cuda')}\n"
        f"Or for an older driver or card, such as a GTX 10: {command_to_install('cuda12')}"
    )

from numba import cuda

from . import launches
from .gpu_choice import name_of, usable_gpus

_BLOCK, _BLOCKS_FOR_A_MULTIPROCESSOR = 128, 8
_STARTS_IN_A_LAUNCH, _RANKS_IN_A_LAUNCH = 1024 * ROUND, 1 << 26
# A wave's largest generation is about a sixteenth of its games. Two lie in a stream's memory.
_GAMES_IN_A_WAVE, _GAMES_IN_A_GENERATION = 1 << 25, 1 << 22
_GENERATIONS_TO_LOOK_AT = (7, 39, 47, 55)  # whether they had children: most waves end near 45
_ROWS = POOLS * SIDE  # of one round
_CHECKED_GAMES = 1 << 15
_STREAMS_FOR_A_DEVICE = 2  # one keeps it busy while the other's launch ends and is read


class Gpu:
    """A stream of one device, with memory that it keeps. One thread uses it at a time."""

    def __init__(self, device: Any) -> None:
        self._device, self._rooms = device, dict[str, Any]()
        with device:
            self._stream = cuda.stream()
        self._room_for_survivors = 4  # of each thread
        self.name, self._grid = "CUDA simulator", (2, 2)
        if not IS_SIMULATED:
            self.name = name_of(device)
            self._grid = device.MULTIPROCESSOR_COUNT * _BLOCKS_FOR_A_MULTIPROCESSOR, _BLOCK

    def _room(self, name: str, shape: tuple[int, ...], dtype: type) -> Any:
        if name not in self._rooms or self._rooms[name].shape != shape:
            self._rooms[name] = cuda.device_array(shape, dtype)
        return self._rooms[name]

    def _sent(self, name: str, array: Any) -> Any:
        """Into a room that is kept, since freeing memory would hold up the other stream."""
        room = self._room(name, array.shape, array.dtype)
        room.copy_to_device(array, stream=self._stream)
        return room

    def _fetched(self, room: Any) -> Any:
        array = room.copy_to_host(stream=self._stream)
        self._stream.synchronize()
        return array

    def _launch(self, kernel: Any, *arguments: object) -> None:
        kernel[*self._grid, self._stream](*arguments)

    def prepare(self, deck: Deck) -> None:
        """Refuses to go on unless a small batch comes out as it does on the CPU."""
        for mine, expected in zip(_samples(self, deck), _samples(Cpu(), deck), strict=True):
            self._must_agree(np.array_equal(mine, expected))

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        """Refuses to go on unless these trees, or fewer, come out as they do on the CPU."""
        while not (expected := Cpu().grow(deck, roots, plan, _CHECKED_GAMES)):
            roots = roots[: len(roots) // 2]
        mine = self.grow(deck, roots, plan, _CHECKED_GAMES)
        self._must_agree(_summed_up(mine) == _summed_up(expected))

    def _must_agree(self, agrees: bool) -> None:
        if not agrees:
            raise WorkError(
                f"the GPU ({self.name}) and the CPU differ on a test batch, so it is not used"
            )

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        if threshold <= 0:
            yield np.arange(starts.start, starts.stop)
            return
        first_round, skipped = divmod(starts.start, ROUND)
        end = skipped + len(starts)
        with self._device:
            hands = self._room("hands", (-(-end // ROUND) * _ROWS, 2, HAND_WORDS), np.uint64)
            cards = self._sent("deck", dealer.deck)
            self._launch(launches.deal, cards, *dealer[1:], first_round * _ROWS, hands)
            found = self._screen(hands, range(skipped, end), threshold)
        yield np.sort(found) + first_round * ROUND

    def _screen(self, hands: Any, starts: range, threshold: int) -> Any:
        """Plays the starts again, with more room, if a thread had too little for its survivors."""
        threads = self._grid[0] * self._grid[1]
        while True:
            kept = self._room("kept", (threads, self._room_for_survivors), np.int64)
            found = self._room("found", (threads * self._room_for_survivors,), np.int64)
            counts = self._sent("counts", np.zeros(2, np.int64))
            self._launch(
                launches.screen, hands, starts.start, starts.stop, threshold, kept, found, counts
            )
            total, most = self._fetched(counts).tolist()
            if most <= self._room_for_survivors:
                return self._fetched(found[:total]) if total else np.empty(0, np.int64)
            self._room_for_survivors = 2 * most

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        """A launch plays one generation. Most are launched without waiting for the one before."""
        counts = np.zeros(MAX_FORKS + 3, np.int64)  # the generations, an empty one, the survivors
        counts[0], shape = len(roots), (_GAMES_IN_A_GENERATION, GAME_WORDS)
        with self._device:
            parents, children = (self._room(name, shape, np.uint64) for name in ("even", "odd"))
            survivors = self._room("bred", (MAX_BRED_SURVIVORS, 2 * GAME_WORDS), np.uint64)
            if len(roots):
                parents[: len(roots)].copy_to_device(to_words(roots), stream=self._stream)
            tallies = self._sent("generations", counts)
            for generation in range(MAX_FORKS + 1):
                rooms = parents, children, survivors, tallies
                self._launch(launches.breed, generation, *rooms, deck.court_cards, tuple(plan))
                parents, children = children, parents
                if (
                    generation in _GENERATIONS_TO_LOOK_AT
                    and not self._fetched(tallies)[generation + 1]
                ):
                    break
            *generations, found = self._fetched(tallies).tolist()
            if (
                sum(generations) > most_games
                or max(generations) > shape[0]
                or found > len(survivors)
            ):
                return None
            rows = self._fetched(survivors[: max(found, 1)])[:found]
        return Grown(sum(generations), survivors_in(rows, deck.court_cards))

    def lengths(self, deck: Deck, ranks: range) -> Iterator[Lengths]:
        with self._device:
            lengths = self._room("lengths", (len(ranks),), np.uint16)
            cards = self._sent("deck", to_array(deck.cards))
            self._launch(launches.measure, cards, deck.deals, ranks.start, lengths)
            on_host = self._fetched(lengths)
        yield on_host


def _summed_up(grown: Grown | None) -> object:
    return grown and (grown.games, sorted(map(bytes, grown.survivors.games[:, :NAME_BYTES])))


def _samples(device: Gpu | Cpu, deck: Deck) -> Iterator[Any]:
    starts = range(5 * ROUND - _CHECKED_GAMES, 5 * ROUND + _CHECKED_GAMES)
    for promising in (False, True):
        dealer = Dealer(to_array(deck.cards), 1, promising)
        yield np.concatenate(list(device.survivors(deck, dealer, starts, deck.size**2 // 4)))
    if deck.deals <= MAX_GAMES:
        ranks = range(deck.deals // 2, deck.deals)[:_CHECKED_GAMES]
        yield np.concatenate(list(device.lengths(deck, ranks)))


class Gpus:
    """While one thread rewinds its survivors, another has the stream."""

    def __init__(self) -> None:
        devices, self.remarks = usable_gpus()
        self._all = [Gpu(device) for _ in range(_STREAMS_FOR_A_DEVICE) for device in devices]
        self._free: SimpleQueue[Gpu] = SimpleQueue()
        for gpu in self._all:
            self._free.put(gpu)
        names = Counter(gpu.name for gpu in self._all[: len(devices)])
        self.name = ", ".join(f"{count} x {name}" for name, count in names.items())

    @contextmanager
    def _borrowed(self) -> Iterator[Gpu]:
        gpu = self._free.get()
        try:
            yield gpu
        finally:
            self._free.put(gpu)

    def _each(self, check: Callable[[Gpu], None]) -> None:
        unchecked = set(self._all)
        while unchecked:
            with self._borrowed() as gpu:
                if gpu in unchecked:
                    check(gpu)
                    unchecked.remove(gpu)

    def prepare(self, deck: Deck) -> None:
        self._each(lambda gpu: gpu.prepare(deck))

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        self._each(lambda gpu: gpu.prepare_to_breed(deck, roots, plan))

    def games_in_a_wave(self, deck: Deck) -> int:
        return _GAMES_IN_A_WAVE

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        with self._borrowed() as gpu:
            return gpu.grow(deck, roots, plan, most_games)

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        for part in parts_of(starts, _STARTS_IN_A_LAUNCH):
            with self._borrowed() as gpu:
                found = list(gpu.survivors(deck, dealer, part, threshold))
            yield from found

    def lengths(self, deck: Deck, ranks: range) -> Iterator[Lengths]:
        for part in parts_of(ranks, _RANKS_IN_A_LAUNCH):
            with self._borrowed() as gpu:
                lengths = list(gpu.lengths(deck, part))
            yield from lengths
