"""What the names in a set of grammars stand for: imports, scopes, and the check that recursion is finite-state."""

import difflib
import graphlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from slufst.errors import GrammarError
from slufst.grammar.foreign import Foreign
from slufst.grammar.jsgf import read_jsgf
from slufst.grammar.lexicon import Lexicon
from slufst.grammar.syntax import Module, Reference, Rule, references
from slufst.values.builtins import BUILTIN_NAMES, has_builtin

BUILTIN_GRAMMAR = "slufst"
JSGF_SUFFIXES = (".gram", ".jsgf")


@dataclass(frozen=True)
class Builtin:
    name: str


type Definition = Rule | Lexicon | Builtin | Foreign
TEXT = Builtin("text")  # any words, in any language
_BUILTINS = {name: Builtin(name) for name in (*BUILTIN_NAMES, TEXT.name)}


def is_slot(definition: Definition) -> bool:
    """Whether a pattern that uses `definition` has a concept there."""
    return not isinstance(definition, Rule) or definition.is_concept


class Links:
    """The definition behind every reference in `modules` and in the files that they import.

    A name is sought in its own file, then among the imports, then among the lexicons. `groups` lists the rules so that
    each comes after those it uses; the rules of one group use each other, and only at their right ends.
    """

    def __init__(self, modules: Sequence[Module], lexicons: Mapping[str, Lexicon], language: str) -> None:
        self._lexicons, self._language = lexicons, language
        self._modules = {module.path.resolve(): module for module in modules}
        self._waiting = list(self._modules.values())
        self._targets: dict[Rule, dict[str, Definition]] = {}
        while self._waiting:
            self._link(self._waiting.pop(0))
        self.groups = self._ordered_groups()

    def target(self, rule: Rule, reference: Reference) -> Definition:
        return self._targets[rule][reference.name]

    def uses(self, rule: Rule) -> Iterable[Definition]:
        return self._targets[rule].values()

    def reachable(
        self, rules: Iterable[Definition], stop_at: Callable[[Definition], bool] | None = None
    ) -> list[Definition]:
        """`rules` and all that they use, directly or not. What `stop_at` accepts is listed, but not looked into."""
        found: list[Definition] = list(dict.fromkeys(rules))
        seen, roots = set(found), len(found)
        for place, definition in enumerate(found):
            if isinstance(definition, Rule) and not (place >= roots and stop_at and stop_at(definition)):
                found += [used for used in dict.fromkeys(self.uses(definition)) if used not in seen]
                seen.update(self.uses(definition))
        return found

    def _link(self, module: Module) -> None:
        imported: dict[str, dict[Definition, str]] = {}
        for statement in module.imports:
            grammar, _, name = statement.name.rpartition(".")
            if not grammar:
                raise GrammarError("an import reads <grammar.rule> or <grammar.*>", module.path, statement.line)
            for own, definition in self._exports(module, grammar, name, statement.line).items():
                for alias in (own, f"{grammar.rpartition('.')[2]}.{own}"):
                    imported.setdefault(alias, {})[definition] = f"<{grammar}.{own}>"
        for rule in module.rules.values():
            self._targets[rule] = {}
            for reference, _ in references(rule.expansion):
                found = self._targets[rule][reference.name] = self._find(module, rule, reference, imported)
                if isinstance(found, Builtin) and found != TEXT and not has_builtin(found.name, self._language):
                    cause = f"<{reference.name}> does not exist for the language {self._language!r}"
                    raise GrammarError(cause, module.path, reference.line)

    def _find(
        self, module: Module, rule: Rule, reference: Reference, imported: Mapping[str, Mapping[Definition, str]]
    ) -> Definition:
        name = reference.name
        grammar, _, short = name.rpartition(".")
        own = module.rules.get(short if grammar in (module.name, module.name.rpartition(".")[2]) else name)
        if own is not None and not (own is rule and name in self._lexicons):
            return own
        if len(imported.get(name, ())) > 1:
            cause = f"<{name}> is ambiguous; write {' or '.join(imported[name].values())}"
            raise GrammarError(cause, module.path, reference.line)
        if name in imported:
            return next(iter(imported[name]))
        if name in self._lexicons:
            return self._lexicons[name]
        if grammar and short != "*":
            return self._exports(module, grammar, short, reference.line)[short]
        known = [f"{BUILTIN_GRAMMAR}.{name}"] if name in _BUILTINS else []
        known += difflib.get_close_matches(name[:100], [*module.rules, *imported, *self._lexicons])
        hint = f"did you mean <{known[0]}>?" if known else "define it, import it, or give a lexicon of that name"
        raise GrammarError(f"undefined rule <{name}>; {hint}", module.path, reference.line)

    def _exports(self, importer: Module, grammar: str, name: str, line: int) -> Mapping[str, Definition]:
        """The public rule `name` of `grammar`, or all of them for `*`."""
        public: Mapping[str, Definition] = _BUILTINS
        if grammar != BUILTIN_GRAMMAR:
            public = {own: rule for own, rule in self._load(importer, grammar, line).rules.items() if rule.public}
        if name != "*" and name not in public:
            cause = f"{grammar} has no public rule <{name}>; it has {', '.join(list(public)[:10]) or 'none'}"
            raise GrammarError(cause, importer.path, line)
        return public if name == "*" else {name: public[name]}

    def _load(self, importer: Module, grammar: str, line: int) -> Module:
        """Grammar `a.b` is `a/b.gram` under the root of the importer's package, or is already loaded.

        Beside the importer it may also be `a/b.gram`, `a.b.gram` or `b.gram`.
        """
        parts = grammar.split(".")
        if not all(part.replace("-", "").replace("_", "").isalnum() for part in parts) or len(grammar) > 200:
            raise GrammarError(f"{grammar[:60]!r} is not the name of a grammar", importer.path, line)
        stems = dict.fromkeys([Path(*parts), Path(grammar), Path(parts[-1])])
        places = [importer.path.parent / stem for stem in stems]
        package, folder = tuple(importer.name.split(".")[:-1]), importer.path.resolve().parent
        if package and folder.parts[-len(package) :] == package:
            places.insert(0, folder.parents[len(package) - 1].joinpath(*parts))
        for path in (Path(f"{place}{suffix}") for place in places for suffix in JSGF_SUFFIXES):
            if path.is_file():
                if path.resolve() not in self._modules:
                    self._modules[path.resolve()] = read_jsgf(path)
                    self._waiting.append(self._modules[path.resolve()])
                return self._modules[path.resolve()]
        for module in self._modules.values():
            if module.name == grammar:
                return module
        raise GrammarError(f"cannot find grammar {grammar}: no {parts[-1]}.gram beside this file", importer.path, line)

    def _ordered_groups(self) -> list[list[Rule]]:
        from scipy.sparse import coo_array, csgraph  # slow to import, and decoding has no use for it

        number = {rule: place for place, rule in enumerate(self._targets)}
        edges = [(number[rule], number[used]) for rule in number for used in self.uses(rule) if isinstance(used, Rule)]
        if not edges:
            return [[rule] for rule in number]
        graph = coo_array(([1] * len(edges), tuple(zip(*edges))), shape=(len(number), len(number)))
        component = csgraph.connected_components(graph, connection="strong")[1].tolist()
        groups: dict[int, list[Rule]] = {}
        order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for rule, place in number.items():
            groups.setdefault(component[place], []).append(rule)
            order.add(component[place])
            for reference, last in references(rule.expansion):
                used = self.target(rule, reference)
                if isinstance(used, Rule) and component[number[used]] != component[place]:
                    order.add(component[place], component[number[used]])
                elif isinstance(used, Rule) and not last:
                    cause = f"the recursion of <{rule.name}> through <{used.name}> is not finite-state"
                    remedy = "a rule may recur only as its own last item; to repeat something, use * or +"
                    raise GrammarError(f"{cause}: {remedy}", rule.path, reference.line)
        return [groups[group] for group in order.static_order()]
