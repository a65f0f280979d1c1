"""What a long list costs: compiling 100,000 entries, decoding with them, and adding 10,000 at run time.

python benchmarks/lexicon.py

The names are made up. Decoding is timed on the example lattices, beside hotel-en with its own short list.
"""

import random
import tempfile
import time
from pathlib import Path

import slufst
from slufst.bundled.building import sources
from slufst.grammar.compiled import compile_grammar

LATTICES = Path(__file__).parents[1] / "examples" / "hotel" / "lattices"
REFERRING = "#JSGF V1.0; grammar trip; public <destination> = (to | for) <city> [please];"


def names(count, ordinary):
    """Names of one to three words. A fifth of the words are `ordinary`, so that lattices do enter the list."""
    rng, found = random.Random(0), {}
    syllables = [onset + vowel for onset in "bcdfgklmnprstvz" for vowel in "aeiou"]
    while len(found) < count:
        words = [rng.choice(ordinary) if rng.random() < 0.2 else "".join(rng.choices(syllables, k=3)) for _ in range(3)]
        if not set(words := words[: rng.randint(1, 3)]) <= set(ordinary):
            found[" ".join(words).title()] = None
    return list(found)


def seconds(work, repeats=1):
    """The least CPU time of `repeats` runs, and the result."""
    times = []
    for _ in range(repeats):
        start, result = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), result


def main(scratch):
    small, lattices = slufst.load("hotel-en"), list(slufst.read_lattices(LATTICES))
    entries = names(100_000, sorted({word for lattice in lattices for word in lattice.words if word.isalpha()}))
    (lexicon := scratch / "city.tsv").write_text("\n".join(entries), encoding="utf-8")
    (grammar := scratch / "trip.gram").write_text(REFERRING, encoding="utf-8")
    print(f"compile 100,000 entries        {seconds(lambda: compile_grammar([], [lexicon]))[0]:6.2f} s")
    print(f"  inside a grammar             {seconds(lambda: compile_grammar([grammar], [lexicon]))[0]:6.2f} s")
    grammars, lexicons = sources("hotel-en")
    spent, large = seconds(lambda: slufst.train(grammars=grammars, lexicons=[*lexicons, lexicon]))
    print(f"train hotel-en with them       {spent:6.2f} s")
    assert large.decode(f"a room in {entries[-1]}").concepts[-1].value == entries[-1]
    before, after = (seconds(lambda m=model: [m.decode(each) for each in lattices], 7)[0] for model in (small, large))
    print(f"decoding slows by              {after / before:6.2f} x")
    spent = seconds(lambda: small.with_entries("city", entries[:10_000]), 5)[0]
    print(f"with_entries, 10,000 entries   {1000 * spent:6.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
