from collections import Counter
from itertools import pairwise, permutations

from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from seqsvm.letters.shuffles import shuffled


@given(st.text("ACGTN", max_size=60), st.integers(0, 9))
def test_dna_keeps_its_ends_and_its_pairs(sequence, seed):
    found = shuffled(sequence.lower(), "dna", seed)
    assert Counter(pairwise(f"^{found}$")) == Counter(pairwise(f"^{sequence}$"))
    assert found == shuffled(sequence, "dna", seed)


def test_every_sequence_with_those_pairs_is_as_likely():
    source = "AACAGCGAC"
    pairs = Counter(pairwise(source))
    orders = (f"A{''.join(middle)}C" for middle in permutations(source[1:-1]))
    possible = {order for order in orders if Counter(pairwise(order)) == pairs}
    drawn = Counter(shuffled(source, "dna", seed) for seed in range(3000))
    assert drawn.keys() == possible
    assert chisquare(list(drawn.values())).pvalue > 0.01


def test_a_protein_keeps_its_residues_and_the_first_in_place():
    drawn = {shuffled("mk-vl*", "protein", seed) for seed in range(60)}
    assert drawn == {"M" + "".join(rest) for rest in permutations("KVL")}
