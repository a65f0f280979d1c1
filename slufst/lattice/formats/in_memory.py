"""Replies and n-best lists that a program holds, as the JSON values that a file would have given."""

import dataclasses
import enum
import inspect
import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from slufst.corpus.formats.records import decode_json
from slufst.errors import InputError, UsageError

# The methods and attributes by which SDKs give a reply as a dict or as JSON: Google's and Deepgram's, pydantic's
# (OpenAI), named tuples', AssemblyAI's, IBM's, and those of Azure and of HTTP responses.
_ACCESSORS = ("to_dict", "model_dump", "_asdict", "json_response", "get_result", "as_dict", "json")
_ALTERNATIVE_FIELDS = {"text", "transcript", "score", "confidence"}


def as_json(reply: Any) -> Any:
    """A dict, JSON text or an SDK's object as plain dicts and lists. A broken text gives its `InputError`."""
    if isinstance(reply, str):
        values = [value for _, value in decode_json(reply, 1)]
        return values[0] if len(values) == 1 else values
    if isinstance(reply, Mapping | InputError):
        return reply
    for name in _ACCESSORS:
        if (given := getattr(reply, name, None)) is not None:
            return as_json(given() if callable(given) else given)
        if inspect.ismethod(given := getattr(type(reply), name, None)):  # Google's messages have it on their class
            return as_json(given(reply))
    if dataclasses.is_dataclass(reply) or hasattr(reply, "transcript"):  # AWS's events are plain objects
        return _attributes(reply)
    if (kind := type(reply).__name__) in ("ndarray", "Tensor"):
        raise UsageError(f"cannot decode a bare {kind}: give CTC posteriors as slufst.Posteriors(array, tokens)")
    raise UsageError(
        f"cannot decode a {kind}: give a text, a list of words, a list of (text, score), "
        "a recogniser's reply, or a lattice from slufst.read_lattice"
    )


def list_as_json(items: Iterable[Any]) -> Any:
    """An n-best list as an input line; anything else as a list of replies, or of the segments of one."""
    items = list(items)
    if all(isinstance(item, str) and not is_json_text(item) for item in items):
        return {"alternatives": items}
    if all(map(_is_scored, items)):
        scores = [float(score) for _, score in items]
        if min(scores) >= 0 and 0 < max(scores) <= 1:
            scores = [math.log(score) if score else -math.inf for score in scores]
        return {"alternatives": [{"text": text, "score": score} for (text, _), score in zip(items, scores)]}
    values = [as_json(item) for item in items]
    if all(isinstance(value, Mapping) and value.keys() <= _ALTERNATIVE_FIELDS for value in values):
        is_nbest = any(value.keys() & {"score", "confidence", "transcript"} for value in values)
        return {"alternatives": values} if is_nbest else values
    return values


def is_json_text(text: str) -> bool:
    """Whether a string opens a JSON object with a field, as no sentence does."""
    return "{" in text and "".join(text[:100].split()).removeprefix("[").startswith('{"')


def _is_scored(item: Any) -> bool:
    return (
        isinstance(item, tuple | list)
        and len(item) == 2
        and isinstance(item[0], str)
        and isinstance(item[1], numbers.Real)
    )


def _attributes(value: Any, depth: int = 10) -> Any:
    """An object's public attributes as dicts and lists, to a depth that ends any loop among them."""
    if isinstance(value, list | tuple) and depth:
        return [_attributes(item, depth - 1) for item in value]
    if hasattr(value, "__dict__") and depth and not isinstance(value, enum.Enum):
        return {name: _attributes(item, depth - 1) for name, item in vars(value).items() if not name.startswith("_")}
    return value
