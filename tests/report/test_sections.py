import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

from seqsvm.metrics.marks import as_marks
from seqsvm.metrics.tables import AllScores
from seqsvm.report.blocks import ReportTable, as_cells, tables_and_text
from seqsvm.report.sections.categories import curves, fold_notes
from seqsvm.report.sections.confusion import confusion_counts
from seqsvm.report.sections.geometry import eigen_map
from seqsvm.report.sections.mistakes import wrong_labels
from seqsvm.report.sections.per_category import highest_non_members
from seqsvm.report.sections.run import RunView
from seqsvm.report.sections.similarity import by_similarity
from seqsvm.report.sections.summary import results, verdict
from seqsvm.report.svg import Axis, Plot
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import predict, with_fold_scaled
from tests.report.made_up_runs import make_run, with_predictions


def tables(section, result):
    return [block for block in tables_and_text(section(RunView(result))) if isinstance(block, ReportTable)]


def test_confusion_counts_with_one_label_each():
    truth, given = np.random.default_rng(0).integers(0, [[3], [4]], (2, 900))
    counts = confusion_counts(
        as_marks(np.eye(3, dtype=bool)[truth]), as_marks(np.eye(4, 3, dtype=bool)[given])
    )
    assert counts.toarray().tolist() == confusion_matrix(truth, given)[:3].tolist()


def test_confusion_counts_with_several_labels():
    truth, chosen = np.array([[[1, 1, 0], [1, 0, 0], [1, 0, 0]], [[1, 0, 1], [0, 0, 0], [1, 1, 0]]], bool)
    assert confusion_counts(as_marks(truth), as_marks(chosen)).toarray().tolist() == [
        [2, 0, 0, 1],
        [0, 0, 1, 0],
        [0, 0, 0, 0],
    ]


def test_218_classes_give_a_small_matrix_that_holds_the_commonest_confusion():
    matrix, commonest, _ = tables(wrong_labels, make_run("multiclass", 218, 3000))
    assert len(matrix.rows) <= 10
    truth, given, items, _ = commonest.rows[0]
    row = next(row for row in matrix.rows if row[0] == truth.text)
    assert row[matrix.header.index(given.text)] == items.text


def test_the_most_confident_mistake_comes_first():
    result = make_run("multiclass")
    made = result.models[1].predictions
    wrong = np.where(
        made.chosen.toarray() & ~result.dataset.target.values, made.probabilities.dense(), 0
    ).max(axis=1)
    assert tables(wrong_labels, result)[-1].rows[0][0] == f"thing{wrong.argmax()}"


def test_every_checked_item_falls_in_one_band_of_similarity():
    result = make_run("multilabel")
    (table,) = tables(by_similarity, result)
    assert sum(as_cells(row)[1].value for row in table.rows) == len(result.leakage.rows)
    clear, made = result.leakage.nearest < 0.9, result.models[0].predictions
    expected = f1_score(
        result.dataset.target.values[made.rows[clear]], made.chosen.toarray()[clear], average="micro"
    )
    assert table.footer[0][2].value == pytest.approx(expected)


@given(st.lists(st.floats(-1e30, 1e30, width=64).map(lambda x: round(x, 20)), min_size=1, max_size=4))
def test_an_axis_has_room_for_any_values_and_a_few_distinct_ticks(values):
    axis = Axis.around("", values)
    assert axis.low < min(values) <= max(values) < axis.high
    assert 2 <= len({text for _, text in axis.ticks}) <= 7


def test_regions_cover_each_cell_once():
    levels = np.random.default_rng(0).integers(0, 3, (6, 5))
    plot = Plot("", Axis("", 0, 6, []), Axis("", 0, 5, []), 624, 532)  # 100 pixels to a cell
    plot.regions(np.arange(7.0), np.arange(6.0), levels, {level: (level, 1) for level in range(3)})
    drawn = np.zeros((6, 5), int)
    for level, mark in enumerate(plot.marks):
        for box in re.findall(r"M(\S+) (\S+?)H(\S+?)V(\S+?)H", mark):
            left, bottom, right, top = map(float, box)
            drawn[int(left // 100) : int(right // 100), 5 - int(bottom // 100) : 5 - int(top // 100)] += (
                level + 1
            )
    assert drawn.tolist() == (levels + 1).tolist()


def test_tasks_are_judged_by_their_ranking_in_each_band_and_in_their_mistakes():
    result = make_run("tasks")
    made, truth = result.models[1].predictions, RunView(result).truth.toarray()
    (table,) = tables(by_similarity, result)
    counted = ~np.isnan(made.scores.dense()) & (result.leakage.nearest < 0.9)[:, None]
    areas = [roc_auc_score(truth[rows, c], made.scores.dense()[rows, c]) for c, rows in enumerate(counted.T)]
    assert table.footer[0][3].value == pytest.approx(np.mean(areas))
    assert (
        tables(highest_non_members, result)[0].rows[0][3] == f"{np.nanmax(made.scores.dense()[~truth]):.3f}"
    )


def test_far_items_do_not_squeeze_the_eigen_map():
    result = make_run("multiclass")
    result.projection.coordinates[:2] = 500
    (chart,) = eigen_map(RunView(result))
    assert "less 2 far from the rest" in chart.caption
    assert next(chart.draw()).x.high < 10


def test_curves_and_mistakes_do_not_depend_on_a_folds_scale():
    plain = make_run("multiclass", models=1)
    scaled = with_predictions(plain, [with_fold_scaled(plain.models[0].predictions)])

    def drawn(result):
        return [plot.marks for chart in curves(RunView(result)) for plot in chart.draw()]

    def mistaken(result):
        return [row[0] for row in tables(wrong_labels, result)[-1].rows]

    assert drawn(scaled) == drawn(plain)
    assert mistaken(scaled) == mistaken(plain)
    assert len(mistaken(plain)) == 10


def test_leaving_one_out_says_why_categories_are_not_ranked():
    result = make_run("multiclass", categories=2, size=12, models=1)
    folds = make_folds(result.dataset.target, None, 12, 0)
    result = with_predictions(replace(result, splits=tuple(folds)), [predict(result.dataset.target, folds)])
    (note,) = fold_notes(RunView(result))
    assert note.text.endswith("have no break-even or ROC: c000, c001.")
    assert not list(curves(RunView(result)))


def test_a_regressions_verdict_and_bold_agree_when_spearman_and_rmse_do_not():
    result = make_run("regression")
    far, near = (model.predictions for model in result.models)
    in_order_but_far = replace(far, scores=AllScores(result.dataset.target.values[:, None] + 5))
    run = RunView(with_predictions(result, [in_order_but_far, near]))
    (table,) = results(run)
    assert [cell.text for cell in table.header[1:3]] == ["Spearman", "RMSE"]
    assert [[cell.strong for cell in row[1:3]] for row in table.rows] == [[True, False], [False, True]]
    assert all(row[1].aside for row in table.rows)
    assert [words.text.split(", ")[0] for words in verdict(run)] == [
        "thing m0 has the best Spearman",
        "thing m1 has the best RMSE",
    ]


def test_a_lead_too_small_to_show_is_bold_for_the_verdicts_model_alone():
    result = make_run("regression")
    made = result.models[0].predictions
    errors = made.scores.dense() - result.dataset.target.values[:, None]
    run = RunView(
        with_predictions(result, [made, replace(made, scores=AllScores(made.scores.dense() - 1e-7 * errors))])
    )
    (table,) = results(run)
    assert table.rows[0][2].text == table.rows[1][2].text
    assert [row[2].strong for row in table.rows] == [False, True]
    assert list(verdict(run))[1].text.startswith("thing m1 has the best RMSE,")
