"""Defines the decorators that compile kernels with numba.

Compiling takes many seconds, so the result is cached on disk. `@kernel` is for a function that
Python calls. `@step` and `@inline` are for a function that only compiled code calls. A function
with either of those two cannot allocate arrays.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numpy.typing import NDArray

from .cache import CacheFiles, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])
Bytes: TypeAlias = NDArray[np.uint8]
Integers: TypeAlias = NDArray[np.int64]


def _use_our_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """Makes numba cache `compiled` in bmn's own files. May raise if numba's internals change."""
    from numba.core.caching import FunctionCache

    cache = FunctionCache(function)
    # Without these, numba would ignore our files and use its own, which go stale.
    if hasattr(cache, "_cache_file") and hasattr(compiled, "_cache"):
        cache._cache_file = CacheFiles(
            cache.cache_path, cache._impl.filename_base, function.__module__
        )
        compiled._cache = cache


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It runs without the GIL, and is cached on disk.

    If no cache folder can be written, or the private parts of numba that the cache uses have
    changed, each process compiles the function anew.
    """
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(Exception):
        _use_our_cache(compiled, function)
    return cast(Function, compiled)


def cached_on_disk(compiler: Function) -> Function:
    """Decorates a function that returns machine code, to cache its results on disk by arguments."""

    files = None
    with suppress(Exception):  # as for a `kernel`
        from numba.core.caching import FunctionCache

        files = CacheFiles(
            FunctionCache(compiler).cache_path, compiler.__name__, compiler.__module__
        )

    @wraps(compiler)
    def cached(*arguments: object) -> object:
        code = files.load(arguments) if files else None
        if code is None:
            with event.trigger_event("numba:compile"):
                code = compiler(*arguments)
            if files:
                files.save(arguments, code)
        return code

    return cast(Function, cached)


_STEP = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _for_kernels(function: Function, **options: bool) -> Function:
    with suppress(Exception):  # hash the source now, as it may be edited before a caller loads
        fingerprint(function.__module__)
    return cast(Function, njit(_nrt=False, **options, **_STEP)(function))


def step(function: Function) -> Function:
    """Compiles a function for kernels to call. It has no reference counting, so cannot allocate."""
    return _for_kernels(function)


def inline(function: Function) -> Function:
    """Compiles a function for kernels to call, as `step` does, and always inlines it."""
    return _for_kernels(function, forceinline=True)


@inline
def as_int64(number: Any) -> int:
    """Casts an argument to int64, so that numba does not compile the callee again for each literal
    and integer type."""
    return np.int64(number)  # type: ignore[return-value]


@inline
def as_bool(value: Any) -> bool:
    """Casts to bool. Given a literal, numba would compile the called function for each value."""
    return np.bool_(value)  # type: ignore[return-value]


@inline
def copy(target: NDArray[Any], source: NDArray[Any]) -> None:
    """Copies an array. `target[:] = source` would allocate, in case the two overlap."""
    for index in range(len(source)):
        target[index] = source[index]


def timing_compilation(report: Callable[[float], None]) -> AbstractContextManager[object]:
    """Returns a context that, on exit, reports the seconds spent compiling, if there were any."""
    return cast(AbstractContextManager[object], event.install_timer("numba:compile", report))


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` the first time that compiling starts inside the `with` block. Loading code
    from the cache does not count."""

    class FirstCompilation(event.Listener):  # type: ignore[misc]
        seen = False

        def on_start(self, _: object) -> None:
            if not self.seen:
                self.seen = True
                notify()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield
