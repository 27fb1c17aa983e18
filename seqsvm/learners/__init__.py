"""The SVM, the other kernel machines and the baselines. Importing one here registers it."""

from seqsvm.learners.best_hit import BestHit
from seqsvm.learners.glm import GLM
from seqsvm.learners.kmedoids import KMedoids
from seqsvm.learners.knn import KNN
from seqsvm.learners.naive_bayes import NaiveBayes
from seqsvm.learners.ridge import Ridge
from seqsvm.learners.rvm import RVM
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR
from seqsvm.learners.tree import Tree

__all__ = ["GLM", "KNN", "RVM", "SVM", "SVR", "BestHit", "KMedoids", "NaiveBayes", "Ridge", "Tree"]
