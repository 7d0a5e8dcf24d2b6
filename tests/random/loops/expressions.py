"""Random integer expressions that know their own range, so that subscripts can be kept legal."""

from dataclasses import dataclass, field
from random import Random

# No subscript of a one-dimensional array is further from 0 than this.
REACH = 150
# Temporaries hold 0 to this.
SMALL = 15
# Index arrays have subscripts and values from -TABLE to TABLE.
TABLE = 40


@dataclass(frozen=True)
class Value:
    text: str
    low: int
    high: int

    def __add__(self, other: "Value") -> "Value":
        return Value(f"{self.text} + {other.text}", self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Value") -> "Value":
        return Value(f"{self.text} - ({other.text})", self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Value") -> "Value":
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Value(f"({self.text})*({other.text})", min(corners), max(corners))

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)


def constant(number: int) -> Value:
    return Value(str(number) if number >= 0 else f"({number})", number, number)


def extreme(name: str, a: Value, b: Value) -> Value:
    pick = min if name == "min" else max
    return Value(f"{name}({a.text}, {b.text})", pick(a.low, b.low), pick(a.high, b.high))


@dataclass
class Scope:
    """What a procedure can name, and the loops that are open in it."""

    random: Random
    # Scalars that do not change.
    sizes: list[Value]
    # Arrays of any data, each with room for twice REACH on both sides. A name may repeat.
    arrays: list[str]
    # Arrays of two dimensions, with the same room.
    grids: list[str]
    # Scalars of any data.
    totals: list[str]
    temporaries: list[str]
    counters: list[Value]
    indices: list[Value] = field(default_factory=list)
    # The subscripts last used for each array. Using them again makes many loops parallel.
    habits: dict[str, tuple[list[Value], str]] = field(default_factory=dict)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def number(self, low: int, high: int) -> Value:
        return constant(self.random.randint(low, high))

    def size(self) -> Value:
        return self.random.choice(self.sizes)

    def index(self) -> Value:
        if not self.indices:
            return self.size()
        return self.indices[0] if self.chance(0.4) else self.random.choice(self.indices)

    def temporary(self) -> Value:
        return Value(self.random.choice(self.temporaries), 0, SMALL)

    def lookup(self, table: str, position: Value) -> Value:
        if position.magnitude > TABLE:
            return position
        return Value(f"{table}({position.text})", -TABLE, TABLE)

    def position(self, limit: int = REACH) -> Value:
        """An expression for a subscript, no further from 0 than `limit`."""
        for _ in range(20):
            value = self.any_position()
            if value.magnitude <= limit:
                return value
        return constant(1)

    def any_position(self) -> Value:
        i, j, size = self.index(), self.index(), self.size()
        divisor = self.random.randint(2, 4)
        value = self.random.choice(
            [
                *[i] * 12,
                i + size,
                size - i,
                self.number(-2, 3) * i,
                self.number(2, 6) * i + j,
                j + (i - constant(1)) * size,
                i * size,
                i + j,
                i - j,
                size,
                self.number(1, 3),
                self.temporary(),
                *[self.random.choice(self.counters)] * 2,
                *[self.lookup("order", i)] * 2,
                self.lookup("start", i) + j,
                extreme(self.random.choice(["min", "max"]), i, size),
                Value(f"({i.text})/{divisor}", min(i.low, 0), max(i.high, 0)),
                Value(f"mod({i.text}, {divisor})", -divisor, divisor),
                Value(f"abs({(i - size).text})", 0, (i - size).magnitude),
                Value(f"iand({self.arrays[-1]}({constant(1).text}), 7)", 0, 7),
            ]
        )
        return value + self.number(-2, 2) if self.chance(0.25) else value

    def element(self) -> str:
        name = self.random.choice(self.arrays + self.grids)
        indices, subscripts = self.habits.get(name, ([], ""))
        if not subscripts or self.indices[: len(indices)] != indices or self.chance(0.25):
            if name in self.grids:
                subscripts = f"{self.position(30).text}, {self.position(20).text}"
            else:
                subscripts = self.position().text
            self.habits[name] = (list(self.indices), subscripts)
        return f"{name}({subscripts})"

    def datum(self) -> str:
        """Any value; the sum of a few cannot overflow."""
        roll = self.random.random()
        if roll < 0.55:
            return self.element()
        if roll < 0.7:
            return self.temporary().text
        return self.random.choice(self.totals) if roll < 0.73 else self.index().text

    def data(self, mask: int) -> str:
        terms = " + ".join(self.datum() for _ in range(self.random.randint(1, 2)))
        return f"iand({terms} + {self.index().text} + {self.random.randint(0, 99)}, {mask})"

    def condition(self) -> str:
        relation = self.random.choice(["<", "<=", "==", "/=", ">", ">="])
        roll = self.random.random()
        if roll < 0.15:
            joint = self.random.choice([".and.", ".or.", ".and. .not.", ".neqv."])
            return f"({self.condition()}) {joint} ({self.condition()})"
        if roll < 0.45:
            return f"{self.data(7)} {relation} {self.random.randint(0, 7)}"
        if roll < 0.65:
            return f"{self.size().text} {relation} {self.random.randint(0, 5)}"
        other = self.random.choice([self.size(), self.index(), self.number(1, 5)])
        return f"{self.position().text} {relation} {other.text}"
