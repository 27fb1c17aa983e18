"""What a report leads with: its title, the verdict's scale, the weakest categories and what to try next."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import average_precision_score, precision_recall_fscore_support, roc_auc_score

import seqsvm
from seqsvm.core.items import Split
from seqsvm.metrics.figures import ACCURACY
from seqsvm.report.blocks import as_cells
from seqsvm.report.sections import advice, geometry, methods, two_classes, weakest
from seqsvm.report.sections.guessing import guess
from seqsvm.report.sections.heading import title
from seqsvm.report.sections.run import RunView
from tests import samples
from tests.evaluation.made_up import predict
from tests.report.made_up_runs import as_markdown, make_run, with_predictions


def texts(table):
    return [[cell.text for cell in as_cells(row)] for row in table.rows]


def steps(result):
    return " ".join(f"{step.text} {step.code}" for step in advice.next_steps(RunView(result)))


@pytest.fixture(scope="module")
def trained():
    pipeline = {"data": {"train": samples.documents(90, noise=0.5)}, "preset": "quick"}
    return RunView(seqsvm.run(pipeline, overrides={"evaluation.folds": 3})._result)


@pytest.mark.parametrize(
    "kind, categories, word, expected",
    [
        ("multiclass", 4, "tickets", "tickets: classifying documents into 4 categories"),
        ("multiclass", ("ham", "spam"), "pipeline", "Classifying documents as ‘ham’ or ‘spam’"),
        ("regression", 4, "pipeline", "Predicting a value for each document"),
    ],
)
def test_the_title_says_what_was_done(kind, categories, word, expected):
    assert title(RunView(make_run(kind, categories, word=word))) == expected


def test_the_majority_figure_is_a_dummy_classifiers():
    result = make_run("multiclass")
    labels, train, test = result.dataset.target.labels, np.arange(30), np.arange(30, 240)
    splits = (Split("test", train, test),)
    tested = with_predictions(
        replace(result, splits=splits, leakage=None), [predict(result.dataset.target, splits)] * 2
    )
    dummy = DummyClassifier().fit(train[:, None], labels[train])
    assert guess(RunView(tested), ACCURACY).value == pytest.approx(dummy.score(test[:, None], labels[test]))


def test_folds_that_keep_a_large_class_together_do_not_lower_the_majority_figure():
    result = make_run("multiclass")
    labels = result.dataset.target.labels
    is_largest = labels == np.bincount(labels).argmax()
    sides = np.flatnonzero(is_largest), np.flatnonzero(~is_largest)
    grouped = replace(result, splits=(Split("1", *sides), Split("2", *reversed(sides))))
    assert guess(RunView(grouped), ACCURACY).value == pytest.approx(is_largest.mean())


def test_variants_are_told_apart_by_their_substitutions():
    result, parent = make_run("regression"), "MKVLA" * 20
    variants = [parent[:site] + "W" + parent[site + 1 :] for site in range(60, 100)] * 6
    items = replace(result.dataset.items, fields={"content": variants})
    run = RunView(replace(result, dataset=replace(result.dataset, items=items, kind="protein")))
    assert [run.identify(row)[1] for row in (0, 39)] == ["consensus with M61W", "consensus with A100W"]


def test_long_lineages_go_by_their_last_ranks_even_as_flat_classes():
    stem = "k__Bacteria; p__Firmicutes; c__Bacilli; o__Bacillales"
    lineages = tuple(f"{stem}; g__{genus}; s__{name}" for genus in ("Bacillus", "Listeria") for name in "ab")
    report = as_markdown(make_run("multiclass", lineages)).replace("\\", "")
    assert "… g__Listeria; s__b" in report
    assert "Firmicutes" not in report


def test_the_weakest_categories_have_the_lowest_f1():
    run = RunView(make_run("multiclass", 25, 1000))
    given = run.best.predictions.chosen.toarray().argmax(axis=1)
    precision, recall, f1, _ = precision_recall_fscore_support(run.target.labels, given)
    (table,) = weakest.weakest(run)
    shown = [run.target.categories.index(row[0]) for row in texts(table)]
    assert f1[shown] == pytest.approx(np.sort(f1)[:10])
    assert [row[2:4] for row in texts(table)] == [
        [f"{100 * precision[c]:.1f}", f"{100 * recall[c]:.1f}"] for c in shown
    ]


def test_a_categorys_typical_words_are_commonest_in_it(trained):
    content, labels = trained.dataset.items.content(), trained.target.labels
    assert all(trained.terms.by_category.values())
    for category, words in trained.terms.by_category.items():
        for word in words:
            uses = Counter(c for c, text in zip(labels, content, strict=True) if word in text.lower().split())
            assert uses.most_common(1)[0][0] == category


def test_two_classes_get_roc_and_average_precision():
    result = make_run("saved model", 2)
    run = RunView(result)
    positive = two_classes.positive_category(run)
    (table,) = two_classes.ranking(run)
    for row, model in zip(texts(table), result.models, strict=True):
        pair = run.target.labels == positive, model.predictions.scores.dense()[:, positive]
        assert row[1:3] == [f"{roc_auc_score(*pair):.3f}", f"{average_precision_score(*pair):.3f}"]
    assert list(two_classes.roc_curves(run))
    assert not list(two_classes.roc_curves(RunView(make_run("saved model", 3))))


def test_a_map_that_shows_nothing_is_left_out():
    result = make_run("multiclass")
    noise = np.random.default_rng(0).normal(size=result.projection.coordinates.shape)
    blurred = replace(result, projection=replace(result.projection, coordinates=noise))
    assert list(geometry.eigen_map(RunView(result)))
    assert not list(geometry.eigen_map(RunView(blurred)))


def test_more_labels_are_advised_only_while_the_curve_rises():
    result = make_run("multiclass")
    flat = replace(result, learning_curve=replace(result.learning_curve, scores=(0.5, 0.65, 0.65)))
    assert "Label more items" in steps(result) and "from 60.0% to 65.0%" in steps(result)
    assert "Label more items" not in steps(flat) and "Do not count on more labels" in steps(flat)


def test_a_run_no_better_than_guessing_is_told_so_first():
    result = make_run("multiclass")
    blind = [predict(result.dataset.target, result.splits, 0.0, seed) for seed in range(2)]
    assert steps(with_predictions(result, blind)).startswith("Check that the right columns were read")
    assert "right columns" not in steps(result)


def test_the_methods_paragraph_follows_the_settings():
    def paragraph(k, folds):
        stages = {
            "kernels": {"words": {"type": "spectrum", "k": k}},
            "models": {"svm": {"type": "svm", "input": "words", "C": 7}},
        }
        run = seqsvm.run({"data": {"train": samples.proteins()}, "evaluation": {"folds": folds}, **stages})
        return next(methods.paragraph(RunView(run._result))).text

    first, second = paragraph(2, 3), paragraph(4, 2)
    assert f"seqsvm {seqsvm.__version__}" in first and "60 proteins" in first and "C = 7" in first
    assert "k = 2" in first and "3-fold" in first
    assert "k = 4" in second and "2-fold" in second
