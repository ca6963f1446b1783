import pickle
from dataclasses import replace

import numpy as np
import pytest

import nipals
from nipals.checks.hand.names import in_order
from nipals.core.conventions import CONVENTIONS
from nipals.core.methods import PLS
from tests.checks.hand import simulation
from tests.checks.hand.students import HABITS, STYLES, Student
from tests.support import hard_case, problem

X, Y = nipals.load_example("wine")
TRACE = nipals.trace(X, Y, 2)
# Abdi (2003), Partial least squares (PLS) regression: the first two components of the wine example.
ABDI = {
    "w_1": [-0.5137, 0.2010, 0.5705, 0.6085],
    "t_1": [0.4538, 0.5399, 0, -0.4304, -0.5633],
    "b_1": 2.7568,
    "w_2": [-0.3379, -0.9400, -0.0188, 0.0429],
    "t_2": [-0.4662, 0.4940, 0, -0.5327, 0.5049],
    "b_2": 1.6272,
}


def exact(trace, decimals):
    return {
        str(name): np.round(trace[str(name)], decimals)
        for name in in_order(trace.model.method, len(trace.steps))
    }


def worked(y=Y, **traits):
    return Student(**traits).work(X.tolist(), y.tolist())


def statuses(report):
    return {finding.name: finding.status for finding in report.findings}


def test_published_figures_pass():
    report = nipals.check(X, Y, ABDI)
    assert statuses(report) == dict.fromkeys(ABDI, "passed")
    assert (report.ok, report.convention, report.precision) == (True, "abdi", "4 decimals")


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("style", STYLES)
def test_honest_work_passes_in_each_convention(style, habit):
    y = Y[:, :1] if style in ("esl", "islr") else Y
    for decimals in (2, 4):
        report = nipals.check(X, y, worked(y, style=style, habit=habit, decimals=decimals, signs=(-1, 1)))
        assert set(statuses(report).values()) == {"passed"}
    assert report.convention == style


@pytest.mark.parametrize(("scale", "ddof"), [(True, 0), ("x", 1), ("x", 0), (False, 1)])
@pytest.mark.parametrize("names", [None, ("t_2", "u_2")])
def test_the_scaling_is_recognised(scale, ddof, names):
    sheet = worked(style="wold", scale=scale, ddof=ddof)
    report = nipals.check(X, Y, {name: sheet[name] for name in names or sheet})
    assert (report.ok, report.settings.scale, report.settings.ddof) == (True, scale, ddof)
    assert report.settings.preprocessing in str(report)


def test_scikit_learn_passes_at_its_default_tolerance():
    decomposition = pytest.importorskip("sklearn.cross_decomposition")
    x, y = nipals.load_example("linnerud")
    pls = decomposition.PLSRegression(2).fit(x, y)
    fields = {"w": "x_weights_", "t": "x_scores_", "p": "x_loadings_", "c": "y_loadings_", "u": "y_scores_"}
    answers = {f"{a}_{k + 1}": getattr(pls, field)[:, k] for a, field in fields.items() for k in range(2)}
    report = nipals.check(x, y, answers | {"coef": pls.coef_.T, "fitted": pls.predict(x)})
    assert (report.ok, report.convention, report.n_components) == (True, "wold", 2)


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_conventions_equations_give_its_factors(name):
    convention = CONVENTIONS[name]
    method, y = (convention.recipe_of.name, Y[:, :1]) if convention.recipe_of else ("pls", Y)
    trace = nipals.trace(X, y, 2, method=method)
    theirs = trace.in_convention(name)
    matrices = {
        a: np.atleast_2d(theirs[a if a == "b" else a.upper()])
        for a in "wtcubp"
        if a != "b" or "b" in theirs.matrices
    }
    answers = {f"{a}_{k + 1}": matrix[:, k] for a, matrix in matrices.items() for k in range(2)}
    report = nipals.check(X, y, answers)
    assert (report.ok, report.convention) == (True, name)
    assert max(finding.error for finding in report.findings) < 1e-9


@pytest.mark.parametrize("decimals", [2, 4, 15])
def test_any_one_exact_quantity_passes_alone_and_fails_when_spoilt(decimals):
    for name, value in exact(TRACE, decimals).items():
        assert nipals.check(X, Y, {name: value}).ok, name
        spoilt = np.array(value, ndmin=1)
        spoilt.flat[0] += 0.4 * abs(spoilt).max()
        # An intercept multiplies each coefficient's rounding by a mean of about 10.
        status = "skipped" if (name, decimals) == ("intercept", 2) else "failed"
        assert statuses(nipals.check(X, Y, {name: spoilt})) == {name: status}


@pytest.mark.parametrize("decimals", [3, 4])
@pytest.mark.parametrize(
    ("slip", "name"), [("pinv", "coef"), ("pinv", "fitted"), ("one pass", "w_1"), ("b left out", "F_1")]
)
def test_a_wrong_formula_shows_in_one_quantity_alone(slip, name, decimals):
    answers = {name: worked(slip=slip, decimals=decimals, habit="spreadsheet")[name]}
    assert slip in nipals.check(X, Y, answers).first_failure.cause


@pytest.mark.parametrize(
    ("slip", "target", "first", "cause"),
    [
        ("no deflation", "", "E_1", "no deflation"),
        ("deflating with w", "", "E_1", "deflating with w"),
        ("b left out", "", "F_1", "b left out"),
        ("not normalised", "w", "w_1", "w not normalised"),
        ("not normalised", "t", "t_1", "t not normalised"),
        ("missing square root", "c", "c_1", "missing square root"),
        ("one pass", "", "w_1", "one pass"),
        ("undeflated X", "", "t_2", "undeflated X"),
        ("T = XW", "coef", "coef", "T = XW"),
        ("pinv", "", "coef", "pinv"),
        ("lost sign", "p_1", "p_1", "lost sign"),
        ("swapped digits", "w_2", "w_2", "swapped digits"),
        ("shifted decimal point", "b_1", "b_1", "shifted decimal point"),
    ],
)
def test_slips_are_located_and_named(slip, target, first, cause):
    report = nipals.check(X, Y, worked(slip=slip, target=target, spot=0.25))
    assert not report.ok
    assert report.first_failure.name == first
    assert cause in report.first_failure.cause
    assert cause in report.first_failure.message


def test_a_slip_in_a_step_that_is_not_written_is_named():
    sheet = worked(slip="deflating with w")
    report = nipals.check(X, Y, {name: sheet[name] for name in ("w_1", "t_1", "t_2", "p_2")})
    assert statuses(report) == {"w_1": "passed", "t_1": "passed", "t_2": "failed", "p_2": "carried"}
    assert "deflating with w" in report.first_failure.cause


@pytest.mark.parametrize("copied", [False, True])
def test_later_values_are_carried_only_if_they_used_the_slip(copied):
    found = statuses(nipals.check(X, Y, worked(slip="lost sign", target="t_1", spot=0.75, copied=copied)))
    assert [name for name, status in found.items() if status == "failed"] == ["t_1"]
    assert {found[name] for name in ("b_1", "p_1", "E_1", "coef")} == {"passed" if copied else "carried"}


def test_a_repeated_wrong_formula_is_named_each_time():
    report = nipals.check(X, Y, worked(style="mixomics", slip="b left out"))
    failed = {mark.name: mark.cause for mark in report.findings if mark.status == "failed"}
    assert failed == dict.fromkeys(["F_1", "F_2"], "b left out of the deflation")


def test_a_second_slip_is_a_new_failure():
    sheet = worked(slip="lost sign", target="t_1", spot=0.75)
    sheet["fitted"][2][1] += 1
    failed = [finding.cell for finding in nipals.check(X, Y, sheet).findings if finding.status == "failed"]
    assert failed[1:] == ["fitted[Wine 3, Meat]"]


def test_the_message_has_the_cell_the_values_and_the_persons_own_numbers():
    answers = {"t_1": [0.45, 0.54, 0, -0.43, -0.56], "u_1": [1.95, 0.94, -0.23, -0.92, -1.73], "b_1": 2.67}
    slip = nipals.check(X, Y, answers).first_failure
    assert (slip.cell, slip.found, slip.cause) == ("b_1", 2.67, "swapped digits")
    assert slip.expected == pytest.approx(np.dot(answers["t_1"], answers["u_1"]))
    assert "0.45×1.95 + 0.54×0.94 + 0×(-0.23) + (-0.43)×(-0.92) + (-0.56)×(-1.73) = 2.7495" in slip.message


@pytest.mark.parametrize("style", STYLES)
def test_the_arithmetic_shown_gives_the_expected_value(style):
    y = Y[:, :1] if style in ("esl", "islr") else Y
    student = Student(style=style, slip="miscalculated", copied=True, signs=(-1, -1), components=2)
    for name in [name for name in worked(y, style=style) if not name.endswith("_1")]:
        sheet = replace(student, target=name).work(X.tolist(), y.tolist())
        slip = nipals.check(X, y, sheet, convention=style).first_failure
        working = slip.arithmetic.split(" = ")[-2].translate(str.maketrans("×÷−", "*/-"))
        assert slip.name == name
        assert eval(working) == pytest.approx(slip.expected, rel=1e-3, abs=1e-3), slip.arithmetic


def test_signs_are_free_for_a_component_but_not_within_it():
    sheet = exact(TRACE, 4)

    def flipped(letters):
        return nipals.check(X, Y, sheet | {f"{a}_2": -sheet[f"{a}_2"] for a in letters})

    assert flipped("wtcup").ok
    assert flipped("cub").ok
    for letters in ("t", "c", "u", "b", "p"):
        assert flipped(letters).first_failure.name == f"{letters}_2"


@pytest.mark.parametrize("column", [0, 2])
def test_single_passes_from_any_column(column):
    E, F = TRACE["E_0"], TRACE["F_0"]
    u, answers = F[:, column], {}
    for turn in (1, 2, 3):
        w = E.T @ u / np.linalg.norm(E.T @ u)
        t = E @ w / np.linalg.norm(E @ w)
        u = F @ F.T @ t / np.linalg.norm(F.T @ t)
        answers |= {f"w_1_pass_{turn}": w.round(3), f"u_1_pass_{turn}": u.round(3)}
    assert nipals.check(X, Y, answers | {"w_1": ABDI["w_1"]}).counts == {"passed": 7}
    assert nipals.check(X, Y, {"w_1_pass_2": answers["w_1_pass_2"]}).ok
    answers["w_1_pass_2"][1] += 0.05
    assert nipals.check(X, Y, answers).first_failure.cell == "w_1_pass_2[Sugar]"


def test_a_start_of_ones_own_and_a_late_pass():
    start = np.array([1.0, 2, -1, 0, 3])
    w = TRACE["E_0"].T @ start
    answers = {"u_1_pass_0": start, "w_1_pass_1": (w / np.linalg.norm(w)).round(4)}
    assert nipals.check(X, Y, answers).ok
    assert nipals.check(X, Y, {"w_1_pass_100": ABDI["w_1"]}).ok
    assert not nipals.check(X, Y, {"u_1_pass_0": start}).ok


def test_blank_cells_and_other_spellings():
    report = nipals.check(X, Y, {"W1": [[-0.51], [None], [np.nan], [0.61]], "t_1": None, "q_1": [None] * 3})
    assert statuses(report) == {"w_1": "passed"}
    assert nipals.check(X, Y, {"w_1": np.float32([-0.51, 0.2, 0.57, 0.61])}).ok
    assert nipals.check(X, Y, {"t_1": [0.45, None, None, -0.34, None]}).first_failure.index == (3,)


def test_lost_trailing_zeros_do_not_loosen_the_check():
    report = nipals.check(X, Y, {"w_1": [-0.60, 0.00, 0.50, 0.63]})
    assert (report.precision, report.first_failure.cause) == ("2 decimals", "stopping after one pass")


def test_significant_figures():
    x, y = nipals.load_example("linnerud")
    short = np.vectorize(lambda value: float(f"{value:.3g}"))
    report = nipals.check(x, y, {name: short(v) for name, v in exact(nipals.trace(x, y, 2), 15).items()})
    assert (report.ok, report.precision) == (True, "3 significant figures")


def test_what_is_pinned_is_insisted_on():
    rough = {"w_1": [-0.51, 0.2, 0.57, 0.61]}
    assert not nipals.check(X, Y, rough, decimals=4).ok
    assert not nipals.check(X, Y, worked(style="wold"), convention="abdi").ok
    assert nipals.check(X, Y, worked(style="wold"), convention="sklearn").ok
    assert not nipals.check(X, Y, worked(ddof=0), ddof=1).ok
    assert not nipals.check(X, Y, worked(scale="x"), scale=True).ok
    assert not nipals.check(X, Y[:, :1], worked(Y[:, :1], style="islr"), method="pls").ok
    assert not nipals.check(X, Y, {"coef": worked()["coef"]}, n_components=3).ok


def test_the_trace_of_the_islr_recipe_passes_as_such():
    report = nipals.check(X, Y[:, 0], exact(nipals.trace(X, Y[:, 0], 2, method="islr"), 3))
    assert (report.ok, report.settings.method) == (True, "islr")


def test_tied_singular_values_cannot_be_told_but_a_direction_outside_them_can():
    x = np.array([[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)])
    for y in (x[:, :2], x[:, :2] + [0, 0.05] * x[:, :1] * x[:, 1:2]):
        report = nipals.check(x, y, {"w_1": [0.6, 0.8, 0]}, decimals=2)
        assert (statuses(report), report.ok) == ({"w_1": "skipped"}, False)
        assert "cannot tell" in report.findings[0].message
        assert "tied" in report.findings[0].message
        assert nipals.check(x, y, {"w_1": [0.6, 0, 0.8]}, decimals=2).first_failure


def test_a_lesser_singular_vector_fails():
    x, y = hard_case("wrong_start")
    trace = nipals.trace(x, y, 1)
    second = np.linalg.svd(trace["E_0"].T @ trace["F_0"])[0][:, 1]
    assert nipals.check(x, y, {"w_1": second.round(4)}, 4).first_failure.name == "w_1"


@pytest.mark.parametrize("name", ["big_offset", "constant_x_tenth", "duplicate_column", "huge_unscaled"])
def test_hard_data(name):
    x, y = hard_case(name)
    trace = nipals.trace(x, y, 2)
    sheet = {str(quantity): trace[str(quantity)] for quantity in in_order(PLS, 2)}
    assert nipals.check(x, y, sheet).ok
    assert nipals.check(x, y, sheet | {"t_2": sheet["t_2"][::-1]}).first_failure.name == "t_2"


@pytest.mark.parametrize("value", [0.0, 1e299, 1e-299])
def test_wild_answers_fail_without_a_traceback(value):
    report = nipals.check(X, Y, {name: np.full_like(cells, value) for name, cells in exact(TRACE, 2).items()})
    assert report.first_failure.name == "E_0"
    assert "FAILED" in str(report)


@pytest.mark.parametrize("answers", [{}, {"w_1": [None] * 4}])
def test_an_empty_sheet_does_not_pass(answers):
    report = nipals.check(X, Y, answers)
    assert not report.ok
    assert "NOTHING CHECKED" in str(report)


@pytest.mark.parametrize(
    ("answers", "options", "words"),
    [
        ({"v_1": [1]}, {}, "'v_1' is not a quantity"),
        ({"w_0": [1] * 4}, {}, "not a quantity"),
        ({"w_4": [1] * 4}, {}, "room for 3 components"),
        ({"w_1": [1, 2, 3]}, {}, "w_1 needs 4 numbers, not 3"),
        ({"E_0": np.ones((4, 5))}, {}, "needs 5 rows of 4, not 4 × 5"),
        ({"E_0": [[1, 2], [3]]}, {}, "differ in length"),
        ({"w_1": [1, True, 3, 4]}, {}, r"w_1\[Sugar\] is True"),
        ({"w_1": [1, "or", 2, 3, 4]}, {}, "not 5, and 'or' is not a number"),
        ({"W": np.ones((5, 2))}, {}, "W needs 4 rows and a column for each component"),
        ({"W": np.ones((4, 2)), "w_2": [1] * 4}, {}, "w_2 is given twice"),
        ({"B": np.ones((4, 3))}, {}, "coef, std_coef, or b"),
        ({"b_1": np.inf}, {}, "limit"),
        ({"b_1": 1, "B1": 1}, {}, "twice"),
        ([1], {}, "must be a dict"),
        (ABDI, {"decimals": 0}, "decimals"),
        (ABDI, {"method": "pca"}, "takes no Y"),
        ({"v_1": [1] * 4}, {"method": "canonical"}, "not a quantity of Canonical"),
        ({"coef": 1}, {"method": "canonical"}, "predicts nothing"),
        (ABDI, {"scale": "y"}, "scale must be"),
        (ABDI, {"convention": "mine"}, "no convention"),
        (ABDI, {"convention": "esl"}, "one response"),
    ],
)
def test_unusable_input(answers, options, words):
    with pytest.raises(nipals.InputError, match=words):
        nipals.check(X, Y, answers, **options)


def test_too_much_data_is_refused():
    with pytest.raises(nipals.InputError, match="up to 10,000 cells"):
        nipals.check(np.ones((200, 60)), np.ones(200), {})


def test_a_report_pickles_and_is_the_same_each_time():
    sheet = worked(slip="pinv")
    report = nipals.check(X, Y, sheet)
    assert pickle.loads(pickle.dumps(report)).to_dict() == nipals.check(X, Y, sheet).to_dict()
    assert report.to_dict()["first_failure"]["cell"].startswith("coef[")


def test_simulated_sheets():
    """A sample of what tests/benchmarks/hand.py measures, with room for the rates that it finds."""
    honest, slipped = ([simulation.case(seed, slip) for seed in range(30)] for slip in (False, True))
    assert sum(case.check().ok for case in honest) >= 29
    assert sum(simulation.located(case, case.check()) for case in slipped) >= 29


@pytest.mark.parametrize("components", [None, 2])
def test_pinv_coefficients_alone_fail_though_rounding_could_move_them_as_far(components):
    model = TRACE.model
    units = np.asarray(Y).std(axis=0) / np.asarray(X).std(axis=0)[:, None]
    wrong = np.linalg.pinv(model.P.T) * model.b @ model.C.T * units
    assert "pinv" in nipals.check(X, Y, {"coef": wrong.round(2)}, n_components=components).first_failure.cause
    assert nipals.check(X, Y, {"coef": model.coef.round(2)}, n_components=components).ok


@pytest.mark.parametrize(("units", "status"), [(3, "passed"), (8, "failed")])
def test_the_tolerance_is_what_rounding_can_do_and_no_more(units, status):
    """p = E′t sums five products. With the person's E and t to 4 decimals, rounding moves it by up to
    ½·(Σ|e| + Σ|t|) units, which is 2.9 for Price. Truncation doubles that, and the last place adds 1."""
    sheet = {name: exact(TRACE, 4)[name] for name in ("E_0", "t_1")}
    p = sheet["E_0"].T @ sheet["t_1"]
    p[0] += units * 1e-4 * np.sign(p[0])
    assert statuses(nipals.check(X, Y, sheet | {"p_1": p.round(4)}))["p_1"] == status


@pytest.mark.parametrize("responses", [1, 3])
def test_wolds_division_by_uu_may_be_rounded_before_w_is_normalised(responses):
    """Wold, Sjöström and Eriksson (2001) write w = E′u ÷ u′u, and then scale it to length 1."""
    alarms = 0
    for seed in range(12):
        x, y = (np.round(table) for table in problem(seed, 7, 4, responses))
        trace = nipals.trace(x, y, 1, scale="x")
        E, F, u = (
            trace["E_0"].round(3),
            trace["F_0"].round(3),
            trace.in_convention("wold")["U"][:, 0].round(3),
        )
        u = F[:, 0] if responses == 1 else u
        w = (E.T @ u / (u @ u)).round(3)
        w = (w / np.linalg.norm(w)).round(3)
        alarms += not nipals.check(x, y, {"E_0": E, "F_0": F, "w_1": w, "t_1": (E @ w).round(3)}).ok
    assert alarms == 0
