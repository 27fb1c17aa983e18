"""Our two SVM solvers on Reuters, against LIBSVM and LIBLINEAR.

The peers use one core as they come, and the targets are for that. Both release the GIL, so a user could
give them the categories on threads, and that is timed too.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from liblinear import liblinearutil as liblinear
from sklearn.svm import SVC, LinearSVC

from benchmarks.harness import Ratio, in_turn, seconds
from benchmarks.inputs import reuters_tfidf
from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.threads import in_threads, thread_count
from seqsvm.gram.sources import MatrixGram
from seqsvm.kernels import Linear
from seqsvm.learners import SVM
from seqsvm.tasks import MULTILABEL
from seqsvm.tasks.base import Target

Result = TypeVar("Result")

_COSTS = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0]
_FOLDS = 5
_LIBSVM = 'SVC(kernel="precomputed")'


def measure() -> Iterator[Ratio]:
    yield from on_the_gram_matrix()
    yield with_the_gram_matrix()
    yield from from_rows()
    yield tuning()


def on_the_gram_matrix() -> Iterator[Ratio]:
    gram, labels = _gram(), reuters_tfidf()[1]
    wide = gram.astype(np.float64)  # what LIBSVM reads; converting it is not timed

    def theirs(threads: int) -> list[SVC]:
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda y: SVC(kernel="precomputed").fit(wide, y), labels.T))

    peers, peer_seconds = _once(lambda: theirs(1))
    ours = SVM().fit(gram, labels)
    assert ours.summary
    np.testing.assert_allclose(ours.summary.objectives, [_objective(peer, wide) for peer in peers], rtol=1e-4)
    our_seconds = seconds(lambda: SVM().fit(gram, labels), 5)
    work = "90 SVMs on the Reuters Gram matrix"
    yield Ratio(work, _LIBSVM, 25, our_seconds, peer_seconds, "the objectives agree within 1e-4")
    yield Ratio(work, "that, on every core", None, our_seconds, seconds(lambda: theirs(thread_count()), 2))


def with_the_gram_matrix() -> Ratio:
    rows, labels = reuters_tfidf()
    wide = rows.astype(np.float64)

    def ours() -> Any:
        return SVM().fit(Linear().gram(rows, dtype="float32"), labels)

    def theirs() -> list[LinearSVC]:
        return [LinearSVC(random_state=0).fit(wide, y) for y in labels.T]

    found = ours().predict(_gram())
    expected = np.column_stack([peer.predict(wide) for peer in theirs()])
    shared = (found & expected).sum() / (found | expected).sum()
    assert shared > 0.85, shared
    remark = f"its default loss is the squared hinge; the two share {shared:.0%} of the labels that they give"
    return Ratio("Gram matrix and 90 SVMs", "90 × LinearSVC", 1.5, *in_turn(ours, theirs, 9), remark)


def from_rows() -> Iterator[Ratio]:
    rows, labels = reuters_tfidf()
    wide = scipy.sparse.csr_matrix(rows, dtype=np.float64)
    # The rows are converted untimed, once for each thread, and only the labels change.
    problems = [liblinear.problem(labels[:, 0].astype(float), wide) for _ in range(thread_count())]
    for problem in problems:
        problem.set_bias(1)

    def theirs(threads: int, options: str = "") -> Floats:
        """The same dual problem."""

        def train_share(problem: Any, share: Mask) -> list[Floats]:
            return [_train(problem, y, options) for y in share]

        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(train_share, problems, np.array_split(labels.T, threads))))

    def ours() -> Any:
        return SVM(solver="linear").fit(rows, labels)

    exact = theirs(1, "-e 0.001")
    np.testing.assert_allclose(
        ours().decision_function(rows), wide @ exact[:, :-1].T + exact[:, -1], atol=0.02
    )
    work = "90 SVMs from Reuters TF-IDF rows"
    remark = "the same problem; the peer stops at its default tolerance of 0.1, and we at 0.001"
    yield Ratio(work, "LIBLINEAR", 2.5, *in_turn(ours, lambda: theirs(1), 9), remark)
    yield Ratio(work, "that, on every core", None, *in_turn(ours, lambda: theirs(thread_count()), 9))


def _train(problem: Any, members: Mask, options: str) -> Floats:
    np.ctypeslib.as_array(problem.y, (len(members),))[:] = np.where(members, 1, -1)
    model = liblinear.train(problem, liblinear.parameter(f"-s 3 -c 1 -B 1 -q {options}"))
    weights: Floats = np.ctypeslib.as_array(model.w, (problem.n,)) * model.get_labels()[0]
    return weights


def tuning(sample: int = 42) -> Ratio:
    gram, labels = _gram(), _sample_of(reuters_tfidf()[1], sample)
    source = MatrixGram(gram, gram.diagonal().astype(np.float64))
    target = Target(MULTILABEL, tuple(map(str, range(sample))), labels)
    folds = _folds(labels)

    def ours(paths: list[list[float]]) -> tuple[Floats, int]:
        """The held-out (costs, items, categories) scores, and the iterations that they took."""

        def score(fold: tuple[Indices, Indices]) -> tuple[list[Floats], int]:
            train, test = fold
            found = [m for path in paths for m in SVM().train_path(path, source, train, target.take(train))]
            iterations = sum(int(machine.summary.iterations.sum()) for machine in found if machine.summary)
            return [machine.outputs(source, test) for machine in found], iterations

        scores, results = np.empty((len(_COSTS), *labels.shape)), in_threads(score, folds)
        for (_, test), (part, _) in zip(folds, results, strict=True):
            scores[:, test] = part
        return scores, sum(iterations for _, iterations in results)

    def theirs() -> Floats:
        scores = np.empty((len(_COSTS), *labels.shape))
        for train, test in folds:  # cut once a fold, which is kinder than GridSearchCV
            known, held = (gram[np.ix_(part, train)].astype(np.float64) for part in (train, test))
            for step, category in np.ndindex(len(_COSTS), sample):
                peer = SVC(kernel="precomputed", C=_COSTS[step]).fit(known, labels[train, category])
                scores[step, test, category] = peer.decision_function(held)
        return scores

    expected, peer_seconds = _once(theirs)
    (found, warm), (_, cold) = ours([_COSTS]), ours([[cost] for cost in _COSTS])
    np.testing.assert_allclose(found, expected, atol=0.03)
    assert warm < cold, (warm, cold)
    remark = (
        f"both train and score the same {sample} of the 90 categories, one drawn from each band of sizes; "
        f"the warm path takes {warm / cold:.0%} of the iterations of cold starts"
    )
    work = "Eight values of C over five folds of Reuters"
    return Ratio(work, _LIBSVM, 15, seconds(lambda: ours([_COSTS])), peer_seconds, remark)


@cache
def _gram() -> Floats:
    return Linear().gram(reuters_tfidf()[0], dtype="float32")


def _once(work: Callable[[], Result]) -> tuple[Result, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def _objective(peer: SVC, gram: Floats) -> float:
    beta = peer.dual_coef_[0]
    return float(np.abs(beta).sum() - beta @ gram[np.ix_(peer.support_, peer.support_)] @ beta / 2)


def _sample_of(labels: Mask, count: int) -> Mask:
    """One category from each of `count` bands of sizes. The peer needs a member in every training fold."""
    sizes, random = labels.sum(axis=0), np.random.default_rng(0)
    bands = np.array_split(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)], count)
    return labels[:, [random.choice(band) for band in bands]]


def _folds(labels: Mask) -> list[tuple[Indices, Indices]]:
    """Items are dealt out in the order of their labels, rarest first, which spreads every category."""
    order = np.lexsort([np.random.default_rng(0).random(len(labels)), *labels.T])
    fold = np.argsort(order) % _FOLDS
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(_FOLDS)]
