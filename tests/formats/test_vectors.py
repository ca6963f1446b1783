"""Test vectors as each format version wrote them are still read, and still hold."""

import json
from pathlib import Path

import numpy as np
import pytest

import nipals
from nipals.testing import assert_matches_vector

FORMATS = Path(__file__).parent
FILES = sorted(path for path in FORMATS.glob("*/vectors/*.json") if path.stem != "index")
WINES = [path for path in FILES if path.stem == "wine"]


def ours(path):
    case = json.loads(path.read_text("utf-8"))
    X, Y, X_new = (np.array(case[name], dtype=float) for name in ("X", "Y", "X_new"))
    trace = nipals.trace(X, Y, case["n_components"], missing="skip")
    model = trace.model
    found = {name: trace[name] for name in trace} | {"predict": model.predict(X_new)}
    for k in range(model.n_components):
        found |= {f"r_{k + 1}": model.R[:, k], f"transform_{k + 1}": model.transform(X_new)[:, k]}
    return found | {
        key: getattr(model, key) for key in ("vip", "explained_x", "explained_y", "hotelling_t2", "spe")
    }


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_todays_numbers_are_within_the_stored_tolerances(path):
    assert_matches_vector(ours(path), path)


@pytest.mark.parametrize("path", WINES)
def test_a_component_is_negated_whole_or_not_at_all(path):
    found = ours(path)

    def negated(letters):
        return found | {f"{letter}_2": -found[f"{letter}_2"] for letter in letters}

    assert_matches_vector(negated([*"wtprb", "transform"]), path)
    assert_matches_vector(negated("cub"), path)
    with pytest.raises(AssertionError, match="p_2 is not within"):
        assert_matches_vector(negated("p"), path)
    with pytest.raises(AssertionError, match="coef is not within"):
        assert_matches_vector({"coef": found["coef"] * 1.0001}, path)


def test_there_is_a_sample_of_each_version():
    assert [json.loads(path.read_text("utf-8"))["version"] for path in WINES] == [1, 2]


def test_nothing_compared_is_no_pass():
    with pytest.raises(AssertionError, match="nothing could be compared"):
        assert_matches_vector({"coef": [[1.0]]}, FORMATS / "1/vectors/exact_tie.json")
    with pytest.raises(nipals.InputError, match="no quantity 'W'"):
        assert_matches_vector({"W": [[1.0]]}, WINES[0])


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": "nipals-test-vectors", "version": 3}'])
def test_other_files_are_refused(text, tmp_path):
    (tmp_path / "case.json").write_text(text)
    with pytest.raises(nipals.InputError, match="cannot read"):
        assert_matches_vector({}, tmp_path / "case.json")


def test_in_wolds_lengths_c_is_negated_with_t(cli, tmp_path):
    cli("vectors", "-o", tmp_path, "--suite", "standard", "--normalisation", "wold")
    path = tmp_path / "wine.json"
    right = json.loads(path.read_text("utf-8"))["expected"]
    assert [right[name]["signs"] for name in ("t_1", "c_1", "u_1", "b_1")] == [["x_1"]] * 3 + [[]]
    t, c = (np.array(right[name]["value"]) for name in ("t_1", "c_1"))
    assert_matches_vector({"t_1": -t, "c_1": -c, "b_1": 1.0}, path)
    with pytest.raises(AssertionError, match="is not within"):
        assert_matches_vector({"t_1": t, "c_1": -c}, path)
