"""Finds a machine's graphics cards, and starts a `Device` for each.

A back end is a way to drive cards: CUDA or OpenCL. `tell` shows the user a message.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from threading import Event

from ...wording.errors import GpuError, StoppedError, WorkError
from ..devices import choice
from ..devices.choice import AUTO, Card, Listing
from ..resolved import Search
from .device import CardStaysOut, Device, Way
from .in_process import open_a_card
from .process import Process

_SECONDS_TO_LIST = 120
_SECONDS_FOR_STRAGGLERS = 60  # the wait for other devices, once the first is ready


def _listing(backend: str, may_be_a_cpu: bool) -> Listing:
    """Lists a back end's cards, from another process, since the driver may crash or hang."""
    process = Process(f"the back end {backend}")
    try:
        return process.call(choice.list_cards, backend, may_be_a_cpu).result(_SECONDS_TO_LIST)
    except TimeoutError:
        raise GpuError(f"the driver of {backend} does not answer") from None
    finally:
        process.end()


def cards_for(backend: str, tell: Callable[[str], None]) -> list[Card]:
    """Lists the cards of a back end. For `auto` it lists those of every back end, which may be
    none, and warns the user if a faster back end cannot be used."""
    cards, failures = list[Card](), list[WorkError]()
    for name in choice.worth_trying() if backend == AUTO else [backend]:
        try:
            listing = _listing(name, may_be_a_cpu=backend != AUTO)
        except WorkError as error:
            if backend != AUTO:
                raise
            failures += [] if cards else [error]
        else:
            cards += listing.cards
            for remark in listing.remarks:
                tell(remark)
    if failures and cards:
        tell(f"Using {cards[0].backend}, since a faster back end cannot be used: {failures[0]}")
    elif failures:
        tell(CardStaysOut(f"Using the CPU, since the graphics card cannot be used: {failures[0]}"))
    return cards


def devices_for(
    cards: list[Card], search: Search, duty: int, tell: Callable[[str], None]
) -> list[Device]:
    """Starts one device for each card, however many drivers offer it. Equal names get numbers."""
    by_identity = defaultdict[tuple[int, int], list[Card]](list)
    for card in cards:
        by_identity[card.identity].append(card)
    twins = Counter(same[0].name for same in by_identity.values())
    devices, work = [], (type(search.strategy), search.settings, duty)
    for number, same in enumerate(by_identity.values()):
        name = same[0].name + (f" #{number}" if twins[same[0].name] > 1 else "")
        ways = [Way(card.driver, partial(open_a_card, card, *work)) for card in same]
        devices.append(Device(name, ways, tell, is_a_card=True))
    return devices


def wait_for_their_tests(devices: list[Device], stop: Event) -> None:
    """Waits until each device has opened and passed its test, or failed. Once one has passed, the
    others get at most _SECONDS_FOR_STRAGGLERS. Raises if none has passed, or if `stop` is set."""
    deadline = float("inf")
    while not all(one.has_been_tried.is_set() for one in devices) and time.monotonic() < deadline:
        if any(device.machine for device in devices):
            deadline = min(deadline, time.monotonic() + _SECONDS_FOR_STRAGGLERS)
        if stop.wait(0.02):
            raise StoppedError("stopped before the cards were ready")
    if not any(device.machine for device in devices):
        raise devices[0].failure or GpuError("no card could be opened")
