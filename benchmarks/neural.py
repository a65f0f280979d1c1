"""The neural taggers: Tables 1 and 3 of Simonnet et al. (2015), the default recipes, and lattice rescoring.

python benchmarks/neural.py DATA CACHE [ROW...] [--lattices MODEL DEV TEST]

A ROW is the start of the names to run, such as "table 1". MODEL is the default model for ATIS, trained with its
lattices, and DEV and TEST are unpacked ATIS lattices. Each trained model is kept in CACHE, with its training time, so
that a run can resume. Times are CPU times; set OMP_NUM_THREADS=1.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import slufst
from slufst.corpus.corpus_files import read_corpus
from slufst.corpus.formats.tagged import concepts_from_tags
from slufst.evaluation.significance import paired_p_value
from slufst.grammar.compiled import compile_grammar
from slufst.languages.normalise import is_hesitation, normalise
from slufst.model import Model
from slufst.storage import archive
from slufst.taggers.neural import RECIPES, NeuralTagger, train_neural
from slufst.taggers.sentences import Sentences
from slufst.training.fitting import Fitting
from slufst.training.inventory import matches_in
from slufst.training.lists import Case
from slufst.training.preparation import prepare
from slufst.training.tuning import tune_neural_share

ELMAN = RECIPES["elman"]
CLASS_ELMAN = replace(ELMAN, classes="replace", epochs=20)
ENCODER_DECODER = replace(RECIPES["encoder-decoder"], classes="replace", epochs=25)

PAPER_ROWS = {
    "table 1, elman, parallel train": ("atis/bio", ELMAN),
    "table 1, elman, train best": ("atis/bio", replace(ELMAN, schedule="train best")),
    "table 1, elman, get best": ("atis/bio", replace(ELMAN, schedule="get best")),
    "table 1, jordan, parallel train": ("atis/bio", RECIPES["jordan"]),
    "table 3, forward": ("massive-fr", replace(CLASS_ELMAN, direction="forward")),
    "table 3, backward": ("massive-fr", replace(CLASS_ELMAN, direction="backward")),
    "table 3, bidirectional": ("massive-fr", CLASS_ELMAN),
    "table 3, attention": ("massive-fr", ENCODER_DECODER),
    "table 3, no attention": ("massive-fr", replace(ENCODER_DECODER, decoder="summary")),
}
DEFAULT_ROWS = {
    f"{tagger}, {folder.split('/')[0]}": (folder, tagger)
    for tagger in ("rnn", "attention")
    for folder in ("atis/bio", "snips", "massive-fr")
}


def cached(kind, path, train):
    """What `train` returns, from `path` if an earlier run left it there, and the seconds that it took."""
    timing = path.with_suffix(".seconds")
    if not path.exists():
        started = time.process_time()
        trained = train()
        timing.write_text(f"{time.process_time() - started:.0f}")
        archive.save(trained, path)
    return archive.load(kind, path), timing.read_text()


def fitting_for(corpus, language):
    return Fitting(
        [prepare(line, language) for line in read_corpus(corpus)], compile_grammar(language=language), seed=0
    )


class Task:
    """A corpus as the networks read it."""

    def __init__(self, folder):
        self.folder, self.language = folder, "fr" if folder.name.endswith("-fr") else "en"
        self.fitting = fitting_for(folder / "train", self.language)

    def examples(self, split):
        lines = [prepare(line, self.language).normalised for line in read_corpus(self.folder / split)]
        return self.fitting.examples(lines, matches_in(lines, self.fitting.inventory.union()))

    def train(self, recipe):
        names, intent_count = self.fitting.inventory.names, len(self.fitting.intent_names)
        return train_neural(self.fitting.examples(), self.examples("valid"), names, intent_count, recipe)

    def f_measure(self, tagger, split):
        """Of the network alone, as in the paper: each token takes the likeliest tag of its first piece."""
        lines, sentences = read_corpus(self.folder / split), Sentences.of(self.examples(split))
        best, names = tagger.tag_costs(sentences).argmin(1), tagger.tag_names
        hypotheses = []
        for line, start in zip(lines, sentences.offsets):
            owners = [owner for word, owner in zip(*normalise(line.words, self.language)) if not is_hesitation(word)]
            tags = [names[best[start + owners.index(at)]] if at in owners else "O" for at in range(len(line.words))]
            hypotheses.append(replace(line, concepts=concepts_from_tags(line.words, tags)))
        return slufst.score(lines, hypotheses).segment_f1


def paper_row(path, folder, recipe):
    task = Task(folder)
    tagger, seconds = cached(NeuralTagger, path, lambda: task.train(recipe))
    return f"F dev {task.f_measure(tagger, 'valid'):.2f}, test {task.f_measure(tagger, 'test'):.2f}; {seconds} s"


def default_row(path, folder, tagger):
    task = Task(folder)
    options = {"dev": folder / "valid", "language": task.language, "tagger": tagger}
    model, seconds = cached(Model, path, lambda: slufst.train(folder / "train", **options))
    dev, test = (
        slufst.score(folder / split, model.decode_many(read_corpus(folder / split))) for split in ("valid", "test")
    )
    alone = f"network alone {task.f_measure(model.neural, 'test'):.2f}"
    return f"F dev {dev.segment_f1:.2f}, test {test.segment_f1:.2f}, {alone}; {seconds} s"


def lattice_row(path, folder, paths):
    """A model before and after `train(tagger="rnn")` adds its network. They take turns, to share the noise."""
    default, dev = slufst.load(paths[0]), read_corpus(folder / "dev.jsonl")
    fitting, spoken = fitting_for(folder / "train.jsonl", "en"), [prepare(line, "en").normalised for line in dev]
    tagger, seconds = cached(NeuralTagger, path, lambda: fitting.with_neural(default, spoken, RECIPES["rnn"]).neural)
    heard = {lattice.id: lattice for lattice in slufst.read_lattices(paths[1])}
    model = replace(default, neural=tagger, neural_shares=dict.fromkeys(default.weights, 0.0))
    model = tune_neural_share(model, [Case(heard[line.id], line, True) for line in dev], "integrated")
    models = {"default": default, f"neural share {model.neural_shares['integrated']}": model}
    results, times = {name: [] for name in models}, dict.fromkeys(models, 0.0)
    for each in models.values():
        each.warm_up()
    for lattice in slufst.read_lattices(paths[2]):
        for name, each in models.items():
            started = time.process_time()
            results[name].append(each.decode(lattice))
            times[name] += time.process_time() - started
    test = {line.id: line for line in read_corpus(folder / "test.jsonl")}
    figures = [
        f"{name} CER {slufst.score(test.values(), own).cer:.2f}, {1000 * times[name] / len(own):.1f} ms"
        for name, own in results.items()
    ]
    before, after = (
        np.array([slufst.score([test[result.id]], [result]).concepts.errors for result in own])
        for own in results.values()
    )
    return f"{'; '.join(figures)}; p = {paired_p_value(before - after):.2f}; {seconds} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("rows", nargs="*", default=[""])
    parser.add_argument("--lattices", type=Path, nargs=3, metavar=("MODEL", "DEV", "TEST"))
    arguments = parser.parse_args()
    rows = {name: (paper_row, *row) for name, row in PAPER_ROWS.items()}
    rows |= {name: (default_row, *row) for name, row in DEFAULT_ROWS.items()}
    if arguments.lattices:
        rows["lattices"] = lattice_row, "atis", arguments.lattices
    arguments.cache.mkdir(parents=True, exist_ok=True)
    for name, (run, folder, option) in rows.items():
        if name.startswith(tuple(arguments.rows)):
            print(f"{name}: {run(arguments.cache / f'{name}.slufst', arguments.data / folder, option)}", flush=True)


if __name__ == "__main__":
    main()
