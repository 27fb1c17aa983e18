"""`seqsvm.review`: the labels to check, and the items to label next."""

import os
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from seqsvm.api.frames import data_frame
from seqsvm.api.inputs import Inputs, read
from seqsvm.api.progress import showing_progress
from seqsvm.api.run import Run, may_cache
from seqsvm.commands.review import ReviewedRun, ReviewResult, Unlabelled, chosen_model, review_run
from seqsvm.core.errors import Error
from seqsvm.core.resources import resources
from seqsvm.data.in_memory import as_columns
from seqsvm.labelling import USUAL_COUNT
from seqsvm.labelling.write import SheetFiles, write_sheet
from seqsvm.report.notebook import show_review

if TYPE_CHECKING:
    from pandas import DataFrame


class Review:
    """What `seqsvm.review` gives."""

    def __init__(self, result: ReviewResult) -> None:
        self._result = result

    def table(self) -> "DataFrame":
        """The sheet: first any items to label, and then the training items, most doubtful first."""
        return data_frame(self._result.sheet.columns)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a new .xlsx, .csv or .tsv. It gives the path of the pipeline beside it, for `seqsvm.run`."""
        files = SheetFiles.at(Path(path))
        write_sheet(self._result.sheet, self._result.stages, files)
        return files.pipeline

    def __repr__(self) -> str:
        return f"<seqsvm review: {self._result.summary}>"

    def _repr_html_(self) -> str:
        return show_review(self._result.summary, self._result.sheet.columns)


def review(
    run: Run | str | os.PathLike[str],
    unlabelled: object = None,
    out: str | os.PathLike[str] | None = None,
    *,
    count: int | None = None,
    model: str | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
) -> Review:
    """Find the training labels that are probably wrong, and choose which items to label next.

    Args:
        run: What `seqsvm.run` gave, or a run folder. Its data is read again.
        unlabelled: Items to choose from: the name of a file, or anything that a model takes.
        out: Where to save the sheet, as `Review.save` does.
        count: How many of the unlabelled items to list. By default 1,000.
        model: The name of the model to ask. By default `svm`, or else the first.
        threads, memory: As for `seqsvm.run`.

    >>> import seqsvm
    >>> train = {"content": ["wheat crop", "bank loan"] * 10, "label": ["farm", "money"] * 10}
    >>> train["label"][0] = "money"
    >>> found = review(seqsvm.run({"data": {"train": train}, "preset": "quick"}), ["a crop loan"])
    >>> found
    <seqsvm review: 1 item to label; 1 of 20 labels to check>
    >>> found.table().loc[1, ["content", "label", "suggested_label"]].tolist()
    ['wheat crop', 'money', 'farm']
    """
    new = _unlabelled(unlabelled, count)
    if out is not None:
        SheetFiles.at(Path(out))  # so that a name that is taken costs no wait
    reviewed = _reviewed(run, model)
    with resources(threads, memory, may_cache(reviewed.pipeline)), showing_progress():
        found = Review(review_run(reviewed, new))
    if out is not None:
        found.save(out)
    return found


def _reviewed(run: object, model: str | None) -> ReviewedRun:
    if isinstance(run, str | os.PathLike):
        return ReviewedRun.in_folder(Path(run), model)
    if not isinstance(run, Run):
        raise Error(f"review takes a run or its folder, not a {type(run).__name__}")
    is_evaluation = not run.metrics["data"]["train"]
    name = chosen_model([] if is_evaluation else list(run.models), model)
    if run._pipeline and run._result:
        result = run._result
        return ReviewedRun(run._pipeline, result.config, run.models[name]._predictor, result.dataset.hashes)
    if run.folder is None:
        raise Error("a run that was pickled no longer has its data; review it where it was run")
    return ReviewedRun.in_folder(run.folder, name)


def _unlabelled(items: object, count: int | None) -> Unlabelled | None:
    if count is not None and (items is None or not isinstance(count, Integral) or count < 1):
        raise Error("`count=` is how many unlabelled items to list, so it needs those, and must be 1 or more")
    if items is None:
        return None
    most = count or USUAL_COUNT
    if isinstance(items, str | os.PathLike):
        items = read(items)
    if isinstance(items, Inputs):
        return Unlabelled(items.files.sources, most, items.files.settings)
    return Unlabelled(as_columns(items), most)
