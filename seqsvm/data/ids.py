"""Joining things to items by id."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from seqsvm.core.errors import Error
from seqsvm.data.records import Record

_DATABASES = frozenset(("sp", "tr", "gi", "ref", "gb", "emb", "dbj", "pdb", "lcl", "gnl", "pir", "prf"))
_PART_OF_A_SEQUENCE = re.compile(r"(.+)/(?:[123]|\d+-\d+)")
"""One read of a pair, as in `read7/1`, or a domain's range, as in `P12345/10-120`."""


def _short_forms(name: str, paths: bool) -> Iterator[str]:
    """The shorter ids by which a table may know an item.

    Those are the accessions in `sp|P12345|NAME_HUMAN`, one less its version, and a file's name or stem.
    """
    if not paths and (whole := _PART_OF_A_SEQUENCE.fullmatch(name)):
        name = whole[1]
        yield name
    parts = name.split("|")
    if len(parts) > 1:
        accessions = [part for part in parts if part and part not in _DATABASES]
        parts = accessions if parts[0] in _DATABASES else parts[:1]
        yield from parts
    for part in parts:
        path = PurePosixPath(part)
        is_file = paths or path.suffix[1:].isalpha()
        if len(path.parts) > 2 and path.name.isdecimal() and not is_file:  # the year in A/Texas/50/2012
            continue
        yield path.name
        if not path.stem.replace(".", "").isdecimal() or path.suffix[1:].isalpha():
            yield path.stem


class IdIndex:
    """Finds an id among others: as it is, or else with one of the two in a short form.

    `paths` says that the items are files, so that `ham/1` is the file `1` and not a read of a pair.
    """

    def __init__(self, ids: Sequence[str], paths: bool = False) -> None:
        self._paths = paths
        self._exact = {name: row for row, name in enumerate(ids)}
        self._short: dict[str, int | None] | None = None

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        for form in _short_forms(name, self._paths):
            if form in self._exact:
                return self._exact[form]
        if self._short is None:
            self._short = {}
            for known, row in self._exact.items():
                for form in _short_forms(known, self._paths):  # a form that two ids share stands for neither
                    self._short[form] = row if self._short.get(form, row) == row else None
        return self._short.get(name)


def require_unique_ids(records: Sequence[Record], purpose: str) -> None:
    first: dict[str, Record] = {}
    for record in records:
        if (earlier := first.setdefault(record.id, record)) is not record:
            raise Error(
                f"{record.where}: the id {record.id} is also at {earlier.where}; "
                f"ids must be unique for {purpose} to be joined by them"
            )
