"""The names that the precomputed kernel uses from `seqsvm.data.matrices`."""

from seqsvm.data.matrices.names import MatrixFormat as Format
from seqsvm.data.matrices.names import format_of, held_out_file, id_files
from seqsvm.data.matrices.read import read_matrix, repeated
from seqsvm.data.matrices.write import write_matrix

__all__ = ["Format", "format_of", "held_out_file", "id_files", "read_matrix", "repeated", "write_matrix"]
