"""Variants of one protein, described by how they differ from it."""

from functools import cache
from typing import ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from pydantic import Field, model_validator

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.errors import Error, NothingFound
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import State, require
from seqsvm.features.base import Features
from seqsvm.letters.alphabets import LETTERS
from seqsvm.letters.residues import residues
from seqsvm.letters.substitutions import letter_scores
from seqsvm.letters.variants import consensus, letter_table

_AMINO_ACIDS = LETTERS["protein"]
_SPREADS_REACHED = 4  # further from a site than this many times `spread`, under 2% is left


class Parent(State, tag="parent_sequence"):
    sequence: str
    """The consensus of the training items."""

    def check(self) -> None:
        require(self.sequence, "the parent sequence is empty")

    def items_held(self) -> int:
        return 1


class Substitutions(Features[Parent, list[str]]):
    """Where each variant of one protein differs from it, which residues it has there instead, or both.

    The parent is the consensus of the training items. A variant's row is the sum, over its substitutions,
    of `exp(−|p − site| / spread)` at each position p, or of a vector for the new residue. The dot product
    of two residues' vectors is `exp(−D(a, b))`, where D is their BLOSUM62 distance scaled to a mean of 1.
    With `both` it is the sum of each substitution's outer product of the two.

    >>> Substitutions().fit_apply(["MKV", "MAV", "MKW", "MKV"])[1].toarray().tolist()
    [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
    """

    type: ClassVar[str] = "substitutions"
    phrase: ClassVar[str] = "an encoding of the substitutions from the consensus"
    quoted: ClassVar[tuple[str, ...]] = ("describe",)
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    describe: Literal["sites", "residues", "both"] = "sites"
    """`sites` gives a column for each position, `residues` one for each amino acid that can be put in, and
    `both` one for each amino acid at each position."""
    spread: float = Field(0.0, ge=0, le=100)
    """Over about how many positions each way a substitution counts, so that near sites are alike."""

    @model_validator(mode="after")
    def _only_sites_spread(self) -> Self:
        if self.spread and self.describe == "residues":
            raise ValueError("spread is for `describe: sites` or `both`")
        return self

    @property
    def learns_from_items(self) -> bool:
        return True

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        if kind != "protein":
            raise Error(f"substitutions reads variants of a protein, but the data holds {kind}")
        return self

    def fit(self, *inputs: list[str]) -> Parent:
        if parent := consensus([residues(item, "protein") for item in inputs[0]]):
            return Parent(parent)
        raise NothingFound("substitutions finds no parent sequence, because most training items are empty")

    def apply(self, state: Parent, *inputs: list[str]) -> Sparse:
        variants, length = [residues(item, "protein") for item in inputs[0]], len(state.sequence)
        if any(len(variant) not in (0, length) for variant in variants):
            warn(
                f"Some sequences do not have the {length:,} residues of the protein whose variants the model "
                "knows. They are compared from the start, so an insertion or deletion shifts all that follows"
            )
        table = letter_table(variants, length)
        items, sites = np.nonzero((table != letter_table([state.sequence], length)) & (table > 0))
        if self.describe == "sites":
            changed = _counts(items, sites, (len(variants), length))
            return scipy.sparse.csr_array(changed @ _near_sites(length, self.spread)).sorted_indices()
        codes = np.array([_AMINO_ACIDS.find(chr(letter)) for letter in range(256)])[table[items, sites]]
        known = codes >= 0
        items, sites, codes, letters = items[known], sites[known], codes[known], len(_AMINO_ACIDS)
        if self.describe == "residues":
            return scipy.sparse.csr_array(
                _counts(items, codes, (len(variants), letters)) @ _residue_vectors()
            )
        changed = _counts(items, sites * letters + codes, (len(variants), length * letters))
        alike = scipy.sparse.kron(_near_sites(length, self.spread), _residue_vectors(), format="csr")
        return scipy.sparse.csr_array(changed @ alike).sorted_indices()

    def column_names(self, state: Parent, input_names: list[str] | None) -> list[str]:
        where = "near" if self.spread else "at"
        sites = [f"{where} {letter}{position}" for position, letter in enumerate(state.sequence, 1)]
        new_residues = [f"to {letter} or its like" for letter in _AMINO_ACIDS]
        if self.describe == "both":
            return [f"{residue} {site}" for site in sites for residue in new_residues]
        return sites if self.describe == "sites" else new_residues


def _counts(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Sparse:
    return scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _near_sites(length: int, spread: float) -> Sparse:
    """(sites, positions): how much a substitution at each site counts at each position."""
    reach = min(int(_SPREADS_REACHED * spread), length - 1)
    offsets = np.arange(-reach, reach + 1)
    shares = np.exp(-np.abs(offsets) / (spread or 1))
    return scipy.sparse.diags_array(shares, offsets=offsets, shape=(length, length), format="csr")


@cache
def _residue_vectors() -> Floats:
    """The symmetric square root of `exp(−D)`, so that each column is still most like its own residue."""
    scores = letter_scores("BLOSUM62", "protein")
    distances = scores.diagonal()[:, None] + scores.diagonal() - 2 * scores
    values, vectors = np.linalg.eigh(np.exp(-distances / distances.mean()))
    root: Floats = (vectors * np.sqrt(values)) @ vectors.T
    return root
