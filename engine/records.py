"""The name that `runs` had in version 0.2. Plugins and pickles of that time may still use it."""

from .runs import Find, Ledger, Progress, Run, Settings, Step, Stored, now

__all__ = ["Find", "Ledger", "Progress", "Run", "Settings", "Step", "Stored", "now"]
