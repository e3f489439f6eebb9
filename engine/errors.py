"""Defines the errors that bmn raises, and helpers that word its messages."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .game import Game


class BadInputError(ValueError):
    """A deal, deck, option or file cannot be used as given. The message names the cause."""


class WorkError(RuntimeError):
    """The input was good, but a check failed or the work could not be done."""


class LostWorkersError(WorkError):
    """The cluster or the cards can play no more batches for now."""


class LostDatabaseError(WorkError):
    """The file of an open database was deleted, renamed or replaced."""


class GpuError(WorkError):
    """A GPU, or the process that drives it, has failed. A fresh process may mend that."""


class WrongResultError(GpuError):
    """A GPU has computed wrongly, so it is not tried again."""


class UnsavedFindsError(WorkError):
    """A hunt has ended with a database that lacks some of its work. The message says where that is.

    `games` are the finds that its journal could not take either.
    """

    def __init__(self, message: str, games: Sequence[Game] = ()) -> None:
        super().__init__(message)
        self.games = list(games)


class StoppedError(WorkError):
    """A search was asked to stop while it was still waiting for its workers."""


class RetiredError(WorkError):
    """A run was made by another version of its strategy, so its batches cannot be played again."""


class CancelledError(Exception):
    """A search has stopped and no longer wants the batch in play. Its callers never see this."""


def printable(text: str) -> str:
    """Escapes the control characters of untrusted text, so that a terminal shows them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def in_one_line(cause: object) -> str:
    return " ".join(str(cause).split())


def quoted(text: object, limit: int = 60) -> str:
    """Quotes untrusted text for an error message, escaped and cut to `limit` characters."""
    text = str(text)
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


def whole_number(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    """Returns `value` as an int. Raises unless it is a whole number from `least` to `most`."""
    if not isinstance(value, Real) or isinstance(value, bool) or value % 1 != 0:
        raise BadInputError(f"{name} must be a whole number, not {quoted(value)}")
    number: int = int(value)  # type: ignore[call-overload]
    if not least <= number <= most:
        bound = f"at least {least:,}" if number < least else f"at most {most:,}"
        raise BadInputError(f"{name} must be {bound}")
    return number


def plural(count: int | None, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
