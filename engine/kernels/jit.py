"""The decorators that compile kernels with numba, and the cache that keeps them on disk.

Compiling a hunt takes many seconds, so it must happen only once. Python calls a `kernel`; kernels
call a `step` or an `inline`, which cannot allocate.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba import njit
from numba.core import event
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Bytes: TypeAlias = NDArray[np.uint8]
Integers: TypeAlias = NDArray[np.int64]


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


_PACKAGE = Path(__file__).parents[2]
_SOURCES = _digest(
    numba.__version__.encode(),
    *(
        path.read_bytes()
        for sources in ("*/kernels/*.py", "search/breed/*.py")
        for path in sorted(_PACKAGE.glob(sources))
    ),
)


class _CacheFiles:
    """One file for each signature, named by a hash of every kernel's source, with a checksum.

    numba's own files go stale when a callee in another file changes, and two processes that
    compile different signatures at once can claim the same file.
    """

    def __init__(self, folder: str, stem: str) -> None:
        self.folder, self.stem = folder, stem

    def _file(self, key: object) -> Path:
        return Path(
            self.folder, f"{self.stem}-{_digest(_SOURCES.encode(), repr(key).encode())}.nbc"
        )

    def load(self, key: object) -> object:
        """None unless the file is just as it was written: damaged machine code would crash."""
        with suppress(Exception):  # unpickling can raise anything
            checksum, _, code = self._file(key).read_bytes().partition(b"\n")
            if checksum.decode() == _digest(code):
                return pickle.loads(code)
        return None

    def save(self, key: object, code: object) -> None:
        """A file that a full disk or a second writer spoils costs a compilation, no more."""
        with suppress(Exception):
            from numba.core.serialize import dumps

            pickled = dumps(code)
            self._file(key).write_bytes(_digest(pickled).encode() + b"\n" + pickled)


def _use_our_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """numba offers no public way to do this, so it may raise anything in another release."""
    from numba.core.caching import FunctionCache

    cache = FunctionCache(function)
    # Without these, numba would ignore our files and use its own, which go stale.
    if hasattr(cache, "_cache_file") and hasattr(compiled, "_cache"):
        cache._cache_file = _CacheFiles(cache.cache_path, cache._impl.filename_base)
        compiled._cache = cache


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It runs without the GIL, and is cached on disk.

    If no folder can be written, or numba's cache is not as we know it, it is compiled on every run.
    """
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(Exception):
        _use_our_cache(compiled, function)
    return cast(Function, compiled)


def cached_on_disk(compiler: Function) -> Function:
    """For a compiler of our own: keeps its machine code beside the kernels', by its arguments."""

    @wraps(compiler)
    def cached(*arguments: object) -> object:
        files = code = None
        with suppress(Exception):  # as for a `kernel`
            from numba.core.caching import FunctionCache

            files = _CacheFiles(FunctionCache(compiler).cache_path, compiler.__name__)
            code = files.load(arguments)
        if code is None:
            with event.trigger_event("numba:compile"):
                code = compiler(*arguments)
            if files:
                files.save(arguments, code)
        return code

    return cast(Function, cached)


_STEP = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def step(function: Function) -> Function:
    """Compiles a function for kernels to call. It cannot allocate, so it counts no references."""
    return cast(Function, njit(_nrt=False, **_STEP)(function))


def inline(function: Function) -> Function:
    """A `step` that is always compiled into its caller."""
    return cast(Function, njit(_nrt=False, forceinline=True, **_STEP)(function))


@inline
def as_int64(number: Any) -> int:
    """As an int64. numba compiles a function again for every literal and integer type passed."""
    return np.int64(number)  # type: ignore[return-value]


@inline
def as_bool(value: Any) -> bool:
    """`as_int64` for truth values."""
    return np.bool_(value)  # type: ignore[return-value]


@inline
def copy(target: NDArray[Any], source: NDArray[Any]) -> None:
    """`target[:] = source` would allocate, in case the two overlap."""
    for index in range(len(source)):
        target[index] = source[index]


def timing_compilation(report: Callable[[float], None]) -> AbstractContextManager[object]:
    """On leaving, reports the seconds that went on compiling, if any did."""
    return cast(AbstractContextManager[object], event.install_timer("numba:compile", report))


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once if anything inside has to be compiled and is not in the cache."""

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
