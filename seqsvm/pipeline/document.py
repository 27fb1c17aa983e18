"""YAML as it was typed: every scalar stays text until a setting's type says what it is."""

import os
import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import yaml

from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size
from seqsvm.core.settings import KeyPath
from seqsvm.core.stage import Section

SECTIONS: tuple[Section, ...] = ("features", "kernels", "models")
"""The top-level keys that hold stages."""

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
"""After aliases are expanded."""
MOST_DEPTH = 32

YamlValue: TypeAlias = "str | int | float | list[YamlValue] | dict[str, YamlValue] | None"
"""A file gives only text, lists, mappings and None. A pipeline that is written in Python has numbers too,
and may hold the data itself under `data.train` and `data.test`, which is passed on unread."""
YamlMapping: TypeAlias = dict[str, YamlValue]

_STANDARD_TAG = "tag:yaml.org,2002:"
_NO_BREAK_SPACE_IN_LAYOUT = re.compile(r"^-?\xa0|:\xa0")
_NO_BREAK_SPACE_ADVICE = (
    "YAML is laid out with ordinary spaces, and this has no-break spaces, as text copied from a web page "
    "may; type them again"
)


@dataclass(frozen=True)
class Location:
    """Where a key was written."""

    source: str
    """What messages call the file, or `--set`."""
    line: int | None = None
    folder: Path = field(default_factory=Path.cwd)
    """Relative paths start here."""

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"


@dataclass(frozen=True)
class Document:
    """A pipeline that is not yet validated, and where each of its keys was written."""

    values: YamlMapping
    locations: dict[KeyPath, Location]
    """The empty key path stands for the whole document."""

    def location(self, keys: KeyPath) -> Location:
        """Where this key was written, or else the nearest key above it."""
        return self.locations[keys] if keys in self.locations else self.location(keys[:-1])

    def describe(self, keys: KeyPath, message: str) -> str:
        """A message that begins with the file, the line and the key that it is about."""
        if not keys:
            return f"{self.location(keys)}: {message}"
        return f"{self.location(keys)}: {_dotted(keys)}: {message}"

    def stages(self, *sections: Section) -> dict[str, YamlMapping]:
        """The stages of these sections by name, leaving out any that is not a mapping."""
        found: dict[str, YamlMapping] = {}
        for section in sections:
            stages = self.values.get(section)
            if isinstance(stages, dict):
                found |= {name: stage for name, stage in stages.items() if isinstance(stage, dict)}
        return found


def read_yaml(path: Path, shown: str) -> Document:
    """Read one file of a pipeline. Messages call it `shown`."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise Error(f"cannot read {shown}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise Error(
            f"{shown} is over {format_size(MOST_BYTES)}, the limit for a pipeline; is it a data file?"
        )
    parser = _Parser(Location(shown, None, path.absolute().parent), numbered=True)
    values = parser.parse(content)
    if not isinstance(values, dict):
        raise Error(
            f"{shown}: a pipeline should be a mapping, such as `data: {{train: my.csv}}`; "
            "`seqsvm init DATA` writes one"
        )
    return Document(values, parser.locations)


def parse_value(text: str, source: str) -> YamlValue:
    """Parse one value from the command line. Messages call it `source`."""
    return _Parser(Location(source), numbered=False).parse(text.encode("utf-8", "surrogatepass"))


class _Parser:
    """Turns PyYAML's nodes into values. Its own loaders would lose line numbers and allow a key twice."""

    def __init__(self, start: Location, numbered: bool) -> None:
        self.locations: dict[KeyPath, Location] = {(): start}
        self._start = start
        self._numbered = numbered
        self._values_seen = 0
        self._repeated_keys: list[str] = []

    def parse(self, content: bytes) -> YamlValue:
        try:
            root = yaml.compose(content, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise Error(f"{self._at(mark.line if mark else 0)}: {_syntax_message(error)}") from None
        except yaml.reader.ReaderError as error:
            line, message = _unreadable_character(error, content)
            raise Error(f"{self._at(line)}: {message}") from None
        except (RecursionError, ValueError, OverflowError):
            raise Error(f"{self._start}: it is nested too deeply, or has a broken escape") from None
        value = None if root is None else self._value(root, (), depth=0)
        if self._repeated_keys:
            raise Error("\n".join(dict.fromkeys(self._repeated_keys)))
        return value

    def _at(self, line_from_zero: int) -> Location:
        return replace(self._start, line=line_from_zero + 1) if self._numbered else self._start

    def _value(self, node: yaml.Node, keys: KeyPath, depth: int) -> YamlValue:
        self._values_seen += 1
        where = self._at(node.start_mark.line)
        if self._values_seen > MOST_VALUES or depth > MOST_DEPTH:
            limits = f"{MOST_VALUES:,} values and {MOST_DEPTH} levels"
            raise Error(f"{where}: with its aliases expanded, this passes the limit of {limits}")
        if not node.tag.startswith(_STANDARD_TAG) or "python" in node.tag:
            raise Error(f"{where}: the tag {node.tag} means nothing here; quote text that starts with !")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(part, (*keys, n), depth + 1) for n, part in enumerate(node.value)]
        if not isinstance(node, yaml.ScalarNode):
            return self._mapping(node, keys, depth + 1)
        if node.tag == f"{_STANDARD_TAG}null":
            return None
        if node.tag == f"{_STANDARD_TAG}float" and node.value.lower() == ".inf":
            return "inf"
        return self._text(node)

    def _text(self, node: yaml.ScalarNode) -> str:
        """Accents are composed, as they are in data, except in the name of a file that is spelled so."""
        text: str = node.value
        if node.style is None and _NO_BREAK_SPACE_IN_LAYOUT.search(text):
            # YAML takes a no-break space for a letter, so the file would parse as something else.
            raise Error(f"{self._at(node.start_mark.line)}: {_NO_BREAK_SPACE_ADVICE}")
        composed = unicodedata.normalize("NFC", text)
        return text if composed == text or os.path.lexists(self._start.folder / text) else composed

    def _mapping(self, node: yaml.Node, keys: KeyPath, depth: int) -> YamlMapping:
        values: YamlMapping = {}
        lines: dict[str, int] = {}
        for key, value in node.value:
            where = self._at(key.start_mark.line)
            if not isinstance(key, yaml.ScalarNode):
                raise Error(f"{where}: a key should be a plain name")
            if key.tag == f"{_STANDARD_TAG}merge":
                self._inherit(values, value, keys, depth, where)
                continue
            name = self._text(key)
            path = (*keys, name)
            if name in lines:
                self._repeated_keys.append(
                    f"{where}: {_dotted(path)}: this key is also on line {lines[name]}"
                )
            lines[name] = key.start_mark.line + 1
            self.locations[path] = where
            values[name] = self._value(value, path, depth)
        return values

    def _inherit(
        self, values: YamlMapping, node: yaml.Node, keys: KeyPath, depth: int, where: Location
    ) -> None:
        """YAML's `<<` key: fill in what `values` lacks from one mapping, or from a list of them."""
        for part in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            inherited = self._value(part, keys, depth)
            if not isinstance(inherited, dict):
                raise Error(f"{where}: << should name a mapping")
            for name, value in inherited.items():
                values.setdefault(name, value)


def _dotted(keys: KeyPath) -> str:
    return ".".join(map(str, keys))


def _syntax_message(error: yaml.MarkedYAMLError) -> str:
    """PyYAML's complaint, or its cause where that is a common slip."""
    message = ", ".join(part for part in (error.context, error.problem) if part)
    whole_text = error.problem_mark.buffer if error.problem_mark else None
    if "'\\t'" in message:
        return "YAML is indented with spaces, and this line has a tab"
    if whole_text and re.search(r"(?m)^\ufeff?```", whole_text):
        return "the lines with ``` mark code in a chat or on a web page, and are not YAML; delete them"
    if whole_text and re.search(r"(?m)(^ *|: ?)\xa0", whole_text):
        return _NO_BREAK_SPACE_ADVICE
    if "double-quoted" in message and "escape" in message:
        return f"{message}; put text with backslashes in single quotes"
    return message


def _unreadable_character(error: yaml.reader.ReaderError, content: bytes) -> tuple[int, str]:
    """The line, from zero, of a character that YAML does not allow, and what is wrong with it."""
    if error.encoding != "unicode":  # PyYAML's word for text that was decoded without fault
        message = f"this is not {error.encoding.upper()} text; save the file as UTF-8, not as ANSI"
        return content.count(b"\n", 0, error.position), message
    before = content.partition(chr(error.character).encode())[0]
    return before.count(b"\n"), f"the control character U+{error.character:04X} is not allowed here"
