"""Writing down what was guessed: for the run's config, and for the model to read new items by."""

from seqsvm.core.stage import Kind
from seqsvm.data.gather import Gathered, agreed
from seqsvm.data.labels.categories import has_numbered_classes
from seqsvm.data.labels.lineages import usual_joiner
from seqsvm.data.labels.targets import positive_class
from seqsvm.data.negatives import POSITIVE
from seqsvm.data.reading import LabelReading, Reading
from seqsvm.data.settings import DataSettings, in_memory
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Target


def settled_settings(data: Gathered, kind: Kind, target: Target) -> DataSettings:
    """The `data` section in full, less any data that is held in memory."""
    settings = data.settings
    found: dict[str, object] = {} if in_memory(settings.train) else _agreed_by_files(data)
    found |= {
        "kind": kind,
        "task": target.task.name,
        "positive": positive_class(settings.positive, target, len(data.training)),
    }
    found |= {key: each.replace(from_=each.origin) for key, each in settings.annotations.items()}
    given = {key: value for key, value in settings if key in settings.model_fields_set}
    for side in ("train", "test"):
        if in_memory(given.get(side)):
            del given[side]
    return DataSettings(**(given | {key: value for key, value in found.items() if value is not None}))


def _agreed_by_files(data: Gathered) -> dict[str, object]:
    """The settings that all the files were read with. One that differs is None, to be guessed again."""
    files = data.files
    found: dict[str, object] = {
        "format": agreed([file.format.name for file in files]),
        "encoding": agreed([file.encoding for file in files]),
        "sheet": agreed([file.sheet for file in files]),
    }
    if columns := agreed([table.settings for table in data.tables]):
        found["columns"] = data.settings.columns.replace(**columns.given())
    if found["format"]:
        found["header"] = agreed([file.header for file in files])
        found["delimiter"] = agreed([file.dialect.delimiter for file in files if file.dialect])
        found["quote"] = agreed([file.dialect.quote for file in files if file.dialect])
    return found


def with_precedent(reading: Reading, data: Gathered, settled: DataSettings) -> Reading:
    """The reading, with how the training files were read."""
    labels = LabelReading(
        origin=settled.labels.origin, pattern=settled.labels.pattern, separator=settled.labels.separator
    )
    if settled.labels.levels:
        labels = labels.replace(levels=usual_joiner(data, settled.labels.levels), level=settled.labels.level)
    if has_numbered_classes(data) and settled.task and TASKS[settled.task].classifies:
        labels = labels.replace(classes=sorted({name for each in data.training for name in each.categories}))
    if settled.labels.none is not None or settled.negatives:
        labels = labels.replace(none=sorted(settled.labels.none_labels))
    if settled.negatives and {each.categories for each in data.training} == {(POSITIVE,), ()}:
        labels = labels.replace(positives_only=True)
    given, files = data.settings, data.training_files
    format = agreed([file.format.name for file in files])
    alike = files if format else []
    from_table = not files or any(file.columns for file in files)
    return reading.replace(
        task=settled.task,
        format=format or given.format,
        encoding=data.settings.encoding,  # a guess should not bind new files
        delimiter=agreed([file.dialect.delimiter for file in alike if file.dialect]) or given.delimiter,
        header=given.header if given.header is not None else agreed([file.header for file in alike]),
        sheet=agreed([file.sheet for file in files]) or given.sheet,
        columns=data.clues.earlier.columns if from_table else None,
        width=data.clues.earlier.width if from_table else None,
        reference=data.clues.earlier.reference,
        labels=labels,
    )
