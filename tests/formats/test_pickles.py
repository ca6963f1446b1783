"""Pickles of 0.1.0 open whole, and today's name no module that may move."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nipals
from nipals.base.stored import Stored

FOLDER = Path(__file__).with_name("1") / "pickles"
CONTENTS = json.loads((FOLDER / "contents.json").read_text("utf-8"))  # what 0.1.0 itself gave for each
RESULTS = [name for name in CONTENTS if not name.startswith("estimator")]
EVERY_FILE = sorted(path.stem for path in FOLDER.glob("*.pickle"))


def opened(name):
    return nipals.load_pickle(FOLDER / f"{name}.pickle")


def assert_holds(found, stored, place=""):
    """`found` may have gained keys. Checks are run anew, so only their verdict is held."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], {"ok": value["ok"]} if key == "checks" else value, f"{place}/{key}")
    elif isinstance(stored, list):
        assert len(found) == len(stored), place
        for ours, theirs in zip(found, stored, strict=True):
            assert_holds(ours, theirs, place)
    else:
        assert found == (
            pytest.approx(stored, rel=1e-9, abs=1e-12) if isinstance(stored, float) else stored
        ), place


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_holds_what_it_held_and_still_works(name, tmp_path):
    result = opened(name)
    assert_holds(result.to_dict(), CONTENTS[name])
    assert str(result)
    assert nipals.write_workbook(result, tmp_path / "book.xlsx").exists()


@pytest.mark.parametrize(("name", "example"), [("estimator-pls", "linnerud"), ("estimator-pcr", "cement")])
def test_an_estimator_predicts_as_it_did(name, example):
    estimator, X = opened(name), nipals.load_example(example)[0]
    found = {"predictions": estimator.predict(X), "scores": estimator.transform(X), "coef_": estimator.coef_}
    assert_holds({key: value.tolist() for key, value in found.items()}, CONTENTS[name])
    assert estimator.model_.verify().ok


def test_a_step_and_a_table():
    assert opened("step").passes[-1].w == pytest.approx(CONTENTS["trace"]["steps"][0]["w"])
    table = opened("table")
    assert (table.Y.column_names, table.X[0, 0]) == (("Hedonic",), 7.5)


class Modules(pickle.Unpickler):
    def find_class(self, module, name):
        self.seen.add(module)
        return super().find_class(module, name)


@pytest.mark.parametrize("name", EVERY_FILE)
def test_a_new_pickle_names_only_public_modules(name, tmp_path):
    reader = Modules(io.BytesIO(data := pickle.dumps(original := opened(name))))
    reader.seen = set()
    assert type(reader.load()) is type(original)
    assert {module for module in reader.seen if module.startswith("nipals")} <= {"nipals", "nipals.sklearn"}
    (tmp_path / "new.pickle").write_bytes(data)
    assert type(nipals.load_pickle(tmp_path / "new.pickle")) is type(original)


def test_a_new_pickle_opens_in_a_fresh_process():
    data = pickle.dumps([opened(name) for name in ("conformance", "comparison", "table")])
    code = "import pickle, sys; print(len(pickle.load(sys.stdin.buffer)))"
    assert (
        subprocess.run([sys.executable, "-c", code], input=data, capture_output=True).stdout.strip() == b"3"
    )


def test_stored_classes_have_distinct_names():
    def below(kind):
        return {kind}.union(*map(below, kind.__subclasses__()))

    for public in nipals.__all__:
        getattr(nipals, public)
    names = [kind.__name__ for kind in below(Stored) if kind.__module__.startswith("nipals.")]
    assert len(names) == len(set(names))


def test_a_comparison_has_true_standardised_coefficients():
    comparison = opened("comparison")
    X, Y = nipals.load_example("cement")
    assert comparison.standardized_coef[0] == pytest.approx(
        comparison.coef[0] * np.std(X, 0)[:, None] / np.std(Y)
    )


def test_other_files_are_refused(tmp_path):
    (tmp_path / "empty").write_bytes(b"")
    with pytest.raises(nipals.InputError, match="cannot read"):
        nipals.load_pickle(tmp_path / "empty")
