"""A short description of a whole protein, by which unrelated proteins of one fold are still alike."""

from typing import ClassVar, Self

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import State, require
from seqsvm.core.threads import checkpoint
from seqsvm.features.base import Features
from seqsvm.letters.alphabets import LETTERS
from seqsvm.letters.residues import ascii_codes, residues
from seqsvm.letters.substitutions import letter_vectors

_AMINO_ACIDS = LETTERS["protein"]
_CODES = np.array([_AMINO_ACIDS.find(chr(code)) for code in range(256)])  # -1 for any other letter

# These were chosen by holding out whole families of SCOP training domains.
_RHYTHM_AXES, _LAGS, _DECAY = 6, 10, 0.85
_LAYOUT_AXES, _WAVES = 8, 12
_COMPOSITION, _RHYTHM, _LAYOUT, _LENGTH = np.sqrt([4.7, 0.6, 0.2, 2.0])

_WIDTH = len(_AMINO_ACIDS) + _LAGS * _RHYTHM_AXES**2 + _WAVES * _LAYOUT_AXES + 1


class ResidueAxes(State, tag="residue_axes"):
    """They are kept with the model, because the sign of an eigenvector may differ between machines."""

    vectors: Floats
    """(amino acids, axes), the widest axis first."""

    def check(self) -> None:
        require(self.vectors.shape == (len(_AMINO_ACIDS), _LAYOUT_AXES), "the residues' axes are misshapen")


class Descriptors(Features[ResidueAxes, list[str]]):
    """A protein's composition, rhythm, layout and length, for an `rbf` kernel. They outlast homology.

    Each residue is a point `x_i` on the main axes of BLOSUM62, the first of which is hydrophobicity, less
    the protein's mean. *Composition* is the root of each amino acid's share. *Rhythm* is
    `0.85^d Σ_i x_i x_{i+d}ᵀ` for d up to 10, which shows the periods of helices and strands. *Layout* is
    `Σ_i x_i cos(π w i / n) / √w` for w up to 12, which shows what lies where along the chain. Those two are
    scaled to a fixed norm. *Length* is `ln n`. The four are weighted to suit `sigma: 0.707`.

    >>> _, (helix, alike, strand) = Descriptors().fit_apply(["LKKLLKL" * 4, "IRRIIRI" * 4, "LK" * 14])
    >>> rhythm = slice(20, 380)
    >>> bool(helix[rhythm] @ alike[rhythm] > 0.5 > 0 > helix[rhythm] @ strand[rhythm])
    True
    """

    type: ClassVar[str] = "descriptors"
    phrase: ClassVar[str] = "descriptors of composition, periodicity, layout and length"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        if kind != "protein":
            raise Error(f"descriptors reads proteins, but the data holds {kind}")
        return self

    def fit(self, *inputs: list[str]) -> ResidueAxes:
        widest_first = letter_vectors("BLOSUM62", "protein")[:, ::-1]
        return ResidueAxes(np.ascontiguousarray(widest_first[:, :_LAYOUT_AXES]))

    def apply(self, state: ResidueAxes, *inputs: list[str]) -> Floats:
        rows = np.zeros((len(inputs[0]), _WIDTH), np.float32)
        for row, sequence in zip(rows, inputs[0], strict=True):
            checkpoint()
            codes = _CODES[ascii_codes(residues(sequence, "protein"))]
            known = codes >= 0
            if not known.any():
                continue
            chain = state.vectors[codes] - state.vectors[codes[known]].mean(axis=0)
            chain[~known] = 0
            shares = np.bincount(codes[known], minlength=len(_AMINO_ACIDS)) / known.sum()
            row[:] = np.concatenate(
                [
                    _COMPOSITION * np.sqrt(shares),
                    _RHYTHM * _unit(_rhythm(chain[:, :_RHYTHM_AXES])),
                    _LAYOUT * _unit(_layout(chain)),
                    [_LENGTH * np.log(len(codes))],
                ]
            )
        return rows


def _rhythm(chain: Floats) -> Floats:
    """(lags, axes, axes): how each axis varies with each, so many residues further on."""
    return np.stack([_DECAY**lag * (chain[:-lag].T @ chain[lag:]) for lag in range(1, _LAGS + 1)])


def _layout(chain: Floats) -> Floats:
    """(waves, axes): the first terms of a cosine transform along the chain, whatever its length."""
    waves, places = np.arange(1, _WAVES + 1)[:, None], (np.arange(len(chain)) + 0.5) / len(chain)
    layout: Floats = np.cos(np.pi * waves * places) @ chain / np.sqrt(waves)
    return layout


def _unit(values: Floats) -> Floats:
    """Flat, and of norm 1. A chain of one amino acid has only rounding errors, which become 0."""
    norm = np.linalg.norm(values)
    return values.ravel() / norm if norm > 1e-9 else np.zeros(values.size)
