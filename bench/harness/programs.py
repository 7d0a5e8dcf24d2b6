"""What to build and run."""

import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class UsageError(Exception):
    """The description of a program makes no sense."""


@dataclass(frozen=True)
class Recipe:
    """Shell commands, which run in a fresh copy of `folder`, or else in an empty folder."""

    build: str
    run: str
    folder: Path | None = None


@dataclass(frozen=True)
class Program:
    name: str
    sequential: Recipe
    # The same program, parallelized by hand.
    openmp: Recipe | None = None
    flags: str = "-O3 -march=native"
    # The relative and the absolute difference that numbers in the output may have.
    tolerance: float = 1e-9
    absolute_tolerance: float = 0.0
    # Matches lines that differ from run to run.
    ignore: str | None = None


RECIPE_KEYS = ("sources", "folder", "build", "run")
SETTING_KEYS = ("flags", "tolerance", "absolute_tolerance", "ignore")


def _existing(base: Path, name: str) -> Path:
    path = (base / name).resolve()
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    return path


def _recipe(table: Mapping[str, Any], base: Path) -> Recipe:
    folder = _existing(base, table["folder"]) if "folder" in table else None
    if "sources" in table and "build" not in table:
        sources = shlex.join(str(_existing(base, name)) for name in table["sources"])
        return Recipe(
            f"{{fc}} {{flags}} {sources} -o program", table.get("run", "./program"), folder
        )
    if "build" in table and "run" in table and "sources" not in table:
        if "{fc}" not in table["build"]:
            raise UsageError("the build command must name the compiler as {fc}")
        return Recipe(table["build"], table["run"], folder)
    raise UsageError("give either source files, or a build command and a run command")


def describe(name: str, table: Mapping[str, Any], base: Path) -> Program:
    """Reads one program's table, whose paths are relative to `base`."""
    if unknown := table.keys() - {*RECIPE_KEYS, *SETTING_KEYS, "openmp"}:
        raise UsageError(f"{name}: unknown key {min(unknown)}")
    openmp = _recipe({**table, **table["openmp"]}, base) if "openmp" in table else None
    settings = {key: table[key] for key in SETTING_KEYS if key in table}
    return Program(name, _recipe(table, base), openmp, **settings)


def load_suite(path: Path, defaults: Mapping[str, Any]) -> list[Program]:
    """Reads a TOML file with one table for each program."""
    try:
        tables = tomllib.loads(path.read_text())
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}") from error
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise UsageError(f"{path}: expected one table for each program")
    return [describe(name, {**defaults, **table}, path.parent) for name, table in tables.items()]
