"""The parser of the JSpeech Grammar Format, version 1.0."""

import codecs
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from slufst._plumbing.files import decode_text, read_bytes
from slufst._plumbing.signatures import refuse_container, refuse_document
from slufst.concepts.patterns import GROUP_PREFIX, INTENT_PREFIX
from slufst.errors import GrammarError, InputError, UsageError
from slufst.grammar.syntax import NULL, VOID, Choice, Expansion, Module, Reference, Repeat, Rule, Series, Tag, Token
from slufst.languages.registry import language_tag

MAX_NESTING = 50

_HEADER = re.compile(
    r"\s*#JSGF[ \t]+\w[\w.]*(?:[ \t]+(?![a-z]{2}(?:[-_][a-z]{2})?[ \t]*;)([\w-]+))?(?:[ \t]+([a-z][\w-]*))?[ \t]*;",
    re.IGNORECASE | re.ASCII,
)
_CODE_POINTS = re.compile(r"\\\\|(?:\\u[0-9a-fA-F]{4})+")  # an escaped backslash opens no code point
_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?\*/)
      | <(?P<name>[^<>\s]+)>
      | "(?P<quoted>(?:[^"\\\n]|\\.)*+)"
      | \{(?P<tag>(?:[^}\\]|\\.)*+)\}
      | /(?P<weight>[^/*\n]+)/
      | (?P<mark>[;=|*+()\[\]])
      | (?P<word>[^\s;=|*+<>()\[\]{}"/](?:[^\s;=|*+<>()\[\]{}"/]|/(?![/*]))*+)""",
    re.VERBOSE | re.DOTALL,
)
_UNMATCHED = {
    "/*": "this comment is never closed",
    "/": "a weight is a number between slashes, such as /2.5/",
    '"': "this quotation is not closed on its line",
    "{": "this tag is never closed",
    "<": "a rule name stands between < and >, with no spaces",
}
_CLOSERS = {"(": ")", "[": "]"}
_SPECIAL_RULES: dict[str, Expansion] = {"NULL": NULL, "VOID": VOID}


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, the punctuation mark itself, or "end"
    text: str
    line: int


def read_jsgf(path: Path) -> Module:
    """Parse a file in UTF-8, UTF-16, or else the encoding that its header names, by default Windows-1252."""
    try:
        data = read_bytes(path)
        refuse_container(data)
        text = decode_text(data, path, _declared_encoding(data))
        refuse_document(text, "a JSGF grammar")
    except InputError as error:
        raise GrammarError(error.cause, path, error.line) from error
    return parse_jsgf(text, path)


def _declared_encoding(data: bytes) -> str:
    header = _HEADER.match(data[:200].decode("latin-1"))
    try:
        name = codecs.lookup(header[1]).name if header and header[1] else "utf"
    except LookupError:
        raise InputError("the header names an unknown encoding; save the file with #JSGF V1.0 UTF-8;", line=1) from None
    return "cp1252" if name.startswith(("utf", "ascii")) else name


def parse_jsgf(text: str, path: Path) -> Module:
    """Parse `text`. The header and the grammar's name may be left out; an alternative with no weight has weight 1."""
    text = re.sub(r"\r\n?", "\n", text)
    header = _HEADER.match(text)
    if not header and text.lstrip().upper().startswith("#JSGF"):
        raise GrammarError("the header should read like: #JSGF V1.0 UTF-8 en;", path, 1)
    try:
        language = language_tag(header[2]) if header and header[2] else None
    except UsageError as error:
        raise GrammarError(str(error), path, 1) from None
    return _JsgfParser(_tokens(text, header.end() if header else 0, path), path).module(language)


def _unescape(kind: str, text: str) -> str:
    """A token's text, with `\\uXXXX` (UTF-16, as in Java) and the escapes of quotes and tags replaced."""

    def characters(found: re.Match[str]) -> str:
        units = found[0].replace("\\u", "")
        return found[0] if units == found[0] else bytes.fromhex(units).decode("utf-16-be", "replace")

    text = _CODE_POINTS.sub(characters, text) if "\\" in text else text
    return re.sub(r'\\([\\"{}])', r"\1", text) if kind in ("quoted", "tag") else text


def _tokens(text: str, position: int, path: Path) -> Iterator[_Token]:
    line = last_line = text.count("\n", 0, position) + 1
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            causes = (cause for opener, cause in _UNMATCHED.items() if text.startswith(opener, position))
            raise GrammarError(next(causes, f"unexpected {text[position]!r}"), path, line)
        kind = str(match.lastgroup)
        if kind != "space":
            content = _unescape(kind, match[kind])
            yield _Token(content if kind == "mark" else kind, content, line)
            last_line = line
        line += match[0].count("\n")
        position = match.end()
    while True:
        yield _Token("end", "", last_line)


def _optional(item: Expansion) -> Expansion:
    return Choice((item, NULL), (0.5, 0.5))


class _JsgfParser:
    """Recursive descent, with one token of look-ahead."""

    def __init__(self, tokens: Iterator[_Token], path: Path) -> None:
        self._tokens, self._path = tokens, path
        self._next = next(tokens)

    def module(self, language: str | None) -> Module:
        name, imports = self._path.stem, []
        rules: dict[str, Rule] = {}
        if self._accept("word", "grammar"):
            name = self._expect("word", "the grammar's name").text
            self._expect(";", "';' after the grammar's name")
        while self._next.kind != "end":
            if self._accept("word", "import"):
                target = self._expect("name", "<grammar.rule> or <grammar.*> after 'import'")
                imports.append(Reference(target.text, target.line))
                self._expect(";", "';' after the import")
                continue
            rule = self._rule()
            if rules.setdefault(rule.name, rule) is not rule:
                self._fail(f"<{rule.name}> is already defined on line {rules[rule.name].line}", rule.line)
        return Module(self._path, name, language, tuple(imports), rules)

    def _rule(self) -> Rule:
        public = self._accept("word", "public")
        name = self._expect("name", "a rule, such as: public <name> = words;")
        if name.text in _SPECIAL_RULES:
            self._fail(f"<{name.text}> is part of JSGF and cannot be defined", name.line)
        for prefix, what in (INTENT_PREFIX, "the pattern of an intent"), (GROUP_PREFIX, "a group"):
            if name.text.startswith(prefix) and (name.text == prefix or not public):
                self._fail(f"{what} is public and has a name: public <{prefix}NAME>", name.line)
        self._expect("=", f"'=' after <{name.text}>")
        expansion = self._alternatives(0)
        if self._next.kind == "=":
            self._fail(f"<{name.text}> lacks its closing ';' before the rule on line {self._next.line}", name.line)
        self._expect(";", f"';' at the end of <{name.text}>")
        return Rule(name.text, public, expansion, self._path, name.line)

    def _alternatives(self, depth: int) -> Expansion:
        if depth > MAX_NESTING:
            self._fail(f"brackets are nested more than {MAX_NESTING} deep")
        given, items = [self._weight()], [self._series(depth)]
        while self._accept("|"):
            given.append(self._weight())
            items.append(self._series(depth))
        weights = [1.0 if weight is None else weight for weight in given]
        if not 0 < (total := sum(weights)) < math.inf:
            self._fail("the weights of these alternatives must have a positive, finite sum")
        kept, shares = zip(*((item, weight / total) for item, weight in zip(items, weights) if weight / total > 0))
        return kept[0] if len(kept) == 1 else Choice(kept, shares, weighted=any(given))

    def _weight(self) -> float | None:
        if self._next.kind != "weight":
            return None
        token = self._take()
        try:
            weight = float(token.text.strip().rstrip("fFdD"))  # Java's suffixes, as in /8f/
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            self._fail(f"the weight /{token.text}/ is not a number of zero or more", token.line)
        return weight

    def _series(self, depth: int) -> Expansion:
        items: list[Expansion] = []
        while not items or self._next.kind in ("word", "quoted", "name", *_CLOSERS):
            items.append(self._operators(self._atom(depth)))
        return items[0] if len(items) == 1 else Series(tuple(items))

    def _atom(self, depth: int) -> Expansion:
        token = self._next
        if self._accept("word") or self._accept("quoted"):
            return Token(token.text)
        if self._accept("name"):
            return _SPECIAL_RULES.get(token.text, Reference(token.text, token.line))
        self._expect("[" if token.kind == "[" else "(", "a word, a <rule> or a bracket")
        inside = self._alternatives(depth + 1)
        closer = _CLOSERS[token.kind]
        self._expect(closer, f"'{closer}' to close the '{token.kind}' of line {token.line}")
        return _optional(inside) if token.kind == "[" else inside

    def _operators(self, item: Expansion) -> Expansion:
        parts, repeated = [item], False
        while self._next.kind in ("*", "+", "tag"):
            token = self._take()
            if token.kind == "tag":
                parts.append(Tag(token.text.strip()))
                continue
            if repeated:
                self._fail("an item takes only one of '*' and '+'", token.line)
            loop = Repeat(Series(tuple(parts)))
            parts, repeated = [_optional(loop) if token.kind == "*" else loop], True
        return parts[0] if len(parts) == 1 else Series(tuple(parts))

    def _take(self) -> _Token:
        token, self._next = self._next, next(self._tokens)
        return token

    def _accept(self, kind: str, text: str | None = None) -> bool:
        matches = self._next.kind == kind and text in (None, self._next.text)
        if matches:
            self._take()
        return matches

    def _expect(self, kind: str, wanted: str) -> _Token:
        if self._next.kind != kind:
            found = "the end of the file" if self._next.kind == "end" else repr(self._next.text[:40])
            self._fail(f"expected {wanted}, but found {found}")
        return self._take()

    def _fail(self, cause: str, line: int | None = None) -> NoReturn:
        raise GrammarError(cause, self._path, line or self._next.line)
