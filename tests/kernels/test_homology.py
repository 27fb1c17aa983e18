"""The homology kernel, against its formula on Biopython's alignment scores."""

import numpy as np
import pytest
from Bio import Align
from Bio.Align import substitution_matrices

import seqsvm
from seqsvm.kernels import Homology
from tests import samples
from tests.explain.models import explain_items, trained

DATA = samples.families()
TRAIN, NEW = DATA["content"][:18], DATA["content"][18:]
STRANGER = samples.protein(np.random.default_rng(9), length=80)


def bits(first, second):
    matrix = substitution_matrices.load("BLOSUM62")
    aligner = Align.PairwiseAligner(mode="local", substitution_matrix=matrix)
    aligner.open_gap_score, aligner.extend_gap_score = -12, -1
    return (0.267 * aligner.score(first, second) - np.log(0.041)) / np.log(2)


def rows(sequences):
    scores = np.array([[bits(sequence, known) for known in TRAIN] for sequence in sequences])
    return np.log(1 + np.maximum(scores - 30, 0) / 5)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_it_is_the_cosine_between_rows_of_hits():
    known, new = unit(rows(TRAIN)), unit(rows(NEW))
    np.testing.assert_allclose(Homology().gram(TRAIN), known @ known.T, atol=1e-6)
    np.testing.assert_allclose(Homology().gram(NEW, TRAIN), new @ known.T, atol=1e-6)


def test_a_few_weak_hits_are_not_scaled_up_to_a_sure_thing():
    fragment = STRANGER[:30] + TRAIN[0][20:36] + STRANGER[30:]
    row = rows([fragment])
    assert 0 < np.linalg.norm(row) < 2.5
    np.testing.assert_allclose(Homology().gram([fragment], TRAIN), row / 2.5 @ unit(rows(TRAIN)).T, atol=1e-6)


def test_a_sequence_with_no_hit_has_no_features_and_another_kernel_decides():
    assert not Homology().gram([STRANGER], TRAIN).any()
    kernels = {"hits": {"type": "homology"}, "letters": {"type": "spectrum", "k": 1}}
    kernels["both"] = {"type": "sum", "input": ["hits", "letters"]}
    given = [
        trained(TRAIN, DATA["label"][:18], {"type": "svm", "input": name}, kernels=kernels).predict(
            [STRANGER]
        )
        for name in ("hits", "both")
    ]
    assert given[0] == [None] and given[1][0] in DATA["label"]


def test_explain_names_the_homologues_that_a_score_rests_on():
    stages = {"kernels": {"hits": {"type": "homology"}}, "models": {"svm": {"type": "svm", "input": "hits"}}}
    train = {name: column[:18] for name, column in DATA.items()}
    with pytest.warns(match="near-duplicate|identi"):
        model = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}, **stages}).models["svm"]
    (found,) = explain_items(model, [NEW[4]])
    (listing,) = found.listings
    assert listing.unit == "homologues" and found.labels == ["class2"]
    assert sorted(name for name, _ in listing.positive) == [f"f4m{member}: class2" for member in range(3)]
    assert found.bias + sum(value for _, value in listing.positive) == pytest.approx(found.score)


def test_text_is_refused():
    with pytest.raises(seqsvm.Error, match="reads protein or DNA"):
        Homology(alphabet="text").gram(["wheat"])
