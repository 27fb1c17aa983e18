"""The best-hit baseline."""

import json

import numpy as np
import pytest
from Bio.Seq import reverse_complement

import seqsvm
from seqsvm.learners import BestHit
from tests import samples
from tests.explain.models import explain_items
from tests.kernels.test_homology import STRANGER, bits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANDOM = np.random.default_rng(0)
QUERY = samples.protein(RANDOM, length=90)
CLOSE, FAR = (samples.mutated(RANDOM, QUERY, rate) for rate in (0.1, 0.35))
OTHER = samples.protein(RANDOM, length=90)


def test_the_best_hit_scores_its_bits_and_the_rest_their_shortfall():
    fitted = BestHit().fit([FAR, OTHER, CLOSE], ["far", "other", "close"])
    close, far = bits(QUERY, CLOSE), bits(QUERY, FAR)
    expected = [[close, far - close, -close], [0, 0, 0]]
    np.testing.assert_allclose(fitted.decision_function([QUERY, STRANGER]), expected)
    assert fitted.predict([QUERY, STRANGER, ""]).tolist() == ["close", None, None]


def test_of_equal_hits_the_earlier_gives_the_label():
    assert BestHit().fit([CLOSE, CLOSE], ["z", "a"]).predict([QUERY]).tolist() == ["z"]


def test_a_hit_must_pass_the_e_value():
    assert BestHit(max_evalue=1e-90).fit([CLOSE, OTHER], ["a", "b"]).predict([QUERY]).tolist() == [None]


def test_multilabel_gives_just_the_labels_of_the_best_hit():
    members = np.array([[0, 1, 1], [1, 1, 0], [0, 0, 0]], bool)
    given = BestHit().fit([FAR, CLOSE, OTHER], members).predict([QUERY, OTHER, STRANGER])
    assert given.astype(int).tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 0]]


def test_dna_is_found_on_either_strand():
    genes = samples.families(4, 2, letters=list("ACGT"), length=200)
    fitted = BestHit(alphabet="dna").fit(genes["content"][:4], genes["label"][:4])
    assert fitted.predict(list(map(reverse_complement, genes["content"][4:]))).tolist() == genes["label"][4:]


def test_a_default_run_has_it_and_its_file_says_when_there_is_no_hit(cli, tmp_path):
    families = samples.families()
    run = seqsvm.run({"data": {"train": families}, "evaluation": {"folds": 2}, "preset": "quick"}, "run")
    assert list(run.models) == ["svm", "nb", "knn", "tree", "hit"]
    assert run.metrics["models"]["hit"]["accuracy"] == 1
    (tmp_path / "new.fasta").write_text(f">known\n{families['content'][5]}\n>stranger\n{STRANGER}\n")
    printed = cli("predict", "run/models/hit.seqsvm", "new.fasta", "--format", "jsonl").out
    known, stranger = map(json.loads, printed.splitlines())
    assert (known["labels"], stranger["labels"], stranger["note"]) == (["class2"], [], "no_hit")


def test_explain_shows_the_hits_behind_a_score():
    train = {"id": list("fco"), "content": [FAR, CLOSE, OTHER], "label": ["far", "close", "other"]}
    data = {"train": train, "test": {"id": ["q"], "content": [QUERY], "label": ["close"]}}
    model = seqsvm.run({"data": data, "models": {"hit": {"type": "best_hit"}}}).models["hit"]
    (found,) = explain_items(model, [QUERY], category="far")
    ((own, gain),), ((best, loss),) = found.listings[0].positive, found.listings[0].negative
    assert own.startswith("f: far (") and best.startswith("c: close (") and "% identical, E = " in best
    assert (gain, loss, found.score) == pytest.approx((bits(QUERY, FAR), -bits(QUERY, CLOSE), gain + loss))


def test_text_is_refused_before_training():
    with pytest.raises(seqsvm.Error, match=r"models\.hit.*reads protein or DNA"):
        seqsvm.run({"data": {"train": samples.documents(12)}, "models": {"hit": {"type": "best_hit"}}})
