"""Compares what two builds of a program print."""

import math
import re
from itertools import zip_longest

from .programs import Program

# Fortran drops the letter from an exponent of three digits.
NUMBER = r"([-+]?(?:\d+\.\d*|\.\d+|\d+))(?:[de]([-+]?\d+)|(?<=\d)([-+]\d{3})(?![\d.]))?"
TOKEN = re.compile(rf"{NUMBER}|\S", re.IGNORECASE)

Token = int | float | str


def _value(match: re.Match[str]) -> Token:
    digits, exponent = match[1], match[2] or match[3]
    if digits is None:
        return match[0]
    if exponent is None and "." not in digits:
        return int(digits)
    return float(f"{digits}e{exponent or 0}")


def _tokens(output: str, program: Program) -> list[tuple[Token, str]]:
    """Each comes with its line. Layout does not count, because compilers differ in it."""
    return [
        (_value(match), line.strip())
        for line in output.splitlines()
        if not (program.ignore and re.search(program.ignore, line))
        for match in TOKEN.finditer(line)
    ]


def _agree(a: Token, b: Token, program: Program) -> bool:
    if isinstance(a, str) or isinstance(b, str) or (isinstance(a, int) and isinstance(b, int)):
        return a == b
    return math.isclose(a, b, rel_tol=program.tolerance, abs_tol=program.absolute_tolerance)


def difference(expected: str, actual: str, program: Program) -> str | None:
    """Describes the first difference. Text and integers must be equal, and reals close."""
    end: tuple[Token, str] = ("", "the end of the output")
    pairs = zip_longest(_tokens(expected, program), _tokens(actual, program), fillvalue=end)
    for (wanted, wanted_line), (found, found_line) in pairs:
        if not _agree(wanted, found, program):
            return f"wrong output: expected `{wanted_line}`, found `{found_line}`"
    return None
