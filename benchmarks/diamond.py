"""DIAMOND, as a peer and as a judge. It must be on the path."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import thread_count


def all_against_all(sequences: Sequence[str], *fields: str) -> Floats:
    """A row for each hit at `--very-sensitive`: the query's number, the subject's, and these fields."""
    with tempfile.TemporaryDirectory() as folder:
        fasta = Path(folder, "all.fasta")
        fasta.write_text("".join(f">{row}\n{sequence}\n" for row, sequence in enumerate(sequences)))
        search = ["diamond", "blastp", "--very-sensitive", "--max-target-seqs", "0", "--quiet"]
        search += ["--threads", str(thread_count()), "--outfmt", "6", "qseqid", "sseqid", *fields]
        search += ["--query", str(fasta), "--db", str(fasta), "--tmpdir", folder]
        table = subprocess.run(search, check=True, capture_output=True, text=True).stdout
    return np.loadtxt(table.splitlines())
