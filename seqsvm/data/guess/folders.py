"""How many files make one set: a folder per class, a folder or file per side, or NLTK's `cats.txt`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from seqsvm.core.errors import Error
from seqsvm.core.progress import note, warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.file import numbered_lines
from seqsvm.data.settings import DataSettings

SIDES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev", "devel"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
"""The side that each word stands for."""

_ABOUT = re.compile(r"(readme|licen[cs]e|copying|citation|md5sums?|sha256sums?)(\.(txt|md|rst|cff))?", re.I)
_LISTING = "cats.txt"


@dataclass(frozen=True, slots=True)
class PlacedFile:
    """A file, with what its place among the others says of its items."""

    source: Source
    side: str = ""
    """`train`, `validation`, `test` or empty."""
    labels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class FolderLayout:
    files: list[PlacedFile]
    """Those to read, in order."""
    documents: bool
    """Whether a plain text file is one item."""
    listed: bool = False
    """Whether a listing gave the files and their labels."""


def guess_layout(sources: list[Source], clues: Clues) -> FolderLayout:
    """Which of the files to read, and what their places say of their sides and labels."""
    sources = _without_side_files(sources, clues.settings)
    if any(source.inside == (_LISTING,) for source in sources):
        return FolderLayout(_listed_files(sources, clues), documents=True, listed=True)
    files = _placed_by_side(sources, clues) if clues.labelled else []
    if not files:
        by_folder = clues.labelled and clues.settings.labels.origin in (None, "folder")
        if by_folder and len({source.inside[0] for source in sources if len(source.inside) > 1}) > 1:
            sources = _pass_over(sources, lambda source: len(source.inside) == 1, "in no class's folder")
        files = [PlacedFile(source) for source in sources]
    return FolderLayout(files, _holds_documents([file.source for file in files], clues))


def side_named(word: str) -> str:
    """`train`, `validation` or `test`, or empty if the word stands for no side."""
    return SIDES.get(word.lower(), "")


def side_in_name(source: Source) -> str:
    """The side that a file's name ends or starts with, if any."""
    words = re.split(r"[._ -]", source.stem)
    return side_named(words[-1]) or side_named(words[0]) or side_named(source.suffix[1:])


def is_about_the_data(source: Source) -> bool:
    """Whether it is a README, a licence or the like, at the top of its folder."""
    return len(source.inside) == 1 and _ABOUT.fullmatch(source.inside[0]) is not None


def _pass_over(sources: list[Source], unwanted: Callable[[Source], bool], why: str) -> list[Source]:
    if names := [source.short_name for source in sources if unwanted(source)]:
        note(f"Passed over {count(len(names), 'file')} {why}: {first_few(names)}")
        return [source for source in sources if not unwanted(source)]
    return sources


def _without_side_files(sources: list[Source], settings: DataSettings) -> list[Source]:
    """Leave out a data folder's README, and the tables and vectors in it that the settings name."""
    named = {Path(path).name: Path(path).resolve() for path in settings.side_files}
    reuters = any(source.suffix == ".sgm" for source in sources)  # it comes with lists of its categories

    def is_side_file(source: Source) -> bool:
        if not source.inside:
            return False
        if is_about_the_data(source) or (reuters and len(source.inside) == 1 and source.suffix != ".sgm"):
            return True
        name = source.inside[-1]
        return name in named and named[name] == Path(source.name).resolve()

    return _pass_over(sources, is_side_file, "about the data")


def _placed_by_side(sources: list[Source], clues: Clues) -> list[PlacedFile]:
    """The files with their sides, if folders or files are named for those; or else an empty list."""
    settings = clues.settings
    told_otherwise = settings.test is not None or settings.split or settings.columns.split is not None
    keeps_sides = clues.training and not told_otherwise
    files = _sides_by_folder(sources, keeps_sides)
    if not keeps_sides:
        return files
    if all(len(source.inside) == 1 for source in sources):
        files = _sides_by_name(sources)
    elif _are_sides_named_one_by_one(sources):
        warn(
            f"{first_few([source.name for source in sources])} are all read as training data; to test on "
            "some of them, list those under data.test"
        )
    return sorted(files, key=lambda file: file.side != "train")  # the first file sets the precedent


def _are_sides_named_one_by_one(sources: list[Source]) -> bool:
    """Whether the user listed files such as train.csv and test.csv, and not the folder that holds them."""
    in_a_folder = any(source.inside for source in sources)
    return not in_a_folder and {"train", "test"} <= set(map(side_in_name, sources))


def _is_a_split(sides: set[str]) -> bool:
    return "train" in sides and not sides.isdisjoint(("validation", "test"))


def _sides_by_folder(sources: list[Source], with_validation: bool) -> list[PlacedFile]:
    """The files with their sides, if all the outermost folders are named for one; or else an empty list."""

    def side(source: Source) -> str:
        return side_named(source.inside[0]) if len(source.inside) > 1 else ""

    sides = {side(source) for source in sources if len(source.inside) > 1}
    if "" in sides or not _is_a_split(sides):
        return []
    unread = ("",) if with_validation else ("", "validation")
    sources = _pass_over(sources, lambda source: side(source) in unread, "outside train and test")
    return [PlacedFile(replace(source, inside=source.inside[1:]), side(source)) for source in sources]


def _sides_by_name(sources: list[Source]) -> list[PlacedFile]:
    """The files with their sides, if at least half of them are named for one; or else an empty list."""
    files = [PlacedFile(source, side) for source in sources if (side := side_in_name(source))]
    if not _is_a_split({file.side for file in files}) or 2 * len(files) < len(sources):
        return []
    if others := [source.short_name for source in sources if not side_in_name(source)]:
        warn(
            f"Passed over {count(len(others), 'file')} named for neither train nor test: {first_few(others)}"
        )
    return files


def _holds_documents(sources: list[Source], clues: Clues) -> bool:
    """Whether each plain text file is one item, and not a table or a list of items."""
    settings, earlier = clues.settings, clues.earlier
    if clues.kind in ("protein", "dna", "vectors") and earlier.format != "text":
        return False
    if settings.format is None and earlier.format == "text":
        return all(source.name != "standard input" for source in sources)
    if not clues.labelled:
        in_folder = any(source.inside for source in sources)
        return in_folder or (len(sources) > 1 and earlier.format not in ("lines", "fasttext"))
    origin = settings.labels.origin or earlier.labels.origin
    if origin == "filename":  # with a pattern, the label is a part of each document's name
        return len(sources) > 8 and settings.labels.pattern is not None
    if origin is None and not clues.labels_optional:
        return len({source.folder for source in sources}) > 1 and len(sources) > 2
    return len(sources) > 1 and origin != "header"


def _listed_files(sources: list[Source], clues: Clues) -> list[PlacedFile]:
    """The files that `cats.txt` lists. Each of its lines is a file's path and then its categories."""
    by_path = {"/".join(source.inside): source for source in sources}
    files = []
    for number, line in numbered_lines(by_path[_LISTING], clues):
        path, *labels = line.split()
        if path not in by_path:
            raise Error(f"{by_path[_LISTING].at(number)}: there is no file {path}")
        files.append(PlacedFile(by_path[path], side_named(path.partition("/")[0]), tuple(labels)))
    listed = {by_path[_LISTING], *(file.source for file in files)}
    _pass_over(sources, lambda source: source not in listed, f"not in {_LISTING}")
    if {file.side for file in files} == {"train", "test"}:
        return files
    return [replace(file, side="") for file in files]
