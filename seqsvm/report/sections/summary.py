"""The top of the report: what was tested, how each model did, and what to beware of."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from seqsvm.core.wording import count, first_few
from seqsvm.evaluation.headlines import Figure
from seqsvm.evaluation.intervals import verdict_in_words
from seqsvm.report.blocks import Block, Cell, Table, Tabs, Text, number
from seqsvm.report.sections.run import Run, compared
from seqsvm.report.svg import Axis, Plot

_NOUNS = {"text": "document", "protein": "protein", "dna": "DNA sequence", "vectors": "vector"}
_MEANINGS = {
    "accuracy": "Accuracy is the share of test items given the right label.",
    "micro.break_even": "Break-even says how well the scores rank: it is the precision when just as many "
    "labels are given as there truly are.",
    "micro.f1": "Micro F1 balances the precision and recall of the labels that the model really gives.",
    "macro.f1": "Macro F1 balances precision and recall in each category, and counts rare ones as much as "
    "common ones.",
    "macro.roc_auc": "ROC is the chance that a member scores above a non-member, averaged over the tasks: "
    "0.5 is guessing and 1 is perfect.",
    "macro.roc50": "ROC50 judges only the top of each ranking, down to the 50th false positive.",
    "rmse": "RMSE and MAE are the root mean square and the mean of the errors, in the target's own units.",
    "r2": "R² is the share of the target's variance that the model explains.",
    "adjusted_rand": "Agreement with labels that the clustering never saw. The Rand index is 0 by chance, "
    "and like the normalised mutual information it is 1 at best. Purity is the share of items in their "
    "cluster's commonest class.",
}


def setting(run: Run) -> str:
    """One sentence on the data and how it was split."""
    data, splits = run.result.metrics["data"], run.result.splits
    noun = _NOUNS[run.dataset.kind]
    items = count(len(run.target), noun)
    if run.target.task == "clustering":
        held_out = len(splits) == 1 and data["train"] + data["test"] == len(run.target) and data["train"]
        tested = f" The clusters were found in {data['train']:,} and tested on {data['test']:,}."
        return f"{items}, clustered without labels.{tested if held_out else ''}"
    if run.tasks:
        return f"{items} in {count(len(splits), 'task')}, each with its own training and test items."
    categories = count(data["categories"], "category", "categories")
    what = {
        "multiclass": f"{items}, each in one of {categories}.",
        "multilabel": f"{items}, each in any number of {categories}.",
        "regression": f"{items}, each with a value to predict.",
    }[run.target.task]
    if not data["train"]:
        return f"{what} A saved model was tested on them."
    if len(splits) == 1:
        return f"{what} Trained on {data['train']:,} and tested on {data['test']:,}."
    whole = "" if run.dataset.groups is None else ", with each group kept whole"
    return f"{what} Tested by {len(splits)}-fold cross-validation{whole}."


def scoreboard(
    figures: Sequence[Figure], entries: Mapping[str, Mapping[str, Any]], comparison: Mapping[str, Any] | None
) -> Table:
    """The headline figures of the models in `entries`, which is keyed by title."""
    columns = []
    for figure in figures:
        intervals = [entry.get("intervals", {}).get(figure.key) for entry in entries.values()]
        asides = [
            (" to " if ends[0] < 0 else "–").join(map(figure.show, ends)) if ends else ""
            for ends in intervals
        ]
        columns.append(compared(figure, [figure.of(entry) for entry in entries.values()], asides))
    spread = "95% interval" if comparison else ""
    header = [Cell(figure.heading, spread) for figure in figures]
    meanings = [_MEANINGS[figure.key] for figure in figures if figure.key in _MEANINGS]
    if comparison:
        meanings.append(
            f"The intervals come from resampling the {comparison['units']:,} tested "
            f"{comparison['resampled']}, and show how far a figure might move on other data of the same kind."
        )
    rows = [[title, *cells] for title, *cells in zip(entries, *columns, strict=True)]
    plot = partial(_ranges, figures[0], entries) if comparison and len(entries) > 1 else None
    return Table("", ["Model", *header], rows, caption=" ".join(meanings), beside=plot)


def _ranges(figure: Figure, entries: Mapping[str, Mapping[str, Any]]) -> Plot:
    """The figure that ranks the models, with its intervals."""
    ends = np.array(
        [[figure.of(entry), *(entry["intervals"][figure.key] or [None] * 2)] for entry in entries.values()],
        float,
    ) * (100 if figure.style == "percent" else 1)
    down = Axis.named("", list(entries), len(entries), 18)
    across = Axis.around(figure.heading, ends)
    plot = Plot("", across, Axis("", down.high, down.low, down.ticks), 345, 50 + 34 * len(entries))
    for series, (title, (value, low, high)) in enumerate(zip(entries, ends, strict=True)):
        plot.interval(low, high, series, series)
        plot.marker(value, series, series, f"{title}: {figure.show(figure.of(entries[title]))}")
    return plot


def verdicts(
    figures: Sequence[Figure], comparison: Mapping[str, Any] | None, titles: Mapping[str, str]
) -> dict[Figure, tuple[Text, Table]]:
    """For each figure on which models were compared, the outcome in words and the test behind it."""
    found = {}
    for figure in figures:
        if test := comparison and comparison["figures"].get(figure.key):
            rows = [
                [
                    titles[name],
                    Cell(figure.show(other["lead"]), " to ".join(map(figure.show, other["interval"]))),
                    f"{'≤ ' if other['p_value'] < 0.001 else ''}{other['p_value']:.3f}",
                    "no" if other["significant"] else "yes",
                ]
                for name, other in sorted(test["others"].items(), key=lambda pair: pair[1]["lead"])
            ]
            table = Table(
                f"The lead of {titles[test['best']]} in {figure.name}",
                ["Over", Cell("Lead", "95% interval"), "p", "Could be chance"],
                rows,
                caption="A paired test: each resample scores all the models on the same items, so it can "
                "tell apart models whose intervals overlap. It allows for the number of models compared.",
            )
            found[figure] = Text(verdict_in_words(figure, test, titles)), table
    return found


def results(run: Run) -> Iterator[Block]:
    if run.target.task != "clustering" or run.target.categories:
        entries = {model.title: model.metrics for model in run.models}
        yield scoreboard(run.figures, entries, run.result.metrics.get("comparison"))


def verdict(run: Run) -> Iterator[Block]:
    titles = {model.name: model.title for model in run.models}
    for words, _ in verdicts(run.figures[:1], run.result.metrics.get("comparison"), titles).values():
        yield Text(words.text, "verdict")


def warnings(run: Run) -> Iterator[Block]:
    return (Text(warning, "warning") for warning in run.result.warnings)


def notes(run: Run) -> Iterator[Block]:
    if run.dataset.notes:
        yield Text(" ".join(run.dataset.notes), "quiet")
    if run.classifies and not run.tasks and len(run.result.splits) > 1:
        members = run.target.values.sum(axis=0)
        in_one_fold = np.any(
            [run.target.values[s.test].sum(axis=0) == members for s in run.result.splits], axis=0
        )
        if names := [run.target.categories[c] for c in np.flatnonzero(in_one_fold & (members > 1))]:
            listed = first_few(names, 20)
            yield Text(f"All in one fold, and so tested by a model that never saw them: {listed}.", "quiet")


def certainty(run: Run) -> Iterator[Block]:
    titles = {model.name: model.title for model in run.models}
    if tests := verdicts(run.figures, run.result.metrics.get("comparison"), titles):
        yield Tabs([figure.title for figure in tests], list(tests.values()).__getitem__)
    figure = run.figures[0]
    by_fold = list(zip(*(model.metrics.get("folds", ()) for model in run.models), strict=True))
    if by_fold and figure.of(run.models[0].metrics) is not None:
        rows = [
            [
                folds[0]["name"],
                number(folds[0]["test"]),
                *compared(figure, [figure.of(fold) for fold in folds]),
            ]
            for folds in by_fold
        ]
        yield Table(f"{figure.heading} in each fold", ["Fold", "Test items", *run.titles], rows)


def provenance(run: Run) -> Iterator[Block]:
    if run.dataset.credit:
        yield Text(f"Data: {run.dataset.credit}")
    if run.result.config:
        yield Text("Running these settings repeats the run.", "quiet")
        yield Text(run.result.config, "listing")
    for title, header, pairs in [
        ("Inputs", ["File", "SHA-256"], run.dataset.hashes),
        ("Versions", ["Software", "Version"], run.result.versions),
    ]:
        if pairs:
            yield Table(title, header, list(pairs.items()), words=2)
