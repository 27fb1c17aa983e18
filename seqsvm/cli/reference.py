"""The commands that show what seqsvm offers and holds."""

import json
from typing import Annotated

import typer

from seqsvm.cli.console import results_console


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
    from seqsvm.commands.cache import cache_sizes
    from seqsvm.core.files import cache_folder
    from seqsvm.core.memory import format_size

    print(cache_folder())
    for name, size in cache_sizes(clear).items():
        print(f"  {name:12}{format_size(size):>9}")
