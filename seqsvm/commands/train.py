"""Training one of a pipeline's models on all its data, with none of a run's testing."""

import numpy as np

from seqsvm.commands.prepare import one_search_for
from seqsvm.commands.run import saved_models
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.data.dataset import Dataset
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.load import Pipeline, graph_for
from seqsvm.training.experiment import Experiment
from seqsvm.training.forecast.whole import refuse_if_too_large
from seqsvm.training.groups import with_groups


def train_only(pipeline: Pipeline, dataset: Dataset, name: str) -> Predictor:
    """The model of this name, as a cross-validated run of the pipeline on the dataset would save it."""
    settings, rows = pipeline.general, np.arange(len(dataset.items))
    with one_search_for(dataset):
        specs = [spec for spec in graph_for(pipeline, dataset).specs if spec.node.name == name]
        if not specs:
            raise Error(f"the pipeline has no model named {name}")
        dataset = with_groups(dataset, settings.evaluation, None)
        everything = Split("all", rows, rows[:0])
        experiment = Experiment(specs, dataset, [everything], settings.evaluation, settings.seed)
        refuse_if_too_large(experiment)
        return saved_models(list(experiment.run()), dataset, len(rows))[name]
