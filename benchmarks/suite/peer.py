"""What a user would write in scikit-learn for a task, at its default settings: python -m ... TASK [JOBS]

With JOBS, a model of text trains that many classes at once.
"""

import sys
from statistics import fmean

import pandas as pd
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.metrics import accuracy_score, matthews_corrcoef
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC

from benchmarks.suite.tasks import SUITE

MEASURES = {
    "accuracy": accuracy_score,
    "mcc": matthews_corrcoef,
    "spearman": lambda truth, predicted: spearmanr(truth, predicted).statistic,
}


def model_for(kind, jobs):
    if kind == "text":
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        machine = OneVsRestClassifier(LinearSVC(), n_jobs=jobs) if jobs else LinearSVC()
        return make_pipeline(make_union(words, characters), machine)
    if kind == "variants":
        letters = FunctionTransformer(lambda sequences: [list(sequence) for sequence in sequences])
        return make_pipeline(letters, OneHotEncoder(handle_unknown="ignore"), RidgeCV())
    k = 6 if kind == "dna" else 3
    return make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(k, k)), LinearSVC())


def score(task, data, jobs):
    model, column = model_for(task.kind, jobs), "text" if task.kind == "text" else "sequence"
    train = pd.read_csv(data["train"], keep_default_na=False)
    if "test" in data:
        test = pd.read_csv(data["test"], keep_default_na=False)
        return MEASURES[task.measure](test.label, model.fit(train[column], train.label).predict(test[column]))
    folds = PredefinedSplit(train[data["columns"]["fold"]])
    return MEASURES[task.measure](train.label, cross_val_predict(model, train[column], train.label, cv=folds))


if __name__ == "__main__":
    (task,) = (task for task in SUITE if task.name == sys.argv[1])
    jobs = int(sys.argv[2]) if sys.argv[2:] else None
    print(fmean(score(task, data, jobs) for data in task.sections()))
