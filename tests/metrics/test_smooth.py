import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss, r2_score

from seqsvm.metrics.smooth import explained_variance, true_class_probability


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(5, size=300)
    truth = classes[:, None] == np.arange(5)
    scores = (0.1 * (seed + 1) * truth + rng.normal(0, 0.15, truth.shape)).round(2)  # with ties
    members, ranked = truth.ravel(), scores.ravel()
    assert explained_variance(1.0 * members, ranked) == pytest.approx(r2_score(members, ranked))
    least = min(log_loss(classes, softmax(sharpness * scores, axis=1)) for sharpness in np.arange(1, 30, 0.2))
    assert true_class_probability(truth, scores) == pytest.approx(np.exp(-least), abs=1e-3)
