"""Training one model on one training set, with every choice made inside that set."""

from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core.items import Items
from seqsvm.core.stage import Flow, Kind
from seqsvm.data.reading import Reading
from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.evaluation.results import Tuning
from seqsvm.learners.learned import Learned
from seqsvm.model.familiarity.gauges import Familiarity
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.tasks.base import Target
from seqsvm.training.calls import Calls, FoldScores, calls_of, spot_check
from seqsvm.training.familiarity.learn import learn_familiarity
from seqsvm.training.gram_store import GramStore
from seqsvm.training.inputs import ComputedInputs, Inputs
from seqsvm.training.labelling import Remarks, learn_decision
from seqsvm.training.learning_curve import learning_curve
from seqsvm.training.lineages.learn import learn_lineages
from seqsvm.training.lineages.strangers import score_strangers
from seqsvm.training.out_of_fold import with_learned_weights
from seqsvm.training.plan import plan_routes
from seqsvm.training.precision import track_record, with_record
from seqsvm.training.search.searcher import search_mixes
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults
from seqsvm.training.training_set import TrainingSet
from seqsvm.training.tuning import edge_remarks, tune


@dataclass(frozen=True, eq=False)
class Training:
    """What came of training one model."""

    node: Node
    """With the settings that tuning chose, and learned weights."""
    learned: Learned
    """Its machine reads the training inputs' own columns."""
    tuning: Tuning | None
    remarks: Remarks
    familiarity: Familiarity | None = None
    """Of a classifier that will be saved."""
    curve: LearningCurve | None = None


def train_model(spec: ModelSpec, training_set: TrainingSet, inputs: Inputs) -> Training:
    """Tune the model, train it, and learn the rule that turns its scores into labels."""
    training, held_out = _train(spec, training_set, inputs)
    if training_set.target.task.joiner:
        held_out = held_out or spot_check(training.node, training_set, inputs)
        return _with_lineages(training, training_set, inputs, held_out, spec)
    if spec.labelling.precision is None or held_out is None:
        return training
    return _with_record(training, calls_of(training.learned, *held_out), spec)


def train_to_save(
    spec: ModelSpec, training_set: TrainingSet, inputs: ComputedInputs, with_curve: bool = False
) -> Training:
    """As `train_model`, and a classifier also learns what `--abstain` and `--precision` will ask of it."""
    training, held_out = _train(spec, training_set, inputs)
    node, learned, classifies = training.node, training.learned, training_set.target.task.classifies
    if classifies:
        held_out = held_out or spot_check(node, training_set, inputs)
    if with_curve:
        training = replace(training, curve=learning_curve(node, training_set, inputs, held_out))
    if not classifies:
        return training
    calls = None if held_out is None else calls_of(learned, *held_out)
    if training_set.target.task.joiner:
        training = _with_lineages(training, training_set, inputs, held_out, spec)
    elif calls is not None:
        training = _with_record(training, calls, spec)
    return replace(
        training, familiarity=learn_familiarity(node, learned.machine, training_set, inputs, calls)
    )


def _with_record(training: Training, calls: Calls, spec: ModelSpec) -> Training:
    record = track_record(calls.confidences, calls.right)
    decision = with_record(training.learned.decision, record, spec.labelling.precision, training.remarks)
    return replace(training, learned=replace(training.learned, decision=decision))


def _with_lineages(
    training: Training,
    training_set: TrainingSet,
    inputs: Inputs,
    held_out: FoldScores | None,
    spec: ModelSpec,
) -> Training:
    strangers = None if held_out is None else score_strangers(training.node, training_set, inputs)
    rule, record = learn_lineages(training_set, held_out, strangers)
    decision = replace(training.learned.decision, lineages=rule)
    if record is not None:
        decision = with_record(decision, record, spec.labelling.precision, training.remarks)
    return replace(training, learned=replace(training.learned, decision=decision))


def _train(spec: ModelSpec, training_set: TrainingSet, inputs: Inputs) -> tuple[Training, FoldScores | None]:
    rows, target = training_set.rows, training_set.target
    node, tuning, out_of_fold, remarks = spec.node, None, None, Remarks()
    if spec.needs_inner_folds and training_set.folds:
        node, tuning, out_of_fold = tune(spec, training_set, inputs)
        remarks.notes += edge_remarks(spec, tuning) if tuning else []
    elif spec.needs_inner_folds:
        remarks.warnings.append(
            f"{training_set.obstacle_to_folds}, so it has no tuning, learned thresholds or probabilities"
            + ("" if spec.labelling.precision is None else ", and can promise no precision")
        )
    node = with_learned_weights(node, inputs, rows, target, training_set.seed)
    machine = node.learner.train(inputs.of(node), rows, target)
    if (summary := machine.training_summary()) and summary.advice:
        remarks.warnings.append(summary.advice)
    scored = training_set.scored_target if out_of_fold else target
    decision = learn_decision(
        spec.labelling,
        scored,
        training_set.positive,
        out_of_fold,
        machine.pairs(),
        remarks,
    )
    held_out = None if out_of_fold is None else FoldScores(out_of_fold.scores, training_set)
    return Training(node, Learned.of(target, machine, decision), tuning, remarks), held_out


def as_predictor(training: Training, inputs: ComputedInputs, reading: Reading) -> Predictor:
    """The model by itself: each stage's state, and only those training items that its machine rests on."""
    node, learned, results = training.node, training.learned, inputs.results
    if (support := learned.machine.columns()) is not None:
        points = results.points(node.inputs[0])
        learned = replace(
            learned,
            machine=learned.machine.compacted(),
            reference=points.take(support),
            reference_ids=[results.items.ids[row] for row in support],
            precise=inputs.route.float_type(points) is np.float64,
            gives_overlaps=training.familiarity is not None and len(support) > 0,
        )
    states = {source.name: results.state(source) for source in node.walk()[:-1]}
    if not any(Flow.CONTEXT in source.stage.reads for source in node.walk()):
        reading = reading.without_context()
    return Predictor(node, states, learned, reading, familiarity=training.familiarity)


def train_alone(model: Node, items: Items, target: Target, float64: bool) -> tuple[Learned, Predictor]:
    """Train a model on all of some items, outside any run. Its machine is also given as it was trained."""
    results = StageResults(items, len(items))
    training_set = TrainingSet(np.arange(len(items)), target)
    ((spec,),) = search_mixes([ModelSpec(model, model.name)], items, [training_set], seed=0)
    (route,) = plan_routes([[spec]], results, float64)
    inputs = ComputedInputs(route, results, GramStore())
    training = train_model(spec.with_learner(route.learner), training_set, inputs)
    kind: Kind = "text" if isinstance(items.content(), list) else "vectors"
    return training.learned, as_predictor(training, inputs, Reading(kind=kind, fields=tuple(items.fields)))
