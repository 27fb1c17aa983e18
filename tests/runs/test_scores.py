import csv
from dataclasses import replace

import numpy as np
import pytest

from seqsvm.metrics.marks import marks_at
from seqsvm.runs.scores import read_scores, write_scores
from tests.report.made_up_runs import HOSTILE, make_run


def written(path, result):
    write_scores(path, result.dataset, result.splits, result.models[0].predictions)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_layout(tmp_path):
    result = make_run("multiclass", ("ham", "spam"), 6)
    made = result.models[0].predictions
    made.scores.dense()[0] = [0.25, -np.inf]
    made = replace(made, chosen=marks_at(np.array([0]), np.array([0]), (6, 2)))
    rows = written(tmp_path / "m.tsv", replace(result, models=(replace(result.models[0], predictions=made),)))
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
def test_what_is_written_reads_back(kind, tmp_path):
    result = make_run(kind, HOSTILE, word='=1+"\t')
    made, rows = result.models[0].predictions, written(tmp_path / "m.tsv", result)
    table = read_scores(tmp_path / "m.tsv", result.dataset.target.task)
    assert table.target.categories == result.dataset.target.categories
    assert np.array_equal(table.target.values, result.dataset.target.values[made.rows])
    assert kind == "regression" or (table.predictions.chosen != made.chosen).nnz == 0
    assert table.predictions.scores.dense() == pytest.approx(made.scores.dense(), rel=1e-6, nan_ok=True)
    assert table.folds == [result.splits[split].name if split >= 0 else "" for split in made.split]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_a_table_of_many_strips_reads_back(tmp_path):
    result = make_run("multiclass", 90, 900, models=1)
    made = result.models[0].predictions
    written(tmp_path / "m.tsv", result)
    table = read_scores(tmp_path / "m.tsv", result.dataset.target.task)
    assert table.ids == result.dataset.items.ids
    assert np.array_equal(table.predictions.chosen.toarray(), made.chosen.toarray())
    np.testing.assert_allclose(table.predictions.scores.dense(), made.scores.dense(), rtol=5e-7)


def test_clusters_are_named_as_in_predictions(tmp_path):
    row = written(tmp_path / "m.tsv", make_run("clustering", 12))[0]
    assert list(row)[4:6] == ["score:cluster 01", "score:cluster 02"]
    assert f"score:{row['label']}" in row
    assert row["truth"].startswith("c0")
