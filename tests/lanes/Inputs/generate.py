"""Print a random program whose loops over lines can run in lanes: generate.py SEED f90|c

Each kernel has a loop over planes and one over their lines. An iteration touches only its own line
of the arrays that it writes, and sets its private variables before it reads them.
"""

import sys
from random import Random

KERNELS = 3
LENGTH = 11
SCALARS = ["s", "t", "u"]
Lines = list[str]


def indent(lines: Lines) -> Lines:
    return ["  " + line for line in lines]


class Fortran:
    """Arrays are counted from 0, as in C."""

    def __init__(self, real: str):
        self.real = {"float": "real(4)", "double": "real(8)"}[real]
        self.suffix = "_" + self.real[-2]
        self.labels = 0

    def element(self, array: str, *subscripts: str) -> str:
        return f"{array}({', '.join(subscripts)})"

    def start(self, array: str, *subscripts: str) -> str:
        return self.element(array, *subscripts)

    def output(self, scalar: str) -> str:
        return scalar

    def function(self, name: str, *arguments: str) -> str:
        return f"{name}({', '.join(arguments)})"

    def statement(self, text: str) -> Lines:
        return [text]

    def call(self, name: str, *arguments: str) -> Lines:
        return [f"call {name}({', '.join(arguments)})"]

    def branch(self, test: str, then: Lines, otherwise: Lines) -> Lines:
        return [f"if ({test}) then", *indent(then), "else", *indent(otherwise), "end if"]

    def loop(self, index: str, first: str, last: str, step: int, body: Lines) -> Lines:
        return [f"do {index} = {first}, {last}, {step}", *indent(body), "end do"]

    def repeat(self, test: str, body: Lines) -> Lines:
        return [f"do while ({test})", *indent(body), "end do"]

    def leave(self, test: str, how: str) -> Lines:
        return [f"if ({test}) {({'break': 'exit', 'continue': 'cycle'}).get(how, how)}"]

    def procedure(self, name: str, body: Lines, is_kernel: bool) -> Lines:
        shapes = f"a(0:{LENGTH}, 0:m, 0:*), b(0:m, 0:{LENGTH}, 0:*), c(0:m, 0:*), total"
        return [
            f"subroutine {name}({'a, b, c, m, total,' if is_kernel else 'x, y, r, j,'} n)",
            f"  {self.real} :: {shapes if is_kernel else 'x(0:*), y(0:n), r'}",
            f"  {self.real} :: s, t, u, w(0:{LENGTH}), v(0:n), clip",
            "  integer :: h, p, q",
            *indent(body),
            "end",
        ]

    def program(self, procedures: Lines, calls: list[tuple[str, int, int]]) -> Lines:
        lines = [
            f"{self.real} function clip(x)",
            f"  {self.real} :: x",
            "  clip = x/(1 + abs(x))",
            "  if (x > 0.7) return",
            "  clip = clip*clip - x/8",
            "end",
            f"{self.real} :: all(8000, 3), total",
        ]
        for name, m, n in calls:
            lines += [
                "all = reshape([(mod(i*i*7_8, 101_8)/100.0, i = 1, size(all))], shape(all))",
                "total = -1",
                f"call {name}(all(1, 1), all(1, 2), all(1, 3), {m}, total, {n})",
                "call show(all, size(all), total)",
            ]
        show = [
            "subroutine show(all, n, total)",
            f"  {self.real} :: all(n), total",
            "  integer(8) :: hash",
            "  hash = 0",
            "  do i = 1, n",
            "    hash = ieor(ishftc(hash, 7), transfer(real(all(i), 8), hash))",
            "  end do",
            "  print *, hash, total",
            "end",
        ]
        return [*procedures, *show, *lines, "end"]


class C:
    def __init__(self, real: str):
        self.real = real
        self.suffix = "f" if real == "float" else ""

    def element(self, array: str, *subscripts: str) -> str:
        if array == "b":
            return "b[{} + (m + 1)*({} + {}*({}))]".format(*subscripts[:2], LENGTH + 1, subscripts[2])
        return array + "".join(f"[{subscript}]" for subscript in reversed(subscripts))

    def start(self, array: str, *subscripts: str) -> str:
        return "&" + self.element(array, *subscripts)

    def output(self, scalar: str) -> str:
        return "&" + scalar

    def function(self, name: str, *arguments: str) -> str:
        if name == "mod":
            return "({}) % {}".format(*arguments)
        if name == "int":
            return f"(int)({arguments[0]})"
        prefix = "f" if name in ("abs", "min", "max") else ""
        return f"{prefix}{name}{'' if name == 'clip' else self.suffix}({', '.join(arguments)})"

    def statement(self, text: str) -> Lines:
        return [text + ";"]

    def call(self, name: str, *arguments: str) -> Lines:
        return [f"{name}({', '.join(arguments)});"]

    def branch(self, test: str, then: Lines, otherwise: Lines) -> Lines:
        return [f"if ({test}) {{", *indent(then), "} else {", *indent(otherwise), "}"]

    def loop(self, index: str, first: str, last: str, step: int, body: Lines) -> Lines:
        test = f"{index} {'<=' if step > 0 else '>='} {last}"
        return [f"for ({index} = {first}; {test}; {index} += {step}) {{", *indent(body), "}"]

    def repeat(self, test: str, body: Lines) -> Lines:
        return [f"while ({test}) {{", *indent(body), "}"]

    def leave(self, test: str, how: str) -> Lines:
        return [f"if ({test}) {how};"]

    def procedure(self, name: str, body: Lines, is_kernel: bool) -> Lines:
        real = self.real
        arrays = f"{real} a[][m + 1][{LENGTH + 1}], {real} *b, {real} c[][m + 1]"
        head = f"int m, int n, {arrays}" if is_kernel else f"{real} *x, {real} *y, {real} *at"
        text = "\n".join(indent(body)).replace(" r ", " *at ")
        return [
            f"static {real + ' ' + name if is_kernel else 'void ' + name}("
            f"{head}{'' if is_kernel else ', int j, int n'}) {{",
            f"  {real} s, t, u, total = -1, w[{LENGTH + 1}];",
            f"  {real} {'*v = malloc((n + 1)*sizeof *v)' if is_kernel else 'v[n + 1]'};",
            f"  int h, i, p, q{', j, k' if is_kernel else ''};",
            text,
            "  return total;\n}" if is_kernel else "}",
        ]

    def program(self, procedures: Lines, calls: list[tuple[str, int, int]]) -> Lines:
        real = self.real
        lines = [
            "#include <math.h>",
            '#include "arrays.h"',
            f"static {real} clip({real} x) {{",
            "  if (x > 0.7) return x/(1 + fabs(x));",
            "  return x/8;",
            "}",
            *procedures,
            f"static {real} all[3][8000], total;",
            "int main(void) {",
        ]
        for name, m, n in calls:
            lines += [
                "  for (long i = 0; i < 24000; i++) all[i/8000][i%8000] = i*i*7 % 101/100.0;",
                f"  total = {name}({m}, {n}, (void *)all[0], all[1], (void *)all[2]);",
                "  show(all, sizeof all), show(&total, sizeof total);",
            ]
        return [*lines, "}"]


class Body:
    """The code of one iteration, or of one callee."""

    def __init__(self, random: Random, language: Fortran | C, callees: list[str], is_kernel: bool):
        self.random = random
        self.language = language
        self.callees = callees
        self.is_kernel = is_kernel
        self.indices: list[str] = []
        self.reduces = is_kernel and random.random() < 0.3

    def number(self) -> str:
        return f"0.{self.random.randint(1, 9)}{self.language.suffix}"

    def position(self) -> str:
        choices = ["0", "1", "n", "n - 1", "q"] + ["p"] * (self.random.random() < 0.3)
        for index in self.indices:
            choices += [index, index, index, f"{index} - 1", f"n - {index}"]
        return self.random.choice(choices)

    def place(self) -> str:
        array = self.random.choice("aabbcwv" if self.is_kernel else "xxywv")
        at = self.position()
        subscripts = {"a": (at, "j", "k"), "b": ("j", at, "k"), "c": ("j", "k")}
        return self.language.element(array, *subscripts.get(array, (at,)))

    def value(self, depth: int = 2) -> str:
        random, function = self.random, self.language.function
        if depth == 0:
            leaves = [self.place(), self.place(), random.choice(SCALARS), self.number()]
            return random.choice(leaves * 3 + [f"(j - q)*{self.number()}/64"])
        a, b = self.value(depth - 1), self.value(random.randrange(depth))
        half = f"0.5{self.language.suffix}"
        return random.choice(
            [f"({a} + {b})*{half}", f"({a} - {b})*{half}", f"{a}*{b}"] * 2
            + [f"{a}/(1 + {function('abs', b)})", function("sqrt", function("abs", a))]
            + [function("min", a, b), function("clip", a)]
        )

    def test(self) -> str:
        varying = f"{self.value(self.random.randrange(2))} > {self.number()}"
        return self.random.choice([varying] * 4 + ["n > 5", "q > 1", "j > 5", "p > 1"])

    def assignment(self) -> Lines:
        random, function = self.random, self.language.function
        fraction = function("min", function("abs", self.value(1)), self.number())
        texts = [f"{self.place()} = {self.value()}"] * 5
        texts += [f"{random.choice(SCALARS)} = {self.value(random.randrange(3))}"] * 3
        texts += [f"q = {self.position()}", f"p = {function('int', f'{fraction}*n')}"]
        if self.reduces and isinstance(self.language, Fortran):
            texts.append(f"total = max(total, {self.value(1)})")
        return self.language.statement(random.choice(texts))

    def loop(self, depth: int) -> Lines:
        random, index = self.random, "ih"[len(self.indices)]
        last = random.choice(["n", "n", "n", "3", "p"])
        self.indices.append(index)
        body = self.block(depth - 1)
        if random.random() < 0.2:
            body += self.language.leave(self.test(), random.choice(["break", "continue"]))
            body += self.assignment()
        self.indices.pop()
        bounds = random.choice([("1", last, 1), ("1", last, 2), (last, "1", -1)])
        return self.language.loop(index, *bounds, body)

    def statement(self, depth: int) -> Lines:
        random, language = self.random, self.language
        kind = random.random() if depth > 0 else 1
        if kind < 0.25 and len(self.indices) < 2:
            return self.loop(depth)
        if kind < 0.4:
            otherwise = self.block(depth - 1) if random.random() < 0.5 else []
            return language.branch(self.test(), self.block(depth - 1), otherwise)
        if kind < 0.45:
            scalar = random.choice(SCALARS)
            test = f"{scalar} > {self.number()}"
            step = language.statement(f"{scalar} = {random.choice(['-' + scalar, self.number()])}")
            halve = language.statement(f"{scalar} = {scalar}/2")
            return random.choice([language.branch(test, step, []), language.repeat(test, halve)])
        if kind < 0.6 and self.callees:
            line = language.start("a", "0", "j", "k") if self.is_kernel else language.start("x", "0")
            first, second = random.sample([line, "w", "v"], 2)
            output = language.output(random.choice(SCALARS))
            return language.call(random.choice(self.callees), first, second, output, "j", "n")
        return self.assignment()

    def block(self, depth: int) -> Lines:
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth)]

    def code(self) -> Lines:
        language = self.language
        start = [f"{scalar} = {self.number()}" for scalar in SCALARS] + ["p = 1", "q = 2"]
        lines = [line for text in start for line in language.statement(text)]
        source = language.element(*(("b", "j", "i", "k") if self.is_kernel else ("x", "i")))
        fill = language.statement(f"{language.element('w', 'i')} = {source}")
        fill += language.statement(f"{language.element('v', 'i')} = {source}/2")
        lines += language.loop("i", "0", "n", 1, fill) + self.block(2)
        if self.is_kernel:
            result = f"{language.element('c', 'j', 'k')} = s + t + u + {self.value(1)}"
            return lines + self.block(2) + language.statement(result)
        lines += language.leave(self.test(), "return")
        return lines + language.statement(f" r = {self.value()}")


def program(seed: int, suffix: str) -> Lines:
    random = Random(seed)
    language = (C if suffix == "c" else Fortran)(random.choice(["double", "double", "float"]))
    procedures: Lines = []
    callees: list[str] = []
    for name in ("inner", "outer"):
        procedures += language.procedure(name, Body(random, language, callees, False).code(), False)
        callees = [*callees, name]
    calls = []
    for name in (f"kernel{number}" for number in range(KERNELS)):
        body = Body(random, language, random.choice([[], callees[:1], callees]), True).code()
        bounds = random.choice([("0", "m", 1), ("1", "m", 1), ("m", "0", -1), ("0", "m", 2)])
        planes = language.loop("k", "0", "2", 1, language.loop("j", *bounds, body))
        procedures += language.procedure(name, planes, True)
        calls += [(name, m, random.randint(3, LENGTH)) for m in (random.randint(1, 20), 150)]
    return language.program(procedures, calls)


if __name__ == "__main__":
    print("\n".join(program(int(sys.argv[1]), sys.argv[2])))
