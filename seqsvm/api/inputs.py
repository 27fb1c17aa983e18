"""`seqsvm.read`: files as items."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import overload

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.data.files.find import find_sources
from seqsvm.data.gather import gather
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.fields import guess_fields
from seqsvm.data.items import assemble
from seqsvm.data.new_items import InFiles, InMemory, NewItems
from seqsvm.data.settings import data_settings, rebased

Item = dict[str, object]


class Inputs(Sequence[Item]):
    """The items in some files, which `seqsvm.read` gives.

    A model streams the files just as the commands do, so it finds the columns that it was trained on. To
    any other code this is a list of dicts, each with an item's `id`, its content and any `description`.
    """

    def __init__(self, files: InFiles) -> None:
        self.files = files

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, place: int) -> Item: ...
    @overload
    def __getitem__(self, place: slice) -> list[Item]: ...
    def __getitem__(self, place: int | slice) -> Item | list[Item]:
        return self._items[place]

    def __repr__(self) -> str:
        return f"seqsvm.read({', '.join(map(repr, self.files.sources))})"

    @cached_property
    def _items(self) -> list[Item]:
        settings = data_settings({**self.files.settings, "train": self.files.sources})
        data = gather(Clues(settings, labelled=False, training=False), hashed=False)
        items = assemble(data.records, guess_fields(data.records, settings, data.only_sequences), {})
        columns: dict[str, Sequence[object]] = {"id": items.ids}
        if items.descriptions:
            columns["description"] = items.descriptions
        # A table's one column of content keeps its name, by which a model can tell if it is the right one.
        heading = data.tables[0].settings.content if data.tables else None
        for name, cells in items.fields.items():
            rows = cells if isinstance(cells, list | np.ndarray) else cells.toarray()
            columns[heading if isinstance(heading, str) else name] = list(rows)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read(*paths: str | os.PathLike[str], **settings: object) -> Inputs:
    """The items in files of any format that the commands read, for a model or a `Classifier`.

    Args:
        paths: Files, folders, archives or globs.
        settings: The keys of a pipeline's `data` that say how to read them, as in `sheet="May"` or
            `columns={"content": "body"}`. Whatever is left out is detected.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "new.fasta").write_text(">P1 a kinase\\nMKVLAT\\n")
    ...     list(read(f"{folder}/new.fasta"))
    [{'id': 'P1', 'description': 'a kinase', 'content': 'MKVLAT'}]
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise Error("seqsvm.read takes the names of one or more files, each as an argument of its own")
    # The files are read later, perhaps from another working folder.
    given = rebased({**settings, "train": list(paths)}, Path())
    sources = list(data_settings(given).train)
    find_sources(sources)
    return Inputs(InFiles(sources, {key: given[key] for key in settings}))


def new_items(objects: object) -> NewItems:
    """Whatever a user gave a model."""
    return objects.files if isinstance(objects, Inputs) else InMemory(objects)
