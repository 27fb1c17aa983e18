"""Training one model on one training set, with every choice made inside that set."""

from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core.items import Items
from seqsvm.core.stage import Flow, Kind
from seqsvm.data.reading import Reading
from seqsvm.evaluation.results import Tuning
from seqsvm.learners.learned import Learned
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.tasks.base import Target
from seqsvm.training.gram_store import GramStore
from seqsvm.training.inputs import ComputedInputs, Inputs
from seqsvm.training.labelling import Remarks, learn_decision
from seqsvm.training.out_of_fold import with_learned_weights
from seqsvm.training.plan import plan_routes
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


def train_model(spec: ModelSpec, training_set: TrainingSet, inputs: Inputs) -> Training:
    """Tune the model, train it, and learn the rule that turns its scores into labels."""
    rows, target = training_set.rows, training_set.target
    node, tuning, out_of_fold, remarks = spec.node, None, None, Remarks()
    if spec.needs_inner_folds and training_set.folds:
        node, tuning, out_of_fold = tune(spec, training_set, inputs)
        remarks.notes += edge_remarks(spec, tuning) if tuning else []
    elif spec.needs_inner_folds:
        remarks.warnings.append(
            f"{training_set.obstacle_to_folds}, so it has no tuning, learned thresholds or probabilities"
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
    return Training(node, Learned.of(target, machine, decision), tuning, remarks)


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
        )
    states = {source.name: results.state(source) for source in node.walk()[:-1]}
    if not any(Flow.CONTEXT in source.stage.reads for source in node.walk()):
        reading = reading.without_context()
    return Predictor(node, states, learned, reading)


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
