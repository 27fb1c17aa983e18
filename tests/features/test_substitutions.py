import numpy as np
import pytest
from Bio.Align import substitution_matrices

from seqsvm.features import Substitutions
from tests.samples import AMINO_ACIDS

PARENT = "MKVLAAGIVG"
TRAINING = [PARENT] * 3 + ["AKVLAAGIVG", "MKVLAWGIVG"]


def rows(stage, variants):
    return stage.apply(stage.fit(TRAINING), variants).toarray()


def test_sites_spread_to_their_neighbours_and_add_up():
    distances = np.abs(np.arange(10) - np.array([[2], [7]]))
    expected = np.where(distances <= 4, np.exp(-distances), 0).sum(axis=0)
    np.testing.assert_allclose(rows(Substitutions(spread=1), ["mkDLAAGEVG*"])[0], expected)


def test_new_residues_are_alike_as_blosum62_has_them():
    blosum = substitution_matrices.load("BLOSUM62")
    distances = np.array(
        [[blosum[a][a] + blosum[b][b] - 2 * blosum[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS]
    )
    variants = [PARENT[:-1] + letter if letter != "G" else "G" + PARENT[1:] for letter in AMINO_ACIDS]
    found = rows(Substitutions(describe="residues"), variants)
    np.testing.assert_allclose(found @ found.T, np.exp(-distances / distances.mean()), atol=1e-12)


def test_both_keeps_each_residue_with_its_own_site():
    singles = ["MKDLAAGIVG", "MKVLAAGWVG"]
    sites, residues = (
        rows(Substitutions(spread=1), singles),
        rows(Substitutions(describe="residues"), singles),
    )
    expected = np.kron(sites[0], residues[0]) + np.kron(sites[1], residues[1])
    both = Substitutions(describe="both", spread=1)
    (found,) = rows(both, ["MKDLAAGWVG"])
    np.testing.assert_allclose(found, expected, atol=1e-12)
    names = both.column_names(both.fit(TRAINING), None)
    assert {names[column] for column in np.argsort(found)[-2:]} == {
        "to D or its like near V3",
        "to W or its like near I8",
    }


def test_a_sequence_of_another_length_is_warned_of():
    with pytest.warns(UserWarning, match="do not have the 10 residues"):
        assert rows(Substitutions(), ["MKD"]).tolist() == [[0, 0, 1, 0, 0, 0, 0, 0, 0, 0]]
