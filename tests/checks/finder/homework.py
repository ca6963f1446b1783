"""Simulated people who work PLS in a spreadsheet, with real formulas. Nothing here uses the package."""

import random
from dataclasses import dataclass

import numpy as np

from tests.checks.finder.layouts import At, Block, calculate, lay_out

SLIPS = ("a missing $", "a range one cell short", "STDEVP in one place", "typed over", "wrong formula")
LEAST_SLIP = 0.01  # of the largest entry of the first quantity that it changes
LEAST_UNITS = 10  # in the last decimal, where the person rounds


class Homework:
    """One person's blocks, in the order of the calculation."""

    def __init__(self, rng):
        self.rng, self.blocks, self.stage, self.pending = rng, [], 0, []
        self.n, self.p, self.m = rng.randint(5, 10), rng.randint(3, 5), rng.randint(1, 3)
        self.convention = rng.choice(["abdi", "abdi", "wold", "mixomics"])
        self.scaled, self.sd = rng.random() < 0.8, rng.choice(["STDEV", "STDEV", "STDEV.S", "STDEVP"])
        self.decimals = rng.choice([None] * 5 + [3, 4])
        self.shows = {what: rng.random() < 0.5 for what in ("sums", "lengths", "deviations", "change")}
        self.wrong = {}  # by block: the formulas that a person might write instead
        self.components = rng.choice([1, 2, 2, 3])
        self.X, self.Y = self._data()

    def _data(self):
        """Whole numbers, drawn again until every loop settles within 10 passes and no component is tiny."""
        random = np.random.default_rng(self.rng.randrange(2**32))
        while True:
            X = random.integers(1, 21, (self.n, self.p))
            Y = np.rint(X @ random.normal(0, 0.5, (self.p, self.m)) + random.normal(20, 3, (self.n, self.m)))
            self.start = self.rng.randrange(self.m) if self.rng.random() < 0.3 else 0
            if min(X.std(axis=0).min(), Y.std(axis=0).min()) > 0 and (passes := self._passes(X, Y)):
                self.passes = passes
                return X, Y

    def _passes(self, X, Y):
        E, F = ((A - A.mean(axis=0)) / (A.std(axis=0) if self.scaled else 1) for A in (X, Y))
        counts, first = [], np.linalg.norm(E.T @ F, 2)
        for _ in range(self.components):
            S, w = E.T @ F, E.T @ F[:, self.start]
            settled, count = np.linalg.svd(S)[0][:, 0], 1
            while count <= 10 and not abs(w @ settled) > (1 - 2e-8) * np.linalg.norm(w):
                w, count = S @ S.T @ w / first**2, count + 1
            if count > 10 or np.linalg.norm(S, 2) < 0.03 * first:
                return None
            t = E @ settled / np.linalg.norm(E @ settled)
            E, F = E - np.outer(t, t @ E), F - np.outer(t, t @ F)
            counts.append(count + self.rng.randint(0, 1) * (self.m > 1))
        return counts

    def add(self, name, label, rows, columns, make):
        self.blocks.append(block := Block(name, label, rows, columns, make, self.stage))
        self.pending.append(block)
        if name:
            for earlier in self.pending:
                earlier.towards.append(block)
            self.pending = []
        return block

    def work(self):
        X = self.add("X", "predictors", self.n, self.p, lambda at, i, j: int(self.X[i, j]))
        Y = self.add("Y", "responses", self.n, self.m, lambda at, i, j: int(self.Y[i, j]))
        self.stage = 1
        (E, *x), (F, *y) = self.standardise(X, "X", "E"), self.standardise(Y, "Y", "F")
        found, has_model = [], self.rng.random() < 0.6
        for k in range(1, self.components + 1):
            self.stage += 1
            found.append(vectors := self.component(k, E, F))
            if k < self.components or self.rng.random() < 0.6:
                E, F = self.deflate(k, E, F, vectors)
        self.stage += 1
        if has_model:
            self.model(found, X, x, y)
        if self.rng.random() < 0.3:
            t = found[0]["t"]
            self.add("", "spread", 1, 1, lambda at, i, j: f"MAX({at.column(t)})-MIN({at.column(t)})")
        return self.blocks

    def standardise(self, table, title, letter):
        width = table.columns
        mean = self.add(
            f"mean_{title}", "average", 1, width, lambda at, i, j: f"AVERAGE({at.column(table, j)})"
        )

        def centred(at, i, j):
            return f"({at.cell(table, i, j)}-{at.cell(mean, 0, j, 'down')})"

        if not self.scaled:
            return self.add(f"{letter}_0", "centred", self.n, width, centred), mean, None
        sd = self.add(f"sd_{title}", "st dev", 1, width, lambda at, i, j: f"{self.sd}({at.column(table, j)})")
        top = self.shown("deviations", "x - mean", self.n, width, centred)
        scores = self.add(
            f"{letter}_0", "z", self.n, width, lambda at, i, j: f"{top(at, i, j)}/{at.cell(sd, 0, j, 'down')}"
        )
        self.wrong[scores] = lambda at, i, j: f"{top(at, i, j)}/{at.cell(sd, 0, j, 'down')}^2"
        return scores, mean, sd

    def shown(self, what, label, rows, columns, make):
        """A part of a formula, in a block of its own if this person shows such parts."""
        if not self.shows[what]:
            return make
        block = self.add("", label, rows, columns, make)
        return lambda at, i, j: at.cell(block, i, j, fixed=block.size == 1)

    def times(self, table, vector, transposed):
        """The formula of a cell of table × vector, by SUMPRODUCT if the two lie the same way."""

        def make(at, i, j):
            if (table.turned if transposed else not table.turned) == vector.turned and vector.rows > 1:
                line = at.column(table, i) if transposed else at.row(table, i)
                return f"SUMPRODUCT({line},{at.column(vector, fixed=True)})"
            pairs = [((r, i) if transposed else (i, r), r) for r in range(vector.rows)]
            return "({})".format(
                "+".join(f"{at.cell(table, *ij)}*{at.cell(vector, r, 0, True)}" for ij, r in pairs)
            )

        return make

    def unit(self, name, label, size, make):
        raw = self.add("", f"raw {label}", size, 1, make)
        length = self.shown(
            "lengths", "norm", 1, 1, lambda at, i, j: f"SQRT(SUMSQ({at.column(raw, fixed=True)}))"
        )
        block = self.add(name, label, size, 1, lambda at, i, j: f"{at.cell(raw, i)}/{length(at, 0, 0)}")
        self.wrong[block] = lambda at, i, j: f"{at.cell(raw, i)}/SUMSQ({at.column(raw, fixed=True)})"
        return block

    def regressed(self, name, label, size, make, on):
        top = self.shown("sums", f"raw {label}", size, 1, make)
        bottom = self.shown("lengths", "sum sq", 1, 1, lambda at, i, j: f"SUMSQ({at.column(on, fixed=True)})")
        block = self.add(name, label, size, 1, lambda at, i, j: f"{top(at, i, 0)}/{bottom(at, 0, 0)}")
        self.wrong[block] = lambda at, i, j: f"{top(at, i, 0)}/SQRT({bottom(at, 0, 0)})"
        return block

    def one_pass(self, suffix, E, F, u):
        n, p, m = self.n, self.p, self.m
        w = self.unit(f"w{suffix}", "weights", p, self.times(E, u, True))
        if self.convention == "abdi":
            t = self.unit(f"t{suffix}", "scores", n, self.times(E, w, False))
        else:
            t = self.add(f"t{suffix}", "scores", n, 1, self.times(E, w, False))
        if self.convention == "wold":
            c = self.regressed(f"c{suffix}", "Y weights", m, self.times(F, t, True), t)
            u = self.regressed(f"u{suffix}", "Y scores", n, self.times(F, c, False), c)
        else:
            c = self.unit(f"c{suffix}", "Y weights", m, self.times(F, t, True))
            u = self.add(f"u{suffix}", "Y scores", n, 1, self.times(F, c, False))
        return {"w": w, "t": t, "c": c, "u": u}

    def component(self, k, E, F):
        sign = "-" if self.m > 1 and self.rng.random() < 0.15 else ""
        u = self.add("", "start", self.n, 1, lambda at, i, j: sign + at.cell(F, i, self.start))
        self.pending = []
        before = None
        for turn in range(1, self.passes[k - 1] + 1):
            now = self.one_pass(f"_{k}_pass_{turn}" if self.m > 1 else f"_{k}", E, F, u)
            if before and self.shows["change"]:
                pair = now["t"], before["t"]
                self.add(
                    "",
                    "change",
                    1,
                    1,
                    lambda at, i, j, pair=pair: "SUMXMY2({},{})".format(*map(at.column, pair)),
                )
                self.pending = []
            u, before = now["u"], now
        t = now["t"]
        if self.convention == "abdi":
            now["b"] = self.add(f"b_{k}", "slope", 1, 1, self.times(t, u, True))
            now["p"] = self.add(f"p_{k}", "loadings", self.p, 1, self.times(E, t, True))
            return now
        if self.convention == "mixomics":
            now["b"] = self.regressed(f"b_{k}", "slope", 1, self.times(t, u, True), t)
        now["p"] = self.regressed(f"p_{k}", "loadings", self.p, self.times(E, t, True), t)
        return now

    def deflate(self, k, E, F, of):
        def less(table, loadings, slope=None, sign="-"):
            return lambda at, i, j: (
                f"{at.cell(table, i, j)}{sign}{at.cell(slope, fixed=True) + '*' if slope else ''}"
                f"{at.cell(of['t'], i, 0, 'across')}*{at.cell(loadings, j, 0, 'down')}"
            )

        new_E = self.add(f"E_{k}", "X residual", self.n, self.p, less(E, of["p"]))
        new_F = self.add(f"F_{k}", "Y residual", self.n, self.m, less(F, of["c"], of.get("b")))
        self.wrong[new_E] = less(E, of["w"])
        self.wrong[new_F] = less(F, of["c"], sign="-" if "b" in of else "+")
        return new_E, new_F

    def model(self, found, X, x, y):
        """Each rotation is w less its parts along the earlier ones, so no matrix is inverted."""
        rotations = [] if self.convention == "abdi" else [found[0]["w"]]
        for k, of in list(enumerate(found, 1))[len(rotations) :]:
            earlier = tuple(zip(found, rotations, strict=False))

            def rotation(at, i, j, w=of["w"], p=of["p"], earlier=earlier):
                terms = (f"{self.times(one['p'], w, True)(at, 0, 0)}*{at.cell(r, i)}" for one, r in earlier)
                divisor = f"/{self.times(p, w, True)(at, 0, 0)}" * (self.convention == "abdi")
                return f"({'-'.join([at.cell(w, i), *terms])}){divisor}"

            rotations.append(self.add(f"r_{k}", "w star", self.p, 1, rotation))

        def slopes(at, i, j, vectors=rotations):
            return "({})".format(
                "+".join(
                    f"{at.cell(r, i, 0, 'across')}*{at.cell(of['c'], j, 0, 'down')}"
                    + (f"*{at.cell(of['b'], fixed=True)}" if "b" in of else "")
                    for r, of in zip(vectors, found, strict=True)
                )
            )

        def units(at, i, j):
            return f"*{at.cell(y[1], 0, j, 'down')}/{at.cell(x[1], 0, i, 'across')}" if self.scaled else ""

        coef = self.add("coef", "B", self.p, self.m, lambda at, i, j: slopes(at, i, j) + units(at, i, j))
        self.wrong[coef] = lambda at, i, j: slopes(at, i, j, [of["w"] for of in found]) + units(at, i, j)

        def through(at, table, i, j):
            return "+".join(
                f"{at.cell(table, i, r, 'across')}*{at.cell(coef, r, j, 'down')}" for r in range(self.p)
            )

        constant = self.add(
            "intercept",
            "const",
            1,
            self.m,
            lambda at, i, j: f"{at.cell(y[0], 0, j)}-({through(at, x[0], 0, j)})",
        )
        self.wrong[constant] = lambda at, i, j: f"{at.cell(y[0], 0, j)}+({through(at, x[0], 0, j)})"
        self.add(
            "fitted",
            "y hat",
            self.n,
            self.m,
            lambda at, i, j: f"{at.cell(constant, 0, j, 'down')}+{through(at, X, i, j)}",
        )

    def contents(self, block, i, j, make=None, **slip):
        text = (make or block.make)(At(block, i, j, **slip), i, j)
        if not isinstance(text, str):
            return text
        return f"=ROUND({text},{self.decimals})" if self.decimals and block.name else f"={text}"


@dataclass
class Case:
    homework: Homework
    path: object
    quantities: list  # the blocks that a checker should find
    slip: str = ""
    slipped: Block | None = None  # the first quantity that shows it


def honest(seed, path):
    homework, blocks, labels = _begun(f"honest {seed}")
    calculate(blocks, labels, homework.contents, path)
    return Case(homework, path, _quantities(blocks))


def slipped(seed, path):
    """The kinds take turns. A slip is drawn again until it is large enough to count."""
    kind = SLIPS[seed % len(SLIPS)]
    for attempt in range(1000):
        homework, blocks, labels = _begun(f"slipped {seed} {attempt}")
        choices = [block for block in blocks[2:] if block.towards and _can_have(homework, block, kind)]
        if not choices:
            continue
        label = homework.rng.choice(sorted({block.label for block in choices}))  # or passes would have most
        block = homework.rng.choice([block for block in choices if block.label == label])
        right = calculate(blocks, labels, homework.contents, path)
        wrong = calculate(blocks, labels, _with_slip(homework, block, kind, right[block]), path)
        if _counts(homework, right[block.towards[0]], wrong[block.towards[0]]) and _is_sound(wrong):
            return Case(homework, path, _quantities(blocks), kind, block.towards[0])
    raise AssertionError("no slip is large enough")


def _begun(seed):
    homework = Homework(random.Random(seed))
    blocks = homework.work()
    return homework, blocks, lay_out(blocks, homework.rng)


def _quantities(blocks):
    return [block for block in blocks[2:] if block.name]


def _references(block):
    block.make(at := At(block, 0, 0), 0, 0)
    return at


def _can_have(homework, block, kind):
    return {
        "a missing $": _references(block).fixed and block.size > 1,
        "a range one cell short": _references(block).ranges
        and "c" not in block.towards[0].name[: homework.m == 1],
        "STDEVP in one place": block.name.startswith("sd") and homework.sd != "STDEVP",
        "typed over": block.name and block.size > 2,
        "wrong formula": block in homework.wrong,
    }[kind]


def _with_slip(homework, block, kind, values):
    rng, at = homework.rng, _references(block)
    place = rng.randrange(block.size)
    drifting, everywhere = rng.randrange(at.fixed or 1), rng.random() < 0.5
    typed = round(values[place] + rng.choice([-1, 1]) * rng.uniform(0.02, 0.5) * max(map(abs, values)), 3)

    def contents(other, i, j):
        here = other is block and block.indices[place] == (i, j)
        if other is block and kind == "a missing $":
            return homework.contents(block, i, j, drifting=drifting)
        if other is block and kind == "wrong formula":
            return homework.contents(block, i, j, homework.wrong[block])
        if kind == "a range one cell short" and (here or (other is block and everywhere)):
            return homework.contents(block, i, j, short=0)
        if here and kind == "STDEVP in one place":
            return homework.contents(block, i, j).replace(homework.sd, "STDEVP")
        return typed if here and kind == "typed over" else homework.contents(other, i, j)

    return contents


def _is_sound(values):
    """Nobody hands in a sheet that shows errors."""
    return all(isinstance(value, int | float) for block in values.values() for value in block)


def _counts(homework, right, wrong):
    if not _is_sound({0: wrong}):
        return False
    move = min(abs(np.subtract(wrong, sign * np.array(right))).max() for sign in (1, -1))
    return move >= max(LEAST_SLIP * max(map(abs, right)), LEAST_UNITS * 10.0 ** -(homework.decimals or 99))


def found(case, report):
    """How many of the quantities are at their own cells under their own names."""
    places = {region.name: set(region.spots) for region in report.places}
    return sum(places.get(block.name) == set(block.spots) for block in case.quantities)


def located(case, report):
    slip = report.first_failure
    return (
        bool(slip)
        and slip.name == case.slipped.name
        and any(
            region.name == slip.name and set(region.spots) == set(case.slipped.spots)
            for region in report.places
        )
    )


def named(case, report):
    return located(case, report) and report.first_failure.cause == case.slip
