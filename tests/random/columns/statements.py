"""Random work on one column: recurrences, branches on data, searches and calls.

All data stay from -1 to 1, and `p` and `q` are subscripts of the small array. The code keeps to the
standard, so it may be optimized.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from source import Lines

from .languages import SMALL, C, Fortran

INDICES = "ilh"


@dataclass
class Writer:
    random: Random
    language: C | Fortran
    # The element at a subscript from 0 to n - 1, of each line that may be written, or only read.
    lines: list[Callable[[str], str]]
    inputs: list[Callable[[str], str]]
    # The lines that may be passed to a helper.
    passed: list[str]
    scalars: list[str]
    helpers: list[str]
    may_return: bool = False
    # Each open loop's index, and whether it is sure to be at least 1. n is at least SMALL.
    indices: list[tuple[str, bool]] = field(default_factory=list)
    depth: int = 0

    def subscript(self) -> str:
        choices = ["0", "n - 1", "p"]
        for index, has_neighbour in self.indices[-2:]:
            choices += [index] * 6 + [f"{index} - 1"] * 4 * has_neighbour + [f"n - 1 - {index}"]
        return self.random.choice(choices)

    def place(self) -> str:
        roll = self.random.random()
        if roll < 0.3:
            return self.random.choice(self.scalars)
        if roll < 0.42:
            return self.language.element("v", self.random.choice(["0", "1", "2", "3", "p", "q"]))
        return self.random.choice(self.lines)(self.subscript())

    def value(self, depth: int = 2) -> str:
        language, roll = self.language, self.random.random()
        if depth == 0 or roll < 0.15:
            if roll < 0.04:
                return language.number(self.random.choice([0.5, -0.25, 0.9]))
            return self.random.choice(self.inputs)(self.subscript()) if roll > 0.8 else self.place()
        one, other = self.value(depth - 1), self.value(depth - 1)
        half, size = language.number(0.5), language.function("abs", other)
        return self.random.choice(
            [
                *[f"({one} {sign} {other})*{half}" for sign in "+-+-"],
                f"({one})*({other})",
                f"({one})/({language.number(1.0)} + {size})",
                f"({language.function('sqrt', size)} - {half})",
                language.function(self.random.choice(["min", "max"]), one, other),
                language.select(self.condition(0), one, other),
                f"({language.convert('p', False)}*{language.number(0.125)} - {one}*{half})",
            ]
        )

    def condition(self, depth: int = 1) -> str:
        language, roll = self.language, self.random.random()
        if depth > 0 and roll < 0.15:
            joint = self.random.choice([language.both, language.either])
            return f"({self.condition(0)}) {joint} ({self.condition(0)})"
        if roll < 0.4:
            index = self.random.choice(["n", "p", "q", *(index for index, _ in self.indices)])
            relation = self.random.choice(["<", ">", "==", language.unequal])
            return f"{index} {relation} {self.random.choice([1, 2, 6])}"
        bound = language.number(self.random.choice([0.0, 0.1, -0.3, 0.9, -0.99]))
        return f"{self.value(depth)} {self.random.choice('<>')} {bound}"

    def block(self, most: int = 3) -> Lines:
        self.depth += 1
        lines = [s for _ in range(self.random.randint(1, most)) for s in self.statement()]
        self.depth -= 1
        return lines

    def statement(self) -> Lines:
        kinds: dict[Callable[[], Lines], float] = {
            self.store: 10,
            self.choose: 1.5,
            self.swap: 1,
            self.call: 3 if self.helpers and len(self.indices) < 2 else 0,
            self.leave: 0.7 if self.indices or self.may_return else 0,
        }
        if self.depth < 4:
            kinds |= {self.branch: 3, self.iterate: 0.5}
        if self.depth < 4 and len(self.indices) < len(INDICES):
            kinds |= {self.loop: 2 if self.indices else 10}
        return self.random.choices(list(kinds), list(kinds.values()))[0]()

    def store(self) -> Lines:
        return self.language.assign(self.place(), self.value())

    def choose(self) -> Lines:
        language = self.language
        scaled = f"{language.function('abs', self.value(1))}*{language.number(SMALL - 0.5)}"
        value = self.random.choice([language.convert(scaled, True), f"{SMALL - 1} - p", "q", "1"])
        return language.assign(self.random.choice("pq"), value)

    def swap(self) -> Lines:
        one, other, assign = self.place(), self.place(), self.language.assign
        return assign("u", one) + assign(one, other) + assign(other, "u")

    def call(self) -> Lines:
        choose = self.random.choice
        return self.language.call(choose(self.helpers), choose(self.passed), choose("stu"))

    def leave(self) -> Lines:
        language = self.language
        ways = [language.leave, language.skip] * bool(self.indices)
        ways += [language.finish] * self.may_return
        return language.branch(self.condition(), [self.random.choice(ways)], [])

    def branch(self) -> Lines:
        condition, then = self.condition(), self.block(2)
        return self.language.branch(condition, then, self.block(2) * self.random.randint(0, 1))

    def iterate(self) -> Lines:
        language = self.language
        step = language.assign("s", f"(s + {self.value(1)})*{language.number(0.5)}")
        step += language.assign("t", f"t*{language.number(0.5)}")
        return language.repeat(f"{language.function('abs', 't')} > {language.number(0.1)}", step)

    def loop(self) -> Lines:
        index = INDICES[len(self.indices)]
        first = self.random.choice("0111")
        lasts = ["n - 1"] * 5 + ["3", "3", "p", *(outer for outer, _ in self.indices)]
        last = self.random.choice(lasts)
        step = self.random.choice([1, 1, 1, -1, 2])
        self.indices.append((index, first == "1"))
        body = self.block()
        self.indices.pop()
        return self.language.loop(
            index, *((first, last) if step > 0 else (last, first)), step, body
        )

    def procedure(self) -> Lines:
        """Gives each private variable a value, works, and uses some of them."""
        language, start = self.language, self.random.choice(self.inputs)
        lines = language.assign("p", "1") + language.assign("q", "2")
        for number, scalar in enumerate("stu"):
            lines += language.assign(scalar, start(str(number)))
        for array, last in (("w", "n - 1"), ("v", str(SMALL - 1))):
            fill = language.assign(language.element(array, "i"), start("i"))
            lines += language.loop("i", "0", last, 1, fill)
        return lines + self.loop() + self.block(4) + language.assign(self.scalars[-1], self.value())
