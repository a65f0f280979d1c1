"""The syntax of Markov logic formulas, one a line, in Alchemy's style."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from slufst._plumbing.files import StrPath, read_text
from slufst.errors import GrammarError

MAX_TOKENS = 200
MAX_WEIGHT = 1000.0

_WEIGHT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s+(?!!=|=[^>])")
_TOKEN = re.compile(r'"[^"]*"|//.*|#.*|<=>|=>|!=|\w+(?:[.:-]\w+)*|\S')
_NAME = re.compile(r'".*"|\w.*')
_VARIABLE = re.compile(r"[a-z]\d*")
_CONNECTIVES = ("<=>", "=>", "v", "^")  # loosest first
_SPELLINGS = {"|": "v", "∨": "v", "&": "^", "∧": "^", "¬": "!", "⇒": "=>", "⇔": "<=>", "≠": "!="}
_TYPOGRAPHY = str.maketrans("“”−", '""-')
_QUANTIFIERS = ("exist", "exists", "forall", "∃", "∀")


class Term(NamedTuple):
    """A constant or a variable. A variable that is `separate`, written `+x`, gets a weight for each of its values."""

    text: str
    is_variable: bool
    separate: bool = False


class Atom(NamedTuple):
    """A predicate applied to terms. The predicate "=" says that two terms are the same."""

    predicate: str
    terms: tuple[Term, ...]


class Compound(NamedTuple):
    connective: str
    parts: tuple[Node, ...]


type Node = Atom | Compound


class Formula(NamedTuple):
    """`weight` is infinite for a hard formula, and None for one whose weight is to be learned."""

    body: Node
    weight: float | None
    text: str
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> GrammarError:
        return GrammarError(cause, self.path or "formulas", self.line)


def read_formulas(path: StrPath) -> list[Formula]:
    """The formulas of a file."""
    return parse_formulas(read_text(path), str(path))


def parse_formulas(text: str, path: str | None = None) -> list[Formula]:
    """The formulas of `text`. `//` and `#` begin a comment."""
    formulas = []
    for number, line in enumerate(text.translate(_TYPOGRAPHY).split("\n"), 1):
        weight = _WEIGHT.match(line)
        tokens = _TOKEN.findall(line, weight.end() if weight else 0)
        tokens = [token for token in tokens if not token.startswith(("//", "#"))]
        if weight or tokens:
            try:
                body, strength = _parse(tokens, float(weight[1]) if weight else None)
            except GrammarError as error:
                raise GrammarError(error.cause, path or "formulas", number) from None
            formulas.append(Formula(body, strength, line.strip(), path, number))
    return formulas


def atoms(node: Node) -> Iterator[Atom]:
    if isinstance(node, Atom):
        yield node
    else:
        for part in node.parts:
            yield from atoms(part)


def _parse(tokens: list[str], weight: float | None) -> tuple[Node, float | None]:
    if len(tokens) > MAX_TOKENS:
        raise GrammarError(f"a formula may have {MAX_TOKENS} tokens, and this has {len(tokens)}; split it")
    if weight is not None and abs(weight) > MAX_WEIGHT:
        raise GrammarError(f"a weight is at most {MAX_WEIGHT:g}; for a hard formula give none, and end it with '.'")
    if tokens[-1:] == ["."]:
        if weight is not None:
            raise GrammarError("a formula has a weight or, if it is hard, a final '.', but not both")
        tokens, weight = tokens[:-1], math.inf
    parser = _FormulaParser([_SPELLINGS.get(token, token) for token in tokens])
    body = parser.formula()
    parser.expect("", "^, v, =>, <=> or the end of the line")
    return body, weight


class _FormulaParser:
    def __init__(self, tokens: list[str]) -> None:
        self.ahead = ["", "", *reversed(tokens)]

    def accept(self, token: str) -> bool:
        found = self.ahead[-1] == token
        if found:
            self.ahead.pop()
        return found

    def expect(self, token: str, wanted: str) -> None:
        if not self.accept(token):
            raise self.surprise(wanted)

    def surprise(self, wanted: str) -> GrammarError:
        return GrammarError(f"expected {wanted}, found {repr(self.ahead[-1]) if self.ahead[-1] else 'nothing'}")

    def formula(self, level: int = 0) -> Node:
        """Connectives group to the right, so `a => b => c` is `a => (b => c)`."""
        left = self.literal() if level == len(_CONNECTIVES) - 1 else self.formula(level + 1)
        if self.accept(_CONNECTIVES[level]):
            return Compound(_CONNECTIVES[level], (left, self.formula(level)))
        return left

    def literal(self) -> Node:
        if self.accept("!"):
            return Compound("!", (self.literal(),))
        if self.accept("("):
            inner = self.formula()
            self.expect(")", "')'")
            return inner
        if self.ahead[-1].lower() in _QUANTIFIERS and self.ahead[-2] != "(":
            raise GrammarError("quantifiers are not supported: variables are universal, and Slot(u) means some value")
        if self.ahead[-2] == "(":
            return self.atom()
        left, negated = self.term(), self.accept("!=")
        if not negated:
            self.expect("=", f"'(', '=' or '!=' after '{left.text}'")
        same = Atom("=", (left, self.term()))
        return Compound("!", (same,)) if negated else same

    def atom(self) -> Atom:
        predicate = self.name("a predicate")
        self.expect("(", "'('")
        terms = [self.term()]
        while self.accept(","):
            terms.append(self.term())
        self.expect(")", "',' or ')'")
        return Atom(predicate.strip('"'), tuple(terms))

    def term(self) -> Term:
        separate, name = self.accept("+"), self.name("a variable or a value")
        if self.ahead[-1] == "(":
            raise GrammarError(f"functions such as {name}(...) are not supported")
        is_variable = bool(_VARIABLE.fullmatch(name))
        if separate and not is_variable:
            raise GrammarError(f"+ goes before a variable, which is one small letter, and not before {name}")
        return Term(name.strip('"'), is_variable, separate)

    def name(self, wanted: str) -> str:
        if not _NAME.fullmatch(self.ahead[-1]):
            raise self.surprise(wanted)
        return self.ahead.pop()
