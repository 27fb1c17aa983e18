import csv

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seqsvm.report.digits import number_cells
from seqsvm.runs import scores
from seqsvm.runs.scores import read_scores, write_scores
from tests.report.made_up_runs import HOSTILE, make_run


def written(path, result):
    write_scores(path, result.dataset, result.splits, result.models[0].predictions)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@given(st.lists(st.floats(), min_size=1, max_size=6))
@example([9999999.6, 0.99999996, 1e-4, 0.000099999996, 1e7, 1e6, 1000.0, -1.234567e-100])
def test_numbers_keep_seven_digits(values):
    (row,) = number_cells(np.array([values]))
    for value, cell in zip(values, row.split("\t"), strict=True):
        expected = value * np.inf if abs(value) > 1e300 else value
        assert float(cell or "nan") == pytest.approx(expected, rel=5.001e-7, abs=1e-300, nan_ok=True)


def test_numbers_read_as_printf_writes_them():
    random = np.random.default_rng(0)
    values = np.append(
        random.normal(size=2000) * 10.0 ** random.integers(-12, 12, 2000), [100, 0.5, 1e-4, 1e7]
    )
    expected = ["\t".join(f"{value:.7g}" for value in row) for row in values.reshape(-1, 4)]
    assert number_cells(values.reshape(-1, 4)) == expected


def test_the_layout(tmp_path):
    result = make_run("multiclass", ("ham", "spam"), 6)
    made = result.models[0].predictions
    made.scores[0], made.chosen[0] = [0.25, -np.inf], [True, False]
    made.chosen[1] = False
    rows = written(tmp_path / "m.tsv", result)
    assert list(rows[0].items()) == [
        ("id", "thing0"),
        ("fold", str(made.split[0] + 1)),
        ("truth", "spam"),
        ("label", "ham"),
        ("score:ham", "0.25"),
        ("score:spam", "-inf"),
    ]
    assert rows[1]["label"] == ""


@pytest.mark.parametrize("kind", ["multiclass", "multilabel", "tasks", "regression"])
def test_what_is_written_reads_back(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(scores, "_CELLS_PER_PIECE", 100)
    result = make_run(kind, HOSTILE, word='=1+"\t')
    made, rows = result.models[0].predictions, written(tmp_path / "m.tsv", result)
    table = read_scores(tmp_path / "m.tsv", result.dataset.target.task)
    assert table.target.categories == result.dataset.target.categories
    assert np.array_equal(table.target.values, result.dataset.target.values[made.rows])
    assert np.array_equal(table.predictions.chosen, made.chosen)
    assert table.predictions.scores == pytest.approx(made.scores, rel=1e-6, nan_ok=True)
    assert table.folds == [result.splits[split].name if split >= 0 else "" for split in made.split]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_clusters_are_named_as_in_predictions(tmp_path):
    row = written(tmp_path / "m.tsv", make_run("clustering", 12))[0]
    assert list(row)[4:6] == ["score:cluster 01", "score:cluster 02"]
    assert f"score:{row['label']}" in row
    assert row["truth"].startswith("c0")
