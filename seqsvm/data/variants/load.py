"""Reading `data.reference`."""

from dataclasses import replace
from itertools import islice

from seqsvm.core.errors import Error
from seqsvm.data.files.find import find_sources
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.file import open_file
from seqsvm.data.records import flattened
from seqsvm.data.settings import DataSettings, is_a_sequence
from seqsvm.letters.residues import residues


def with_reference(clues: Clues, hashes: dict[str, str] | None = None) -> Clues:
    """The clues, with the sequence that `data.reference` gives. A file's SHA-256 goes into `hashes`."""
    given = clues.settings.reference
    if given is None:
        return clues
    if clues.kind in ("text", "vectors"):
        raise Error(f"data.reference is for variants of a sequence, but the kind of data is {clues.kind}")
    # Cleaned as a protein is, RNA keeps its U.
    sequence = residues(given if is_a_sequence(given) else _only_sequence(given, clues, hashes), "protein")
    if not (sequence.isascii() and sequence.isalpha()):
        raise Error(f"data.reference should be a sequence of letters, with no stop inside: {sequence!r:.60}")
    return replace(clues, earlier=clues.earlier.replace(reference=sequence))


def _only_sequence(path: str, clues: Clues, hashes: dict[str, str] | None) -> str:
    of_the_file = Clues(DataSettings(kind=clues.kind), labelled=False, training=False)
    sequences: list[str] = []
    try:
        for source in find_sources([path], hashes):
            with open_file(source, of_the_file) as file:
                if not file.settings.format.sequences:
                    raise Error(f"{path} is not a FASTA file; its first line should be like `>name`")
                sequences += [str(record.fields["content"]) for record in islice(flattened(file.pieces), 2)]
    except Error as error:
        raise Error(f"data.reference: {error}") from None
    if len(sequences) != 1:
        raise Error(
            f"data.reference: {path} should hold one sequence, but has {'more' if sequences else 'none'}"
        )
    return sequences[0]
