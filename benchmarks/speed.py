"""Every feature, through Python and the command line, on small and large inputs, beside its peer in the same run.

python benchmarks/speed.py DATA --models DIR [--only PART]

DIR holds the models that `accuracy.py DATA --models DIR` saved. Times are CPU time on one thread, the best of a few
passes. A model remembers words and values, so its first pass is shown too. `service.py` times start-up and several
cores, which need wall time, and `frames.py` the acoustic units. The part `templates` needs the `home` extra and
home-assistant-intents.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from baselines import CrfTagger, EagerPipeline
from corpora import TEXT_CORPORA, unpack
from readers import repeated, report

import slufst
from slufst.taggers.neural import RECIPES

PASSES = 3
HERE = Path(__file__).parent


def times(work, items, passes=PASSES):
    """The seconds that `work` takes on each item."""

    def timed(item):
        began = time.thread_time()
        work(item)
        return time.thread_time() - began

    return np.min([[timed(item) for item in items] for _ in range(passes)], axis=0)


def show(name, seconds, peer=None):
    ratio = "" if peer is None else f"{np.sum(peer) / np.sum(seconds):7.1f}x"
    tail = f"{1e3 * np.percentile(seconds, 99):9.2f} ms at the 99th percentile" if np.size(seconds) > 99 else ""
    print(f"  {name:46}{1e3 * np.mean(seconds):10.3f} ms {ratio:8}{tail}", flush=True)


def command(*arguments):
    """The CPU seconds of one command, start-up included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    line = [sys.executable, "-m", "slufst", *map(str, arguments)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def model_path(options, name):
    return options.models / f"{name}-test.slufst"


def ready(path):
    model = slufst.load(path)
    model.warm_up()
    return model


def lattices(options):
    """The ATIS test lattices: decoding alone, and from files to JSON."""
    folder = options.data / "atis"
    files = sorted(unpack(folder, "test", options.scratch).iterdir())
    heard, lm = list(slufst.read_lattices(files)), slufst.read_lm(folder / "asr.arpa")
    models = {name: ready(model_path(options, name)) for name in ("atis-hmm", "atis")}
    ways = {"": {}, "10 x 3": {"nbest": 10, "values": 3}, "sequential": {"mode": "sequential"}, "fused": {"lm": lm}}
    ways["beam 10"] = {"beam": 10}
    ours = {f"{name} first pass": times(model.decode, heard, 1) for name, model in models.items()}
    ours |= {
        f"{name} {way}": times(lambda lattice, m=model, a=arguments: m.decode(lattice, **a), heard)
        for name, model in models.items()
        for way, arguments in ways.items()
    }
    print(f"  peak memory, every lattice and both models held: {peak_megabytes()} MB")
    eager = EagerPipeline(folder / "train.jsonl")
    reading, decoding = times(eager.read, files, 1), times(eager.decode, [eager.read(file) for file in files], 1)
    show("eager OpenFst", decoding)
    for name, seconds in ours.items():
        show(name, seconds, decoding)
    show("eager OpenFst, from files", reading + decoding)
    for name in models:
        arguments = "decode", files[0].parent, "-m", model_path(options, name), "--json"
        seconds = min(command(*arguments) for _ in range(PASSES))
        start_up = min(command("decode", files[0], *arguments[2:]) for _ in range(PASSES))
        show(f"slufst decode --json, {name}", seconds / len(files), np.mean(reading + decoding))
        show("  less start-up", (seconds - start_up) / len(files), np.mean(reading + decoding))


def text(options):
    for name, (folder, _) in TEXT_CORPORA.items():
        sentences = [list(line.words) for line in slufst.read_corpus(options.data / folder / "test")]
        peer = times(CrfTagger(options.data / folder / "train").decode, sentences)
        show(f"{name}, CRFsuite", peer)
        model = ready(path := model_path(options, f"{name}-text"))
        show(f"{name}, first pass", times(model.decode, sentences, 1), peer)
        show(name, times(model.decode, sentences), peer)
        seconds = command("decode", options.data / folder / "test", "-m", path, "--json")
        show(f"{name}, slufst decode --json", seconds / len(sentences), np.mean(peer))


def taggers(options):
    """One epoch is enough, since a network's speed does not depend on its weights."""
    folder = options.data / "atis"
    sentences = [list(line.words) for line in slufst.read_corpus(folder / "test.jsonl")]
    heard = list(slufst.read_lattices(unpack(folder, "test", options.scratch)))[::5]
    peer = times(CrfTagger(folder / "train.jsonl").decode, sentences)
    show("CRFsuite, text", peer)
    for name in ("hmm", "crf", "rnn", "attention"):
        model = slufst.train(
            folder / "train.jsonl", tagger=replace(RECIPES[name], epochs=1) if name in RECIPES else name
        )
        show(f"{name}, text", times(model.decode, sentences), peer)
        show(f"{name}, lattices", times(model.decode, heard))


def readers(options):
    report(options.data, unpack(options.data / "atis", "test", options.scratch), options.scratch)


def sizes(options):
    """Time should grow in line with the input."""
    folder = options.data / "atis"
    largest = max(slufst.read_lattices(unpack(folder, "test", options.scratch)), key=lambda each: each.num_arcs)
    words = [word for line in slufst.read_corpus(folder / "test.jsonl") for word in line.words] * 20
    for name in ("atis-hmm", "atis"):
        model = slufst.load(model_path(options, name))
        for copies in (1, 10):
            lattice = repeated(largest, copies)
            show(f"{name}, {lattice.num_arcs:,} arcs", times(model.decode, [lattice]))
        for count in (10_000, 100_000):
            show(f"{name}, {count:,} words", times(model.decode, [words[:count]], 1))
    for kind in ("confusion", "nbest"):
        turns = list(slufst.read_lattices(options.data / "dstc2" / f"test.{kind}.jsonl.gz"))[::5]
        show(f"dstc2 {kind}", times(slufst.load(model_path(options, f"dstc2-{kind}")).decode, turns, 2))


def show_decoding(name, model, items, inputs, options, *arguments, peer=None):
    """`items` through Python, then the same `inputs` through the command line."""
    model.save(path := options.scratch / "timed.slufst")
    model.warm_up()
    show(f"{name}, first pass", times(model.decode, items, 1), peer)
    show(name, times(model.decode, items), peer)
    seconds = min(command("decode", inputs, "-m", path, "--json", *arguments) for _ in range(2))
    show(f"  slufst decode --json, {len(items):,} inputs", seconds / len(items))


def write_lines(lines, options):
    (path := options.scratch / "inputs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return list(slufst.read_lattices(path)), path


def patterns(options):
    """Models with a grammar and no corpus: exact sentences, free wording, lattices, and a long near miss."""
    coffee, pizza = options.data / "coffee", options.data / "orders" / "pizza"
    show("train, coffee", times(lambda path: slufst.train(grammars=[path]), [coffee / "coffee.gram"], 1))
    model, folder = slufst.train(grammars=[coffee / "coffee.gram"]), unpack(coffee, "dev", options.scratch)
    texts = [{"words": line.words} for line in slufst.read_corpus(coffee / "train.jsonl")]
    show_decoding("coffee, text", model, *write_lines(texts, options), options)
    show_decoding("coffee, lattices", model, list(slufst.read_lattices(folder)), folder, options)
    model = slufst.train(grammars=[HERE / "pizza.gram"], lexicons=sorted((pizza / "lexicons").iterdir()))
    orders = [{"words": line.words} for line in slufst.read_corpus(pizza / "dev.jsonl")]
    show_decoding("pizza, text with groups", model, *write_lines(orders, options), options)
    words = [word for order in orders for word in order["words"]]
    for count in (400, 4000):
        show(f"pizza, {count:,} words", times(model.decode, [[*words[:count], "zork"]], 1))
    hotel, folder = slufst.load("hotel-en"), HERE.parent / "examples" / "hotel" / "lattices"
    folds = (json.loads(path.read_bytes()) for path in sorted((options.data / "hotels").glob("fold*.json")))
    requests = [{"text": request["text"]} for fold in folds for request in fold]
    show_decoding("hotel-en, text", hotel, *write_lines(requests, options), options)
    show_decoding("hotel-en, lattices", hotel, list(slufst.read_lattices(folder)), folder, options)
    flights = list(slufst.read_lattices(unpack(options.data / "atis", "test", options.scratch)))[::10]
    show("hotel-en, large lattices on another topic", times(hotel.decode, flights, 1))


def posteriors(options):
    folder, coffee = options.data / "ctc", slufst.train(grammars=[options.data / "coffee" / "coffee.gram"])
    atis = slufst.load(model_path(options, "atis"))
    for name, model in (("coffee-wav2vec2", coffee), ("atis-test-parakeet", atis), ("coffee-parakeet", coffee)):
        arrays, table = unpack(folder, name, options.scratch), folder / f"{name.rpartition('-')[2]}.json"
        tokens = slufst.read_tokens(table)
        frames = [np.load(path) for path in sorted(arrays.glob("*.npy"))]
        items = [slufst.Posteriors(each, tokens) for each in frames]
        model.decode(items[0])  # `warm_up` leaves out what only posteriors need
        show_decoding(name, model, items, arrays, options, "--tokens", table)
    for count in (1, 10):
        joined = np.concatenate(frames[:count])
        show(f"{name}, {len(joined):,} frames", times(model.decode, [slufst.Posteriors(joined, tokens)]))


def near(options):
    """Real n-best lists of names and spelled postcodes, against short and long lists."""
    folder = options.data / "evi"
    turns = [json.loads(line) for line in (folder / "dev.jsonl").read_text(encoding="utf-8").splitlines()][::5]
    model = slufst.train(grammars=[HERE / "evi-listed.gram"], lexicons=[folder / "name.tsv", folder / "postcode.tsv"])
    firsts, lasts = zip(*(line.split()[:2] for line in (folder / "name.tsv").read_text(encoding="utf-8").splitlines()))
    names = [f"{first} {last}" for first in list(dict.fromkeys(firsts))[:100] for last in lasts[:1000]]
    for title, concept, own in (
        ("postcodes", "postcode", model), ("names", "name", model),
        (f"{len(names):,} more names", "name", model.with_entries("name", names)),
    ):  # fmt: skip
        lines = [{key: turn[key] for key in ("alternatives", "expect")} for turn in turns if concept in turn["expect"]]
        show_decoding(title, own, *write_lines(lines, options), options)


def templates(options):
    """Home Assistant's English templates beside hassil, in one home that has the lists of all the test sentences."""
    import home

    rows = home.read_rows(options.data, "en")
    entries = {name: [entry for row in rows for entry in row["lists"][name]] for name in rows[0]["lists"]}
    lists = {name: list({json.dumps(entry): entry for entry in own}.values()) for name, own in entries.items()}
    intents, slot_lists = home.hassil.Intents.from_dict(home.get_intents("en")), home.peer_lists(lists)
    peer = times(lambda row: home.peer_answer(intents, slot_lists, row), rows, 2)
    show("hassil", peer)
    lines = [
        {"text": row["text"], "context": [{"concept": name, "value": value} for name, value in row["context"].items()]}
        for row in rows
    ]
    model = home.furnished(home.trained("en", options.models), lists)
    show_decoding("templates", model, *write_lines(lines, options), options, peer=peer)


def tools(options):
    folder = options.data / "atis"
    for name in ("hotel-en", model_path(options, "atis"), model_path(options, "snips-text")):
        show(f"load {Path(name).stem}", times(slufst.load, [name]))
    test, reference = unpack(folder, "test", options.scratch), folder / "test.jsonl"
    model = slufst.load(model_path(options, "atis"))
    results = model.decode_many(slufst.read_lattices(test))
    show("score, 893 utterances", times(lambda own: slufst.score(reference, own).cer, [results]))
    show("slufst score", command("score", reference, reference))
    show("slufst compare", command("compare", test, "--reference", reference, "-m", model_path(options, "atis")))
    entries = [f"town number {number}" for number in range(10_000)]
    show("with_entries, 10,000", times(lambda own: model.with_entries("city_name", own).decode("x"), [entries]))


def training(options):
    for name, (folder, language) in TEXT_CORPORA.items():
        corpus = slufst.read_corpus(options.data / folder / "train")
        peer = times(CrfTagger, [corpus], 1)
        show(f"{name}, CRFsuite", peer)
        for tagger in ("hmm", "auto"):
            seconds = times(
                lambda own, t=tagger, lang=language: slufst.train(own, tagger=t, language=lang), [corpus], 1
            )
            show(f"{name}, {tagger}", seconds, peer)
    show("slufst train, atis", command("train", options.data / "atis" / "train.jsonl", "-o", options.scratch / "model"))


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1 << 20 if sys.platform == "darwin" else 1 << 10)


if __name__ == "__main__":
    every = lattices, text, patterns, posteriors, near, templates, taggers, readers, sizes, tools, training
    parts = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.scratch = Path(scratch)
        for part in [arguments.only] if arguments.only else parts:
            print(part)
            parts[part](arguments)
