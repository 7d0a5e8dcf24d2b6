"""Compare random loop programs, built through Quern, with their plain builds.

A longer hunt:  python3 tests/random/compare.py --first 1000 --programs 200 --keep failures
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from programs import program

KERNELS = 12
THREADS = (1, 2, 3, 7)
# With --target=mpi in QUERN_FLAGS, each count of threads is one of ranks too.
ON_RANKS = "--target=mpi" in os.environ.get("QUERN_FLAGS", "")
RANKS = str(Path(__file__).resolve().parents[1] / "loops/Inputs/ranks")
# The programs alias their arguments and overrun their arrays, which an optimizer may punish.
COMPILE = ["gfortran", "-O0", "-w", "-ffree-line-length-none", "random.f90", "-o"]


@dataclass
class Verdict:
    # Empty if all is well.
    problem: str = ""
    parallel_kernels: int = 0


def run(command: list[str], folder: Path, threads: int = 1) -> tuple[int, str, str]:
    environment = os.environ | {
        "OMP_NUM_THREADS": str(threads),
        "QUERN_QUIET": "1",
        "QUERN_CACHE_DIR": f"{folder}/cache",
    }
    seconds = 5 if command[0].startswith("./") else 120
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        return -1, "", "timed out"
    return done.returncode, done.stdout, done.stderr


def judge(source: str, quern: list[str], folder: Path) -> Verdict:
    (folder / "random.f90").write_text(source)
    for command in ([*COMPILE, "plain"], [*quern, *COMPILE, "parallel"]):
        status, _, errors = run(command, folder)
        if status != 0 or errors:
            return Verdict(f"{command[0]} gave status {status}: {errors}")
    status, expected, errors = run(["./plain"], folder)
    if status not in (0, 3):
        return Verdict(f"the plain build gave status {status}: {errors}")
    for threads in THREADS:
        start = [RANKS, str(threads)] if ON_RANKS else []
        own_status, output, errors = run([*start, "./parallel"], folder, threads)
        for wanted, got in zip_longest(expected.splitlines(), output.splitlines()):
            if wanted != got:
                return Verdict(f"on {threads} threads\n  expected {wanted}\n  got {got}\n{errors}")
        if own_status != status:
            return Verdict(f"on {threads} threads the status is {own_status}, not {status}")
    symbols = run(["nm", "parallel"], folder)[1]
    return Verdict(parallel_kernels=len(set(re.findall(r"quern_(k\d+)\w*_chunk_", symbols))))


def narrow(seed: int, quern: list[str], folder: Path) -> str:
    """The program with a single kernel that still fails, or else the whole of it."""
    for number in range(KERNELS):
        source = program(seed, [number], KERNELS - 1)
        if judge(source, quern, folder).problem:
            return source
    return program(seed, list(range(KERNELS)), KERNELS - 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quern", default="quern", help="the compiler to test")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--programs", type=int, default=12, help="how many seeds to try")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    options = parser.parse_args()
    failures = parallel = 0
    for seed in range(options.first, options.first + options.programs):
        # Any threshold above 0 brings in the tests of how much work a loop has.
        quern = [options.quern, f"--min-work={5 if seed % 4 == 3 else 0}"]
        with tempfile.TemporaryDirectory() as name:
            source = program(seed, list(range(KERNELS)), KERNELS - 1)
            verdict = judge(source, quern, Path(name))
            parallel += verdict.parallel_kernels
            if not verdict.problem:
                continue
            failures += 1
            print(f"seed {seed}: {verdict.problem}", flush=True)
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                source = narrow(seed, quern, Path(name))
                (options.keep / f"seed{seed}.f90").write_text(source)
    kernels = (options.programs - failures) * KERNELS
    print(f"{failures} programs failed; {parallel} of the other {kernels} kernels are parallel")
    # A compiler that refuses every loop would otherwise pass.
    return 1 if failures or parallel * 4 < kernels else 0


if __name__ == "__main__":
    sys.exit(main())
