"""Holds a run's workers. They are shut down while the run is paused, to free the GPUs."""

from collections.abc import Callable
from contextlib import ExitStack
from threading import Event
from typing import Any

from ...version import VERSION
from ...wording.times import now
from ..backends.in_process import names_of
from ..backends.workers import Hardware, assembled
from ..resolved import Search


class Workers:
    def __init__(
        self, hardware: Hardware, search: Search, tell: Callable[[str], None], stop: Event
    ) -> None:
        self._work, self._stack = (hardware, search, tell, stop), ExitStack()
        self.assemble()

    def assemble(self) -> None:
        self.pool = self._stack.enter_context(assembled(*self._work))

    def close(self) -> None:
        self._stack.close()

    def circumstances(self) -> dict[str, Any]:
        """Returns the fields of `Run` that describe the workers."""
        machines = [machine for _, machine in self.pool.machines]
        return {
            "updated_at": now(),
            "bmn_version": VERSION,
            "backend": self.pool.backend,
            "on_cluster": self.pool.is_a_cluster,
            "kernel": ", ".join(sorted({machine.kernel for machine in machines})),
            "cpu": names_of(machines),
            "threads": sum(threads for threads, _ in self.pool.machines),
        }
