"""The weights and beams of the speller."""

from typing import NamedTuple


class SearchOptions(NamedTuple):
    """How the search weighs and prunes. A path's score is its LM cost plus `scale` times its acoustic cost.

    Attributes:
        beam: how far behind the best a hypothesis may be.
        kept: the same for a path of the trellis.
        alignment: the same for a path that only has other word boundaries than a better one.
        blank: a frame is blank for certain if every token's acoustic cost is this far above the blank's.
        word_cap: the most that the LM may charge for a word.
        letter_price, doubt_price: what an unknown word pays for each letter, and for each nat of its acoustic cost.
    """

    scale: float
    beam: float
    kept: float
    alignment: float
    blank: float
    word_cap: float
    letter_price: float
    doubt_price: float
