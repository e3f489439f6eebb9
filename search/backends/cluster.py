"""Plays a run's batches on the workers of a Dask cluster, which may join and leave at any time.

A worker gets bundles once it is vetted: it has this version of bmn, and has compiled the kernels.
A job is a bundle with the future for its results. Each job is sent to one worker, and goes back
into the queue if that worker leaves or is overdue with it. The coroutines, and all that they call,
run on the Dask client's event loop.
"""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event
from typing import Any

from ...version import VERSION
from ...wording.errors import GpuError, LostWorkersError, StoppedError, WorkError
from ..resolved import Search
from ..strategy import BatchResults, Bundle
from . import worker as remote
from .in_process import Machine, Order
from .ordered import OrderedMap
from .scheduler import PATIENCE_SECONDS, connect, distributed

_POLL_SECONDS = 0.5
_SENT_FOR_A_THREAD = 2  # bundles that a worker holds, for each of its threads
_AHEAD_FOR_A_THREAD = 8  # bundles that are queued or held, for each thread of the cluster
_LEAST_OVERDUE = 10  # seconds that a bundle is always allowed
_FIRST_OVERDUE = 60  # seconds that a bundle is allowed until any worker has answered
_TIMES_AS_LONG = 4  # a bundle is overdue after this many times the usual wait
_SECONDS_FOR_STRAGGLERS = 10  # the wait for other workers, once the first is ready
_MOST_DEATHS = 5  # the run fails once this many workers are lost with the same bundle


@dataclass(order=True)
class _QueuedBundle:
    index: int
    bundle: Bundle = field(compare=False)
    future: Future[BatchResults] = field(compare=False, default_factory=Future)
    deaths: int = field(compare=False, default=0)

    def claim(self) -> bool:
        """Marks the job as running, so it cannot be cancelled. Returns False if it has ended."""
        future = self.future
        return not future.done() and (future.running() or future.set_running_or_notify_cancel())

    def fail(self, cause: str) -> None:
        if not self.future.done():
            self.future.set_exception(LostWorkersError(cause))


class Cluster(OrderedMap[Bundle, BatchResults]):
    """Plays bundles on a cluster. `tell` shows the user news of workers, on the hunt's thread."""

    def __init__(
        self, address: str, search: Search, backend: str, tell: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._address, self._search, self._backend, self._tell = address, search, backend, tell
        self._news: SimpleQueue[str] = SimpleQueue()
        self._jobs: asyncio.PriorityQueue[_QueuedBundle] = asyncio.PriorityQueue()
        self._tasks: dict[str, asyncio.Task[None]] = {}  # one for each worker, by address
        self._vetted: dict[str, tuple[int, Machine]] = {}  # with their threads
        self._refusals: dict[str, str] = {}
        self._overdue: set[str] = set()  # workers that get no more bundles until they answer
        self._seconds_taken: dict[str, float] = {}  # each worker's slowest recent answer
        self._client = connect(address)
        loop = self._client.loop.asyncio_loop
        self._polling = asyncio.run_coroutine_threadsafe(self._poll_workers(), loop)

    def wait_for_workers(self, stop: Event) -> list[tuple[int, Machine]]:
        """Waits until one worker is vetted, and then up to _SECONDS_FOR_STRAGGLERS for the others.
        Returns each vetted worker's count of threads and its hardware. Raises if all are
        refused."""
        deadline = math.inf
        while True:
            self._ahead()  # passes on news, and raises if the scheduler is lost
            present, refusals = list(self._tasks), dict(self._refusals)
            are_settled = all(one in refusals or one in self._vetted for one in present)
            if vetted := list(self._vetted.values()):
                deadline = min(deadline, time.monotonic() + _SECONDS_FOR_STRAGGLERS)
                if are_settled or time.monotonic() > deadline:
                    return vetted
            elif present and all(one in refusals for one in present):
                raise WorkError(f"every worker was refused: {'; '.join(refusals.values())}")
            if stop.wait(0.05):
                raise StoppedError("stopped before a worker was ready")

    def close(self) -> None:
        self._polling.cancel()
        with suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=1)

    def _submit(self, task: Bundle) -> Future[BatchResults]:
        job = _QueuedBundle(task.first.index, task)
        self._client.loop.add_callback(self._jobs.put_nowait, job)
        return job.future

    def _ahead(self) -> int:
        while not self._news.empty():
            self._tell(self._news.get())
        if self._polling.done():
            raise LostWorkersError(f"the scheduler at {self._address} no longer answers")
        return _AHEAD_FOR_A_THREAD * max(
            sum(threads for threads, _ in list(self._vetted.values())), 1
        )

    async def _poll_workers(self) -> None:
        """Polls the scheduler for workers that join or leave, for as long as it answers."""
        had_workers = True
        try:
            while self._client.status == "running":
                present = await asyncio.wait_for(self._client.nthreads(), PATIENCE_SECONDS)
                for worker in self._tasks.keys() - present.keys():
                    self._tasks.pop(worker).cancel()
                    self._refusals.pop(worker, None)
                    self._seconds_taken.pop(worker, None)
                    self._overdue.discard(worker)
                    if self._vetted.pop(worker, None):
                        self._news.put(f"Worker {worker} left. Its batches go to the others.")
                for worker in present.keys() - self._tasks.keys():
                    self._tasks[worker] = asyncio.create_task(self._enlist(worker, present[worker]))
                if had_workers and not present:
                    self._news.put(f"Waiting for workers to join {self._address}.")
                had_workers = bool(present)
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            for task in self._tasks.values():
                task.cancel()

    async def _ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        return await self._client.submit(function, *arguments, workers=[worker], pure=False)

    async def _enlist(self, worker: str, threads: int) -> None:
        """Vets a worker that has joined, and then feeds it jobs until it leaves."""
        strategy = type(self._search.strategy)  # a plugin's class is sent with the task
        try:
            answer = asyncio.ensure_future(self._ask(worker, remote.version))
            if not await _arrives(answer, PATIENCE_SECONDS):
                self._news.put(
                    f"Worker {worker} does not answer: is its Dask {distributed.__version__} too?"
                )
            if (theirs := await answer) != VERSION:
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
        for remark in machine.remarks:
            self._news.put(f"Worker {worker}: {remark}")
        await asyncio.gather(*(self._serve(worker) for _ in range(_SENT_FOR_A_THREAD * threads)))

    async def _serve(self, worker: str) -> None:
        while True:
            job = await self._jobs.get()
            if worker in self._overdue or worker not in self._vetted:
                self._jobs.put_nowait(job)
                await asyncio.sleep(_POLL_SECONDS)
            elif job.claim():
                await self._play(worker, job)

    async def _play(self, worker: str, job: _QueuedBundle) -> None:
        """Plays a job on a worker, and queues it again if the worker is overdue or lost. Every
        worker gives the same results for a job, so the first answer is used."""
        began, is_passed_on, order = time.monotonic(), False, Order.of(job.bundle)
        answer = asyncio.ensure_future(self._ask(worker, remote.play, order, self._backend))
        try:
            while not (is_passed_on or await _arrives(answer, _POLL_SECONDS)):
                if (waited := time.monotonic() - began) > self._seconds_allowed(worker):
                    is_passed_on = True
                    self._pass_on(job, worker, waited)
            results = await answer
        except asyncio.CancelledError:
            answer.cancel()
            if not is_passed_on:
                self._requeue(job)
            raise
        except (distributed.KilledWorker, distributed.client.FutureCancelledError, OSError):
            if not is_passed_on:
                self._requeue(job)
            await asyncio.sleep(2 * _POLL_SECONDS)  # time to notice whether the worker has left
            self._overdue.discard(worker)
        except GpuError as error:
            if not is_passed_on:
                self._jobs.put_nowait(job)
            if self._vetted.pop(worker, None):
                self._news.put(f"Worker {worker} gets no more batches: {error}.")
        except Exception as error:
            job.fail(f"worker {worker} failed: {error!r}")
        else:
            self._note_answer(worker, time.monotonic() - began)
            if not job.future.done():
                job.future.set_result(results)

    def _seconds_allowed(self, worker: str) -> float:
        known = self._seconds_taken
        if not known:
            return _FIRST_OVERDUE
        return max(_LEAST_OVERDUE, _TIMES_AS_LONG * known.get(worker, max(known.values())))

    def _pass_on(self, job: _QueuedBundle, worker: str, waited: float) -> None:
        self._jobs.put_nowait(job)
        if worker not in self._overdue:
            self._overdue.add(worker)
            has_others = bool(self._vetted.keys() - self._overdue)
            self._news.put(
                f"Worker {worker} is overdue: no answer in {waited:.0f} s. "
                + ("Its batches go to the others." if has_others else "No other is at work.")
            )

    def _note_answer(self, worker: str, seconds: float) -> None:
        """Records how long a worker took over a job, which sets when its next ones are overdue. The
        time is capped at what the job was allowed, so that one long delay, such as a laptop's
        sleep, counts for little."""
        usual = self._seconds_taken.get(worker, 0)
        self._seconds_taken[worker] = max(0.9 * usual, min(seconds, self._seconds_allowed(worker)))
        if worker in self._overdue:
            self._overdue.remove(worker)
            self._news.put(f"Worker {worker} answers again.")

    def _requeue(self, job: _QueuedBundle) -> None:
        job.deaths += 1
        if job.deaths < _MOST_DEATHS:
            self._jobs.put_nowait(job)
        else:
            job.fail(f"{job.deaths} workers were lost while they held batch {job.index}")


async def _arrives(answer: asyncio.Future[Any], seconds: float) -> bool:
    """Tells whether the answer comes in time. Unlike `wait_for`, it does not cancel a late one."""
    done, _ = await asyncio.wait([answer], timeout=seconds)
    return bool(done)
