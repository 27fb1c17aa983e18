"""Annotation tracks in FASTA files: lines with a mark for each residue, such as its secondary structure.

A track is written in letters too, so only its shape tells it from more residues. It is as long as the
sequence above it, is wrapped alike, and has few different marks, mostly in runs.
"""

import re
from collections.abc import Sequence

import numpy as np

from seqsvm.letters.residues import ascii_codes

_MOST_TRACKS = 3
_PADDING = str.maketrans("", "", "-.*XN")
_NUCLEOTIDES = frozenset("ACGTU")
_FREE_ENERGY = re.compile(r"(?<=[().]) +\( *-?\d+\.\d+\)")
"""RNAfold writes it after a structure."""

TRACK_RECORD = re.compile(r"(ss|sa|aa)_(pred|conf|dssp)$|#=G[CR]|.*:(secstr|disorder)$")
"""The ids under which HH-suite, HMMER and the PDB write a track as a record of its own."""


def may_name_tracks(ids: Sequence[str]) -> bool:
    """False if none of the ids matches `TRACK_RECORD`, which is quicker to see for all at once."""
    joined = "".join(ids)
    return any(mark in joined for mark in ("_pred", "_conf", "_dssp", "#=G", ":secstr", ":disorder"))


def count_tracks(bodies: Sequence[str]) -> int:
    """How many tracks follow the residues in most of these records, each given as the lines below its header.

    >>> count_tracks(["MKVLAAGIWH\\nSSSSSOOOOO\\n"]), count_tracks(["MKVLAAGIWH\\nDEFGHIKLMN\\n"])
    (1, 0)
    """
    records = list(map(_rows, bodies))
    for tracks in range(_MOST_TRACKS, 0, -1):
        fitting = [parts for rows in records if (parts := _equal_parts(rows, tracks + 1))]
        if fitting and 2 * len(fitting) >= len(records):
            residues, *others = ("".join(part).upper() for part in zip(*fitting, strict=True))
            if all(_is_track(other, residues, len(fitting)) for other in others):
                return tracks
    return 0


def without_tracks(body: str, tracks: int) -> str | None:
    """The residues of a record that has so many tracks, or only one line. None if its lines do not fit."""
    rows = _rows(body)
    if len(rows) <= 1:
        return "".join(rows)
    parts = _equal_parts(rows, tracks + 1)
    return parts[0] if parts else None


def _rows(body: str) -> list[str]:
    rows = map(str.strip, _FREE_ENERGY.sub("", body).split("\n") if "(" in body else body.split("\n"))
    return [row for row in rows if row and not row.startswith((";", "#"))]


def _equal_parts(rows: list[str], count: int) -> list[str]:
    """The rows as so many texts that are wrapped alike. Empty if they are not."""
    height = len(rows) // count
    widths = list(map(len, rows))
    if not height or widths != widths[:height] * count:
        return []
    return ["".join(rows[start : start + height]) for start in range(0, len(rows), height)]


def _is_track(text: str, residues: str, records: int) -> bool:
    """Runs of gaps or unknown residues are padding, and a run of A in DNA is a tail. Neither is a track."""
    text, residues = text[:20_000].translate(_PADDING), residues[:20_000].translate(_PADDING)
    marks, letters = set(text), set(residues)
    if len(residues) < 8 or not text or _share_in_runs(residues) > 0.5:
        return False
    if letters <= _NUCLEOTIDES:
        return len(marks) < 10 and 2 * sum(map(text.count, _NUCLEOTIDES)) < len(text)
    few_marks = records >= 3 and len(marks) < 10 and len(letters) >= 15
    return few_marks or text.isdecimal() or (len(text) >= 5 and _share_in_runs(text) > 0.6)


def _share_in_runs(text: str) -> float:
    codes = ascii_codes(text)
    return np.count_nonzero(codes[1:] == codes[:-1]) / len(text)
