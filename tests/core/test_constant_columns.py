"""Columns that are constant but for rounding, and columns whose rounding error dwarfs the others'."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nipals
from tests.oracle import reference
from tests.support import ROOT, ROUTES, assert_close, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")

X, Y = problem(0, 40, 4, 2)
START = np.random.default_rng(1).uniform(0, 1, 40)
STEPS = np.random.default_rng(2).integers(0, 4, 40)
WIDTH = (100 * START + 0.1) - 100 * START
SINGLE_WIDTH = (np.float32(START) + np.float32(0.1)) - np.float32(START)


@pytest.mark.parametrize("route", ROUTES)
def test_end_minus_start(route):
    table = pd.read_csv(ROOT / "tests/hard-cases/near_constant.csv")
    model = route(table.drop(columns="y"), table["y"], 4)
    assert model.constant_columns == ("width",)
    assert_close(model.coef[:4, 0], np.linalg.lstsq(table[list("abcd")].assign(one=1), table["y"])[0][:4])


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("column", [WIDTH, 1e20 * WIDTH, -1e-20 * WIDTH])
def test_every_analysis_names_it_and_is_as_without_it(column, scale):
    wider = np.c_[X, column]
    for analyse, field in [
        (nipals.fit, "fitted"),
        (nipals.cross_validate, "predictions"),
        (lambda *data, scale: nipals.compare(*data, scale=scale, folds=2), "predictions"),
        (lambda *data, scale: nipals.correlate(*data, scale=scale, bootstraps=20), "y_bootstrap_ratios"),
    ]:
        result = analyse(wider, Y, scale=scale)
        assert result.notes[-1].endswith("0: x5.")
        assert_close(getattr(result, field), getattr(analyse(X, Y, scale=scale), field), 1e-8)


@pytest.mark.parametrize("width", [WIDTH, SINGLE_WIDTH])
def test_a_column_that_is_constant_in_one_fold(width):
    wider = np.c_[X, width].astype(width.dtype)
    wider[0, 4] = 0.2
    held_out = nipals.cross_validate(wider, Y, 3, folds="loo").predictions[3, 0]
    assert_close(held_out, nipals.fit(wider[1:, :4], Y[1:], 3).predict(wider[:1, :4])[0])


def test_single_precision_is_judged_column_by_column():
    columns = {"a": X[:, 0], "width": SINGLE_WIDTH, "double": np.float64(SINGLE_WIDTH)}
    columns["offset"] = np.float32(1e4 + X[:, 1])
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        assert nipals.fit(frame, Y, 2).constant_columns == ("width",)
    assert nipals.fit(np.float32(np.c_[X, SINGLE_WIDTH]), Y, 2).constant_columns == ("x5",)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("method", ["pls", "pcr", "islr"])
@pytest.mark.parametrize(
    ("offset", "step"), [(1e9, 0.125), (2.0**36, 0.125), (1e15, 1), (9e15, 1), (2.0**70, 2.0**33)]
)
def test_an_offset_in_one_column_changes_nothing(route, scale, method, offset, step):
    moved, plain = (np.c_[X, start + step * STEPS] for start in (offset, 0))
    model = route(moved, Y[:, 0], 5, scale=scale, method=method)
    assert model.n_components == 5
    assert_close(model.fitted, route(plain, Y[:, 0], 5, scale=scale, method=method).fitted)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("offset", "step"), [(2.0**36, 0.125), (9e15, 1), (2.0**70, 2.0**33)])
def test_nor_does_it_in_the_other_analyses(scale, offset, step):
    def results(start):
        wider = np.c_[X, start + step * STEPS]
        yield nipals.cross_validate(wider, Y, 5, scale=scale).predictions
        yield nipals.compare(wider, Y, scale=scale, folds=2).predictions[0]
        yield nipals.correlate(wider, Y, scale=scale, permutations=0, bootstraps=0).singular_values

    for moved, plain in zip(results(offset), results(0), strict=True):
        assert_close(moved, plain, 1e-8)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("size", [1e6, 1e9, 1e12, 1e15, 1e18])
def test_a_huge_column_left_unscaled_leaves_the_others_their_components(route, method, size):
    wider = np.c_[X, size * (1 + START)]
    model = route(wider, Y, 5, scale=False, method=method)
    design = np.c_[np.ones(40), X, START]
    assert_close(model.predict(wider), design @ np.linalg.lstsq(design, Y)[0], 1e-8)
    if method == "pls":
        assert_close(
            route(wider, Y, 3, scale=False).fitted, reference(wider, Y, 3, scale=False)["fitted"], 1e-8
        )


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("method", ["pls", "pcr", "islr"])
@pytest.mark.parametrize("offset", [1e6, 1e9, 1e11])
def test_the_rounding_of_a_shifted_copy_is_no_component(route, scale, method, offset):
    wider = np.c_[X, X[:, 0] + offset]
    assert route(wider, Y[:, 0], 5, scale=scale, method=method).n_components == 4
    assert (
        nipals.correlate(wider, problem(1, 40, 4, 6)[1], scale=scale, permutations=0, bootstraps=0).rank == 4
    )


@pytest.mark.parametrize("scale", [True, "x", False])
def test_standardised_coefficients_are_in_standard_deviations_under_every_scaling(scale):
    ratio = X.std(axis=0)[:, None] / Y.std(axis=0)
    model, rivals = nipals.fit(X, Y, 2, scale=scale), nipals.compare(X, Y, scale=scale, folds=2)
    assert_close(model.standardized_coef, model.coef * ratio)
    assert_close(rivals.standardized_coef, rivals.coef * ratio)
    assert_close(nipals.cross_validate(X, Y, 2, scale=scale).coefficient_path[2], model.coef * ratio)
