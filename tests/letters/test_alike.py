import numpy as np
import pytest

import seqsvm
from seqsvm.features import Kmers
from seqsvm.kernels import GappyPair, Positional, Spectrum
from tests.samples import AMINO_ACIDS

GROUPS = ["ILVM", "DE", "W"]


@pytest.mark.parametrize("kernel", [Spectrum(k=3), GappyPair(max_distance=4), Positional(k=2, shift=3)])
def test_grouped_letters_count_as_if_they_had_been_respelt(kernel):
    rng = np.random.default_rng(0)
    proteins = ["".join(rng.choice([*AMINO_ACIDS, "X", "l"], 60)) for _ in range(8)]
    respelt = [protein.upper().translate(str.maketrans("LVME", "IIID")) for protein in proteins]
    np.testing.assert_allclose(kernel.replace(alike=GROUPS).gram(proteins), kernel.gram(respelt))


def test_a_group_is_written_in_lower_case():
    stage = Kmers(k=3, alike=GROUPS)
    assert stage.column_names(stage.fit(["WEV"]), None) == ["Wdi"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alike": ["DE", "EK"]}, "names E twice"),
        ({"alike": ["de"]}, "'d' is not one"),
        ({"alike": ["AG"], "alphabet": "dna"}, "the alphabet is dna"),
    ],
)
def test_unsound_groups_are_refused(settings, message):
    with pytest.raises(seqsvm.Error, match=message):
        Spectrum(k=2, **settings)
