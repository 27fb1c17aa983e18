"""What a search finds, and the figures that it gives."""

import math
import pickle

import numpy as np
import pytest
from scipy.optimize import brentq

from seqsvm.core.errors import Error
from seqsvm.core.executor import running_on
from seqsvm.core.threads import limit_threads
from seqsvm.homology import banded, prefilter, search, smith_waterman
from seqsvm.homology.composition import lambda_ratios
from seqsvm.homology.database import Database
from seqsvm.homology.packed import Packed
from seqsvm.homology.pairs import score_pairs
from seqsvm.homology.scoring import scoring_system
from seqsvm.storage.codec import decode, encode
from tests.homology.oracle import (
    LETTERS,
    aligner,
    assert_same_hits,
    evolved,
    families,
    random_sequence,
    strand,
    variants,
)

both_alphabets = pytest.mark.parametrize("alphabet", ["protein", "dna"])


def all_pairs(queries, subjects):
    return np.array([(q, s, 0) for q in range(len(queries)) for s in range(len(subjects))])


def all_scores(queries, subjects, alphabet):
    """With no prefilter."""
    packed = Packed.of(queries, alphabet), Packed.of(subjects, alphabet)
    return score_pairs(*packed, all_pairs(queries, subjects)).reshape(len(queries), -1)


@both_alphabets
def test_relatives_are_found_with_biopythons_scores(alphabet):
    sequences, family = families(alphabet, rate=0.2 if alphabet == "protein" else 0.1)
    hits, judge = Database.of(sequences, alphabet).search(sequences), aligner(alphabet)
    np.testing.assert_array_equal(hits.matrix(hits.bits).toarray() > 40, family[:, None] == family)
    pairs = zip(hits.query, hits.subject, hits.reverse, strict=True)
    expected = [judge.score(strand(sequences[q], reverse), sequences[s]) for q, s, reverse in pairs]
    np.testing.assert_array_equal(hits.score, expected)
    assert hits.reverse.any() == (alphabet == "dna") and not hits.crowded.any()
    np.testing.assert_array_equal(np.lexsort((hits.subject, -hits.score, hits.query)), range(len(hits)))
    np.testing.assert_array_equal(hits.best().subject, range(len(sequences)))


def test_unrelated_pairs_of_any_length_have_biopythons_scores():
    rng = np.random.default_rng(0)
    sequences = [random_sequence(rng, "protein", length) for length in [*range(1, 20), 63, 64, 65, 130]]
    packed, judge = Packed.of(sequences, "protein"), aligner("protein")
    pairs = rng.permutation(all_pairs(sequences, sequences))
    expected = [judge.score(packed.masked(q), packed.masked(s)) for q, s, _ in pairs]
    np.testing.assert_array_equal(score_pairs(packed, packed, pairs), expected)


@both_alphabets
def test_identity_and_coverage_are_those_of_a_best_alignment(alphabet):
    sequences, _ = families(alphabet, count=2, size=4, rate=0.12, seed=1)
    database = Database.of(sequences, alphabet)
    hits = database.search(sequences)
    found = database.align(sequences, hits)
    assert len(hits) >= 32
    for row, (q, s) in enumerate(zip(hits.query, hits.subject, strict=True)):
        query, subject = strand(sequences[q], hits.reverse[row]), sequences[s]
        equally_good = {
            (each.counts().identities / each.length, *np.ptp(each.coordinates, axis=1))
            for each in aligner(alphabet).align(query, subject)
        }
        spans = found.query_coverage[row] * len(query), found.subject_coverage[row] * len(subject)
        assert (found.identity[row], *np.round(spans)) in equally_good


def test_bits_and_evalue_by_hand():
    query = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGE"
    alone = Database.of([query], "protein").search([query])
    assert alone.bits[0] == pytest.approx((0.267 * alone.score[0] - math.log(0.041)) / math.log(2))
    assert Database.of([query, "P" * 360], "protein").search([query]).evalue == pytest.approx(
        10 * alone.evalue, rel=1e-9, abs=0
    )
    effective = 400 * math.exp(-(1.9 * 100 - 30) / 400)
    evalue = scoring_system("protein").evalues(np.array([100.0]), np.array([400]), np.array([400]))
    assert evalue[0] == pytest.approx(0.041 * effective**2 * math.exp(-26.7), rel=1e-9, abs=0)


def test_a_pairs_lambda_solves_its_equation():
    rng = np.random.default_rng(0)
    sequences = ["".join(rng.choice(list("ACGT"), 300, p=[0.15, 0.35, 0.35, 0.15])) for _ in range(2)]
    packed = Packed.of(sequences, "dna")
    match = packed.frequencies[0] @ packed.frequencies[1]
    root = brentq(lambda x: match * math.exp(2 * x) + (1 - match) * math.exp(-3 * x) - 1, 0.1, 2)
    assert root < 0.6
    assert lambda_ratios(packed, packed, np.array([[0, 1]]))[0] == pytest.approx(root / 0.634, rel=1e-5)


@pytest.mark.parametrize(("alphabet", "rich_in"), [("protein", ""), ("protein", "KEN"), ("dna", "GC")])
def test_random_sequences_hit_about_as_often_as_promised(alphabet, rich_in):
    rng = np.random.default_rng(0)
    weights = scoring_system(alphabet).background * np.where(np.isin(LETTERS[alphabet], list(rich_in)), 2, 1)
    letters = rng.choice(LETTERS[alphabet], (300, 250), p=weights / weights.sum())
    sequences = ["".join(row) for row in letters]
    queries, subjects = sequences[:200], sequences[200:]
    packed, pairs = (
        (Packed.of(queries, alphabet), Packed.of(subjects, alphabet)),
        all_pairs(queries, subjects),
    )
    scores, lengths = score_pairs(*packed, pairs) * lambda_ratios(*packed, pairs), np.array(250)
    evalues = scoring_system(alphabet).evalues(scores, lengths, lengths) * len(subjects)
    promised = len(queries)  # at E = 1
    assert promised / 2 < (evalues <= 1).sum() < 1.5 * promised
    # Chance alignments are the weakest of all, and the prefilter passes only some.
    hits = Database.of(subjects, alphabet).search(queries, least_bits=0)
    assert promised / 10 < (hits.evalue <= 1).sum() < 1.5 * promised


@pytest.mark.parametrize(
    ("alphabet", "repeat"), [("protein", "Q"), ("protein", "N"), ("protein", "GPP"), ("dna", "CA")]
)
def test_a_repeat_joins_no_strangers_and_costs_no_coverage(alphabet, repeat):
    rng = np.random.default_rng(0)
    sequences = [random_sequence(rng, alphabet, 80) + repeat * 40 for _ in range(5)]
    database = Database.of(sequences, alphabet)
    hits = database.search(sequences)
    assert hits.query.tolist() == hits.subject.tolist() == [0, 1, 2, 3, 4]
    found = database.align(sequences, hits)
    assert {*found.identity, *found.query_coverage, *found.subject_coverage} == {1.0}


@both_alphabets
def test_little_of_a_random_sequence_is_masked(alphabet):
    packed = Packed.of([random_sequence(np.random.default_rng(0), alphabet, 200_000)], alphabet)
    assert (packed.codes != packed.unmasked).mean() < 0.003


def test_short_sequences_find_their_like():
    peptides = ["GIGKFLHSAKKFGKAFVGEIMNS", "ILPWKWPWWPWRR", "GLFDIVKKVVGALGSL"]
    hits = Database.of(peptides, "protein").search(["GIGKFLHSAGKFGKAFV", "GLFDIIKKIAGALGSL"], least_bits=25)
    assert hits.subject.tolist() == [0, 2]
    guide = "TGAGGTAGTAGGTTGTAT"
    assert Database.of([guide], "dna").search([guide.replace("T", "u")]).score.tolist() == [36]


def test_sequences_are_read_as_residues_and_may_be_empty():
    sequence = families("protein")[0][0]
    database = Database.of(["", "XXXXXXXXXXXXXXXXXXXXXXXX", sequence.lower() + "*", "é"], "protein")
    queries = ["", "X" * 24, f"1 {sequence[:50]}--{sequence[50:]}"]
    hits = database.search(queries)
    assert (hits.shape, hits.query.tolist(), hits.subject.tolist()) == ((3, 4), [2], [2])
    assert database.align(queries, hits).query_coverage.tolist() == [1.0]
    nothing = database.search([])
    assert len(nothing) == len(database.align([], nothing).identity) == len(nothing.best()) == 0
    assert Database.of([], "dna").search(["ACGT"]).matrix(np.empty(0)).shape == (1, 0)
    with pytest.raises(Error, match="not text"):
        Database.of(["a cat"], "text")


def test_a_crowded_query_aligns_few_subjects_and_among_them_the_nearest():
    library = variants(1500, length=250)
    queries, hits = library[-20:], Database.of(library, "protein").search(library[-20:])
    assert hits.crowded.all() and np.bincount(hits.query).max() <= 64
    assert [library[row] for row in hits.best().subject] == queries

    fresh = [query[:100] + "W" + query[101:] for query in queries]
    few = Database.of(library, "protein").search(fresh, most=16)
    assert np.bincount(few.query).max() <= 16
    np.testing.assert_array_equal(few.best().score, all_scores(fresh, library, "protein").max(axis=1))


def test_hits_do_not_depend_on_the_batch_or_on_how_work_is_cut(monkeypatch):
    sequences = families("protein")[0] + variants(400)
    queries, database = sequences[::7] + sequences[:2], Database.of(sequences, "protein")
    together = database.search(queries)
    assert together.crowded.any() and not together.crowded.all()
    for row in 0, 1, 30, len(queries) - 1:
        alone, its = database.search([queries[row]]), together.take(together.query == row)
        assert (alone.subject.tolist(), alone.evalue.tolist()) == (its.subject.tolist(), its.evalue.tolist())
    identities = database.align(queries, together.best()).identity
    monkeypatch.setattr(search, "_LETTERS_PER_JOB", 300)
    monkeypatch.setattr(search, "_HITS_PER_JOB", 7)
    monkeypatch.setattr(banded, "_CELLS_PER_CALL", 100)
    with limit_threads(3):
        assert_same_hits(database.search(queries), together)
        np.testing.assert_array_equal(database.align(queries, together.best()).identity, identities)


def test_a_batch_with_more_candidates_than_one_call_holds():
    library = variants(400, length=40)
    packed = Packed.of(library, "protein")
    index = search.Subjects(library, "protein").index
    rows, _ = prefilter.find_candidates(packed, packed, index)
    assert len(rows) > prefilter._ROWS_PER_CALL
    last, _ = prefilter.find_candidates(Packed.of(library[-1:], "protein"), packed, index)
    np.testing.assert_array_equal(rows[rows[:, 0] == 399, 1:], last[:, 1:])


def test_a_cluster_is_sent_the_sequences_and_no_index():
    sizes = []

    class Elsewhere:
        def map(self, function, shared, jobs):
            sizes.append(len(pickle.dumps(shared)))
            function, shared, jobs = pickle.loads(pickle.dumps((function, shared, jobs)))
            return (pickle.loads(pickle.dumps(function(shared, job))) for job in jobs)

    sequences, _ = families("dna")
    database = Database.of(sequences, "dna")
    hits = database.search(sequences)
    identity = database.align(sequences, hits).identity
    with running_on(Elsewhere()):
        assert_same_hits(database.search(sequences), hits)
        np.testing.assert_array_equal(database.align(sequences, hits).identity, identity)
    assert len(sizes) == 3 and max(sizes) < 2 * sum(map(len, sequences))


@pytest.mark.parametrize("length", [6500, 8300], ids=["overflows the lanes", "banded"])
def test_long_proteins(length):
    rng = np.random.default_rng(0)
    protein = random_sequence(rng, "protein", length)
    copy = protein[:3000] + protein[3020:]
    database, packed = Database.of([protein], "protein"), Packed.of([protein, copy], "protein")
    hits = database.search([copy])
    assert hits.score[0] == aligner("protein").score(packed.masked(0), packed.masked(1))
    assert hits.score[0] > smith_waterman.SATURATED
    assert database.align([copy], hits).identity[0] == pytest.approx(1 - 20 / length)


def test_a_gene_is_found_in_a_genome_and_the_genome_in_the_gene():
    rng = np.random.default_rng(0)
    genome = random_sequence(rng, "dna", 300_000)
    gene = strand(evolved(rng, genome[200_000:200_600], "dna", 0.1), reverse=True)
    expected = aligner("dna").score(strand(gene, reverse=True), genome[199_900:200_700])
    for query, subject in (gene, genome), (genome, gene):
        hits = Database.of([subject], "dna").search([query])
        assert (hits.score.tolist(), hits.reverse.tolist()) == ([expected], [True])


def test_a_stored_database_holds_only_its_sequences():
    sequences, arrays = families("protein")[0], []
    database = Database.of(sequences, "protein")
    hits = database.search(sequences)
    stored = encode(database, arrays)
    assert not arrays and database.items_held() == len(sequences)
    assert_same_hits(decode(stored, arrays).search(sequences), hits)
    stored["fields"]["sequences"]["strings"] = ["MK V"]
    with pytest.raises(Error, match="more than residues"):
        decode(stored, arrays)
