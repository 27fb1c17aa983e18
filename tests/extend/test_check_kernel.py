"""`check_kernel` fails, and says why, for each way in which a kernel can be wrong."""

from dataclasses import replace

import numpy as np
import pytest

import seqsvm
from seqsvm.extend import Floats, Flow, FunctionKernel, Kernel, Points, check_kernel
from seqsvm.kernels import Sigmoid, Spectrum
from seqsvm.kernels.linear import LinearWeights
from tests.extend.registry import only_in_this_module

STRINGS = ["MKVLAAGIV", "MKVLS", "GSHMTEYKLVVV", "M", "", "MKVLS", "WWC"]


class LengthPoints(Points, tag="faulty_lengths"):
    """The product of two lengths, but for one fault."""

    lengths: Floats
    fault: str

    def __len__(self):
        return len(self.lengths)

    def take(self, rows):
        return replace(self, lengths=self.lengths[np.sort(rows) if self.fault == "take" else rows])

    def diagonal(self):
        return self.lengths if self.fault == "diagonal" else self.lengths**2

    def cross(self, other, out):
        if self.fault != "unfilled":
            out[:] = np.outer(self.lengths, other.lengths)

    def collapse(self, coefficients):
        return LinearWeights((coefficients @ self.lengths)[None]) if self.fault == "no score" else None


class Lengths(Kernel):
    type = "faulty_lengths"
    reads = (Flow.STRINGS,)

    fault: str = ""

    def apply(self, state, *inputs):
        lengths = np.array([len(string) for string in inputs[0]], float)
        return LengthPoints(
            lengths / lengths.max(initial=1) if self.fault == "batch" else lengths, self.fault
        )


class Lopsided(FunctionKernel):
    type = "lopsided"

    def compare(self, x, y):
        return len(x)


class Distance(FunctionKernel):
    """It admits that it may be indefinite, as every FunctionKernel does by default."""

    type = "length_distance"

    def compare(self, x, y):
        return abs(len(x) - len(y))


class Boastful(Distance):
    type = "boastful"
    definite = True


class Unnamed(Spectrum):
    """Saved under its parent's type, it would come back as a plain spectrum."""


registered = only_in_this_module(Lengths, Lopsided, Distance, Boastful)


def test_a_sound_kernel_passes():
    check_kernel(Lengths(), STRINGS)
    check_kernel(Distance(), STRINGS, indefinite=True)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (Lengths(fault="unfilled"), "finite and exactly symmetric.*never filled in"),
        (Lengths(fault="diagonal"), r"the diagonal has 9 at \[0\], not 81"),
        (Lengths(fault="batch"), "same value by itself"),
        (Lengths(fault="take"), "does not depend on the other items"),
        (Lengths(fault="no score"), "features and weights.*LengthPoints cannot score"),
        (Lopsided(), "in either order"),
        (Distance(), "positive semi-definite: its eigenvalues run from -"),
        (Unnamed(), "saving.*Unnamed needs a `type` of its own"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_each_fault_is_named(kernel, message):
    with pytest.raises(AssertionError, match=message):
        check_kernel(kernel, STRINGS)


def test_a_claim_to_be_indefinite_is_checked_too():
    with pytest.raises(AssertionError, match="yet it calls itself `definite`"):
        check_kernel(Boastful(), STRINGS, indefinite=True)
    with pytest.raises(AssertionError, match="give items that show it"):
        check_kernel(Sigmoid(), np.eye(4), indefinite=True)


def test_too_few_items_would_prove_nothing():
    with pytest.raises(seqsvm.Error, match="at least 4 items, not 2"):
        check_kernel(Spectrum(), STRINGS[:2])
