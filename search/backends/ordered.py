"""Maps a function over tasks on threads or a cluster, and yields the results in order.

Tasks finish in any order, but a run can resume only if its batches are committed in sequence.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import Generic, Self, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_POLL_SECONDS = 0.05


class OrderedMap(ABC, Generic[Task, Result]):
    """Runs tasks in parallel, and yields their results in order. Only a bounded number are under
    way, so memory stays flat however slow the consumer is."""

    def __init__(self) -> None:
        self._pending: deque[tuple[Task, Future[Result]]] = deque()

    @abstractmethod
    def _submit(self, task: Task) -> Future[Result]: ...

    @abstractmethod
    def _ahead(self) -> int:
        """Returns how many tasks to keep submitted. It is polled often, and may raise."""

    @abstractmethod
    def close(self) -> None:
        """Drops the tasks that are left, without waiting for them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def results(
        self,
        tasks: Iterable[Task],
        should_stop: Callable[[], bool] = lambda: False,
        should_finish: Callable[[], bool] = lambda: False,
    ) -> Iterator[tuple[Task, Result]]:
        """Yields each task with its result, in order.

        Once `should_finish` is true, it starts no more tasks but waits for those that are running.
        Once `should_stop` is true, it returns at once.
        """
        waiting = iter(tasks)
        while not should_stop():
            if should_finish():
                while self._pending and self._pending[-1][1].cancel():
                    self._pending.pop()
            else:
                ahead = self._ahead()
                while len(self._pending) < ahead and (task := next(waiting, None)) is not None:
                    self._pending.append((task, self._submit(task)))
            if not self._pending:
                return
            if wait([self._pending[0][1]], _POLL_SECONDS).done:
                task, future = self._pending.popleft()
                yield task, future.result()
