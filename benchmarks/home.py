"""Home Assistant's published templates, beside hassil.

python benchmarks/home.py DATA text [LANGUAGE...]     its own test sentences, with speed and memory
python benchmarks/home.py DATA speech                 CTC posteriors of the English ones, and off-topic requests
python benchmarks/home.py DATA sampled [LANGUAGE...]  sentences drawn from the templates, with hassil as the reference

DATA holds home/LANGUAGE.jsonl, ctc/home-parakeet.tar.xz, ctc/parakeet.json and answers/off-topic.txt.
This needs hassil and home-assistant-intents.
"""

import argparse
import contextlib
import io
import json
import random
import resource
import statistics
import tarfile
import time
from pathlib import Path

import hassil
import numpy as np
from hassil.expression import Alternative, ListReference, Permutation, RuleReference, TextChunk
from hassil.numbers import get_rbnf_engine
from home_assistant_intents import get_intents, get_languages
from unicode_rbnf.engine import RbnfError

import slufst

SAMPLES = 300
DOMAINS = (
    "light switch fan cover valve lock climate media_player vacuum lawn_mower scene script sensor binary_sensor "
    "weather person todo input_boolean"
)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def trained(language, cache):
    path = cache and cache / f"{language}.slufst"
    if path and path.exists():
        return slufst.load(path)
    model, seconds = timed(slufst.train, grammars=[get_intents(language)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{language}: trained in {seconds:.0f} s; the process has peaked at {peak:.2f} GB", flush=True)
    if path:
        model.save(path)
    return model


def furnished(model, lists):
    names = [{"phrase": entry["in"], "value": entry["out"], "context": entry["context"]} for entry in lists["name"]]
    return model.with_entries("name", names).with_entries("area", lists["area"]).with_entries("floor", lists["floor"])


def peer_lists(lists):
    names = [(entry["in"], entry["out"], entry["context"]) for entry in lists["name"]]
    return {"name": hassil.TextSlotList.from_tuples(names)} | {
        name: hassil.TextSlotList.from_strings(lists[name]) for name in ("area", "floor")
    }


def peer_answer(intents, lists, row):
    found = hassil.recognize_best(row["text"], intents, lists, intent_context=row["context"], best_slot_name="name")
    return (found.intent.name, {name: slot.value for name, slot in found.entities.items()}) if found else (None, {})


def answer_of(result):
    return result.intent, {each.name: each.value if each.parsed is None else each.parsed for each in result.concepts}


def is_right(answer, row):
    """A slot that is a list accepts any member."""
    intent, slots = answer
    wanted = {name: value if isinstance(value, list) else [value] for name, value in row["slots"].items()}
    given = {name: value if isinstance(value, list) else [value] for name, value in slots.items()}
    same = given.keys() == wanted.keys() and all(any(each in wanted[name] for each in given[name]) for name in given)
    return intent == row["intent"] and same


def read_rows(data, language):
    return [json.loads(line) for line in (data / "home" / f"{language}.jsonl").read_text("utf-8").splitlines()]


def compare(language, model, rows, show):
    """Each sentence is new to both. A home's first sentence also pays for indexing its lists, and is timed apart."""
    intents, homes = hassil.Intents.from_dict(get_intents(language)), {}
    model.warm_up()
    peer_answer(intents, peer_lists(rows[0]["lists"]), rows[0])
    right, peer_right, own_times, first_times, peer_times = 0, 0, [], [], []
    for row in rows:
        is_first = (key := json.dumps(row["lists"])) not in homes
        if is_first:
            homes[key] = furnished(model, row["lists"]), peer_lists(row["lists"])
        result, seconds = timed(homes[key][0].decode, row["text"], context=list(row["context"].items()))
        (first_times if is_first else own_times).append(seconds)
        peer, seconds = timed(peer_answer, intents, homes[key][1], row)
        peer_times.append(seconds)
        right, peer_right = right + is_right(answer_of(result), row), peer_right + is_right(peer, row)
        if show and not is_right(answer_of(result), row):
            print("  ", row["text"], row["intent"], row["slots"], "->", *answer_of(result), f"{result.confidence:.2f}")
    own, first, peer = (1000 * statistics.mean(times) for times in (own_times, first_times, peer_times))
    print(
        f"{language}: {right}/{len(rows)} = {right / len(rows):.1%} right (hassil {peer_right / len(rows):.1%});",
        f"{own:.2f} ms a sentence, {peer / own:.1f} times as fast as hassil's {peer:.2f};",
        f"{first:.1f} ms for the first of each of {len(homes)} homes",
        flush=True,
    )


def text(arguments):
    for language in arguments.languages or ("en", "fr", "de"):
        model = trained(language, arguments.models)
        compare(language, model, read_rows(arguments.data, language), arguments.errors)
        names = [{"phrase": f"Lamp {number} north", "context": {"domain": "light"}} for number in range(500)]
        print(f"{language}: 500 names take {1000 * timed(model.with_entries, 'name', names)[1]:.0f} ms")


def lowered(slots):
    """This recogniser writes no capitals, so it cannot spell a title as the tests do."""
    return {name: value.lower() if isinstance(value, str) else value for name, value in slots.items()}


def speech(arguments):
    model, rows = trained("en", arguments.models), {row["id"]: row for row in read_rows(arguments.data, "en")}
    tokens, outcomes = slufst.read_tokens(arguments.data / "ctc" / "parakeet.json"), []
    with tarfile.open(arguments.data / "ctc" / "home-parakeet.tar.xz") as archive:
        arrays = {Path(each.name).stem: archive.extractfile(each).read() for each in archive if each.isfile()}
    for name, array in sorted(arrays.items()):
        row, posteriors = rows[name], slufst.Posteriors(np.load(io.BytesIO(array)), tokens)
        result = furnished(model, row["lists"]).decode(posteriors, context=list(row["context"].items()))
        (intent, slots), is_sure = answer_of(result), result.intent is not None and result.confidence > 0.9
        caseless = is_right((intent, lowered(slots)), row | {"slots": lowered(row["slots"])})
        outcomes.append((is_right((intent, slots), row), is_sure, caseless))
        if arguments.errors and not outcomes[-1][0] and len(outcomes) % 2:
            print("  ", row["text"], "|", *result.words, "->", *answer_of(result), f"{result.confidence:.2f}")
    for part, own in (("all", outcomes), ("odd half", outcomes[::2]), ("even half", outcomes[1::2])):
        right, sure, caseless = np.array(own).T
        print(
            f"speech, {part}: {right.mean():.1%} of {len(own)} right ({caseless.mean():.1%} but for capitals);",
            f"{sure.mean():.1%} are above 0.9, and {(sure & ~right).mean():.1%} are both that and wrong",
        )
    off_topic(model, rows.values(), arguments)


def off_topic(model, rows, arguments):
    """In a home with every name of the tests. What hassil itself matches fits a wildcard, and is left aside."""
    rows = list(rows)
    lists = {
        name: list({json.dumps(entry): entry for row in rows for entry in row["lists"][name]}.values())
        for name in ("name", "area", "floor")
    }
    model, intents, peer = furnished(model, lists), hassil.Intents.from_dict(get_intents("en")), peer_lists(lists)
    requests = (arguments.data / "answers" / "off-topic.txt").read_text("utf-8").splitlines()
    kept = [each for each in requests if not peer_answer(intents, peer, {"text": each, "context": {"area": "a"}})[0]]
    results = [model.decode(request, context=[("area", "a")]) for request in kept]
    taken = [result for result in results if result.intent and result.intents[result.intent] > 0.5]
    for result in taken if arguments.errors else ():
        print("  ", *result.words, "->", *answer_of(result), f"{result.intents[result.intent]:.2f}")
    print(f"off topic: {len(taken)} of {len(kept)} get an intent above 0.5; {len(requests) - len(kept)} set aside")


class Sentences:
    """Draws sentences from a language's templates, in a home whose names are made of that language's letters."""

    def __init__(self, language):
        self.intents, self._random = hassil.Intents.from_dict(get_intents(language)), random.Random(0)
        self._blocks = [block for intent in self.intents.intents.values() for block in intent.data]
        written = "".join(self._chunks(sentence.expression for block in self._blocks for sentence in block.sentences))
        self._letters = [letter for letter in written.lower() if letter.isalpha()]
        names = [(self._name(), domain) for domain in DOMAINS.split()]
        self.lists = {
            "name": [{"in": name, "out": name, "context": {"domain": domain}} for name, domain in names],
            "area": [self._name() for _ in range(4)],
            "floor": [self._name() for _ in range(2)],
        }

    def rows(self, count):
        """Those that hassil understands, each labelled with its answer."""
        lists, rows = peer_lists(self.lists), []
        for block in self._random.choices(self._blocks, k=count):
            said = self._say(self._random.choice(block.sentences).expression, block, lists)
            row = {"text": " ".join(said.split()).capitalize(), "context": {"area": "here"}, "lists": self.lists}
            row["intent"], row["slots"] = peer_answer(self.intents, lists, row)
            rows += [row] if row["intent"] else []
        return rows

    def _chunks(self, nodes):
        for node in nodes:
            yield from [node.text] if isinstance(node, TextChunk) else self._chunks(getattr(node, "items", ()))

    def _name(self):
        words = ("".join(self._random.choices(self._letters, k=6)) for _ in range(self._random.randint(1, 2)))
        return ("" if self.intents.settings.ignore_whitespace else " ").join(words)

    def _say(self, node, block, lists):
        match node:
            case TextChunk():
                return node.text
            case RuleReference():
                return self._say(self.intents.expansion_rules[node.rule_name].expression, block, lists)
            case ListReference():
                return self._say_list((self.intents.slot_lists | lists)[node.list_name], block, lists)
            case Alternative():
                return self._say(self._random.choice(node.items), block, lists)
        items = self._random.sample(node.items, len(node.items)) if isinstance(node, Permutation) else node.items
        return "".join(self._say(item, block, lists) for item in items)

    def _say_list(self, slots, block, lists):
        if isinstance(slots, hassil.RangeSlotList):
            number, forms = self._random.choice(list(slots.get_numbers())), {}
            with contextlib.suppress(ValueError, RbnfError):
                forms = get_rbnf_engine(self.intents.language).format_number(number).text_by_ruleset
            return self._random.choice([*forms.values()] if forms and self._random.random() < 0.5 else [str(number)])
        if not isinstance(slots, hassil.TextSlotList):
            return self._name()
        wanted = block.requires_context.get("domain", ())
        fitting = [value for value in slots.values if value.context and value.context["domain"] in wanted]
        return self._say(self._random.choice(fitting or slots.values).text_in, block, lists)


def sampled(arguments):
    for language in arguments.languages or [each for each in get_languages() if "intents" in get_intents(each)]:
        compare(language, trained(language, arguments.models), Sentences(language).rows(SAMPLES), arguments.errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=("text", "speech", "sampled"))
    parser.add_argument("languages", nargs="*")
    parser.add_argument("--errors", action="store_true", help="list what was got wrong; of speech, the odd half")
    parser.add_argument("--models", type=Path, help="a folder in which to keep the trained models between runs")
    arguments = parser.parse_args()
    {"text": text, "speech": speech, "sampled": sampled}[arguments.task](arguments)
