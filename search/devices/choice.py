"""Lists the back ends that `--backend` names, and imports CUDA's or OpenCL's only on demand.

A hunt's own process never opens a graphics card. Each card has a process of its own, which calls
`open_card`.
"""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from . import cards

if TYPE_CHECKING:
    from .gpu import Gpu

AUTO, CPU = "auto", "cpu"
_GPU_BACKENDS = {  # modules of this folder, best first, each with a check for a suitable card
    "cuda": cards.has_nvidia,
    "opencl": cards.has_opencl_card,
}
BACKENDS = (AUTO, CPU, *_GPU_BACKENDS)

_opened: dict[str, Gpu] = {}


class Card(NamedTuple):
    """A graphics card as one driver lists it. Several drivers may offer the same card."""

    backend: str
    address: tuple[int, ...]  # the numbers by which its back end opens it
    name: str
    driver: str
    identity: tuple[int, int]  # its maker, and its place among the driver's cards of that maker


class Listing(NamedTuple):
    cards: list[Card]
    remarks: tuple[str, ...] = ()  # about cards that were left out


class _Backend(Protocol):
    """The functions that a back end's module has."""

    def list_cards(self, may_be_a_cpu: bool) -> Listing:
        """Lists at least one card, or raises a `WorkError` that explains why there is none. With
        `may_be_a_cpu`, a back end that has no GPU may list a CPU that it can drive instead."""

    def open_card(self, card: Card) -> Gpu: ...


def backend_or_default(backend: str | None) -> str:
    backend = backend or os.environ.get("BMN_BACKEND") or AUTO
    if backend not in BACKENDS:
        raise BadInputError(f"unknown back end {quoted(backend)}: use one of {', '.join(BACKENDS)}")
    return backend


def worth_trying() -> list[str]:
    """Lists the back ends that this machine seems to have a card for, the best first."""
    return [name for name, sees_a_card in _GPU_BACKENDS.items() if sees_a_card()]


def _module(backend: str) -> _Backend:
    return cast(_Backend, import_module(f"{__package__}.{backend}"))


def list_cards(backend: str, may_be_a_cpu: bool) -> Listing:
    return _module(backend).list_cards(may_be_a_cpu)


def open_card(card: Card) -> None:
    _opened[card.backend] = _module(card.backend).open_card(card)


def gpu(backend: str) -> Gpu:
    """Returns the card that this process has opened."""
    return _opened[backend]
