"""What a model can recognise, by the names that its results use."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from slufst.concepts.patterns import GROUP_PREFIX, INTENT_PREFIX, reported_name
from slufst.model import Model
from slufst.values.canonical import FORMS
from slufst.values.symbols import opening


def contents_of(model: Model) -> dict[str, Any]:
    """The `intents` with their patterns and concepts, the `groups` with their concepts, the `concepts` with the
    sources of their values, and the `lists` of normalised phrases of each concept that has any."""
    sources: dict[str, list[str]] = defaultdict(list)
    phrases: dict[str, list[str]] = defaultdict(list)
    for name in model.concepts.names:
        sources[reported_name(name)] += _value_sources(model, name)
        phrases[reported_name(name)] += [each for table in model.values.lists.get(name, ()) for each in table.phrases]
        phrases[reported_name(name)] += model.inner_lists.get(name, ())
    return {
        "language": model.language,
        "tagger": _tagger(model),
        "intents": _intents(model),
        "groups": _groups(model),
        "concepts": {name: _distinct(own) for name, own in sorted(sources.items())},
        "lists": {name: _distinct(own) for name, own in sorted(phrases.items()) if own},
    }


def summary(model: Model) -> str:
    """One line, such as "5 concepts, 2 intents; CRF tagger; language en"."""
    counts = {
        "concept": {*map(reported_name, model.concepts.names)},
        "intent": _intents(model),
        "group": _groups(model),
    }
    tagger = f"{_tagger(model)} tagger" if _tagger(model) else "patterns and no tagger"
    return f"{counted({noun: len(own) for noun, own in counts.items()})}; {tagger}; language {model.language}"


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)


def _tagger(model: Model) -> str | None:
    return "neural" if model.neural else "CRF" if model.crf else "HMM" if model.hmm else None


def _intents(model: Model) -> dict[str, dict[str, list[str]]]:
    places: dict[str, list[str]] = {name: [] for name in (model.intents.names if model.intents else ()) if name}
    for name, place in model.patterns.places if model.patterns else ():
        places.setdefault(name, []).append(place)
    holds = _holds(model, INTENT_PREFIX)
    return {name: {"patterns": _distinct(own), "concepts": holds.get(name, [])} for name, own in sorted(places.items())}


def _groups(model: Model) -> dict[str, list[str]]:
    learned: dict[str, list[str]] = {name: [] for name, _ in (model.grouper.kinds if model.grouper else ())}
    return dict(sorted((learned | _holds(model, GROUP_PREFIX)).items()))


def _holds(model: Model, prefix: str) -> dict[str, list[str]]:
    holds = model.patterns.holds if model.patterns else {}
    return {
        rule.removeprefix(prefix): _distinct(map(reported_name, names))
        for rule, names in holds.items()
        if rule.startswith(prefix)
    }


def _value_sources(model: Model, name: str) -> list[str]:
    values = model.values
    grammars, learned = values.grammars.get(name, ()), values.learned.get(name)
    builtins = [each for each in FORMS if any(opening(each) in grammar.outputs for grammar in grammars)]
    builtins += [learned.rewrite.builtin] if learned and learned.rewrite else []
    sources = {"lexicon": name in values.lists or name in model.inner_lists, "grammar": grammars, "corpus": learned}
    return [*(source for source, is_used in sources.items() if is_used), *(f"<slufst.{each}>" for each in builtins)]


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
