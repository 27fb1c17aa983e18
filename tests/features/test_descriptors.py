"""Descriptors of whole proteins, against their formulas written as loops."""

import math

import numpy as np
import pytest

import seqsvm
from seqsvm.features import Descriptors
from tests import samples

PROTEIN = samples.protein(np.random.default_rng(0), length=30)


def test_each_part_follows_its_formula():
    state, (row,) = Descriptors().fit_apply([PROTEIN])
    x = np.array([state.vectors[samples.AMINO_ACIDS.index(letter)] for letter in PROTEIN])
    x -= x.mean(axis=0)
    rhythm = [
        0.85**lag * sum(x[i, a] * x[i + lag, b] for i in range(30 - lag))
        for lag in range(1, 11)
        for a in range(6)
        for b in range(6)
    ]
    layout = [
        sum(x[i, a] * math.cos(math.pi * wave * (i + 0.5) / 30) for i in range(30)) / math.sqrt(wave)
        for wave in range(1, 13)
        for a in range(8)
    ]
    expected = [
        [math.sqrt(4.7 * PROTEIN.count(letter) / 30) for letter in samples.AMINO_ACIDS],
        math.sqrt(0.6) * np.array(rhythm) / np.linalg.norm(rhythm),
        math.sqrt(0.2) * np.array(layout) / np.linalg.norm(layout),
        [math.sqrt(2) * math.log(30)],
    ]
    np.testing.assert_allclose(row, np.concatenate(expected), atol=1e-6)


def test_the_first_axis_is_hydrophobicity():
    first = dict(zip(samples.AMINO_ACIDS, Descriptors().fit([]).vectors[:, 0], strict=True))
    assert all(first[oily] * first[charged] < 0 for oily in "ILVFMW" for charged in "DEKR")


def test_odd_sequences_give_finite_rows_and_empty_ones_give_zeros():
    rows = Descriptors().fit_apply(["", "XX*", "M", "QQQQQQQ", "mk-xv*", "MKXV"])[1]
    assert np.isfinite(rows).all() and not rows[:2].any() and not rows[2:4, 20:-1].any()
    np.testing.assert_array_equal(rows[4], rows[5])


def test_only_proteins_are_read():
    with pytest.raises(seqsvm.Error, match="reads proteins"):
        Descriptors().in_pipeline("dna", 0)
