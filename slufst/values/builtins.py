"""The built-in rules, by name and language."""

import functools
from collections.abc import Callable
from typing import Any

from slufst.errors import UsageError
from slufst.languages.algebra import Pattern, RuleStates
from slufst.languages.registry import language_part
from slufst.languages.shared_rules import Rules
from slufst.values.symbols import CLOSE, Symbols, fragment, opening
from slufst.values.transducer import Transducer

_CODES = ("letter", "digit", "code", "phone")  # these come from a language's part `codes`, and the rest from `rules`
BUILTIN_NAMES = (
    "cardinal", "quantity", "ordinal", "decimal", "digits", "money", "date", "day", "time", "duration",
    "past_date", "period", *_CODES,
)  # fmt: skip
_NARROWER = {"quantity": "cardinal", "day": "date", "past_date": "date"}  # rules that write the values of another


def builtin(name: str, language: str, words: Symbols, outputs: Symbols) -> Any:
    """The rule as an optimised `pynini.Fst` in the tropical semiring. Its symbols are added to the two tables."""
    return builtin_transducer(name, language).to_fst(words, outputs).optimize()


def has_builtin(name: str, language: str) -> bool:
    return _rule(name, language) is not None


@functools.cache
def builtin_transducer(name: str, language: str) -> Transducer:
    """The rule on flat arrays, from normalised words to output symbols. This needs no pynini."""
    if name not in BUILTIN_NAMES:
        raise UsageError(f"there is no built-in rule {name!r}; there are {', '.join(BUILTIN_NAMES)}")
    if (rule := _rule(name, language)) is None:
        raise UsageError(f"there is no built-in rule {name!r} for language {language!r}")
    network = RuleStates()
    entry = network.start(rule(), 0)
    arcs = [
        (source + 2, word, text and fragment(text), cost, target + 2)
        for source, own in enumerate(network.states)
        for word, text, cost, target in own
    ]
    form = opening(_NARROWER.get(name, name))
    return Transducer.from_arcs([(0, "", form, 0.0, entry + 2), (2, "", CLOSE, 0.0, 1), *arcs], final=1)


def _rule(name: str, language: str) -> Callable[[], Pattern] | None:
    rules = language_part(language, "codes" if name in _CODES else "rules")
    return getattr(rules.localised(language) if isinstance(rules, Rules) else rules, name, None)
