"""Postcodes, names and birth dates from real callers' n-best lists: each turn alone, with its `expect`.

python benchmarks/evi.py DATA [--part tuning|held-out|all] [--large]

DATA holds evi/. The held-out third of the dialogues had no part in choosing any constant. Spaces and case are ignored.
"""

import argparse
import json
import random
import tempfile
import time
from datetime import datetime
from pathlib import Path

import slufst

HERE = Path(__file__).parent
NOW = datetime(2021, 6, 1)
SURE = 0.9
FOLDS = 20  # callers are taken off the lists this many at a time
LARGE_LIST = 100_000


def read_turns(folder, part):
    turns = [json.loads(line) for line in (folder / "dev.jsonl").read_text(encoding="utf-8").splitlines()]
    wanted = {"tuning": (1, 2), "held-out": (0,), "all": (0, 1, 2)}[part]
    return [turn for turn in turns if int(turn["id"].partition("-")[0], 16) % 3 in wanted]


def bare(value):
    return value.replace(" ", "").casefold()


def label(turn):
    return bare(turn["concepts"][0]["value"])


def answers(model, turns):
    """The (value, confidence) of the expected concept in each turn, and the mean CPU milliseconds of a turn."""
    model.warm_up()
    found, start = [], time.process_time()
    for turn in turns:
        result = model.decode({"alternatives": turn["alternatives"]}, expect=turn["expect"], now=NOW)
        own = (each for each in result.concepts if each.name in turn["expect"])
        found.append(next(((bare(each.value), each.confidence) for each in own), (None, 0.0)))
    return found, 1000 * (time.process_time() - start) / len(turns)


def percent(flags):
    return 100 * sum(flags) / max(1, len(flags))


def report(title, model, turns):
    found, milliseconds = answers(model, turns)
    right = [value == label(turn) for (value, _), turn in zip(found, turns)]
    sure = [is_right for is_right, (_, confidence) in zip(right, found) if confidence >= SURE]
    print(
        f"{title:24} {len(turns):5} turns, {percent(right):4.1f}% right; {100 * len(sure) / len(turns):4.1f}% "
        f"at {SURE} or more, of which {percent(sure):4.1f}% right; {milliseconds:.2f} ms a turn"
    )


def listed_model(lists):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.tsv") for name in lists]
        for path, entries in zip(paths, lists.values()):
            path.write_text("\n".join(entries), encoding="utf-8")
        return slufst.train(grammars=[HERE / "evi-listed.gram"], lexicons=paths)


def report_unlisted(lists, turns):
    """How often a caller who is not on the list is taken for someone who is."""
    callers, sure = sorted({label(turn) for turn in turns}), {name: [] for name in lists}
    for fold in range(FOLDS):
        absent = set(callers[fold::FOLDS])
        model = listed_model({name: [each for each in own if bare(each) not in absent] for name, own in lists.items()})
        own = [turn for turn in turns if label(turn) in absent]
        for turn, (_, confidence) in zip(own, answers(model, own)[0]):
            sure[turn["expect"][0]].append(confidence >= SURE)
    for name, flags in sure.items():
        print(f"{name + ', off the list':24} {len(flags):5} turns, {percent(flags):4.1f}% get an entry at {SURE}")


def many_names(names):
    """The names, and other pairs of their first names and surnames."""
    rng, found = random.Random(0), dict.fromkeys(names)
    while len(found) < LARGE_LIST:
        found[f"{rng.choice(names).split()[0]} {rng.choice(names).split()[-1]}"] = None
    return list(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--large", action="store_true", help="also take callers off the lists, and try 100,000 names")
    options = parser.parse_args()
    folder = options.data / "evi"
    turns = read_turns(folder, options.part)
    asked = {name: [turn for turn in turns if turn["expect"] == [name]] for name in ("dob", "postcode", "name")}
    lists = {name: (folder / f"{name}.tsv").read_text(encoding="utf-8").splitlines() for name in ("postcode", "name")}
    unlisted, listed = slufst.train(grammars=[HERE / "evi.gram"]), listed_model(lists)
    report("birth date", unlisted, asked["dob"])
    report("postcode, no list", unlisted, asked["postcode"])
    report("birth date, beside lists", listed, asked["dob"])
    for name, entries in lists.items():
        report(f"{name}, among {len(entries):,}", listed, asked[name])
    if options.large:
        report_unlisted(lists, asked["postcode"] + asked["name"])
        report(f"name, among {LARGE_LIST:,}", listed_model(lists | {"name": many_names(lists["name"])}), asked["name"])


if __name__ == "__main__":
    main()
