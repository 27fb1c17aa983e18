"""A number for each item."""

from seqsvm.tasks.base import Task


class Regression(Task):
    name = "regression"
    numeric = True
