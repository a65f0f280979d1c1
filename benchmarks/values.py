"""How much the built-in rules cover, how well values are learned from a corpus, and what long inputs cost.

python benchmarks/values.py DATA
"""

import argparse
import contextlib
import re
import resource
import time
import unicodedata
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import slufst
from slufst.corpus.corpus_files import read_corpus
from slufst.languages.normalise import normalise
from slufst.languages.spelling import spelling_of
from slufst.values.builtins import builtin_transducer
from slufst.values.learning import learn_values
from slufst.values.values import Values

NOW = datetime(2022, 1, 1)
CORPORA = [
    ("atis/train.jsonl", "atis/dev.jsonl", "en"),
    ("atis/train.jsonl", "atis/test.jsonl", "en"),
    ("snips/train", "snips/valid", "en"),
    ("massive-fr/train", "massive-fr/valid", "fr"),
]
CURRENCIES = {"$": "USD", "dollar": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₩": "KRW", "yuan": "CNY"}


def expected(kind, written, language):
    """NeMo's written form in our canonical one, by rules that share nothing with the built-ins."""
    spelling, text = spelling_of(language), unicodedata.normalize("NFKC", written).lower()
    numbers = [int(figures) for figures in re.findall(r"\d+", text)]
    if kind == "time":
        hour, minute = [*numbers, 0][:2]
        return f"{hour % 12 + 12 * ('p.m.' in text) if '.m.' in text else hour:02}:{minute:02}"
    if kind == "date":
        month = next((n for n, name in enumerate(spelling.months, 1) if name in text), None)
        year, day = next((n for n in numbers if n > 31), NOW.year), next((n for n in numbers if n <= 31), None)
        return "-".join(f"{part:02}" for part in (year, month, day) if part) if "q" not in text else written
    if not numbers:
        small = [str(number) for number, word in enumerate(spelling.units) if word in text.split()]
        figures = small[0] if small else "NaN"
    else:
        figures = re.search(r"-?[\d.,][\d., ]*", text)[0].replace(" ", "").replace(",", ".")
    power = next((3 * power for power, word in enumerate(spelling.scales, 1) if word in text), 0)
    amount = Decimal(figures).scaleb(power)
    return (amount, next(code for sign, code in CURRENCIES.items() if sign in text)) if kind == "money" else amount


def coverage(folder):
    for path in sorted(folder.glob("*/*.txt")):
        kind, language = path.stem, path.parent.name
        values = Values(grammars={kind: (builtin_transducer(kind, language),)})
        pairs = [line.split("~") for line in path.read_text(encoding="utf-8").splitlines()]
        missed = []
        for spoken, written in pairs:
            pieces = normalise(spoken.split(), language)[0]
            best = values.resolve(kind, pieces, spoken.split(), NOW)[0]
            whole = builtin_transducer(kind, language).walker.exact(pieces)
            if not whole or expected(kind, written, language) not in (best.text, best.parsed):
                missed.append(spoken)
        print(f"{language} {kind:9} {len(pairs) - len(missed):2}/{len(pairs):2}  {'; '.join(missed)}")


def examples(corpus, language):
    spans = [(c, utterance.words[c.start : c.end]) for utterance in read_corpus(corpus) for c in utterance.concepts]
    return [(c.name, tuple(normalise(tokens, language)[0]), tokens, c.value, c.mode) for c, tokens in spans]


@contextlib.contextmanager
def timed(seconds):
    start = time.process_time()
    yield
    seconds.append(time.process_time() - start)


def learning(data):
    for train, held_out, language in CORPORA:
        seen, unseen, seconds = examples(data / train, language), examples(data / held_out, language), []
        with timed(seconds):
            values = learn_values(seen, language)
        distinct = list({example[:3] for example in unseen})
        with timed(seconds):
            for concept, pieces, tokens in distinct:
                values.resolve(concept, pieces, tokens)
        right = sum(values.resolve(*example[:3])[0].text == example[3] for example in unseen)
        table = {example[:2]: example[3] for example in seen}
        by_heart = sum(table.get(example[:2], " ".join(example[2])) == example[3] for example in unseen)
        print(
            f"{held_out:17} {right}/{len(unseen)} right ({by_heart} by a table alone); learned in {seconds[0]:.2f} s; "
            f"{1e6 * seconds[1] / len(distinct):.1f} us a new phrase"
        )


def long_inputs():
    model = slufst.load("hotel-en")
    model.decode("warm up 77")
    for name, unit, counts in (("digits", "7", (2500, 10_000)), ("ones", "one ", (10_000, 40_000))):
        for count in counts:
            seconds = []
            with timed(seconds):
                model.decode(unit * count)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(f"{count} {name}: {seconds[0]:.2f} s, peak memory {peak} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    coverage(arguments.data / "values")
    learning(arguments.data)
    long_inputs()
