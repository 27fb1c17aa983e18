"""One class for each item."""

from seqsvm.tasks.base import Task


class Multiclass(Task):
    name = "multiclass"
    exclusive = True
