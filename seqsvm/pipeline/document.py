"""YAML as it was typed: every scalar stays text until a setting's type says what it is."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size
from seqsvm.core.settings import KeyPath

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
"""After aliases are expanded."""
MOST_DEPTH = 32

_NULL, _FLOAT, _MERGE = (f"tag:yaml.org,2002:{name}" for name in ("null", "float", "merge"))


@dataclass(frozen=True)
class Origin:
    """Where a key was written."""

    source: str
    line: int | None = None
    folder: Path = field(default_factory=Path.cwd)

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"


@dataclass(frozen=True)
class Document:
    """Mappings, lists, text and None, and the origin of each key path. The empty path is always there."""

    values: Any
    origins: dict[KeyPath, Origin]

    def origin(self, keys: KeyPath) -> Origin:
        return self.origins[keys] if keys in self.origins else self.origin(keys[:-1])

    def describe(self, keys: KeyPath, problem: str) -> str:
        return ": ".join(filter(None, [str(self.origin(keys)), ".".join(map(str, keys)), problem]))


def read_yaml(path: Path, shown: str) -> Document:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise Error(f"cannot read {shown}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise Error(
            f"{shown} is over {format_size(MOST_BYTES)}, the limit for a pipeline; is it a data file?"
        )
    return parse_yaml(_unpasted(_decoded(content, shown)), Origin(shown, None, path.absolute().parent))


def _decoded(content: bytes, shown: str) -> str:
    """UTF-8 or UTF-16, as YAML allows, or else what Windows editors call ANSI."""
    encodings = ["utf-16"] if content[:2] in (b"\xff\xfe", b"\xfe\xff") else ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise Error(f"{shown} is not readable text; save it as UTF-8")


def _unpasted(text: str) -> str:
    """Less what copying from a web page or a chat leaves: code fences, and no-break spaces in the layout."""
    text = re.sub(r"(?m)^```\w*(?=\r?$)", "", text)
    return re.sub(r"(?m)(?:^|(?<=[:,-]))[ \xa0]+", lambda gap: " " * len(gap[0]), text)


def parse_yaml(text: str, origin: Origin, numbered: bool = True) -> Document:
    builder = _Builder(origin, numbered)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = ", ".join(filter(None, [error.context, error.problem]))
        if "'\\t'" in problem:
            problem = "YAML is indented with spaces, and this line has a tab"
        elif "double-quoted" in problem and "escape" in problem:
            problem += "; put text with backslashes in single quotes"
        raise Error(f"{builder.at(mark.line if mark else 0)}: {problem}") from None
    except yaml.reader.ReaderError as error:
        where = builder.at(text.count("\n", 0, error.position))
        raise Error(f"{where}: a control character is not allowed here") from None
    except (RecursionError, ValueError, OverflowError):
        raise Error(f"{origin}: it is nested too deeply, or has a broken escape") from None
    document = Document(None if root is None else builder.build(root, ()), builder.origins)
    if builder.problems:
        raise Error("\n".join(dict.fromkeys(builder.problems)))
    return document


class _Builder:
    def __init__(self, origin: Origin, numbered: bool) -> None:
        self.origins: dict[KeyPath, Origin] = {(): origin}
        self.problems: list[str] = []
        self._origin, self._numbered, self._count = origin, numbered, 0

    def at(self, line: int) -> Origin:
        return Origin(self._origin.source, line + 1 if self._numbered else None, self._origin.folder)

    def build(self, node: yaml.Node, keys: KeyPath, depth: int = 0) -> Any:
        self._count += 1
        where = self.at(node.start_mark.line)
        if self._count > MOST_VALUES or depth > MOST_DEPTH:
            limits = f"{MOST_VALUES:,} values and {MOST_DEPTH} levels"
            raise Error(f"{where}: with its aliases expanded, this passes the limit of {limits}")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise Error(f"{where}: the tag {node.tag} means nothing here; quote text that starts with !")
        if isinstance(node, yaml.ScalarNode):
            if node.tag == _FLOAT and node.value.lower() == ".inf":
                return "inf"
            return None if node.tag == _NULL else self._composed(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(part, (*keys, n), depth + 1) for n, part in enumerate(node.value)]
        return self._mapping(node, keys, depth + 1)

    def _composed(self, text: str) -> str:
        """Accents are composed, as they are in data, except in the name of a file that is spelled so."""
        composed = unicodedata.normalize("NFC", text)
        return text if composed == text or os.path.lexists(self._origin.folder / text) else composed

    def _mapping(self, node: yaml.Node, keys: KeyPath, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key, value in node.value:
            where = self.at(key.start_mark.line)
            if not isinstance(key, yaml.ScalarNode):
                raise Error(f"{where}: a key should be a plain name")
            if key.tag == _MERGE:
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(merged := self.build(part, keys, depth), dict):
                        raise Error(f"{where}: << should name a mapping")
                    values |= {name: found for name, found in merged.items() if name not in values}
                continue
            name = self._composed(key.value)
            path = (*keys, name)
            if name in lines:
                dotted = ".".join(map(str, path))
                self.problems.append(f"{where}: {dotted}: this key is also on line {lines[name]}")
            lines[name] = key.start_mark.line + 1
            self.origins[path] = where
            values[name] = self.build(value, path, depth)
        return values
