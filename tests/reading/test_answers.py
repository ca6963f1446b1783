"""Answers as people type them."""

import pytest

from nipals import InputError
from nipals.reading.answers import read_typed


@pytest.mark.parametrize(
    "line",
    [
        "w1 = (-0.51, 0.20, 0.57)",
        "w₁ ≈ [−0.51 .20 .57]′",
        "w_1 <- c(-0.51, 0.20, 0.57)",
        "w_1: (-0,51; 0,20; 0,57)",
        "w_1\t-0.51\t0.20\t0.57",
        "w_1,-0.51,0.20,0.57",
        "w_1;-0,51;0,20;0,57",
    ],
)
def test_ways_to_write_a_vector(text, line):
    assert read_typed(text(line)).values == {"w_1": [[-0.51, 0.2, 0.57]]}


def test_rows_of_a_matrix_in_parentheses(text):
    assert read_typed(text("F_0 = ((1.5, 2), (3, 4))")).values == {"F_0": [[1.5, 2], [3, 4]]}


@pytest.mark.parametrize("line", ["F_0 = [1 2; 3 4]'", "F_0 <- c(1, 2, 3, 4)"])
def test_what_would_put_numbers_in_the_wrong_cells_is_refused(text, line):
    with pytest.raises(InputError, match="line 1"):
        read_typed(text(line))
