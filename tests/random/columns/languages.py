"""How Fortran and C spell the work on one column. Subscripts start at 0."""

from dataclasses import dataclass

from source import Lines, indent

# The side of the shared grids, and the length of the small private array.
SIDE = 48
SMALL = 4


@dataclass
class Fortran:
    real: str
    both, either, unequal = ".and.", ".or.", "/="
    leave, skip, finish = "exit", "cycle", "return"

    def number(self, value: float) -> str:
        return f"({value}_wp)"

    def element(self, array: str, *subscripts: str) -> str:
        return f"{array}({', '.join(subscripts)})"

    def function(self, name: str, *arguments: str) -> str:
        return f"{name}({', '.join(arguments)})"

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"merge({then}, {otherwise}, {condition})"

    def convert(self, value: str, to_integer: bool) -> str:
        return f"int({value})" if to_integer else f"real({value}, wp)"

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value}"]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["else", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) then", *indent(then), *rest, "end if"]

    def loop(self, index: str, first: str, last: str, step: int, body: Lines) -> Lines:
        return [f"do {index} = {first}, {last}, {step}", *indent(body), "end do"]

    def repeat(self, condition: str, body: Lines) -> Lines:
        return [f"do while ({condition})", *indent(body), "end do"]

    def call(self, name: str, line: str, scalar: str) -> Lines:
        return [f"call {name}(n, {line}, {scalar})"]

    def line(self, array: str, *subscripts: str) -> str:
        return self.element(array, "0", *subscripts)

    def result(self) -> str:
        return "r"

    def declarations(self, length: str) -> Lines:
        return [
            f"real(wp) :: s, t, u, w(0:{length} - 1), v(0:{SMALL - 1})",
            "integer :: i, l, h, p, q",
        ]

    def helper(self, name: str, length: str, body: Lines) -> Lines:
        head = ["integer :: n", "real(wp) :: x(0:*), r", *self.declarations(length)]
        return [f"subroutine {name}(n, x, r)", *indent(head + body), "end subroutine"]

    def kernel(self, name: str, length: str, body: Lines) -> Lines:
        grid = f"(0:{SIDE - 1}, 0:{SIDE - 1})"
        head = ["integer :: n, m, j, k", f"real(wp) :: a{grid}, b{grid}, c(0:*)"]
        head += self.declarations(length)
        return [f"subroutine {name}(n, m, a, b, c)", *indent(head + body), "end subroutine"]


@dataclass
class C:
    real: str
    both, either, unequal = "&&", "||", "!="
    leave, skip, finish = "break;", "continue;", "return;"

    @property
    def suffix(self) -> str:
        return "f" if self.real == "float" else ""

    def number(self, value: float) -> str:
        return f"({value}{self.suffix})"

    def element(self, array: str, *subscripts: str) -> str:
        return array + "".join(f"[{subscript}]" for subscript in reversed(subscripts))

    def function(self, name: str, *arguments: str) -> str:
        names = {"abs": "fabs", "min": "fmin", "max": "fmax"}
        return f"{names.get(name, name)}{self.suffix}({', '.join(arguments)})"

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return f"({condition} ? {then} : {otherwise})"

    def convert(self, value: str, to_integer: bool) -> str:
        return f"({'int' if to_integer else 'real'})({value})"

    def assign(self, target: str, value: str) -> Lines:
        return [f"{target} = {value};"]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["} else {", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) {{", *indent(then), *rest, "}"]

    def loop(self, index: str, first: str, last: str, step: int, body: Lines) -> Lines:
        test = f"{index} {'<=' if step > 0 else '>='} {last}"
        return [f"for ({index} = {first}; {test}; {index} += {step}) {{", *indent(body), "}"]

    def repeat(self, condition: str, body: Lines) -> Lines:
        return [f"while ({condition}) {{", *indent(body), "}"]

    def call(self, name: str, line: str, scalar: str) -> Lines:
        return [f"{name}(n, {line}, &{scalar});"]

    def line(self, array: str, *subscripts: str) -> str:
        return self.element(array, *subscripts)

    def result(self) -> str:
        return "(*r)"

    def declarations(self, length: str) -> Lines:
        return [f"real s, t, u, w[{length}], v[{SMALL}];", "int i, l, h, p, q, j, k;"]

    def helper(self, name: str, length: str, body: Lines) -> Lines:
        head = f"void {name}(int n, real *x, real *r) {{"
        return [head, *indent(self.declarations(length) + body), "}"]

    def kernel(self, name: str, length: str, body: Lines) -> Lines:
        head = f"void {name}(int n, int m, real a[][{SIDE}], real b[][{SIDE}], real *c) {{"
        return [head, *indent(self.declarations(length) + body), "}"]
