"""Filling the Gram matrix of a sum in place."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seqsvm.gram.fill import gram_matrix
from seqsvm.gram.terms import TermwisePoints, fill_by_terms
from seqsvm.kernels import (
    Edit,
    GappedKmer,
    GappyPair,
    Linear,
    Mismatch,
    Positional,
    Product,
    Rbf,
    Spectrum,
    Sum,
)
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.counting.base import CountingPoints
from tests.kernels import slow

STRINGS, COLUMNS = slow.random_strings(0, 640, "ACDEK", 0, 14), 600  # more than one strip
PARTS = [
    Spectrum(k=2),
    Rbf(kernel=Sum(kernels=[Spectrum(k=3), GappyPair(max_distance=2)])),
    Product(kernels=[Spectrum(k=1), Positional(k=2)]),
    Positional(k=2, shift=2),
    Edit(scale=10),
    Rbf(kernel=GappedKmer(l=5, k=3), sigma=0.7),
    Rbf(kernel=Positional(k=2, normalize=False), sigma=3),
]
WEIGHTS = [0.5, 2, 1, 3, 0.25, 1.5, 0.75]


def filled(kernel, items, dtype=np.float32):
    return gram_matrix(fit_kernel(kernel, items)[1], COLUMNS, dtype)


def test_a_sum_is_the_sum_of_its_parts_whatever_rows_follow():
    kernel = Sum(kernels=PARTS, weights=WEIGHTS)
    expected = sum(w * part.gram(STRINGS, STRINGS[:COLUMNS]) for part, w in zip(PARTS, WEIGHTS, strict=True))
    found = filled(kernel, STRINGS)
    assert_allclose(found, expected, atol=1e-5)
    assert_array_equal(found[:COLUMNS], found[:COLUMNS].T)
    assert_array_equal(found[:COLUMNS], filled(kernel, STRINGS[:COLUMNS]))


def test_a_sum_over_vectors():
    rows = np.random.default_rng(0).normal(size=(640, 4))
    products = rows @ rows[:COLUMNS].T
    found = filled(Sum(kernels=[Linear(), Product(kernels=[Linear(), Linear()])]), rows, np.float64)
    assert_allclose(found, (products + products**2) / 2, atol=1e-12)


def test_one_part_holds_counts_at_a_time_and_only_the_lower_triangle_is_computed(monkeypatch):
    bases, cells, original = {}, [], CountingPoints.cross_leading

    def watched(rows, basis, out):
        original(rows, basis, out)
        bases[basis.stage.k] = basis
        cells.append(out.size)
        assert [k for k, points in bases.items() if points.scratch.counts] == [basis.stage.k]

    monkeypatch.setattr(CountingPoints, "cross_leading", watched)
    filled(Sum(kernels=[Spectrum(k=k) for k in (1, 2, 3)], weights=[1, 0, 1]), STRINGS[:COLUMNS])
    assert list(bases) == [1, 3] and sum(cells) < 2 * 0.9 * COLUMNS**2


def test_an_rbf_over_many_masks_counts_them_once_even_with_no_room_to_keep_them(monkeypatch):
    masks, indexed, original = GappedKmer(l=6, k=3), [], CountingPoints._counts

    def watched(points):
        if points.scratch.counts is None:
            indexed.append(len(points))
        return original(points)

    monkeypatch.setattr(CountingPoints, "_counts", watched)
    monkeypatch.setattr(TermwisePoints, "_keeps_indexes", False)
    filled(Sum(kernels=[Spectrum(k=2), Rbf(kernel=masks)]), STRINGS)
    assert indexed == [COLUMNS] * (1 + len(fit_kernel(masks, STRINGS)[1].terms()))


@pytest.mark.parametrize("nested", [False, True])
def test_scratch_bytes_is_what_is_held_at_once(nested):
    parts = [Spectrum(k=2), GappyPair()]
    sizes = [fit_kernel(part, STRINGS)[1].scratch_bytes() for part in parts]
    kernel = Sum(kernels=[Rbf(kernel=Sum(kernels=parts))]) if nested else Sum(kernels=parts)
    points = fit_kernel(kernel, STRINGS)[1]
    assert points.scratch_bytes() == (sum(sizes) if nested else max(sizes))
    assert points.total_scratch_bytes() == sum(sizes)


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("kernel", [GappyPair(max_distance=11), Mismatch(k=4, m=1)])
def test_counts_that_do_not_fit_are_taken_a_few_shapes_at_a_time(monkeypatch, kernel, normalize):
    points = fit_kernel(kernel.replace(normalize=normalize), STRINGS)[1]
    whole = gram_matrix(points, COLUMNS, np.float64)
    monkeypatch.setattr("seqsvm.kernels.counting.windowed.FEW_BYTES", 0)
    room = points.total_scratch_bytes() / 3
    assert points.scratch_bytes() < room
    assert max(term.points.total_scratch_bytes() for term in points.terms(room)) <= room
    monkeypatch.setattr("seqsvm.gram.terms.terms_to_fill", lambda points, out: points.terms(room))
    divided = np.empty_like(whole)
    fill_by_terms(points, divided)
    assert_allclose(divided, whole, atol=1e-12 if normalize else 0)
