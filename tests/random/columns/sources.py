"""Whole programs whose kernels go through independent columns, which can be lanes of vectors."""

from collections.abc import Callable
from random import Random

from source import Lines, Source, indent

from .languages import SIDE, C, Fortran
from .statements import Writer

# The length of a column and the number of them, in each run.
RUNS = [(9, SIDE), (4, 37), (SIDE, 9), (5, 3)]

FORTRAN = """
module kernels
  implicit none
  integer, parameter :: wp = {real}
  real(wp) :: pool({side}*{side}, 3), peak
  integer :: hits
contains
{kernels}

  subroutine run(kernel, n, m)
    external :: kernel
    integer :: n, m, i, j
    integer(8) :: hash
    real(wp) :: seed
    seed = 0.3
    do j = 1, 3
      do i = 1, size(pool, 1)
        seed = 1 - 1.99*seed*seed
        pool(i, j) = seed
      end do
    end do
    peak = 0
    hits = 0
    call kernel(n, m, pool(:, 1), pool(:, 2), pool(:, 3))
    hash = 0
    do j = 1, 3
      do i = 1, size(pool, 1)
        if (pool(i, j) /= 0) hash = ieor(ishftc(hash, 7), transfer(dble(pool(i, j)), hash))
      end do
    end do
    print *, n, m, hash, peak, hits
  end subroutine
end module

program main
  use kernels
{calls}
end
"""

C_TEXT = """
#include <math.h>
#include <stdio.h>

typedef {real} real;
real pool[3][{side} * {side}], peak;
int hits;

{kernels}

void run(void (*kernel)(int, int, real (*)[{side}], real (*)[{side}], real *), int n, int m) {{
  real seed = 0.3;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < {side} * {side}; i++)
      pool[j][i] = seed = 1 - 1.99 * seed * seed;
  peak = hits = 0;
  kernel(n, m, (void *)pool[0], (void *)pool[1], pool[2]);
  unsigned long hash = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < {side} * {side}; i++) {{
      union {{ double value; unsigned long bits; }} cell = {{pool[j][i]}};
      hash = cell.value != 0 ? (hash << 7 | hash >> 57) ^ cell.bits : hash;
    }}
  printf("%d %d %lx %a %d\\n", n, m, hash, peak, hits);
}}

int main(void) {{
{calls}
}}
"""


def line(
    language: C | Fortran, array: str, across: str = "", is_row: bool = False
) -> Callable[[str], str]:
    def element(subscript: str) -> str:
        subscripts = [subscript, across] if across else [subscript]
        return language.element(array, *(reversed(subscripts) if is_row else subscripts))

    return element


def helper(name: str, random: Random, language: C | Fortran, callees: list[str]) -> Lines:
    own, work = line(language, "x"), line(language, "w")
    scalars = ["s", "t", "u", language.result()]
    writer = Writer(random, language, [own, own, work], [own], ["x", "w"], scalars, callees, True)
    return language.helper(name, random.choice(["n", str(SIDE)]), writer.procedure())


def kernel(name: str, random: Random, language: C | Fortran) -> Lines:
    helpers = [f"{name}h{number}" for number in range(random.choice([0, 1, 1, 2]))]
    lines = []
    for number, callee in enumerate(helpers):
        lines += helper(callee, random, language, helpers[:number])
    has_rows = random.random() < 0.3
    first, second = line(language, "a", "j"), line(language, "b", "j", has_rows)
    inputs = [first, second]
    written = [first, first, line(language, "w")]
    if random.random() < 0.5:
        written.append(second)
    else:
        inputs.append(line(language, "b", random.choice(["0", "m - 1 - j"]), has_rows))
    scalars = ["s", "t", "u", language.element("c", "j")]
    passed = ["w", language.line("a", "j")]
    writer = Writer(random, language, written, inputs, passed, scalars, helpers)
    body = writer.procedure()
    if random.random() < 0.3:
        body += language.branch(writer.condition(), language.assign("hits", "hits + 1"), [])
    if random.random() < 0.3:
        body += language.branch("s > peak", language.assign("peak", "s"), [])
    first_column, last_column, step = random.choice(
        [("0", "m - 1", 1)] * 3 + [("m - 1", "0", -1), ("1", "m - 1", 2)]
    )
    body = language.loop("j", first_column, last_column, step, body)
    if random.random() < 0.2:
        body += language.assign("peak", "peak + t*t")
    return lines + language.kernel(name, random.choice(["n", str(SIDE)]), body)


def source(seed: int, numbers: list[int]) -> Source:
    random = Random(seed)
    is_c, is_single = seed % 2 == 1, random.random() < 0.3
    real = ("float" if is_single else "double") if is_c else ("4" if is_single else "8")
    language = C(real) if is_c else Fortran(real)
    kernels = [s for n in numbers for s in kernel(f"k{n}", Random(f"{seed} {n}"), language)]
    call = "run(k{}, {}, {});" if is_c else "call run(k{}, {}, {})"
    calls = [call.format(number, *run) for number in numbers for run in RUNS]
    text = (C_TEXT if is_c else FORTRAN).format(
        real=real, side=SIDE, kernels="\n".join(kernels), calls="\n".join(indent(calls))
    )
    compiler = ["gcc"] if is_c else ["gfortran", "-ffree-line-length-none"]
    compiler += random.choice([["-O0"], ["-O0"], ["-O2", "-march=native"]])
    return Source(
        "columns.c" if is_c else "columns.f90",
        text,
        [*compiler, "-w", "-ffp-contract=off"],
        ["--min-work=0", "--lanes=always"],
    )
