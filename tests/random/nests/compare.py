"""Compare random programs of loop nests, built through Quern, with their plain builds, bit for bit.

A longer hunt:  python3 tests/random/nests/compare.py --first 1000 --programs 100 --keep failures
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

import graphs
import sources
from sources import Source

KERNELS = 12
THREADS = (1, 2, 3, 7)
# With --target=mpi in QUERN_FLAGS, each count of threads is one of ranks too.
ON_RANKS = "--target=mpi" in os.environ.get("QUERN_FLAGS", "")
RANKS = str(Path(__file__).resolve().parents[2] / "loops/Inputs/ranks")
# What `quern explain` says of each transformation.
PHRASES = {
    "pipelines": ": pipelined",
    "chains": ": chained",
    "contractions": "is contracted",
    "register tiles": "in registers",
    "strips": "in strips",
    "splits": ": split",
    "swaps": "even and odd",
}
GRAPH_PHRASES = {
    "static schedules": "static schedule",
    "dynamic schedules": "dynamic schedule",
    "tested orders": "if they meet",
    "private arrays": "is private",
}
Generator = Callable[[int, list[int]], Source]


class Failure(Exception):
    pass


def run(command: list[str], folder: Path, threads: int = 1) -> str:
    environment = os.environ | {
        "OMP_NUM_THREADS": str(threads),
        "QUERN_QUIET": "1",
        "QUERN_CACHE_DIR": f"{folder}/cache",
    }
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{' '.join(command)} timed out") from None
    if done.returncode != 0 or done.stderr:
        raise Failure(f"{' '.join(command)} gave status {done.returncode}: {done.stderr[:2000]}")
    return done.stdout


def options_for(program: Source) -> list[str]:
    return ["--fp=strict", f"--min-work={int(program.is_large)}"]


def compare(program: Source, quern: str, folder: Path) -> None:
    (folder / program.name).write_text(program.text)
    build = [*program.compiler, program.name, "-lm", "-o"]
    run([*build, "plain"], folder)
    expected = run(["./plain"], folder).splitlines()
    run([quern, *options_for(program), *build, "parallel"], folder)
    for threads in THREADS:
        start = [RANKS, str(threads)] if ON_RANKS else []
        output = run([*start, "./parallel"], folder, threads)
        for wanted, got in zip_longest(expected, output.splitlines()):
            if wanted != got:
                raise Failure(f"on {threads} threads\n  expected {wanted}\n  got      {got}")


def count_phrases(
    program: Source, phrases: dict[str, str], quern: str, folder: Path
) -> Counter[str]:
    report = run(
        [quern, "explain", *options_for(program), *program.compiler[1:], program.name], folder
    )
    return Counter({name: report.count(phrase) for name, phrase in phrases.items()})


def narrow(source: Generator, seed: int, quern: str, folder: Path) -> Source:
    """The program with as few kernels as halving finds that still fails."""
    numbers = list(range(KERNELS))
    while len(numbers) > 1:
        for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
            try:
                compare(source(seed, half), quern, folder)
            except Failure:
                numbers = half
                break
        else:
            break
    return source(seed, numbers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quern", default="quern", help="the compiler to test")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--programs", type=int, default=4, help="how many seeds to try")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    parser.add_argument("--census", action="store_true", help="fail if a transformation is unused")
    parser.add_argument("--graphs", action="store_true", help="test macrotasks instead")
    options = parser.parse_args()
    source = graphs.source if options.graphs else sources.source
    phrases = GRAPH_PHRASES if options.graphs else PHRASES
    failures = 0
    census = Counter()
    for seed in range(options.first, options.first + options.programs):
        program = source(seed, list(range(KERNELS)))
        with tempfile.TemporaryDirectory() as name:
            try:
                compare(program, options.quern, Path(name))
                if options.census:
                    census += count_phrases(program, phrases, options.quern, Path(name))
                print(f"seed {seed}: the same", flush=True)
            except Failure as failure:
                failures += 1
                print(f"seed {seed}: {' '.join(program.compiler)}: {failure}", flush=True)
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    text = narrow(source, seed, options.quern, Path(name)).text
                    (options.keep / f"seed{seed}_{program.name}").write_text(text)
    print(f"{failures} of {options.programs} programs failed")
    if not options.census:
        return int(failures > 0)
    print(", ".join(f"{census[name]} {name}" for name in phrases))
    return int(failures > 0 or not all(census[name] for name in phrases))


if __name__ == "__main__":
    sys.exit(main())
