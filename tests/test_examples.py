"""The scripts in examples/ run, and learn what they set out to."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
import simulate_tables


@pytest.mark.parametrize(
    ("script", "holds"),
    [
        ("approximate_a_function", lambda rmse, used, weights: rmse < 0.05 and used < weights),
        ("recognise_patterns", lambda accuracy: accuracy > 0.95),
        ("classify_students", lambda auc, male, female: auc > 0.9 and female > 0.9),
        ("compress_spectra", lambda ours, pca: ours < pca / 10),
        ("numpy_network", lambda *outputs: np.allclose(outputs, [0, 1, 1, 0], atol=0.1)),
    ],
)
def test_example(script, holds, examples, capsys):
    runpy.run_path(str(examples / f"{script}.py"), run_name="__main__")
    assert holds(*map(float, re.findall(r"\d+\.?\d*", capsys.readouterr().out)))


def test_the_students_are_the_simulated_ones(examples):
    simulated = simulate_tables.students(np.random.default_rng(2027))
    pd.testing.assert_frame_equal(
        pd.read_excel(examples / "students.xlsx"), simulated, check_dtype=False
    )
