"""The output symbols of a value transducer. `values.render` reads a string of them as a value.

paris           a word as the grammar spells it; the words are the value of a rule with no tag
{paris}         a tag; `{mode=-}` sets the mode and is no part of the value
<rule> ... </>  a public rule inside another, whose value counts as one tag
<date> ... </>  a built-in, whose canonical string counts as one tag
+12             a fragment of that string
<copy>          the word just read; a run of these counts as one tag, spelled as in the input
"""

from collections.abc import Iterable, Sequence

from slufst.fst.automaton import RESERVED_WORDS

OPEN_RULE = "<rule>"
OPEN_TEXT = "<text>"  # like a built-in whose fragments are the tag as it stands: for transducers that write letters
CLOSE = "</>"
COPY = "<copy>"
MODES = {"{mode=-}": "-", "{mode=+}": "+"}


class Symbols:
    """Strings numbered in order of arrival. Number 0 is epsilon."""

    def __init__(self, names: Iterable[str] = RESERVED_WORDS) -> None:
        self.names = list(names)
        self.ids = {name: number for number, name in enumerate(self.names)}

    def add(self, name: str) -> int:
        """The number of `name`, new if need be."""
        if name not in self.ids:
            self.ids[name] = len(self.names)
            self.names.append(name)
        return self.ids[name]

    def __len__(self) -> int:
        return len(self.names)


def word(spelling: str) -> str:
    """The symbol for one token of a grammar, however many normalised words it has."""
    return "\\" + spelling if spelling.startswith(("{", "<", "+", "\\")) else spelling


def tag(text: str) -> str:
    """The symbol for a tag, given without its braces."""
    compact = "{" + "".join(text.split()) + "}"
    return compact if compact in MODES else "{" + text.strip() + "}"


def fragment(text: str) -> str:
    return "+" + text


def opening(builtin: str) -> str:
    return f"<{builtin}>"


def inside_builtin(symbols: Sequence[str]) -> bool:
    """Whether a path that has written `symbols` stands within a built-in."""
    return bool(symbols) and symbols[-1][0] in "+<" and symbols[-1] not in (OPEN_RULE, CLOSE)
