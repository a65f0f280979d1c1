"""What one would build without slufst, for the other benchmarks to run beside it.

`EagerPipeline` is the paper's system on eager OpenFst calls; `CrfTagger` is CRFsuite on a word string. Both learn from
utterances with spans, and return concepts whose value is their words. Score those against `with_spoken_values(corpus)`,
which grants them a perfect normaliser.

    python benchmarks/baselines.py DATA/atis FOLDER_OF_TEST_LATTICES
"""

import argparse
import math
import re
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pywrapfst

import slufst
from slufst.corpus.formats.tagged import concepts_from_tags
from slufst.ngram.backoff import BEGIN, END, backoff_acceptor

POCKETSPHINX_LANGUAGE_WEIGHT = 9.5
OUTSIDE = "O"
UNKNOWN = "<unk>"
WINDOW, MEMORY = 3, 8  # words on each side that the CRF sees in place, and before it in any order


def bio_tags(utterance):
    tags = [OUTSIDE] * len(utterance.words)
    for concept in utterance.concepts:
        inside = concept.end - concept.start - 1
        tags[concept.start : concept.end] = [f"B-{concept.name}", *[f"I-{concept.name}"] * inside]
    return tags


def with_spoken_values(corpus):
    """The utterances of `corpus`, each concept's value replaced by its words."""
    return [replace(u, concepts=concepts_from_tags(u.words, bio_tags(u))) for u in slufst.read_corpus(corpus)]


class EagerPipeline:
    """The shortest path of lattice ∘ concepts ∘ trigram tagger, each composition built in full.

    The tagger's tokens are the background words and the B and I tags. A tag emits words independently, and labels with
    one ending (`from.city`, `to.city`) pool their counts.
    """

    def __init__(self, corpus):
        sentences, emissions = [[(OUTSIDE, UNKNOWN)]], defaultdict(Counter)
        for utterance in slufst.read_corpus(corpus):
            tagged = list(zip(bio_tags(utterance), utterance.words))
            sentences.append([(tag, word if tag == OUTSIDE else "") for tag, word in tagged])
            for tag, word in tagged:
                emissions[_pool(tag)][word] += 1
        tagger = backoff_acceptor(*_trigram_table([" ".join(token) for token in tokens] for tokens in sentences))
        self._words = ["", UNKNOWN, *sorted(set(chain(*emissions.values())) - {UNKNOWN})]
        self._labels = {word: label for label, word in enumerate(self._words)}
        self._tags = [token.partition(" ")[0] for token in tagger.words]
        self._tagger = _with_epsilon_backoff(tagger)
        self._concepts = pywrapfst.VectorFst()
        self._concepts.set_start(self._concepts.add_state()).set_final(0)
        for label, token in enumerate(tagger.words[2:], 2):
            tag, _, background = token.partition(" ")
            counts = {background: 1} if background else emissions[_pool(tag)]
            total = sum(counts.values())
            for word, count in counts.items():
                self._concepts.add_arc(0, pywrapfst.Arc(self._labels[word], label, math.log(total / count), 0))
        self._concepts.arcsort()

    def read(self, path):
        """A PocketSphinx SLF file as an FST of its scaled acoustic scores."""
        text = Path(path).read_text(encoding="utf-8")
        nodes = re.findall(r"^I=.*\sW=(\S+)", text, re.MULTILINE)
        labels = [0 if word.startswith("!") else self._labels.get(word, 1) for word in nodes]
        lattice = pywrapfst.VectorFst()
        lattice.add_states(len(labels))
        for source, target, score in re.findall(r"^J=\d+\s+S=(\d+)\s+E=(\d+)\s+a=(\S+)", text, re.MULTILINE):
            label, cost = labels[int(target)], -float(score) / POCKETSPHINX_LANGUAGE_WEIGHT
            lattice.add_arc(int(source), pywrapfst.Arc(label, label, cost, int(target)))
        ends = dict(re.findall(r"^(start|end)=(\d+)", text, re.MULTILINE))
        return lattice.set_start(int(ends["start"])).set_final(int(ends["end"]))

    def decode(self, lattice):
        """The concepts on the best path through an FST from `read`."""
        path = pywrapfst.shortestpath(pywrapfst.compose(pywrapfst.compose(lattice, self._concepts), self._tagger))
        # shortestpath numbers its states from the end.
        arcs = [arc for state in range(path.num_states())[::-1] for arc in path.arcs(state) if arc.ilabel]
        return concepts_from_tags([self._words[arc.ilabel] for arc in arcs], [self._tags[arc.olabel] for arc in arcs])


def _pool(tag):
    return tag[0], tag[2:].rpartition(".")[2]


def _trigram_table(sentences):
    """Costs and back-offs of textbook interpolated Kneser-Ney: one discount an order, a uniform floor.

    slufst's own estimator is left out, so that improving it does not move the baseline.
    """
    padded = [(BEGIN, *sentence, END) for sentence in sentences]
    trigrams = Counter(chain.from_iterable(zip(words, words[1:], words[2:]) for words in padded))
    bigrams = Counter(trigram[1:] for trigram in trigrams) + Counter(words[:2] for words in padded)
    unigrams = Counter(bigram[1:] for bigram in bigrams)
    probabilities, backoffs = {(): 1 / len(unigrams)}, {}
    for counts in (unigrams, bigrams, trigrams):
        once, twice = (sum(count == times for count in counts.values()) for times in (1, 2))
        discount = once / (once + 2 * twice) if once else 0.5
        by_history = defaultdict(dict)
        for ngram, count in counts.items():
            by_history[ngram[:-1]][ngram] = count
        for history, own in by_history.items():
            total = sum(own.values())
            spared = discount * len(own) / total
            backoffs[history] = -math.log(spared)
            probabilities |= {g: (n - discount) / total + spared * probabilities[g[1:]] for g, n in own.items()}
    return {ngram: -math.log(p) for ngram, p in probabilities.items() if ngram}, backoffs


def _with_epsilon_backoff(model):
    """The usual approximation, since OpenFst's Python bindings cannot compose through failure arcs."""
    states, arcs = (table.tolist() for table in model.automaton)
    fst = pywrapfst.VectorFst()
    fst.add_states(len(states))
    for state, (first, stop, fallback, backoff_cost, final) in enumerate(states):
        if fallback >= 0:
            fst.add_arc(state, pywrapfst.Arc(0, 0, backoff_cost, fallback))
        if fallback < 0 or final < backoff_cost + states[fallback][-1] - 1e-5:
            fst.set_final(state, final)
        for label, target, cost in arcs[first:stop]:
            fst.add_arc(state, pywrapfst.Arc(label, label, cost, target))
    return fst.set_start(model.start).arcsort()


class CrfTagger:
    """A linear-chain CRF over a word window, word pairs, affixes and the words shortly before."""

    def __init__(self, corpus):
        import pycrfsuite

        trainer = pycrfsuite.Trainer("pa", {"max_iterations": 15}, verbose=False)
        for utterance in slufst.read_corpus(corpus):
            trainer.append(_attributes(utterance.words), bio_tags(utterance))
        self._tagger = pycrfsuite.Tagger()
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            self._tagger.open(f"{folder}/model")

    def decode(self, words):
        """The concepts in a list of words."""
        return concepts_from_tags(words, self._tagger.tag(_attributes(words))) if words else ()


def _attributes(words):
    padded = [*[BEGIN] * WINDOW, *words, *[END] * WINDOW]
    rows = []
    for index, word in enumerate(words):
        window = padded[index : index + 2 * WINDOW + 1]
        row = ["any", f"ends {word[-3:]}", f"opens {word[:3]}"]
        row += [f"word{place} {other}" for place, other in enumerate(window)]
        row += [f"pair{place} {window[place]} {window[place + 1]}" for place in range(1, 2 * WINDOW - 1)]
        row += [f"after {other}" for other in sorted(set(words[max(index - MEMORY, 0) : index]))]
        rows.append(row)
    return rows


def main():
    parser = argparse.ArgumentParser(description="CER and time of the two baselines on one split.")
    parser.add_argument("data", type=Path, help="folder of train.jsonl, SPLIT.jsonl and SPLIT.1best.jsonl")
    parser.add_argument("lattices", type=Path, help="folder of the split's SLF files")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    reference = with_spoken_values(options.data / f"{options.split}.jsonl")
    pipeline, crf = EagerPipeline(options.data / "train.jsonl"), CrfTagger(options.data / "train.jsonl")
    one_best = slufst.read_corpus(options.data / f"{options.split}.1best.jsonl")
    runs = {
        "eager OpenFst, lattices": (pipeline, {p.stem: pipeline.read(p) for p in options.lattices.iterdir()}),
        "CRF, 1-best": (crf, {utterance.id: utterance.words for utterance in one_best}),
        "CRF, transcripts": (crf, {utterance.id: utterance.words for utterance in reference}),
    }
    for name, (system, inputs) in runs.items():
        began = time.process_time()
        answers = [slufst.Utterance(id, (), system.decode(item)) for id, item in inputs.items()]
        milliseconds = 1000 * (time.process_time() - began) / len(inputs)
        print(f"{name:25} CER {slufst.score(reference, answers).cer:5.1f}  {milliseconds:6.2f} ms an utterance")


if __name__ == "__main__":
    main()
