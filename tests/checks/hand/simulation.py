"""Simulated exercises and sheets, and what the checker makes of them."""

import random
from dataclasses import dataclass, replace

import nipals
from tests.checks.hand.students import FORMULAS, HABITS, PEN, STYLES, Student, flat, mapped

# A slip counts if the first written quantity that it changes moves by both of these.
LEAST_UNITS, LEAST_SHARE = 10, 0.05


@dataclass
class Case:
    X: list
    Y: list
    student: Student
    answers: dict
    partial: bool
    first: str = ""  # the first written quantity that the slip changes

    def check(self):
        return nipals.check(self.X, self.Y, self.answers)


def exercise(rng):
    """Small whole numbers, with related columns."""
    n, p, m = rng.randint(5, 10), rng.randint(3, 5), rng.choice((1, 1, 2, 3))
    hidden = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(n)]

    def table(width):
        made = []
        for _ in range(width):
            mix, mean, spread = [rng.gauss(0, 1) for _ in range(3)], rng.uniform(5, 20), rng.uniform(1, 3)
            signal = (sum(a * b for a, b in zip(mix, row, strict=True)) for row in hidden)
            made.append([round(mean + spread * (x + rng.gauss(0, 0.7))) for x in signal])
        return [list(row) for row in zip(*made, strict=True)]

    return table(p), table(m)


def student(rng, m):
    return Student(
        style=rng.choice(("abdi", *STYLES[: 6 if m == 1 else 4])),
        habit=rng.choice(HABITS),
        decimals=rng.randint(2, 4),
        scale=rng.choice((True, True, True, "x", False)),
        ddof=rng.choice((1, 1, 0)),
        components=rng.choice((1, 2, 2, 3)),
        signs=tuple(rng.choice((1, -1)) for _ in range(3)),
        start=rng.randrange(m),
    )


def with_slip(rng, honest, names, m):
    """The same student with one slip, or None where that slip would be another legitimate convention."""
    slip = rng.choice((*PEN, *FORMULAS))
    if slip in PEN:
        target = rng.choice(names)
        if slip == "lost sign" and target[:2] == "c_" and m == 1:  # that is the other sign of c
            return None
        return replace(honest, slip=slip, target=target, spot=rng.random(), copied=rng.random() < 0.3)
    target = rng.choice(("t", "coef")) if slip == "T = XW" else ""
    if slip in ("not normalised", "missing square root"):
        target = rng.choice("wtc")
        if honest.style != "abdi" or (slip == "not normalised" and target == "w" and m == 1):  # ESL's φ
            return None
        if (slip, target) == ("not normalised", "t") and not {"t_1", "p_1"} <= set(names):  # Wold's t
            return None
    return replace(honest, slip=slip, target=target)


def case(seed, slipped):
    """One sheet. Half are complete; the others give a few quantities, some with blank cells."""
    rng = random.Random(f"{seed} {slipped}")
    while True:
        try:
            if made := _draw(rng, slipped):
                return made
        except ZeroDivisionError, OverflowError:  # the student could not finish
            continue


def _draw(rng, slipped):
    X, Y = exercise(rng)
    honest = student(rng, len(Y[0]))
    sheet = honest.work(X, Y)
    partial = rng.random() < 0.5
    chosen = rng.sample(list(sheet), rng.randint(1, 5)) if partial else sheet
    names = [name for name in sheet if name in chosen]
    gaps = {name: rng.random() for name in names if partial and rng.random() < 0.2}

    def written(sheet):
        return {name: _blanked(sheet[name], gaps.get(name)) for name in names}

    if not slipped:
        return Case(X, Y, honest, written(sheet), partial)
    careless = with_slip(rng, honest, names, len(Y[0]))
    if careless is None:
        return None
    right, wrong = written(sheet), written(careless.work(X, Y))
    for name in names:
        pairs = [pair for pair in zip(flat(right[name]), flat(wrong[name]), strict=True) if None not in pair]
        if change := max(abs(a - b) for a, b in pairs):
            least = max(LEAST_UNITS * 10**-honest.decimals, LEAST_SHARE * max(map(abs, flat(sheet[name]))))
            return Case(X, Y, careless, wrong, partial, name) if change >= least else None
    return None


def _blanked(value, seed):
    """About a third of the cells left blank, but never the first two."""
    if seed is None:
        return value
    rng, places = random.Random(seed), iter(range(10**6))
    return mapped(lambda x: None if next(places) > 1 and rng.random() < 1 / 3 else x, value)


def located(case, report):
    return report.first_failure is not None and report.first_failure.name == case.first


def named(case, report):
    words = FORMULAS.get(case.student.slip, case.student.slip)
    return located(case, report) and words in report.first_failure.cause
