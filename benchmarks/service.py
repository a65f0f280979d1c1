"""What a service cares about: start-up, the first run, two cores against one, and memory over many decodes.

python benchmarks/service.py [LATTICE_FOLDER -m MODEL] [--only startup|first-run|jobs|memory]

It measures wall time, so it needs a quiet machine. By default it decodes the example lattices with hotel-en.
"""

import argparse
import functools
import itertools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import slufst

EXAMPLES = Path(__file__).parents[1] / "examples"
NOW = datetime(2027, 4, 2)
SECONDS_OF_WORK = 4
DECODES = 25_000  # they bring 100,000 new tokens, more than any cache holds


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*arguments, **environment):
    """The wall time of one run. Bytecode may be kept, as in any installation."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    line = [sys.executable, "-m", "slufst", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(functools.partial(subprocess.run, line, env=environment, check=True, **quiet))


def startup(_):
    for arguments in (["--help"], ["decode", EXAMPLES / "lattice.fst"]):
        times = [command(*arguments) for _ in range(10)][1:]
        print(f"slufst {arguments[0]}: {statistics.median(times):.2f} s (median of {len(times)})")


def first_run(_):
    inputs = {"text": ["--text", "two rooms in paris tomorrow"], "lattice": [EXAMPLES / "lattice.fst"]}
    for name, given in inputs.items():
        with tempfile.TemporaryDirectory() as empty:
            print(f"first run, {name}: {command('decode', *given, NUMBA_CACHE_DIR=empty):.1f} s")


def jobs(arguments):
    model, lattices = slufst.load(arguments.model), list(slufst.read_lattices(arguments.lattices))
    texts = [" ".join(result.words) for result in model.decode_many(lattices)]
    for name, items in (("lattices", lattices), ("texts", texts)):
        model.decode_many(items)
        copies = max(1, round(SECONDS_OF_WORK / seconds(functools.partial(model.decode_many, items))))
        decode = functools.partial(model.decode_many, items * copies, now=NOW)
        assert decode() == decode(jobs=2)
        one, two = fastest(functools.partial(seconds, decode), lambda d=decode: seconds(lambda: d(jobs=2)))
        with ThreadPoolExecutor(2) as pool:
            threads = seconds(functools.partial(decode, executor=pool))
        print(f"{len(items) * copies} {name}: {one:.1f} s; jobs=2 {one / two:.2f}x; two threads {one / threads:.2f}x")
        if items is lattices:
            inputs = [arguments.lattices] * 3 * copies
    run = functools.partial(command, "decode", *inputs, "-m", arguments.model, "--json")
    one, two = fastest(run, functools.partial(run, "--jobs", 2))
    print(f"{len(lattices) * len(inputs)} lattices from files to JSON: {one:.1f} s; --jobs 2 {one / two:.2f}x")


def fastest(*timers):
    """The best of three turns for each."""
    return map(min, zip(*([timer() for timer in timers] for _ in range(3))))


def memory(arguments):
    """One decode in fifty is a lattice. Each text has three words and a number never seen before."""
    model, lattices = slufst.load(arguments.model), list(itertools.islice(slufst.read_lattices(arguments.lattices), 50))
    texts = itertools.cycle([" ".join(result.words) for result in model.decode_many(lattices)])
    peaks = []
    for count in range(DECODES):
        word = "".join(chr(ord("a") + int(digit)) for digit in str(count))
        text = f"{next(texts)} x{word} y{word} z{word} {count}"
        model.decode(text if count % 50 else lattices[count // 50 % len(lattices)])
        if (count + 1) % (DECODES // 10) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peaks.append(peak // (1 << 20 if sys.platform == "darwin" else 1 << 10))
    print(f"peak MB after each {DECODES // 10:,} decodes:", *peaks)


def main():
    parts = {"startup": startup, "first-run": first_run, "memory": memory, "jobs": jobs}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lattices", nargs="?", default=EXAMPLES / "hotel" / "lattices")
    parser.add_argument("-m", "--model", default="hotel-en")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
