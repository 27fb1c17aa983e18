"""Stages that turn items into rows of numbers. Importing one here registers it."""

from seqsvm.features.context import Context
from seqsvm.features.descriptors import Descriptors
from seqsvm.features.embedding.stage import Embedding
from seqsvm.features.kmers import Kmers
from seqsvm.features.standardize import Standardize
from seqsvm.features.substitutions import Substitutions
from seqsvm.features.tfidf import Tfidf
from seqsvm.features.words.stage import Words

__all__ = ["Context", "Descriptors", "Embedding", "Kmers", "Standardize", "Substitutions", "Tfidf", "Words"]
