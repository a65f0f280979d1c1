"""The weights and beams of the speller."""

from typing import NamedTuple


class SearchOptions(NamedTuple):
    """How the search weighs and prunes. A path's score is its LM cost plus `scale` times its acoustic cost.

    Attributes:
        beam: how far behind the best a hypothesis may be.
        kept: the same for a path of the trellis.
        alignment: the same for a path that only has other word boundaries than a better one.
        blank: a frame is blank for certain if every token's acoustic cost is this far above the blank's.
        token: the highest acoustic cost of a token that is tried.
        word_bonus, letter_bonus: what each word and each letter earn back.
        letter_price, doubt_price: what an unknown word pays for each letter, and for each nat of its acoustic cost.
    """

    scale: float
    beam: float
    kept: float
    alignment: float
    blank: float
    token: float
    novelty: float
    word_bonus: float
    token_bonus: float
    unknown_price: float
    token_price: float
    doubt_price: float
