"""The version of seqsvm."""

__version__ = "0.1.0"
