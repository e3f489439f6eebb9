"""Writes and reads moments in UTC, and puts spans of time into words."""

import time
from datetime import UTC, datetime


def now() -> str:
    return moment_at(time.time())


def moment_at(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_at(moment: str) -> float:
    """Returns an ISO time as seconds since 1970. It returns 0 for an earlier time, and for an
    invalid one, which an imported file may hold."""
    try:
        return max(datetime.fromisoformat(moment).timestamp(), 0)
    except (ValueError, OverflowError, OSError):
        return 0


def duration(seconds: float) -> str:
    units = (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60))
    name, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("second", 1))
    count = seconds / length
    decimals = 1 if count < 10 else 0
    return f"{count:.1e} {name}s" if count >= 1e9 else f"{count:,.{decimals}f} {name}s"


def last_heard(moment: str) -> str:
    """Says how long ago an ISO time was, as in "3.0 hours ago". It gives only the date if the time
    is over a week ago, or over an hour in the future."""
    seconds = time.time() - seconds_at(moment)
    if not -3600 < seconds < 7 * 86_400:
        return moment[:10]
    return "just now" if seconds < 120 else f"{duration(seconds)} ago"
