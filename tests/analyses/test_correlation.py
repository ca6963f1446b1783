import dataclasses
import json
import pickle

import mpmath as mp
import numpy as np
import pytest

import nipals
from nipals.reading.examples import example_path
from tests import questionnaires
from tests.support import HARD_CASES, assert_close, hard_case, problem

SHAPES = [(20, 6, 3), (20, 3, 6), (12, 40, 4), (8, 30, 25), (15, 4, 1), (2, 3, 3)]


def solve(X, Y, **options):
    return nipals.correlate(X, Y, permutations=0, bootstraps=0, **options)


def test_the_bundled_example_is_what_its_generator_writes():
    assert example_path("questionnaires").read_text("utf-8") == questionnaires.simulate()


def test_five_wines_have_the_singular_values_of_a_50_digit_svd():
    X, Y = nipals.load_example("wine")
    with mp.workdps(50):
        E, F = (mp.matrix(table.tolist()) for table in (X, Y))
        for table in (E, F):
            for j in range(table.cols):
                column = table[:, j] - mp.fsum(table[:, j]) / 5
                table[:, j] = column / mp.norm(column)
        expected = np.array(list(mp.svd_r(E.T * F, compute_uv=False)), dtype=float)
    assert_close(solve(X, Y).singular_values, expected, 1e-14)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_agrees_with_scikit_learn(shape, scale):
    cross_decomposition = pytest.importorskip("sklearn.cross_decomposition")
    X, Y = problem(1, *shape)
    result = solve(X, Y, scale=scale)
    assert result.rank == min(shape[0] - 1, *shape[1:])
    peer = cross_decomposition.PLSSVD(result.rank, scale=scale).fit(X, Y)
    signs = np.sign((peer.y_weights_ * result.y_saliences).sum(axis=0))
    assert_close(result.x_saliences, peer.x_weights_ * signs)
    assert_close(result.y_saliences, peer.y_weights_ * signs)
    for ours, theirs in zip((result.x_latent, result.y_latent), peer.transform(X, Y), strict=True):
        assert_close(ours, theirs * signs / np.sqrt(len(X) - 1))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_definitions(shape, scale):
    X, Y = problem(2, *shape)
    p = X.shape[1]
    result = solve(X, Y, scale=scale)
    R = (np.corrcoef if scale else np.cov)(X.T, Y.T)[:p, p:]
    sigma = np.linalg.svd(R, compute_uv=False)[: result.rank]
    assert_close(result.R, R)
    assert_close(result.x_latent.T @ result.y_latent, np.diag(sigma))
    assert_close(result.singular_values, sigma)
    assert_close(result.explained, sigma**2 / (R**2).sum())
    assert_close([result.inertia, result.kaiser], [(R**2).sum(), np.mean(sigma**2)])
    assert_close(result.x_contributions.mean(axis=0), [result.x_threshold] * result.rank)
    assert_close(result.y_contributions.mean(axis=0), [result.y_threshold] * result.rank)
    assert (result.y_saliences[0] > 0).all()
    assert result.verify().ok


def test_the_first_pair_is_that_of_nipals_and_the_second_is_not():
    X, Y = nipals.load_example("wine")
    result, trace = solve(X, Y), nipals.trace(X, Y, 2)
    assert_close(result.x_saliences[:, 0], trace["w_1"])
    assert_close(result.y_saliences[:, 0], trace["c_1"])
    assert abs(result.x_saliences[:, 1] @ trace["w_2"]) < 0.999
    statuses = {finding.name: finding.status for finding in result.verify().findings}
    assert [statuses[name] for name in ("w_1", "c_1", "w_2")] == ["passed"] * 3


def test_later_pairs_coincide_when_x_is_orthogonal_and_the_report_says_so():
    X, Y = problem(3)
    report = solve(np.linalg.qr(X - X.mean(axis=0))[0], Y).verify()
    later = next(finding for finding in report.findings if finding.name == "w_2")
    assert (report.ok, later.status) == (True, "skipped")
    assert "coincide" in later.message


def test_the_cross_checks_fail_on_a_spoiled_result():
    result = solve(*problem(4))
    nudged = 1 + 1e-9
    for changes, check in (
        ({"x_latent": result.x_latent * nudged}, "diagonal"),
        ({"y_latent": result.y_latent + 1e-9 * result.y_latent[:, ::-1] * [1, 0, 0]}, "orthogonal"),
        ({"x": dataclasses.replace(result.x, saliences=result.x_saliences * nudged)}, "U′U"),
        ({"y": dataclasses.replace(result.y, saliences=result.y_saliences[:, ::-1])}, "c_1"),
        ({"spectrum": dataclasses.replace(result.spectrum, sigma=result.spectrum.sigma * nudged)}, "add up"),
    ):
        findings = dataclasses.replace(result, **changes).verify().findings
        assert any(finding.status == "failed" and check in finding.check for finding in findings)


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("scale", [True, "x", False])
@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases_verify_and_hold_no_nan(name, scale):
    result = nipals.correlate(*hard_case(name), scale=scale, permutations=20, bootstraps=20)
    assert result.verify().ok
    for values in (
        result.p_values,
        result.x_bootstrap_ratios,
        result.y_bootstrap_ratios,
        *result.x_intervals,
    ):
        assert np.isfinite(values).all()
    assert "PLS correlation" in str(result)
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e150, 0), (1e-150, 0), (1, 1e9)])
def test_units_and_offsets_change_nothing(factor, offset, scale):
    X, Y = nipals.load_example("questionnaires")
    options = {"scale": scale, "permutations": 100, "bootstraps": 50}
    plain = nipals.correlate(X, Y, **options)
    moved = nipals.correlate(X * factor + offset, Y * factor + offset, **options)
    for name in ("x_saliences", "y_saliences", "explained", "p_values", "x_bootstrap_ratios", "y_intervals"):
        assert_close(getattr(moved, name), getattr(plain, name))
    assert_close(moved.singular_values, plain.singular_values * (1 if scale else factor**2))
    assert moved.verify().ok


def test_covariances_that_have_no_float_are_refused():
    X, Y = problem(5)
    for factor in (1e200, 1e-200):
        with pytest.raises(nipals.InputError, match="change the units"):
            solve(X * factor, Y * factor, scale=False)
        assert_close(solve(X * factor, Y * factor).singular_values, solve(X, Y).singular_values)


def test_a_constant_column_is_named_and_changes_nothing_else():
    X, Y = problem(6)
    tenths = np.where(np.arange(20) % 2, 0.3, 0.1 + 0.2)
    plain = nipals.correlate(X, Y, permutations=50, bootstraps=50)
    result = nipals.correlate(np.c_[X, tenths], np.c_[tenths, Y], permutations=50, bootstraps=50)
    assert result.constant_columns == ("x7", "y1")
    assert "Constant, so given salience 0: x7, y1." in result.notes
    assert not np.r_[
        result.x_saliences[-1], result.x_bootstrap_ratios[-1], result.y_bootstrap_ratios[0]
    ].any()
    assert_close(result.y_bootstrap_ratios[1:], plain.y_bootstrap_ratios)
    assert_close(result.p_values, plain.p_values)


def test_only_dimensions_above_rounding_error_are_kept():
    X, Y = problem(7)
    Y = np.c_[Y, Y[:, 0] - Y[:, 1]] + 1e6
    assert solve(X, Y).rank == 3
    with pytest.warns(nipals.NipalsWarning, match="Found 3 dimensions: what is left of R is zero"):
        solve(X, Y, n_components=4)


def test_unrelated_by_design_means_no_dimension_and_p_of_one():
    with pytest.warns(nipals.NipalsWarning, match="R is zero"):
        result = nipals.correlate(*hard_case("zero_covariance"), groups=list("aabbccdd"))
    assert (result.n_components, result.omnibus_p_value) == (0, 1.0)


def test_tied_singular_values_are_reported():
    with pytest.warns(nipals.NipalsWarning, match="not unique"):
        assert solve(*hard_case("exact_tie")).not_unique == (1, 2)
    assert solve(*hard_case("near_tie_2pct")).not_unique == ()


def test_keeping_fewer_dimensions_changes_none_of_their_numbers():
    X, Y = problem(8, 25, 7, 5)
    whole, part = (nipals.correlate(X, Y, permutations=99, bootstraps=60, n_components=k) for k in (None, 2))
    for name in ("singular_values", "explained", "p_values", "x_bootstrap_ratios", "y_bootstrap_ratios"):
        assert_close(getattr(part, name), getattr(whole, name)[..., :2])
    assert (part.kaiser, part.omnibus_p_value) == (whole.kaiser, whole.omnibus_p_value)
    assert part.verify().ok


def test_the_result_is_frozen_picklable_and_apart_from_the_callers_arrays():
    X, Y = problem(9)
    before = X.copy()
    result = nipals.correlate(X, Y, permutations=9, bootstraps=9, groups=["a", "b"] * 10)
    assert np.array_equal(X, before)
    X[:] = 0
    assert result.verify().ok
    for copy in (result, pickle.loads(pickle.dumps(result))):
        assert copy.to_dict() == result.to_dict()
        arrays = (copy.R, copy.x_saliences, copy.p_values, *copy.y_intervals, *copy.groups.x_intervals)
        assert not any(array.flags.writeable for array in arrays)
    assert repr(result) == "<Correlation: 3 dimensions, 20 rows, 6 variables in X and 3 in Y>"


def test_dropped_rows_take_their_group_labels_with_them():
    X, Y = problem(10)
    X[0, 0] = np.nan
    labels = ["gone"] + ["a"] * 9 + ["b"] * 10
    result = solve(X, Y, groups=labels, missing="drop")
    assert result.groups.names == ("a", "b")
    assert_close(result.groups.x_means[0], solve(X[1:], Y[1:]).x_latent[:9].mean(axis=0))
    with pytest.raises(nipals.InputError, match=r"X\[0, 0\]"):
        solve(X, Y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"permutations": -1}, "permutations must be a whole number"),
        ({"permutations": 10**7}, "the limit is 1,000,000"),
        ({"bootstraps": 1}, "0, or 2 or more"),
        ({"bootstraps": 10**6}, "the limit is 100,000"),
        ({"seed": None}, "seed must be a whole number"),
        ({"scale": "y"}, "scale must be"),
        ({"n_components": 0}, "1 or more"),
        ({"groups": ["a", "b"]}, "one label for each of 20 rows"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.correlate(*problem(11), **options)
