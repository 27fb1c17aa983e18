"""Sorting more rows than memory holds."""

import marshal
import tempfile
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import spans
from seqsvm.predictions.batch import Columns

_ROWS_PER_PART = 4096


def sorted_rows(parts: Iterable[tuple[Columns, Floats]]) -> Iterator[Columns]:
    """A table in the order of its rows' keys, lowest first, with ties in their first order.

    `parts` gives some rows at a time, with a key for each. The rows wait in a nameless temporary file,
    and only their keys and offsets stay in memory.
    """
    keys, offsets = array("d"), array("q", [0])
    columns: Columns = {}
    with tempfile.TemporaryFile() as waiting:
        for columns, part_keys in parts:
            keys.extend(part_keys.tolist())
            cells = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
            for row in zip(*cells, strict=True):
                offsets.append(offsets[-1] + waiting.write(marshal.dumps(row)))
        if not keys:
            yield columns  # a table with no rows still has a header
        order = np.argsort(keys, kind="stable")
        for span in spans(len(order), _ROWS_PER_PART):
            rows = []
            for number in order[span].tolist():
                waiting.seek(offsets[number])
                rows.append(marshal.loads(waiting.read(offsets[number + 1] - offsets[number])))
            yield {
                name: np.array(values) if isinstance(like, np.ndarray) else type(like)(values)
                for (name, like), values in zip(columns.items(), zip(*rows, strict=True), strict=True)
            }
