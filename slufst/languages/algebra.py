"""A small algebra of word-to-text transducers, in which the built-in rules are written.

`a + b` is concatenation and `a | b` union; a string stands for `say` of it. It is ours rather than pynini's so that
training from a corpus can try the built-ins where pynini is not installed.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from os.path import commonprefix
from typing import NamedTuple


class Arc(NamedTuple):
    """`word` and `text` are "" for epsilon."""

    word: str
    text: str
    cost: float
    target: int


class RuleStates:
    """States, built from the end backwards, so that those with equal arcs are shared. State 0 is the final one."""

    def __init__(self) -> None:
        self.states: list[tuple[Arc, ...]] = [()]
        self._numbers: dict[tuple[Arc, ...], int] = {}
        self._starts: dict[tuple[Pattern, int], int] = {}

    def state(self, *arcs: Arc) -> int:
        if arcs not in self._numbers:
            self._numbers[arcs] = self.reserve()
            self.states[-1] = arcs
        return self._numbers[arcs]

    def reserve(self) -> int:
        self.states.append(())
        return len(self.states) - 1

    def start(self, pattern: Pattern, target: int) -> int:
        """The state from which `pattern` leads to `target`."""
        if (pattern, target) not in self._starts:
            self._starts[pattern, target] = pattern.build(self, target)
        return self._starts[pattern, target]


class Pattern:
    def __init__(self, build: Callable[[RuleStates, int], int]) -> None:
        self.build = build

    def __add__(self, other: Pattern | str) -> Pattern:
        second = _pattern(other)
        return Pattern(lambda net, target: net.start(self, net.start(second, target)))

    def __radd__(self, other: str) -> Pattern:
        return say(other) + self

    def __or__(self, other: Pattern | str) -> Pattern:
        return one_of(self, other)


class _TableState(NamedTuple):
    """A state of a minimal sequential transducer: what it writes if it may end there, and its (text, node) by word."""

    ending: str | None
    arcs: dict[str, tuple[str, int]]


def one_of(*options: Pattern | str) -> Pattern:
    patterns = [_pattern(option) for option in options]
    return Pattern(lambda net, target: net.state(*(Arc("", "", 0.0, net.start(each, target)) for each in patterns)))


def write(text: str, cost: float = 0.0) -> Pattern:
    """Read nothing and write `text`."""
    return Pattern(lambda net, target: net.state(Arc("", text, cost, target)))


def costly(pattern: Pattern | str, cost: float) -> Pattern:
    return write("", cost) + pattern


def maybe(pattern: Pattern | str) -> Pattern:
    return write("") | pattern


def repeated(pattern: Pattern) -> Pattern:
    """`pattern` once or more."""

    def build(net: RuleStates, target: int) -> int:
        again = net.reserve()
        start = net.start(pattern, again)
        net.states[again] = (Arc("", "", 0.0, start), Arc("", "", 0.0, target))
        return start

    return Pattern(build)


def say(phrases: str, text: str = "") -> Pattern:
    """Read one of `phrases`, which bars separate, and write `text`."""
    return table({phrases: text})


def field(name: str, pattern: Pattern | int | str) -> Pattern:
    """What `pattern` writes, or a constant, as one field of an intermediate form such as `15:day 3:month `."""
    return pattern + write(f":{name} ") if isinstance(pattern, Pattern) else write(f"{pattern}:{name} ")


def table(texts: Mapping[str, str], *, greedy: bool = False) -> Pattern:
    """Read a key of `texts` (bars separate its spellings) and write its value.

    With `greedy`, read one or more, each as long as can be: "twenty two" is then never "twenty" and "two".
    """
    nodes: list[_TableState] = []

    def build(net: RuleStates, target: int) -> int:
        if not nodes:
            rows = [(phrase.split(), text) for phrases, text in texts.items() for phrase in phrases.split("|")]
            _minimise(rows, nodes, {})
        states = [net.reserve() for _ in nodes] if greedy else []
        for number, (ending, onward) in enumerate(nodes):
            steps = onward
            if greedy and ending is not None:
                steps = {word: (ending + text, node) for word, (text, node) in nodes[-1].arcs.items()} | onward
            arcs = [Arc(word, text, 0.0, states[node]) for word, (text, node) in steps.items()]
            arcs += [] if ending is None else [Arc("", ending, 0.0, target)]
            if greedy:
                net.states[states[number]] = tuple(arcs)
            else:
                states.append(target if ending == "" and not onward else net.state(*arcs))
        return states[-1]

    return Pattern(build)


def _minimise(rows: list[tuple[list[str], str]], nodes: list[_TableState], numbers: dict[str, int]) -> int:
    """Add the node for `rows` after those it leads to. Text is written as early as it is certain, so tails merge."""
    ending, by_word = None, defaultdict(list)
    for words, text in rows:
        if words:
            by_word[words[0]].append((words[1:], text))
        else:
            ending = text
    arcs = {}
    for word, tails in sorted(by_word.items()):
        certain = commonprefix([text for _, text in tails])  # noqa: RUF071 (these are not paths)
        arcs[word] = certain, _minimise([(words, text[len(certain) :]) for words, text in tails], nodes, numbers)
    number = numbers.setdefault(repr((ending, arcs)), len(nodes))
    if number == len(nodes):
        nodes.append(_TableState(ending, arcs))
    return number


def _pattern(item: Pattern | str) -> Pattern:
    return say(item) if isinstance(item, str) else item
