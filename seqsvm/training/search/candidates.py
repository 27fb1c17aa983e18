"""Each candidate's matrix on the sample, or the reason to leave it out.

No reason turns on free memory or on the number of threads, so the mix is the same on every machine.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import NothingFound
from seqsvm.core.items import Items
from seqsvm.core.memory import format_size
from seqsvm.core.stage import Flow
from seqsvm.core.threads import interruptibly, limit_threads
from seqsvm.gram.points import Points
from seqsvm.letters.alphabets import short_length
from seqsvm.model.graph import Node
from seqsvm.training.gram_store import GramStore
from seqsvm.training.stage_results import StageResults

_MOST_SCRATCH_BYTES = 25 * 10**8
_SCRATCH_BYTES_PER_ITEM = 10**5  # what larger data is allowed, so that the lighter kernels always remain
_LEAST_VARIANCE = 1e-6  # as a share of the mean diagonal; below this there is only rounding


class LeftOut(Exception):
    """A candidate does not suit the data. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Scaled:
    """A kernel's matrix, centred and scaled to unit variance in feature space."""

    matrix: Floats
    variance: float
    """What the kernel's own values were divided by."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The setting in which candidates are tried for one training set."""

    training_items: Items
    sample: StageResults
    store: GramStore
    needs_features: str
    """If the model can only train on explicit features, why."""

    def matrix_of(self, kernel: Node) -> Scaled:
        """Raises `LeftOut` if the candidate should not be tried."""
        self._check_stages(kernel)
        try:
            points = self.sample.points(kernel)
        except NothingFound:
            raise LeftOut("it finds nothing in the training items") from None
        self._check_points(points)
        source = self.store.get(self.sample, kernel, np.float64 if points.precise else np.float32)
        return _unit_variance(source.matrix if points.definite else _without_negative_part(source.matrix))

    def _check_stages(self, kernel: Node) -> None:
        for node in kernel.walk():
            if not node.inputs and Flow.STRINGS in node.stage.reads:
                strings = node.read(self.training_items)
                assert isinstance(strings, list)
                _check_lengths(node, strings)

    def _check_points(self, points: Points) -> None:
        if self.needs_features and not points.explicit:
            raise LeftOut(f"{self.needs_features}, and that needs explicit features")
        scratch = points.total_scratch_bytes() if self.needs_features else points.scratch_bytes()
        items = len(self.training_items)
        limit = max(_MOST_SCRATCH_BYTES, _SCRATCH_BYTES_PER_ITEM * items)
        if scratch * items / len(points) > limit:
            raise LeftOut(f"counting this much data would take over {format_size(limit)}")


def _check_lengths(reader: Node, strings: list[str]) -> None:
    stage = reader.transform
    if short_length(strings) < stage.shortest_input:
        raise LeftOut(f"many items have fewer than {stage.shortest_input} letters")
    if sum(map(len, strings)) > stage.most_letters:
        raise LeftOut(f"{stage.type} costs too much on over {stage.most_letters:,.0f} letters")


def _without_negative_part(matrix: Floats) -> Floats:
    """The SVM takes negative eigenvalues in its stride, but ridge regression needs them removed."""
    with limit_threads(1):  # BLAS rounds differently on more threads
        values, vectors = interruptibly(lambda: scipy.linalg.eigh(matrix, driver="evd"))
        negative = vectors[:, values < 0]
        clipped: Floats = matrix - (negative * values[values < 0]) @ np.ascontiguousarray(negative.T)
    return clipped


def _unit_variance(matrix: Floats) -> Scaled:
    """Without this scaling, a kernel whose values all lie near 1 would count for nothing in a mix."""
    means = matrix.mean(axis=0, dtype=np.float64)
    diagonal = float(matrix.diagonal().mean(dtype=np.float64))
    variance = diagonal - float(means.mean())
    if variance <= _LEAST_VARIANCE * abs(diagonal):
        raise LeftOut("it cannot tell the training items apart")
    centred = matrix - means.astype(matrix.dtype)
    centred -= (means - means.mean()).astype(matrix.dtype)[:, None]
    centred /= variance
    return Scaled(centred.astype(np.float32, copy=False), variance)
