"""Whether an answer is right, or its confidence says that it may not be.

python benchmarks/confidence.py DATA [--only PART] [--errors]

DATA holds faults/sentences and answers. "own" scores benchmarks/sentences, on which the prices of doubt were chosen.
"held-out" scores those that were written afterwards, and "hard" those full of negation, correction and chatter.
"""

import argparse
import json
from collections import Counter
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import slufst
from slufst.groups.trees import leaves

NOW = datetime(2027, 1, 4, 9)
SURE = 0.7
OWN = Path(__file__).parent / "sentences"
DOMAINS = ("bank", "hotel-en", "hotel-fr")
UNSCORED = {"BDBObject", "RefLink", "courtesy"}
PAYEES = ["John Smith", "Mum", "British Gas", "AT&T", "Priya Patel", "Landlord", "April", "O'Brien Plumbing"]


class Case(NamedTuple):
    """`intents` are those that are accepted, and each of `concepts` is (name, value, mode)."""

    text: str
    intents: set
    concepts: list


@cache
def model_of(domain, data):
    if domain == "taxi":
        return slufst.train(grammars=[OWN / "callers" / "taxi.gram"])
    if domain != "bank":
        return slufst.load(domain)
    return slufst.train(grammars=[data / "faults" / "sentences" / "bank.gram"]).with_entries("payee", PAYEES)


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def accepted(intents):
    return {None if name in ("none", "other") else name for name in intents.replace("+", "/").split("/")}


def own_cases(domain, _, folder=OWN):
    for line in (folder / f"{domain}.txt").read_text(encoding="utf-8").splitlines()[1:]:
        text, intents, concepts = (field.strip() for field in line.split("|"))
        pairs = (concept.replace("-", "", concept[0] == "-").split("=") for concept in concepts.split())
        modes = ("-" if concept[0] == "-" else "+" for concept in concepts.split())
        yield Case(text, accepted(intents), [(n, v.replace("_", " "), mode) for (n, v), mode in zip(pairs, modes)])


def fault_cases(domain, data):
    for line in json_lines(data / "faults" / "sentences" / f"{domain}.jsonl"):
        concepts = [(each["concept"], each["value"], each["mode"]) for each in line["concepts"]]
        yield Case(line["text"], accepted(line["intent"]), concepts)


def scored(concepts):
    """Spaces do not count: a grammar that spells a code letter by letter has them between its tags."""
    return Counter(
        (name, "".join(text.casefold().split()), mode) for name, text, mode in concepts if name not in UNSCORED
    )


def describe(result):
    concepts = (f"{each.mode.strip('+')}{each.name}={each.value}" for each in leaves(result.concepts))
    left = (" ".join(result.words[start:end]) for start, end in result.unexplained)
    return f"{result.confidence:.2f} {result.intent} {' '.join(concepts)} {[*left]}"


def sentences(cases_of, data, show, domains=DOMAINS):
    """A sentence is right if it has exactly the concepts of its label. Intents are counted apart."""
    total = Counter()
    for domain in domains:
        counts = Counter()
        for case in cases_of(domain, data):
            result = model_of(domain, data).decode(case.text, now=NOW)
            is_right = scored(case.concepts) == scored((c.name, c.value, c.mode) for c in leaves(result.concepts))
            is_sure, has_intent = result.confidence > SURE, result.intent in case.intents
            counts.update(all=1, right=is_right, right_sure=is_right and is_sure, wrong_sure=is_sure and not is_right)
            counts.update(intent=has_intent, either_sure=is_sure and not (is_right and has_intent))
            if show and not (is_right and is_sure and has_intent):
                print(f"  {'wrong' if not is_right else 'unsure' if has_intent else 'intent'}: {case.text}", end=" => ")
                print(describe(result))
        total += counts
        report(domain, counts)
    report("together", total)


def report(name, counts):
    size = counts["all"]
    print(
        f"{name:9} {size:4} sentences   right {counts['right'] / size:.1%}",
        f"of them above {SURE}: {counts['right_sure'] / counts['right']:.1%}",
        f"wrong above {SURE}: {counts['wrong_sure'] / size:.1%} ({counts['either_sure'] / size:.1%} with intents)",
        f"intent right {counts['intent'] / size:.1%}",
        sep="   ",
    )


def answers(data, show):
    """Right is one value for `answer`, and that the label's. The grammar was written with the even lines in view."""
    lines = json_lines(data / "answers" / "dev.jsonl")
    for name, part in (("even lines", lines[::2]), ("odd lines", lines[1::2])):
        right = wrong = 0
        for line in part:
            result = model_of("hotel-en", data).decode(line["text"])
            found = [each for each in result.concepts if each.name == "answer"]
            is_right = {(each.value, each.mode) for each in found} == {(line["answer"], "+")}
            right += is_right
            wrong += any(each.value != line["answer"] and each.confidence > 0.5 for each in found)
            if show and not is_right and name == "even lines":
                print(f"  {line['answer']}: {line['text']} => {describe(result)}")
        print(f"answers, {name}: right {right / len(part):.1%}   wrong above 0.5: {wrong / len(part):.1%}")


def off_topic(data, show):
    texts = (data / "answers" / "off-topic.txt").read_text(encoding="utf-8").splitlines()
    results = [model_of("bank", data).decode(text) for text in texts]
    fired = [each for each in results if each.intent and max(each.intents[each.intent], each.confidence) > 0.5]
    for result in fired if show else ():
        print(" ", *result.words, "=>", describe(result), result.intents)
    some = sum(each.intent is not None for each in results)
    print(f"off-topic: an intent above 0.5 in {len(fired) / len(texts):.1%}, any intent in {some / len(texts):.1%}")


if __name__ == "__main__":
    parts = {
        "own": lambda *given: sentences(own_cases, *given),
        "held-out": lambda *given: sentences(partial(own_cases, folder=OWN / "held-out"), *given),
        "hard": lambda *given: sentences(partial(own_cases, folder=OWN / "hard"), *given),
        "hard-held-out": lambda *given: sentences(partial(own_cases, folder=OWN / "hard-held-out"), *given),
        "callers": partial(sentences, partial(own_cases, folder=OWN / "callers"), domains=("taxi", *DOMAINS[1:])),
        "faults": lambda *given: sentences(fault_cases, *given),
        "answers": answers,
        "off-topic": off_topic,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--errors", action="store_true", help="list the sentences that are wrong or unsure")
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else parts:
        print(f"{part}:")
        parts[part](arguments.data, arguments.errors)
