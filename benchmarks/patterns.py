"""The time and memory to train a grammar of 200 intents and 500 concepts.

python benchmarks/patterns.py [--concepts words|built-ins]
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

import slufst

BUILTINS = ("cardinal", "date", "time", "money", "duration", "ordinal")


def large_grammar(with_builtins, concepts=500, intents=200):
    noise = random.Random(0)

    def word():
        return "".join(noise.choice("bcdfghklmnprstv") + noise.choice("aeiou") for _ in range(3))

    for number in range(concepts):
        listed = " | ".join(f"{word()} {word()} {{v{value}}}" for value in range(8))
        around = f"[{word()}] <slufst.{BUILTINS[number % len(BUILTINS)]}> {word()} | {word()} {{other}}"
        yield f"public <c{number}> = {around if with_builtins else listed};"
    for number in range(intents):
        slots = " ".join(f"[{word()} <c{noise.randrange(concepts)}>]" for _ in range(4))
        yield f"public <intent:i{number}> = [please | can you] ({word()} | {word()}) [the] {word()} {slots};"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--concepts", choices=("words", "built-ins"), default="built-ins")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.gram")
        path.write_text("\n".join(large_grammar(parser.parse_args().concepts == "built-ins")))
        began = time.process_time()
        slufst.train(grammars=[path])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"trained in {time.process_time() - began:.1f} s of CPU time, within {megabytes} MB")
