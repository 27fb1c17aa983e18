"""Text with little or no structure: a document per file, an item per line, fastText and LIBSVM lines."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.records import Record, SparseRow
from seqsvm.data.tables.numbers import LARGEST, too_large

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def read_document(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """The whole file as one item or, with `in_parts`, as a record for each block."""
    source = text.source
    if not settings.in_parts:
        yield Record(source, 0, source.short_name, {"content": text.whole().strip()})
        return
    for block, following in pairwise(chain(text.blocks(), [None])):
        assert block is not None
        yield Record(source, 0, source.short_name, {"content": block}, unfinished=following is not None)


def read_lines(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """An item on each line. With `every_record` a blank line is one too, so that predictions match lines."""
    for number, line in enumerate(text.lines(), 1):
        if (content := line.strip()) or settings.every_record:
            yield Record(text.source, number, "", {"content": content})


def read_fasttext(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """An item on each line, with its labels written as `__label__name`."""
    for number, line in enumerate(text.lines(), 1):
        if line.strip() or settings.every_record:
            content = _FASTTEXT_LABEL.sub("", line).strip()
            labels = tuple(_FASTTEXT_LABEL.findall(line))
            yield Record(text.source, number, "", {"content": content}, label=labels or "")


def read_libsvm(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """`label index:value ...`, with commas between several labels. `qid` is the item's group."""
    for number, line in enumerate(text.lines(), 1):
        content, _, comment = line.partition("#")
        if not (words := content.split()):
            continue
        where = text.source.at(number)
        label = "" if ":" in words[0] else words.pop(0)
        group = words.pop(0)[4:] if words and words[0].startswith("qid:") else ""
        pairs = [word.partition(":") for word in words]
        try:
            indices = np.array([int(pair[0]) for pair in pairs], np.int64)
            values = np.array([float(pair[2]) for pair in pairs])
        except (ValueError, OverflowError):
            raise Error(f"{where}: expected a label and then pairs like 3:0.5") from None
        if not (largest := np.abs(values).max(initial=0)) <= LARGEST:
            if np.isfinite(largest):
                raise too_large(largest, where)
            raise Error(f"{where}: a value is not a finite number")
        if len(indices) and not 0 <= indices.min() <= indices.max() <= limits.FEATURE_INDEX:
            raise Error(f"{where}: an index is negative or over the limit of {limits.FEATURE_INDEX:,}")
        if (np.diff(np.sort(indices)) == 0).any():
            raise Error(f"{where}: an index occurs twice")
        labels = tuple(label.split(",")) if "," in label else label
        fields = {"content": SparseRow(indices, values, None)}
        yield Record(text.source, number, "", fields, comment.strip(), labels, group)
