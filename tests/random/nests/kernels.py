"""Random nests, in the shapes that Quern restructures and in shapes that are nearly those.

Indices stay from LOW - 1 to top + 1, and subscripts within 3 of that. Values stay near 1.
"""

from collections.abc import Callable
from random import Random

from source import Lines

from .languages import EDGES, GRIDS, TEMPORARIES, C, Fortran, Procedure

LOW = 5
MARGIN = 10
SPACE = "ijkh"


class Kernel:
    def __init__(self, name: str, random: Random, language: Fortran | C):
        self.name = name
        self.random = random
        self.say = language
        shapes = [self.free, self.sweep, self.product, self.chain, self.recurrence, self.swapped]
        self.shape = random.choices(shapes, [3, 2, 4, 6, 1, 1])[0]
        self.rank = 2 if self.shape == self.product else random.choice([1, 2, 2, 2, 3])
        # The most loops over space around one statement.
        self.depth = self.rank
        self.callees: list[Procedure] = []
        self.open: list[str] = []
        self.results: set[str] = set()
        # How often a choice is one that may well stop a transformation.
        self.wildness = random.choice([0, 0.03, 0.1, 0.2])
        self.is_in_callee = False

    def procedure(self) -> Procedure:
        body = self.shape()
        if self.is_wild():
            body += self.free()
        if self.is_wild():
            self.results.add(self.random.choice("ijt"))
        code = []
        for number, name in enumerate(sorted(self.results), 1):
            code += self.say.assign(name, "1")
            body += self.say.assign(self.say.element("r", [str(number)]), name)
        return Procedure(self.name, self.rank, 0, [], code + body)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def is_wild(self) -> bool:
        return self.chance(self.wildness)

    def space(self) -> list[str]:
        return [index for index in self.open if index != "t"]

    def shifted(self, index: str, probability: float) -> str:
        if not self.chance(probability):
            return index
        return f"{index} {self.random.choice('+-')} {self.random.choice([1, 1, 1, 1, 2, 3])}"

    def subscript(self, index: str, probability: float) -> str:
        if index not in self.open:
            return self.random.choice([str(LOW), str(LOW - 1), "n", "n + 1", *self.space()])
        if not self.chance(self.wildness / 4):
            return self.shifted(index, probability)
        wrapped = self.say.select(f"{index} == n", str(LOW), f"{index} + 1")
        return self.random.choice([f"top + {LOW} - {index}", wrapped, "n", *self.space()])

    def element(self, array: str, probability: float = 0.4) -> str:
        indices = list(SPACE[: self.rank])
        if array in EDGES and self.rank > 1:
            indices.pop(self.random.randrange(self.rank))
        elif self.chance(self.wildness / 3):
            self.random.shuffle(indices)
        return self.say.element(array, [self.subscript(index, probability) for index in indices])

    def blend(self, terms: list[str]) -> str:
        weights = [round(self.random.uniform(0.7, 1.2) / len(terms), 3) for _ in terms]
        return " + ".join(
            f"{self.say.number(w)} * {t}" for w, t in zip(weights, terms, strict=True)
        )

    def value(self, arrays: str, *others: str) -> str:
        count = self.random.randint(1, 3)
        return self.blend(
            [*others, *(self.element(self.random.choice(arrays)) for _ in range(count))]
        )

    def condition(self) -> str:
        index = self.random.choice(self.open or ["n"])
        return self.random.choice(
            [
                f"{index} > {LOW + 2}",
                f"{index} {self.say.unequal} m",
                f"{index} < {self.random.choice([*self.open, 'm'])} + 2",
                f"{self.say.remainder(index, '2')} == 0",
                "way > 0",
                f"{self.element(self.random.choice(GRIDS))} > 0.4",
            ]
        )

    def scalar(self, name: str) -> str:
        self.results.add(name)
        return name

    def update(self, target: str, arrays: str) -> Lines:
        """One or two statements that set an element of `target`."""
        say, element = self.say, self.element(target, 0.1)
        if self.chance(0.15):
            if self.is_wild():
                self.results.add("s")
            first = say.assign("s", self.value(arrays))
            return first + say.assign(element, self.value(arrays, "s"))
        if self.chance(0.05) and "i" in self.open:
            near = say.element(self.random.choice(GRIDS), ["l", *["i"] * (self.rank - 1)])
            first = say.assign("l", self.shifted(self.random.choice(self.space()), 0.7))
            return first + say.assign(element, self.value(arrays, near))
        code = say.assign(element, self.value(arrays))
        if self.chance(0.08) and not self.is_in_callee:
            best = f"{self.scalar('best')}, {say.magnitude(element)}"
            count = say.assign(self.scalar("hits"), "hits + 1")
            code += self.random.choice(
                [
                    say.branch(f"{element} > 0.4", count, []),
                    say.assign("best", f"{'max' if say.has_sections else 'fmax'}({best})"),
                ]
            )
        if self.is_wild():
            otherwise = say.assign(element, self.value(arrays)) if self.chance(0.5) else []
            return say.branch(self.condition(), code, otherwise)
        return code

    def bounds(self, index: str) -> tuple[str, str]:
        first, last = str(LOW), "m" if index == "j" else "n"
        if self.chance(0.2):
            first = str(LOW + self.random.choice([-1, 1]))
        if self.chance(0.2):
            last += self.random.choice([" - 1", " + 1"])
        if self.space() and self.is_wild():
            outer = self.random.choice(self.space())
            if self.chance(0.5):
                return outer + self.random.choice(["", " + 1"]), last
            return first, outer + self.random.choice(["", " - 1"])
        return first, str(LOW + 2) if self.chance(self.wildness / 4) else last

    def inside(self, index: str, body: Callable[[], Lines]) -> Lines:
        self.open.append(index)
        self.depth = max(self.depth, len(self.space()))
        code = body()
        if self.chance(self.wildness / 4):
            jump = self.say.simple(self.random.choice(["continue", "continue", "break"]))
            code = self.say.branch(self.condition(), jump, []) + code
        self.open.pop()
        return code

    def loop(
        self, index: str, body: Callable[[], Lines], bounds: tuple[str, str] | None = None
    ) -> Lines:
        def write() -> Lines:
            first, last = bounds or self.bounds(index)
            step = "-1" if self.chance(0.1) else "1"
            if not bounds and self.is_wild():
                step = self.random.choice(["-1", "2", "-2", "3", "way"])
            if step == "way":
                ends = [(str(LOW), "n"), ("n", str(LOW))]
                first, last = (self.say.select("way > 0", *pair) for pair in ends)
            elif step.startswith("-"):
                first, last = last, first
            return self.say.loop(index, first, last, step, self.inside(index, body))

        return self.outlined(write) if self.chance(0.08) and not bounds else write()

    def outlined(self, write: Callable[[], Lines]) -> Lines:
        was_in_callee, self.is_in_callee = self.is_in_callee, True
        body = write()
        self.is_in_callee = was_in_callee
        if self.chance(0.3):
            body = self.say.branch(self.condition(), self.say.simple("return"), []) + body
        name = f"{self.name}_{len(self.callees)}"
        self.callees.append(Procedure(name, self.rank, 0, list(self.open), body))
        return self.say.call(name, self.open)

    def nest(self, indices: str, body: Callable[[], Lines], **bounds: tuple[str, str]) -> Lines:
        if not indices:
            return body()
        rest = indices[1:]
        return self.loop(
            indices[0], lambda: self.nest(rest, body, **bounds), bounds.get(indices[0])
        )

    def order(self, scrambles: float) -> str:
        indices = list(reversed(SPACE[: self.rank]))
        if self.chance(scrambles):
            self.random.shuffle(indices)
        return "".join(indices)

    def in_time(self, probability: float, body: Callable[[], Lines]) -> Lines:
        if not self.chance(probability):
            return body()
        first, last, step = self.random.choice(
            [("1", "steps", "1")] * 4 + [("steps", "1", "-1"), ("2", "steps + 3", "2")]
        )
        return self.say.loop("t", first, last, step, self.inside("t", body))

    def free(self) -> Lines:
        """An imperfect nest."""
        arrays = "".join(self.random.sample(GRIDS + EDGES, self.random.randint(2, 6)))

        def block(indices: str) -> Lines:
            code = []
            for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
                if indices and self.chance(0.75):
                    code += self.loop(indices[0], lambda: block(indices[1:]))
                else:
                    code += self.update(self.random.choice(arrays), arrays)
            return self.say.branch(self.condition(), code, []) if self.is_wild() else code

        order = self.order(0.4) + (SPACE[self.rank] if self.chance(0.15) else "")
        return self.in_time(0.3, lambda: self.loop(order[0], lambda: block(order[1:])))

    def sweep(self) -> Lines:
        """Each point needs its neighbours, and perhaps a scalar that its row carries."""
        order = self.order(0.4)

        def row() -> Lines:
            if self.is_in_callee or self.chance(0.6):
                return self.loop(order[-1], lambda: self.update("a", "aab"))
            return [
                *self.say.assign("x", self.element("u")),
                *self.loop(order[-1], lambda: self.carry("a", "abc"), self.bounds(order[-1])),
                *(self.say.assign(self.element("v", 0), "x") if self.chance(0.5) else []),
            ]

        return self.in_time(0.9 if self.rank == 1 else 0.4, lambda: self.nest(order[:-1], row))

    def carry(self, target: str, arrays: str) -> Lines:
        code = self.say.assign("x", self.value(arrays, "x"))
        return code + self.say.assign(self.element(target, 0.1), self.value(arrays, "x"))

    def recurrence(self) -> Lines:
        """A recurrence beside independent work."""
        order = self.order(0.2)

        def body() -> Lines:
            if self.chance(0.5):
                code = self.say.assign(self.scalar("x"), self.value("bu", "x"))
                code += self.say.assign("s", self.value("b", "x"))
            else:
                code = self.update("u", "ub") + self.say.assign("s", self.value("u"))

            def work() -> Lines:
                return self.say.assign(self.element("a", 0), self.value("cd", "s"))

            bounds = {index: self.bounds(index) for index in order[1:]}
            return code + self.nest(order[1:], work, **bounds)

        return self.loop(order[0], body, self.bounds(order[0]))

    def product(self) -> Lines:
        """A matrix product, a factorization or a triangular solve."""
        say, random = self.say, self.random
        in_place = self.chance(0.3)
        left, right = random.choice(["cc", "ac", "cb"] if in_place else ["ab", "ab", "aa"])

        def pair(array: str, indices: str) -> str:
            indices = indices[::-1] if self.chance(0.1 if array == "c" else 0.3) else indices
            return say.element(array, [self.subscript(index, self.wildness) for index in indices])

        def accumulate(target: str) -> Lines:
            one, other, small = pair(left, "ik"), pair(right, "kj"), say.number(0.01)
            total = f"{one} + {other}"
            return random.choice(
                [
                    say.assign(target, f"{target} - {small} * {one} * {other}"),
                    say.assign(
                        target, f"{say.number(0.9)} * {target} + {one} * ({other} * {small})"
                    ),
                    say.branch(f"{total} < {target}", say.assign(target, total), []),
                    say.assign("s", f"{small} * {other}")
                    + say.assign(target, f"{target} - s * {one}"),
                ][: 4 if target != "x" else 3]
            )

        order = "".join(random.sample("ijk", 3))
        bounds = {}
        if in_place or self.chance(0.2):
            for level, index in enumerate(order[1:], 1):
                outer = random.choice(order[:level])
                if self.chance(0.7):
                    bounds[index] = random.choice(
                        [(f"{outer} + 1", "n"), (str(LOW), f"{outer} - 1")]
                    )

        def innermost() -> Lines:
            bound = bounds.get(order[2]) or self.bounds(order[2])
            if order[2] == "k" and self.chance(0.6):
                target = say.element("c", ["i", "j"])
                code = say.assign("x", random.choice([target, say.number(0.5)]))
                code += self.loop("k", lambda: accumulate("x"), bound)
                return code + say.assign(target, self.blend(["x", target]))
            code = self.update(random.choice("cdu"), "cd") if self.chance(0.2) else []
            return code + self.loop(order[2], lambda: accumulate(pair("c", "ij")), bound)

        return self.in_time(0.1, lambda: self.nest(order[:2], innermost, **bounds))

    def boundary(self, array: str) -> Lines:
        axis = self.random.choice([self.rank - 1, self.random.randrange(self.rank)])
        last = "m" if axis == 1 else "n"
        others = {index: (str(LOW), "m" if index == "j" else "n") for index in SPACE}
        ends = [(str(LOW - 1), last), (f"{last} + 1", str(LOW)), (str(LOW - 1), str(LOW))]

        def copy() -> Lines:
            code = []
            for pair in self.random.sample(ends, self.random.randint(1, 2)):
                places = [[*SPACE[:axis], end, *SPACE[axis + 1 : self.rank]] for end in pair]
                code += self.say.assign(*(self.say.element(array, place) for place in places))
            return code

        return self.nest(self.order(0).replace(SPACE[axis], ""), copy, **others)

    def section(self, array: str, probability: float) -> str:
        ranges = []
        for last in "nmn"[: self.rank]:
            shift = self.random.choice([-1, 1]) if self.chance(probability) else 0
            ranges.append(f"{LOW + shift}:{last} + ({shift})")
        return self.say.element(array, ranges)

    def stage(self, target: str, arrays: str) -> Lines:
        if self.say.has_sections and self.chance(0.25):
            terms = [self.section(self.random.choice(arrays), 0.4) for _ in range(2)]
            return self.say.assign(self.section(target, 0.1), self.blend(terms))
        code = self.nest(self.order(self.wildness), lambda: self.update(target, arrays))
        if self.chance(0.15):
            # One element goes through a scalar, from between two loops.
            code += self.say.assign("s", self.element(target))
            code += self.say.assign(self.element(self.random.choice(arrays)), "s")
        return self.say.branch(self.condition(), code, []) if self.chance(0.1) else code

    def through_temporary(self, name: str, source: str, target: str) -> Lines:
        """Fills a local array, with a rim, and uses it up."""
        order, indices = self.order(0), list(SPACE[: self.rank])
        inner = {index: (str(LOW), "m" if index == "j" else "n") for index in order}
        outer = {index: (str(LOW - 1), f"{last} + 1") for index, (_, last) in inner.items()}

        def fill() -> Lines:
            value = self.value(source)
            return self.say.assign(self.say.element(name, indices), value)

        def use() -> Lines:
            shifts = ["", " + 1", " - 1"]
            places = [[index + self.random.choice(shifts) for index in indices] for _ in range(2)]
            terms = [self.say.element(name, place) for place in places]
            return self.say.assign(self.element(target, 0), self.blend(terms))

        wildness, self.wildness = self.wildness, 0
        code = self.nest(order, fill, **outer)
        if self.chance(0.3):
            code += self.boundary(name)
        code += self.nest(order, use, **inner)
        self.wildness = wildness
        return code

    def chain(self) -> Lines:
        """Consecutive loops, each of which reads what those before it wrote."""

        def stages() -> Lines:
            code, written = [], "a"
            for _ in range(self.random.choice([2, 2, 2, 3, 4])):
                target = self.random.choice(GRIDS.replace(written, ""))
                if self.chance(0.25):
                    code += self.boundary(written)
                if self.chance(0.4) and self.rank < 3:
                    code += self.through_temporary(self.random.choice(TEMPORARIES), written, target)
                else:
                    others = GRIDS if self.is_wild() else GRIDS.replace(target, "")
                    code += self.stage(target, written * 4 + others)
                written = target
            return code

        return self.in_time(0.3, stages)

    def swapped(self) -> Lines:
        """Time steps between two buffers: planes of one array, or C's pointers."""
        say = self.say
        if not say.has_sections and self.chance(0.6):
            swap = say.assign("other", "(void *)a") + say.assign("a", "b")
            swap += say.assign("b", "(void *)other")
            return self.in_time(1, lambda: self.stage("b", "aac") + swap) + self.stage("c", "a")
        self.rank = self.depth = max(self.rank, 2)
        order = self.order(0)[1:]

        def point() -> Lines:
            def plane(which: str, shifts: float) -> str:
                return say.element("a", [*(self.subscript(i, shifts) for i in order[::-1]), which])

            return say.assign(plane("new", 0), self.blend([plane("old", 0.7), plane("old", 0.7)]))

        def step() -> Lines:
            swap = self.random.choice(
                [
                    say.assign("old", "new") + say.assign("new", "3 - old"),
                    say.assign("l", "old") + say.assign("old", "new") + say.assign("new", "l"),
                ]
            )
            bounds = {index: self.bounds(index) for index in order}
            sweep = self.nest(order, point, **bounds)
            return sweep + swap if self.chance(0.7) else swap + sweep

        start = say.assign(self.scalar("old"), "1") + say.assign(self.scalar("new"), "2")
        return start + self.in_time(1, step)
