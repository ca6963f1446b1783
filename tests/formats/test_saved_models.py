"""Models as format version 1 saved them predict and flag as they did. These files are never rebuilt."""

from pathlib import Path

import pandas as pd
import pytest

FIRST = Path(__file__).with_name("model-1")


@pytest.mark.parametrize("name", ["shops", "blanks", "towns"])
def test_predictions_are_as_first_written(name, cli, tmp_path):
    files, output = (FIRST / f"{name}.json", FIRST / "shops.csv"), tmp_path / "now.csv"
    assert cli("predict", *files, "--rows", "s21:s24", "-o", output).status == 0
    then = pd.read_csv(FIRST / f"{name}-predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(output), then, rtol=1e-10, atol=0)
