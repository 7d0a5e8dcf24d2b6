"""Builds the variants of a program, and runs them in turns."""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .outputs import difference
from .programs import Program, Recipe
from .variants import Variant


@dataclass(frozen=True)
class Settings:
    threads: int
    repeats: int = 3
    # In seconds, for each command.
    timeout: float = 3600


@dataclass(frozen=True)
class Execution:
    seconds: float
    # Of the largest process.
    peak_bytes: int
    output: str
    failure: str | None


@dataclass
class Result:
    variant: str
    build: Execution
    runs: list[Execution] = field(default_factory=list)
    failure: str | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def execute(command: str, folder: Path, settings: Settings) -> Execution:
    """Runs a shell command with caches of its own, so that a build is timed from nothing."""
    environment = os.environ | {
        "OMP_NUM_THREADS": str(settings.threads),
        "XDG_CACHE_HOME": str(folder.with_name(f"{folder.name}-cache")),
    }
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        alarm = threading.Timer(settings.timeout, _kill_group, [process.pid])
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            _kill_group(process.pid)
            raise
        finally:
            alarm.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)

        output.seek(0)
        errors.seek(0)
        failure = None
        if process.returncode != 0:
            cause = "timed out" if seconds >= settings.timeout else f"status {process.returncode}"
            last_lines = errors.read().decode(errors="replace").splitlines()[-10:]
            failure = "\n    ".join([cause, *last_lines])
        text = output.read().decode(errors="replace")
        return Execution(seconds, usage.ru_maxrss * 1024, text, failure)


def _build(
    recipe: Recipe, variant: Variant, flags: str, folder: Path, settings: Settings
) -> Result:
    if recipe.folder:
        shutil.copytree(recipe.folder, folder, ignore=shutil.ignore_patterns(".git"))
    else:
        folder.mkdir()
    command = recipe.build.replace("{fc}", variant.compiler).replace("{flags}", flags)
    build = execute(command, folder, settings)
    return Result(variant.name, build, failure=build.failure and f"build failed: {build.failure}")


def measure(program: Program, variants: Sequence[Variant], settings: Settings) -> list[Result]:
    """The first variant is the reference: every run must print what its first run did."""
    with tempfile.TemporaryDirectory(prefix="quern-bench-") as workspace:
        entries: list[tuple[Result, Recipe, Path]] = []
        for variant in variants:
            if recipe := program.openmp if variant.handwritten else program.sequential:
                folder = Path(workspace, variant.name)
                result = _build(recipe, variant, program.flags, folder, settings)
                entries.append((result, recipe, folder))

        reference = entries[0][0]
        for turn in range(settings.repeats):
            # Each turn starts with another variant, so that none always follows the same one.
            first = turn % len(entries)
            for result, recipe, folder in entries[first:] + entries[:first]:
                if result.failure or reference.failure:
                    continue
                run = execute(recipe.run, folder, settings)
                result.runs.append(run)
                if run.failure:
                    result.failure = f"run failed: {run.failure}"
                else:
                    result.failure = difference(reference.runs[0].output, run.output, program)

        results = [result for result, _, _ in entries]
        if reference.failure:
            for result in results:
                result.failure = result.failure or f"no {reference.variant} output to compare with"
        return results
