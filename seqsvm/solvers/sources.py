"""What compiled loops need to know of a Gram source."""

from seqsvm.core.arrays import Floats
from seqsvm.gram.sources import GramSource, MatrixGram


def stored_matrix(source: GramSource) -> Floats | None:
    """The source's whole matrix if it holds one, which compiled code can then read in place."""
    return source.matrix if isinstance(source, MatrixGram) else None
