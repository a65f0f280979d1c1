"""A trained model, as users call it."""

import difflib
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from slufst._plumbing.files import StrPath
from slufst.concepts.patterns import reported_name
from slufst.corpus.corpus_files import parse_context
from slufst.ctc.emissions import Posteriors
from slufst.decoding.decoder import Decoder, Request
from slufst.decoding.filling import filled
from slufst.decoding.parts import MODES, Mode, Parts
from slufst.decoding.passes import BEAM, list_tries
from slufst.decoding.turn import decode
from slufst.errors import ModelError, UsageError, require
from slufst.grammar.lexicon import Items, Lexicon, make_entries
from slufst.grammar.phrase_classes import tempered
from slufst.lattice.lattice import Lattice
from slufst.ngram.lm_files import LanguageModel
from slufst.ngram.word_lm import with_list_words
from slufst.result import Reading, Result
from slufst.search.graph import tagged_word_symbols
from slufst.storage import archive

if TYPE_CHECKING:
    from slufst.decoding.stages import Stages

from slufst.decoding.inputs import Input, as_lattice

BUNDLED = Path(__file__).parent / "bundled"
MAX_LIST = 10_000
WORDS_READ_AHEAD = 12_000  # by `warm_up`; it leaves room for new tokens in the caches, which hold 16,384


@dataclass(frozen=True, eq=False, repr=False)
class Model(Parts):
    """Understands text and lattices. Immutable, and safe to share between threads."""

    @cached_property
    def decoder(self) -> Decoder:
        # A copy of the fields, so that the decoder does not refer back and an unused model is freed at once.
        return Decoder(Parts(**self.__getstate__()))

    def decode(
        self,
        utterance: Input,
        *,
        mode: Mode = "integrated",
        nbest: int = 1,
        values: int = 1,
        context: Iterable[Any] | None = None,
        expect: Iterable[str] = (),
        now: datetime | None = None,
        lm: LanguageModel | None = None,
        fusion: float | None = None,
        beam: float | None = None,
        near: bool = True,
    ) -> Result:
        """Understand one utterance: a text, a list of words, a corpus line, a lattice or CTC posteriors.

        Args:
            mode: "integrated" searches the whole lattice; "sequential" tags only its best path.
            nbest: how many distinct strings of concept labels to return.
            values: how many distinct readings to return for each.
            context: what the system just said, as concepts; by default the utterance's own.
            expect: concepts that the system just asked for, which are then favoured.
            now: what "tomorrow" is relative to; by default the present.
            lm: a language model from `read_lm`, to mix with the lattice's or the model's own.
            fusion: the share of `lm` in that mix, from 0 to 1; by default half.
            beam: paths that cost this much more than the best are dropped. `math.inf` opens it. By default it
                widens until the list that is asked for is filled.
            near: whether words that only resemble an entry of a list, or a code of a stated format, may match.
        """
        nbest, values = _size("nbest", nbest), _size("values", values)
        lattice = self.lattice(utterance, expect=expect, beam=beam)
        request = self._request(lattice, mode, context, expect, now, lm, fusion, beam, near)
        if beam is not None:
            return decode(self.decoder, lattice, request._replace(size=max(nbest, values)), nbest, values)
        result = decode(self.decoder, lattice, request, nbest, values)
        return result if nbest == values == 1 else filled(self.decoder, result, lattice, request, nbest, values)

    def decode_many(
        self, utterances: Iterable[Input], *, jobs: int = 1, executor: Executor | None = None, **options: Any
    ) -> list[Result]:
        """`decode` each of `utterances` with the same options, on `jobs` cores or on `executor`. Order is kept."""
        from slufst.decoding.many import decode_all

        return decode_all(self, utterances, jobs, executor, options)

    def plain_nbest(self, utterance: Input, size: int, **options: Any) -> tuple[Reading, ...]:
        """The best distinct pairs of a word string and its segmentation, however many of them mean the same."""
        lattice = self.lattice(utterance, expect=options.get("expect", ()), beam=options.get("beam"))
        request = self._request(lattice, **options)
        size = _size("size", size)
        for wider, sought in [(BEAM, 1), *list_tries(size)] if options.get("beam") is None else [(request.beam, size)]:
            search = self.decoder.search(lattice, request._replace(beam=wider, size=sought))
            builder = self.decoder.nbest_builder(self.decoder.rescored(search, sought), lattice, request.now)
            if len(readings := builder.distinct(size, tagged_word_symbols(builder.valued.graph))) >= size:
                break
        return tuple(readings)

    def lattice(self, utterance: Input, *, expect: Iterable[str] = (), beam: float | None = None) -> Lattice:
        """The lattice that `decode` searches, given the same options. Posteriors are spelled in the model's words."""
        if not isinstance(utterance, Posteriors):
            return as_lattice(utterance)
        widening = beam / BEAM if beam is not None and beam >= 0 else 1.0
        return self.decoder.speller.lattice(utterance, widening, bool(expect))

    def with_entries(self, concept: str, entries: Items) -> Model:
        """A new model in which `concept` also has `entries`: phrases, (phrase, value) or (phrase, value, weight)."""
        hint = ". A lexicon used only inside another concept is none: use it in a pattern, or add to that concept"
        targets = self._concept_numbers([concept], hint)
        lexicon = Lexicon(concept, make_entries(entries, self.matching_language))
        if not lexicon.entries:
            return self
        phrases, values = tempered(lexicon.acceptor()), self.values
        for target in targets:
            values = values.with_entries(self.concepts.names[target], [entry[:2] for entry in lexicon.entries])
        concepts = self.concepts.with_classes(
            [(phrases, target, self.concepts.list_columns[target]) for target in targets]
        )
        word_lm = with_list_words(self.word_lm, self.concepts.names[targets[0]], phrases.words)
        slots = {reported_name(self.concepts.names[target]) for target in targets}
        templates = self.templates and self.templates.with_entries(slots, lexicon.entries)
        return replace(self, concepts=concepts, values=values, word_lm=word_lm, templates=templates)

    def warm_up(self) -> None:
        """Compile or load the kernels of `decode` and build its indexes now, so that no caller waits for it.

        Posteriors need more, which the first of them builds.
        """
        self.values.warm_up()
        self.decoder.respeller.warm_up()
        self.decoder.read_ahead(("$1", *self.vocabulary[:WORDS_READ_AHEAD]))  # a price needs all of the normaliser
        words = ("", *self.concepts.words[-2:])
        source, target = np.zeros(3, np.int32), np.ones(3, np.int32)
        lattice = Lattice(words, source, target, np.arange(3, dtype=np.int32), np.zeros(3), np.zeros(3))
        for utterance in (words[1:], lattice):
            self.decode(utterance, nbest=2, values=2)
        self.decode(lattice, mode="sequential")

    def plot_attention(self, text: str) -> Any:
        """A matplotlib figure of where an attention tagger looks while it tags each word of `text`."""
        from slufst.taggers.neural.plot import plot_attention

        if self.neural is None:
            raise UsageError("this model has no attention: train one with --tagger attention")
        strings = self.decoder.word_strings(*self.decoder.spelled(Lattice.from_words(text.split())))
        return plot_attention(self.neural, strings.sentences())

    def save(self, path: StrPath) -> None:
        """Write the model as one file, atomically."""
        archive.save(self, path)

    @cached_property
    def stages(self) -> Stages:
        """Each stage as a `pynini.Fst`."""
        from slufst.decoding.stages import Stages

        return Stages(self.decoder)

    def __repr__(self) -> str:
        tagger = "neural" if self.neural else "crf" if self.crf else "hmm" if self.hmm else "patterns"
        return f"<slufst.Model: {self.language}, {tagger}, {len(self.concepts.names)} concepts>"

    def _request(
        self, lattice: Lattice, mode: Mode = "integrated", context: Iterable[Any] | None = None,
        expect: Iterable[str] = (), now: datetime | None = None, lm: LanguageModel | None = None,
        fusion: float | None = None, beam: float | None = None, near: bool = True,
    ) -> Request:  # fmt: skip
        if mode not in MODES:
            raise UsageError(f"mode is 'integrated' or 'sequential', not {mode!r}")
        if fusion and not (lm is not None and 0 <= fusion <= 1):
            raise UsageError(f"fusion is the share of a language model, from 0 to 1, and needs one; got {fusion}")
        if beam is not None and not beam >= 0:
            raise UsageError(f"beam is a cost and cannot be {beam}")
        if lm is not None and not isinstance(lm, LanguageModel):
            raise UsageError(f"lm is a language model from slufst.read_lm(path), not a {type(lm).__name__}")
        if now is not None and not isinstance(now, datetime):
            raise UsageError(f"now is a datetime, not {now!r}")
        expect, now = expect or (lattice.expect and self._known(lattice.expect)), now or lattice.now
        expected = self._concept_numbers([expect] if isinstance(expect, str) else expect) if expect else ()
        share = 0.0 if lm is None else 0.5 if fusion is None else float(fusion)
        said = lattice.context if context is None else parse_context(context)
        return Request(mode, lm, share, BEAM if beam is None else float(beam), said, expected, now, bool(near))

    def _known(self, expected: tuple[str, ...]) -> tuple[str, ...]:
        """One log of a dialogue serves several models, so an input may expect a concept that this one lacks."""
        for name in set(expected).difference(self.concepts.names, self.categories):
            warnings.warn(f"an input expects {name!r}, which is no concept of this model", stacklevel=1)
        return tuple(name for name in expected if name in self.concepts.names or name in self.categories)

    def _concept_numbers(self, names: Iterable[str], hint: str = "") -> tuple[int, ...]:
        """The name of a list stands for all the concepts that use it."""
        return tuple(self._concept_number(own, hint) for name in names for own in self.categories.get(name, (name,)))

    def _concept_number(self, name: str, hint: str = "") -> int:
        names = self.concepts.names
        if name not in names:
            near = difflib.get_close_matches(str(name), names, 5, 0.0)
            raise UsageError(f"the model has no concept {name!r}; the nearest are {', '.join(near) or 'none'}{hint}")
        return names.index(name)


def load(model: StrPath) -> Model:
    """Open a bundled model by name, such as "hotel-en", or a model file by path."""
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.slufst"))}
    path = bundled.get(model, model) if isinstance(model, str) else model
    if not Path(path).exists():
        raise ModelError(f"no such model file; the bundled models are {', '.join(bundled)}", model)
    loaded = archive.load(Model, path)
    if loaded.neural:
        require("torch", "neural")
    return loaded


def _size(name: str, size: int) -> int:
    if not (isinstance(size, (int, np.integer)) and 1 <= size <= MAX_LIST):
        raise UsageError(f"{name} is a whole number from 1 to {MAX_LIST:,}, not {size!r}")
    return int(size)
