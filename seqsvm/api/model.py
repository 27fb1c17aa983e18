"""A trained model, as Python programs see it."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from seqsvm.api.explanation import Explanation
from seqsvm.api.frames import require_pandas
from seqsvm.api.inputs import new_items
from seqsvm.api.predicted import answers_of, predictions_frame, whole_prediction
from seqsvm.api.progress import showing_progress
from seqsvm.commands.evaluate import evaluate_items
from seqsvm.commands.explain import explain_items
from seqsvm.commands.predict import PredictOptions, predict_batches
from seqsvm.commands.saved import with_files_moved
from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.files import caching
from seqsvm.core.resources import resources
from seqsvm.explain.explanations import explain_model
from seqsvm.learners.prediction import Prediction
from seqsvm.model.caution import require_familiarity
from seqsvm.model.file import model_from_bytes, read_model, write_model
from seqsvm.model.predictor import Predictor
from seqsvm.report.notebook import show_model

if TYPE_CHECKING:
    from pandas import DataFrame

    from seqsvm.api.run import Run

ModelFile = str | os.PathLike[str] | IO[bytes]


class Model:
    """Classifies raw text, sequences or vectors. It comes from `seqsvm.run` or `seqsvm.load`.

    Items are any iterable of `str`, `Seq`, `SeqRecord` or mappings of field to value; a Series or DataFrame
    of pandas or Polars; the rows of a matrix; or what `seqsvm.read` gives. A model can be shared between
    threads, used after a fork, and pickled for another process of the same version.

    Attributes:
        threads: How many threads it works on. With None, as many as the process may use.
        memory: The process's budget while it works, in bytes or as in "4GB". With None, what is free.

    >>> import seqsvm
    >>> train = {"content": ["wheat crop", "wheat barn", "bank loan", "bank rate"], "label": list("ffmm")}
    >>> model = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}}).models["nb"]
    >>> model.categories, model.predict(["a loan from the bank"])
    (['f', 'm'], ['m'])
    >>> model.table(["wheat", "?"])[["id", "label", "note"]].values.tolist()
    [['1', 'f', None], ['2', None, 'no_features']]
    >>> model.evaluate(["wheat", "bank"], ["f", "f"]).metrics["models"]["nb"]["accuracy"]
    0.5
    >>> model.explain(["the wheat"]).table()["text"].tolist()
    ['wheat']
    """

    def __init__(
        self, predictor: Predictor, threads: int | None = None, memory: str | int | None = None
    ) -> None:
        self._predictor, self.threads, self.memory = predictor, threads, memory

    @property
    def categories(self) -> list[str]:
        """In the order of the score columns."""
        return list(self._predictor.learned.classes)

    def predict(self, items: object, *, abstain: bool = False, precision: float | None = None) -> list[Any]:
        """For each item a label or None; a list of labels if multilabel; a number or None for regression.

        It warns if the items, taken together, are unlike the training items.

        Args:
            items: What to classify.
            abstain: Give no label to an item whose `familiarity` is under 0.5.
            precision: Give only labels that are right at least this often, on data like the training data.
                A lineage stops at the deepest rank that allows it.
        """
        options = PredictOptions(abstain=abstain, precision=precision, deviations=False)
        with self._working():
            batches = predict_batches(self._predictor, new_items(items), options)
            return [answer for batch in batches for answer in answers_of(batch)]

    def table(
        self,
        items: object,
        *,
        top: int | None = None,
        rank: str | None = None,
        keep: str | Sequence[str] = (),
        nearest: bool = False,
        window: int | None = None,
        step: int | None = None,
        mutations: bool = False,
        abstain: bool = False,
        precision: float | None = None,
    ) -> "DataFrame":
        """The table that `seqsvm predict` writes. With a row for each item, it keeps a pandas input's index.

        Args:
            items: What to classify.
            top: Add each item's so many best labels.
            rank: Sort by this label's score, best first.
            keep: Columns of the input to carry through, as text.
            nearest: Add each item's closest training item, with its label.
            window: Score each stretch of so many residues, or for text so many words.
            step: How far apart windows start. By default half of one.
            mutations: Give the change in score for every single substitution.
            abstain, precision: As for `predict`.
        """
        require_pandas()
        options = PredictOptions(
            top=top,
            rank=rank,
            keep=[keep] if isinstance(keep, str) else list(keep),
            nearest=nearest,
            window=window,
            step=step,
            mutations=mutations,
            abstain=abstain,
            precision=precision,
        )
        with self._working():
            batches = predict_batches(self._predictor, new_items(items), options)
            return predictions_frame(batches, options, items)

    def evaluate(
        self,
        items: object,
        labels: object = None,
        *,
        out: str | os.PathLike[str] | None = None,
        abstain: bool = False,
        precision: float | None = None,
    ) -> "Run":
        """Score the model on new labelled items, as `seqsvm evaluate` does.

        Args:
            items: What to test on.
            labels: One for each item, or the name of their column. By default they are where the training
                data had them.
            out: A folder for the report, metrics and scores. Without it, none is written.
            abstain, precision: As for `predict`.
        """
        from seqsvm.api.run import finished_run  # a run holds models, so that module imports this one

        folder = None if out is None else Path(out)
        with self._working():
            result = evaluate_items(self._predictor, new_items(items), labels, folder, abstain, precision)
        return finished_run(result, {self._predictor.node.name: self}, folder, items)

    def explain(self, items: object = None, *, category: str | None = None, top: int = 10) -> Explanation:
        """What gave the items their scores; or with no items, the model's heaviest words or k-mers.

        Args:
            items: What to explain.
            category: Explain this one, and not all of them or those that are predicted.
            top: How many terms to list for and against.
        """
        with self._working():
            if items is None:
                return Explanation(explain_model(self._predictor, top, category))
            return Explanation(explain_items(self._predictor, new_items(items), category, top).at_hand())

    def decision_function(self, items: object) -> Floats:
        """Raw (items, categories) scores. For regression, one column of values."""
        return self._prediction(items).scores

    def predict_proba(self, items: object) -> Floats:
        """(items, categories) probabilities."""
        probabilities = self._prediction(items).probabilities
        if probabilities is None:
            raise Error("this model gives no probabilities; train it with `probabilities: true`")
        return probabilities

    def familiarity(self, items: object) -> Floats:
        """How like the training items each item is, from 0 to 1. Under 0.5 it is unlike any class."""
        require_familiarity(self._predictor, "`familiarity`")
        familiarity = self._prediction(items).familiarity
        assert familiarity is not None
        return familiarity

    def confidences(self, items: object) -> list[dict[str, float]]:
        """Each item's likeliest lineage down to every rank, with the confidence there. It needs `levels`."""
        answers = self._prediction(items).lineages
        if answers is None:
            raise Error("this model has no ranks; train it with `data.labels.levels`, or see `predict_proba`")
        return answers.by_rank()

    def predict_sd(self, items: object) -> Floats:
        """The standard deviation of each predicted value, for a `ridge` regression."""
        deviations = self._prediction(items, deviations=True).deviations
        if deviations is None:
            raise Error(
                "this model gives no standard deviations; a `ridge` regression on a definite kernel does"
            )
        return deviations

    def save(self, path: ModelFile) -> None:
        """Write a model file, to a path or a binary file object. It may contain training items."""
        write_model(self._predictor, _path_or_file(path, "write"))

    def _prediction(self, items: object, deviations: bool = False) -> Prediction:
        options = PredictOptions(deviations=deviations, gives_labels=False)
        with self._working():
            return whole_prediction(self._predictor, items, options)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with resources(self.threads, self.memory, caching()), showing_progress():
            yield

    def __repr__(self) -> str:
        node, learned = self._predictor.node, self._predictor.learned
        return f"<seqsvm.Model {node.name}: {node.stage.type}, {learned.task}>"

    def _repr_html_(self) -> str:
        return show_model(self._predictor)


def load(
    path: ModelFile,
    *,
    threads: int | None = None,
    memory: str | int | None = None,
    overrides: Mapping[str, object] | None = None,
) -> Model:
    """Open a model file. Nothing in it is run as code.

    Args:
        path: A `.seqsvm` file, from a run's `models` folder or from `Model.save`; or a binary file object,
            which is read to its end.
        threads, memory: The model's attributes of these names.
        overrides: By dotted key, where a stage now finds its files, as in `{"kernels.own.path": "k.npz"}`.

    >>> import seqsvm, tempfile
    >>> train = {"content": ["wheat crop", "wheat barn", "bank loan", "bank rate"], "label": list("ffmm")}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}}, folder)
    ...     seqsvm.load(f"{folder}/models/nb.seqsvm").predict(["wheat"])
    ['f']
    """
    file = _path_or_file(path, "read")
    with resources(threads, memory, caching()):
        if isinstance(file, Path):
            predictor = read_model(file)
        else:  # a download cannot seek, as reading an archive must
            name = getattr(file, "name", None)
            predictor = model_from_bytes(file.read(), name if isinstance(name, str) else "the file object")
    return Model(with_files_moved(predictor, overrides) if overrides else predictor, threads, memory)


def _path_or_file(file: ModelFile, method: str) -> Path | IO[bytes]:
    if isinstance(file, str | os.PathLike):
        return Path(file)
    if isinstance(file, io.TextIOBase):
        raise Error(f"a model file is binary; open it with the mode '{method[0]}b'")
    if not hasattr(file, method):
        raise Error(f"expected a path or a file object such as io.BytesIO, not {type(file).__name__}")
    return file
