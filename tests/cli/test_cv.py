import numpy as np
import openpyxl
import pytest

import nipals
from tests.engines import Cells
from tests.support import assert_close, problem


def test_text_marks_the_choices(cli):
    lines = cli("cv", "--example", "cement").out.splitlines()
    cv = nipals.cross_validate(*nipals.load_example("cement"))
    choices = {"least error": cv.best, "one standard error": cv.one_sigma, "van der Voet": cv.van_der_voet}
    for name, chosen in choices.items():
        assert [int(line[0]) for line in lines if line[:1].isdigit() and name in line] == [chosen]


def test_fit_takes_the_one_standard_error_choice(cli):
    assert cli("fit", "--example", "cement", "-n", "1se", "--json").json["n_components"] == 1


def test_options_reach_the_result(cli):
    options = ("-n", 2, "--folds", 4, "--seed", 3, "--method", "pcr", "--scale", "none", "--json")
    record = cli("cv", "--example", "linnerud", *options).json
    cv = nipals.cross_validate(
        *nipals.load_example("linnerud"), 2, folds=4, seed=3, method="pcr", scale=False
    )
    for name in ("press", "rmsep", "rmsep_se", "q2", "best", "one_sigma", "folds", "predictions"):
        assert_close(record[name], getattr(cv, name))


def test_a_column_of_groups_is_no_predictor(cli, tmp_path):
    X, Y = problem(0, 12, 2, 1)
    groups = ["=1+1", "b", "c"] * 4
    rows = [
        ",".join([*map(repr, row), group]) for row, group in zip(np.c_[X, Y].tolist(), groups, strict=True)
    ]
    (tmp_path / "d.csv").write_text("\n".join(["a,b,y,batch", *rows]))
    book = tmp_path / "cv.xlsx"
    record = cli("cv", tmp_path / "d.csv", "--y", "y", "--folds", "batch", "--json", "-o", book).json
    assert (record["x_names"], record["folds"]) == (["a", "b"], groups)
    assert_close(record["press"], nipals.cross_validate(X, Y, folds=groups).press)
    assert Cells(book)["data_folds"][:, 0].tolist() == groups


def test_workbook_and_plot(cli, tmp_path):
    book, plot = tmp_path / "cv.xlsx", tmp_path / "cv.png"
    record = cli("cv", "--example", "linnerud", "--folds", "loo", "--json", "-o", book, "--plot", plot).json
    assert_close(Cells(book)["cv_press"], record["press"])
    assert_close(Cells(book)["held_out_2"][:, 1:].T, np.array(record["predictions"])[:, :, 1])
    assert len(openpyxl.load_workbook(book)["Charts"]._charts) == 4
    assert plot.stat().st_size > 10_000


def test_fit_cross_validates_by_default(cli):
    chosen = cli("fit", "--example", "cement", "--json").json["n_components"]
    assert chosen == cli("cv", "--example", "cement", "--json").json["best"]


@pytest.mark.parametrize(("folds", "message"), [(10, "10 folds need"), (-3, "2 or more"), ("Batch", "Batch")])
def test_impossible_folds(cli, folds, message):
    outcome = cli("cv", "--example", "wine", "--folds", folds)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err.splitlines()[-1]
