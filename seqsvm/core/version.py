"""The version of seqsvm."""

__version__ = "0.2.0"
