"""Explaining naive Bayes, trees, nearest neighbours, medoids and networks of centroids."""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.explain.shares import Columns, Explainer, Shares, Subject, flat, similarities, training_items
from seqsvm.learners.centroids import Network
from seqsvm.learners.kmedoids import Medoids
from seqsvm.learners.knn import Neighbours
from seqsvm.learners.naive_bayes import Gaussian, Multinomial
from seqsvm.learners.tree import Forest
from seqsvm.model.predictor import Predictor


class BayesExplainer(Explainer):
    """Among exclusive classes a score is `o_c − log Σ_k exp(o_k)`, over the rivals `k`. With `q` the rivals'
    posterior, that logarithm equals `Σ q_k o_k − Σ q_k log q_k`, which splits by feature as `o` does.
    """

    about_items = "The contributions and the bias add up to the log-odds."

    def __init__(self, predictor: Predictor, machine: Multinomial | Gaussian) -> None:
        self._machine, self._node = machine, predictor.node
        self._columns = Columns(predictor, predictor.node)
        self.about_model = (
            "A weight is the log of how much likelier a term is in the category than in the rest."
            if isinstance(machine, Multinomial)
            else "A weight is the slope of the log-odds along one column, at the training items' mean."
        )

    def weights(self, output: int, top: int) -> list[Shares]:
        machine = self._machine
        if isinstance(machine, Gaussian):
            return [self._columns.shares(self._mixture(output, np.zeros(len(machine.bias))) @ machine.linear)]
        mixture = self._mixture(output, machine.bias)
        if not machine.exclusive:
            return [self._columns.shares(self._per_count(machine, mixture))]
        # The rest's probability of a term is the mean of its classes', not of their logarithms.
        rivals = np.maximum(-mixture, 0) * np.exp(machine.by_category)
        rest = rivals.sum() + rivals @ machine.weights.expm1()
        own = flat(machine.weights[[output]]) + machine.by_category[output]
        return [self._columns.shares((own - np.log(rest)).round(12))]

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        machine, features = self._machine, subject.output(self._node)
        mixture = self._mixture(output, machine.outputs(features, np.arange(1))[0])
        if isinstance(machine, Multinomial):
            values = flat(features) * self._per_count(machine, mixture)
        else:
            centred = flat(features) - machine.centre
            values = centred**2 * (mixture @ machine.quadratic) + centred * (mixture @ machine.linear)
        rivals = -mixture[mixture < 0]
        return float(mixture @ machine.bias + rivals @ np.log(rivals)), [
            self._columns.shares(values, subject)
        ]

    def _mixture(self, output: int, likelihoods: Floats) -> Floats:
        """1 for the category, and minus each rival's share of the rivals' likelihood."""
        own = np.arange(len(likelihoods)) == output
        mixture: Floats = own.astype(np.float64)
        if self._machine.exclusive:
            shares = np.exp(np.where(own, -np.inf, likelihoods) - likelihoods[~own].max())
            mixture -= shares / shares.sum()
        return mixture

    @staticmethod
    def _per_count(machine: Multinomial, mixture: Floats) -> Floats:
        return flat(
            mixture @ machine.weights + mixture.sum() * machine.by_feature + mixture @ machine.by_category
        )


class TreeExplainer(Explainer):
    """A leaf is worth its score, and a question the mean of its two branches. An answer contributes the
    step from the question's worth to its branch's, so the steps from the root add up to the score.
    """

    about_model = (
        "A weight is how far the tree's questions about a feature raise the score when there is more of it, "
        "halved for each level below the root."
    )
    about_items = "Each answer on the way to the leaf moves the score from midway between its two branches."

    def __init__(self, predictor: Predictor, machine: Forest) -> None:
        self._forest, self._node = machine, predictor.node
        self._columns = Columns(predictor, predictor.node)

    def weights(self, output: int, top: int) -> list[Shares]:
        forest, (questions, worth) = self._forest, self._tree(output)
        values, reach = np.zeros(forest.feature.max() + 1), np.ones(len(worth))
        for node in questions:
            low, high = forest.children[node]
            values[forest.feature[node]] += reach[node] * (worth[high] - worth[low])
            reach[low] = reach[high] = reach[node] / 2
        return [self._columns.shares(values)]

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        forest, (_, worth) = self._forest, self._tree(output)
        features = flat(subject.output(self._node)).astype(np.float32)  # as the tree compares them
        node = root = forest.roots[self._number(output)]
        by_column, steps, answers = np.zeros(len(features)), [], []
        while (column := forest.feature[node]) >= 0:
            above = bool(features[column] > forest.threshold[node])
            branch = forest.children[node, int(above)]
            steps.append(worth[branch] - worth[node])
            answers.append(
                f"{self._columns.name(column)} {'>' if above else '≤'} {forest.threshold[node]:.3g}"
            )
            by_column[column] += steps[-1]
            node = branch
        placed = self._columns.shares(by_column, subject)
        shares = replace(placed, unit="answers", values=np.array(steps), name=answers.__getitem__)
        return float(worth[root] + forest.offset), [shares]

    def _number(self, output: int) -> int:
        """Multilabel categories have a tree each."""
        return output if len(self._forest.roots) > 1 else 0

    def _tree(self, output: int) -> tuple[list[int], Floats]:
        """The output's inner nodes, parents first, and every node's worth."""
        forest, number = self._forest, self._number(output)
        start, end = [*forest.roots.tolist(), len(forest.feature)][number : number + 2]
        questions: list[int] = (start + np.flatnonzero(forest.feature[start:end] >= 0)).tolist()
        worth = flat(forest.answers[:, [output]])
        for node, (low, high) in zip(questions[::-1], forest.children[questions[::-1]].tolist(), strict=True):
            worth[node] = (worth[low] + worth[high]) / 2
        return questions, worth


class NeighboursExplainer(Explainer):
    about_items = "Each of the nearest training items contributes its share of the vote."

    def __init__(self, predictor: Predictor, machine: Neighbours) -> None:
        self._predictor, self._machine = predictor, machine

    def weights(self, output: int, top: int) -> list[Shares]:
        raise Error("a knn model has no weights of its own; give it items, to see their nearest neighbours")

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        machine, node, learned = self._machine, self._predictor.node, self._predictor.learned
        kernel = similarities(subject.output(node), learned.reference, learned.precise)
        nearest = np.argsort(machine.diagonal / 2 - kernel, kind="stable")[: machine.k]
        votes = np.zeros(len(kernel))
        votes[nearest] = 1
        if machine.weighted:
            votes *= np.maximum(kernel, 0) / np.sqrt(np.where(machine.diagonal > 0, machine.diagonal, np.inf))
        if not votes.any():
            return float(machine.mean[output] - machine.offset), []
        values = votes / votes.sum() * (flat(machine.answers[:, [output]]) - machine.offset)
        return 0.0, [Shares(node.inputs[0].name, "neighbours", values, training_items(self._predictor))]


class MedoidsExplainer(Explainer):
    about_model = "Each cluster is the items that lie nearest to its medoid."
    about_items = "The score is minus the squared kernel distance to the cluster's medoid."

    def __init__(self, predictor: Predictor, machine: Medoids) -> None:
        self._predictor = predictor

    def weights(self, output: int, top: int) -> list[Shares]:
        return [self._medoid(output, 1.0)]

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        scores = self._predictor.learned.outputs(subject.output(self._predictor.node), 1)
        return 0.0, [self._medoid(output, scores[0, output])]

    def _medoid(self, output: int, value: float) -> Shares:
        name = training_items(self._predictor)(output)
        return Shares(self._predictor.node.inputs[0].name, "medoids", np.array([value]), lambda _: name)


class NetworkExplainer(Explainer):
    about_model = "A centroid's weight multiplies an item's similarity to it."

    def __init__(self, predictor: Predictor, machine: Network) -> None:
        self._machine, self._node = machine, predictor.node

    def weights(self, output: int, top: int) -> list[Shares]:
        return [self._by_centroid(self._machine.weights[:, output])]

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        machine = self._machine
        kernel = similarities(subject.output(self._node), machine.centroids, precise=True)
        return float(machine.bias[output]), [self._by_centroid(kernel * machine.weights[:, output])]

    def _by_centroid(self, values: Floats) -> Shares:
        return Shares(self._node.inputs[0].name, "centroids", values, lambda index: f"centroid {index + 1}")
