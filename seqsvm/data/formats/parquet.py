"""Parquet, through pyarrow."""

import io
from collections.abc import Iterator

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source, damaged

_BATCH_ROWS = 1024
_PANDAS_INDEX = "__index_level_0__"


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1\x15")


def read_parquet(source: Source, content: bytes) -> Iterator[dict[str, object]]:
    """Each row, by the names of its columns."""
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise Error(f"{source.name} is a Parquet file, which needs pyarrow: pip install pyarrow") from None
    try:
        file = ParquetFile(io.BytesIO(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_expansion(sum(group.total_byte_size for group in groups), len(content), source.name)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            names = ["index" if name == _PANDAS_INDEX else name for name in batch.schema.names]
            if len(set(names)) < len(names):
                names = batch.schema.names
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield dict(zip(names, values, strict=True))
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged(source.name, error) from error
