"""hassil templates as a module of rules: a pattern for each sentence, and a concept for each list in a slot."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from slufst.concepts.patterns import INTENT_PREFIX
from slufst.errors import GrammarError, UsageError
from slufst.grammar.hassil_data import (
    CAPTURE_MARK,
    Affixes,
    Conditions,
    ListedEntry,
    Requirement,
    TemplateData,
    as_text,
    as_texts,
)
from slufst.grammar.hassil_expansion import Expander, Join, Slot, TemplateError, choice, series
from slufst.grammar.hassil_files import Templates
from slufst.grammar.hassil_ranges import expand_range
from slufst.grammar.syntax import VOID, Choice, Expansion, Module, Reference, Rule, Series, Tag, Token, references
from slufst.languages.normalise import phrase_words
from slufst.languages.registry import language_tag

HOME_LISTS = ("name", "area", "floor")  # Home Assistant gives all three, whichever of them a language uses
_FREE_TEXT = Reference("slufst.text", 1)
_SLOT_NAME = re.compile(r"[^\s=?][^\s=]*")  # what the tag of a fixed concept can carry
_TEMPLATE_MARKS = frozenset("(){}<>[]|@")


class HassilGrammar(NamedTuple):
    """`lists` gives, for the name of each list that can take entries, the concepts that read it."""

    module: Module
    lists: dict[str, tuple[str, ...]]
    data: TemplateData


class _List(NamedTuple):
    """`is_typed` says whether some value is not a string. `contexts` are those that its values add."""

    body: Expansion
    is_typed: bool = False
    contexts: tuple[ListedEntry, ...] = ()


class _Filling(NamedTuple):
    slot: str
    is_typed: bool
    is_text: bool


def read_hassil(grammars: Iterable[Any], language: str | None = None) -> HassilGrammar:
    """Read YAML files, JSON files and mappings as one grammar. `language` overrides the one that they declare."""
    templates = Templates(grammars)
    try:
        language = language_tag(language or templates.fields.get("language") or "en")
    except UsageError as error:
        raise templates.error(str(error), "language") from None
    return _Translator(templates, language).grammar()


class _Translator:
    def __init__(self, templates: Templates, language: str) -> None:
        self._templates, self._language = templates, language
        self._path, self._line = templates.files[0].path, 1
        self._rules: dict[str, Rule] = {}
        self._shared: dict[Expansion, Reference] = {}
        self._joins: set[Join] = set()
        self._slots: dict[tuple[str, str, int], Slot] = {}
        self._lists: dict[str, list[str]] = {}
        self._contexts: dict[str, tuple[ListedEntry, ...]] = {}
        self._filled: dict[str, frozenset[_Filling]] = {}  # the slots in each rule
        self._expander = self._new_expander({})

    def grammar(self) -> HassilGrammar:
        expect, fields = self._templates.expect, self._templates.fields
        for intent, body in fields.get("intents", {}).items():
            blocks = expect(expect(body, dict, f"the intent {intent}", intent).get("data"), list, "its data", intent)
            for block in blocks:
                self._add_block(str(intent), expect(block, dict, f"an item of the data of {intent}", intent))
        if not any(rule.intent for rule in self._rules.values()):
            raise GrammarError("there is no intent with a sentence; give its file too", self._path)
        for name in HOME_LISTS:
            if name not in self._lists and name not in fields.get("lists", {}):
                self._slot(name, name, None, self._expander)
        skipped = [expect(phrase, str, "a skip word", "skip_words") for phrase in fields.get("skip_words", ())]
        phrases = dict.fromkeys(" ".join(phrase_words(phrase, self._language)) for phrase in skipped)
        data = TemplateData(tuple(filter(None, phrases)), self._affixes(False), self._affixes(True), self._contexts)
        module = Module(self._templates.files[0].path, "hassil", self._language, (), self._rules)
        return HassilGrammar(module, {name: tuple(concepts) for name, concepts in self._lists.items()}, data)

    def _add_block(self, intent: str, block: Mapping[str, Any]) -> None:
        """A block is a group of sentences with their fixed slots and conditions."""
        part = functools.partial(self._part, block, intent)
        is_local = part("expansion_rules", dict) or part("lists", dict)
        expander = self._new_expander(block) if is_local else self._expander
        fixed = {
            str(slot): value if isinstance(value, list) else [value] for slot, value in part("slots", dict).items()
        }
        if unfit := [slot for slot in fixed if not _SLOT_NAME.fullmatch(slot)]:
            raise self._templates.error(f"{unfit[0]!r} cannot name a slot; use letters, digits and _", unfit[0])
        tags = [Tag(f"{slot}={as_text(value)}") for slot, values in fixed.items() for value in values]
        typed = {slot for slot, values in fixed.items() if not all(isinstance(value, str) for value in values)}
        required, excluded = (_requirements(part(key, dict)) for key in ("requires_context", "excludes_context"))
        keywords = {str(keyword).casefold() for keyword in part("required_keywords", list)}
        if "sentences" not in block:
            raise self._templates.error(f"an item of the data of {intent} has no sentences", intent)
        for template in part("sentences", list):
            if not self._templates.expect(template, str, f"a sentence of {intent}", intent):
                raise self._templates.error(f"a sentence of {intent} is empty", intent)
            with self._reading(template):
                body = expander.expand(template)
                if keywords and not self._always_says(body, keywords):
                    raise TemplateError("required_keywords is supported only where every sentence has one of them")
                conditions = self._with_slots(Conditions(required, excluded, tuple(typed)), body)
                self._add(INTENT_PREFIX + intent, series(body, *tags, Tag(conditions.to_tag())), public=True)

    def _with_slots(self, conditions: Conditions, body: Expansion) -> Conditions:
        items = body.items if isinstance(body, Series) else (body,)
        edges = [
            item for item in items[:1] + items[-1:] if isinstance(item, Reference) and self._rules[item.name].public
        ]
        inside, at_edge = self._fillings(body), self._fillings(Series(tuple(edges)))
        return conditions._replace(
            typed=tuple(sorted({*conditions.typed, *(each.slot for each in inside if each.is_typed)})),
            wildcards=tuple(sorted({each.slot for each in inside if each.is_text})),
            at_edge=tuple(sorted({each.slot for each in at_edge if each.is_text})),
        )

    def _part(self, block: Mapping[str, Any], intent: str, key: str, kind: type) -> Any:
        return self._templates.expect(block.get(key), kind, f"the {key} of {intent}", intent)

    @contextmanager
    def _reading(self, template: str) -> Iterator[None]:
        self._path, self._line = self._templates.place(template)
        try:
            yield
        except TemplateError as error:
            raise GrammarError(f"cannot compile {template[:200]!r}: {error}", self._path, self._line) from None

    def _new_expander(self, block: Mapping[str, Any]) -> Expander:
        """An expander for the grammar's rules and lists, which those of `block` override."""
        rules, lists = (
            self._templates.fields.get(section, {}) | (block.get(section) or {})
            for section in ("expansion_rules", "lists")
        )
        for name, body in rules.items():
            self._templates.expect(body, str, f"the expansion rule <{name}>", name)
        for_values = Expander(rules, _refuse_list, self._share, self._joins)

        def slot_of(reference: Any) -> Slot:
            name, slot = reference.list_name, CAPTURE_MARK * reference.is_capture + reference.slot_name
            if name not in lists and (bounds := reference.get_inline_range()):
                lists[name] = {"range": dict(zip(("from", "to", "step"), bounds))}
            return self._slot(name, slot, lists.get(name), for_values)

        return Expander(rules, slot_of, self._share, self._joins)

    def _slot(self, name: str, slot: str, fields: Any, expander: Expander) -> Slot:
        """The concept by which the list `name` fills `slot`. A list with no `fields` gets its entries at run time."""
        if (key := (name, slot, id(fields))) not in self._slots:
            try:
                found = self._list(fields, expander)
            except TemplateError as error:
                raise self._templates.error(f"cannot compile the list {{{name}}}: {error}", name) from None
            concept = slot if slot == name else f"{slot}#{name.replace('.', '_')}"
            concept += f"#{len(self._slots)}" * (concept in self._rules)  # a block's own list may hide another
            self._add(concept, found.body, public=True)
            self._filled[concept] = frozenset([_Filling(slot, found.is_typed, found.body == _FREE_TEXT)])
            if found.contexts:
                self._contexts[slot] = self._contexts.get(slot, ()) + found.contexts
            if found.body != _FREE_TEXT:
                self._lists.setdefault(name, []).append(concept)
            self._slots[key] = Slot(Reference(concept, 1), found.body == _FREE_TEXT)
        return self._slots[key]

    def _list(self, fields: Any, expander: Expander) -> _List:
        match fields:
            case None:
                return _List(VOID)
            case {"values": list(values)}:
                return self._listed_values(values, expander)
            case {"range": dict(bounds)}:
                return _List(self._range(json.dumps(bounds, sort_keys=True, default=str)), True)
            case {"wildcard": True}:
                return _List(_FREE_TEXT)
        raise TemplateError("a list has values, a range, or wildcard: true")

    @functools.cached_property
    def _range(self) -> Callable[[str], Expansion]:
        """From a range's fields as JSON to its rule, which lists with the same range share."""
        return functools.cache(lambda bounds: self._share(expand_range(json.loads(bounds), self._language)))

    def _listed_values(self, values: list[Any], expander: Expander) -> _List:
        options, contexts, is_typed = [], [], False
        for value in values:
            fields = value if isinstance(value, dict) else {"in": value}
            said, meant, context = fields.get("in"), fields.get("out"), fields.get("context") or {}
            if not isinstance(said, str) or not isinstance(context, dict):
                raise TemplateError(f"{value!r} is not a text, or one under `in`; YAML needs quotes around on and off")
            is_template = not _TEMPLATE_MARKS.isdisjoint(said)
            meant = said if meant is None and not is_template else meant
            if meant is None and context:
                raise TemplateError(f"{said!r} has a context, so it needs an `out`")
            words = expander.expand(said) if is_template else Token(said)
            options.append(words if meant is None else series(words, Tag(as_text(meant))))
            contexts += [ListedEntry(said, as_text(meant), as_texts(context.items()))] if context else []
            is_typed |= not isinstance(meant, str | None)
        return _List(choice(options), is_typed, tuple(contexts))

    def _share(self, expansion: Expansion) -> Expansion:
        """A reference to a private rule for `expansion`, so that it is compiled once."""
        if not (isinstance(expansion, Series | Choice) and expansion.items):
            return expansion
        if (reference := self._shared.get(expansion)) is None:
            reference = self._shared[expansion] = Reference(f"part {len(self._shared)}", 1)
            self._add(reference.name, expansion, public=False)
            self._filled[reference.name] = self._fillings(expansion)
        return reference

    def _add(self, name: str, expansion: Expansion, public: bool) -> None:
        key = f"{name} {len(self._rules)}" if name.startswith(INTENT_PREFIX) else name
        self._rules[key] = Rule(name, public, expansion, self._path, self._line)

    def _fillings(self, expansion: Expansion) -> frozenset[_Filling]:
        return frozenset().union(*(self._filled[reference.name] for reference, _ in references(expansion)))

    def _always_says(self, expansion: Expansion, keywords: set[str]) -> bool:
        match expansion:
            case Token(text):
                return text.casefold() in keywords
            case Series(items):
                return any(self._always_says(item, keywords) for item in items)
            case Choice(items):
                return bool(items) and all(self._always_says(item, keywords) for item in items)
            case Reference(name) if name in self._rules:
                return self._always_says(self._rules[name].expansion, keywords)
        return False

    def _affixes(self, of_text: bool) -> Affixes:
        """The affixes of wildcards if `of_text`, else of lists. Only the word that touches the slot counts."""
        prefixes, suffixes, infixes = set[str](), set[str](), set[str]()
        for before, text, after in self._joins:
            words = phrase_words(text, self._language)
            if after and after.is_text == of_text:
                prefixes.update(words[-1:])
            if before and before.is_text == of_text:
                suffixes.update(words[:1])
            if before and after and len(words) < 2 and (before.is_text or after.is_text) == of_text:
                infixes.add("".join(words))
        return Affixes(tuple(sorted(prefixes)), tuple(sorted(suffixes)), tuple(sorted(infixes)))


def _refuse_list(reference: Any) -> Slot:
    raise TemplateError(f"one of its values uses the list {{{reference.list_name}}}, which is not supported")


def _requirements(context: Mapping[Any, Any]) -> tuple[Requirement, ...]:
    requirements = []
    for key, wanted in context.items():
        slot, wanted = (wanted.get("slot"), wanted.get("value")) if isinstance(wanted, dict) else (None, wanted)
        values = wanted if isinstance(wanted, list) else [] if wanted is None else [wanted]
        name = slot if isinstance(slot, str) else str(key) if slot else ""
        requirements.append(Requirement(str(key), tuple(sorted(map(as_text, values))), name))
    return tuple(requirements)
