"""Defines the errors that bmn raises."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

from .quoting import quoted

if TYPE_CHECKING:
    from ..engine.game import Game


class BadInputError(ValueError):
    """A deal, deck, option or file cannot be used as given. The message names the cause."""


class WorkError(RuntimeError):
    """The input was good, but a check failed or the work could not be done."""


class LostWorkersError(WorkError):
    """The cluster or the GPUs can play no more batches for now."""


class LostDatabaseError(WorkError):
    """The file of an open database was deleted, renamed or replaced."""


class GpuError(WorkError):
    """A GPU, or the process that drives it, has failed. A fresh process may mend that."""


class WrongResultError(GpuError):
    """A GPU has computed wrongly, so that card is not tried again through the same driver."""


class UnsavedFindsError(WorkError):
    """A hunt ended before all its work reached the database. The message says where the rest is.

    `games` are the finds that could not be written to the run's journal (its backup file) either.
    """

    def __init__(self, message: str, games: Sequence[Game] = ()) -> None:
        super().__init__(message)
        self.games = list(games)


class StoppedError(WorkError):
    """A search was asked to stop while it was still waiting for its workers."""


class RetiredError(WorkError):
    """A run was made by another version of its strategy, so its batches cannot be played again."""


class CancelledError(Exception):
    """Abandons the batch being played, because the search has stopped. It is caught inside the
    search, so users never see it."""


def whole_number(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    """Returns `value` as an int. Raises unless it is a whole number from `least` to `most`."""
    if not isinstance(value, Real) or isinstance(value, bool) or value % 1 != 0:
        raise BadInputError(f"{name} must be a whole number, not {quoted(value)}")
    number: int = int(value)  # type: ignore[call-overload]
    if not least <= number <= most:
        bound = f"at least {least:,}" if number < least else f"at most {most:,}"
        raise BadInputError(f"{name} must be {bound}")
    return number
