"""Reading many files as one set: a folder per class, `train` and `test` folders, NLTK's `cats.txt`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import note, step
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source, find_sources
from seqsvm.data.files.text import Text, byte_blocks
from seqsvm.data.formats.detect import read_source
from seqsvm.data.records import Block, Piece, Record, Request, flattened

SIDES = {"train": "train", "training": "train", "test": "test", "testing": "test"}

_OTHER_SIDES = {"", "val", "valid", "validation", "dev"}
_ABOUT = re.compile(r"(readme|licen[cs]e|copying|citation|md5sums?|sha256sums?)(\.(txt|md|rst|cff))?", re.I)


def read_inputs(
    inputs: Sequence[str], request: Request, hashes: dict[str, str] | None = None
) -> Iterator[Piece]:
    """Every record of the inputs, in order."""
    _keep_freed_memory()
    sources = _without_side_files(find_sources(inputs, hashes), request)
    if any(source.inside == ("cats.txt",) for source in sources):
        yield from _read_categorised(sources, request)
        return
    sources, sides = _divided(sources)
    by_folder = request.purpose != "predict" and request.settings.labels.origin in (None, "folder")
    if by_folder and not any(sides) and len({s.inside[0] for s in sources if len(s.inside) > 1}) > 1:
        sources = _passing_over(sources, [len(s.inside) == 1 for s in sources], "in no class's folder")
        sides = [""] * len(sources)
    request.documents = _holds_documents(sources, request)
    if len(sources) == 1:
        yield from read_source(sources[0], request)
        return
    for source, side in zip(sources, sides, strict=True):
        yield from _placed(read_source(source, request), side)


def _keep_freed_memory() -> None:
    """Stop glibc from handing each block's memory back, which the next block pays for in page faults.

    It keeps freed memory for reuse up to the size of the largest piece, under 32 MiB, that it has seen freed.
    """
    np.empty(30_000_000, np.uint8)


def _divided(sources: list[Source]) -> tuple[list[Source], list[str]]:
    """Each file's side, where a folder has `train` and `test` in the names of all its files or folders."""
    tops = [source.inside[0].lower() if len(source.inside) > 1 else "" for source in sources]
    if {SIDES.get(top) for top in set(tops) - _OTHER_SIDES} == {"train", "test"}:
        sources = _passing_over(sources, [top not in SIDES for top in tops], "outside train and test")
        return [replace(s, inside=s.inside[1:]) for s in sources], [
            SIDES[top] for top in tops if top in SIDES
        ]
    if all(len(source.inside) == 1 for source in sources):
        words = [re.split(r"[._ -]", source.stem.lower()) for source in sources]
        sides = [SIDES.get(each[-1]) or SIDES.get(each[0], "") for each in words]
        if set(sides) == {"train", "test"}:
            return sources, sides
    return sources, [""] * len(sources)


def _placed(pieces: Iterator[Piece], side: str) -> Iterator[Piece]:
    """Among several files, the number of a record with no id goes with its file's name."""
    name, number = "", 0
    for piece in pieces:
        if isinstance(piece, Block) and not side and all(piece.about.get("id", [""])):
            number += len(piece)
            yield piece
            continue
        for record in piece.records() if isinstance(piece, Block) else [piece]:
            number += 1
            if not record.id or not record.line:
                name = name or record.source.short_name
                folder = f"{side}/" if side and side not in name.lower() else ""
                record.id = f"{folder}{name}:{number}" if record.line else folder + name
            record.split = record.split or side
            yield record


def _passing_over(sources: list[Source], unwanted: list[bool], why: str) -> list[Source]:
    if names := [source.short_name for source, skip in zip(sources, unwanted, strict=True) if skip]:
        note(f"Passed over {count(len(names), 'file')} {why}: {first_few(names)}")
    return [source for source, skip in zip(sources, unwanted, strict=True) if not skip]


def is_about_the_data(source: Source) -> bool:
    return len(source.inside) == 1 and _ABOUT.fullmatch(source.inside[0]) is not None


def _without_side_files(sources: list[Source], request: Request) -> list[Source]:
    """A data folder may also hold a README, and the tables and vectors that the settings name."""
    settings = request.settings
    annotations = (settings.labels, settings.groups, settings.folds)
    paths = [*(each.path for each in annotations if each and each.path), *settings.vectors.values()]
    named = {Path(path).name: Path(path).resolve() for path in paths}
    reuters = any(source.suffix == ".sgm" for source in sources)  # it comes with lists of its categories

    def is_side_file(source: Source) -> bool:
        name = source.inside[-1]
        about = is_about_the_data(source) or (reuters and len(source.inside) == 1 and source.suffix != ".sgm")
        return about or (name in named and named[name] == Path(source.name).resolve())

    return _passing_over(sources, [bool(s.inside) and is_side_file(s) for s in sources], "about the data")


def _holds_documents(sources: list[Source], request: Request) -> bool:
    """Whether a plain text file is one item. If not, it holds a table or an item per line."""
    if request.kind in ("protein", "dna", "vectors") and request.remembered.get("format") != "text":
        return False
    if request.settings.format is None and request.remembered.get("format") == "text":
        return all(source.name != "standard input" for source in sources)
    if request.purpose == "predict":
        return any(source.inside for source in sources) or (
            len(sources) > 1 and request.remembered.get("format") not in ("lines", "fasttext")
        )
    origin = request.settings.labels.origin or request.remembered.get("labels", {}).get("from")
    if origin == "filename":  # with a pattern, the label is a part of each document's name
        return len(sources) > 8 and request.settings.labels.pattern is not None
    if origin is None and request.settings.task != "clustering":
        return len({source.folder for source in sources}) > 1 and len(sources) > 2
    return len(sources) > 1 and origin != "header"


def _read_categorised(sources: list[Source], request: Request) -> Iterator[Record]:
    """Each line of `cats.txt` is a file's path and then its categories."""
    by_path = {"/".join(source.inside): source for source in sources}
    listing = by_path["cats.txt"]
    rows = [
        (n, line.split()) for n, line in enumerate(Text(listing, byte_blocks(listing), request).lines(), 1)
    ]
    entries = [(number, words[0], tuple(words[1:])) for number, words in rows if words]
    sides = [SIDES.get(path.partition("/")[0].lower(), "") for _, path, _ in entries]
    divided = set(sides) == {"train", "test"}
    listed = {"cats.txt", *(path for _, path, _ in entries)}
    _passing_over(list(by_path.values()), [path not in listed for path in by_path], "not in cats.txt")
    request.documents = True
    with step("Reading documents", len(entries)) as advance:
        for (number, path, labels), side in zip(entries, sides, strict=True):
            if path not in by_path:
                raise Error(f"{listing.at(number)}: there is no file {path}")
            for record in flattened(read_source(by_path[path], request)):
                record.label, record.split = labels, side if divided else ""
                yield record
            advance(1)
