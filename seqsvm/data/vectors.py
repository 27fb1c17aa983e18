"""Users' own vectors, joined to the items by id."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.wording import count, first_few
from seqsvm.data.ids import IdIndex
from seqsvm.data.matrices.read import read_vectors
from seqsvm.data.reading import Reading
from seqsvm.data.tables.numbers import check_sizes


class SuppliedVectors:
    """The vectors in one file of `data.vectors`. The SHA-256 of what is read goes into `hashes`."""

    def __init__(self, path: str, hashes: dict[str, str] | None = None) -> None:
        self.path = path
        matrix = read_vectors(Path(path), hashes)
        self._values, self._index = matrix.values, cache(partial(IdIndex, matrix.row_ids))
        self.width: int = matrix.values.shape[1]

    def of(self, ids: Sequence[str], paths: bool) -> Floats:
        """A row for each id. `paths` says that the items are files."""
        rows = list(map(self._index(paths).find, ids))
        if missing := [name for name, row in zip(ids, rows, strict=True) if row is None]:
            raise Error(f"{self.path} has no vector for {count(len(missing), 'item')}: {first_few(missing)}")
        precision = np.float32 if self._values.dtype in (np.float16, np.float32) else np.float64
        chosen: Floats = np.ascontiguousarray(self._values[np.array(rows, np.intp)], precision)
        if len(bad := np.flatnonzero(~np.isfinite(chosen).all(axis=1))):
            raise Error(f"{self.path}: the vector for {ids[bad[0]]} holds NaN or infinity")
        if chosen.size:
            sizes = np.maximum(chosen.max(axis=1), -chosen.min(axis=1))
            row = int(sizes.argmax())
            check_sizes(chosen[row], f"{self.path}, the vector for {ids[row]}")
        return chosen


def vectors_for_model(reading: Reading, paths: Mapping[str, str]) -> dict[str, SuppliedVectors]:
    """The vectors that a model needs beside new items, by field."""
    for name in paths:
        if name not in reading.supplied:
            raise Error(f"data.vectors.{name}: the model was trained with no such vectors")
    supplied = {}
    for name in reading.supplied:
        if name not in reading.fields:
            continue
        if name not in paths:
            raise Error(
                f"the model was trained with your own vectors, {name}; give those of the new items with "
                f"--set data.vectors.{name}=FILE"
            )
        supplied[name] = SuppliedVectors(paths[name])
        if (width := supplied[name].width) != reading.widths[name]:
            raise Error(f"{paths[name]} has {width} numbers per id; the model needs {reading.widths[name]}")
    return supplied
