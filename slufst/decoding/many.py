"""Decoding many utterances, on several cores or machines."""

import functools
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import Any

from slufst._plumbing.batch import spread
from slufst._plumbing.workers import Task
from slufst.errors import UsageError
from slufst.result import Result


def decode_all(
    model: Any, utterances: Iterable[Any], jobs: int, executor: Executor | None, options: dict[str, Any]
) -> list[Result]:
    """The work of `Model.decode_many`."""
    if isinstance(utterances, str) or not isinstance(utterances, Iterable):
        raise UsageError("decode_many takes several utterances; use decode for one, or read_lattices for a path")
    options = {name: tuple(value) if isinstance(value, Iterator) else value for name, value in options.items()}
    if executor is not None:
        model.decode("", **options)  # a wrong option fails here, before anything is sent
    lm = options.pop("lm", None)
    task = Task(functools.partial(_decode, options), (model, lm))
    if executor is None and isinstance(utterances, list | tuple):  # our own workers inherit it, so none is sent
        task, utterances = Task(functools.partial(_at_index, task), (utterances,)), range(len(utterances))
    results: list[Result] = []
    with spread(task, results.append, jobs, executor) as batch:
        for utterance in utterances:
            batch.put(utterance)
    return results


def _decode(options: dict[str, Any], model: Any, lm: Any, utterance: Any) -> Any:
    return model.decode(utterance, lm=lm, **options)


def _at_index(task: Task, items: list[Any], index: int) -> Any:
    return task(items[index])
