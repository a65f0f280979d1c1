"""The tree of a grammar rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from slufst.concepts.patterns import GROUP_PREFIX, INTENT_PREFIX


@dataclass(frozen=True, slots=True)
class Token:
    """A token as written. A quoted one may hold spaces."""

    text: str


@dataclass(frozen=True, slots=True)
class Tag:
    """Text that is added to the value when the path comes by."""

    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    """The use of a rule, a lexicon or a built-in."""

    name: str
    line: int


@dataclass(frozen=True, slots=True)
class Series:
    """Items one after the other. With none, it is `<NULL>`."""

    items: tuple[Expansion, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """Alternatives, with probabilities that are positive and sum to one. With none, it is `<VOID>`."""

    items: tuple[Expansion, ...]
    probabilities: tuple[float, ...]
    weighted: bool = False  # whether the author gave them


@dataclass(frozen=True, slots=True)
class Repeat:
    """An item once or more."""

    item: Expansion


type Expansion = Token | Tag | Reference | Series | Choice | Repeat

NULL = Series(())
VOID = Choice((), ())


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    public: bool
    expansion: Expansion
    path: Path
    line: int

    @property
    def intent(self) -> str | None:
        """The intent of which this rule is a sentence pattern, if it is one."""
        return self.name.removeprefix(INTENT_PREFIX) if self.public and self.name.startswith(INTENT_PREFIX) else None

    @property
    def group(self) -> str | None:
        """The name under which this rule is reported as a group, if it is one."""
        return self.name.removeprefix(GROUP_PREFIX) if self.name.startswith(GROUP_PREFIX) else None

    @property
    def is_concept(self) -> bool:
        return self.public and self.intent is None and self.group is None


@dataclass(frozen=True, eq=False)
class Module:
    """One JSGF file. An import is named in full, as in `grammar.rule` or `grammar.*`."""

    path: Path
    name: str
    language: str | None
    imports: tuple[Reference, ...]
    rules: dict[str, Rule]


def last_spoken(items: tuple[Expansion, ...]) -> int:
    """The place of the last item that is not a tag."""
    return max((place for place, item in enumerate(items) if not isinstance(item, Tag)), default=0)


def subtrees(expansion: Expansion) -> Iterator[Expansion]:
    """`expansion` and all its parts."""
    yield expansion
    for part in (expansion.item,) if isinstance(expansion, Repeat) else getattr(expansion, "items", ()):
        yield from subtrees(part)


def references(expansion: Expansion, last: bool = True) -> Iterator[tuple[Reference, bool]]:
    """Every reference in `expansion`, and whether only tags can follow it."""
    match expansion:
        case Reference():
            yield expansion, last
        case Repeat(item):
            yield from references(item, False)
        case Choice(items):
            for item in items:
                yield from references(item, last)
        case Series(items):
            end = last_spoken(items)
            for place, item in enumerate(items):
                yield from references(item, last and place >= end)
