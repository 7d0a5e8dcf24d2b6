"""The ways to build a program: plainly, through Quern, and with its peers."""

import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Variant:
    name: str
    # Stands for {fc}. It holds the variant's own flags, since linking needs them too.
    compiler: str
    # It builds the program's hand-written OpenMP version.
    handwritten: bool = False


PLAIN = Variant("plain", "gfortran")


def quern(options: str = "", executable: str | None = None) -> Variant:
    """By default the Quern on PATH, or else the one built in this repository."""
    built = Path(__file__).resolve().parents[2] / "build/bin/quern"
    path = Path(shutil.which(executable or "quern") or executable or built).absolute()
    return Variant("quern", shlex.join([str(path), *shlex.split(options), PLAIN.compiler]))


def peers(threads: int) -> list[Variant]:
    flang = "flang-22" if shutil.which("flang-22") else "flang"
    polly = "-mllvm -polly -mllvm -polly-parallel -lgomp -w"
    return [
        Variant("autopar", f"{PLAIN.compiler} -ftree-parallelize-loops={threads}"),
        Variant("flang", flang),
        Variant("polly", f"{flang} {polly}"),
        Variant("openmp", f"{PLAIN.compiler} -fopenmp", handwritten=True),
    ]


def is_installed(variant: Variant) -> bool:
    """Whether it can build an empty program."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.f90").write_text("end\n")
        command = f"{variant.compiler} empty.f90"
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=False)
        return done.returncode == 0
