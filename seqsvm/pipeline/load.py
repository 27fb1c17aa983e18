"""Loading a pipeline, in two steps.

`load_pipeline` finds every mistake that it can without the data, so that a slip of the keyboard costs no
wait. Once the data is read, `graph_for` adds the default stages for it and builds the graph to train.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import Field

from seqsvm.core.errors import Error
from seqsvm.core.files import bundled
from seqsvm.core.progress import note, warn
from seqsvm.core.settings import Settings
from seqsvm.core.stage import Flow, known_stages
from seqsvm.data.dataset import Dataset
from seqsvm.data.settings import DataSettings
from seqsvm.pipeline.checks import check_against_data
from seqsvm.pipeline.defaults import (
    KERNEL,
    Preset,
    choose_defaults,
    default_stage_names,
    defines_kernel,
    implied_preset,
    uses_defaults,
)
from seqsvm.pipeline.document import SECTIONS, Document
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.extends import PipelineSource, apply_overrides, read_pipeline
from seqsvm.pipeline.stages import StageEntry, read_entries
from seqsvm.pipeline.wiring import Graph, build_graph
from seqsvm.training.spec import Evaluation

__all__ = ["Graph", "Pipeline", "PipelineSource", "RunSettings", "graph_for", "load_pipeline"]


class RunSettings(Settings):
    """A pipeline's keys beside `extends`, `data` and the three sections of stages."""

    evaluation: Evaluation = Field(default_factory=Evaluation)
    """How items are split for testing and tuning."""
    preset: Preset | None = None
    """Which defaults a pipeline gets if no model has a `type`. `quick` is one fixed kernel for each kind of
    data. `standard` searches among kernels that need no download, and `best` adds pretrained embeddings.
    By default `standard`, or `quick` if the pipeline names one of its features or kernels."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Decides the folds, the error bars and every other random choice."""


@dataclass(frozen=True)
class Pipeline:
    """All that can be known of a pipeline without its data."""

    name: str
    document: Document
    data: DataSettings
    general: RunSettings

    @property
    def reads_ids(self) -> bool:
        """Whether a stage looks items up by id, so that no test item may share one with a training item."""
        types = [
            known_stages().get(str(stage.get("type"))) for stage in self.document.stages(*SECTIONS).values()
        ]
        return any(each and Flow.IDS in each.reads for each in types)

    @property
    def stage_files(self) -> list[str]:
        """What its stages read beside the data, such as a precomputed matrix."""
        entries = read_entries(self.document, Errors(self.document)).values()
        stages = [entry.stage for entry in entries if entry.stage]
        return [str(path) for stage in stages for key in stage.paths if (path := getattr(stage, key))]


def load_pipeline(
    source: PipelineSource, overrides: Mapping[str, object], origin: str = "overrides"
) -> Pipeline:
    """Read and validate a pipeline, with its dotted `overrides`. Messages call those `origin`.

    >>> load_pipeline({"data": {"train": "tickets.csv"}}, {"evaluation.folds": 3}).general
    RunSettings(evaluation=Evaluation(folds=3))
    """
    name, document = read_pipeline(source)
    document = apply_overrides(document, overrides, origin)
    errors, values = Errors(document), document.values
    if "extends" in values:  # the pipeline's own has been resolved already
        warn(f"extends has no effect in {origin}; write it in the pipeline itself")
    errors.add_unknown_keys((), values, ("extends", "data", *SECTIONS, *RunSettings.model_fields))
    given = {key: values[key] for key in RunSettings.model_fields if values.get(key) is not None}
    general = errors.validate(RunSettings, given, ())
    data = None
    if values.get("data") is None:
        errors.add(("data",), "a pipeline needs data, such as `data: {train: my.csv}`")
    else:
        data = errors.validate(DataSettings, values["data"], ("data",))
    if values.get("preset") is not None and not uses_defaults(document):
        errors.add(("preset",), "it chooses the default models, but this pipeline gives a model a type")
    _check_stages(document, errors)
    errors.raise_any()
    assert data and general
    return Pipeline(name, document, data, general)


def _check_stages(document: Document, errors: Errors) -> None:
    """Build what can be built of the graph without the data, only to find its mistakes."""
    if uses_defaults(document):
        # Which defaults apply depends on the data, so a stage that only adjusts one is checked later.
        pending = default_stage_names()
        untyped = {name for name, stage in document.stages(*SECTIONS).items() if "type" not in stage}
        build_graph(read_entries(document, errors, skip=pending & untyped), errors, pending)
        return
    entries = read_entries(document, errors)
    build_graph(entries, errors)
    inputs = {source for entry in entries.values() if entry.wiring for source in entry.wiring.inputs}
    undefined = inputs - entries.keys()
    if undefined and undefined & default_stage_names():
        errors.add(
            ("models",),
            "once a model has a type there are no default stages, unless you add `extends: text`, or "
            "protein, dna or vectors",
        )


def graph_for(pipeline: Pipeline, dataset: Dataset, report_unused: bool = True) -> Graph:
    """The pipeline's stages and any defaults for this data, joined, and checked against the data.

    With `report_unused`, there is a warning for each of the user's stages that no model reads.
    """
    preset = pipeline.general.preset or implied_preset(pipeline.document)
    folds = pipeline.general.evaluation.folds
    defaults = choose_defaults(dataset, preset, folds) if uses_defaults(pipeline.document) else None
    document = defaults.under(pipeline.document) if defaults else pipeline.document
    errors = Errors(document)
    entries = {
        name: _with_kind_and_seed(entry, dataset, pipeline.general.seed, errors)
        for name, entry in read_entries(document, errors).items()
    }
    graph = build_graph(entries, errors)
    check_against_data(graph, entries, dataset, errors)
    errors.raise_any()

    used = {node.name for spec in graph.specs for node in spec.node.walk()}
    if report_unused:
        _warn_of_unused(document, [entry for entry in entries.values() if entry.name not in used])
        _warn_if_context_is_unread(graph, dataset)
    if defaults and KERNEL in used and not defines_kernel(pipeline.document):
        notes = defaults.announce(graph.nodes[KERNEL])
        graph = replace(graph, notes=notes, stronger_preset=defaults.stronger_preset)
        for sentence in graph.notes:
            note(sentence)
    return graph


def _with_kind_and_seed(entry: StageEntry, dataset: Dataset, seed: int, errors: Errors) -> StageEntry:
    if entry.stage is None:
        return entry
    try:
        return replace(entry, stage=entry.stage.in_pipeline(dataset.kind, seed))
    except Error as error:
        errors.add(entry.keys, str(error))
        return replace(entry, stage=None)


def _warn_of_unused(document: Document, unused: list[StageEntry]) -> None:
    for entry in unused:
        if document.location(entry.keys).folder not in (bundled("configs"), bundled("pipelines")):
            warn(document.describe(entry.keys, "no model uses this stage"))


def _warn_if_context_is_unread(graph: Graph, dataset: Dataset) -> None:
    stages = (node.stage for spec in graph.specs for node in spec.node.walk())
    if dataset.items.context is not None and not any(Flow.CONTEXT in stage.reads for stage in stages):
        warn("No model reads data.columns.context; use `preset: standard`, or add a `context` feature stage")
