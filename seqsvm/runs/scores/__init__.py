"""`scores/<model>.tsv` and `groups.tsv`: what a run folder keeps of each test item, in a lasting format."""

from seqsvm.runs.scores.contents import ScoresFile
from seqsvm.runs.scores.layout import GROUPS_FILE
from seqsvm.runs.scores.read import read_groups, read_scores
from seqsvm.runs.scores.write import write_groups, write_scores

__all__ = ["GROUPS_FILE", "ScoresFile", "read_groups", "read_scores", "write_groups", "write_scores"]
