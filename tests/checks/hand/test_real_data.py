"""Hand calculations with missing cells, Pareto scaling, preprocessing and OPLS.

The student here is written apart from the package, and rounds every number before going on.
"""

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import range_boundaries

import nipals
from tests.support import problem
from tests.workbook.worksheet.test_marking import cells_of

CASES = {
    "blanks, one response": ({"missing": "skip"}, 1),
    "blanks": ({"missing": "skip"}, 2),
    "pareto": ({"scale": "pareto"}, 2),
    "snv": ({"preprocess": ["log10", "snv"]}, 1),
    "opls": ({"method": "opls"}, 1),
    "all": ({"missing": "skip", "scale": "pareto", "preprocess": "snv"}, 1),
}
every_case = pytest.mark.parametrize("case", CASES)


def tables(case, seed):
    options, responses = CASES[case]
    X, Y = problem(seed, 8, 4, responses)
    X = np.round(abs(X / X.std(axis=0)) + 1, 1)
    Y = np.round(2 * (Y - Y.mean(axis=0)) / Y.std(axis=0) + 5, 1)
    if "missing" in options:
        X[1, 2] = X[5, 0] = Y[3, 0] = np.nan
    return X, Y


def student(case, seed, decimals=3, wold=False, whole_divisor=""):
    """`whole_divisor` names a vector in which the student forgets to skip the blanks."""
    (X, Y), options = tables(case, seed), CASES[case][0]

    def r(values):
        return np.round(values, decimals)

    def standardised(table, axis, power):
        deviations = table - r(np.nanmean(table, axis, keepdims=True))
        return r(deviations / r(r(np.nanstd(table, axis, ddof=1, keepdims=True)) ** power))

    def slopes(table, vector, letter):
        counted = ~np.isnan(table) | (letter == whole_divisor)
        squares = r(counted @ vector**2)
        return r(r(np.nansum(table * vector, 1)) / np.where(squares, squares, np.inf))

    def unit(vector):
        return r(vector / r(np.linalg.norm(vector)))

    steps, pareto = options.get("preprocess", ()), options.get("scale") == "pareto"
    X = r(np.log10(X)) if "log10" in steps else X
    X = standardised(X, 1, 1) if "snv" in steps else X
    E, F = standardised(X, 0, 0.5 if pareto else 1), standardised(Y, 0, 0 if pareto else 1)
    sheet = {"E_0": E, "F_0": F}
    for k in (1, 2):
        u = np.nan_to_num(F[:, 0])
        for _ in range(60 if F.shape[1] > 1 else 1):
            w = unit(slopes(E.T, u, "w") if "missing" in options else r(E.T @ u))
            if is_orthogonal := (case == "opls" and k == 1):
                p = r(E.T @ r(E @ w))
                w = unit(r(p - r(w @ p) * w))
            t = slopes(E, w, "t") if wold else unit(slopes(E, w, "t"))
            q = slopes(F.T, t, "c")
            c = q if wold else unit(q)
            u = slopes(F, c, "u")
        p = slopes(E.T, t, "p")
        b = 1.0 if wold else r(np.linalg.norm(q) if "missing" in options else t @ u)
        E = r(E - np.outer(t, p))
        sheet |= {f"w_{k}": w, f"t_{k}": t, f"p_{k}": p, f"E_{k}": E}
        if not is_orthogonal:
            F = r(F - b * np.outer(t, c))
            sheet |= {f"c_{k}": c, f"u_{k}": u, f"b_{k}": b, f"F_{k}": F}
    return sheet


def marked(case, seed, sheet):
    return nipals.check(*tables(case, seed), sheet, n_components=2, **CASES[case][0])


@every_case
@pytest.mark.parametrize("wold", [False, True])
def test_an_honest_sheet_passes_and_a_slip_is_found(case, wold):
    sheet = student(case, 0, wold=wold)
    report = marked(case, 0, sheet)
    assert (report.counts, report.convention) == ({"passed": len(sheet)}, "wold" if wold else "abdi")
    for name in ("E_0", "w_1", "t_1", "p_1", "w_2", "E_2"):
        spoilt = sheet[name].copy()
        spoilt.flat[0] += 0.15
        slip = marked(case, 0, sheet | {name: spoilt}).first_failure
        assert slip.name == name
        assert slip.arithmetic


@every_case
def test_the_model_alone(case):
    model = nipals.fit(*tables(case, 0), 2, **CASES[case][0])
    sheet = {name: np.round(getattr(model, name), 4) for name in ("coef", "intercept", "fitted")}
    assert marked(case, 0, sheet).counts == {"passed": 3}
    assert marked(case, 0, sheet | {"coef": np.round(1.2 * model.coef, 4)}).first_failure.name == "coef"


@every_case
def test_a_worksheet_carries_its_options(case, tmp_path):
    trace, sheet = nipals.trace(*tables(case, 0), 2, **CASES[case][0]), student(case, 0)
    book = openpyxl.load_workbook(nipals.write_worksheet(trace, tmp_path / "blank.xlsx"))
    sheet["p_2"][0] += 0.15
    for name, values in sheet.items():
        ((title, cells),) = book.defined_names[name].destinations
        left, top, right, _ = range_boundaries(cells)
        for (i, j), value in np.ndenumerate(np.reshape(values, (-1, right - left + 1))):
            book[title].cell(top + i, left + j, None if np.isnan(value) else value)
    book.save(tmp_path / "filled.xlsx")
    report = nipals.check_worksheet(tmp_path / "filled.xlsx")
    assert report.counts == {"passed": len(sheet) - 1, "failed": 1}
    assert report.blank_cells == sum(len(cells_of(book, name)) for name in report.blank)
    assert (report.first_failure.name, report.settings, report.edited) == ("p_2", trace.model.settings, False)
    assert (
        nipals.check_worksheet(nipals.write_workbook(report, tmp_path / "marked.xlsx")).counts
        == report.counts
    )


@pytest.mark.parametrize("letter", "wtp")
def test_a_divisor_that_counts_the_blanks_is_named(letter):
    case = "blanks, one response"
    slip = marked(case, 0, student(case, 0, whole_divisor=letter)).first_failure
    assert (slip.name, slip.cause) == (f"{letter}_1", "the divisor sums over the missing cells too")


@pytest.mark.parametrize(
    ("case", "sheet", "options", "message"),
    [
        ("opls", {"w_1": [0.5] * 4}, {}, "needs the number of components"),
        ("blanks", {"sigma": [2.5, 1.5]}, {}, "cannot be checked with missing cells"),
        ("blanks", {"w_1": [0.5] * 4}, {"convention": "geladi"}, "'abdi' and 'wold'"),
        ("blanks", {"w_1": [0.5] * 4}, {"method": "simpls"}, "cannot skip missing cells"),
    ],
)
def test_refusals(case, sheet, options, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.check(*tables(case, 0), sheet, **CASES[case][0], **options)
