"""Where a chunk of items is worked on: on this machine's cores, or by the caller's executor.

A task is a function and the large objects that it takes before each item, such as a model. Those reach each worker
once: a forked worker inherits them, and an executor's worker asks for them when it lacks them.
"""

import functools
import gc
import os
import pickle
import signal
import sys
import threading
import time
import uuid
import weakref
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

TASKS_KEPT = 4


class Task(NamedTuple):
    """`function(*shared, item)`, for any item."""

    function: Callable[..., Any]
    shared: tuple[Any, ...] = ()

    def __call__(self, item: Any) -> Any:
        return self.function(*self.shared, item)


class Reply(NamedTuple):
    """`results` is None if the worker lacks the shared objects."""

    worker: str
    results: list[Any] | None
    seconds: float = 0.0


class OwnWorkers:
    """Forked processes where that is safe, since much of decoding holds the GIL. Elsewhere, threads."""

    def __init__(self, task: Task, jobs: int) -> None:
        self._task, self._jobs = task, jobs
        self._pool: Executor | None = None

    def submit(self, items: list[Any], with_shared: bool = False) -> Future[Reply]:
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor  # slow to import; one job needs neither
        from multiprocessing import get_context

        if self._pool is None and may_fork():
            self._pool = ProcessPoolExecutor(self._jobs, get_context("fork"), _start_child, (self._task,))
        self._pool = self._pool or ThreadPoolExecutor(self._jobs)
        if isinstance(self._pool, ProcessPoolExecutor):
            return self._pool.submit(_work_in_child, items)
        return self._pool.submit(_work, self._task, items)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


class ExecutorWorkers:
    """The workers of any executor. They are sent the keys of the shared objects, and the objects only on demand."""

    def __init__(self, task: Task, executor: Executor) -> None:
        self._task, self._executor = task, executor
        self._keys = tuple(map(_key_of, task.shared))
        self._scattered: Any = None

    def submit(self, items: list[Any], with_shared: bool = False) -> Future[Reply]:
        pickled = self._pickled if with_shared else self._scattered
        # Dask would answer a repeated call from its cache, with the same refusal, so each call gets a token of its own.
        return self._executor.submit(_work_by_keys, uuid.uuid4().hex, self._task.function, self._keys, items, pickled)

    def close(self) -> None:
        """The executor stays the caller's."""

    @functools.cached_property
    def _pickled(self) -> Any:
        pickled = pickle.dumps(self._task.shared, pickle.HIGHEST_PROTOCOL)
        if not hasattr(self._executor, "scatter"):  # a Dask client has it
            return pickled
        self._scattered = self._executor.scatter(pickled, broadcast=True, hash=False)  # a reference, cheap to repeat
        return self._scattered


def may_fork() -> bool:
    """Another thread may hold a lock that the child could never take, and macOS's libraries forbid it outright."""
    import multiprocessing

    return sys.platform == "linux" and threading.active_count() == 1 and not multiprocessing.current_process().daemon


_lock = threading.Lock()
_own: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_received: dict[tuple[str, ...], tuple[Any, ...]] = {}
_inherited: list[Task] = []


def _key_of(shared: Any) -> str:
    """A key that an object keeps for life, so that workers can reuse their copy in a later batch."""
    if shared is None:
        return ""
    with _lock:
        key = next((key for key, known in _own.items() if known is shared), None) or uuid.uuid4().hex
        _own[key] = shared
    return key


def _find(keys: tuple[str, ...], pickled: bytes | None) -> tuple[Any, ...] | None:
    with _lock:
        if all(key in _own for key in keys if key):
            return tuple(map(_own.get, keys))
        if keys in _received:
            _received[keys] = _received.pop(keys)  # now the most recent
        elif pickled is not None:
            _received[keys] = pickle.loads(pickled)
        for stale in list(_received)[:-TASKS_KEPT]:
            del _received[stale]
        return _received.get(keys)


def _work(task: Task, items: list[Any]) -> Reply:
    began = time.perf_counter()
    results = [task(item) for item in items]
    return Reply(f"{_process_name(os.getpid())}/{threading.get_ident()}", results, time.perf_counter() - began)


def _work_by_keys(
    _: str, function: Callable[..., Any], keys: tuple[str, ...], items: list[Any], pickled: bytes | None
) -> Reply:
    shared = _find(keys, pickled)
    return Reply(_process_name(os.getpid()), None) if shared is None else _work(Task(function, shared), items)


def _work_in_child(items: list[Any]) -> Reply:
    return _work(_inherited[-1], items)


@functools.cache
def _process_name(pid: int) -> str:
    """Process ids repeat from one machine to the next."""
    return f"{uuid.uuid4().hex}-{pid}"


def _start_child(task: Task) -> None:
    _inherited.append(task)
    gc.freeze()  # a collection would touch, and so copy, every page shared with the parent
    if torch := sys.modules.get("torch"):  # its threads do not survive a fork, and it would wait for them for ever
        torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
