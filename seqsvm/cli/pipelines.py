"""The commands that work on pipelines and runs."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seqsvm.cli.console import from_here, results_console, say
from seqsvm.cli.options import (
    Assignments,
    Memory,
    NoCache,
    PipelineName,
    Quiet,
    Scheduler,
    Threads,
    overrides,
    quietly,
    refuse_overwriting,
)
from seqsvm.core.errors import Error
from seqsvm.core.wording import printable

if TYPE_CHECKING:
    from seqsvm.data.settings import DataSettings
    from seqsvm.pipeline.load import Pipeline


def _load(name: str, assignments: list[str] | None) -> "Pipeline":
    from seqsvm.pipeline.load import load_pipeline

    return load_pipeline(name, overrides(assignments), "--set")


def init(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Your labelled files or folder.")],
    test: Annotated[
        list[str] | None, typer.Option(metavar="DATA", help="A test set. Without one, cross-validation.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default pipeline.yaml.")
    ] = None,
    content: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column of text or sequences. Repeatable.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="The label column; repeat it for 0/1 columns.")
    ] = None,
    label_from: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="header, filename or folder; or a table of ids and labels."),
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Its first group is the label in a header.")
    ] = None,
    separator: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What separates an item's labels.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="text, protein, dna or vectors.")
    ] = None,
    task: Annotated[
        str | None,
        typer.Option("--task", metavar="TASK", help="multiclass, multilabel, regression or clustering."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Look at your data and write a pipeline for it."""
    from seqsvm.commands.init.starter import write_starter

    def one_or_many(columns: list[str] | None) -> str | list[str] | None:
        return columns[0] if columns and len(columns) == 1 else columns or None

    is_table = label_from not in (None, "header", "filename", "folder")
    given = {
        "kind": kind,
        "task": task,
        "columns.content": one_or_many(content),
        "columns.label": one_or_many(label),
        "labels.from": "table" if is_table else label_from,
        "labels.path": label_from if is_table else None,
        "labels.pattern": pattern,
        "labels.separator": separator,
    }
    output = output or Path("pipeline.yaml")
    refuse_overwriting(output, [*data, *(test or []), *([label_from] if label_from else [])])
    if output.exists() and not force:
        raise Error(f"{output} exists already; name another file with -o, or replace it with --force")
    chosen = {f"data.{key}": value for key, value in given.items() if value is not None}
    for finding in write_starter(output, data, test or [], chosen):
        print(printable(from_here(finding)))
    print(f"\nWrote {output}. Next: seqsvm run {shlex.quote(str(output))}")


def check(pipeline: PipelineName, assignments: Assignments = None, memory: Memory = None) -> None:
    """Validate a pipeline and its data, and say what the run will need, without training."""
    from seqsvm.commands.check import check_pipeline
    from seqsvm.core.resources import resources

    loaded = _load(pipeline, assignments)
    with resources(memory=memory):
        for line in check_pipeline(loaded):
            print(printable(line), flush=True)


def run(
    pipelines: Annotated[
        list[str], typer.Argument(metavar="PIPELINE...", help="YAML files, or bundled names.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. By default runs/<pipeline name>.")
    ] = None,
    assignments: Assignments = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Train and evaluate a pipeline's models, and write the report and the model files."""
    from seqsvm.commands.run import execute
    from seqsvm.core.resources import resources
    from seqsvm.report.terminal import print_report

    loaded = [_load(pipeline, assignments) for pipeline in pipelines]
    names = [pipeline.name for pipeline in loaded]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise Error(f"two pipelines are named {repeated} and would share a run folder; run them separately")
    with quietly(quiet), resources(threads, memory, not no_cache, scheduler):
        for pipeline in loaded:
            folder = out if out and len(loaded) == 1 else (out or Path("runs")) / pipeline.name
            print_report(execute(pipeline, folder)[0], results_console())
            if not quiet:
                say(f"The report is {folder / 'report.html'}, and the models are in {folder / 'models'}")


def compare(runs: Annotated[list[Path], typer.Argument(metavar="RUN RUN...", help="Run folders.")]) -> None:
    """Say which of several runs' models is best, and whether the differences are more than chance."""
    from seqsvm.commands.compare import compare_runs

    compare_runs(runs, results_console())


def gram(
    pipeline: PipelineName,
    kernel: Annotated[str, typer.Argument(metavar="KERNEL", help="The name of one of its kernels.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help=".npz, .npy, .csv, .tsv or .libsvm.")
    ],
    assignments: Assignments = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Write a kernel's Gram matrix, with the items' ids: every item against the training items."""
    from seqsvm.commands.gram import export_gram
    from seqsvm.core.resources import resources
    from seqsvm.kernels.precomputed.files import format_of

    loaded = _load(pipeline, assignments)
    format_of(output, None)  # before the work, which may be long
    refuse_overwriting(output, _files_of(loaded.data))
    with quietly(quiet), resources(threads, memory, not no_cache, scheduler):
        export_gram(loaded, kernel, output)


def _files_of(data: "DataSettings") -> list[str | Path]:
    tables = [each.path for each in (data.labels, data.groups, data.folds) if each]
    named = [data.train, data.test, *tables, *data.vectors.values()]
    return [path for each in named if each for path in ([each] if isinstance(each, str) else each)]


def list_() -> None:
    """Show the bundled pipelines, configs and corpora, and the stage types."""
    from rich.table import Table

    from seqsvm.pipeline.catalogue import catalogue

    console = results_console()
    for heading, entries in catalogue().items():
        table = Table(box=None, show_header=False)
        table.add_column(style="cyan", min_width=16, no_wrap=True)
        for name, description in entries.items():
            table.add_row(name, description)
        console.print(heading, style="bold")
        console.print(table, "")


def schema() -> None:
    """Print the JSON Schema of pipeline files, for editors."""
    from seqsvm.pipeline.schema import json_schema

    print(json.dumps(json_schema(), indent=1))


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete stored results. Corpora stay.")] = False,
) -> None:
    """Show where the cache is and what it holds, or clear it."""
    from seqsvm.core.files import cache_folder
    from seqsvm.core.memory import format_size
    from seqsvm.storage.cache import RESULT_FOLDERS, clear_cache, folder_size

    if clear:
        clear_cache()
    print(cache_folder())
    for name in (*RESULT_FOLDERS, "corpora"):
        print(f"  {name:12}{format_size(folder_size(name)):>9}")
