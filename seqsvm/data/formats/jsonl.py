"""JSON: a value on each line, values printed over several lines, or one document."""

import json
from collections.abc import Iterator

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile

# Numbers stay as typed, so that the labels 1.1 and 1.10 differ.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


class _UnfinishedError(Error):
    """The text is valid JSON as far as it goes."""


def read_json(text: TextFile) -> Iterator[tuple[int, object]]:
    """Each value at the top level, with the line that it starts on."""
    source, lines = text.source, enumerate(text.lines(), 1)
    first = True
    for number, line in lines:
        if line.isspace():
            continue
        try:
            value = _parse(line, source, number)
        except _UnfinishedError:
            if not first and line.strip() != "{":
                raise
            value = _parse(_continued(line, lines, source.at(number)), source, number)
        first = False
        yield number, value


def _continued(opening: str, lines: Iterator[tuple[int, str]], where: str) -> str:
    """The text of a value that takes several lines.

    An indented object, as jq prints a series of them, ends at its closing brace. Anything else is taken
    to fill the file.
    """
    pieces, size = [opening], len(opening)
    for _, line in lines:
        pieces.append(line)
        size += len(line)
        limits.check_record(size, where)
        if line.rstrip() == "}" and opening.strip() == "{" and pieces[1][0] in " \t":
            break
    return "".join(pieces)


def _parse(text: str, source: Source, line: int) -> object:
    text = text.rstrip()
    if len(text) > limits.RECORD_CHARACTERS:
        limits.check_record(len(text), source.at(line))
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        where = source.at(line + error.lineno - 1)
        fault = _UnfinishedError if error.pos >= len(text) else Error
        raise fault(f"{where}: this is not valid JSON: {error.msg} (column {error.colno})") from None
    except RecursionError:
        raise Error(f"{source.at(line)}: this JSON is nested too deeply") from None
