"""Numbers reach the file with every digit, and writing leaves the interpreter as it was."""

import gc

import numpy as np
import pytest

import nipals
from nipals.workbook.cells import exact_texts


def test_numbers_are_written_as_python_writes_them():
    rng = np.random.default_rng(0)
    any_bits = np.frombuffer(rng.bytes(8 * 20_000))
    usual = rng.normal(size=50_000) * 10.0 ** rng.integers(-6, 18, 50_000)
    powers = np.concatenate([10.0 ** np.arange(-8, 24), 2.0 ** np.arange(-30, 70)])
    edges = [powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf), [0.0, 5e-324]]
    values = np.concatenate([any_bits[np.isfinite(any_bits)], usual, usual.round(2), *edges])
    table = np.column_stack([values, -values])
    assert exact_texts(table) == [repr(value) for value in table.ravel().tolist()]


@pytest.mark.parametrize("is_on", [True, False])
def test_the_collector_is_left_as_it_was_even_after_a_refusal(tmp_path, is_on):
    trace = nipals.trace([[1, 2], [2, 1], [4, 4], [0, 3]], [1, 2, 4, 3], 1)
    (gc.enable if is_on else gc.disable)()
    try:
        nipals.write_workbook(trace, tmp_path / "book.xlsx", "values")
        assert gc.isenabled() is is_on
        with pytest.raises(nipals.InputError, match="must end in"):
            nipals.write_workbook(trace, tmp_path / "book.txt")
        assert gc.isenabled() is is_on
    finally:
        gc.enable()
