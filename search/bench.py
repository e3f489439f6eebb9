"""Implements `bmn bench`: tests and times the devices, and hashes the finds of fixed batches."""

from __future__ import annotations

import hashlib
import platform
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from random import Random
from threading import Event
from typing import Any, NamedTuple

from ..engine import rules as rulebook
from ..engine.arrays import to_array, to_hands
from ..engine.cards import Deck, Position
from ..engine.game import replay
from ..engine.kernels.chance import shuffled_deals
from ..engine.variants import replay_under
from ..engine.vectors import kernel_for
from ..engine.war.reference import Referee, State
from ..engine.war.rules import STANDARD, Rules
from ..tracking.odds import chance_of_a_game, measured_gain
from ..tracking.runs import DeviceRate, Find, Settings
from ..version import VERSION
from .backends.in_process import names_of
from .backends.pool import Pool
from .backends.sharing import Sharing
from .backends.workers import Hardware, assembled
from .breed.strategy import Breed
from .devices.choice import CPU, backend_or_default
from .measure.stats import stats
from .plain.climb import Climb
from .plain.random_starts import Random as RandomDeals
from .plain.random_starts import Rewind
from .resolved import Search, resolve
from .selection import Wanted
from .strategy import Bundle
from .war.stats import stats as war_stats

_DEALING = (RandomDeals.name, Rewind.name, Climb.name)  # the strategies of the main signature
_RECORD = 8344
_GPU_SURVIVOR_CARDS = 2500  # for `rewind`; with a lower threshold the GPU would wait for the CPU
_TIMES_AS_LONG_FOR_A_HUNT = 6
_PASSED = "passed"
_IN_A_LONG_HUNT = Wanted(to_enter=4500)
_STANDARD = Deck.parse("standard")


class TimedDevice(NamedTuple):
    name: str
    driver: str  # for the CPU, its kernel
    self_test: str  # "passed", or what went wrong
    games_per_second: float  # in a hunt, beside the other devices
    busy: float
    seconds_to_record: float | None  # the mean wait on this device alone


@dataclass(frozen=True)
class Benchmark:
    """The result of `bench`: a hunt's speed on this machine. The fields from `signature` on are set
    only by `bench(everything=True)`."""

    system: str
    devices: list[TimedDevice]
    cpu: str
    kernel: str
    backend: str
    hunt_games_per_second: float  # of `breed` on the whole machine
    seconds_to_record: float | None  # the mean wait at that rate
    signature: str = ""
    breed_signature: str = ""
    games_per_second: dict[str, float] = field(default_factory=dict)
    breeding_gain: dict[str, float] = field(default_factory=dict)  # over rewinding, by back end

    @property
    def times_reference(self) -> dict[str, float]:
        rates = self.games_per_second
        # A workload is compared with its own reference, as "war stats" is with "war reference".
        own = {name: f"{name.rpartition(' ')[0]} reference" for name in rates}
        return {
            name: rate / rates.get(own[name], rates["reference"]) for name, rate in rates.items()
        }

    def as_dict(self) -> dict[str, Any]:
        devices = [device._asdict() for device in self.devices]
        return {**vars(self), "devices": devices, "times_reference": self.times_reference}


def _fixed_finds(strategy: str) -> list[Find]:
    search = Search.of(Settings(strategy, min_cards=1700))
    return search.finds(search.bundle_at(1, 0, 1 << 16, Wanted(1700, 1700)))


def signature(strategies: Iterable[str] = _DEALING) -> str:
    """Returns a hash of the strategies' finds in fixed batches. It is the same on every machine,
    and after any change that only makes the code faster."""
    digest = hashlib.sha256()
    for finds in map(_fixed_finds, strategies):
        rows = [(find.deal, find.cards, *map(tuple, find.lineage)) for find in finds]
        digest.update(repr(rows).encode())
    return digest.hexdigest()[:16]


def _test_of_the_cpu() -> str:
    finds = _fixed_finds(Breed.name)
    agree = finds and all(
        replay(Position(*one.deal.split("/"))).cards == one.cards for one in finds
    )
    return _PASSED if agree else "FAILED: its finds differ from their replay on the plain rules"


def _reference(rules: rulebook.Rules, index: int) -> int:
    deals = shuffled_deals(to_array(_STANDARD.cards), 1, 100 * index, 100)
    sizes = rules.hand_sizes(_STANDARD.size)
    return len([replay_under(rules, to_hands(deal, sizes)) for deal in deals])


def _stats(rules: rulebook.Rules, index: int) -> int:
    return stats(100_000, rules=rules, seed=index, threads=1).games


def _war_reference(index: int) -> int:
    """Plays 20 random games of War on the plain Python rules, as a baseline for speeds. `index` is
    the seed. Returns the number of games."""
    chance, ranks = Random(index), STANDARD.ranks
    referee = Referee(Rules(), STANDARD, chance.random)
    for _ in range(20):
        chance.shuffle(ranks)
        state = State(tuple(ranks[:26]), tuple(ranks[26:]))
        while not state.is_over:
            state, _pile = referee.move(state)
    return 20


def _strategy(search: Search, index: int) -> int:
    search.play(search.bundle_at(1, index, search.batch_games, _IN_A_LONG_HUNT))
    return search.batch_games


def _time_a_hunt(pool: Pool, search: Search, seconds: float) -> tuple[DeviceRate, ...]:
    """Plays as a long hunt would for `seconds`, and returns each device's speed. The first third of
    the time is not measured, since bundles are still growing then."""
    batches_played, began, is_measuring = 0, time.perf_counter(), False

    def next_bundle(batches: int) -> Bundle:
        nonlocal batches_played
        first, batches_played = batches_played, batches_played + batches
        return search.bundle_at(1, first, batches * search.batch_games, _IN_A_LONG_HUNT)

    for _ in pool.play(next_bundle, bool, bool):
        spent = time.perf_counter() - began
        if is_measuring and spent >= seconds and any(one.games_per_second for one in pool.rates()):
            break
        if not is_measuring and spent >= seconds / 3:
            is_measuring = True
            pool.measure_afresh()
    return pool.rates()


def _wait_for_the_record(rate: float) -> float | None:
    finds_a_second = rate * (chance_of_a_game(Settings(Breed.name), _RECORD + 1) or 0)
    return 1 / finds_a_second if finds_a_second else None


def _timed(pool: Pool, rates: tuple[DeviceRate, ...]) -> list[TimedDevice]:
    tests = [(kernel_for(_STANDARD), _test_of_the_cpu())] * len(rates)
    for place, device in enumerate(pool.devices if isinstance(pool, Sharing) else ()):
        if device.is_a_card:
            tests[place] = device.driver, f"FAILED: {device.failure}" if device.failure else _PASSED
    return [
        TimedDevice(name, *test, rate, busy, _wait_for_the_record(rate))
        for (name, rate, busy, _), test in zip(rates, tests, strict=True)
    ]


def _workloads() -> Iterator[tuple[str, Callable[[int], int]]]:
    for prefix, rules in (("", rulebook.USUAL), ("4 players ", rulebook.Rules(4))):
        yield f"{prefix}reference", partial(_reference, rules)
        yield f"{prefix}stats", partial(_stats, rules)
    yield "war reference", _war_reference
    yield "war stats", lambda index: war_stats(20_000, seed=index, threads=1).games
    for name in (*_DEALING, Breed.name):
        yield name, partial(_strategy, resolve(Settings(name)))


def _breeding_gain(breeding_rate: float, rewinding_rate: float, rewinding: Settings) -> float:
    """Estimates how many times sooner `breed` beats the record than `rewind`, from each one's games
    a second and its chance of a record in a game."""
    breeding_odds, rewinding_odds = (
        measured_gain(settings, _RECORD) or 0 for settings in (Settings(Breed.name), rewinding)
    )
    return breeding_rate * breeding_odds / (rewinding_rate * rewinding_odds)


def _rate(work: Callable[[int], int], seconds: float) -> float:
    work(0)  # compiles
    games, started, indices = 0, time.perf_counter(), count(1)
    while not games or time.perf_counter() - started < seconds:
        games += work(next(indices))
    return games / (time.perf_counter() - started)


def bench(
    seconds: float = 1.0,
    backend: str | None = None,
    tell: Callable[[str], None] = lambda _: None,
    *,
    everything: bool = False,
) -> Benchmark:
    """Tests the devices that a hunt would use, and times a hunt of the standard deck on them for
    six times `seconds`. With `everything`, it also times other strategies, `stats` and the plain
    Python rules, for about `seconds` each. `tell` shows the user any messages."""
    hardware = Hardware(backend_or_default(backend), None, None, has_low_priority=False)
    breeding = resolve(Settings(Breed.name))
    with assembled(hardware, breeding, tell, Event()) as pool:
        rates = _time_a_hunt(pool, breeding, _TIMES_AS_LONG_FOR_A_HUNT * seconds)
    whole = sum(device.games_per_second for device in rates)
    result = Benchmark(
        system=f"bmn {VERSION}, Python {platform.python_version()}, {platform.platform()}",
        devices=_timed(pool, rates),
        cpu=names_of(machine for _, machine in pool.machines),
        kernel=kernel_for(_STANDARD),
        backend=pool.backend,
        hunt_games_per_second=whole,
        seconds_to_record=_wait_for_the_record(whole),
    )
    return _with_everything(result, hardware, seconds) if everything else result


def _with_everything(result: Benchmark, hardware: Hardware, seconds: float) -> Benchmark:
    rates = {name: _rate(work, seconds) for name, work in _workloads()}
    gains = {CPU: _breeding_gain(rates[Breed.name], rates[Rewind.name], Settings(Rewind.name))}
    if result.backend != CPU:
        rewinding = resolve(Settings(Rewind.name, survivor_cards=_GPU_SURVIVOR_CARDS))
        with assembled(hardware, rewinding, lambda _: None, Event()) as pool:
            devices = _time_a_hunt(pool, rewinding, _TIMES_AS_LONG_FOR_A_HUNT * seconds)
        rate = rates["rewind on every device"] = sum(one.games_per_second for one in devices)
        gains[result.backend] = _breeding_gain(
            result.hunt_games_per_second, rate, rewinding.settings
        )
    return replace(
        result,
        signature=signature(),
        breed_signature=signature([Breed.name]),
        games_per_second=rates,
        breeding_gain=gains,
    )
