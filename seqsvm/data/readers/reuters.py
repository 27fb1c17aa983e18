"""The SGML files of Reuters-21578."""

import re
from collections.abc import Iterator

from seqsvm.core.errors import Error
from seqsvm.data import limits
from seqsvm.data.decoding import Text
from seqsvm.data.records import Record, Request

_OPENING = re.compile(r"<REUTERS\b([^<>]*)>")
_ATTRIBUTE = re.compile(r'\b(\w{1,20})="([^"]*)"')
_TOPIC = re.compile(r"<D>([^<]*)</D>")
_CONTROL = re.compile(r"&#\d+;")  # all are the wire's control codes


def read_reuters(text: Text, request: Request) -> Iterator[Record]:
    """With labels, the ModApte stories and their sides; for prediction, every story."""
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
            attributes = dict(_ATTRIBUTE.findall(opening[1]))
            side = attributes.get("LEWISSPLIT", "TRAIN").lower()
            in_modapte = attributes.get("TOPICS", "YES") == "YES" and side in ("train", "test")
            if in_modapte or request.purpose == "predict":
                topics = tuple(_TOPIC.findall(_element(story, "TOPICS")))
                name = attributes.get("NEWID", "")
                yield Record(text.source, start, name, _fields(story), "", topics, split=side)
    if "<REUTERS" in unfinished:
        raise Error(f"{text.source.at(line + 1)}: the last story has no </REUTERS>; is the file cut short?")


def _element(story: str, tag: str) -> str:
    start = story.find(f"<{tag}>")
    return "" if start < 0 else story[start + len(tag) + 2 : story.find(f"</{tag}>", start)]


def _fields(story: str) -> dict[str, str]:
    """A brief story has only a title. An unprocessed one has no tags, but opens with its headline."""
    _, unprocessed, raw = story.partition('<TEXT TYPE="UNPROC">')
    if unprocessed:
        title, _, body = _unescaped(raw.partition("</TEXT>")[0]).partition("\n")
        return {"title": title.strip(), "body": body.strip()}
    return {"title": _unescaped(_element(story, "TITLE")), "body": _unescaped(_element(story, "BODY"))}


def _unescaped(text: str) -> str:
    return _CONTROL.sub("", text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()
