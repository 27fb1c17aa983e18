"""Percent identity: the nearest relative, `max_identity`, and what the report and `init` make of them."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
import yaml
from Bio.Align import PairwiseAligner, substitution_matrices
from scipy.sparse.csgraph import connected_components

import seqsvm
from seqsvm.commands.init.starter import write_starter
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.evaluation import leakage
from seqsvm.evaluation.grouping import identity_groups, similar_groups
from seqsvm.evaluation.leakage import check_leakage
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.training.spec import Evaluation
from seqsvm.training.splits import lay_out_splits, training_set_of
from tests import samples
from tests.evaluation.test_leakage import LETTERS, dataset_of, first_against_rest, same_partition

pytestmark = pytest.mark.filterwarnings("ignore:.*(flatter|folds are uneven)")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def drawn(random, length=120, kind="protein"):
    return "".join(random.choice(list(LETTERS[kind]), length))


def mutated(random, sequence, identity, kind="protein"):
    """The ends stay as they are, so that a local alignment spans the whole."""
    letters = list(sequence)
    for place in random.choice(
        range(6, len(letters) - 6), round((1 - identity) * len(letters)), replace=False
    ):
        letters[place] = random.choice([other for other in LETTERS[kind] if other != letters[place]])
    return "".join(letters)


def families(random, count, size, identity):
    parents = [drawn(random) for _ in range(count)]
    return [mutated(random, parents[row % count], identity) for row in range(count * size)]


def identity_by_biopython(one, other):
    blosum = substitution_matrices.load("BLOSUM62")
    aligner = PairwiseAligner(
        mode="local", substitution_matrix=blosum, open_gap_score=-12, extend_gap_score=-1
    )
    best = aligner.align(one, other)[0]
    spans = (best.coordinates[:, -1] - best.coordinates[:, 0]) / [len(one), len(other)]
    return best.counts().identities / best.length if best.score > 80 and spans.max() >= 0.5 else 0


@pytest.mark.parametrize(("kind", "identities"), [("protein", [0.5, 0.75, 0.95]), ("dna", [0.9, 0.95])])
def test_the_nearest_relative_is_given_in_percent_identity(random, kind, identities):
    train = [drawn(random, 200, kind) for _ in range(6)]
    relatives = [mutated(random, train[row], share, kind) for row, share in enumerate(identities)]
    fragment, one_domain_shared = train[3][:60], train[4][:60] + drawn(random, 140, kind)
    test = [*relatives, fragment, one_domain_shared, drawn(random, 200, kind), train[5].lower()]
    found = check_leakage(dataset_of(train + test, kind), first_against_rest(6 + len(test), 6))
    assert found.measure == "identity"
    assert found.nearest == pytest.approx([*identities, 1, 0, 0, 1], abs=0.02)
    assert np.flatnonzero(found.duplicate).tolist() == [len(test) - 1]


def test_clusters_are_the_connected_parts_of_biopythons_identities(random):
    sequences = families(random, 6, 5, 0.8)
    identities = np.array([[identity_by_biopython(a, b) for b in sequences] for a in sequences])
    counts = set()
    for threshold in (0.3, 0.67, 0.9):
        parts, expected = connected_components(identities >= threshold)
        assert same_partition(
            identity_groups(dataset_of(sequences, "protein"), threshold, 1).groups, expected
        )
        counts.add(parts)
    assert len(counts) == 3


def test_two_clumps_of_near_copies_are_joined_though_each_crowds_out_the_other(random):
    one = drawn(random)
    parents = [one, mutated(random, one, 0.6)]
    sequences = [mutated(random, parent, 0.98) for parent in parents for _ in range(110)] + [drawn(random)]
    assert np.bincount(identity_groups(dataset_of(sequences, "protein"), 0.5, 1).groups).tolist() == [220, 1]
    assert len(set(identity_groups(dataset_of(sequences, "protein"), 0.8, 1).groups)) == 3


@pytest.mark.parametrize("run", ["Q" * 70, "N" * 70, "QQQN" * 20])
def test_low_complexity_joins_no_strangers_and_parts_no_relatives(random, run):
    strangers = [drawn(random, 30) + run + drawn(random, 30) for _ in range(8)]
    assert Spectrum(k=3).gram(strangers).min() > 0.8
    dataset = dataset_of([*strangers, "WW" + strangers[0][2:]], "protein")
    for grouping in (identity_groups(dataset, 0.3, 1), similar_groups(dataset, None, 1)):
        assert grouping.groups.tolist() == [*range(8), 0]


def test_folds_and_inner_folds_keep_clusters_and_given_groups_whole(random):
    dataset = replace(
        dataset_of(families(random, 20, 4, 0.85), "protein"), groups=np.maximum(np.arange(80), 1)
    )
    evaluation, family = Evaluation(max_identity=0.3), np.maximum(np.arange(80) % 20, 1)
    grouped, splits = lay_out_splits(dataset, evaluation, 0)
    for split in splits:
        assert not set(family[split.train]) & set(family[split.test])
        for fold in training_set_of(grouped, split, evaluation, 0)[1].folds:
            assert not set(family[split.train[fold.train]]) & set(family[split.train[fold.test]])
    assert "19 groups, the largest of 8" in grouped.grouping
    assert "30% identity or more over at least half of the shorter sequence, or the same" in grouped.grouping


@pytest.mark.parametrize("layout", ["test set", "folds"])
def test_a_test_item_never_joins_two_training_groups(random, layout):
    train = [drawn(random) for _ in range(6)]
    splits = first_against_rest(8, 6)
    if layout == "folds":
        splits.append(Split("other", splits[0].test, splits[0].train))
    dataset = replace(
        dataset_of([*train, train[0] + train[1], drawn(random)], "protein"), splits=tuple(splits)
    )
    evaluation = Evaluation(max_identity=0.3)
    grouped, splits = lay_out_splits(dataset, evaluation, 0)
    assert len(set(training_set_of(grouped, splits[0], evaluation, 0)[1].groups)) == 6


def test_what_max_identity_cannot_do_is_named(random):
    with pytest.raises(Error, match=r"joins 20 of the 20 sequences into one cluster.* a higher threshold"):
        identity_groups(dataset_of(families(random, 1, 20, 0.7), "protein"), 0.3, 5)
    with pytest.raises(Error, match=r"variants of one sequence.* leave out max_identity"):
        identity_groups(dataset_of(families(random, 1, 20, 0.98), "protein"), 0.3, 5)
    with pytest.raises(Error, match="these items are text"):
        identity_groups(dataset_of(["a b", "c d"], "text"), 0.3, 5)
    with pytest.warns(UserWarning, match="under 20 residues"):
        identity_groups(dataset_of([drawn(random, 9) for _ in range(20)], "protein"), 0.3, 5)
    with pytest.raises(Error, match=r"0\.3 for 30%"):
        Evaluation(max_identity=30)


def test_the_check_searches_for_a_sample_unless_the_run_searches_anyway(random, monkeypatch):
    dataset, splits = dataset_of(families(random, 20, 3, 0.8), "protein"), first_against_rest(60, 20)
    monkeypatch.setattr(leakage, "_MOST_SEARCHED", 7)
    sample, whole = check_leakage(dataset, splits), check_leakage(dataset, splits, search_all=True)
    assert (len(sample.rows), len(whole.rows)) == (7, 40)
    assert sample.nearest.tolist() == whole.nearest[sample.rows - 20].tolist()


def test_variants_get_no_advice_to_group(random):
    dataset = dataset_of(families(random, 1, 30, 0.98), "protein")
    with warnings.catch_warnings(action="error"):
        assert check_leakage(dataset, first_against_rest(30, 20)).near.all()


def test_the_report_holds_the_svm_against_the_best_hit_by_identity(random, tmp_path):
    """The label is a motif, which relatives share. Only the SVM can find it in a stranger."""
    labels, motifs = list("ab" * 20), {"a": "WHWCWH", "b": "MYMFMY"}
    train = [drawn(random, 60) + motifs[label] for label in labels]
    test = [mutated(random, sequence, 0.8) for sequence in train[:20]]
    test += [drawn(random, 60) + motifs[label] for label in labels[20:]]
    pipeline = {
        "data": {"train": {"content": train, "label": labels}, "test": {"content": test, "label": labels}},
        "kernels": {"k": {"type": "spectrum"}},
        "models": {"svm": {"type": "svm", "input": "k"}, "hit": {"type": "best_hit"}},
    }
    found = seqsvm.run(pipeline, tmp_path).metrics["leakage"]
    assert found["bands"] == [
        {"name": "no relative", "items": 20, "models": {"svm": 1, "hit": 0}},
        {"name": "70 to 90%", "items": 20, "models": {"svm": 1, "hit": 1}},
    ]
    report = (tmp_path / "report.md").read_text()
    assert "accuracy 100.0% against 50.0%" in report
    assert "ahead with no relative (100.0% against 0.0%); and level at 70 to 90%" in report
    assert "20 have a relative with 70% identity or more over at least half" in report


def started(folder, sequences, labels):
    samples.write_csv(folder / "t.csv", {"content": sequences, "label": labels})
    findings = write_starter(folder / "p.yaml", [str(folder / "t.csv")], [], {})
    text = (folder / "p.yaml").read_text()
    return yaml.safe_load(text).get("evaluation"), " ".join(findings) + text


def test_init_chooses_the_strictest_identity_that_leaves_fair_folds(random, tmp_path):
    labels = list("ab" * 20)
    assert started(tmp_path, families(random, 10, 4, 0.8), labels)[0] == {"max_identity": 0.3}
    evaluation, said = started(tmp_path, families(random, 1, 40, 0.72), labels)
    assert evaluation == {"max_identity": 0.7}
    assert "At 50% identity one cluster would hold more" in said
    evaluation, said = started(tmp_path, families(random, 10, 4, 0.85), list("abcdefghij" * 4))
    assert evaluation == {"max_identity": 0.9}
    assert "many classes would each be a single cluster" in said


def test_init_says_nothing_of_grouping_variants(random, tmp_path):
    evaluation, said = started(tmp_path, families(random, 1, 40, 0.98), list("ab" * 20))
    assert evaluation is None
    assert "max_identity" not in said
    assert "group_similar" not in said
