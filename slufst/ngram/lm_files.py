"""Reading a language model, whatever its format."""

from pathlib import Path

from slufst._plumbing.files import StrPath
from slufst._plumbing.source import open_source
from slufst.errors import InputError
from slufst.fst.acceptor import Acceptor
from slufst.ngram.arpa import parse_arpa
from slufst.ngram.kenlm_model import MAGIC, KenlmModel

LanguageModel = Acceptor | KenlmModel


def read_lm(path: StrPath) -> LanguageModel:
    """Read an ARPA file, gzipped or not, or a KenLM binary. The content tells which."""
    with open_source(path) as source:
        if not source.data.startswith(MAGIC):
            return parse_arpa(source)
        if source.live or not _opens_with_magic(path):
            raise InputError("KenLM maps its binaries from disk: unpack this one into a file first")
        return KenlmModel(path)


def _opens_with_magic(path: StrPath) -> bool:
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
