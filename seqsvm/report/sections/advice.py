"""What to try next. Each suggestion rests on a figure of this run, and is left out if that gives no cause."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from seqsvm.core.wording import count
from seqsvm.evaluation.identity import IDENTITY
from seqsvm.metrics.figures import MACRO_F1, MICRO_PRECISION
from seqsvm.metrics.marks import per_category, without
from seqsvm.report.blocks import Block, Paragraph
from seqsvm.report.sections.confusion import Confusions
from seqsvm.report.sections.coverage import precision_curve
from seqsvm.report.sections.guessing import guess
from seqsvm.report.sections.learning import figure_of
from seqsvm.report.sections.run import RunView, in_prose
from seqsvm.tasks.base import Topic

_MOST, _MOST_IN_BRIEF = 6, 3
_ENOUGH_ITEMS = 20
_FLATTERED_BY = 0.03  # as a share of the figure
_FEW_MEMBERS, _CLEARLY_WORSE = 5, 0.1
_OFTEN_CONFUSED, _CONFUSED_SHARE = 5, 0.15
_WANTED_PRECISION, _USEFUL_COVERAGE = 0.95, 0.25
_SURE, _FEW_MISTAKES = 0.9, 3


def next_steps(run: RunView) -> Iterator[Block]:
    return islice(_suggestions(run), _MOST)


def next_steps_in_brief(run: RunView) -> Iterator[Block]:
    if steps := list(islice(_suggestions(run), _MOST_IN_BRIEF)):
        yield Paragraph("What to try next:")
        yield from steps


def _suggestions(run: RunView) -> Iterator[Paragraph]:
    """The most pressing first."""
    if not run.task.supervised:
        return
    yield from _no_better_than_guessing(run)
    yield from _near_duplicates(run)
    yield from _more_labels(run)
    if Topic.CATEGORIES in run.task.topics and not run.is_evaluation:
        yield from _small_categories(run)
    if Topic.WRONG_LABELS in run.task.topics:
        yield from _confused_pair(run)
        yield from _withholding(run)
        yield from _doubtful_labels(run)
    yield from _stronger_preset(run)
    yield from (_step(f"{run.best.title}: {sentence}") for sentence in run.best.advice)


def _step(text: str, code: str = "") -> Paragraph:
    return Paragraph(text, "bullet", code)


def _no_better_than_guessing(run: RunView) -> Iterator[Paragraph]:
    figure = run.task.leading[0]
    interval, blind = run.best.metrics.get("intervals", {}).get(figure.key), guess(run, figure)
    if interval and blind and interval[0] <= blind.value:
        yield _step(
            f"Check that the right columns were read, and that the content can tell the labels apart. No "
            f"model's {figure.name} is clearly better than that of {blind.how}."
        )


def _near_duplicates(run: RunView) -> Iterator[Paragraph]:
    if (leakage := run.result.metrics.get("leakage")) is None:
        return
    figure, clear = run.task.subset_figure, leakage["without_near_duplicates"]
    overall, rest = figure.of(run.best.metrics), clear["models"][run.best.name]
    if overall is None or rest is None or not _ENOUGH_ITEMS <= clear["items"] < leakage["checked"]:
        return
    if figure.best_of([overall, rest]) == rest or abs(overall - rest) < _FLATTERED_BY * overall:
        return
    text = (
        f"Test on less familiar items. Without the near-duplicates of training items, the {figure.name} of "
        f"{run.best.title} is {in_prose(figure, rest)}, and not {in_prose(figure, overall)}."
    )
    if run.dataset.splits or run.dataset.times is not None:
        yield _step(text)
    else:
        by_identity = leakage["measure"] == IDENTITY
        setting = f"max_identity: {leakage['threshold']:g}" if by_identity else "group_similar: true"
        yield _step(f"{text} To keep them in one fold, set", f"evaluation: {{{setting}}}")


def _more_labels(run: RunView) -> Iterator[Paragraph]:
    if (curve := run.result.learning_curve) is None:
        return
    figure = figure_of(run, curve)
    before, after = (in_prose(figure, score) for score in curve.scores[-2:])
    evidence = (
        f"Going from {curve.sizes[-2]:,} training items to {curve.sizes[-1]:,} took the {figure.name} from "
        f"{before} to {after}."
    )
    if not curve.is_rising:
        yield _step(f"Do not count on more labels of the same kind. {evidence}")
    elif Topic.CATEGORIES in run.task.topics:
        yield _step(f"Label more items. {evidence} To choose which, run", "seqsvm review RUN UNLABELLED")
    else:
        yield _step(f"Measure more items. {evidence}")


def _small_categories(run: RunView) -> Iterator[Paragraph]:
    tested, is_small = per_category(run.truth) > 0, run.training_sizes < _FEW_MEMBERS
    f1 = np.array([run.best.metrics["categories"][name]["f1"] or 0 for name in run.target.categories])
    small, others = f1[tested & is_small], f1[tested & ~is_small]
    if len(small) and len(others) and small.mean() < others.mean() - _CLEARLY_WORSE:
        yield _step(
            f"Find more examples of the {count(len(small), 'tested category', 'tested categories')} with "
            f"fewer than {_FEW_MEMBERS} to train on. F1 averages {in_prose(MACRO_F1, small.mean())} there, "
            f"and {in_prose(MACRO_F1, others.mean())} elsewhere. Or leave small categories out, with",
            f"data: {{labels: {{min_count: {_FEW_MEMBERS}}}}}",
        )


def _confused_pair(run: RunView) -> Iterator[Paragraph]:
    if len(run.target.categories) <= 2:
        return
    found = Confusions(run, run.best)
    for truth, given, items in found.commonest():
        if items < _OFTEN_CONFUSED:
            return
        are_classes = max(truth, given) < len(run.target.categories)  # neither is "none"
        if are_classes and items >= _CONFUSED_SHARE * found.support[truth]:
            one, other = (run.named(found.names[category]).text for category in (truth, given))
            yield _step(
                f"Look at what sets ‘{one}’ apart from ‘{other}’: {items:,} of its {found.support[truth]:,} "
                "tested members were given that label. If people would confuse them too, merge the two."
            )
            return


def _withholding(run: RunView) -> Iterator[Paragraph]:
    model = run.best
    if not run.task.exclusive or model.withholds or model.predictions.probabilities is None:
        return
    now, (coverage, precision) = MICRO_PRECISION.of(model.metrics), precision_curve(run, model)
    reached = coverage[precision >= _WANTED_PRECISION].max(initial=0)
    if now and now < _WANTED_PRECISION and reached >= _USEFUL_COVERAGE and len(run.rows) >= 5 * _ENOUGH_ITEMS:
        yield _step(
            f"If a wrong label costs more than none, withhold the doubtful ones. {model.title} was right on "
            f"{_WANTED_PRECISION:.0%} of the {reached:.0%} of test items that it was surest of. Use",
            f"seqsvm predict MODEL INPUT --precision {_WANTED_PRECISION}",
        )


def _doubtful_labels(run: RunView) -> Iterator[Paragraph]:
    items = run.scored(run.best)
    if items.probabilities is None or run.is_evaluation:
        return
    sure = np.count_nonzero(items.probabilities.of_members(without(items.chosen, items.truth)) >= _SURE)
    if sure >= _FEW_MISTAKES:
        yield _step(
            f"Check the labels. {run.best.title} disagreed with {sure:,} of them while over {_SURE:.0%} "
            "sure. To list the training labels that are probably wrong, run",
            "seqsvm review RUN",
        )


def _stronger_preset(run: RunView) -> Iterator[Paragraph]:
    if preset := run.result.stronger_preset:
        adds = "adds a pretrained model, which needs a download" if preset == "best" else "tries several"
        yield _step(f"Try more kernels. The next preset {adds}, and takes longer. Set", f"preset: {preset}")
