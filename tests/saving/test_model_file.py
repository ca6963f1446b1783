"""`save_model` and `load_model`."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.saving.file import checksum
from tests.support import HARD_CASES, ROUTES, assert_close, hard_case, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
JUDGED = "predicted lower upper hotelling_t2 spe t2_limit spe_limit unusual t2_contributions q2 rmsecv"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def assert_alike(model, new, path):
    """To the last bit, and also after saving what was loaded."""
    loaded = nipals.load_model(nipals.save_model(model, path))
    for rows in (new, new[:1]):
        np.testing.assert_array_equal(loaded.predict(rows), model.predict(rows), strict=True)
    ours, theirs = nipals.assess(loaded, new), nipals.assess(model, new)
    for name in JUDGED.split():
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), name)
    text = path.read_text()
    assert nipals.save_model(loaded, path).read_text() == text
    return loaded


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("shape", [(40, 9), (15, 70)], ids=["tall", "wide"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "pcr", "scale": False},
        {"method": "simpls", "scale": "x", "ddof": 0},
        {"method": "islr"},
        {"method": "opls", "scale": "pareto"},
        {"preprocess": ["log10", "msc", "savgol:5,2,1", "snv"]},
        {"missing": "skip"},
    ],
    ids=str,
)
def test_a_loaded_model_predicts_and_judges_bit_for_bit(route, shape, options, path):
    n, p = shape
    X, Y = problem(0, n + 6, p, 1 if options.get("method") in ("islr", "opls") else 2)
    X += 100
    if "missing" in options:
        X[::4, 1] = X[-1, 3] = Y[2, 0] = np.nan
    model = route(X[:n], Y[:n], 3, **options)
    loaded = assert_alike(model, X[n:], path)
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))
    np.testing.assert_array_equal(loaded.coef, model.coef)
    assert loaded.settings == model.settings


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases(name, path):
    X, Y = hard_case(name)
    assert_alike(nipals.fit(X, Y, 3), X, path)


@pytest.mark.parametrize(("n", "components"), [(2, 1), (3, 2), (12, 0)])
def test_the_smallest_models(n, components, path):
    X, Y = problem(1, n, 4, 1)
    assert "Saved model" in str(assert_alike(nipals.fit(X, Y[:, 0], components), X, path))


@pytest.mark.parametrize("rule", ["mahalanobis", "max"])
@pytest.mark.parametrize("classes", [("a", "b"), (3, 1, 2), (False, True), ("1", "é", "=x")])
def test_classifiers(rule, classes, path):
    X, Y = problem(2, 60, 6, 1)
    labels = np.array(classes)[Y[:, 0].argsort().argsort() * len(classes) // 60]
    classifier = nipals.classify(X[:45], labels[:45], 2, rule=rule)
    loaded = assert_alike(classifier, X[45:], path)
    assert loaded.classes == classifier.classes
    right = np.count_nonzero(classifier.predict(X[45:]) == labels[45:])
    assert f"{right} of 15 are right" in str(nipals.assess(loaded, X[45:], labels[45:]))


def test_models_that_do_not_predict_still_judge(path):
    X, Y = problem(3)
    for trace in (nipals.pca(X, 2), nipals.trace(X, Y, 2, method="canonical")):
        loaded = nipals.load_model(nipals.save_model(trace, path))
        np.testing.assert_array_equal(nipals.assess(loaded, X).spe, nipals.assess(trace, X).spe)
        assert str(loaded)
        with pytest.raises(nipals.InputError):
            loaded.predict(X)


def test_it_has_names_and_an_equation_but_nothing_of_a_row(path):
    X, Y = problem(4, 200, 4, 1)
    frame = pd.DataFrame(X, [f"patient {i}" for i in range(200)], list("abcd"))
    frame.iloc[7, 0] = np.nan
    model = nipals.fit(frame, pd.Series(Y[:, 0], frame.index, name="y"), missing="drop")
    text = nipals.save_model(model, path).read_text()
    assert "patient" not in text
    assert not any(f"{value:.9g}"[:-1] in text for value in np.c_[X, Y].ravel())
    assert len(text) < 5000
    fields, loaded = json.loads(text), pickle.loads(pickle.dumps(nipals.load_model(path)))
    assert_close(
        (X[:5] @ fields["coef"] + fields["intercept"])[:, 0], loaded.predict(frame[:5][list("dcba")])
    )
    assert fields["limits"]["spe"] == pytest.approx(nipals.assess(model, X).spe_limit)
    with pytest.raises(nipals.InputError, match="no training rows"):
        nipals.assess(loaded)


def test_damaged_foreign_and_newer_files_are_refused(path):
    X, Y = problem(5)
    model = nipals.fit(X, Y, 2)
    text = nipals.save_model(model, path).read_text()
    digits = repr(model.rule.b[0].item())
    for content, message in [
        (text[: len(text) // 2], "cut short"),
        (text.replace(digits, f"1{digits}"), "checksum"),
        (text.replace('"version": 1', '"version": 2'), "newer nipals"),
        (text.replace('"version": 1', '"version": "1"'), "no version"),
        *((other, "not a saved model") for other in ("", "[1]", "{}", "a,b\n1,2", "[" * 10**6)),
    ]:
        path.write_text(content)
        with pytest.raises(nipals.InputError, match=message):
            nipals.load_model(path)
    path.write_bytes(pickle.dumps(model))
    with pytest.raises(nipals.InputError, match="not a saved model"):
        nipals.load_model(path)
    path.write_text(json.dumps(json.loads(text), indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(nipals.load_model(path).predict(X), model.predict(X))


def places(value, place=()):
    """Every field, and the first item of every list."""
    items = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    )
    for key, item in items:
        yield (*place, key)
        yield from places(item, (*place, key))


def test_a_wrong_field_under_a_right_checksum_is_refused_or_harmless(path):
    X, Y = problem(6, 20, 4, 1)
    text = nipals.save_model(nipals.classify(X, Y[:, 0] > Y.mean(), 2), path).read_text()
    expected = nipals.load_model(path).predict(X)
    for *parents, key in places(json.loads(text)):
        for wrong in (None, {"a": 1}, [[], 1], np.inf, 10**400):
            part = fields = json.loads(text)
            for parent in parents:
                part = part[parent]
            part[key] = wrong
            path.write_text(json.dumps(fields | {"sha256": checksum(fields)}))
            try:
                loaded = nipals.load_model(path)
            except nipals.InputError:
                continue
            assert (nipals.assess(loaded, X).predicted_classes == expected).all(), (parents, key, wrong)


def test_only_a_saved_model_is_replaced(path):
    model = nipals.fit(*problem(7), 2)
    path.write_text('{"my": "settings"}')
    with pytest.raises(nipals.InputError, match="--force"):
        nipals.save_model(model, path)
    assert "my" in path.read_text()
    assert nipals.load_model(nipals.save_model(model, path, force=True)).n_components == 2


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
def test_a_constant_first_column_does_not_put_a_row_of_residuals_in_the_file(tmp_path):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10, 200)), rng.normal(size=10)
    X[:, :2] = 1.0
    model = nipals.fit(X, y, 1, missing="skip", scale=False)
    E = X - X.mean(axis=0) - model.T @ model.P.T
    root = np.array(json.loads(nipals.save_model(model, tmp_path / "m.json").read_text())["residual_root"])
    cosines = E @ root.T / np.outer(np.linalg.norm(E, axis=1), np.linalg.norm(root, axis=1) + 1e-9)
    assert abs(cosines).max() < 0.95
