"""Finding the rules that can never fire. They are no error, so training only warns."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

from slufst.errors import GrammarWarning
from slufst.fst.acceptor import Acceptor
from slufst.grammar.linking import Definition, Links, is_slot
from slufst.grammar.pattern_compiler import negated_items, tag_mark
from slufst.grammar.phrase_classes import opens_with_any_word
from slufst.grammar.syntax import VOID, Expansion, Module, Rule, Tag, references, subtrees


def warn_of_dead_rules(
    modules: Sequence[Module], patterns: Sequence[Rule], phrases: Mapping[Definition, Acceptor], links: Links
) -> None:
    """`phrases` has the acceptor of each definition of a concept."""
    for rule, cause in _dead_rules(modules, patterns, phrases, links):
        warnings.warn(GrammarWarning(f"{rule.path}:{rule.line}: <{rule.name}> {cause}"), stacklevel=4)


def _dead_rules(
    modules: Sequence[Module], patterns: Sequence[Rule], phrases: Mapping[Definition, Acceptor], links: Links
) -> Iterator[tuple[Rule, str]]:
    rules = [rule for module in modules for rule in module.rules.values()]
    used, in_patterns = set(links.reachable(rule for rule in rules if rule.public)), links.reachable(patterns, is_slot)
    placed = set(in_patterns)
    inside = {each for rule in rules if rule.is_concept for each in links.uses(rule)}
    for rule in rules:
        if rule not in used:
            yield rule, "can never fire: it is not public, and no public rule uses it"
        elif rule in phrases and not len(phrases[rule].automaton.arcs) and rule.expansion != VOID:
            if all(isinstance(each, Rule) and each.expansion != VOID for each in links.reachable([rule])):
                yield rule, "can never fire: it has no phrase with a word in it"
        elif rule in phrases and opens_with_any_word(phrases[rule]) and rule not in placed | inside:
            yield rule, "fires only when expected: it opens with free text, and no pattern says where that begins"
    for each in in_patterns:
        if isinstance(each, Rule) and not is_slot(each):
            for parts in filter(None, map(negated_items, subtrees(each.expansion))):
                if not _has_concept(each, parts[0], links):
                    yield (
                        each,
                        "has a {mode=-} that negates nothing: put it after the concepts, as in (no <a>) {mode=-}",
                    )


def _has_concept(rule: Rule, expansion: Expansion, links: Links) -> bool:
    used = [links.target(rule, reference) for reference, _ in references(expansion)]
    rules = [each for each in used if isinstance(each, Rule) and not is_slot(each)]
    fixed = any(isinstance(each, Tag) and tag_mark(each.text) for each in subtrees(expansion))
    return fixed or any(map(is_slot, [*used, *links.reachable(rules, is_slot)]))
