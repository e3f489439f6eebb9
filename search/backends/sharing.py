"""Shares a run's batches among the GPUs and the CPU, whatever their speeds.

A device that has room gets the next batches, as many as it has shown that it can play in a few
seconds. Such a bundle, with the devices that are playing it, is a job. Results are yielded in
order, but no device waits for that: a fast one plays far ahead of a slow one. If a job is overdue,
another device plays it too. A device that can get no new batches, as at the run's end, likewise
joins the jobs of much slower ones. Every device gives the same results, so either answer will do.
The jobs of a device that fails go to the others.
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import TypeAlias

from ...tracking.runs import DeviceRate
from ...wording.errors import GpuError, LostWorkersError
from ..devices.choice import CPU
from ..devices.machine import cores
from ..strategy import BatchResults, Bundle
from . import in_process
from .device import Device
from .in_process import Order, Usage
from .pool import NextBundle, Pool

_POLL_SECONDS = 0.05
_AT_ONCE_ON_A_CARD = 4  # bundles: two on its streams, and two that wait or are being rewound
_AT_ONCE_ON_THE_CORES = 2
_SECONDS_ON_A_CARD, _SECONDS_ON_THE_CORES = 4.0, 1.0  # bundles grow until they take this long
_ROUNDS_AHEAD = 32  # unyielded jobs are capped at this many times what the devices hold at once
_TIMES_AS_LONG = 3  # a bundle is overdue after this many times its allowed seconds
_SECONDS_OF_REST = 60.0  # an overdue device gets no work for this long: a video game may be running
_SECONDS_TO_JUDGE = 15.0  # a card is measured this long before it may be dropped as too slow

_Answer: TypeAlias = Future[tuple[BatchResults, Usage]]


@dataclass(eq=False)
class _Player:
    """A device, with what is known of its pace."""

    device: Device
    batches: int = 1  # in its next bundle
    seconds: float = math.inf  # that its last bundle took, without the rests of a duty
    seconds_for_one: float = 0  # the most that a bundle of one batch has taken
    held: int = 0  # bundles
    rests_until: float = 0

    @property
    def at_once(self) -> int:
        return _AT_ONCE_ON_A_CARD if self.device.is_a_card else _AT_ONCE_ON_THE_CORES

    @property
    def seconds_allowed(self) -> float:
        """Returns how long a bundle should take at most. A slow GPU is allowed more, since it may
        take seconds for one batch, and hardly longer for many."""
        if not self.device.is_a_card:
            return _SECONDS_ON_THE_CORES
        return min(max(_SECONDS_ON_A_CARD, 2 * self.seconds_for_one), 3 * _SECONDS_ON_A_CARD)

    @property
    def has_room(self) -> bool:
        is_awake = time.monotonic() >= self.rests_until
        return self.device.is_ready and self.held < self.at_once and is_awake

    def learn(self, bundle: Bundle, seconds: float) -> None:
        """Notes that `bundle` took `seconds`, and makes the next one larger if that was quick. It
        never makes it smaller, since a GPU may take just as long over a smaller bundle."""
        assert self.device.machine is not None
        if len(bundle) == 1:
            self.seconds_for_one = max(self.seconds_for_one, seconds)
        most = self.device.machine.batches_in_a_bundle if self.device.is_a_card else math.inf
        wanted = len(bundle) * min(self.seconds_allowed / max(seconds, 1e-3), 4)
        self.batches, self.seconds = int(min(max(self.batches, wanted), most)), seconds


@dataclass(eq=False)
class _SharedBundle:
    bundle: Bundle
    players: dict[_Player, float] = field(default_factory=dict)  # and when each got it
    results: BatchResults | None = None


class Sharing(Pool):
    """Plays a run's batches on `devices`. If the CPU is among them, it plays on `threads` threads
    or, if that is None, on the cores that are not busy driving a GPU.

    `duty` is the percentage of the time for which the devices work. They put their messages in
    `news`, and this passes them to `tell`, which shows them to the user.
    """

    def __init__(
        self,
        devices: list[Device],
        threads: int | None,
        duty: int,
        news: SimpleQueue[str],
        tell: Callable[[str], None],
    ) -> None:
        self.devices, self._threads, self._share = devices, threads, duty / 100
        self._news, self._tell = news, tell
        self._players = [_Player(device) for device in devices]
        self._jobs: list[_SharedBundle] = []  # in the order of their batches
        self._answers: SimpleQueue[tuple[_Player, _SharedBundle, _Answer]] = SimpleQueue()
        passed = [(device, device.machine) for device in devices if device.machine]
        backends = (its.kernel if device.is_a_card else CPU for device, its in passed)
        self.backend = ", ".join(dict.fromkeys(backends))
        self.machines = [(0 if one.is_a_card else self.threads, its) for one, its in passed]
        self._pass_on_the_news()

    @property
    def threads(self) -> int:
        """Returns how many threads the CPU should play on now."""
        feeding = sum(device.meter.cores_used for device in self.devices if device.is_a_card)
        return self._threads or max(cores() - round(feeding), 0)

    def rates(self) -> tuple[DeviceRate, ...]:
        def busy(device: Device) -> float:
            if device.is_a_card:
                return device.meter.per_second(device.meter.card_seconds)
            return device.meter.cores_used / max(self.threads, 1)

        return tuple(
            DeviceRate(one.name, one.meter.rate, min(busy(one), 1.0), one.is_ready)
            for one in self.devices
        )

    def measure_afresh(self) -> None:
        for device in self.devices:
            device.meter.reset()

    def play(
        self,
        next_bundle: NextBundle,
        should_stop: Callable[[], bool],
        should_finish: Callable[[], bool],
    ) -> Iterator[tuple[Bundle, BatchResults]]:
        self.measure_afresh()
        is_all_handed_out = False

        def new_job(batches: int) -> _SharedBundle | None:
            nonlocal is_all_handed_out
            most = _ROUNDS_AHEAD * sum(player.at_once for player in self._players)
            if should_finish() or len(self._jobs) >= most:
                return None
            if (bundle := next_bundle(batches)) is None:
                is_all_handed_out = True
                return None
            self._jobs.append(_SharedBundle(bundle))
            return self._jobs[-1]

        while not should_stop():
            self._pass_on_the_news()
            self._drop_cards_that_do_not_help()
            self._hand_out(new_job)
            if not self._jobs and (is_all_handed_out or should_finish()):
                return
            if self._jobs and (results := self._jobs[0].results) is not None:
                yield self._jobs.pop(0).bundle, results
                self._take_answers(patience=0)
            elif all(device.is_given_up for device in self.devices):
                self._pass_on_the_news()
                raise LostWorkersError("every GPU has computed wrongly")
            else:
                self._take_answers(_POLL_SECONDS)

    def _pass_on_the_news(self) -> None:
        while not self._news.empty():
            self._tell(self._news.get())

    def _hand_out(self, new_job: Callable[[int], _SharedBundle | None]) -> None:
        for player in sorted(self._players, key=lambda one: -one.device.meter.rate):
            threads = 1 if player.device.is_a_card else self.threads
            while player.has_room and threads:
                batches = max(player.batches, threads)
                job = self._unfinished(player, batches) or new_job(batches) or self._slow(player)
                if job is None:
                    break
                self._send(job, player, threads)

    def _unfinished(self, player: _Player, batches: int) -> _SharedBundle | None:
        """Returns the first bundle for `player` to take over, or None if there is none.

        That is one whose device has failed, cut to at most `batches` batches, or one that is
        overdue. The devices that are late with it get no new work for a while.
        """
        for place, job in enumerate(self._jobs):
            if job.results is not None:
                continue
            if not job.players:
                self._jobs[place : place + 1] = map(_SharedBundle, job.bundle.split(batches))
                return self._jobs[place]
            if _could_help(player, job) and self._is_overdue(job, player):
                for late in job.players:
                    late.batches, late.rests_until = 1, time.monotonic() + _SECONDS_OF_REST
                return job
        return None

    def _is_overdue(self, job: _SharedBundle, helper: _Player) -> bool:
        """Tells whether a job has taken too long, and much longer than `helper` would."""
        return all(
            (time.monotonic() - since) * self._share
            > _TIMES_AS_LONG * max(holder.seconds_allowed, helper.seconds)
            for holder, since in job.players.items()
        )

    def _slow(self, player: _Player) -> _SharedBundle | None:
        """Returns the first unfinished job that only devices under half as fast as `player` are
        playing, and that is small enough for `player`. Returns None if there is none."""
        half_its_rate = player.device.meter.rate / 2
        for job in self._jobs:
            is_slow = all(other.device.meter.rate < half_its_rate for other in job.players)
            if job.results is None and is_slow and _could_help(player, job):
                return job
        return None

    def _send(self, job: _SharedBundle, player: _Player, threads: int) -> None:
        job.players[player], player.held = time.monotonic(), player.held + 1
        answer = player.device.call(in_process.play_and_measure, Order.of(job.bundle), threads)
        answer.add_done_callback(lambda answer: self._answers.put((player, job, answer)))

    def _take_answers(self, patience: float) -> None:
        with suppress(Empty):
            self._take(*self._answers.get(timeout=patience))
        while not self._answers.empty():
            self._take(*self._answers.get())

    def _take(self, player: _Player, job: _SharedBundle, answer: _Answer) -> None:
        seconds = time.monotonic() - job.players.pop(player)
        player.held -= 1
        try:
            job.results, used = answer.result()
        except GpuError:  # smaller bundles need less memory, and may still fit
            player.batches = 1
        else:
            player.device.meter.add(job.bundle.games, used.card_seconds, used.core_seconds)
            player.learn(job.bundle, seconds * self._share)

    def _drop_cards_that_do_not_help(self) -> None:
        """Closes any GPU that costs more than it gives: the CPU time that goes into driving it
        would play more games than the GPU does. It does nothing unless the CPU hunts too."""
        *cards, last = self.devices
        if last.is_a_card or not last.meter.core_seconds:
            return
        games_of_a_core_second = last.meter.games / last.meter.core_seconds
        for card in cards:
            meter = card.meter
            is_known = card.is_ready and meter.games and meter.seconds > _SECONDS_TO_JUDGE
            if is_known and meter.games < meter.core_seconds * games_of_a_core_second:
                self._tell(f"Leaving out {card.name}: the cores play more without it.")
                card.close()
                meter.reset()


def _could_help(player: _Player, job: _SharedBundle) -> bool:
    return player not in job.players and len(job.bundle) <= player.batches
