"""Writing small inputs, and seeing what is read from them."""

import io
import zipfile
from pathlib import Path

import numpy as np
from openpyxl import Workbook

from seqsvm.data.in_memory import checked_items
from seqsvm.data.load import load_dataset
from seqsvm.data.reading import Reading
from seqsvm.data.settings import DataSettings
from seqsvm.data.stream import read_batches


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_all(files):
    for name, content in files.items():
        write(name, content)


def workbook(*rows, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, cells in (sheets or {"Sheet": rows}).items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def load(train, **settings):
    return load_dataset(DataSettings(train=train, **settings))


def labels(dataset):
    """Each item's labels, joined by `+`."""
    names = np.array(dataset.target.categories, object)
    return ["+".join(names[row]) for row in dataset.target.values]


def rows(dataset):
    return list(zip(dataset.items.ids, dataset.items.content(), labels(dataset), strict=True))


def as_items(objects, reading):
    return checked_items(objects, reading)[0]


def streamed(source, kind="protein", **settings):
    """The id and content of each record, as a model of this kind would get them."""
    batches = read_batches([source], Reading(kind=kind, fields=("content",)), settings)
    return [pair for batch in batches for pair in zip(batch.items.ids, batch.items.content(), strict=True)]
