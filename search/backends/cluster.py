"""Batches on the workers of a Dask cluster.

Each batch is pinned to a worker that has been vetted, and goes back into the queue if that worker
leaves. All but `Cluster`'s public methods run on the Dask client's event loop.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event
from typing import Any

from ...engine.errors import BadInputError, LostClusterError, WorkError, quoted
from ...engine.version import VERSION
from ..resolved import Search
from ..strategy import Batch, Harvest
from . import worker as remote
from .ordered import OrderedMap

try:
    import distributed
except ImportError:
    raise WorkError(
        "--cluster needs the extra `cluster`: in bmn's folder, run pip install '.[cluster]'"
    ) from None

PATIENCE_SECONDS = 20  # for an answer from the scheduler
_ROLL_CALL_SECONDS = 0.5
_SENT_FOR_A_THREAD, _AHEAD_FOR_A_THREAD = 2, 8
_MOST_DEATHS = 5  # of workers that hold the same batch


@dataclass(order=True)
class _Job:
    index: int
    batch: Batch = field(compare=False)
    future: Future[Harvest] = field(compare=False, default_factory=Future)
    deaths: int = field(compare=False, default=0)


class Cluster(OrderedMap[Batch, Harvest]):
    """`tell` hears of workers that come, go or are refused, on the thread that takes results."""

    def __init__(
        self, address: str, search: Search, backend: str, tell: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._address, self._search, self._backend, self._tell = address, search, backend, tell
        self._news: SimpleQueue[str] = SimpleQueue()
        self._jobs: asyncio.PriorityQueue[_Job] = asyncio.PriorityQueue()
        self._employed: dict[str, asyncio.Task[None]] = {}  # by address, vetted or not
        self._vetted: dict[str, tuple[int, remote.Machine]] = {}  # with their threads
        self._refusals: dict[str, str] = {}
        self._client = _connect(address)
        self._roll_calls = self._on_loop(self._call_the_roll())

    def wait_for_workers(self, stop: Event) -> list[tuple[int, remote.Machine]]:
        """Until every worker that is present is vetted or refused, and there is one to work."""
        while True:
            self._ahead()
            present, refusals = list(self._employed), dict(self._refusals)
            if present and all(one in refusals or one in self._vetted for one in present):
                if vetted := list(self._vetted.values()):
                    return vetted
                raise WorkError(f"every worker was refused: {'; '.join(refusals.values())}")
            if stop.wait(0.05):
                raise WorkError("stopped before a worker was ready")

    def close(self) -> None:
        self._roll_calls.cancel()
        with suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=1)

    def _submit(self, task: Batch) -> Future[Harvest]:
        job = _Job(task.index, task)
        self._client.loop.add_callback(self._jobs.put_nowait, job)
        return job.future

    def _ahead(self) -> int:
        while not self._news.empty():
            self._tell(self._news.get())
        if self._roll_calls.done():
            raise LostClusterError(f"the scheduler at {self._address} no longer answers")
        return _AHEAD_FOR_A_THREAD * max(
            sum(threads for threads, _ in list(self._vetted.values())), 1
        )

    def _on_loop(self, work: Coroutine[Any, Any, None]) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    async def _call_the_roll(self) -> None:
        """Ends only when the scheduler is lost."""
        had_workers = True
        try:
            while self._client.status == "running":
                present = await asyncio.wait_for(self._client.nthreads(), PATIENCE_SECONDS)
                for worker in self._employed.keys() - present.keys():
                    self._employed.pop(worker).cancel()
                    self._refusals.pop(worker, None)
                    if self._vetted.pop(worker, None):
                        self._news.put(f"Worker {worker} left. Its batches go to the others.")
                for worker in present.keys() - self._employed.keys():
                    self._employed[worker] = asyncio.create_task(
                        self._employ(worker, present[worker])
                    )
                if had_workers and not present:
                    self._news.put(f"Waiting for workers to join {self._address}.")
                had_workers = bool(present)
                await asyncio.sleep(_ROLL_CALL_SECONDS)
        finally:
            for task in self._employed.values():
                task.cancel()

    async def _ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        return await self._client.submit(function, *arguments, workers=[worker], pure=False)

    async def _employ(self, worker: str, threads: int) -> None:
        strategy = type(self._search.strategy)  # a plugin's travels with the task
        try:
            if (theirs := await self._ask(worker, remote.version)) != VERSION:
                raise WorkError(f"it has bmn {theirs}, and this is {VERSION}")
            machine = await self._ask(
                worker, remote.prepare, strategy, self._search.settings, self._backend
            )
        except Exception as error:
            self._refusals[worker] = f"{worker}: {error}"
            self._news.put(f"Refused the worker {self._refusals[worker]}")
            return
        self._vetted[worker] = threads, machine
        self._news.put(f"Worker {worker} joined: {machine.device}, threads: {threads}.")
        await asyncio.gather(*(self._serve(worker) for _ in range(_SENT_FOR_A_THREAD * threads)))

    async def _serve(self, worker: str) -> None:
        while True:
            job = await self._jobs.get()
            if not (job.future.running() or job.future.set_running_or_notify_cancel()):
                continue
            batch = job.batch
            try:
                order = batch.settings, batch.seed, batch.index, batch.games, batch.backend
                job.future.set_result(await self._ask(worker, remote.play, *order))
            except asyncio.CancelledError:
                self._requeue(job)
                raise
            except (distributed.KilledWorker, distributed.client.FutureCancelledError, OSError):
                self._requeue(job)
                await asyncio.sleep(2 * _ROLL_CALL_SECONDS)  # by when the cause is known
            except Exception as error:
                job.future.set_exception(LostClusterError(f"worker {worker} failed: {error!r}"))

    def _requeue(self, job: _Job) -> None:
        job.deaths += 1
        if job.deaths < _MOST_DEATHS:
            self._jobs.put_nowait(job)
        else:
            cause = f"{job.deaths} workers were lost while they held batch {job.index}"
            job.future.set_exception(LostClusterError(cause))


def _connect(address: str) -> Any:
    """Dask would start a cluster of its own for an empty address."""
    try:
        _, location = distributed.comm.parse_address(address)
        host, _ = distributed.comm.parse_host_port(location)
    except (TypeError, ValueError):
        host = ""
    if not host:
        raise BadInputError(
            f"{quoted(address)} is not a scheduler's address, as in tcp://HOST:8786"
        )
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its faults become our errors
    try:
        return distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TimeoutError) as error:
        raise WorkError(f"no Dask scheduler answers at {address}: {error}") from error
