"""What a model holds, for `seqsvm inspect` and for a notebook."""

from collections.abc import Iterator
from dataclasses import replace

from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from seqsvm.core.memory import format_size
from seqsvm.core.progress import on_command_line, option
from seqsvm.core.wording import as_written, count, first_few, printable
from seqsvm.data.reading import Reading
from seqsvm.features.embedding.state import Pretrained
from seqsvm.learners.learned import Learned
from seqsvm.model.caution import withholding
from seqsvm.model.contents import ModelContents
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.report import blocks
from seqsvm.report.terminal import print_blocks
from seqsvm.storage.codec import plain
from seqsvm.tasks import TASKS

_USUAL_PRECISIONS = (0.9, 0.95, 0.99)
_CATEGORIES_IN_A_NOTEBOOK = 30
_MOST_PROBLEMS = 300
"""One-vs-one can have tens of thousands."""


def print_contents(contents: ModelContents, console: Console) -> None:
    predictor = contents.predictor
    heading = f"{predictor.about['title']}: {contents.path} ({format_size(contents.size_in_bytes)})"
    console.print(_text(heading), style="bold")
    console.print(_pairs(_facts(predictor)), "")
    console.print("Stages", style="bold")
    console.print(_pairs(_stages(predictor)))
    print_blocks(_problems(predictor.learned), console)


def model_blocks(predictor: Predictor) -> Iterator[blocks.Block]:
    """The facts and stages of the file that the model would be saved as."""
    predictor = replace(predictor, learned=predictor.learned.smallest())
    facts = _facts(predictor, _CATEGORIES_IN_A_NOTEBOOK)
    yield blocks.ReportTable("", ["About", "The model"], list(facts.items()), words=2)
    yield blocks.ReportTable("", ["Stage", "Settings"], list(_stages(predictor).items()), words=2)


def _facts(predictor: Predictor, most_categories: int | None = None) -> dict[str, str]:
    learned, about = predictor.learned, predictor.about
    categories = (
        first_few(learned.classes, most_categories) if most_categories else ", ".join(learned.classes)
    )
    facts = {
        "Task": f"{learned.task}, on {predictor.reading.kind} data",
        "Trained on": count(about["trained_on"], "item"),
        "Categories": categories + (", or none of these" if learned.last_is_none else ""),
        "Reference": _reference(predictor.reading),
        "Context": _context(predictor.reading),
        "Holds": _holdings(predictor),
        "Needs": "; ".join(
            f"{state.model} at revision {state.revision}"
            for state in predictor.states.values()
            if isinstance(state, Pretrained)
        ),
        "Labels": _labelling_rule(learned),
        "Precision": _precision(learned),
        "Familiarity": _familiarity(predictor),
        "Training": _convergence(learned),
        "Notes": " ".join(map(str, about["notes"])),
        "Saved by": ", ".join(f"{name} {version}" for name, version in about["versions"].items()),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _stages(predictor: Predictor) -> dict[str, str]:
    return {node.name: _settings(node) for node in predictor.node.walk()}


def _text(text: str) -> Text:
    return Text(printable(text))


def _pairs(values: dict[str, str]) -> RichTable:
    table = RichTable(box=None, show_header=False)
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in values.items():
        table.add_row(_text(name), _text(value))
    return table


def _settings(node: Node) -> str:
    source = ", ".join(source.name for source in node.inputs) or node.field or "the items"
    settings = [
        f"{key}: {as_written(value):.200}"
        for key, value in plain(node.stage.model_dump()).items()
        if value is not None
    ]
    return f"{node.stage.type} on {source}" + (f" ({', '.join(settings)})" if settings else "")


def _holdings(predictor: Predictor) -> str:
    """People decide from this whether the file is safe to share, so it covers every stage."""
    learned, parts = predictor.learned, []
    support = learned.machine.columns()
    if learned.weights is not None and support is not None:
        parts.append(f"one weight per feature, folded from {count(len(support), 'support vector')}")
    held = [
        f"{count(number, 'training item')} in {stage}" for stage, number in predictor.items_held().items()
    ]
    if held:
        parts.append(f"{' and '.join(held)}, as text, sequences or feature rows")
    if (kept := predictor.training_items) is not None:
        number = count(len(kept.ids), "training item")
        use = "predict --nearest" if on_command_line() else "table(nearest=True)"
        parts.append(f"the ids, labels and {kept.form} of {number}, for {use}")
    elif not held:
        parts.append("no training items")
    return "; ".join(parts)


def _reference(reading: Reading) -> str:
    if not reading.reference:
        return ""
    return f"{count(len(reading.reference), 'residue')}, which the file holds: {reading.reference}"


def _context(reading: Reading) -> str:
    described = []
    for name, column in reading.context.items():
        holds: str = column.holds
        if column.categories:
            holds = f"{count(len(column.categories), 'category', 'categories')}, whose names the file holds"
        described.append(f"{name} ({holds})")
    return ", ".join(described)


def _labelling_rule(learned: Learned) -> str:
    decision = learned.decision
    if TASKS[learned.task].numeric:
        return ""
    if decision.lineages:
        rule = [
            f"a lineage of up to {count(decision.lineages.tree.ranks, 'rank')}, with a confidence at each"
        ]
    elif decision.thresholds is None:
        rule = ["the most probable category" if decision.calibration else "the top score"]
    elif decision.positive is None:
        rule = ["each category whose score passes its threshold"]
    else:
        rule = [f"{learned.categories[decision.positive]} if its score passes {decision.thresholds[0]:.3g}"]
    if decision.at_least_one:
        rule.append("at least one")
    if decision.abstains:
        rule.append(f"withheld {withholding(decision)}")
    rule.append("with probabilities" if decision.calibration else "no probabilities")
    return "; ".join(rule)


def _precision(learned: Learned) -> str:
    record = learned.decision.record
    if record is None:
        can_have_one = TASKS[learned.task].classifies
        return "none can be asked for; train it again, with `probabilities: true`" if can_have_one else ""
    kept = ", ".join(f"{record.share_kept(wanted):.0%} at {wanted:g}" for wanted in _USUAL_PRECISIONS)
    return f"of {count(record.labels, 'held-out label')}, {option('precision')} keeps {kept}"


def _familiarity(predictor: Predictor) -> str:
    familiarity = predictor.familiarity
    if familiarity is None:
        can_have_one = TASKS[predictor.learned.task].classifies
        return f"not learned; train it again to use {option('abstain')}" if can_have_one else ""
    if not familiarity.clues:
        return "the training items gave no way to tell a stranger, so only an empty item is unfamiliar"
    return (
        f"an item is unfamiliar if {', or '.join(clue.about for clue in familiarity.clues)}. That was so "
        f"of {familiarity.unfamiliar:,} of {count(familiarity.tried, 'training item')}, each judged as if new"
    )


def _convergence(learned: Learned) -> str:
    summary = learned.machine.training_summary()
    if summary is None:
        return ""
    failed = [
        name for name, converged in zip(summary.problems, summary.converged, strict=True) if not converged
    ]
    line = f"did not converge for {first_few(failed)}" if failed else "converged"
    if summary.solver:
        line += f" ({summary.solver})"
    return f"{line}. {summary.advice}" if summary.advice else line


def _problems(learned: Learned) -> Iterator[blocks.Block]:
    """A table with a row for each binary problem, if the machine kept a summary."""
    summary = learned.machine.training_summary()
    if summary is None:
        return
    columns = {
        "Vectors": [f"{number:,}" for number in summary.vectors],
        "Margin": [] if summary.margins is None else [f"{margin:.3g}" for margin in summary.margins],
        "Iterations": [f"{number:,}" for number in summary.iterations],
        "Converged": ["yes" if converged else "no" for converged in summary.converged],
    }
    if learned.decision.thresholds is not None and summary.problems == learned.categories:
        columns["Threshold"] = [f"{threshold:.3f}" for threshold in learned.decision.thresholds]
    columns = {name: cells for name, cells in columns.items() if len(cells) == len(summary.problems)}
    rows = list(zip(summary.problems, *columns.values(), strict=True))
    yield blocks.ReportTable("Training", ["Problem", *columns], rows[:_MOST_PROBLEMS])
    if len(rows) > _MOST_PROBLEMS:
        yield blocks.Paragraph(f"and {len(rows) - _MOST_PROBLEMS:,} more", "quiet")
