"""Any number of categories for each item."""

from seqsvm.tasks.base import Task


class Multilabel(Task):
    name = "multilabel"
    overlapping = True
