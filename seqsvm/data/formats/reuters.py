"""The SGML files of Reuters-21578."""

import re
from collections.abc import Iterator

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.records import Record

_OPENING = re.compile(r"<REUTERS\b([^<>]*)>")
_OUTSIDE_MODAPTE = re.compile(r'TOPICS="(?!YES)|LEWISSPLIT="(?!TRAIN|TEST)')
_ID = re.compile(r'NEWID="([^"]*)"')
_TOPIC = re.compile(r"<D>([^<]*)</D>")
_CONTROL = re.compile(r"&#\d+;")  # all are the wire's control codes


def read_reuters(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """The stories of the ModApte split with their sides or, with `every_record`, all the stories."""
    line, unfinished = 1, ""
    for block in text.blocks():
        *stories, unfinished = (unfinished + block).split("</REUTERS>")
        limits.check_record(len(unfinished), text.source.at(line))
        for story in stories:
            opening = _OPENING.search(story)
            start = line + story.count("\n", 0, opening.start() if opening else 0)
            line += story.count("\n")
            if opening is None or story.find("<REUTERS", opening.end()) >= 0:
                raise Error(f"{text.source.at(start)}: the <REUTERS> tags here do not pair up")
            if settings.every_record or not _OUTSIDE_MODAPTE.search(opening[1]):
                name = found[1] if (found := _ID.search(opening[1])) else ""
                topics = tuple(_TOPIC.findall(_element(story, "<TOPICS>", "</TOPICS>")))
                side = "test" if 'LEWISSPLIT="TEST"' in opening[1] else "train"
                yield Record(text.source, start, name, _fields(story), "", topics, split=side)
    if "<REUTERS" in unfinished:
        raise Error(f"{text.source.at(line + 1)}: the last story has no </REUTERS>; is the file cut short?")


def _element(story: str, opening: str, closing: str) -> str:
    start = story.find(opening)
    return "" if start < 0 else story[start + len(opening) : story.find(closing, start)]


def _fields(story: str) -> dict[str, str]:
    """A brief story has only a title. An unprocessed one has no tags, but opens with its headline."""
    title, body = _element(story, "<TITLE>", "</TITLE>"), _element(story, "<BODY>", "</BODY>")
    if not title and not body:
        title, _, body = _unescaped(_element(story, '<TEXT TYPE="UNPROC">', "</TEXT>")).partition("\n")
        return {"title": title.strip(), "body": body.strip()}
    return {"title": _unescaped(title), "body": _unescaped(body.removesuffix("&#3;"))}


def _unescaped(text: str) -> str:
    if "&" in text:
        text = _CONTROL.sub("", text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text.strip()
