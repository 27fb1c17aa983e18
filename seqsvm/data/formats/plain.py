"""Text with little or no structure: a document per file, an item per line, fastText and LIBSVM lines."""

import re
from collections.abc import Iterator

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.text import Text
from seqsvm.data.records import Record, Request, SparseRow

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def read_document(text: Text, request: Request) -> Iterator[Record]:
    yield Record(text.source, 0, text.source.short_name, {"content": text.whole().strip()})


def read_lines(text: Text, request: Request) -> Iterator[Record]:
    """At prediction a blank line keeps its row, so that rows and lines match."""
    for number, line in enumerate(text.lines(), 1):
        if (content := line.strip()) or request.purpose == "predict":
            yield Record(text.source, number, "", {"content": content})


def read_fasttext(text: Text, request: Request) -> Iterator[Record]:
    for record in read_lines(text, request):
        line = record.fields["content"]
        record.label = tuple(_FASTTEXT_LABEL.findall(line)) or ""
        record.fields["content"] = _FASTTEXT_LABEL.sub("", line).strip()
        yield record


def read_libsvm(text: Text, request: Request) -> Iterator[Record]:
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
        if not np.isfinite(values).all():
            raise Error(f"{where}: a value is not a finite number")
        if len(indices) and not 0 <= indices.min() <= indices.max() <= limits.FEATURE_INDEX:
            raise Error(f"{where}: an index is negative or over the limit of {limits.FEATURE_INDEX:,}")
        if (np.diff(np.sort(indices)) == 0).any():
            raise Error(f"{where}: an index occurs twice")
        labels = tuple(label.split(",")) if "," in label else label
        fields = {"content": SparseRow(indices, values, None)}
        yield Record(text.source, number, "", fields, comment.strip(), labels, group)
