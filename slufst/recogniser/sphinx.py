"""Speech to lattice with PocketSphinx, on a model's own vocabulary and word LM."""

import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from slufst._plumbing.files import StrPath, read_text
from slufst._plumbing.source import file_id
from slufst.audio import read_audio
from slufst.errors import InputError, UsageError, require
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN, Automaton
from slufst.languages.normalise import pieces
from slufst.languages.registry import language_code
from slufst.lattice.lattice import Lattice
from slufst.lattice.reading import read_lattice
from slufst.model import Model
from slufst.ngram.arpa import write_arpa
from slufst.ngram.classes import NOVELTY_COST, ClassNgram

_LIKELY_BIGRAM_COST = 3.0
_FULL_SCALE = 32767
_VARIANT = re.compile(r"\(\d+\)$")


class Recogniser:
    """PocketSphinx, listening for what `model` understands. One instance serves one thread.

    `acoustic_model` is the folder of a Sphinx model and `dictionary` its pronunciations; both default to the US English
    ones that come with PocketSphinx. `missing_words` are those that the dictionary lacks, which cannot be heard.
    """

    def __init__(self, model: Model, acoustic_model: StrPath | None = None, dictionary: StrPath | None = None) -> None:
        pocketsphinx = require("pocketsphinx", "asr")
        if language_code(model.language) != "en" and (acoustic_model is None or dictionary is None):
            raise UsageError(f"a model in {model.language!r} needs a Sphinx acoustic model and dictionary of its own")
        acoustic_model = acoustic_model or pocketsphinx.get_model_path("en-us/en-us")
        dictionary = dictionary or pocketsphinx.get_model_path("en-us/cmudict-en-us.dict")
        if not Path(acoustic_model, "mdef").is_file():
            raise InputError("not the folder of a Sphinx acoustic model: it has no file mdef", acoustic_model)
        unseen = dict.fromkeys(model.vocabulary, (RESERVED_WORDS[UNKNOWN], NOVELTY_COST))
        lm = _with_members(model.word_lm.with_members(unseen))
        spoken = [word for word in lm.words[len(RESERVED_WORDS) :] if any(map(str.isalnum, word))]
        pronunciations = _pronunciations(dictionary, set(spoken), model.matching_language)
        self.missing_words = tuple(word for word in spoken if word not in pronunciations and model.word_lm.row(word))
        with tempfile.TemporaryDirectory() as scratch:
            files = {"lm": str(Path(scratch, "words.arpa")), "dict": str(Path(scratch, "words.dict"))}
            write_arpa(lm, files["lm"])
            Path(files["dict"]).write_text(_dictionary_text(pronunciations), encoding="utf-8")
            try:
                self._decoder = pocketsphinx.Decoder(hmm=str(acoustic_model), loglevel="FATAL", **files)
            except RuntimeError as error:
                raise InputError("PocketSphinx cannot load this acoustic model", acoustic_model) from error
        if not any(map(self._decoder.lookup_word, pronunciations)):
            raise InputError("has none of the model's words, in the phones of the acoustic model", dictionary)

    def recognise(self, path: StrPath) -> Lattice:
        """The lattice of a WAV or FLAC file, at any sample rate. Silence gives an empty lattice."""
        decoder = self._decoder
        samples = read_audio(path, int(decoder.config["samprate"]))
        if not samples.any():
            return Lattice.from_words((), file_id(path))
        decoder.reinit_feat()  # so that no estimate of noise is carried over from the last recording
        decoder.start_utt()
        decoder.process_raw((np.clip(samples, -1, 1) * _FULL_SCALE).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        if decoder.hyp() is None or (lattice := decoder.get_lattice()) is None:  # `hyp` also sets the posteriors
            return Lattice.from_words((), file_id(path))
        with tempfile.TemporaryDirectory() as scratch:
            lattice.write_htk(str(Path(scratch, "lattice.slf")))
            return replace(read_lattice(Path(scratch, "lattice.slf")), id=file_id(path))


def _with_members(word_lm: ClassNgram) -> Acceptor:
    """The LM with its list words spelled out: each gets the unigram and the likely bigrams of its class token."""
    tokens = word_lm.tokens
    (states, arcs), sources = tokens.automaton, tokens.automaton.sources()
    members = {word: member for word, member in word_lm.members.items() if " " not in word}
    likely = (sources == 0) | ((states["backoff"][sources] == 0) & (arcs["cost"] < _LIKELY_BIGRAM_COST))
    class_tokens = {token for token, _ in members.values()}
    copied = {token: np.flatnonzero(likely & (arcs["label"] == tokens.labels.get(token))) for token in class_tokens}
    rows = [copied[token] for token, _ in members.values()]
    counts, row = list(map(len, rows)), np.concatenate([np.arange(len(arcs)), *rows])
    labels = np.append(arcs["label"], np.repeat(len(tokens.words) + np.arange(len(members)), counts))
    extra = np.append(np.zeros(len(arcs)), np.repeat([cost for _, cost in members.values()], counts))
    automaton = Automaton.from_arcs(
        sources[row], labels, arcs["target"][row], arcs["cost"][row] + extra,
        states["final"], states["backoff"], states["backoff_cost"],
    )  # fmt: skip
    return Acceptor((*tokens.words, *members), automaton, tokens.start)


def _pronunciations(path: StrPath, words: set[str], language: str) -> dict[str, list[str]]:
    """The phones of each of `words`. A dictionary's own capitals and accents do not matter."""
    pronunciations = defaultdict(list)
    for line in read_text(path).split("\n"):
        if len(fields := line.partition("#")[0].split()) > 1:
            own = pieces(_VARIANT.sub("", fields[0]), language)
            if len(own) == 1 and own[0] in words and not fields[0].endswith("."):  # "a." is the name of a letter
                pronunciations[own[0]].append(" ".join(fields[1:]))
    return dict(pronunciations)


def _dictionary_text(pronunciations: dict[str, list[str]]) -> str:
    return "".join(
        f"{word}{f'({number})' * (number > 1)} {phones}\n"
        for word, variants in pronunciations.items()
        for number, phones in enumerate(dict.fromkeys(variants), 1)
    )
