"""`seqsvm explain`: a saved model's heaviest terms, or what gave items their scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import numpy as np
from rich.console import Console

from seqsvm.commands.saved import open_model
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.progress import warn
from seqsvm.data.new_items import NewItems
from seqsvm.explain.explanations import explain_model, item_explainer, reads_residues, title_of
from seqsvm.explain.results import ItemExplanations, ModelExplanation
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.text import format_ending
from seqsvm.report.explanation.html import explanation_page
from seqsvm.report.explanation.terminal import print_explanation
from seqsvm.report.explanation.tsv import write_tsv
from seqsvm.report.terminal import plain_console


def explain(
    model: Path,
    inputs: Sequence[str] = (),
    overrides: Mapping[str, object] | None = None,
    *,
    category: str | None = None,
    top: int = 10,
    limit: int | None = None,
    default_limit: int | None = None,
) -> ModelExplanation | ItemExplanations:
    """Explain the items in `inputs`, or with none, the model itself.

    Args:
        model: A model file.
        inputs: Files, folders or globs. They are read as the result's items are iterated.
        overrides: By dotted key, how to read the inputs and where a stage finds its files.
        category: Explain this one, and not all of them or those that are predicted.
        top: How many terms to list for and against.
        limit: Explain only this many items.
        default_limit: Stands in for `limit`, and warns if it leaves any items out.
    """
    overrides = overrides or {}
    predictor, items = open_model(model, list(inputs), overrides)
    if not inputs:
        unused = [key for key in overrides if key.startswith("data.")]
        if limit is not None:
            unused.append("the limit on items")
        for name in unused:
            warn(f"{name} has no effect: no input was given, so the model itself is explained")
        return explain_model(predictor, top, category)
    return explain_items(predictor, items, category, top, limit, default_limit)


def explain_items(
    predictor: Predictor,
    items: NewItems,
    category: str | None,
    top: int,
    limit: int | None = None,
    default_limit: int | None = None,
) -> ItemExplanations:
    """The second half of `explain`, for any model and items."""
    explain_batch = item_explainer(predictor, category, top)
    batches: Iterable[Items] = (batch.items for batch in items.batches(predictor.reading))
    if limit is not None:
        batches = _first_items(batches, limit, warn_if_more=False)
    elif default_limit is not None:
        batches = _first_items(batches, default_limit, warn_if_more=True)
    explained = (item for batch in batches for item in explain_batch(batch))
    return ItemExplanations(title_of(predictor), reads_residues(predictor), explained)


def _first_items(batches: Iterable[Items], limit: int, warn_if_more: bool) -> Iterator[Items]:
    left = limit
    for items in batches:
        yield items.take(np.arange(min(len(items), left)))
        left -= len(items)
        if left < 0:
            if warn_if_more:
                warn(f"only the first {limit} items are explained; raise --limit, or use --format tsv")
            return


def format_of(output: Path | None) -> str:
    """`html`, `tsv` or `text`, by the file's name."""
    suffix = format_ending(output) if output else ""
    if suffix in (".csv", ".xlsx", ".json", ".jsonl", ".pdf"):
        raise Error(f"explain does not write {suffix} files; name a .html, .tsv or .txt file")
    return {".html": "html", ".htm": "html", ".tsv": "tsv"}.get(suffix, "text")


def write_explanation(
    explanation: ModelExplanation | ItemExplanations,
    form: str,
    stream: IO[str],
    console: Console | None = None,
) -> None:
    """Text is plain, unless there is a `console` to print it on."""
    if form == "html":
        stream.write(explanation_page(explanation))
    elif form == "tsv":
        write_tsv(explanation, stream)
    else:
        print_explanation(explanation, console or plain_console(stream))
