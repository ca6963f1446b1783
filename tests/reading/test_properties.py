"""Random tables come back exactly, and mangled files only ever raise InputError."""

import csv
import io
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest

import nipals
from nipals import InputError, read_table
from tests.support import ROOT


def random_table(seed):
    """Rows of cells, the numbers in them, and the random source for further choices."""
    rng, pick = np.random.default_rng(seed), random.Random(seed)
    n, p = pick.choice([3, 5, 9, 40, 150]), pick.randint(2, 9)
    values = rng.normal(size=(n, p)) * 10.0 ** rng.integers(-8, 9, p)
    header = [f"{pick.choice(['v', 'é ', 'a, b; '])}{j}" for j in range(p - 1)] + ["y"]
    rows = [header, *values.tolist()]
    if pick.random() < 0.4:
        rows.insert(pick.randint(2, n), header)
    if corner := pick.choice([None, [""], ["Wine"]]):
        stem = pick.choice(["s", "Lot ", 'a "b", c; '])
        rows = [(corner if row is header else [f"{stem}{i}"]) + row for i, row in enumerate(rows)]
    if corner and pick.random() < 0.4:
        rows.append(["Total", *values.sum(axis=0).tolist()])
    if pick.random() < 0.4:
        rows.insert(pick.randint(1, n), [])
    if pick.random() < 0.4:
        rows[:0] = [["Results of run 7"], []]
    return rows, values, pick


def as_text(rows, pick):
    delimiter, mark, file = pick.choice(",;\t |"), pick.choice(".,"), io.StringIO()
    quoting, end = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), pick.choice(["\n", "\r\n", "\r"])
    margin = [""] * pick.randint(0, 2) * (delimiter != " ")
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=end)
    for row in rows:
        cells = [repr(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        writer.writerow(margin + cells[delimiter == " " and cells[:1] == [""] :] + margin)
    return pick.choice(["", "\ufeff"]) + file.getvalue()


def test_text_round_trip(text):
    for seed in range(200):
        rows, values, pick = random_table(seed)
        assert np.hstack([*read_table(text(as_text(rows, pick)), "Y")]).tolist() == values.tolist(), seed


def test_xlsx_round_trip(book):
    for seed in range(25):
        rows, values, pick = random_table(seed)
        if pick.random() < 0.5:
            rows = [[str(cell) for cell in row] for row in rows]
        data = read_table(book(S={pick.choice(["A1", "C5", "AB70"]): rows}), "y")
        np.testing.assert_allclose(np.hstack([*data]), values, rtol=1e-15)  # openpyxl writes 16 digits


def test_a_typo_anywhere_is_named(text):
    for seed in range(80):
        rows, _, pick = random_table(seed)
        samples = [row for row in rows if row and isinstance(row[-1], float) and row[0] != "Total"]
        row = pick.choice(samples)
        row[pick.choice([j for j, cell in enumerate(row) if isinstance(cell, float)])] = "5O"
        with pytest.raises(InputError, match=r"is '5O', not a number|summary_rows="):
            read_table(text(as_text(rows, pick)), "y")


def mangled(content, pick):
    content = bytearray(content)
    for _ in range(pick.randint(1, 6)):
        i, length = pick.randrange(len(content) + 1), pick.choice([0, 1, 1, 5, 40, 400])
        pieces = [
            b"",
            b",",
            b";",
            b'"',
            b"\n",
            b" ",
            b"\0",
            b"-",
            b"NA",
            b"9e307",
            b"Total",
            pick.randbytes(1),
        ]
        content[i : i + length] = pick.choice([*pieces, content[i // 2 : i]])
    return bytes(content)


CHOICES = [
    {"y": "Meat"},
    {"y": "2", "missing": "drop"},
    {"y": "F2:H7", "x": "B2:E7"},
    {"y": "F1:H9", "summary_rows": "drop"},
    {"y": "3", "header": "none", "id": 1, "labels": "2"},
    {"y": "3", "header": 2, "categories": "2", "delimiter": "space"},
    {},
]


def read_or_refuse(path, **options):
    with suppress(InputError):
        X, Y = data = read_table(path, **options)
        assert len(X) == len(Y) > 0
        assert np.isfinite(np.hstack([X, Y])).all()
        data.read_new_rows(path)


def test_mangled_text(tmp_path):
    originals = [path.read_bytes() for path in sorted((ROOT / "tests/user-files").glob("*.*"))]
    pick, path = random.Random(0), tmp_path / "mangled.csv"
    for _ in range(600):
        path.write_bytes(mangled(pick.choice(originals), pick))
        second = {"y_file": path} if pick.random() < 0.1 else {}
        read_or_refuse(path, **pick.choice(CHOICES), **second)


def test_mangled_workbooks(book, tmp_path):
    X, Y = nipals.load_example("wine")
    nipals.write_workbook(nipals.fit(X, Y, 1), tmp_path / "ours.xlsx", "values")
    theirs = book(S={"B1": [X.column_names + Y.column_names, *np.hstack([X, Y]).tolist()]})
    pick, path = random.Random(0), tmp_path / "mangled.xlsx"
    for _ in range(60):
        original = pick.choice([theirs, tmp_path / "ours.xlsx"])
        with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as target:
            victim = pick.choice(source.namelist())
            for name in source.namelist():
                target.writestr(
                    name, mangled(source.read(name), pick) if name == victim else source.read(name)
                )
        if pick.random() < 0.3:
            path.write_bytes(mangled(original.read_bytes(), pick))
        read_or_refuse(path, **pick.choice(CHOICES))
