"""Our default pipeline, kernels and SVMs as scikit-learn estimators. Only the interface is scikit-learn's."""

from seqsvm.sklearn.classifier import Classifier
from seqsvm.sklearn.machines import KernelSVC, KernelSVR
from seqsvm.sklearn.transformer import KernelTransformer

__all__ = ["Classifier", "KernelSVC", "KernelSVR", "KernelTransformer"]
