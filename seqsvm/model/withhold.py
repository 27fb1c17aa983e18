"""Taking back the predictions for items that a model should not have been given."""

import numpy as np

from seqsvm.core.arrays import Floats, Mask
from seqsvm.learners.learned import Prediction


def withheld(prediction: Prediction, rows: Mask) -> Prediction:
    """The prediction, with no label for those rows and NaN for all their numbers."""
    if not rows.any():
        return prediction

    def without(figures: Floats) -> Floats:
        figures = figures.copy()
        figures[rows] = np.nan
        return figures

    chosen, probabilities, deviations = prediction.chosen, prediction.probabilities, prediction.deviations
    return Prediction(
        without(prediction.scores),
        None if chosen is None else chosen & ~rows[:, None],
        None if probabilities is None else without(probabilities),
        prediction.blank | rows,
        None if deviations is None else without(deviations),
        None if prediction.familiarity is None else without(prediction.familiarity),
        prediction.lineages and prediction.lineages.erased(rows),
    )
