"""Understanding from CTC posteriors: accuracy, calibration, speech outside the domain, and speed.

python benchmarks/ctc.py DATA coffee [--errors]    from the grammar alone, with Parakeet and wav2vec2
python benchmarks/ctc.py DATA halves               the same, tuned on half of the orders and scored on the other half
python benchmarks/ctc.py DATA atis                 both taggers, before and after tuning on dev
python benchmarks/ctc.py DATA speed [--peer PYTHON]
python benchmarks/ctc.py DATA names                100,000 names added at run time, and long input

DATA holds ctc/, coffee/ and atis/. The peer is Flashlight's lexicon decoder, as flashlight_peer.py in the folder above
DATA sets it up; PYTHON is an interpreter that has flashlight-text.
"""

import argparse
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from corpora import unpack

import slufst

RECOGNISERS = ("parakeet", "wav2vec2")
MODES = ("sequential", "integrated")
ROUNDS = 3
PEER = """
import sys, time, pathlib, numpy
sys.path.insert(0, sys.argv[1])
from flashlight_peer import decoder
decode, arrays = decoder(*sys.argv[2:4]), [*map(numpy.load, sorted(pathlib.Path(sys.argv[4]).iterdir()))]
start = time.process_time()
for array in arrays:
    decode(array)
print((time.process_time() - start) / len(arrays))
"""


class Sets:
    def __init__(self, data, scratch):
        self.data, self.scratch = data, scratch

    def folder(self, name):
        return unpack(self.data / "ctc", name, self.scratch)

    def tokens(self, name):
        return self.data / "ctc" / f"{name.rpartition('-')[2]}.json"

    def posteriors(self, name):
        return sorted(slufst.read_posteriors(self.folder(name), self.tokens(name)), key=lambda each: each.id)

    def coffee_model(self, **options):
        return slufst.train(grammars=[self.data / "coffee" / "coffee.gram"], **options)

    def reference(self, path):
        return {line.id: line for line in slufst.read_corpus(self.data / path)}


def slots(concepts):
    return sorted((concept.name, concept.value) for concept in concepts)


def orders_right(results, reference):
    return np.array([slots(result.concepts) == slots(reference[result.id].concepts) for result in results])


def scored(results, reference):
    return slufst.score([reference[result.id] for result in results], results)


def calibration_error(score):
    """The mean gap between confidence and accuracy over ten equal bins, weighted by their concepts."""
    edits = [edit for pair in score.pairs for edit in pair.concepts if edit.hypothesis]
    confidence, right = np.array([(edit.hypothesis.confidence, edit.kind == "correct") for edit in edits]).T
    return np.abs(np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - right)).sum() / len(edits)


def coffee(sets, arguments):
    model, reference = sets.coffee_model(), sets.reference("coffee/dev.jsonl")
    for recogniser in RECOGNISERS:
        inputs = sets.posteriors(f"coffee-{recogniser}")
        greedy = model.decode_many([slufst.Lattice.from_text(each.text, each.id) for each in inputs])
        print(f"{recogniser}, greedy text: {orders_right(greedy, reference).mean():.1%} of {len(inputs)} orders right")
        for mode in MODES:
            results = model.decode_many(inputs, mode=mode)
            right, error = orders_right(results, reference), calibration_error(scored(results, reference))
            print(f"{recogniser}, {mode}: {right.mean():.1%}; calibration error {error:.1%}")
        for each, result, is_right in zip(inputs, results, right):
            if arguments.errors and not is_right:
                print("   ", each.text, "->", *result.words, f"({result.confidence:.2f})")
    for name in ("atis-dev-parakeet", "atis-test-parakeet"):
        results = model.decode_many(sets.posteriors(name))
        found = sum(any(concept.confidence > 0.5 for concept in result.concepts) for result in results)
        print(f"{name}: a coffee concept above 0.5 in {found} of {len(results)} ({found / len(results):.1%})")


def halves(sets, arguments):
    model, reference = sets.coffee_model(), sets.reference("coffee/dev.jsonl")
    for recogniser in RECOGNISERS:
        inputs = sets.posteriors(f"coffee-{recogniser}")
        for own, other in ((inputs[::2], inputs[1::2]), (inputs[1::2], inputs[::2])):
            tuned = sets.coffee_model(dev=[reference[each.id] for each in other], lattices=other)
            before, after = (orders_right(each.decode_many(own), reference).mean() for each in (model, tuned))
            print(f"{recogniser}, {len(own)} orders: {before:.1%} by default, {after:.1%} tuned on the other half")


def atis(sets, arguments):
    train, dev = sets.data / "atis" / "train.jsonl", sets.data / "atis" / "dev.jsonl"
    inputs, reference = sets.posteriors("atis-test-parakeet"), sets.reference("atis/test.jsonl")
    tuning = {"dev": dev, "lattices": sets.posteriors("atis-dev-parakeet")}
    for tagger in ("crf", "hmm"):
        for label, options in (("default", {}), ("tuned on dev", tuning)):
            model = slufst.train(train, tagger=tagger, **options)
            greedy = model.decode_many([slufst.Lattice.from_text(each.text, each.id) for each in inputs])
            print(f"{tagger}, {label}: CER of the greedy text {scored(greedy, reference).cer:.1f}")
            for mode in MODES:
                score = scored(model.decode_many(inputs, mode=mode), reference)
                error = calibration_error(score)
                print(
                    f"    {mode}: CER {score.cer:.1f}, WER {score.wer:.1f}, calibration error {error:.1%}", flush=True
                )


def seconds_each(work, items):
    start = time.process_time()
    for item in items:
        work(item)
    return (time.process_time() - start) / len(items)


def speed(sets, arguments):
    """From an array in memory to concepts. The two take turns, and each keeps its best round."""
    model = sets.coffee_model()
    for name in (f"coffee-{recogniser}" for recogniser in RECOGNISERS):
        arrays, tokens = [*map(np.load, sorted(sets.folder(name).iterdir()))], slufst.read_tokens(sets.tokens(name))
        paths = sets.data.resolve().parent, sets.tokens(name), sets.data / "coffee" / "asr.arpa", sets.folder(name)

        def decode(array, tokens=tokens):
            return model.decode(slufst.Posteriors(array, tokens))

        decode(arrays[0])
        own, peer = [], []
        for _ in range(ROUNDS):
            own.append(seconds_each(decode, arrays))
            if arguments.peer:
                run = subprocess.run([arguments.peer, "-Bc", PEER, *paths], capture_output=True, check=True)
                peer.append(float(run.stdout))
        arcs = np.mean([model.lattice(slufst.Posteriors(array, tokens)).num_arcs for array in arrays])
        beside = f"; Flashlight {1000 * min(peer):.1f} ms, {min(peer) / min(own):.1f} times as long" if peer else ""
        print(f"{name}: {1000 * min(own):.2f} ms an order, {arcs:.0f} arcs{beside}")


def names(sets, arguments):
    """Drinks are taken out of the grammar, and added at run time among names made of random syllables."""
    grammar = (sets.data / "coffee" / "coffee.gram").read_text(encoding="utf-8")
    drinks = re.search(r"<coffeeDrink> = ((?:\w+ \| )+)", grammar)[1]
    (sets.scratch / "fewer.gram").write_text(grammar.replace(drinks, ""), encoding="utf-8")
    model, reference = slufst.train(grammars=[sets.scratch / "fewer.gram"]), sets.reference("coffee/dev.jsonl")
    rng = random.Random(0)
    syllables = [onset + vowel + coda for onset in "bcdfghjklmnprstvwz" for vowel in "aeiou" for coda in ("", *"lnrs")]
    added = {"".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(130_000)}
    larger = model.with_entries("coffeeDrink", drinks.replace("|", "").split() + rng.sample(sorted(added), 100_000))
    for recogniser in RECOGNISERS:
        inputs = sets.posteriors(f"coffee-{recogniser}")
        model.decode(inputs[0])
        first, each = seconds_each(larger.decode, inputs[:1]), seconds_each(larger.decode, inputs)
        right = orders_right(larger.decode_many(inputs), reference).mean()
        print(f"{recogniser}, 100,000 names: {first:.1f} s at first, then {1000 * each:.1f} ms; {right:.1%} right")
        joined = np.concatenate([each.log_probabilities for each in inputs])
        for frames in (2_000, 20_000):
            took = seconds_each(model.decode, [slufst.Posteriors(joined[:frames], inputs[0].tokens)])
            print(f"{recogniser}, {frames:,} frames as one utterance: {1000 * took:.0f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coffee, halves, atis, speed, names)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--errors", action="store_true", help="list the orders that integrated decoding got wrong")
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has flashlight-text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](Sets(arguments.data, Path(scratch)), arguments)
