"""Finding a test set that the data marks for itself, in its files' names or its sequences' headers."""

from seqsvm.commands.init.headers import side_pattern
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.folders import side_in_name
from seqsvm.data.records import Record
from seqsvm.data.settings import Annotation, DataSettings
from seqsvm.data.splits import has_real_labels


def guess_sides(data: Gathered) -> tuple[DataSettings, str] | None:
    """Settings that keep the sides apart, and a sentence that says so. None if there is nothing to add."""
    settings, columns = data.settings, data.settings.columns
    if settings.test or settings.split or settings.folds or columns.split or columns.fold:
        return None
    if len(data.training) < len(data.records):
        return None
    return _by_file_names(data) or _by_headers(data)


def _by_file_names(data: Gathered) -> tuple[DataSettings, str] | None:
    """Sort files that were named one by one into sides. Reading a folder has done so already."""
    sides: dict[str, list[Record]] = {}
    for record in data.records:
        sides.setdefault("" if record.source.inside else side_in_name(record.source), []).append(record)
    if "" in sides or "train" not in sides or len(sides) == 1:
        return None
    names = {side: list(dict.fromkeys(each.source.name for each in sides[side])) for side in sides}
    paths = {side: files[0] if len(files) == 1 else files for side, files in names.items()}
    others = [side for side in ("test", "validation") if side in sides]
    labelled = [side for side in others if has_real_labels(sides[side], sides["train"])]
    settings = data.settings.replace(train=paths["train"])
    sentences = ["The files' names say which are for training."]
    if labelled:
        settings = settings.replace(test=paths[labelled[0]])
    for side in others:
        if side not in labelled:
            sentences.append(f"Left out {', '.join(names[side])}, which has no real labels.")
        elif side != labelled[0]:
            sentences.append(f"Left out {', '.join(names[side])}, as tuning is by cross-validation.")
    return settings, " ".join(sentences)


def _by_headers(data: Gathered) -> tuple[DataSettings, str] | None:
    if not data.only_sequences or not (pattern := side_pattern([each.header for each in data.records])):
        return None
    split = Annotation(from_="header", pattern=pattern)
    return data.settings.replace(split=split), "The headers say which items are for testing."
