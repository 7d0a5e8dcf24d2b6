"""Random Fortran statements that end, stay in their storage blocks and do not overflow."""

from collections.abc import Callable
from dataclasses import dataclass, field

from source import Lines, indent

from .expressions import REACH, SMALL, TABLE, Scope, Value, constant

DEEPEST = 3
INDICES = "ijl"
# How far a counter may move from 0.
COUNTER_REACH = REACH - 20


@dataclass
class Writer:
    """Writes the statements of one procedure."""

    scope: Scope
    helpers: list[str]
    may_stop: bool = False
    labels: int = 0
    # At most how often the statement being written runs.
    repeats: int = 1
    # How far the counters may have moved.
    moved: int = 0
    nesting: int = 0
    open_cycles: list[int] = field(default_factory=list)

    def label(self) -> int:
        self.labels += 10
        return self.labels

    def block(self, most: int = 3) -> Lines:
        self.nesting += 1
        lines = [s for _ in range(self.scope.random.randint(1, most)) for s in self.statement()]
        self.nesting -= 1
        return lines

    def statement(self) -> Lines:
        kinds: dict[Callable[[], Lines], float] = {
            self.store: 10,
            self.set_temporary: 4,
            self.reduce: 3,
            self.locate: 1,
            self.count: 2,
            self.call: 3 if self.helpers else 0,
            self.leave: 1 if self.scope.indices else 0,
            self.report: 2 if self.may_stop else 0,
            self.change_table: 0.1,
        }
        if self.nesting <= DEEPEST:
            kinds |= {self.branch: 3, self.skip: 1, self.cycle: 0.5 * (not self.open_cycles)}
        if self.nesting <= DEEPEST and len(self.scope.indices) < DEEPEST:
            kinds |= {self.loop: 4, self.work_array: 3}
        return self.scope.random.choices(list(kinds), list(kinds.values()))[0]()

    def store(self) -> Lines:
        return [f"{self.scope.element()} = {self.scope.data(255)}"]

    def set_temporary(self) -> Lines:
        scope = self.scope
        value = scope.position(SMALL)
        text = value.text if value.low >= 0 and scope.chance(0.6) else scope.data(SMALL)
        return [f"{scope.temporary().text} = {text}"]

    def reduce(self) -> Lines:
        scope = self.scope
        target = scope.random.choice(scope.totals) if scope.chance(0.6) else scope.element()
        form = scope.random.choice(
            [
                "{0} + {1}",
                "{0} + {1}",
                "{0} - {1}",
                "max({0}, {1})",
                "min({1}, {0})",
                "ieor({0}, {1})",
            ]
        )
        return [f"{target} = " + form.format(target, scope.data(63))]

    def locate(self) -> Lines:
        scope = self.scope
        best, place = scope.random.sample(scope.totals, 2)
        value = scope.data(63)
        relation = scope.random.choice(["<", "<=", ">", ">="])
        body = [f"{best} = {value}", f"{place} = {scope.index().text}"]
        return [f"if ({value} {relation} {best}) then", *indent(body), "end if"]

    def count(self) -> Lines:
        scope = self.scope
        name = scope.random.choice(scope.counters).text
        step = scope.random.choice([*[constant(1)] * 3, constant(-2), scope.size(), scope.index()])
        if self.moved + self.repeats * step.magnitude > COUNTER_REACH:
            return self.store()
        self.moved += self.repeats * step.magnitude
        return [f"{name} = {name} + {step.text}"]

    def change_table(self) -> Lines:
        scope = self.scope
        table = scope.random.choice(["order", "start"])
        return [f"{table}({scope.position(TABLE).text}) = {scope.data(SMALL)}"]

    def call(self) -> Lines:
        scope = self.scope
        first, second = scope.element(), scope.element()
        result = scope.random.choice([scope.temporary().text, scope.element()])
        arguments = f"{first}, {second}, {result}, ({scope.position(12).text}), n, m"
        return [f"call {scope.random.choice(self.helpers)}({arguments})"]

    def leave(self) -> Lines:
        how = self.scope.random.choice(["cycle", "exit"])
        return [f"if ({self.scope.condition()}) {how}"]

    def report(self) -> Lines:
        scope = self.scope
        body = [f"print *, {scope.index().text}, {scope.datum()}", "stop 3"]
        return [f"if ({scope.data(15)} == 0) then", *indent(body), "end if"]

    def branch(self) -> Lines:
        lines = [f"if ({self.scope.condition()}) then", *indent(self.block(2))]
        if self.scope.chance(0.4):
            lines += ["else", *indent(self.block(2))]
        return [*lines, "end if"]

    def skip(self) -> Lines:
        label = self.label()
        lines = [f"if ({self.scope.condition()}) goto {label}", *self.block(2)]
        if self.scope.chance(0.4):
            end = self.label()
            return [*lines, f"goto {end}", f"{label} continue", *self.block(1), f"{end} continue"]
        return [*lines, f"{label} continue"]

    def cycle(self) -> Lines:
        """A loop of at most three rounds that is no DO loop."""
        top, test = self.label(), self.label()
        lines = [f"left = {self.scope.random.choice(['2', self.scope.data(3)])}"]
        self.open_cycles.append(top)
        self.repeats *= 3
        body = [*self.block(2), "left = left - 1"]
        self.repeats //= 3
        self.open_cycles.pop()
        again = f"{test} if (left > 0) goto {top}"
        form = self.scope.random.randrange(3)
        if form == 0 and not any("cycle" in line for line in body):
            return [*lines, "do while (left > 0)", *indent(body), "end do"]
        return [*lines, *[f"goto {test}"] * (form == 1), f"{top} continue", *body, again]

    def bounds(self) -> tuple[Value, Value]:
        scope = self.scope
        if scope.indices and scope.chance(0.12):
            row = scope.index()
            if row.magnitude < TABLE:
                return scope.lookup("start", row), scope.lookup(
                    "start", row + constant(1)
                ) - constant(1)
        lowers = [*[constant(1)] * 5, scope.number(-1, 3), scope.size()]
        uppers = [*scope.sizes[:2] * 2, scope.number(2, 9), scope.sizes[0] - constant(1)]
        if scope.indices:
            lowers += [scope.index(), scope.index() + constant(1)]
            uppers += [scope.index(), scope.index(), scope.temporary()]
        return scope.random.choice(lowers), scope.random.choice(uppers)

    def loop_over(self, bounds: tuple[Value, Value], body: Callable[[], Lines]) -> Lines:
        scope = self.scope
        lower, upper = bounds
        name = INDICES[len(scope.indices)]
        header = scope.random.choice(
            [
                *[f"{lower.text}, {upper.text}"] * 8,
                f"{upper.text}, {lower.text}, -1",
                f"{lower.text}, {upper.text}, {scope.random.randint(2, 3)}",
                f"{upper.text}, {lower.text}, -2",
                f"{lower.text}, {upper.text}, max(m - 2, 1)",
            ]
        )
        trips = max(upper.high - lower.low + 1, 1)
        scope.indices.append(Value(name, lower.low, max(upper.high, lower.low)))
        self.repeats *= trips
        lines = body()
        self.repeats //= trips
        scope.indices.pop()
        return [f"do {name} = {header}", *indent(lines), "end do"]

    def loop(self) -> Lines:
        return self.loop_over(self.bounds(), self.block)

    def work_array(self) -> Lines:
        """Fills part of an array and then reads about the same part."""
        scope = self.scope
        array = scope.random.choice(["work", "work", scope.random.choice(scope.arrays)])
        bounds = self.bounds()

        def fill() -> Lines:
            guard = f"if ({scope.condition()}) " if scope.chance(0.15) else ""
            return [f"{guard}{array}({scope.indices[-1].text}) = {scope.data(255)}"]

        def use() -> Lines:
            shift = scope.random.choice(["", "", "", " - 1", " + 1"])
            return [f"{target} = iand({target} + {array}({scope.indices[-1].text}{shift}), 255)"]

        target = scope.element()
        lines = self.loop_over(bounds, fill)
        return lines + self.loop_over(bounds if scope.chance(0.7) else self.bounds(), use)
