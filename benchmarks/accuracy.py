"""The accuracy figures of docs/results.md, each beside its baseline.

python benchmarks/accuracy.py DATA [--only atis|beam|dstc2|text] [--split dev|test] [--models DIR]

With `--split dev`, dev is scored and kept out of training. Models are saved in DIR, and taken from there if present.
"""

import argparse
import math
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from baselines import CrfTagger, with_spoken_values
from corpora import TEXT_CORPORA, unpack

import slufst


def trained(name, options, *corpus, **training):
    path = options.models / f"{name}-{options.split}.slufst"
    if not path.exists():
        began = time.process_time()
        slufst.train(*corpus, **training).save(path)
        print(f"{name}: trained in {time.process_time() - began:.0f} s of CPU time", flush=True)
    return slufst.load(path)


def show(name, reference, hypotheses, *measures):
    score = slufst.score(reference, hypotheses)
    print(f"  {name:44}", *(f"{measure} {getattr(score, measure) or 0:.2f}" for measure in measures), flush=True)


def meaning(result):
    return [(concept.name, concept.value) for concept in result.concepts]


def atis(options):
    folder = options.data / "atis"
    train, reference = folder / "train.jsonl", slufst.read_corpus(folder / f"{options.split}.jsonl")
    lattices = {split: unpack(folder, split, options.scratch) for split in {"train", "dev", options.split}}
    heard = list(slufst.read_lattices(lattices[options.split]))
    dev = {"dev": folder / "dev.jsonl"} if options.split == "test" else {}
    dev_lattices = [lattices["dev"]] if dev else []

    crf, guesses = CrfTagger(train), slufst.read_corpus(folder / f"{options.split}.1best.jsonl")
    tagged = [replace(guess, concepts=crf.decode(guess.words)) for guess in guesses]
    show("recogniser's 1-best, CRFsuite", with_spoken_values(reference), tagged, "cer", "wer")
    for name, training in {
        "atis-hmm-untuned": {"tagger": "hmm"},
        "atis-hmm": {"tagger": "hmm", "lattices": dev_lattices, **dev},
        "atis-untuned": {},
        "atis-dev-lattices": {"lattices": dev_lattices, **dev},
        "atis": {"lattices": [lattices["train"], *dev_lattices], **dev},
    }.items():
        model = trained(name, options, train, **training)
        show(f"{name}, transcripts", reference, model.decode_many(reference), "cer", "intent_accuracy")
        for mode in ("sequential", "integrated"):
            results = model.decode_many(heard, mode=mode)
            show(f"{name}, {mode}", reference, results, "cer", "wer", "intent_accuracy", "ece")


def beam(options):
    """How often the default beam gives the open beam's answer, always on the dev lattices."""
    folder = options.data / "atis"
    lattices = list(slufst.read_lattices(unpack(folder, "dev", options.scratch)))
    training = {"dev": folder / "dev.jsonl", "lattices": lattices, "tagger": "hmm"}
    model = trained("atis-hmm", options, folder / "train.jsonl", **training)
    same = [meaning(model.decode(each)) == meaning(model.decode(each, beam=math.inf)) for each in lattices]
    print(f"  the default beam agrees with the open one on {100 * sum(same) / len(same):.1f}% of the dev lattices")


def dstc2(options):
    folder, seen = options.data / "dstc2", ("train", "dev") if options.split == "test" else ("train",)
    dev = {"dev": folder / "dev.jsonl"} if options.split == "test" else {}
    for kind in ("confusion", "nbest"):
        lattices = [folder / f"{split}.{kind}.jsonl.gz" for split in seen]
        model = trained(f"dstc2-{kind}", options, folder / "train.jsonl", lattices=lattices, **dev)
        heard = list(slufst.read_lattices(folder / f"{options.split}.{kind}.jsonl.gz"))
        for mode in ("sequential", "integrated"):
            results = model.decode_many(heard, mode=mode)
            show(f"dstc2 {kind}, {mode}", folder / f"{options.split}.jsonl", results, "f1", "ece")


def text(options):
    for name, (folder, language) in TEXT_CORPORA.items():
        train, valid, test = (slufst.read_corpus(options.data / folder / part) for part in ("train", "valid", "test"))
        reference, dev = (test, valid) if options.split == "test" else (valid, ())
        crf, model = CrfTagger(train), trained(f"{name}-text", options, train, dev=dev, language=language)
        tagged = [replace(line, concepts=crf.decode(line.words)) for line in reference]
        show(f"{name}, CRFsuite", reference, tagged, "segment_f1")
        show(name, reference, model.decode_many(reference), "segment_f1", "intent_accuracy", "ece")


if __name__ == "__main__":
    parts = {"atis": atis, "beam": beam, "dstc2": dstc2, "text": text}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--models", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.scratch, arguments.models = Path(scratch), arguments.models or Path(scratch)
        arguments.models.mkdir(parents=True, exist_ok=True)
        for part in [arguments.only] if arguments.only else parts:
            parts[part](arguments)
