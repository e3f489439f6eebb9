"""A GPU that is not there: its kernels' own source, built by the C compiler and run on the CPU."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from bmn.search.devices.stream import Memory, Stream, Timeline

COMPILER = os.environ.get("CC", "cc")

# Threads run last to first, so that nothing can rest on their order. Arguments that a kernel does
# not have are harmless to pass.
_LAUNCHER = """
#define TWELVE(each) each(0), each(1), each(2), each(3), each(4), each(5), \\
                     each(6), each(7), each(8), each(9), each(10), each(11)
#define KIND(index) u64
#define WORD(index) words[index]
void launch(void (*kernel)(TWELVE(KIND)), u32 threads, const u64 *words) {
    for (THREAD = THREADS = threads; THREAD--;) kernel(TWELVE(WORD));
}
"""
_FENCE, _UNWRITTEN = 4096, 0xA5  # bytes around each room, and what all new memory holds


def build(source, library):
    flags = ["-std=c11", "-O1", "-shared", "-fPIC", "-Wall", "-Werror", "-Wno-unused-value"]
    command = [COMPILER, *flags, "-xc", "-", "-o", library]
    subprocess.run(command, input=source + _LAUNCHER, text=True, check=True)


@cache
def built(source):
    with tempfile.TemporaryDirectory() as folder:
        build(source, library := Path(folder, "kernels.so"))
        return ctypes.CDLL(library)


class EmulatedStream(Stream):
    """It notes each launch, and fails one that writes beside its memory."""

    def __init__(self, multiprocessors=1):
        super().__init__("emulated GPU", multiprocessors, Timeline())
        self.launched = []

    def _allocate(self, size):
        return Memory(np.full(size + 2 * _FENCE, _UNWRITTEN, np.uint8)[_FENCE:-_FENCE], size)

    def _write(self, memory, array):
        memory.buffer[: array.nbytes] = array.reshape(-1).view(np.uint8)

    def _read(self, memory, array):
        array.view(np.uint8)[:] = memory.buffer[: array.nbytes]

    def _sleep_until_done(self):
        return 0, 0

    def _launch(self, source, kernel, threads, *arguments):
        self.launched.append(kernel)
        rooms = [one.buffer for one in arguments if isinstance(one, Memory)]
        words = [one.buffer.ctypes.data if isinstance(one, Memory) else one for one in arguments]
        library = built(source)
        library.launch(library[kernel], threads, (ctypes.c_uint64 * 12)(*words))
        for room in rooms:
            assert (np.r_[room.base[:_FENCE], room.base[-_FENCE:]] == _UNWRITTEN).all()
