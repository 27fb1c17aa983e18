"""Tables of (items, categories) scores, which hold every score when small and each item's best when large.

`keeping.py` makes that choice. All other code reads a `ScoreTable`, and need not know which it has.
"""

from seqsvm.metrics.tables.base import Rows, ScoreTable
from seqsvm.metrics.tables.keeping import Keeping
from seqsvm.metrics.tables.whole import AllScores

__all__ = ["AllScores", "Keeping", "Rows", "ScoreTable"]
