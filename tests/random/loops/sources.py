"""Whole random programs: kernels with helpers, and a main program that runs each several times.

A kernel's arguments point into a pool or into COMMON, at distances that are read at run time, and
its subscripts run past declared bounds. Such a program breaks the standard as old code does, and
has one meaning without optimization.
"""

from random import Random

from source import KERNELS, Lines, Source, indent

from .expressions import SMALL, TABLE, Scope, Value
from .statements import COUNTER_REACH, Writer

RUNS = 6
# Free elements on both sides of every address that is passed.
ROOM = 700
SIZES = [Value("n", 0, 12), Value("m", 0, 6), Value("inc", -2, 3)]
TABLES = f"common /tables/ order(-{TABLE}:{TABLE}), start(-{TABLE}:{TABLE})"
BLOCK = 2 * ROOM + 34
LAYOUTS = [
    f"common /block/ before({ROOM}), c(16), d(16), u, v, after({ROOM})",
    f"common /block/ before({ROOM}), c(8), u, d(24), v, after({ROOM})",
    f"common /block/ before({ROOM - 2}), u, v, c(16), d(18), after({ROOM})",
]

SUPPORT = f"""
subroutine fill(a, count, seed)
  implicit integer (a-z)
  dimension a(count)
  state = seed
  do i = 1, count
    state = mod(state*75 + 74, 65537)
    a(i) = iand(state, 255)
  end do
end

integer function digest(a, count)
  implicit integer (a-z)
  dimension a(count)
  digest = 0
  do i = 1, count
    digest = modulo(digest*31 + a(i), 1000003)
  end do
end

! `order` is one-to-one and `start` ascends, but for one element of each if `flaw` is not 0.
subroutine tabulate(flaw)
  implicit integer (a-z)
  {TABLES}
  state = 0
  do i = -{TABLE}, {TABLE}
    state = mod(state + 7, {2 * TABLE + 1})
    order(i) = state - {TABLE}
    start(i) = max(-{TABLE}, min({TABLE}, 2*i + mod(state, 3)))
  end do
  if (flaw /= 0) order(flaw) = order(1)
  if (flaw /= 0) start(flaw) = start(1)
end
"""


def procedure(heading: str, lines: Lines) -> Lines:
    return [f"subroutine {heading}", *indent(["implicit integer (a-z)", TABLES, *lines]), "end", ""]


def helper(name: str, random: Random) -> Lines:
    scope = Scope(
        random,
        sizes=[*SIZES[:2], Value("p", -12, 12)],
        arrays=["x", "x", "y", *random.choice(["", "", "c", "work"]).split()],
        grids=[],
        totals=["s", random.choice(["u", "s2"])],
        temporaries=["t"],
        counters=[Value("k", -COUNTER_REACH, COUNTER_REACH)],
    )
    writer = Writer(scope, helpers=[], nesting=2)
    lines = ["dimension x(*), y(*)", random.choice(LAYOUTS)]
    saved = random.random() < 0.5
    lines += [f"dimension work(-{ROOM}:{ROOM})"]
    lines += ["save work"] if saved else ["common /scratch/ work"]
    if saved:
        lines += [f"data work /{2 * ROOM + 1}*0/"]
    lines += ["s = 0", "s2 = 1", "t = 1", "k = 0", *writer.block(2)]
    if scope.chance(0.3):
        lines += [f"if ({scope.condition()}) return"]
    lines += [f"r = iand(s + t + k, {SMALL})"]
    return procedure(f"{name}(x, y, r, p, n, m)", lines)


def kernel(name: str, random: Random, may_stop: bool) -> Lines:
    helpers = [f"{name}h{number}" for number in range(random.choice([0, 0, 1, 2]))]
    scope = Scope(
        random,
        sizes=SIZES,
        arrays=["x", "x", "y", "own", *random.choice(["", "", "c", "c d", "work"]).split()],
        grids=random.choice([[], ["g"], ["g", "g"]]),
        totals=["s", "s2", random.choice(["u", "s3"])],
        temporaries=["t", "t2"],
        counters=[Value(counter, -COUNTER_REACH, COUNTER_REACH) for counter in ("k", "kk")],
    )
    writer = Writer(scope, helpers, may_stop)
    length = 2 * ROOM + 1
    lines = [f"dimension x(*), y(*), g(ld, *), own(-{ROOM}:{ROOM}), work(-{ROOM}:{ROOM})"]
    lines += [random.choice(LAYOUTS), random.choice(["", "", "save", "common /scratch/ work"])]
    lines += [f"call fill(own, {length}, 1)", f"call fill(work, {length}, 2)"]
    scalars = ["s", "s2", "s3", "t", "t2", "k", "kk", "i", "j", "l"]
    lines += [f"{scalar} = {0 if scalar[0] == 'k' else random.randint(0, 9)}" for scalar in scalars]
    lines += writer.loop()
    # What is not printed is dead after the loop.
    shown = [scalar for scalar in scalars if scope.chance(0.8 if scalar[0] == "s" else 0.4)]
    shown += [f"digest(own, {length})"] + [f"digest(work, {length})"] * scope.chance(0.3)
    lines += [f"print *, '{name}', {', '.join(shown)}"]
    text = procedure(f"{name}(x, y, g, ld, n, m, inc)", lines)
    return text + [line for callee in helpers for line in helper(callee, random)]


def driver(name: str, random: Random) -> Lines:
    """Arguments that are constants let Quern guess; the others come from `settings`."""

    def size(value: Value) -> str:
        return value.text if random.random() < 0.8 else str(random.randint(value.low, value.high))

    x = random.choice([f"pool({ROOM})"] * 4 + [f"whole({ROOM + 1})"])
    y = random.choice([f"pool({ROOM} + gap)", f"pool({ROOM} + gap)", f"other({ROOM})"])
    g = random.choice([f"other({ROOM} + gap)", f"other({2 * ROOM})", f"pool({2 * ROOM})"])
    ld = size(Value("ld", 1, 12))
    run = [
        "read (settings(run), *) n, m, inc, ld, gap, flaw",
        f"call fill(pool, {3 * ROOM}, run)",
        f"call fill(other, {3 * ROOM}, run + 10)",
        f"call fill(whole, {BLOCK}, run + 20)",
        f"call fill(work, {2 * ROOM + 1}, run + 30)",
        "call tabulate(flaw)",
        f"call {name}({x}, {y}, {g}, {ld}, {', '.join(map(size, SIZES))})",
        f"print *, '{name}', digest(pool, {3 * ROOM}), digest(other, {3 * ROOM}), &",
        f"  digest(whole, {BLOCK}), digest(order, {2 * TABLE + 1}), digest(start, {2 * TABLE + 1})",
    ]
    lines = ["character*40 settings(*)", f"dimension pool({3 * ROOM}), other({3 * ROOM})"]
    lines += [f"common /block/ whole({BLOCK})", f"common /scratch/ work({2 * ROOM + 1})"]
    lines += [f"do run = 1, {RUNS}", *indent(run), "end do"]
    return procedure(f"run{name}(settings)", lines)


def settings(random: Random) -> str:
    n = random.choice([12, 12, 11, 9, 7, random.randint(0, 4)])
    m = random.choice([6, 5, 4, random.randint(0, 3)])
    inc = random.choice([1, 1, random.randint(-2, 3)])
    ld = random.choice([12, 12, random.randint(1, 12)])
    gap = random.choice([0, 1, -1, n, n - 1, n + 1, random.randint(-20, 20), *[ROOM] * 5])
    return f"{n} {m} {inc} {ld} {gap} {random.choice([0, 0, 0, 3, n])}"


def source(seed: int, kernels: list[int]) -> Source:
    """Only the last kernel may stop the program."""
    random = Random(seed)
    lines = ["program main", f"  character*40 settings({RUNS})"]
    lines += [f"  settings({run + 1}) = '{settings(random)}'" for run in range(RUNS)]
    lines += [f"  call runk{number}(settings)" for number in kernels] + ["end", ""]
    for number in kernels:
        random = Random(f"{seed}.{number}")
        lines += driver(f"k{number}", random) + kernel(f"k{number}", random, number == KERNELS - 1)
    # Any threshold above 0 brings in the tests of how much work a loop has.
    options = [f"--min-work={5 if seed % 4 == 3 else 0}", *["--lanes=always"] * (seed % 3 == 2)]
    compiler = ["gfortran", "-O0", "-w", "-ffree-line-length-none"]
    # The calls around each kernel would make the same macrotasks every time, at twice its cost.
    unknown = "  if (getpid() < 0) stop\n" if seed % 8 else ""
    support = SUPPORT.replace("  do i = ", unknown + "  do i = ")
    return Source("loops.f90", "\n".join(lines) + support, compiler, options)
