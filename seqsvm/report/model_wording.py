"""A run's models in prose, for the methods paragraph. Each stage describes itself."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from seqsvm.core.stage import Flow, Kind
from seqsvm.core.wording import as_written, count, listed
from seqsvm.model.caution import withholding
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.training.experiment import ModelRun
from seqsvm.training.kernel_weights import open_sums
from seqsvm.training.spec import Precision


def trained_models_in_words(runs: Sequence[ModelRun], kind: Kind, seed: int) -> str:
    """What each model is, and how its open settings were chosen."""
    prose = _Prose([run.training.node for run in runs], {"alphabet": kind, "seed": seed}, pin=True)
    sentences = [f"{run.spec.title} was {prose.described(run.training.node)}." for run in runs]
    sentences += prose.definitions()
    sentences += [
        f"{run.spec.title} learned from a random sample of {run.trained_on:,} of the training items."
        for run in runs
        if run.was_sampled
    ]
    choices = dict.fromkeys(sentence for run in runs for sentence in _kernel_choices(run, prose))
    sentences += [*choices, *_tuning(runs)]
    sentences += [sentence for run in runs for sentence in _labelling(run)]
    if choices or any(run.training.tuning for run in runs):
        sentences.append("The values given here are those of the final models.")
    return " ".join([*sentences, f"The random seed was {seed}."])


def saved_model_in_words(predictor: Predictor) -> str:
    """What a model from a file is. The file does not record how its settings were chosen."""
    prose = _Prose([predictor.node], {"alphabet": predictor.reading.kind}, pin=False)
    trained_on = count(predictor.about["trained_on"], "item")
    model = f"The model, trained earlier on {trained_on}, was {prose.described(predictor.node)}."
    return " ".join([model, *prose.definitions()])


class _Prose:
    """Words for stages. A kernel that is shared, or made of several, is called K1, K2... and defined once.

    With `pin`, a pretrained model's revision is looked up and given.
    """

    def __init__(self, models: Sequence[Node], supplied: Mapping[str, object], pin: bool) -> None:
        self._supplied, self._pin = supplied, pin
        nodes = {node.key: node for model in models for node in model.walk()}
        self._readers = Counter(source.key for node in nodes.values() for source in node.inputs)
        self._named: list[Node] = []

    def described(self, node: Node) -> str:
        stage = node.stage.pinned() if self._pin else node.stage
        inputs = [self.mentioned(source) for source in node.inputs]
        if node.field:
            inputs = [f"the field ‘{node.field}’"]
        return stage.in_words(inputs, self._supplied)

    def mentioned(self, node: Node) -> str:
        """Its symbol if it has one, and otherwise its description."""
        stands_apart = node.stage.many_inputs or self._readers[node.key] > 1
        if node.flow is not Flow.KERNEL or not stands_apart:
            return self.described(node)
        if node.key not in (each.key for each in self._named):
            self._named.append(node)
        return f"the kernel K{[each.key for each in self._named].index(node.key) + 1}"

    def definitions(self) -> Iterator[str]:
        for number, node in enumerate(self._named, 1):  # a definition may add to the list
            yield f"K{number} was {self.described(node)}."


def _kernel_choices(run: ModelRun, prose: _Prose) -> Iterator[str]:
    final = {node.name: node for node in run.training.node.walk()}
    for mix in run.spec.mixes:
        if mix.name not in final:  # it lay within a candidate that was not chosen
            continue
        tried = count(sum(part.score is not None for part in mix.candidates), "candidate")
        yield (
            f"Within each training set, the parts of {prose.mentioned(final[mix.name])} were chosen among "
            f"{tried} by greedy forward selection, on the cross-validated {mix.measure} of kernel ridge "
            f"regression ({count(mix.items, 'item')} for the final models)."
        )
    for node in open_sums(run.spec.node):
        yield (
            f"Within each training set, the weights of {prose.mentioned(final[node.name])} were learned by "
            "centred kernel alignment."
        )


def _tuning(runs: Sequence[ModelRun]) -> Iterator[str]:
    """A sentence for each way of tuning. Mostly all the models share one."""
    grids: dict[str, list[str]] = {}
    for run in runs:
        if tuning := run.training.tuning:
            settings = [
                f"{key} ∈ {{{', '.join(map(as_written, values))}}}" for key, values in run.spec.tune.items()
            ]
            way = f"{tuning.metric} in {tuning.scheme}"
            grids.setdefault(way, []).append(f"{listed(settings)} for {run.spec.title}")
    for way, settings in grids.items():
        yield f"Settings were tuned for {way} within each training set: {'; '.join(settings)}."


def _labelling(run: ModelRun) -> Iterator[str]:
    """What was really done, which is less than was asked for if the training set had no inner folds."""
    title, threshold, decision = run.spec.title, run.spec.labelling.threshold, run.training.learned.decision
    if decision.calibration:
        softmax = "" if decision.calibration.sharpness is None else " and a softmax"
        yield f"The probabilities of {title} came from Platt scaling{softmax}, fitted to out-of-fold scores."
    if isinstance(threshold, float):
        yield f"{title} gave a label above a score of {threshold:g}."
    elif threshold and decision.thresholds is not None and decision.thresholds.any():
        aim = f"a precision of {threshold.precision:g}" if isinstance(threshold, Precision) else "the best F1"
        yield f"The thresholds of {title} were set for {aim} on out-of-fold scores."
    if decision.at_least_one:
        yield f"{title} gave every item at least its best label."
    if decision.abstains:
        yield f"{title} withheld labels {withholding(decision)}."
