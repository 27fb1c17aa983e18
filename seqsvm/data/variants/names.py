"""The names of variants, such as `V39I:D40W` and `p.[Val39Ile;Asp40Trp]`, as the changes that they list."""

import re
from dataclasses import dataclass

from Bio.Data.IUPACData import protein_letters_3to1_extended

from seqsvm.letters.residues import STOP

_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1_extended.items()} | {"TER": STOP}
_UNCHANGED = re.compile(r"_?wt|_sy|wild[-_ ]?type|[pcgn]\.\(?=\)?", re.IGNORECASE)
_BETWEEN = re.compile(r"[\s:,;/+]+")
_WRAPPING = re.compile(r"(?<![\w.])[pcgn]\.|[][()]")

_THREE = "|".join(_ONE_LETTER)
_RESIDUE = rf"(?:{_THREE}|[A-Z*])"
_SITE = rf"(?P<old>{_RESIDUE})(?P<first>\d{{1,9}})"
_SUBSTITUTION = re.compile(rf"{_SITE}(?P<new>{_RESIDUE}|stop|=|-)", re.IGNORECASE | re.ASCII)
_NUCLEOTIDE = re.compile(r"(?P<first>\d{1,9})(?P<old>[ACGTU])>(?P<new>[ACGTU])", re.IGNORECASE | re.ASCII)
_STRETCH = re.compile(
    rf"{_SITE}(?:_(?P<last_old>{_RESIDUE})(?P<last>\d{{1,9}}))?"
    r"(?:(?P<edit>delins|ins)(?P<new>[A-Z*]+)|(?P<plain_edit>del|dup))",
    re.IGNORECASE | re.ASCII,
)
_LONGEST_NAME = 2000


@dataclass(frozen=True, slots=True)
class Change:
    """The residues from `start` up to but not including `end` become `new`. Positions count from 1."""

    name: str
    start: int
    end: int
    new: str | None
    """None if those residues are doubled."""
    expected: tuple[tuple[int, str], ...]
    """Each position that the name mentions, with the residue that it says is there."""
    alphabet: str | None = None
    """`dna` or `protein`, if the name is written in a way that suits only one."""


def changes_in(name: str) -> list[Change] | None:
    """None if this is not the name of a variant. The reference itself has no changes.

    >>> [(change.start, change.new) for change in changes_in("p.[Val39Ile;Asp40Ter]")]
    [(39, 'I'), (40, '*')]
    >>> changes_in("WT"), changes_in("MKVL")
    ([], None)
    """
    if _UNCHANGED.fullmatch(name):
        return []
    changes = []
    for word in filter(None, _BETWEEN.split(_WRAPPING.sub("", name))):
        if (change := _substitution(word) or _stretch(word)) is None:
            return None
        changes.append(change)
    return changes or None


def mostly_mutation_names(cells: list[str]) -> bool:
    """Whether most of some cells name variants.

    >>> mostly_mutation_names(["WT", "V39I", "D40W+G41A"]), mostly_mutation_names(["WT", "WT", "KO"])
    (True, False)
    """
    spread = [cell for cell in cells[:: len(cells) // 30 + 1] if cell]
    named = [changes_in(cell) for cell in spread if len(cell) <= _LONGEST_NAME]
    return any(named) and 2 * sum(changes is not None for changes in named) > len(spread)


def _substitution(word: str) -> Change | None:
    found = _SUBSTITUTION.fullmatch(word) or _NUCLEOTIDE.fullmatch(word)
    if found is None:
        return None
    position, old = int(found["first"]), _letter(found["old"])
    new = {"=": old, "-": "", "stop": STOP}.get(found["new"].lower(), _letter(found["new"]))
    alphabet = "dna" if found.re is _NUCLEOTIDE else _alphabet(found["old"])
    return Change(word, position, position + 1, new, ((position, old),), alphabet)


def _stretch(word: str) -> Change | None:
    """A deletion, an insertion between two neighbours, a replacement or a duplication."""
    found = _STRETCH.fullmatch(word)
    if found is None:
        return None
    first, last = int(found["first"]), int(found["last"] or found["first"])
    expected = ((first, _letter(found["old"])), (last, _letter(found["last_old"] or found["old"])))
    edit, alphabet = (found["edit"] or found["plain_edit"]).lower(), _alphabet(found["old"])
    new = (found["new"] or "").upper()
    # The new residues have three letters each if the site has, or if they are written like GlySer.
    if alphabet == "protein" or re.fullmatch("(?:[A-Z][a-z]{2})+", found["new"] or ""):
        if not re.fullmatch(rf"(?:{_THREE}|\*)*", new):
            return None
        new = "".join(map(_letter, re.findall(rf"{_THREE}|\*", new)))
    if edit == "ins":
        return Change(word, last, last, new, expected, alphabet) if last == first + 1 else None
    if last < first:
        return None
    return Change(word, first, last + 1, None if edit == "dup" else new, expected, alphabet)


def _letter(residue: str) -> str:
    return _ONE_LETTER.get(residue.upper(), residue.upper())


def _alphabet(residue: str) -> str | None:
    return "protein" if len(residue) == 3 else None
