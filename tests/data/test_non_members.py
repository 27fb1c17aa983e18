"""Reading `labels.none` and `negatives`."""

from collections import Counter
from itertools import pairwise

import pytest

from seqsvm import Error
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.training.spec import Evaluation
from seqsvm.training.splits import lay_out_splits
from tests.data.reading import labels, load, write
from tests.samples import sites

TABLE = {"content": [f"item {n}" for n in range(7)], "label": ["a", "a", "b", "b", "rare", "0", ""]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"none": 0}, "a a b b rare -"),
        ({"none": ["0", ""]}, "a a b b rare - -"),
        ({"none": ""}, "a a b b rare 0 -"),
        ({"none": [], "min_count": 2}, "a a b b - -"),
        ({"min_count": 2}, "a a b b"),
    ],
)
def test_non_members_stay_with_no_category(settings, expected):
    dataset = load(TABLE, labels=settings)
    assert [label or "-" for label in labels(dataset)] == expected.split()
    assert dataset.target.task.name == "multiclass"


def test_in_multilabel_data_the_label_is_no_category():
    table = {"content": ["p q", "q r", "r s"], "label": ["a|b", "none", "b|none"]}
    assert labels(load(table, labels={"none": "none", "separator": "|"})) == ["a+b", "", "b"]


def test_unlabelled_items_include_those_that_a_table_of_labels_lacks():
    write("p.fa", ">p\nMKVL\n>q\nMHHL\n>r\nMDDL\n")
    dataset = load("p.fa", labels={"path": write("l.csv", "id,label\nq,x\n"), "none": [""]})
    assert (labels(dataset), dataset.settings.positive) == (["", "x", ""], "x")


def test_a_test_label_that_was_not_trained_on_is_none(warnings):
    test = {"content": ["x y", "y z"], "label": ["new", "a"]}
    assert labels(load(TABLE, test=test, labels={"none": ["", "0"]}))[-2:] == ["", "a"]
    assert warnings == ["1 label that was not trained on counts as none of the classes: new"]


def test_a_misspelt_label_is_named(warnings):
    load(TABLE, labels={"none": ["", "Rare"]})
    assert "has Rare, but no item has that label; did you mean rare" in warnings[0]


def fasta(name, sequences):
    return write(name, "".join(f">s{n}\n{sequence}\n" for n, sequence in enumerate(sequences)))


def test_each_shuffle_is_on_its_sources_side_of_every_split(warnings):
    dataset = load(fasta("p.fa", sites(20)), negatives="shuffle")
    contents = dataset.items.content()
    assert labels(dataset) == ["positive", ""] * 20
    assert contents[::2] == sites(20)
    for source, shuffle in zip(contents[::2], contents[1::2], strict=True):
        assert source != shuffle
        assert Counter(pairwise(source)) == Counter(pairwise(shuffle))
    for split in lay_out_splits(dataset, Evaluation(), 0)[1]:
        assert (split.test[1::2] == split.test[::2] + 1).all()
    assert "20 shuffles of the positives, with the same dinucleotides" in warnings[0]


def test_shuffles_follow_the_seed_and_not_the_test_set():
    def contents(seed, **more):
        settings = DataSettings(train=fasta("p.fa", sites(4)), negatives="shuffle", **more)
        dataset = load_dataset(settings, seed=seed)
        assert [(len(split.train), len(split.test)) for split in dataset.splits] == [(8, 6)] * len(more)
        return dataset.items.content()[:8]

    assert contents(0) == contents(0, test=fasta("t.fa", sites(3, seed=1))) != contents(1)


def test_only_members_are_shuffled_and_they_keep_their_groups_and_folds():
    table = {"content": sites(4), "label": ["a", "b", "x", "a"], "g": list("pqqp"), "f": list("1221")}
    columns = {"group": "g", "fold": "f"}
    dataset = load(table, columns=columns, labels={"none": "x"}, negatives="shuffle")
    assert labels(dataset) == ["a", "", "b", "", "", "a", ""]
    assert dataset.groups.tolist() == [0, 0, 1, 1, 1, 0, 0]
    assert dataset.splits[0].test.tolist() == [0, 1, 5, 6]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"negatives": "shuffle"}, "this is text data"),
        ({"negatives": "shuffle", "task": "clustering"}, "for classifiers"),
        ({"labels": {"none": "0"}, "task": "regression"}, "for classes"),
        ({"labels": {"none": ["0", "rare"]}, "positive": "a"}, "two classes, or with one"),
        ({"labels": {"none": ["a", "b", "rare", "0"]}}, "no training item has a label"),
    ],
)
def test_what_makes_no_sense_is_refused(settings, message):
    with pytest.raises(Error, match=message):
        load(TABLE, **settings)
