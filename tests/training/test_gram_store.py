"""The Gram matrices that a run holds, under a budget."""

import numpy as np
from numpy.testing import assert_allclose

from seqsvm.core.items import Items
from seqsvm.kernels import Spectrum
from seqsvm.model.graph import Node
from seqsvm.training.gram_store import GramStore
from seqsvm.training.stage_results import StageResults
from tests.kernels import slow


def test_older_matrices_make_room_for_one_that_is_cut_for_a_fold(monkeypatch):
    strings = slow.random_strings(0, 100, "ACDEK", 8, 14)
    whole = StageResults(Items(list(map(str, range(100))), {"content": strings}), 100)
    fold, store = whole.subset(np.arange(80), np.arange(80, 100)), GramStore()
    kernels = [Node(f"k{k}", Spectrum(k=k)) for k in range(1, 6)]
    expected = {kernel: kernel.stage.gram(strings, strings[:80]) for kernel in kernels}
    for kernel in kernels:
        store.get(whole, kernel, np.float32)
    budget = store._size() + 50_000  # a fold's matrix takes 32,000 bytes
    monkeypatch.setattr("seqsvm.core.memory.headroom", lambda: budget - store._size())
    for kernel in reversed(kernels):
        found = store.get(fold, kernel, np.float32)
        assert store._size() <= budget
        assert_allclose(found.matrix, expected[kernel], atol=1e-6)
