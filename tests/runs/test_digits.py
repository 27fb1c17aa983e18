import numpy as np
import pytest

from seqsvm.runs.scores.digits import score_rows

RANDOM = np.random.default_rng(0)
POWERS = 10.0 ** np.arange(-110, 110)


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=20_000),
        RANDOM.normal(size=20_000).astype(np.float32) * 1000,
        RANDOM.normal(size=20_000) * 10.0 ** RANDOM.integers(-120, 120, 20_000),
        (RANDOM.integers(10**6, 10**7, 20_000) + 0.5) * 10.0 ** RANDOM.integers(-12, 3, 20_000),
        np.arange(-10_000, 10_000) / 256,
        np.concatenate([POWERS, np.nextafter(POWERS, 0), POWERS * 0.99999995, -POWERS * 0.9999999]),
        np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, -1.7e308, 1200000]),
    ],
    ids=["normal", "float32", "any size", "ties", "short", "powers of ten", "special"],
)
def test_scores_are_written_just_as_python_writes_them(values):
    rows = values.reshape(-1, 4)
    expected = ["\t".join(f"{value + 0.0:.7g}" for value in row).replace("nan", "") for row in rows.tolist()]
    assert score_rows(rows) == expected


def test_a_row_with_no_score_is_still_a_row():
    assert score_rows(np.array([[np.nan], [1.0], [np.nan]])) == ["", "1", ""]
