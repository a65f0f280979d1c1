"""How well hotel-en finds dates, times and counts in real requests, and how quiet it stays on other topics.

python benchmarks/hotels.py DATA [--split dev|test] [--model MODEL] [--errors]

DATA holds hotels/fold0.json ... fold9.json (NLU++; folds 0-4 are dev) and snips/ (train serves as dev).
"""

import argparse
import json
import re
from collections import Counter
from datetime import date, datetime, time, timedelta
from pathlib import Path

import slufst
from slufst.languages.normalise import normalise, word_categories

NOW = datetime(2022, 3, 15, 9)
SURE = 0.9
FOLDS = {"dev": range(5), "test": range(5, 10)}
SNIPS = {"dev": "train", "test": "test"}
COUNTS = {"kids", "adults", "people", "rooms", "number"}
OUR_COUNTS = {"children", "adults", "guests", "rooms", "number"}
OFF_TOPIC = {"PlayMusic", "AddToPlaylist", "SearchCreativeWork", "SearchScreeningEvent"}
DATES_AND_PLACES = re.compile("time|year|location|spatial|city|state|country")


def labelled(line):
    """The (kind, value) of each date, time, count and length of stay that the corpus gives a value."""
    for name, slot in line.get("slots", {}).items():
        value = slot.get("value", slot.get("values"))
        if name in ("date", "date_from", "date_to") and value:
            yield "date", date(value["year"], value["month"], value["day"])
        elif name in ("time", "time_from", "time_to") and value:
            yield "time", time(value["hour"], value["minute"])
        elif name in COUNTS and value is not None:
            yield "count", int(value)
        elif name == "date_period" and value["type"] == "relative":
            yield "stay", int(list(value.values())[1])


def understood(result, least):
    for concept in result.concepts:
        value = concept.parsed
        if concept.confidence < least:
            continue
        if concept.name.startswith("date") or concept.name == "time":
            yield concept.name[:4], value
        elif concept.name in OUR_COUNTS:
            yield "count", value
        elif concept.name == "nights":
            yield "stay", value
        elif isinstance(value, timedelta) and value.days:
            yield "stay", value.days


def values(model, data, split, show, least):
    """A value is right if the request has one of that kind that equals it. Roles, such as arrival, are not scored."""
    right, wanted, given = Counter(), Counter(), Counter()
    for fold in FOLDS[split]:
        for line in json.loads((data / "hotels" / f"fold{fold}.json").read_text(encoding="utf-8")):
            reference = Counter(labelled(line))
            found = Counter(understood(model.decode(line["text"], now=NOW), least))
            for total, items in ((right, reference & found), (wanted, reference), (given, found)):
                total.update([kind for kind, _ in items.elements()] + ["all"] * items.total())
            if show and (found - reference if least else reference != found):
                missed, extra = ([f"{k} {v}" for k, v in c.elements()] for c in (reference - found, found - reference))
                print(f"{line['text']}\n    missed {missed}, extra {extra}")
    print(f"values with a confidence of {least} or more:")
    for kind in ("date", "time", "count", "stay", "all"):
        recall, precision = right[kind] / wanted[kind], right[kind] / given[kind]
        print(f"{kind:6} {wanted[kind]:4} values   recall {recall:6.1%}   precision {precision:6.1%}")


def off_topic(model, data, split, show):
    """Music and film requests with no slot for a date or a place, and no word for a number, a month or a weekday."""
    categories, quiet = word_categories("en"), []
    for line in slufst.read_corpus(data / "snips" / SNIPS[split]):
        if line.intent not in OFF_TOPIC or any(DATES_AND_PLACES.search(c.name.lower()) for c in line.concepts):
            continue
        if not any(word in categories for word in normalise(line.words, "en")[0]):
            fired = [c for c in model.decode(line.words).concepts if c.confidence > 0.5]
            quiet.append(not fired)
            if show and fired:
                print(" ".join(line.words), [(c.name, c.value, round(c.confidence, 2)) for c in fired])
    print(f"off-topic {len(quiet)} sentences   no concept above 0.5 in {sum(quiet) / len(quiet):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=FOLDS, default="test")
    parser.add_argument("--model", default="hotel-en")
    parser.add_argument("--errors", action="store_true", help="list the sentences that went wrong")
    arguments = parser.parse_args()
    loaded = slufst.load(arguments.model)
    for confidence in (0, SURE):
        values(loaded, arguments.data, arguments.split, arguments.errors, confidence)
    off_topic(loaded, arguments.data, arguments.split, arguments.errors)
