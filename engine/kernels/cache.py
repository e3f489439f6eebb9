"""Keeps compiled code on disk, under a hash of all the source that it can depend on.

The hash covers the function's module, and every module of bmn that it imports, however indirectly.
numba's own cache is not enough: it goes stale when a callee in another file changes, and two
processes that compile different signatures at once can claim the same file.
"""

import ast
import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import numba

_PACKAGE = __name__.partition(".")[0]


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


@cache
def _source_of(module: str) -> bytes:
    path = getattr(sys.modules[module], "__file__", None)
    return Path(path).read_bytes() if path else b""


def _names_imported_by(module: str) -> Iterator[str]:
    """Yields the dotted names that a module imports at top level. Imports inside a function are
    left out, as numba cannot compile them."""
    for node in ast.parse(_source_of(module)).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            written = "." * node.level + (node.module or "")
            yield (base := resolve_name(written, sys.modules[module].__package__))
            yield from (f"{base}.{alias.name}" for alias in node.names)


@cache
def _imports_of(module: str) -> frozenset[str]:
    packages = (_PACKAGE, module.partition(".")[0])
    names = _names_imported_by(module)
    return frozenset(n for n in names if n in sys.modules and n.partition(".")[0] in packages)


@cache
def fingerprint(module: str) -> str:
    """Hashes numba's version, a module's source, and that of the modules that it imports, however
    indirectly, from bmn or from its own package.

    The result is remembered. Call this while the module is being imported, so that the hash is of
    the code that was loaded, even if a file is edited later.
    """
    found, waiting = set[str](), [module]
    while waiting:
        found.add(name := waiting.pop())
        waiting += _imports_of(name) - found
    return _digest(numba.__version__.encode(), *map(_source_of, sorted(found)))


class CacheFiles:
    """Keeps one function's compiled code, in a file for each signature, each with a checksum."""

    def __init__(self, folder: str, stem: str, module: str) -> None:
        self._folder, self._stem, self._fingerprint = folder, stem, fingerprint(module)

    def _file(self, key: object) -> Path:
        name = _digest(self._fingerprint.encode(), repr(key).encode())
        return Path(self._folder, f"{self._stem}-{name}.nbc")

    def load(self, key: object) -> object:
        """Returns the saved code, or None if it is missing or damaged. It checks a checksum
        first, since running damaged code could crash the process."""
        with suppress(Exception):  # unpickling can raise anything
            checksum, _, code = self._file(key).read_bytes().partition(b"\n")
            if checksum.decode() == _digest(code):
                return pickle.loads(code)
        return None

    def save(self, key: object, code: object) -> None:
        """Saves the code, and ignores errors: a missing or damaged file only costs a recompile."""
        with suppress(Exception):
            from numba.core.serialize import dumps

            pickled = dumps(code)
            self._file(key).write_bytes(_digest(pickled).encode() + b"\n" + pickled)
