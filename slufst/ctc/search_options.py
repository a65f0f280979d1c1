"""The weights and beams of the speller."""

from typing import NamedTuple


class SearchOptions(NamedTuple):
    """A path's score is its LM cost, plus `scale` times its acoustic cost, plus the prices of its words.

    Attributes:
        token_bonus: taken off a word's price for each token of its shortest spelling. A CTC model finds the blank
            likely everywhere, so that without this, speech is cheaper to drop than to match poorly.
        unknown_price, token_price: what a word outside the vocabulary pays, once and for each of its tokens.
        word_bonus, novelty: what the decoder will take off for any word, and add for one that the LM does not know.
            These two only guide the pruning.
        beam: how far behind the best a hypothesis may be.
        kept: the lattice beam: how far behind the best a path of the lattice may be.
        blank: a frame is blank for certain if every token's acoustic cost is this far above the blank's.
        token: the highest acoustic cost of a token that is tried.
    """

    scale: float
    token_bonus: float
    unknown_price: float
    token_price: float
    word_bonus: float
    novelty: float
    beam: float
    kept: float
    blank: float = 8.0
    token: float = 18.0

    def widened(self, factor: float) -> SearchOptions:
        """With the beams times `factor`. The acoustic thresholds only grow, or no token would be tried."""
        wider = max(factor, 1.0)
        return self._replace(
            beam=self.beam * factor, kept=self.kept * factor, blank=self.blank * wider, token=self.token * wider
        )
