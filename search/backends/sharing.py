"""Shares a run's batches among cards, and the cores beside them, whatever their speeds.

A device that has room gets the next batches, as many as it has shown that it can play in a few
seconds. Results are yielded in order, but nobody waits for that: a fast device plays far ahead of
a slow one. If a bundle is overdue, or the run is about to end, a faster device plays it too.
Batches are pure, so either answer will do. The bundles of a device that fails go to the others.
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import TypeAlias

from ...engine.errors import GpuError, LostWorkersError
from ...engine.runs import DeviceRate
from ..devices.choice import CPU
from ..devices.machine import cores
from ..strategy import Bundle, Harvests
from . import in_process
from .device import Device
from .in_process import Order, Usage
from .pool import NextBundle, Pool

_POLL_SECONDS = 0.05
_AT_ONCE_ON_A_CARD = 4  # bundles: two on its streams, and two that wait or are being rewound
_AT_ONCE_ON_THE_CORES = 2
_SECONDS_ON_A_CARD, _SECONDS_ON_THE_CORES = 4.0, 1.0  # that a bundle may grow to take
_ROUNDS_AHEAD = 32  # times all that the devices hold at once, which bounds the memory
_TIMES_AS_LONG = 3  # as a bundle may take, after which it is overdue
_SECONDS_OF_REST = 60.0  # for a device that was overdue, as the cores are under a game
_SECONDS_TO_JUDGE = 15.0  # whether a card is worth the core time that feeding it takes

_Answer: TypeAlias = Future[tuple[Harvests, Usage]]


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
        """A slow card may take seconds over one batch, and hardly longer over a whole wave."""
        if not self.device.is_a_card:
            return _SECONDS_ON_THE_CORES
        return min(max(_SECONDS_ON_A_CARD, 2 * self.seconds_for_one), 3 * _SECONDS_ON_A_CARD)

    @property
    def has_room(self) -> bool:
        is_awake = time.monotonic() >= self.rests_until
        return self.device.is_ready and self.held < self.at_once and is_awake

    def learn(self, bundle: Bundle, seconds: float) -> None:
        """Lets its bundles grow. They never shrink: on a card, a smaller one may take as long."""
        assert self.device.machine is not None
        if len(bundle) == 1:
            self.seconds_for_one = max(self.seconds_for_one, seconds)
        most = self.device.machine.batches_in_a_bundle if self.device.is_a_card else math.inf
        wanted = len(bundle) * min(self.seconds_allowed / max(seconds, 1e-3), 4)
        self.batches, self.seconds = int(min(max(self.batches, wanted), most)), seconds


@dataclass(eq=False)
class _Job:
    bundle: Bundle
    players: dict[_Player, float] = field(default_factory=dict)  # and when each got it
    harvests: Harvests | None = None


class Sharing(Pool):
    """Plays on `devices`. With `threads` None, the cores have all that the cards leave them."""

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
        self._jobs: list[_Job] = []  # in the order of their batches
        self._answers: SimpleQueue[tuple[_Player, _Job, _Answer]] = SimpleQueue()
        passed = [(device, device.machine) for device in devices if device.machine]
        backends = (its.kernel if device.is_a_card else CPU for device, its in passed)
        self.backend = ", ".join(dict.fromkeys(backends))
        self.machines = [(0 if one.is_a_card else self.threads, its) for one, its in passed]
        self._pass_on_the_news()

    @property
    def threads(self) -> int:
        """Counts the threads that hunt on the cores now."""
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
    ) -> Iterator[tuple[Bundle, Harvests]]:
        self.measure_afresh()
        is_all_handed_out = False

        def new_job(batches: int) -> _Job | None:
            nonlocal is_all_handed_out
            most = _ROUNDS_AHEAD * sum(player.at_once for player in self._players)
            if should_finish() or len(self._jobs) >= most:
                return None
            if (bundle := next_bundle(batches)) is None:
                is_all_handed_out = True
                return None
            self._jobs.append(_Job(bundle))
            return self._jobs[-1]

        while not should_stop():
            self._pass_on_the_news()
            self._drop_cards_that_do_not_help()
            self._hand_out(new_job)
            if not self._jobs and (is_all_handed_out or should_finish()):
                return
            if self._jobs and (harvests := self._jobs[0].harvests) is not None:
                yield self._jobs.pop(0).bundle, harvests
                self._take_answers(patience=0)
            elif all(device.is_given_up for device in self.devices):
                self._pass_on_the_news()
                raise LostWorkersError("every GPU has computed wrongly")
            else:
                self._take_answers(_POLL_SECONDS)

    def _pass_on_the_news(self) -> None:
        while not self._news.empty():
            self._tell(self._news.get())

    def _hand_out(self, new_job: Callable[[int], _Job | None]) -> None:
        for player in sorted(self._players, key=lambda one: -one.device.meter.rate):
            threads = 1 if player.device.is_a_card else self.threads
            while player.has_room and threads:
                batches = max(player.batches, threads)
                job = self._unfinished(player, batches) or new_job(batches) or self._slow(player)
                if job is None:
                    break
                self._send(job, player, threads)

    def _unfinished(self, player: _Player, batches: int) -> _Job | None:
        """Returns the first job that nobody is playing, cut to `batches`, or that is overdue."""
        for place, job in enumerate(self._jobs):
            if job.harvests is not None:
                continue
            if not job.players:
                self._jobs[place : place + 1] = map(_Job, job.bundle.split(batches))
                return self._jobs[place]
            if _could_help(player, job) and self._is_overdue(job, player):
                for late in job.players:
                    late.batches, late.rests_until = 1, time.monotonic() + _SECONDS_OF_REST
                return job
        return None

    def _is_overdue(self, job: _Job, helper: _Player) -> bool:
        """Tells whether a job has taken too long, and much longer than `helper` would."""
        return all(
            (time.monotonic() - since) * self._share
            > _TIMES_AS_LONG * max(holder.seconds_allowed, helper.seconds)
            for holder, since in job.players.items()
        )

    def _slow(self, player: _Player) -> _Job | None:
        """Returns the first job that only much slower devices are playing."""
        half_its_rate = player.device.meter.rate / 2
        for job in self._jobs:
            is_slow = all(other.device.meter.rate < half_its_rate for other in job.players)
            if job.harvests is None and is_slow and _could_help(player, job):
                return job
        return None

    def _send(self, job: _Job, player: _Player, threads: int) -> None:
        job.players[player], player.held = time.monotonic(), player.held + 1
        answer = player.device.call(in_process.play_and_measure, Order.of(job.bundle), threads)
        answer.add_done_callback(lambda answer: self._answers.put((player, job, answer)))

    def _take_answers(self, patience: float) -> None:
        with suppress(Empty):
            self._take(*self._answers.get(timeout=patience))
        while not self._answers.empty():
            self._take(*self._answers.get())

    def _take(self, player: _Player, job: _Job, answer: _Answer) -> None:
        seconds = time.monotonic() - job.players.pop(player)
        player.held -= 1
        try:
            job.harvests, used = answer.result()
        except GpuError:  # smaller bundles need less memory, and may still fit
            player.batches = 1
        else:
            player.device.meter.add(job.bundle.games, used.card_seconds, used.core_seconds)
            player.learn(job.bundle, seconds * self._share)

    def _drop_cards_that_do_not_help(self) -> None:
        """Ends a card that plays fewer games than the cores would in the time that it takes of
        them."""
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


def _could_help(player: _Player, job: _Job) -> bool:
    return player not in job.players and len(job.bundle) <= player.batches
