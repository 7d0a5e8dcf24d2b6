"""Presents results. The first result of a program is the reference for its ratios."""

import statistics
from collections.abc import Mapping, Sequence

from .measure import Result

MEGABYTE = 1 << 20


def speed_up(result: Result, results: Sequence[Result]) -> float:
    return results[0].seconds / result.seconds


def figures(result: Result, results: Sequence[Result]) -> dict[str, object]:
    """For JSON."""
    return {
        "failure": result.failure,
        "speed_up": None if result.failure else speed_up(result, results),
        "run_seconds": [run.seconds for run in result.runs],
        "run_peak_bytes": max((run.peak_bytes for run in result.runs), default=None),
        "build_seconds": result.build.seconds,
        "build_peak_bytes": result.build.peak_bytes,
    }


def _row(result: Result, results: Sequence[Result]) -> str:
    if result.failure:
        return f"  {result.variant:<8} {result.failure}"
    times = [run.seconds for run in result.runs]
    spread = (max(times) - min(times)) / result.seconds
    peak = max(run.peak_bytes for run in result.runs)
    return (
        f"  {result.variant:<8} {result.seconds:8.3f} {spread:7.0%}"
        f" {speed_up(result, results):9.2f} {peak / MEGABYTE:7.0f}"
        f" {result.build.seconds:8.2f} {result.build.peak_bytes / MEGABYTE:9.0f}"
    )


def table(name: str, results: Sequence[Result]) -> str:
    header = f"  {'':<8}    run s  spread  speed-up  run MB  build s  build MB"
    return "\n".join([name, header, *(_row(result, results) for result in results)])


def summary(suite: Mapping[str, Sequence[Result]]) -> str:
    """The mean speed-up of each variant, over the programs that it got right."""
    ratios: dict[str, list[float]] = {}
    for results in suite.values():
        for result in results[1:]:
            if not result.failure:
                ratios.setdefault(result.variant, []).append(speed_up(result, results))
    rows = (
        f"  {variant:<8} {statistics.geometric_mean(values):8.2f}"
        f"  over {len(values)} of {len(suite)} programs"
        for variant, values in ratios.items()
    )
    return "\n".join(["geometric mean of the speed-ups", *rows])
