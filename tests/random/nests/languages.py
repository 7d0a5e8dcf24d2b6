"""How Fortran and C spell the parts of a random nest.

Subscripts are listed as in Fortran: the first is the one that is contiguous.
"""

from dataclasses import dataclass
from random import Random

from source import Lines, indent

INDICES = "tijkh"
GRIDS = "abcd"
# These have one dimension fewer than the grids, but at least one.
EDGES = "uv"
TEMPORARIES = "fg"
SIZES = ["n", "m", "top", "ld", "steps", "way"]


@dataclass
class Procedure:
    name: str
    rank: int
    # The size of each dimension.
    extent: int
    # The indices that it gets from its caller.
    indices: list[str]
    body: Lines

    def rank_of(self, array: str) -> int:
        return max(self.rank - 1, 1) if array in EDGES else self.rank

    def temporaries(self) -> list[str]:
        text = "\n".join(self.body)
        return [name for name in TEMPORARIES if f" {name}(" in text or f" {name}[" in text]


class Fortran:
    """Each instance has a style of its own, for one kernel and its callees."""

    has_sections = True
    unequal = "/="

    def __init__(self, random: Random, real: str):
        self.real = real
        self.index = random.choice(["integer"] * 3 + ["integer(8)"])
        self.storage = random.choice(["explicit", "explicit", "fixed", "common"])
        self.labels = 0 if random.random() < 0.2 else None

    def element(self, array: str, subscripts: list[str]) -> str:
        return f"{array}({', '.join(subscripts)})"

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"merge({then} + 0_8, {otherwise} + 0_8, {condition})"

    def remainder(self, value: str, divisor: str) -> str:
        return f"mod({value} + 0_8, {divisor} + 0_8)"

    def magnitude(self, value: str) -> str:
        return f"abs({value})"

    def number(self, value: float) -> str:
        return str(value)

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value}"]

    def simple(self, statement: str) -> Lines:
        return [{"continue": "cycle", "break": "exit"}.get(statement, statement)]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["else", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) then", *indent(then), *rest, "end if"]

    def loop(self, index: str, first: str, last: str, step: str, body: Lines) -> Lines:
        control = f"{index} = {first}, {last}" + ("" if step == "1" else f", {step}")
        if self.labels is None:
            return [f"do {control}", *indent(body), "end do"]
        if body[-1].endswith(" continue"):
            return [f"do {body[-1].split()[0]} {control}", *body]
        self.labels += 10
        return [f"do {self.labels} {control}", *indent(body), f"{self.labels} continue"]

    def arguments(self, indices: list[str]) -> str:
        arrays = [] if self.storage == "common" else [*GRIDS, *EDGES]
        return ", ".join([*SIZES, "r", *arrays, *indices])

    def call(self, name: str, indices: list[str]) -> Lines:
        return [f"call {name}({self.arguments(indices)})"]

    def define(self, procedure: Procedure) -> Lines:
        last = "ld - 1" if self.storage == "explicit" else procedure.extent - 1
        arrays = [
            self.element(name, [f"0:{last}"] * procedure.rank_of(name))
            for name in [*GRIDS, *EDGES, *procedure.temporaries()]
        ]
        declarations = [
            "implicit none",
            f"integer :: {', '.join(SIZES)}, hits",
            f"{self.index} :: {', '.join(INDICES)}, l, old, new",
            f"{self.real} :: r(16), s, x, best, {', '.join(arrays)}",
            *([f"common {', '.join(GRIDS + EDGES)}"] if self.storage == "common" else []),
        ]
        head = f"subroutine {procedure.name}({self.arguments(procedure.indices)})"
        return [head, *indent(declarations + procedure.body), "end", ""]

    def run(self, name: str, table: list[int]) -> Lines:
        starts = ["1", "1 + gap", *(f"1 + {k}*cells" for k in range(2, 6))]
        arrays = [] if self.storage == "common" else [f"pool({start})" for start in starts]
        return [
            f"call prepare({', '.join(map(str, table))})",
            f"write (*, '(a)', advance='no') '{name}'",
            f"call {name}({', '.join([*SIZES, 'r', *arrays])})",
            "print *, n, m, hash(), r(1:8)",
        ]


class C:
    has_sections = False
    unequal = "!="

    def __init__(self, random: Random, real: str):
        self.real = real
        self.index = random.choice(["int"] * 4 + ["long", "unsigned", "size_t", "short"])
        self.size = self.index if random.random() < 0.5 and self.index != "short" else "int"
        self.storage = random.choice(["variable", "variable", "fixed", "flat"])
        self.declares = random.random() < 0.5
        self.is_strict = random.random() < 0.5

    def element(self, array: str, subscripts: list[str]) -> str:
        if self.storage != "flat" or array in TEMPORARIES:
            return array + "".join(f"[{subscript}]" for subscript in reversed(subscripts))
        offset = subscripts[-1]
        for subscript in reversed(subscripts[:-1]):
            offset = f"({offset}) * ld + {subscript}"
        return f"{array}[{offset}]"

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"({condition} ? {then} : {otherwise})"

    def remainder(self, value: str, divisor: str) -> str:
        return f"({value}) % ({divisor})"

    def magnitude(self, value: str) -> str:
        return f"fabs{'f' if self.real == 'float' else ''}({value})"

    def number(self, value: float) -> str:
        return f"{value}{'f' if self.real == 'float' else ''}"

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value};"]

    def simple(self, statement: str) -> Lines:
        return [f"{statement};"]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["} else {", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) {{", *indent(then), *rest, "}"]

    def loop(self, index: str, first: str, last: str, step: str, body: Lines) -> Lines:
        if step == "way":
            test = f"{index} != {last} + way"
        elif step.startswith("-"):
            test = f"{index} > {last} - 1" if self.is_strict else f"{index} >= {last}"
        else:
            test = f"{index} < {last} + 1" if self.is_strict else f"{index} <= {last}"
        advance = {"1": "++", "-1": "--"}.get(step, f" += {step}".replace("+= -", "-= "))
        start = f"{self.index + ' ' if self.declares else ''}{index} = {first}"
        head = f"for ({start}; {test}; {index}{advance})"
        return [head, *indent(body)] if len(body) == 1 else [head + " {", *indent(body), "}"]

    def call(self, name: str, indices: list[str]) -> Lines:
        return [f"{name}({', '.join([*SIZES, 'r', *GRIDS, *EDGES, *indices])});"]

    def define(self, procedure: Procedure) -> Lines:
        extent = "[ld]" if self.storage == "variable" else f"[{procedure.extent}]"
        index = "int" if self.index == "short" and procedure.extent > 30000 else self.index
        parameters = [f"{'int' if name == 'way' else self.size} {name}" for name in SIZES]
        parameters.append(f"{self.real} *r")
        for name in GRIDS + EDGES:
            shape = "[]" if self.storage == "flat" else extent * procedure.rank_of(name)
            parameters.append(f"{self.real} {name}{shape}")
        parameters += [f"{index} {name}" for name in procedure.indices]
        own = [name for name in INDICES if name not in procedure.indices]
        declarations = [
            f"{index} {', '.join([*own, 'l', 'old', 'new'])};",
            f"{self.real} s, x, best, *other;",
            "int hits;",
            *(f"{self.real} {name}{extent * procedure.rank};" for name in procedure.temporaries()),
        ]
        body = [line.replace("(short ", f"({index} ") for line in procedure.body]
        head = f"void {procedure.name}({', '.join(parameters)}) {{"
        return [head, *indent(declarations + body), "}", ""]

    def run(self, name: str, table: list[int]) -> Lines:
        starts = ["0", "gap", *(f"{k} * cells" for k in range(2, 6))]
        arrays = [f"(void *)(pool + {start})" for start in starts]
        return [
            f"prepare({', '.join(map(str, table))});",
            f'printf("{name} %d %d", n, m);',
            f"{name}({', '.join([*SIZES, 'r', *arrays])});",
            'printf(" %lx\\n", hash());',
        ]
