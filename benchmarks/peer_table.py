"""The Reuters table as a careful scikit-learn script would make it. It uses nothing of seqsvm's.

It stems each word once, computes one Gram matrix for all four kernel machines, skips scikit-learn's
checks for NaN, and scores by matrix products. LIBSVM uses one core; with JOBS above 1 the script trains
that many categories at once.

    python benchmarks/peer_table.py SGML_FOLDER STOP_WORDS_FILE JOBS
"""

import html
import json
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
import sklearn
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.parallel import Parallel, delayed


def read(folder):
    sides = {"TRAIN": ([], []), "TEST": ([], [])}
    for path in sorted(folder.glob("*.sgm")):
        pattern = r'<REUTERS TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)"(.*?)</REUTERS>'
        for side, story in re.findall(pattern, path.read_text("latin-1"), re.S):
            parts = [
                story.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
                for tag in ("TITLE", "BODY", "TOPICS")
            ]
            sides[side][0].append(html.unescape("\n".join(parts[:2])))
            sides[side][1].append(set(re.findall("<D>(.*?)</D>", parts[2])))
    return sides["TRAIN"], sides["TEST"]


def break_even(truth, scores):
    truth, scores = truth.ravel(), scores.ravel()
    wanted = truth.sum()
    cut = np.partition(scores, -wanted)[-wanted]
    above = scores > cut
    return (truth[above].sum() + (wanted - above.sum()) * truth[scores == cut].mean()) / wanted


def information_gain(present, frequencies, y):
    both = np.asarray(present[y].sum(axis=0)).ravel()
    cells = np.array([[both, frequencies - both], [y.sum() - both, (~y).sum() - frequencies + both]]) / len(y)
    expected = cells.sum(axis=0, keepdims=True) * cells.sum(axis=1, keepdims=True)
    return (cells * np.log((cells + 1e-300) / (expected + 1e-300))).sum(axis=(0, 1))


def main(folder, stop_words, jobs):
    sklearn.set_config(assume_finite=True)
    (texts, labels), (new_texts, new_labels) = read(folder)
    categories = set().union(*labels) & set().union(*new_labels)
    binarizer = MultiLabelBinarizer(classes=sorted(categories))
    y, truth = (binarizer.fit_transform([s & categories for s in sets]) > 0 for sets in (labels, new_labels))

    stem, word = cache(PorterStemmer().stem), re.compile("[a-z]{2,}")
    vectorizer = CountVectorizer(
        analyzer=lambda text: [stem(w) for w in word.findall(text.lower()) if w not in stop_words], min_df=3
    )
    counts, new_counts = vectorizer.fit_transform(texts), vectorizer.transform(new_texts)
    present = counts > 0
    frequencies = np.asarray(present.sum(axis=0)).ravel()
    idf = np.maximum(np.log(len(texts) / (1 + frequencies)), 0)
    rows, new_rows = (normalize(matrix.log1p().multiply(idf).tocsr()) for matrix in (counts, new_counts))
    gram, cross = (safe_sparse_dot(matrix, rows.T, dense_output=True) for matrix in (rows, new_rows))
    by_column, new_by_column = counts.tocsc().astype(np.float32), new_counts.tocsc().astype(np.float32)

    def each_category(score, *settings):
        return np.transpose(
            Parallel(jobs, prefer="threads")(delayed(score)(column, *settings) for column in y.T)
        )

    def bayes(members):
        joint = MultinomialNB().fit(counts, members).predict_joint_log_proba(new_counts)
        return joint[:, 1] - joint[:, 0]

    def tree(members):
        best = np.argpartition(-information_gain(present, frequencies, members), 1000)[:1000]
        grown = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5, random_state=0)
        return grown.fit(by_column[:, best], members).predict_proba(new_by_column[:, best].tocsr())[:, 1]

    def svm(members, cost):
        machine = SVC(kernel="precomputed", C=cost).fit(gram, members)
        return cross[:, machine.support_] @ machine.dual_coef_[0] + machine.intercept_[0]

    nearest = np.argpartition(-cross, 30, axis=1)[:, :30]
    weights = np.take_along_axis(cross, nearest, axis=1)
    scores = {
        "nb": each_category(bayes),
        "tree": each_category(tree),
        "knn": np.einsum("in,inc->ic", normalize(weights, "l1"), y[nearest]),
        "svm-c05": each_category(svm, 0.5),
        "svm": each_category(svm, 1),
    }
    for matrix in (gram, cross):  # rows have unit length, so the squared distance is 2 - 2k
        matrix -= 1
        matrix /= 7**2
        np.exp(matrix, out=matrix)
    scores["svm-rbf"] = each_category(svm, 1000)
    table = {
        name: {"micro": break_even(truth, found)}
        | {category: break_even(truth[:, n], found[:, n]) for n, category in enumerate(binarizer.classes)}
        for name, found in scores.items()
    }
    print(json.dumps(table))


if __name__ == "__main__":
    main(Path(sys.argv[1]), set(Path(sys.argv[2]).read_text().split()), int(sys.argv[3]))
