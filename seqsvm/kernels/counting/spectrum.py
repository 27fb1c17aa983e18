"""The spectrum kernel (Leslie, Eskin and Noble 2002)."""

from typing import ClassVar

from pydantic import Field

from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.letters.windows import LONGEST_WINDOW, Shape


class Spectrum(WindowKernel):
    """Counts the k-mers that two strings share.

    `k(x, y) = Σ_s φ_s(x) φ_s(y)`, where `φ_s` counts the k-mer `s`.

    >>> Spectrum(k=2, normalize=False).gram(["MKVL"], ["KVLA"]).item()  # KV and VL
    2.0
    """

    type: ClassVar[str] = "spectrum"
    phrase: ClassVar[str] = "a spectrum kernel"
    quoted: ClassVar[tuple[str, ...]] = ("k",)

    k: int = Field(3, ge=1, le=LONGEST_WINDOW)
    """The length of the k-mers."""

    def shapes(self, letters: int) -> list[Shape]:
        return [Shape.solid(self.k)]
