"""Compare random programs, built through Quern, with their plain builds, bit for bit.

A longer hunt:  python3 tests/random/compare.py nests --first 1000 --seeds 100 --keep failures
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import columns.sources
import graphs
import loops.sources
import nests.sources
from source import KERNELS, Source

RANKS = str(Path(__file__).resolve().parents[1] / "loops/Inputs/ranks")
# For each target, the ranks and the threads of each run. No ranks means no mpirun.
TEAMS = {
    "openmp": [(0, 1), (0, 2), (0, 3), (0, 7)],
    "mpi": [(2, 1), (3, 2), (7, 1)],
    "dsm": [(2, 2), (3, 1)],
    "dsm-pages": [(2, 2), (3, 1)],
}
# The status with which a kernel stops the program.
STOPPED = 3
SECONDS = 120


@dataclass
class Generator:
    # A kernel depends on the seed and its own number alone, so that it can be tried by itself.
    source: Callable[[int, list[int]], Source]
    # What `quern explain` says of each transformation that it is meant to bring about.
    phrases: list[str]


GENERATORS = {
    "loops": Generator(loops.sources.source, ["parallelized"]),
    "nests": Generator(
        nests.sources.source,
        [
            ": pipelined",
            ": chained",
            "is contracted",
            "in registers",
            "in strips",
            ": split",
            "even and odd",
        ],
    ),
    "graphs": Generator(
        graphs.source, ["static schedule", "dynamic schedule", "if they meet", "is private"]
    ),
    "columns": Generator(columns.sources.source, ["lanes, through"]),
}


class Failure(Exception):
    pass


@dataclass
class Trial:
    quern: str
    target: str
    folder: Path

    def run(self, command: list[str], threads: int = 1) -> str:
        environment = os.environ | {
            "OMP_NUM_THREADS": str(threads),
            "MPICC": "mpicc.openmpi",
            "QUERN_DSM": self.target.partition("-")[2],
            "QUERN_QUIET": "1",
            "QUERN_CACHE_DIR": f"{self.folder}/cache",
        }
        # Unlike Python's own timeout, this one lets mpirun end its ranks.
        done = subprocess.run(
            ["timeout", str(SECONDS), *command],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode == STOPPED:
            return done.stdout + "stopped"
        if done.returncode != 0 or done.stderr:
            raise Failure(
                f"{' '.join(command)} gave status {done.returncode}: {done.stderr[:2000]}"
            )
        return done.stdout

    def options(self, program: Source) -> list[str]:
        return ["--fp=strict", f"--target={self.target.partition('-')[0]}", *program.options]

    def compare(self, program: Source) -> int:
        """Returns how many of its kernels have parallel code."""
        (self.folder / program.name).write_text(program.text)
        build = [*program.compiler, program.name, "-lm", "-o"]
        self.run([*build, "plain"])
        expected = self.run(["./plain"]).splitlines()
        self.run([self.quern, *self.options(program), *build, "parallel"])
        for ranks, threads in TEAMS[self.target]:
            output = self.run([*[RANKS, str(ranks)] * (ranks > 0), "./parallel"], threads)
            for wanted, got in zip_longest(expected, output.splitlines()):
                if wanted != got:
                    team = f"{ranks or 1} ranks of {threads} threads"
                    raise Failure(f"on {team}\n  expected {wanted}\n  got      {got}")
        return len(set(re.findall(r"quern_k(?:ernel)?(\d+)", self.run(["nm", "parallel"]))))

    def explain(self, program: Source) -> str:
        options = self.options(program)
        return self.run([self.quern, "explain", *options, *program.compiler[1:], program.name])

    def narrow(self, generator: Generator, seed: int) -> Source:
        """The program with as few kernels as halving finds that still fails."""
        numbers = list(range(KERNELS))
        while len(numbers) > 1:
            for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
                try:
                    self.compare(generator.source(seed, half))
                except Failure:
                    numbers = half
                    break
            else:
                break
        return generator.source(seed, numbers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", choices=GENERATORS)
    parser.add_argument("--quern", default="quern", help="the compiler to test")
    parser.add_argument("--target", choices=TEAMS, default="openmp")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=3, help=f"each gives {KERNELS} kernels")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    parser.add_argument("--census", action="store_true", help="fail if a transformation is unused")
    options = parser.parse_args()
    generator = GENERATORS[options.generator]
    failures = parallel = 0
    census = Counter(dict.fromkeys(generator.phrases if options.census else [], 0))
    for seed in range(options.first, options.first + options.seeds):
        program = generator.source(seed, list(range(KERNELS)))
        with tempfile.TemporaryDirectory() as name:
            trial = Trial(options.quern, options.target, Path(name))
            try:
                count = trial.compare(program)
                parallel += count
                report = trial.explain(program) if census else ""
                census.update({phrase: report.count(phrase) for phrase in census})
                print(f"seed {seed}: the same, with {count} parallel kernels", flush=True)
            except Failure as failure:
                failures += 1
                command = " ".join(trial.options(program) + program.compiler)
                print(f"seed {seed}: {command}: {failure}", flush=True)
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    text = trial.narrow(generator, seed).text
                    (options.keep / f"seed{seed}_{program.name}").write_text(text)
    kernels = (options.seeds - failures) * KERNELS
    print(f"{failures} seeds failed; {parallel} of the other {kernels} kernels are parallel")
    for phrase, count in census.items():
        print(f"{count} times '{phrase}'")
    # A compiler that refuses every loop would otherwise pass.
    return int(failures > 0 or parallel * 4 < kernels or not all(census.values()))


if __name__ == "__main__":
    sys.exit(main())
