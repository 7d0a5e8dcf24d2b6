"""Whole programs: kernels, and a main program that runs each at several sizes and prints hashes.

The arrays lie one after another in a pool. In one run, the second overlaps the first. The loop
over the runs has no count, and output parts the calls, so that no time goes on studying them.
"""

from random import Random

from source import Source, indent

from .kernels import LOW, MARGIN, Kernel
from .languages import C, Fortran

# For each run: n and m in hundredths of the largest size, and the time steps.
RUNS = [(100, 90, 9), (55, 100, 4), (0, 20, 2), (4, 4, 1), (30, 25, 0), (60, 60, 3)]
# The largest size, by the depth of a nest.
SMALL = {1: 150, 2: 45, 3: 26, 4: 12}
LARGE = {1: 200_000, 2: 500, 3: 70, 4: 20}
POOL = 6 * (LARGE[3] + MARGIN) ** 3

FORTRAN = """
module state
  integer :: n, m, top, ld, steps, way, cells, gap, run = 0
  {real} :: r(16), pool({pool})
  common pool
contains
  logical function advances()
    run = run + 1
    advances = run <= {runs}
  end function

  subroutine prepare(largest, extent, rank)
    integer :: largest, extent, rank, table(3, {runs}) = reshape([{table}], [3, {runs}])
    n = {low} - 1 + largest*table(1, run)/100
    m = {low} - 1 + largest*table(2, run)/100
    steps = table(3, run)
    top = max(n, m)
    ld = extent
    way = 2*mod(run, 2) - 1
    cells = ld**rank
    gap = merge({overlap}, cells, run == {runs})
    r = 0
    seed = 0.3
    do i = 1, 6*cells
      seed = 3.9*seed*(1 - seed)
      pool(i) = seed
    end do
  end subroutine

  integer(8) function hash()
    hash = 0
    do i = 1, 6*cells
      if (pool(i) == pool(i)) hash = ieor(ishftc(hash, 7), transfer(dble(pool(i)), hash))
    end do
  end function
end module

{kernels}
program main
  use state
  do while (advances())
{calls}
  end do
end
"""

C_TEXT = """
#include <math.h>
#include <stdio.h>
#include <string.h>

static int n, m, top, ld, steps, way, cells, gap, run;
static {real} r[16], pool[{pool}];

static int advances(void) {{ return ++run <= {runs}; }}

static void prepare(int largest, int extent, int rank) {{
  static const int table[] = {{{table}}};
  n = {low} - 1 + largest * table[3 * run - 3] / 100;
  m = {low} - 1 + largest * table[3 * run - 2] / 100;
  steps = table[3 * run - 1];
  top = n > m ? n : m;
  ld = extent;
  way = run % 2 * 2 - 1;
  cells = pow(ld, rank);
  gap = run == {runs} ? {overlap} : cells;
  memset(r, 0, sizeof r);
  double seed = 0.3;
  for (int i = 0; i < 6 * cells; i++)
    pool[i] = seed = 3.9 * seed * (1 - seed);
}}

static unsigned long hash(void) {{
  unsigned long sum = 0;
  for (int i = -16; i < 6 * cells; i++) {{
    double value = i < 0 ? r[i + 16] : pool[i];
    union {{ double value; unsigned long bits; }} cell = {{value == value ? value : 0}};
    sum = (sum << 7 | sum >> 57) ^ cell.bits;
  }}
  return sum;
}}

{kernels}
int main(void) {{
  while (advances()) {{
{calls}
  }}
}}
"""


def source(seed: int, numbers: list[int]) -> Source:
    random = Random(seed)
    is_c, is_large = seed % 2 == 1, seed % 5 == 4
    real = random.choice(["double", "double", "float"] if is_c else ["real(8)", "real(8)", "real"])
    flags = random.choice([["-O0"], ["-O0"], ["-O1"] if is_c else ["-fcheck=bounds"], ["-O2"]])
    # An optimizer may take Fortran's arguments to be apart.
    overlap = "cells" if flags == ["-O2"] and not is_c else random.choice(["0", "1", "ld"])
    flags += random.choice([[], [], ["-march=native"]])
    definitions, calls = [], []
    for number in numbers:
        random = Random(f"{seed} {number}")
        language = (C if is_c else Fortran)(random, real)
        kernel = Kernel(f"k{number}", random, language)
        procedures = [kernel.procedure(), *kernel.callees]
        largest = (LARGE if is_large else SMALL)[kernel.depth]
        for procedure in procedures[1:] + procedures[:1]:
            procedure.rank, procedure.extent = kernel.rank, largest + MARGIN
            definitions += language.define(procedure)
        calls += language.run(kernel.name, [largest, largest + MARGIN, kernel.rank])
    text = (C_TEXT if is_c else FORTRAN).format(
        real=real,
        pool=POOL,
        low=LOW,
        overlap=overlap,
        runs=len(RUNS),
        table=", ".join(str(entry) for run in RUNS for entry in run),
        kernels="\n".join(definitions),
        calls="\n".join(indent(indent(calls))),
    )
    compiler = ["gcc"] if is_c else ["gfortran", "-ffree-line-length-none"]
    name = "nests.c" if is_c else "nests.f90"
    # Large ones get the tiles that users get, in place of the tiny ones of --min-work=0.
    options = [f"--min-work={int(is_large)}"]
    return Source(name, text, [*compiler, *flags, "-w", "-ffp-contract=off"], options)
