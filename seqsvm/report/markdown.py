"""The report as Markdown: its words and tables, without the plots."""

import re
from collections.abc import Iterator

from seqsvm.report.blocks import Cell, Paragraph, Report, ReportTable, as_cells, plain, tables_and_text

# Markup, mathematics, underscores at the edge of a word, and what GitHub would turn into a link.
_SPECIAL = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^\d*(?=[.)]\s)|^(?=[-+=])")


def markdown_report(report: Report) -> str:
    parts = [f"# {_escaped(report.title)}", _escaped(report.setting)]
    for section in report.sections:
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
    if block.code:
        text += f" `{plain(block.code).replace('`', '')}`"
    return {"warning": "> **Warning:** ", "bullet": "- "}.get(block.style, "") + text


def _cell(cell: Cell) -> str:
    text = f"**{_escaped(cell.text)}**" if cell.strong else _escaped(cell.text)
    return f"{text} ({_escaped(cell.aside)})" if cell.aside else text


def _table(table: ReportTable) -> Iterator[str]:
    yield f"### {_escaped(table.heading)}"
    rows = [list(map(_cell, as_cells(row))) for row in (table.header, *table.rows, *table.footer)]
    rows.insert(1, [":--" if table.holds_words(column) else "--:" for column in range(len(table.header))])
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if table.caption:
        yield _text(Paragraph(table.caption))
