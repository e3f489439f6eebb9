"""Builds `stand_in_driver.c`, and gives the processes that start afterwards its cards.

The driver reads and writes one folder. For card N, a file named `error-N`, `allocation-N`, `hang-N`
or `wrong-N` causes that fault once, and `launches-N` lists its launches of `grow`.
"""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from emulated_gpu import COMPILER, build

import bmn
from bmn.search.breed import gpu_code
from bmn.search.breed.strategy import Breed
from bmn.search.census import lengths
from bmn.search.plain import gpu

FAST = 1e12  # games a second, at which a launch takes only the time of running it on the CPU


@bmn.register
class SmallBreed(Breed):
    """A batch is one island, since the stand-in plays only a few million games a second."""

    name = "small-breed"

    def batch_games(self, settings):
        return 1 << 16

    def batches_in_a_bundle(self, settings, backend):
        return 4


class Launch(NamedTuple):
    process: int
    start: float  # by `time.monotonic`
    seconds: float


def build_the_driver(folder):
    source, driver = Path(__file__).with_name("stand_in_driver.c"), folder / "libcuda.so.1"
    flags = ["-O1", "-shared", "-fPIC", "-Wall", "-Werror", "-Wl,-Bsymbolic"]
    subprocess.run([COMPILER, *flags, source, "-o", driver, "-ldl", "-lm"], check=True)
    breeding = gpu_code.source(52, 16, 3)
    wrong = breeding.replace("number == STEPS / 2", "number == STEPS / 2 - 1")
    assert wrong != breeding
    sources = {"breed": breeding, "wrong": wrong, "plain": gpu.source(), "census": lengths.source()}
    for name, text in sources.items():
        build(text, folder / f"{name}.so")


class Cards:
    """The stand-in's cards, with a folder of their own that is filled from `built`."""

    def __init__(self, built, folder):
        self.folder = folder
        folder.mkdir()
        for file in built.iterdir():
            (folder / file.name).symlink_to(file)

    def environment(self, *speeds, **settings):
        """There is a card for each speed. `settings` are the driver's other variables."""
        libraries = os.pathsep.join(filter(None, [str(self.folder), os.getenv("LD_LIBRARY_PATH")]))
        settings |= {"folder": self.folder, "speeds": " ".join(map(str, speeds))}
        ours = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
        return ours | {"LD_LIBRARY_PATH": libraries}

    def cause(self, fault, card=0):
        (self.folder / f"{fault}-{card}").touch()

    def launches(self, card=0):
        log = self.folder / f"launches-{card}"
        lines = log.read_text("ascii").splitlines() if log.exists() else []
        return [Launch(int(pid), *map(float, times)) for pid, *times in map(str.split, lines)]

    def processes(self, card=0):
        return list(dict.fromkeys(launch.process for launch in self.launches(card)))
