"""A report's title, and the sentences under it."""

from itertools import takewhile
from pathlib import PurePath

from seqsvm.core.wording import count
from seqsvm.data.times import describe_periods
from seqsvm.report.sections.run import RunView

_NOUNS = {"text": "document", "protein": "protein", "dna": "DNA sequence", "vectors": "vector"}
_GENERIC = {"", "pipeline", "config", "data", "dataset", "train", "training", "test", "all", "tmp"}
_LONGEST_PAIR = 40  # letters


def title(run: RunView) -> str:
    """What the run set out to do, after the name of its pipeline or data if either says anything."""
    subject, aim = _subject(run), _aim(run)
    return f"{subject}: {aim}" if subject else aim[0].upper() + aim[1:]


def _subject(run: RunView) -> str:
    settings = run.dataset.settings
    own = [] if run.is_evaluation else [run.result.name]  # an evaluation is named after its model
    names = [*own, settings.corpus or "", *_places(settings.train)]
    return next((name for name in names if name.lower() not in _GENERIC), "")


def _places(source: object) -> list[str]:
    """The name of the training file, and then of its folder. Several go by the folder that they share."""
    paths = [source] if isinstance(source, str) else source
    if not isinstance(paths, list | tuple) or not paths:
        return []
    shared = takewhile(
        lambda parts: len(set(parts)) == 1, zip(*(PurePath(path).parts for path in paths), strict=False)
    )
    parts = [part for part, *_ in shared if not set(part) & set("*?[/\\")]  # neither a pattern nor the root
    return [part.split(".")[0] for part in reversed(parts[-2:])]


def _aim(run: RunView) -> str:
    noun, task, categories = _NOUNS[run.dataset.kind], run.task, run.target.categories
    if task.numeric:
        return f"predicting a value for each {noun}"
    if not task.supervised:
        return f"clustering {noun}s"
    if task.joiner:
        return f"assigning {noun}s to {count(len(run.target.present()), 'lineage')}"
    if task.per_category:
        return f"ranking {noun}s in {count(len(categories), task.split_noun)}"
    if task.overlapping:
        return f"labelling {noun}s with {count(len(categories), 'category', 'categories')}"
    if 0 < len(categories) <= 2 and sum(map(len, categories)) <= _LONGEST_PAIR:
        answers = [f"‘{name}’" for name in categories]
        return f"classifying {noun}s as {answers[0]} or {answers[1] if len(answers) > 1 else 'not'}"
    return f"classifying {noun}s into {count(len(categories), 'category', 'categories')}"


def setting(run: RunView) -> str:
    """A sentence or two on the data and how it was split."""
    data = run.task.describe(count(len(run.target), _NOUNS[run.dataset.kind]), run.target)
    testing = run.task.describe_splits(run.result.splits, grouped=run.dataset.groups is not None)
    if run.dataset.times is not None:
        testing = describe_periods(run.dataset.times, run.result.splits[0])
    if run.dataset.settings.negatives:
        testing += " The negatives include shuffles, which are easier to refuse than real sequences."
    return f"{data} {testing}".rstrip()
