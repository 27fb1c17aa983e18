"""Our kernels and SVMs as scikit-learn estimators. Only the interface is scikit-learn's."""

from seqsvm.sklearn.estimators import KernelSVC, KernelSVR, KernelTransformer

__all__ = ["KernelSVC", "KernelSVR", "KernelTransformer"]
