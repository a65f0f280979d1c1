"""What formulas mean for one schema: which evidence bears on which variable, and tables of true groundings."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.frames.formulas import Atom, Compound, Formula, Node, Term, atoms
from slufst.frames.inference import Factor
from slufst.frames.schema import INTENT, NULL, Schema

MAX_TABLE = 1 << 21
MAX_GROUNDINGS = 50_000
MAX_WORK = 1 << 28

BAG, POSITION, ORDER = "HasAUD", "HasAUDAt", "Heard"
_EVIDENCE_TERMS = {BAG: "+a", POSITION: "+a, +p", ORDER: "v"}
_EVIDENCE_NAMES = {"hasaud": BAG, "hasword": BAG, "hasaudat": POSITION, "haswordat": POSITION, "heard": ORDER}
_TRUTH: dict[str, Callable[..., Any]] = {
    "!": np.logical_not,
    "^": np.logical_and,
    "v": np.logical_or,
    "=>": np.less_equal,
    "<=>": np.equal,
}


class Link(NamedTuple):
    """Evidence of one kind bears on a slot or, if `variable` is INTENT, on the intent numbered `intent`."""

    kind: str
    variable: int
    intent: int | None = None


class Grounded(NamedTuple):
    """`counts[w]` tables, over the variables in `scope`, how many groundings that share weight w are true."""

    formula: Formula
    scope: tuple[int, ...]
    counts: Floats
    groundings: int

    def factor(self, weights: Floats | None = None) -> Factor:
        """The formula's log potential, with its own weight or with learned ones."""
        if self.formula.weight == math.inf:
            return Factor(self.scope, np.where(self.counts[0] == self.groundings, 0.0, -np.inf))
        return Factor(
            self.scope, np.tensordot([self.formula.weight or 0] if weights is None else weights, self.counts, 1)
        )


def default_links(schema: Schema) -> list[Link]:
    """Every kind of evidence bears on every slot, and on every intent if there is a choice."""
    heads: list[tuple[int, int | None]] = [(variable, None) for variable in range(1, len(schema.sizes))]
    heads += [(INTENT, intent) for intent, name in enumerate(schema.intents) if name and len(schema.intents) > 1]
    return [Link(kind, *head) for kind in _EVIDENCE_TERMS for head in heads]


def write_link(link: Link, schema: Schema) -> str:
    """The formula that `read_link` reads as `link`."""
    if link.intent is not None:
        name, value = schema.intents[link.intent], ""
        body = "u" if link.kind == ORDER else f"{_EVIDENCE_TERMS[link.kind]}, u"
    else:
        name, value = list(schema.slots)[link.variable - 1], "v, " if link.kind == ORDER else "+v, "
        body = f"{_EVIDENCE_TERMS[link.kind]}, u"
    predicate = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name))
    namesakes = sum(_fold(other) == _fold(name) for other in (*schema.intents, *schema.slots))
    if namesakes > 1 or not predicate[:1].isalpha():
        predicate = f'"{name}"'
    return f"{link.kind}({body}) => {predicate}({value}u)"


def read_link(formula: Formula, schema: Schema) -> Link | None:
    """The link that an evidence formula makes, or None for a formula between slots."""
    kinds = [_EVIDENCE_NAMES.get(_fold(atom.predicate)) for atom in atoms(formula.body)]
    kind = next(filter(None, kinds), None)
    if kind is None:
        return None
    match formula.body:
        case Compound("=>", (Atom(_, evidence), Atom() as head)) if kinds == [kind, None] and formula.weight is None:
            link = Link(kind, *_resolve(head, schema, formula))
            value, utterance = head.terms[:-1], head.terms[-1]
            if kind == ORDER:
                fits = evidence == head.terms and not any(term.separate for term in value)
            else:
                own = len(evidence) - 1 == _EVIDENCE_TERMS[kind].count("+") and evidence[-1] == utterance
                free = (*evidence[:-1], *value)
                fits = own and all(term.separate for term in free) and len(set(free)) == len(free)
            if fits and all(term.is_variable for term in head.terms) and bool(value) == (link.intent is None):
                return link
    example = write_link(Link(kind, 1) if schema.slots else Link(kind, INTENT, len(schema.intents) - 1), schema)
    raise formula.error(f"{kind} is supported only in the form {example}, with no weight, for one slot or intent")


def ground(formula: Formula, schema: Schema) -> Grounded:
    """Count the true groundings of a formula between slots. A variable ranges over the values of its slots."""
    grounder = _Grounder(formula, schema)
    domains, shape = grounder.domains(), [schema.sizes[variable] for variable in grounder.scope]
    separate = {term.text for term in grounder.terms() if term.separate}
    if separate and formula.weight is not None:
        raise formula.error("+ asks for weights to be learned, so the formula can have no weight and no final '.'")
    names = sorted(domains, key=lambda name: name not in separate)
    weights = math.prod(len(domains[name]) for name in separate)
    groundings, cells = math.prod(map(len, domains.values())), math.prod(shape)
    if weights * cells > MAX_TABLE or groundings > MAX_GROUNDINGS or groundings * cells > MAX_WORK:
        raise formula.error(f"too large: {groundings:,} groundings over {cells:,} combinations of values; split it")
    counts = np.zeros((weights, *shape))
    for number, values in enumerate(itertools.product(*(domains[name] for name in names))):
        counts[number * weights // groundings] += grounder.truth(formula.body, dict(zip(names, values)))
    return Grounded(formula, grounder.scope, counts, groundings)


class _Grounder:
    def __init__(self, formula: Formula, schema: Schema) -> None:
        self.formula, self.values = formula, [(), *schema.slots.values()]
        self.heads = {atom: _resolve(atom, schema, formula) for atom in atoms(formula.body) if atom.predicate != "="}
        utterances = {atom.terms[-1] for atom in self.heads}
        if len(utterances) != 1 or any(not u.is_variable or u.separate or u in self.terms() for u in utterances):
            raise formula.error("a formula is about one utterance, so all its predicates end in the same variable, u")
        self.scope = tuple(sorted({variable for variable, _ in self.heads.values()}))
        self.axes = dict(zip(self.scope, np.ix_(*(np.arange(schema.sizes[variable]) for variable in self.scope))))
        self.constants: dict[tuple[Atom, Term], str] = {}

    def terms(self) -> Iterator[Term]:
        for atom in atoms(self.formula.body):
            yield from atom.terms if atom.predicate == "=" else atom.terms[:-1]

    def domains(self) -> dict[str, list[str]]:
        """The values of each variable. Constants are looked up on the way."""
        domains: dict[str, set[str]] = {}
        for atom, (variable, _) in self.heads.items():
            for term in atom.terms[:-1]:
                if not term.is_variable:
                    self.constants[atom, term] = _find(term.text, self.values[variable], "value", self.formula)
                elif term.text in self.values[variable] and not term.separate:
                    cause = f'{term.text} could be a variable or a value; write "{term.text}", or use another letter'
                    raise self.formula.error(cause)
                else:
                    domains.setdefault(term.text, set()).update(self.values[variable])
        known = {value for variable in self.scope for value in self.values[variable]}
        for atom in atoms(self.formula.body):
            for term in atom.terms if atom.predicate == "=" else ():
                if not term.is_variable:
                    self.constants[atom, term] = _find(term.text, sorted(known), "value", self.formula)
                elif term.text not in domains:
                    raise self.formula.error(f"{term.text} stands in no slot, so it has no values")
        return {name: sorted(values) for name, values in domains.items()}

    def truth(self, node: Node, binding: Mapping[str, str]) -> Any:
        """Whether `node` holds, as an array that broadcasts over the scope."""
        if isinstance(node, Compound):
            return _TRUTH[node.connective](*(self.truth(part, binding) for part in node.parts))
        terms = node.terms if node.predicate == "=" else node.terms[:-1]
        values = [binding[term.text] if term.is_variable else self.constants[node, term] for term in terms]
        if node.predicate == "=":
            return values[0] == values[1]
        variable, intent = self.heads[node]
        if not values:
            return self.axes[variable] != NULL if intent is None else self.axes[variable] == intent
        own = self.values[variable]
        return values[0] in own and self.axes[variable] == 1 + own.index(values[0])


def _resolve(atom: Atom, schema: Schema, formula: Formula) -> tuple[int, int | None]:
    """The variable that an atom is about and, for an intent, its number."""
    if len(atom.terms) > 2:
        raise formula.error(f"{atom.predicate} has {len(atom.terms)} arguments; write Slot(value, u) or Intent(u)")
    intents = [name for name in schema.intents if name and len(atom.terms) == 1]
    name = _find(atom.predicate, [*intents, *schema.slots], "intent or slot" if intents else "slot", formula)
    return (INTENT, schema.intents.index(name)) if name in intents else (1 + list(schema.slots).index(name), None)


def _find(name: str, known: Iterable[str], what: str, formula: Formula) -> str:
    """The one of `known` that is `name`, if need be without regard to case and separators."""
    known = list(dict.fromkeys(known))
    matches = [name] if name in known else [other for other in known if _fold(other) == _fold(name)]
    if len(matches) > 1:
        raise formula.error(f"{name} could be {' or '.join(map(repr, matches))}; write it exactly, in double quotes")
    if not matches:
        listed = ", ".join(known[:12]) + ", ..." * (len(known) > 12)
        raise formula.error(f"the corpus has no {what} {name!r}; it has {listed or 'none'}")
    return matches[0]


def _fold(name: str) -> str:
    """`from_suit` and `FromSuit` are one name, but `1.5` and `15` are not."""
    return re.sub(r"(?<=[^\W\d])[\W_]+|[\W_]+(?=[^\W\d])", "", name).casefold()
