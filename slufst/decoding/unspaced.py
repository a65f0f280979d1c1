"""Text in a script without spaces, where one token may be a whole sentence.

Edits and doubts are counted by the token, so such a text is decoded character by character. The result is then put
back in the text's own tokens.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slufst.languages.cldr_words import split_characters
from slufst.languages.registry import language_part
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Reading, Result


class SplitText(NamedTuple):
    """`parts` are those of `tokens`, and `owners` gives the token of each."""

    tokens: tuple[str, ...]
    parts: tuple[str, ...]
    owners: tuple[int, ...]

    def restored(self, result: Result) -> Result:
        entries = (entry._replace(readings=tuple(map(self._reading, entry.readings))) for entry in result.nbest)
        return result._replace(nbest=tuple(entries))

    def _reading(self, reading: Reading) -> Reading:
        parse = reading.parse
        if parse:
            edits = (edit._replace(**self._span(edit.start, edit.end)) for edit in parse.edits)
            parse = parse._replace(edits=tuple(edits))
        unexplained = dict.fromkeys(
            (self.owners[start], self.owners[end - 1] + 1) for start, end in reading.unexplained
        )
        concepts = self._concepts(reading.concepts)
        return reading._replace(words=self.tokens, concepts=concepts, parse=parse, unexplained=tuple(unexplained))

    def _concepts(self, concepts: Sequence[Concept]) -> tuple[Concept, ...]:
        restored = []
        for concept in concepts:
            value, span = concept.value, {}
            if concept.start is not None and concept.end is not None:
                span = self._span(concept.start, concept.end)
                value = self._as_written(value, concept.start, concept.end) if concept.source == "words" else value
            restored.append(concept._replace(value=value, children=self._concepts(concept.children), **span))
        return tuple(restored)

    def _span(self, start: int, end: int) -> dict[str, Any]:
        first = self.owners[start] if start < len(self.owners) else len(self.tokens)
        return {"start": first, "end": self.owners[end - 1] + 1 if start < end else first}

    def _as_written(self, text: str, start: int, end: int) -> str:
        """`text` less the spaces that stand where a token was split."""
        for place in range(start + 1, end):
            if self.owners[place - 1] == self.owners[place]:
                last, first = self.parts[place - 1][-1], self.parts[place][0]
                text = text.replace(f"{last} {first}", last + first, 1)
        return text


def split_text(lattice: Lattice, language: str) -> SplitText | None:
    """None unless `lattice` is a plain text with a token to split."""
    if not lattice.is_one_path or lattice.origin or lattice.times is not None:
        return None
    if lattice.confidences is not None or not language_part(language, "normaliser"):
        return None
    tokens = tuple([lattice.words[label] for label in lattice.label.tolist() if label])
    pairs = [(part, owner) for owner, token in enumerate(tokens) for part in split_characters(token)]
    if len(pairs) == len(tokens):
        return None
    return SplitText(tokens, tuple(part for part, _ in pairs), tuple(owner for _, owner in pairs))
