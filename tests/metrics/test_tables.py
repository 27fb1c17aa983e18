"""A table of each item's best few scores, against the whole table that it was cut from."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from seqsvm.metrics.marks import as_marks, one_label_each, pairs_of
from seqsvm.metrics.ranking import break_even, roc_auc
from seqsvm.metrics.tables import AllScores, Keeping
from seqsvm.metrics.tables.selection import best_columns
from seqsvm.metrics.thresholds import category_cuts
from seqsvm.training.calibration import calibrate
from seqsvm.training.out_of_fold import OutOfFold

ITEMS, WIDTH = 3000, 400
RANDOM = np.random.default_rng(0)
LABELS = (RANDOM.random(ITEMS) ** 3 * WIDTH).astype(int)
TRUTH = one_label_each(LABELS, WIDTH)
SCORES = (RANDOM.normal(size=(ITEMS, WIDTH)) + 3 * TRUTH.toarray()).astype(np.float32)
EVERY_ITEM, EVERY_CATEGORY = np.arange(ITEMS), np.arange(WIDTH)
# As if the items were a few of very many, which is what brings the shortlists.
KEEPING = Keeping.for_tuning(one_label_each(np.arange(10**5) % WIDTH, WIDTH))


def cut_down(scores, columns=EVERY_CATEGORY):
    return KEEPING.keep(scores, columns, TRUTH, EVERY_ITEM)


@pytest.fixture(scope="module")
def short():
    return cut_down(SCORES)


@pytest.mark.parametrize(
    ("items", "width", "tuning_is_whole", "testing_is_whole"),
    [
        (9603, 118, True, True),
        (5000, 10_000, False, True),
        (5001, 10_000, False, False),
        (10**6, 60, True, True),
    ],
)
def test_the_size_of_the_data_decides_what_is_kept(items, width, tuning_is_whole, testing_is_whole):
    truth = one_label_each(np.arange(items) % width, width)
    tables = [
        keeping.keep(np.zeros((1, width)), np.arange(width), truth[:1], np.arange(1))
        for keeping in (Keeping.for_tuning(truth), Keeping.for_testing(truth))
    ]
    assert [table.is_whole for table in tables] == [tuning_is_whole, testing_is_whole]


def test_items_with_many_labels_keep_more_scores():
    truth = as_marks(np.broadcast_to(np.arange(1000) < 30, (9000, 1000)))
    table = Keeping.for_tuning(truth).keep(np.arange(1000.0)[None], np.arange(1000), truth[:1], np.arange(1))
    assert not np.isnan(table.dense()[0, -120:]).any()


@pytest.mark.parametrize("count", [1, 2, 7, 50])
def test_the_best_columns_are_those_of_a_stable_sort(count):
    scores = RANDOM.integers(0, 6, (200, 30)).astype(float)
    scores[scores == 0], scores[0] = -np.inf, np.nan
    assert np.array_equal(best_columns(scores, count), np.argsort(-scores, axis=1, kind="stable")[:, :count])


def test_the_best_and_the_true_labels_scores_are_exact(short):
    assert short.kept < 31 * ITEMS
    for ours, theirs in zip(short.best(20), AllScores(SCORES).best(20), strict=True):
        assert np.array_equal(ours, theirs)
    assert np.array_equal(short.of_members(TRUTH), SCORES[EVERY_ITEM, LABELS])
    assert np.isnan(short.at(np.arange(9), SCORES[:9].argmin(axis=1))).all()
    levels = np.full(WIDTH, 2.8)
    assert np.array_equal(pairs_of(short.above(levels)), np.nonzero(levels < SCORES))


def test_a_score_of_zero_is_kept_like_any_other():
    table = cut_down(np.zeros((ITEMS, WIDTH))).take(EVERY_ITEM[::-1]).only(EVERY_CATEGORY[::-1])
    assert not table.of_members(TRUTH[::-1][:, ::-1]).any()
    assert roc_auc(table.pooled(TRUTH[::-1][:, ::-1])) == pytest.approx(0.5)


def test_categories_that_a_model_never_saw_rank_last():
    table = cut_down(SCORES[:, 1::2], EVERY_CATEGORY[1::2])
    expected = np.where(LABELS % 2, SCORES[EVERY_ITEM, LABELS], -np.inf)
    assert np.array_equal(table.of_members(TRUTH), expected)
    assert (table.best(20)[0] % 2).all()


def test_batches_give_the_same_table_in_any_size_and_order(short):
    batches = np.array_split(np.random.default_rng(1).permutation(ITEMS), 7)
    parts = [(rows, KEEPING.keep(SCORES[rows], EVERY_CATEGORY, TRUTH[rows], rows)) for rows in batches]
    assert np.array_equal(KEEPING.join(parts).dense(), short.dense(), equal_nan=True)


@pytest.mark.parametrize("skill", [0, 1, 3])
def test_roc_is_estimated_without_favouring_the_true_labels(skill):
    truth = TRUTH.toarray()
    scores = SCORES + np.float32(skill - 3) * truth
    table, present = cut_down(scores), np.unique(LABELS)
    assert roc_auc(table.pooled(TRUTH)) == pytest.approx(
        roc_auc_score(truth.ravel(), scores.ravel()), abs=0.005
    )
    ours, exact = (
        list(map(roc_auc, each.by_category(TRUTH, present))) for each in (table, AllScores(scores))
    )
    assert np.mean(ours) == pytest.approx(np.mean(exact), abs=0.005)


def test_break_even_and_thresholds_hardly_move(short):
    whole = AllScores(SCORES)
    assert break_even(short.pooled(TRUTH)) == break_even(whole.pooled(TRUTH))
    ours, exact = ([cut.threshold for cut in category_cuts(TRUTH, each, None)[0]] for each in (short, whole))
    assert np.mean(np.equal(ours, exact)) > 0.98


def test_a_large_category_keeps_the_top_of_its_own_ranking():
    truth = as_marks(np.column_stack([EVERY_ITEM < 500, np.zeros((ITEMS, 2999), bool)]))
    scores = np.random.default_rng(2).standard_normal(truth.shape, np.float32) + 1.5 * truth.toarray()
    table = Keeping.for_tuning(truth).keep(scores, np.arange(3000), truth, EVERY_ITEM)
    (ranked,) = table.by_category(truth, np.arange(1))
    assert not table.is_whole
    assert break_even(ranked) == np.mean(np.argsort(-scores[:, 0])[:500] < 500)


def test_sums_along_a_row_are_estimated(short):
    rows = short.weighted_rows()
    np.testing.assert_allclose(rows.weights.sum(axis=1), WIDTH)
    assert np.array_equal(
        np.take_along_axis(SCORES, rows.categories, 1)[rows.weights > 0], rows.scores[rows.weights > 0]
    )
    assert (rows.weights * np.exp(rows.scores)).sum() == pytest.approx(np.exp(SCORES).sum(), rel=0.01)
    assert short.count_above(np.zeros(WIDTH)).sum() == pytest.approx((SCORES > 0).sum(), rel=0.02)


def test_calibration_finds_the_same_lines(short):
    ours, exact = (calibrate(OutOfFold(each, None, None), TRUTH, None) for each in (short, AllScores(SCORES)))
    assert np.median(np.abs(ours.slopes / exact.slopes - 1)) < 0.03
    assert np.median(np.abs(ours.intercepts / exact.intercepts - 1)) < 0.03
