import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from seqsvm.core.errors import Error
from seqsvm.core.items import Items, Split
from seqsvm.data.dataset import Dataset
from seqsvm.data.examine import examine
from seqsvm.data.reading import Reading
from seqsvm.data.settings import DataSettings
from seqsvm.evaluation import leakage, similarity
from seqsvm.evaluation.bands import describe_leakage
from seqsvm.evaluation.grouping import similar_groups
from seqsvm.evaluation.leakage import check_leakage
from seqsvm.features.tfidf import Tfidf
from seqsvm.features.words.stage import Words
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import make_target, per_category_splits

LETTERS = {"protein": "ACDEFGHIKLMNPQRSTVWY", "dna": "ACGT"}
FAMILY = np.arange(100) % 20


def dataset_of(content, kind):
    size = len(content) if isinstance(content, list) else content.shape[0]
    return Dataset(
        Items([""] * size, {"content": content}),
        make_target("multiclass", size),
        kind,
        DataSettings(),
        Reading(kind=kind, fields=("content",)),
    )


def families(kind="protein", mutations=1):
    random, letters = np.random.default_rng(0), list(LETTERS[kind])
    sequences = random.choice(letters, (20, 120))[FAMILY]
    for sequence in sequences:
        sequence[random.integers(0, 120, mutations)] = random.choice(letters, mutations)
    return dataset_of(["".join(sequence) for sequence in sequences], kind)


def peptides():
    """Too short for a search, so they are compared by their k-mers."""
    return dataset_of([sequence[:18] for sequence in families(mutations=20).items.content()], "protein")


def first_against_rest(size, train):
    return [Split("test", np.arange(train), np.arange(train, size))]


def same_partition(one, other):
    return np.array_equal(one[:, None] == one, other[:, None] == other)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(similarity, "_BLOCK_ROWS", 17)
    monkeypatch.setattr(similarity, "_BLOCK_COLUMNS", 41)


@pytest.mark.parametrize("kind", LETTERS)
def test_plain_folds_warn_and_grouped_ones_split_no_family(kind):
    dataset = families(kind)
    with pytest.warns(UserWarning, match="flatter the scores; set evaluation"):
        check_leakage(dataset, make_folds(dataset.target, None, 5, 0))
    with warnings.catch_warnings(action="error"):
        groups = similar_groups(dataset, None, 5).groups
        found = check_leakage(dataset, make_folds(dataset.target, groups, 5, 0))
    assert same_partition(groups, FAMILY)
    assert (len(found.rows), found.near.sum()) == (100, 0)


@pytest.mark.parametrize("threshold", [None, 0.55])
def test_groups_are_the_connected_parts_of_the_whole_matrix(threshold):
    dataset = families(mutations=14)
    joined = Spectrum(k=3).gram(dataset.items.content()) >= (threshold or 0.5) - 1e-9
    parts, expected = connected_components(joined)
    assert 20 < parts < 100
    assert same_partition(similar_groups(dataset, threshold, 5).groups, expected)


def test_the_datas_own_groups_are_kept_and_an_outsize_group_warns():
    dataset = replace(families(), groups=np.maximum(np.arange(100), 9))
    with pytest.warns(UserWarning, match="put 50 of the 100 items in one group"):
        assert same_partition(similar_groups(dataset, None, 5).groups, np.maximum(FAMILY, 9))


@pytest.mark.filterwarnings("ignore:.*flatter")
@pytest.mark.parametrize("layout", ["test set", "folds", "tasks"])
def test_nearest_is_the_most_similar_item_across_a_split(layout):
    dataset = peptides()
    splits = {
        "test set": first_against_rest(100, 55),
        "folds": make_folds(dataset.target, None, 3, 0),
        "tasks": per_category_splits(dataset.target),
    }[layout]
    gram, expected = Spectrum(k=3).gram(dataset.items.content()), np.zeros(100)
    for split in splits:
        expected[split.test] = np.maximum(
            expected[split.test], gram[np.ix_(split.test, split.train)].max(axis=1)
        )
    found = check_leakage(dataset, splits)
    assert found.rows.tolist() == sorted({row for split in splits for row in split.test})
    assert found.nearest == pytest.approx(expected[found.rows], abs=2e-5)


@pytest.mark.filterwarnings("ignore:.*flatter")
def test_text():
    train = ["wheat exports rose in may", "the bank cut its rates", "oil prices fell", "", "1 2"]
    test = ["The bank cut its rates", "In May, wheat exports rose!", "gold mine opens", "gold mine opens", ""]
    found = check_leakage(dataset_of(train + test, "text"), first_against_rest(10, 5))
    assert found.duplicate.tolist() == [True, False, False, False, False]
    assert found.nearest.tolist() == [1, 1, 0, 0, 0]
    assert describe_leakage(found, make_target("multiclass", 10), {})["near_duplicates"] == 1


@pytest.mark.filterwarnings("ignore:.*flatter")
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (np.array([[0.0, 1], [2, 3], [-0.0, 1], [2, 3.001]]), "vectors"),
        (sparse.csr_array(np.array([[0.0, 1], [2, 3], [0, 1], [1, 0]])), "vectors"),
        (["12", "34", "12", "56"], "text"),
    ],
)
def test_without_a_similarity_only_exact_copies_count(content, kind):
    dataset = dataset_of(content, kind)
    assert check_leakage(dataset, first_against_rest(4, 2)).duplicate.tolist() == [True, False]
    assert same_partition(similar_groups(dataset, None, 2).groups, np.array([0, 1, 0, 2]))


def test_many_copies_of_a_vector_are_not_blamed_on_a_threshold():
    with pytest.warns(UserWarning, match="put 3 of the 4 items in one group.*; remove the repeated items$"):
        similar_groups(dataset_of(np.eye(2)[[0, 0, 0, 1]], "vectors"), None, 2)


def test_vectors_take_no_threshold():
    with pytest.raises(Error, match="group_similar: true"):
        similar_groups(dataset_of(np.eye(3), "vectors"), 0.8, 2)


@pytest.mark.filterwarnings("ignore:.*flatter")
def test_large_data_is_sampled(monkeypatch):
    dataset, splits = peptides(), first_against_rest(100, 50)
    whole = check_leakage(dataset, splits)
    monkeypatch.setitem(leakage._MOST_PAIRS, "protein", 600)
    monkeypatch.setattr(leakage, "_FEWEST_CHECKED", 5)
    sample = check_leakage(dataset, splits)
    assert len(sample.rows) == 12
    assert sample.nearest == pytest.approx(whole.nearest[sample.rows - 50], abs=2e-5)


@pytest.mark.filterwarnings("ignore:.*flatter")
def test_the_sample_follows_the_seed(monkeypatch):
    monkeypatch.setitem(leakage._MOST_PAIRS, "protein", 600)
    monkeypatch.setattr(leakage, "_FEWEST_CHECKED", 5)
    dataset, splits = peptides(), first_against_rest(100, 50)
    first, again, other = (check_leakage(dataset, splits, seed).rows.tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.filterwarnings("ignore:.*flatter")
@pytest.mark.parametrize(
    ("kind", "one", "other", "copies"),
    [
        ("text", "Hello there all", " hello there ALL", True),
        ("text", "Hello there all", "Hello there, all", False),
        ("protein", "MKVLAWHH", "mk-vl.awhh*", True),
        ("protein", "MKVLAWHH", "MKVL*AWHH", False),
        ("protein", "MKVLTWHH", "MKVLUWHH", False),
        ("dna", "ACGTTGCAAC", "acguugcaac", True),
        ("dna", "--", "--", False),
    ],
)
def test_check_and_run_agree_on_what_a_duplicate_is(kind, one, other, copies):
    dataset = dataset_of([one, "GGGGGGGGGGGG", other], kind)
    assert check_leakage(dataset, first_against_rest(3, 2)).duplicate.tolist() == [copies]
    assert bool(examine(dataset, shortest=1).duplicates) == copies


def test_a_group_that_is_nearly_all_the_data_is_warned_of():
    dataset = dataset_of(np.eye(100), "vectors")
    lopsided = replace(dataset, groups=np.maximum(np.arange(100), 89))
    with pytest.warns(UserWarning, match="One group holds 90 of the 100 items, .* the other 10;"):
        check_leakage(lopsided, make_folds(dataset.target, lopsided.groups, 5, 0))
    with pytest.warns(UserWarning, match="90 of the 95 training items, so tuning"):
        check_leakage(lopsided, first_against_rest(100, 95))
    halves = replace(dataset, groups=np.arange(100) // 50)
    with warnings.catch_warnings(action="error"):
        check_leakage(halves, make_folds(dataset.target, halves.groups, 5, 0))


def test_nothing_is_checked_when_nothing_is_held_out():
    assert check_leakage(families(), first_against_rest(100, 0)) is None
    assert check_leakage(families(), [Split("all", np.arange(100), np.arange(100))]) is None


@pytest.mark.parametrize("bytes_per_character", [8, 10**15], ids=["at once", "in parts"])
def test_text_is_weighted_as_a_whole(monkeypatch, bytes_per_character):
    monkeypatch.setattr(similarity, "_BYTES_PER_CHARACTER", bytes_per_character)
    random = np.random.default_rng(0)
    words = [a + b for a in "abcdefghij" for b in "klmnopqrst"]
    texts = ["12"] * 41 + [" ".join(random.choice(words[: 20 + row], 12)) for row in range(80)]
    rows = Tfidf().fit_apply(Words().fit_apply(texts)[1])[1].toarray()
    found = check_leakage(dataset_of(texts, "text"), first_against_rest(121, 100))
    assert found.nearest == pytest.approx((rows[100:] @ rows[:100].T).max(axis=1), abs=2e-5)


def test_blocks_shrink_to_fit_the_memory_that_is_left(monkeypatch):
    dataset = families()
    monkeypatch.setattr(similarity, "headroom", lambda: 250_000)
    widths = {
        block.shape[1]
        for *_, block in similarity.similarity_for(dataset).blocks(FAMILY, np.arange(100), False)
    }
    assert widths == {25}
