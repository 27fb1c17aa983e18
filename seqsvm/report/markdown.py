"""The report as Markdown: its words and tables, without the plots."""

import re
from collections.abc import Iterator

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Cell, Paragraph, ReportTable, as_cells, plain, tables_and_text
from seqsvm.report.outline import sections
from seqsvm.report.sections.run import RunView
from seqsvm.report.sections.summary import setting

# Markup, mathematics, underscores at the edge of a word, and what GitHub would turn into a link.
_SPECIAL = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^\d*(?=[.)]\s)|^(?=[-+=])")


def markdown_report(result: RunResult) -> str:
    run = RunView(result)
    parts = [f"# {_escaped(result.name)}", setting(run)]
    for section in sections(run):
        body: list[str] = []
        for block in tables_and_text(section.blocks):
            body += _table(block) if isinstance(block, ReportTable) else [_text(block)]
        if body:
            parts += [f"## {section.title}", *body]
    return "\n\n".join(parts) + "\n"


def _escaped(text: str) -> str:
    text = plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _SPECIAL.sub(r"\\\g<0>", text)


def _text(block: Paragraph) -> str:
    if block.style == "listing":  # indented, since no content can close that as it could a fence
        return "\n".join(f"    {plain(line)}" for line in block.text.splitlines())
    text = _LIST_MARK.sub(r"\g<0>\\", _escaped(block.text.strip()), count=1)
    return f"> **Warning:** {text}" if block.style == "warning" else text


def _cell(cell: Cell) -> str:
    text = f"**{_escaped(cell.text)}**" if cell.strong else _escaped(cell.text)
    return f"{text} ({_escaped(cell.aside)})" if cell.aside else text


def _table(table: ReportTable) -> Iterator[str]:
    if table.title:
        yield f"### {_escaped(table.title)}"
    rows = [list(map(_cell, as_cells(row))) for row in (table.header, *table.rows, *table.footer)]
    rows.insert(1, [":--" if column < table.words else "--:" for column in range(len(table.header))])
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if table.caption:
        yield _text(Paragraph(table.caption))
