"""Simulated students, who work PLS in plain Python lists and round as they go.

Nothing here comes from the package: the loops follow the textbooks, so they are a test of the checker.
"""

import math
import random
from dataclasses import dataclass, field

STYLES = ("abdi", "wold", "mixomics", "geladi", "esl", "islr")
HABITS = ("rounds", "rounds products", "truncates", "calculator", "spreadsheet", "spreadsheet, truncates")
PEN = ("lost sign", "swapped digits", "shifted decimal point", "miscalculated")
# Each wrong formula, with words that the checker's cause must contain.
FORMULAS = {
    "no deflation": "no deflation",
    "deflating with w": "deflating with w",
    "b left out": "b left out",
    "not normalised": "not normalised",
    "missing square root": "missing square root",
    "one pass": "one pass",
    "undeflated X": "undeflated X",
    "T = XW": "T = XW",
    "pinv": "pinv",
}


def columns(matrix):
    return [list(column) for column in zip(*matrix, strict=True)]


def flat(value):
    return [x for item in value for x in flat(item)] if isinstance(value, list) else [value]


def mapped(function, value):
    return [mapped(function, item) for item in value] if isinstance(value, list) else function(value)


def inverse(matrix):
    """Gauss and Jordan's elimination."""
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for j in range(size):
        rows[j:] = sorted(rows[j:], key=lambda row: -abs(row[j]))
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for i in set(range(size)) - {j}:
            rows[i] = [x - rows[i][j] * y for x, y in zip(rows[i], rows[j], strict=True)]
    return [row[size:] for row in rows]


@dataclass
class Student:
    style: str = "abdi"
    habit: str = "rounds"
    decimals: int = 4
    scale: object = True
    ddof: int = 1
    components: int = 2
    signs: tuple = (1, 1, 1)
    start: int = 0
    slip: str = ""
    target: str = ""  # the quantity with a slip of the pen
    spot: float = 0.0  # which of its cells, and which digits
    copied: bool = False  # the slip is only in what is written, and is not used again
    sheet: dict = field(default_factory=dict)

    def cut(self, x):
        power = 10**self.decimals
        return (
            math.trunc(round(x * power, 6)) / power if "truncates" in self.habit else round(x, self.decimals)
        )

    def scrap(self, x):
        """A number on scrap paper."""
        return mapped(self.cut, x) if self.habit in HABITS[:3] else x

    def keep(self, x):
        """A named quantity, as it is used again."""
        return x if "spreadsheet" in self.habit else mapped(self.cut, x)

    def write(self, name, value):
        self.sheet[name] = mapped(self.cut, value)
        if name == self.target and self.slip in PEN:
            cells = iter(self.spoil(flat(self.sheet[name])))
            right, self.sheet[name] = self.sheet[name], mapped(lambda _: next(cells), value)
            if not self.copied:
                parts = zip(flat(right), flat(self.sheet[name]), flat(self.keep(value)), strict=True)
                used = iter([kept if old == new else new for old, new, kept in parts])
                return mapped(lambda _: next(used), value)
        return self.keep(value)

    def spoil(self, cells):
        rng = random.Random(self.spot)
        i = rng.randrange(len(cells))
        x = cells[i]
        if self.slip == "swapped digits":
            digits = list(f"{round(abs(x) * 10**self.decimals):0{self.decimals}d}")
            j = rng.randrange(len(digits) - 1)
            digits[j : j + 2] = digits[j + 1], digits[j]
            x = math.copysign(int("".join(digits)) / 10**self.decimals, x)
        elif self.slip == "miscalculated":
            x = self.cut(x + rng.choice((-1, 1)) * rng.uniform(0.1, 0.5) * max(map(abs, cells)))
        else:
            x = -x if self.slip == "lost sign" else round(x * rng.choice((10, 0.1)), 12)
        return [*cells[:i], x, *cells[i + 1 :]]

    def dot(self, a, b):
        terms = [x * y for x, y in zip(a, b, strict=True)]
        return self.scrap(sum(self.scrap(terms) if self.habit == "rounds products" else terms))

    def times(self, matrix, vector, over=1):
        return [self.dot(row, vector) / over for row in matrix]

    def normalise(self, v, letter=""):
        total = sum(x * x for x in v)
        if letter == self.target and self.slip == "not normalised":
            return v
        if letter == self.target and self.slip == "missing square root":
            return [x / self.scrap(total) for x in v]
        return [x / self.scrap(math.sqrt(total)) for x in v]

    def standardise(self, table, scaled):
        means = [sum(column) / len(table) for column in columns(table)]
        sums = [sum((x - mean) ** 2 for x in c) for c, mean in zip(columns(table), means, strict=True)]
        sds = self.scrap([math.sqrt(total / (len(table) - self.ddof)) if scaled else 1 for total in sums])
        means = self.scrap(means)
        return [[(x - m) / s for x, m, s in zip(row, means, sds, strict=True)] for row in table], means, sds

    def scores(self, E, E0, w):
        t = self.times(E0 if self.slip in ("undeflated X", "T = XW") and self.target != "coef" else E, w)
        return self.normalise(t, "t") if self.style == "abdi" else t

    def y_weights(self, F, t):
        if self.style == "wold":
            return self.times(columns(F), t, self.dot(t, t))
        c = self.times(columns(F), t)
        return self.normalise(c, "c") if len(c) > 1 else [math.copysign(1, c[0])]

    def y_scores(self, F, c):
        return self.times(F, c, sum(x * x for x in c) if self.style == "wold" else 1)

    def weights(self, k, E, F, F0):
        sign = self.signs[k - 1]
        if self.style in ("esl", "islr"):
            y = flat(F0)
            return [
                sign * self.dot(e, y) / (self.dot(e, e) if self.style == "islr" else 1) for e in columns(E)
            ]
        u, before = [sign * row[self.start] for row in F], None
        slip, self.slip = self.slip, ""
        for _ in range(1 if slip == "one pass" else 200):
            product = self.times(columns(E), u)
            w = self.keep(self.normalise(product))
            if before and max(abs(a - b) for a, b in zip(w, before, strict=True)) < 1.01 * 10**-self.decimals:
                break
            t = self.keep(self.scores(E, E, w))
            u, before = self.keep(self.y_scores(F, self.keep(self.y_weights(F, t)))), w
        self.slip = slip
        w = self.normalise(product, "w")
        if self.style == "geladi":
            t = self.keep(self.times(E, self.keep(w)))
            p = self.keep(self.times(columns(E), t, self.dot(t, t)))
            return [x * self.scrap(math.hypot(*p)) for x in self.keep(w)]
        return w

    def take_out(self, table, column, row):
        if self.slip == "no deflation":
            return table
        return [
            [x - self.scrap(a * b) for x, b in zip(line, row, strict=True)]
            for line, a in zip(table, column, strict=True)
        ]

    def work(self, X, Y):
        """Every quantity, as written."""
        self.sheet = {}
        E, x_means, x_sds = self.standardise(X, self.scale is not False)
        F, y_means, y_sds = self.standardise(Y, self.scale is True)
        E0, F0 = E, F = self.write("E_0", E), self.write("F_0", F)
        W, P, Q = [], [], []
        for k in range(1, self.components + 1):
            w = self.write(f"w_{k}", self.weights(k, E, F, F0))
            t = self.write(f"t_{k}", self.scores(E, E0, w))
            c = self.write(f"c_{k}", self.y_weights(F, t))
            u = self.write(f"u_{k}", self.y_scores(F, c))
            length = 1 if self.style == "abdi" else self.dot(t, t)
            b = 1 if self.style == "wold" else self.write(f"b_{k}", self.dot(t, u) / length)
            p = self.times(columns(E), t, length)
            p = self.write(f"p_{k}", self.normalise(p) if self.style == "geladi" else p)
            E = self.write(f"E_{k}", self.take_out(E, t, w if self.slip == "deflating with w" else p))
            bt = t if self.slip == "b left out" else self.scrap([b * x for x in t])
            F = self.write(f"F_{k}", self.take_out(F, bt, c))
            W, P, Q = [*W, w], [*P, p], [*Q, self.scrap([b * x for x in c])]
        Z = [self.times(columns(Q), row) for row in self.rotation(W, P)]
        coef = [
            [z * sy / sx for z, sy in zip(row, y_sds, strict=True)] for row, sx in zip(Z, x_sds, strict=True)
        ]
        slopes = columns(self.write("coef", coef))
        shifts = self.times(slopes, x_means)
        intercept = self.write(
            "intercept", [mean - shift for mean, shift in zip(y_means, shifts, strict=True)]
        )
        self.write(
            "fitted", [[a + b for a, b in zip(self.times(slopes, row), intercept, strict=True)] for row in X]
        )
        return self.sheet

    def rotation(self, W, P):
        if self.slip == "no deflation" or (self.slip, self.target) == ("T = XW", "coef"):
            return columns(W)  # without deflation P′W has no inverse
        W = P if self.slip == "pinv" else W
        undo = self.scrap(inverse([self.times(W, p) for p in P]))
        return [self.times(columns(undo), row) for row in columns(W)]
