"""A workbook given as the input repeats the run that made it: its folds, groups, rule and unused rows."""

import json

import numpy as np
import openpyxl
import pytest

from nipals.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(3)
    rows = [
        f"s{i},{a:.3f},{b + i % 3:.3f},{c:.3f},{a + b:.3f},{'pqr'[i % 3]},day {i // 6}"
        for i, (a, b, c) in enumerate(rng.normal(size=(24, 3)))
    ]
    (tmp_path / "t.csv").write_text("\n".join(["id,a,b,c,y,kind,day", *rows]))

    def run(command):
        assert main([*command.split(), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run


def column(path, name):
    book = openpyxl.load_workbook(path)
    sheet, cells = next(book.defined_names[name].destinations)
    return book, [row[0] for row in book[sheet][cells]]


def values(path, name):
    return [cell.value for cell in column(path, name)[1]]


def edit(path, name, row, value):
    book, cells = column(path, name)
    cells[row].value = value
    book.save(path)


def test_colours_and_folds_may_be_different_columns_and_both_come_back(run):
    first = run("fit t.csv --y y --group kind --folds day -n 2 -o a.xlsx")
    assert first["x_names"] == ["a", "b", "c"]
    assert values("a.xlsx", "data_groups")[:4] == ["p", "q", "r", "p"]
    assert values("a.xlsx", "data_folds")[5:7] == ["day 0", "day 1"]
    assert (
        run("fit a.xlsx -o b.xlsx")["verdict"]["q2"]
        == first["verdict"]["q2"]
        != run("fit a.xlsx --folds 10")["verdict"]["q2"]
    )
    assert values("b.xlsx", "data_groups") == values("a.xlsx", "data_groups")
    assert (
        run("fit a.xlsx --folds Group")["verdict"]["q2"]
        == run("fit t.csv --y y --x a:c --folds kind -n 2")["verdict"]["q2"]
    )


@pytest.mark.parametrize(
    "command",
    ["fit t.csv --y y --group kind --spare-rows 2", "classify t.csv --y kind --x a:c"],
    ids=["fit", "classify"],
)
def test_an_unused_row_keeps_its_labels_in_the_next_book(run, command):
    run(f"{command} --folds day -n 2 -o a.xlsx")
    edit("a.xlsx", "data_use", 4, 0)
    run(f"{command.split()[0]} a.xlsx -o b.xlsx")
    for name in ("names_rows", "data_use", "data_groups", "data_folds"):
        assert values("b.xlsx", name) == values("a.xlsx", name)


def test_a_row_without_a_fold_stops_only_what_needs_folds(run, capsys):
    run("fit t.csv --y y --group kind --folds day -n 2 -o a.xlsx")
    edit("a.xlsx", "data_folds", 4, None)
    edit("a.xlsx", "data_groups", 5, None)
    run("trace a.xlsx -o b.xlsx")
    assert main(["fit", "a.xlsx"]) == 2
    assert "column Fold is empty for s4" in capsys.readouterr().err


@pytest.mark.parametrize("mode", ["live", "values"])
@pytest.mark.parametrize("count", ["1", "cv", "1se"])
def test_a_classifier_comes_back_whole(run, mode, count):
    first = run(f"classify t.csv --y kind --x a:c --folds day --rule max -n {count} --mode {mode} -o a.xlsx")
    again = run("classify a.xlsx")
    for name in ("rule", "n_components", "confusion", "components_by_fold"):
        assert again[name] == first[name]


def test_a_response_chosen_from_a_book_of_principal_components_is_predicted(run):
    run("pca t.csv --x a:y -n 1 -o a.xlsx")
    assert run("fit a.xlsx --y y")["coef"] == run("fit t.csv --x a:c --y y")["coef"]


def test_level_holds_for_the_training_rows_too(run, tmp_path):
    run("fit t.csv --x a:c --y y --level 0.99 -o p.csv")
    assert "lower 99%" in (tmp_path / "p.csv").read_text(encoding="utf-8")


def test_shuffles_repeat_the_choice_that_made_a_books_count(run):
    first = run("fit t.csv --x a:c --y y -n 1se --permutations 20 -o a.xlsx")["permutation_test"]
    assert run("fit a.xlsx --permutations 20")["permutation_test"]["null_scores"] == first["null_scores"]
