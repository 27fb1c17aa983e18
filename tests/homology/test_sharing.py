"""A run's one search saves work and changes nothing."""

import numpy as np
import pytest

import seqsvm
from seqsvm.core.files import use_cache
from seqsvm.core.items import take
from seqsvm.homology import sharing
from seqsvm.homology.database import Database
from seqsvm.homology.sharing import sharing_searches
from seqsvm.storage import cache
from tests import samples
from tests.homology.oracle import assert_same_hits, families, variants


@pytest.fixture
def searched(monkeypatch):
    """How many queries and subjects each real search had."""
    sizes, search = [], sharing.search

    def counted(subjects, queries, *options):
        sizes.append((len(queries), len(subjects.sequences)))
        return search(subjects, queries, *options)

    monkeypatch.setattr(sharing, "search", counted)
    return sizes


@pytest.mark.parametrize("most", [None, 3])
@pytest.mark.parametrize("alphabet", ["protein", "dna"])
def test_a_fold_gets_just_what_a_fresh_search_gives(alphabet, most):
    """Some queries are crowded among all the sequences, and test sequences would displace their hits."""
    rng, (related, _) = np.random.default_rng(0), families(alphabet, rate=0.1)
    crowd = variants(300) if alphabet == "protein" else families("dna", 1, 90, rate=0.02, seed=1)[0]
    sequences = [*related, *crowd, *related[:5], ""]
    folds = [take(sequences, rng.permutation(len(sequences))[: len(sequences) // 2]) for _ in range(2)]
    strangers = families(alphabet, seed=5)[0]
    databases = [*folds, sequences, sequences[:10], sequences + strangers, related * 6]
    queries = sequences[::5] + strangers[:2]
    expected = [Database.of(each, alphabet).search(queries, most) for each in databases]
    assert expected[2].crowded.any() and not expected[2].crowded.all()
    with sharing_searches(sequences, alphabet):
        Database.of(folds[0], alphabet).search(queries[::-3])
        for each, hits in zip(databases, expected, strict=True):
            assert_same_hits(Database.of(each, alphabet).search(queries, most), hits)


def test_each_query_is_searched_once(searched):
    sequences, _ = families("protein")
    with sharing_searches(sequences, "protein"), use_cache(False):
        assert not searched
        Database.of(sequences[:16], "protein").search(sequences[:16])
        Database.of(sequences[8:], "protein").search(sequences, most=16)
        Database.of(sequences, "protein").search(sequences[::-1])
    assert searched == [(16, 24), (8, 24)]


def test_a_later_run_reads_the_cache_unless_a_sequence_changed(searched, monkeypatch):
    monkeypatch.setattr(cache, "_LEAST_SECONDS", -1)
    sequences, _ = families("protein")

    def search(sequences):
        with sharing_searches(sequences, "protein"):
            return Database.of(sequences, "protein").search(sequences[:5])

    assert_same_hits(search(sequences), search(sequences))
    assert len(searched) == 1
    search([*sequences[:-1], sequences[0]])
    assert len(searched) == 2


@pytest.mark.filterwarnings("ignore:.*near-duplicate")
def test_a_run_shares_one_search_between_its_folds(searched):
    pipeline = {
        "data": {"train": samples.families(), "kind": "protein"},
        "models": {"hit": {"type": "best_hit"}},
        "evaluation": {"folds": 3},
    }
    seqsvm.run(pipeline)
    assert sum(queries for queries, _ in searched) == 24
