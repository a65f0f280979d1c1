"""Recognisers for recordings: PocketSphinx gives a lattice, and a CTC model of Transformers gives posteriors."""

from slufst.recogniser.pretrained import CtcRecogniser
from slufst.recogniser.sphinx import Recogniser

__all__ = ["CtcRecogniser", "Recogniser"]
