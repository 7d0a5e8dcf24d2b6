"""Programs for macrotasks: runs of calls, loops, assignments, output and branches.

Each kernel gets five arrays from one pool. In one run, two of them overlap.
"""

from random import Random

from source import Source, indent

ARRAYS = "abcde"
SCALARS = ("s", "t", "g")

FORTRAN = """
{module_start}
subroutine march(n, x)
  real(8) :: x(0:*)
  do i = 1, n - 1
    x(i) = x(i)/2 + x(i - 1)/3 + 1
  end do
end subroutine
subroutine blend(n, x, y)
  real(8) :: x(0:*), y(0:*)
  do i = 0, n - 1
    x(i) = x(i)/2 + y(i)/3
  end do
  call march(n, x)
end subroutine
subroutine smooth(n, x)
  real(8) :: x(0:*), w(0:999), g
  common /work/ w
  common /global/ g
  do i = 0, n - 1
    g = x(i)/2
    w(i) = g
  end do
  call blend(n, x, w)
end subroutine
subroutine peek(n, x)
  real(8) :: x(0:*), w(0:999)
  common /work/ w
  call blend(n, x, w)
end subroutine
subroutine fold(n, x, r)
  real(8) :: x(0:*), r
  do i = 0, n - 1
    r = r/2 + x(i)
  end do
end subroutine
subroutine tell(n, x)
  real(8) :: x(0:*)
  call march(n, x)
  print *, n, x(n/2)
end subroutine
{module_end}
{kernels}
subroutine show(pool)
  real(8) :: pool(5000), h
  h = 0
  do i = 1, 5000
    h = h*0.999d0 + pool(i)
  end do
  write (*, *, iostat=i) h
end subroutine
program main
  real(8) :: pool(5000), w(1000), g
  integer :: sizes(5) = [300, 0, 1, 37, 200]
  common /work/ w
  common /global/ g
  pool = [(mod(i*7, 13), i = 1, 5000)]
  w = 1
  g = 2
  do k = 1, 5
    n = sizes(k)
    m = merge(20, 1001, k == 5)
{calls}
  end do
end program
"""

C = """
#include <stdio.h>
static double w[1000], g = 2, pool[5000];
static void march(int n, double *x) {{
  for (int i = 1; i < n; i++) x[i] = x[i] / 2 + x[i - 1] / 3 + 1;
}}
static void blend(int n, double *x, const double *y) {{
  for (int i = 0; i < n; i++) x[i] = x[i] / 2 + y[i] / 3;
  march(n, x);
}}
void smooth(int n, double *x) {{
  for (int i = 0; i < n; i++) {{ g = x[i] / 2; w[i] = g; }}
  blend(n, x, w);
}}
void peek(int n, double *x) {{ blend(n, x, w); }}
void fold(int n, const double *x, double *r) {{ for (int i = 0; i < n; i++) *r = *r / 2 + x[i]; }}
double last(int n, double *x) {{ march(n, x); return x[n / 2]; }}
void tell(int n, double *x) {{ printf("%d %a\\n", n, last(n, x)); }}
{kernels}
void show(void) {{
  double h = 0;
  for (int i = 0; i < 5000; i++) h = h * 0.999 + pool[i];
  printf("%a %ld\\n", h, 0 * ftell(stdout));
}}
int main(void) {{
  const int sizes[] = {{300, 0, 1, 37, 200}};
  for (int i = 0; i < 5000; i++) pool[i] = i * 7 % 13;
  for (int k = 0; k < 5; k++) {{
    int n = sizes[k], m = k == 4 ? 19 : 1000;
{calls}
  }}
}}
"""


class Writer:
    def __init__(self, random: Random, is_c: bool) -> None:
        self.random = random
        self.is_c = is_c
        self.declared = 0

    def either(self, c: str, fortran: str) -> str:
        return c if self.is_c else fortran

    def element(self, index: str) -> str:
        array = self.random.choice(ARRAYS)
        return self.either(f"{array}[{index}]", f"{array}({index})")

    def piece(self) -> str:
        start = self.element(self.random.choice(["0", "0", "0", "n", "k", "j"]))
        return self.either("&", "") + start

    def scalar(self) -> str:
        return self.random.choice(SCALARS)

    def line(self, text: str) -> list[str]:
        return [text + self.either(";", "")]

    def call(self, name: str, *arguments: str) -> list[str]:
        return self.line(f"{self.either('', 'call ')}{name}({', '.join(('n', *arguments))})")

    def loop(self, body: str) -> list[str]:
        head = self.either("for (i = 1; i < n; i++) {", "do i = 1, n - 1")
        return [head, *indent(self.line(body)), self.either("}", "end do")]

    def branch(self, depth: int) -> list[str]:
        test = self.random.choice(["n > 50", "k > 3", f"{self.scalar()} > {self.element('1')}"])
        lines = [self.either(f"if ({test}) {{", f"if ({test}) then"), *self.block(depth + 1)]
        if self.random.random() < 0.5:
            lines += [self.either("} else {", "else"), *self.block(depth + 1)]
        return [*lines, self.either("}", "end if")]

    def declaration(self) -> list[str]:
        if not self.is_c:
            return self.call("march", self.piece())
        self.declared += 1
        name = f"v{self.declared}"
        return [f"double {name} = last(n, {self.piece()});", f"{self.scalar()} = {name};"]

    def statement(self, depth: int) -> list[str]:
        own, other = self.scalar(), self.scalar()
        whole = self.either(f"(int){own} % 9", f"mod(int({own}), 9)")
        shown = self.random.choice([own, own, "1.0 * i"])
        choices = [
            (5, lambda: self.call("march", self.piece())),
            (3, lambda: self.call("blend", self.piece(), self.piece())),
            (3, lambda: self.call("smooth", self.piece())),
            (0.4, lambda: self.call("peek", self.piece())),
            (1, lambda: self.call("fold", self.piece(), self.either("&", "") + own)),
            (1, lambda: self.call("tell", self.piece())),
            (1, self.declaration),
            (3, lambda: self.loop(f"{own} = {own}/2 + {self.element('i')}/4")),
            (2, lambda: self.loop(f"{self.element('i')} = {self.element('i')}/2 + {own}/8")),
            (
                3,
                lambda: self.line(f"{own} = {self.random.choice(['1', other, self.element('2')])}"),
            ),
            (1, lambda: self.line(f"{self.element('1')} = {own}")),
            (0.6, lambda: self.line(f"k = {whole}")),
            (1, lambda: self.line(self.either(f'printf("%a\\n", {shown})', f"print *, {shown}"))),
            (3 if depth < 2 else 0, lambda: self.branch(depth)),
        ]
        weights, makers = zip(*choices, strict=True)
        return self.random.choices(makers, weights)[0]()

    def block(self, depth: int) -> list[str]:
        count = self.random.randint(4, 10) if depth == 0 else self.random.randint(1, 3)
        return indent([line for _ in range(count) for line in self.statement(depth)])

    def kernel(self, name: str, uses: str) -> str:
        body = "\n".join(self.block(0))
        if self.is_c:
            arrays = ", ".join(f"double *{array}" for array in ARRAYS)
            scalars = "  double s = 1, t = 2;\n  int i = 0, k = 2;"
            return f"void {name}(int n, int j, {arrays}) {{\n{scalars}\n{body}\n}}"
        arrays = ", ".join(f"{array}(0:999)" for array in ARRAYS)
        return (
            f"subroutine {name}(n, j, {', '.join(ARRAYS)})\n{uses}  real(8) :: {arrays}, s, t, g\n"
            f"  common /global/ g\n  s = 1\n  t = 2\n  i = 0\n  k = 2\n{body}\nend subroutine"
        )


def source(seed: int, numbers: list[int]) -> Source:
    is_c, in_module = seed % 3 == 0, seed % 3 == 1
    uses = "  use tools\n" if in_module else ""
    kernels = [Writer(Random(f"{seed} {n}"), is_c).kernel(f"kernel{n}", uses) for n in numbers]
    call = (
        "    kernel{}(n, 100 * k, pool, pool + m, pool + 2000, pool + 3000, pool + 4000);\n"
        "    show();"
        if is_c
        else "    call kernel{}(n, 100*k, pool, pool(m), pool(2001), pool(3001), pool(4001))\n"
        "    call show(pool)"
    )
    text = (C if is_c else FORTRAN).format(
        kernels="\n".join(kernels),
        calls="\n".join(call.format(number) for number in numbers),
        module_start="module tools\ncontains" if in_module else "",
        module_end="end module" if in_module else "",
    )
    # The programs alias their arguments, which an optimizer may punish.
    flags = ["-O2" if is_c else "-O0", "-w", "-ffp-contract=off"]
    compiler = ["gcc" if is_c else "gfortran", *flags]
    return Source("graphs.c" if is_c else "graphs.f90", text, compiler, ["--min-work=0"])
