"""A reference sequence, and the variants of it that names stand for."""

from collections.abc import Collection
from itertools import pairwise

from seqsvm.core.errors import Error
from seqsvm.core.wording import count
from seqsvm.data.kinds import infer_kind
from seqsvm.data.variants.names import Change
from seqsvm.letters.residues import STOP

_LETTERS = {"protein": frozenset("ACDEFGHIKLMNPQRSTVWYUO" + STOP), "dna": frozenset("ACGTU")}


class MisplacedChangeError(Error):
    """A change names a position that the reference does not have, or that holds another residue."""


class Reference:
    """The sequence that variants differ from, in upper case and without gaps. `kind` is inferred if None."""

    def __init__(self, sequence: str, kind: str | None = None) -> None:
        self.sequence = sequence
        self.kind = kind or infer_kind([sequence], known_sequences=True)

    def variant(self, changes: list[Change]) -> str:
        """The whole sequence, up to the first stop that a change makes. Errors do not say where the name is.

        >>> from seqsvm.data.variants.names import changes_in
        >>> [Reference("MKVLW").variant(changes_in(name)) for name in ("K2R:W5F", "V3del", "L4*")]
        ['MRVLF', 'MKLW', 'MKV']
        """
        for change in changes:
            self._check(change)
        changes = sorted(changes, key=lambda change: (change.start, change.end))
        for before, after in pairwise(changes):
            if after.start < before.end or (after.start, after.end) == (before.start, before.end):
                raise Error(f"{before.name} and {after.name} change the same site")
        parts, done = [], 0
        for change in changes:
            old = self.sequence[change.start - 1 : change.end - 1]
            parts += [self.sequence[done : change.start - 1], old * 2 if change.new is None else change.new]
            done = change.end - 1
        return "".join([*parts, self.sequence[done:]]).partition(STOP)[0]

    def offsets_that_fit(self, expected: Collection[tuple[int, str]]) -> list[int]:
        """Each number that, added to all the positions, puts every one on the residue that is expected."""
        lowest, highest = min(expected)[0], max(expected)[0]
        return [
            offset
            for offset in range(1 - lowest, len(self.sequence) - highest + 1)
            if all(self._has(position + offset, residue) for position, residue in expected)
        ]

    def _has(self, position: int, residue: str) -> bool:
        found = self.sequence[position - 1]
        return found == residue or (self.kind == "dna" and {found, residue} == {"T", "U"})

    def _check(self, change: Change) -> None:
        if change.alphabet not in (None, self.kind):
            raise Error(f"{change.name} is a change to {change.alphabet}, but the reference is {self.kind}")
        for position, residue in change.expected:
            if not 1 <= position <= len(self.sequence):
                length = count(len(self.sequence), "residue")
                raise MisplacedChangeError(f"{change.name} lies outside the reference, which has {length}")
            if not self._has(position, residue):
                raise MisplacedChangeError(
                    f"{change.name} expects {residue} at position {position}, but the reference has "
                    f"{self.sequence[position - 1]} there"
                )
        if odd := sorted(set(change.new or "") - _LETTERS[self.kind]):
            hint = "; write a stop as * or Ter" if self.kind == "protein" and odd[0] == "X" else ""
            raise Error(f"in {change.name}, {odd[0]} is no single residue of {self.kind}{hint}")
