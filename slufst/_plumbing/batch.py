"""Working through a stream of items on several cores or machines, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from slufst._plumbing.workers import ExecutorWorkers, OwnWorkers, Reply, Task
from slufst.errors import SlufstError, UsageError

CHUNK_SECONDS = 0.03
MAX_CHUNK = 512
CHUNKS_A_WORKER = 4


@contextmanager
def spread(
    task: Task, deliver: Callable[[Any], object], jobs: int = 1, executor: Executor | None = None
) -> Iterator[Batch]:
    """A batch that calls `deliver(task(item))` for each item put into it, in order, on `executor` or `jobs` cores."""
    if not isinstance(jobs, int) or jobs < 1:
        raise UsageError(f"jobs is a number of cores, 1 or more, not {jobs!r}")
    batch = Batch(task, deliver, jobs, executor)
    try:
        yield batch
        batch.drain()
    except BrokenExecutor as error:
        raise SlufstError("a worker ended before its work was done; it may have run out of memory") from error
    finally:
        batch.close()


class _Chunk(NamedTuple):
    items: list[Any]
    reply: Future[Reply]


class Batch:
    """Keeps a few chunks of items under way for each worker, each sized to take `CHUNK_SECONDS`."""

    def __init__(self, task: Task, deliver: Callable[[Any], object], jobs: int, executor: Executor | None) -> None:
        self._task, self._deliver, self._jobs = task, deliver, jobs
        self._workers = OwnWorkers(task, jobs) if executor is None else ExecutorWorkers(task, executor)
        self._in_place = executor is None  # the first item runs here, so that forked workers inherit its kernels
        self._waiting: list[Any] = []
        self._chunks: deque[_Chunk] = deque()
        self._answered: set[str] = set()
        self._size = 1

    def put(self, item: Any) -> None:
        """Add an item. While the workers have enough to do, this waits and delivers earlier results."""
        if self._in_place:
            self._in_place = self._jobs == 1
            self._deliver(self._task(item))
            return
        self._waiting.append(item)
        if len(self._waiting) >= self._size:
            self._send_waiting()
            # An executor does not tell its size, so allow for one more worker than has answered.
            while len(self._chunks) > CHUNKS_A_WORKER * max(self._jobs, len(self._answered) + 1):
                self._deliver_oldest()

    def drain(self) -> None:
        """Deliver the result of every item so far."""
        if self._waiting:
            self._send_waiting()
        while self._chunks:
            self._deliver_oldest()

    def close(self) -> None:
        """Give up what has not been delivered."""
        for chunk in self._chunks:
            chunk.reply.cancel()
        self._workers.close()

    def _send_waiting(self) -> None:
        items, self._waiting = self._waiting, []
        self._chunks.append(_Chunk(items, self._workers.submit(items)))

    def _deliver_oldest(self) -> None:
        while (reply := self._chunks[0].reply.result()).results is None:
            self._resend_refused()
        fitting = len(self._chunks.popleft().items) * CHUNK_SECONDS / max(reply.seconds, 1e-6)
        self._size = max(1, min(int(fitting), 2 * self._size, MAX_CHUNK))
        self._answered.add(reply.worker)
        for result in reply.results:
            self._deliver(result)

    def _resend_refused(self) -> None:
        """Send again the chunks whose workers lacked the shared objects, with a copy of those for each such worker.

        An executor cannot address one worker, so this first waits until all are idle.
        """
        replies = [chunk.reply.result() for chunk in self._chunks]
        refused = [place for place, reply in enumerate(replies) if reply.results is None]
        askers = len({replies[place].worker for place in refused})
        for rank, place in enumerate(refused):
            if rank == askers:
                for supplied in refused[:askers]:
                    self._chunks[supplied].reply.result()
            items = self._chunks[place].items
            self._chunks[place] = _Chunk(items, self._workers.submit(items, with_shared=rank < askers))
