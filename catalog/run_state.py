"""Tells a run's state, such as running, stalled or finished. A run that was received from a
teammate counts as at work if its latest progress is recent."""

import time
from typing import Literal, NamedTuple, TypeAlias

from ..tracking.runs import Run
from ..wording.times import seconds_at

State: TypeAlias = Literal["running", "paused", "stalled", "stopped", "finished", "elsewhere"]

_SECONDS_TO_BEGIN = 300  # to compile, and to play a first batch
_SECONDS_OF_SILENCE, _PAUSES_OF_SILENCE = 30, 4  # stalled after 30 s plus 4 of its longest waits
_SECONDS_FOR_NEWS_TO_COME = 1800  # a friend's file is written every few minutes, and must be synced


class RunState(NamedTuple):
    state: State
    is_at_work: bool = False
    silent_seconds: float | None = None  # since its last batch, if a hunt may be playing it


def state_of(run: Run, has_a_process: bool) -> RunState:
    silence = time.time() - seconds_at(run.updated_at)
    if has_a_process and run.paused:
        return RunState("paused")
    if has_a_process:
        patience: float = _SECONDS_TO_BEGIN
        if run.recent_pause is not None:
            patience = _SECONDS_OF_SILENCE + _PAUSES_OF_SILENCE * run.recent_pause
        is_running = silence <= patience
        return RunState("running" if is_running else "stalled", is_running, max(silence, 0))
    if run.is_finished:
        return RunState("finished")
    if run.played_here or not run.received:
        return RunState("stopped")
    is_at_work = run.recent_rate is not None and abs(silence) < _SECONDS_FOR_NEWS_TO_COME
    return RunState("elsewhere", is_at_work, max(silence, 0))
