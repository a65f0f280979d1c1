"""Applying one function to a stream of items on several cores or machines, in order and in bounded memory.

`spread` is the way in. Items travel in chunks. What is large and common to all of them, such as a model, reaches
each worker once: a forked worker inherits it, and a worker of the caller's executor asks for it when it lacks it.
"""

import functools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from slufst.errors import SlufstError, UsageError

CHUNK_SECONDS = 0.03
MAX_CHUNK = 512
CHUNKS_A_WORKER = 4
KEPT_BY_A_WORKER = 4

Shared = tuple[Any, ...]


class _Reply(NamedTuple):
    """`results` is None if the worker lacks the shared objects."""

    worker: str
    results: list[Any] | None
    seconds: float = 0.0


class _Task(NamedTuple):
    items: list[Any]
    reply: "Future[_Reply]"


def map_in_order(
    function: Callable[..., Any], shared: Shared, items: Iterable[Any], jobs: int = 1, executor: Executor | None = None
) -> list[Any]:
    """`function(*shared, item)` for each item. The arguments are those of `spread`."""
    if executor is None and isinstance(items, Sequence):  # our own workers inherit it, which beats sending it
        function, shared, items = functools.partial(_at_index, function, items), shared, range(len(items))
    results: list[Any] = []
    with spread(function, shared, results.append, jobs, executor) as batch:
        for item in items:
            batch.put(item)
    return results


@contextmanager
def spread(
    function: Callable[..., Any],
    shared: Shared,
    deliver: Callable[[Any], object],
    jobs: int = 1,
    executor: Executor | None = None,
) -> Iterator["Batch"]:
    """A batch that calls `deliver(function(*shared, item))` for each item put into it, in order.

    The work is done by `executor`, else on `jobs` cores. `shared` holds objects that allow weak references.
    """
    if not isinstance(jobs, int) or jobs < 1:
        raise UsageError(f"jobs is a number of cores, 1 or more, not {jobs!r}")
    if executor is not None:
        batch: Batch = _OnExecutor(function, shared, deliver, jobs, executor)
    else:
        batch = (Batch if jobs == 1 else _OnCores)(function, shared, deliver, jobs)
    try:
        yield batch
        batch.drain()
    except BrokenExecutor as error:
        raise SlufstError("a worker ended before its work was done; it may have run out of memory") from error
    finally:
        batch.close()


class Batch:
    """Does each item as it comes, in the calling thread."""

    def __init__(
        self, function: Callable[..., Any], shared: Shared, deliver: Callable[[Any], object], jobs: int
    ) -> None:
        self._function, self._shared, self._deliver, self._jobs = function, shared, deliver, jobs

    def put(self, item: Any) -> None:
        """Add an item. This waits, and delivers earlier results, while the workers have enough to do."""
        self._deliver(self._function(*self._shared, item))

    def drain(self) -> None:
        """Deliver the result of every item so far."""

    def close(self) -> None:
        """Give up what has not been delivered."""


class _Chunked(Batch):
    """Keeps a few chunks under way for each worker, each sized to take `CHUNK_SECONDS`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._waiting: list[Any] = []
        self._tasks: deque[_Task] = deque()
        self._workers: set[str] = set()
        self._size = 1

    def put(self, item: Any) -> None:
        self._waiting.append(item)
        if len(self._waiting) >= self._size:
            self._send_waiting()
            # One more than have answered, to find those that have not.
            while len(self._tasks) > CHUNKS_A_WORKER * max(self._jobs, len(self._workers) + 1):
                self._deliver_oldest()

    def drain(self) -> None:
        if self._waiting:
            self._send_waiting()
        while self._tasks:
            self._deliver_oldest()

    def close(self) -> None:
        for task in self._tasks:
            task.reply.cancel()

    def _submit(self, items: list[Any]) -> "Future[_Reply]":
        raise NotImplementedError

    def _oldest_reply(self) -> _Reply:
        return self._tasks[0].reply.result()

    def _send_waiting(self) -> None:
        items, self._waiting = self._waiting, []
        self._tasks.append(_Task(items, self._submit(items)))

    def _deliver_oldest(self) -> None:
        worker, results, seconds = self._oldest_reply()
        fitting = len(self._tasks.popleft().items) * CHUNK_SECONDS / max(seconds, 1e-6)
        self._size = max(1, min(int(fitting), 2 * self._size, MAX_CHUNK))
        self._workers.add(worker)
        for result in results or ():
            self._deliver(result)


class _OnCores(_Chunked):
    """Forks where that is safe, since much of decoding holds the GIL. Elsewhere it uses threads."""

    _started = False
    _pool: Executor | None = None

    def put(self, item: Any) -> None:
        if self._started:
            super().put(item)
        else:  # the first item loads the kernels, once for all workers
            Batch.put(self, item)
            self._started = True

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def _submit(self, items: list[Any]) -> "Future[_Reply]":
        apply = functools.partial(self._function, *self._shared)
        if self._pool is None and _may_fork():
            self._pool = ProcessPoolExecutor(self._jobs, multiprocessing.get_context("fork"), _start_child, (apply,))
        self._pool = self._pool or ThreadPoolExecutor(self._jobs)
        if isinstance(self._pool, ProcessPoolExecutor):
            return self._pool.submit(_work_in_child, items)
        return self._pool.submit(_work, apply, items)


class _OnExecutor(_Chunked):
    """Sends only the keys of the shared objects, until a worker answers that it lacks them."""

    def __init__(
        self, function: Callable[..., Any], shared: Shared, deliver: Callable[[Any], object], jobs: int, pool: Executor
    ) -> None:
        super().__init__(function, shared, deliver, jobs)
        self._pool, self._keys = pool, tuple(map(_key_of, shared))
        self._scattered: Any = None

    def _submit(self, items: list[Any], parcel: Any = None) -> "Future[_Reply]":
        return self._pool.submit(_work_by_keys, self._function, self._keys, items, parcel or self._scattered)

    def _oldest_reply(self) -> _Reply:
        while (reply := super()._oldest_reply()).results is None:
            self._supply_and_resend()
        return reply

    def _supply_and_resend(self) -> None:
        """An executor cannot address one worker, so let all fall idle, then send a parcel for each that asked."""
        replies = [task.reply.result() for task in self._tasks]
        refused = [place for place, reply in enumerate(replies) if reply.results is None]
        askers = len({replies[place].worker for place in refused})
        for places, parcel in ((refused[:askers], self._parcel), (refused[askers:], None)):
            for place in places:
                items = self._tasks[place].items
                self._tasks[place] = _Task(items, self._submit(items, parcel))
            for place in places:
                self._tasks[place].reply.result()

    @functools.cached_property
    def _parcel(self) -> Any:
        parcel = pickle.dumps(self._shared, pickle.HIGHEST_PROTOCOL)
        dask_client: Any = getattr(self._pool, "_client", self._pool)
        if hasattr(dask_client, "scatter"):  # Dask can address its workers, and then passes a reference around
            self._scattered = dask_client.scatter(parcel, broadcast=True, hash=False)
        return self._scattered or parcel


_own: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()
_received: dict[tuple[str, ...], Shared] = {}
_receiving = threading.Lock()
_inherited: list[Callable[[Any], Any]] = []


def _key_of(shared: Any) -> str:
    """A name that stays with an object for its life, so that workers know it again in a later batch."""
    with _receiving:
        key = next((key for key, known in _own.items() if known is shared), None) or uuid.uuid4().hex
        _own[key] = shared
    return key


def _work(apply: Callable[[Any], Any], items: list[Any]) -> _Reply:
    began = time.perf_counter()
    results = [apply(item) for item in items]
    return _Reply(f"{_process_name(os.getpid())}/{threading.get_ident()}", results, time.perf_counter() - began)


def _work_by_keys(
    function: Callable[..., Any], keys: tuple[str, ...], items: list[Any], parcel: bytes | None
) -> _Reply:
    with _receiving:
        shared = tuple(_own[key] for key in keys) if all(key in _own for key in keys) else _received.pop(keys, None)
        if shared is None and parcel is None:
            return _Reply(_process_name(os.getpid()), None)
        if not all(key in _own for key in keys):
            shared = _received[keys] = shared or pickle.loads(parcel or b"")
            for stale in list(_received)[:-KEPT_BY_A_WORKER]:
                del _received[stale]
    return _work(functools.partial(function, *(shared or ())), items)


def _work_in_child(items: list[Any]) -> _Reply:
    return _work(_inherited[-1], items)


def _at_index(function: Callable[..., Any], items: Sequence[Any], *arguments: Any) -> Any:
    return function(*arguments[:-1], items[arguments[-1]])


@functools.cache
def _process_name(pid: int) -> str:
    return f"{uuid.uuid4().hex}-{pid}"


def _may_fork() -> bool:
    """Another thread may hold a lock that would stay shut in the child, and macOS's libraries forbid it outright."""
    return sys.platform == "linux" and threading.active_count() == 1 and not multiprocessing.current_process().daemon


def _start_child(apply: Callable[[Any], Any]) -> None:
    _inherited.append(apply)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
