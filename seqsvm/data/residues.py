"""Seeing that what is scored as a protein or as DNA is one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_letters

import numpy as np
from numpy.typing import NDArray

from seqsvm.core.arrays import Mask
from seqsvm.core.items import Items
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.notation import LONGEST_NAME, is_plain_sequence, what_else, without_tags
from seqsvm.data.reading import Reading
from seqsvm.letters.residues import GAPS, STOP, ascii_codes, without_layout

_SEQUENCES_PER_CHECK = 256
_RESIDUE_BYTES = (ascii_letters + GAPS + STOP).encode()


class ResidueFilter:
    """Leaves only residues in the sequences of one batch after another, and counts what it takes out.

    >>> residues = ResidueFilter(Reading(kind="protein", fields=("content",)))
    >>> items, refused = residues.apply(Items(["a", "b"], {"content": ["1 AM(ox)K", "V39W"]}))
    >>> items.content(), refused.tolist()
    (['AMK', ''], [False, True])
    """

    def __init__(self, reading: Reading) -> None:
        self._kind = reading.kind
        self._tags = self._tagged = self._refused = 0
        self._first_tag = ""
        self.first_refusal = ""
        """Which item was the first that is not a sequence, and what it is."""

    def apply(self, items: Items, where: Callable[[int], str] | None = None) -> tuple[Items, Mask]:
        """The items without layout and modification tags, and which of them are not sequences.

        Those are made empty. `where` gives the place of a row, for the message.
        """
        refused = np.zeros(len(items), bool)
        if self._kind == "text":
            return items, refused
        fields = dict(items.fields)
        for name, column in items.fields.items():
            if not isinstance(column, list) or not (doubtful := _doubtful_rows(column)):
                continue
            fields[name] = cleaned = list(column)
            for row in doubtful:
                cleaned[row], instead = self._residues(column[row])
                refused[row] |= bool(instead)
                if instead and not self.first_refusal:
                    place = f" ({where(row)})" if where else ""
                    self.first_refusal = f"item {items.ids[row]}{place}, {column[row]!r:.50}, is {instead}"
        self._refused += int(refused.sum())
        return replace(items, fields=fields), refused

    def report(self, of_one: str, of_several: str) -> None:
        """Warn of all that has been taken out. The arguments say what became of the refused items."""
        if self._tags:
            warn(
                f"Set aside {count(self._tags, 'modification tag')}, such as {self._first_tag:.40}, in "
                f"{count(self._tagged, 'sequence')}; only the residues are read"
            )
        if self._refused:
            one, several = (
                f"item is not a sequence, and {of_one}",
                f"items are not sequences, and {of_several}",
            )
            warn(f"{count(self._refused, one, several)}: {self.first_refusal}")

    def _residues(self, text: str) -> tuple[str, str | None]:
        """Its residues, or else what it is instead."""
        bare, tags = without_tags(text.strip())
        if instead := what_else(bare if bare.strip() else text):
            return "", instead
        if tags:
            self._tags += len(tags)
            self._tagged += 1
            self._first_tag = self._first_tag or max(tags, key=len).strip()
        return without_layout(bare), None


def warn_of_odd_characters(items: Items, reading: Reading, where: Callable[[int], str]) -> None:
    """Name the sequences that still hold a character which is no residue, such as `/` between chains."""
    if reading.kind == "text":
        return
    columns = [column for column in items.fields.values() if isinstance(column, list)]
    odd = [
        row
        for column in columns
        for row in _doubtful_rows(column)
        if column[row].encode(errors="replace").translate(None, _RESIDUE_BYTES)
    ]
    if odd:
        places = first_few([f"{items.ids[row]} ({where(row)})" for row in odd], 3)
        warn(f"Characters that are no residues break the windows of {count(len(odd), 'sequence')}: {places}")


def _doubtful_rows(texts: Sequence[str]) -> list[int]:
    """The rows that need a closer look. Most batches have none, which is quicker to see for many at once."""
    rows: list[int] = []
    for start in range(0, len(texts), _SEQUENCES_PER_CHECK):
        some = texts[start : start + _SEQUENCES_PER_CHECK]
        codes = ascii_codes("".join(some))
        if _only_capitals_and_stops(codes):
            continue
        if ord("a") <= codes.min() <= codes.max() <= ord("z"):
            rows += [row for row, text in enumerate(some, start) if len(text) <= LONGEST_NAME]
        else:
            rows += [row for row, text in enumerate(some, start) if not is_plain_sequence(text)]
    return rows


def _only_capitals_and_stops(codes: NDArray[np.uint8]) -> bool:
    if codes.max(initial=0) > ord("Z"):
        return False
    if codes.min(initial=255) >= ord("A"):
        return True
    others = codes[codes < ord("A")]
    return bool((others == ord("*")).all())
