"""Write docs/reference.md and docs/pipeline.schema.json from the settings classes and the commands."""

import inspect
import json
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
import yaml
from pydantic.fields import FieldInfo

from seqsvm.cli.app import app
from seqsvm.core.settings import Settings
from seqsvm.data.settings import Annotation, ColumnSettings, DataSettings, Labels
from seqsvm.pipeline.descriptions import descriptions
from seqsvm.pipeline.document import SECTIONS
from seqsvm.pipeline.load import RunSettings
from seqsvm.pipeline.schema import json_schema
from seqsvm.pipeline.stages import ModelWiring, Wiring, own_keys, stage_types
from seqsvm.storage.codec import plain
from seqsvm.training.spec import Evaluation, Labelling

DOCS = Path(__file__).parent.parent / "docs"

_INTRODUCTION = """\
# Reference

Every command and YAML key. [Pipelines](pipelines.md) says how they fit together.
`make reference` writes this page from the code.
"""
_WORDS = {str: "text", int: "whole number", float: "number", bool: "`true`, `false`"}


def files() -> dict[Path, str]:
    return {
        DOCS / "reference.md": "\n".join([_INTRODUCTION, *_contents(), *_commands(), *_keys()]),
        DOCS / "pipeline.schema.json": json.dumps(json_schema(), indent=1) + "\n",
    }


def _contents() -> Iterator[str]:
    yield "- [Commands](#commands), [data](#data), [evaluation and seed](#evaluation-and-seed)"
    for section in SECTIONS:
        yield f"- [{section}](#{section}): " + ", ".join(
            f"[{name}](#{name})" for name in stage_types(section)
        )


def _commands() -> Iterator[str]:
    yield "\n## Commands\n"
    yield (
        "Results go to standard output, and progress and warnings to standard error. The exit code is 0 for "
        "success, 2 for anything that you can mend, 130 for Ctrl-C, and 1 for a bug in seqsvm.\n"
    )
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [part for part in command.params if part.param_type_name == "argument"]
        yield f"### seqsvm {' '.join([name, *(part.metavar or part.name.upper() for part in arguments)])}\n"
        yield _prose(command.help) + "\n"
        rows = []
        for option in command.params:
            if option not in arguments:
                typed = f"{', '.join(option.opts)} {option.metavar or ''}".strip()
                rows.append((f"`{typed}`", _prose(option.help)))
        yield from _table(["Option", "Meaning"], rows)


def _keys() -> Iterator[str]:
    groups = {
        "## data": DataSettings,
        "### data.columns": ColumnSettings,
        "### data.labels": Labels,
        "### data.groups and data.folds": Annotation,
        "## evaluation and seed": RunSettings,
        "### evaluation": Evaluation,
    }
    for heading, settings in groups.items():
        yield f"{heading}\n"
        yield from _fields(settings, settings.model_fields)
    yield "## Every stage\n"
    yield from _fields(Wiring, Wiring.model_fields)
    for section in SECTIONS:
        yield f"## {section}\n"
        if section == "models":
            yield "Every model takes these, beside its type's own.\n"
            yield from _fields(
                ModelWiring, [key for key in ModelWiring.model_fields if key not in Wiring.model_fields]
            )
            yield "Every classifier also takes these.\n"
            yield from _fields(Labelling, Labelling.model_fields)
        for name, stage in stage_types(section).items():
            yield f"### {name}\n\n{inspect.cleandoc(stage.__doc__)}\n"
            yield from _fields(stage, own_keys(stage))


def _fields(settings: type[Settings], names: Iterable[str]) -> Iterator[str]:
    rows, texts = [], descriptions(settings)
    for name in names:
        field = settings.model_fields[name]
        key = field.alias or name
        default = "`data.kind`" if name == "alphabet" else _default(field)
        takes = ", ".join(dict.fromkeys(_takes(field.annotation)))
        rows.append((f"`{key}`", takes, default, texts[key]))
    return _table(["Key", "Takes", "Default", "Meaning"], rows)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default is None:
        return ""
    # Dumped inside a list, since PyYAML ends a lone scalar with a line of dots.
    in_brackets = yaml.safe_dump([plain(field.default)], default_flow_style=True).strip()
    return f"`{in_brackets[1:-1]}`"


def _takes(annotation: object) -> list[str]:
    """Words for each alternative of a field's type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _takes(arguments[0])
    if origin in (Union, types.UnionType):
        return [word for option in arguments if option is not type(None) for word in _takes(option)]
    if origin is Literal:
        return [f"`{value}`" for value in arguments]
    if annotation is Any:
        return ["text", "list"]
    return ["list" if origin in (list, tuple) else _WORDS.get(annotation, "mapping")]


def _table(header: list[str], rows: list[tuple[str, ...]]) -> Iterator[str]:
    if rows:
        rule = "|---" * len(header) + "|"
        yield "\n".join([_row(header), rule, *map(_row, rows), ""])


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _prose(text: str | None) -> str:
    return " ".join((text or "").split())


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
