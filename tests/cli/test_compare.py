import openpyxl

import nipals
from tests.engines import Cells
from tests.support import assert_close


def test_options_reach_the_result(cli, tmp_path):
    book = tmp_path / "compare.xlsx"
    record = cli(
        "compare", "--example", "cement", "--folds", 3, "--seed", 2, "--scale", "x", "--json", "-o", book
    ).json
    result = nipals.compare(*nipals.load_example("cement"), folds=3, seed=2, scale="x")
    assert record["methods"] == ["ols", "subset", "ridge", "lasso", "pcr", "pls"]
    for name in ("rmsep", "rmsep_se", "coef", "p_values"):
        assert_close(record[name], getattr(result, name))
    assert_close(record["chosen"][1:], result.chosen[1:])
    assert_close(Cells(book)["coef_1"][1:].T, result.coef[:, :, 0])
    assert len(openpyxl.load_workbook(book)["Charts"]._charts) == 2


def test_too_few_rows_for_ols(cli, tmp_path):
    outcome = cli("compare", "--example", "wine", "-o", tmp_path / "c.xlsx")
    assert outcome.status == 0
    assert "not determined (p ≥ n)" in outcome.out
    assert "cannot be told apart" in outcome.out
