"""Handles the signals that ask a program to end, so that it can save its work first."""

import _thread
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer, current_thread, main_thread

_NAMES = "SIGINT SIGTERM SIGHUP SIGQUIT SIGUSR1 SIGUSR2 SIGALRM SIGXCPU SIGBREAK"
_STOPPING = [getattr(signal, name) for name in _NAMES.split() if hasattr(signal, name)]
_ALWAYS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def losing_no_interrupt() -> Iterator[None]:
    """Raises a Ctrl-C again if it lands in a finalizer, where Python would print and drop it."""
    usual, timers = sys.unraisablehook, list[Timer]()

    def hook(failure: "sys.UnraisableHookArgs") -> None:
        if failure.exc_type is KeyboardInterrupt:
            timers.append(Timer(0.01, _thread.interrupt_main))
            timers[-1].start()
        else:
            usual(failure)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for timer in timers:
            timer.cancel()


@contextmanager
def on_stopping_signals(handler: Callable[..., object]) -> Iterator[None]:
    """Calls `handler` for each signal in `_STOPPING` that arrives during the `with` block.

    A signal that was being ignored, as under `nohup`, stays ignored, except Ctrl-C and SIGTERM.
    Outside the main thread this does nothing, since Python lets no other thread set a handler.
    """
    numbers = _STOPPING if current_thread() is main_thread() else []
    previous = {
        number: signal.signal(number, handler)
        for number in numbers
        if number in _ALWAYS or signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
