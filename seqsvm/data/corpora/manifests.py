"""Corpora known by name: their manifests, and where their files are."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import bundled, cache_folder
from seqsvm.core.settings import Settings
from seqsvm.core.threads import in_threads
from seqsvm.core.wording import first_few
from seqsvm.data.corpora.downloads import CorpusOrigin, fetch
from seqsvm.data.files.find import reading_errors
from seqsvm.data.settings import ANNOTATION_KEYS, DataSettings, rebased


class Published(Settings):
    """Break-even points from the literature, in percent as they were printed."""

    source: str
    columns: dict[str, str]
    rows: dict[str, tuple[float, ...]]
    micro: tuple[float, ...]

    def as_fractions(self) -> dict[str, object]:
        def fractions(row: tuple[float, ...]) -> list[float]:
            return [round(figure / 100, 6) for figure in row]

        rows = {category: fractions(row) for category, row in self.rows.items()}
        return {"source": self.source, "columns": self.columns, "rows": rows, "micro": fractions(self.micro)}


class Manifest(Settings):
    name: str
    description: str
    credit: str
    folder: str
    """The name of the folder that holds its files. Cuts of one corpus share it."""
    files: dict[str, str]
    """The SHA-256 of each."""
    origin: CorpusOrigin = Field(default_factory=CorpusOrigin)
    data: dict[str, object]
    """A `data` section, with paths from its folder. Without `train`, all the files are read."""
    tasks: str | None = None
    """The file with a table of per-category tasks."""
    shared_categories: bool = False
    """Keep only the categories that occur in both the training and the test set."""
    labelled_only: bool = False
    """Keep only the items that have one of those."""
    without: tuple[str, ...] = ()
    """Ids of items that the published cut lacks."""
    published: Published | None = None

    def locate(self) -> Path:
        """The folder with its files, verified: in `SEQSVM_DATA`, the package or the cache, or downloaded."""
        roots = [Path(root).expanduser() for root in [os.environ.get("SEQSVM_DATA")] if root]
        places = [root / name for root in roots for name in dict.fromkeys([self.name, self.folder])]
        for folder in [*places, bundled("corpora") / self.folder]:
            if all((folder / name).is_file() for name in self.files):
                if altered := self._missing_or_altered(folder):
                    raise Error(
                        f"{folder} is not the published {self.name}: the SHA-256 of {first_few(altered)} "
                        "differs. Fetch it again, or read it as your own data with data.train"
                    )
                return folder
        cached = cache_folder() / "corpora" / self.folder
        if self._missing_or_altered(cached):
            fetch(self.name, self.origin, self.files, cached, [*places[-1:], cached])
        return cached

    def _missing_or_altered(self, folder: Path) -> list[str]:
        def is_sound(name: str) -> bool:
            path = folder / name
            return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.files[name]

        with reading_errors(str(folder)):
            sound = in_threads(is_sound, self.files)
        return [name for name, verdict in zip(self.files, sound, strict=True) if not verdict]

    def settings(self, given: DataSettings, folder: Path) -> DataSettings:
        """Its `data` section under the user's other keys."""
        own = rebased({"train": list(self.files)} | self.data, folder)
        changes = {
            key: value for key, value in given.written().items() if key not in ("corpus", "train", "test")
        }
        return DataSettings(**_merged(own, changes))


def _merged(base: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    """One raw `data` mapping over another. A new `from` drops the old one's `pattern` and `path`."""
    result = {**base, **changes}
    for key in ("columns", *ANNOTATION_KEYS, "vectors"):
        old, new = base.get(key), changes.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            moved = new.get("from", old.get("from")) != old.get("from")
            kept = {name: value for name, value in old.items() if not (moved and name in ("pattern", "path"))}
            result[key] = {**kept, **new}
    return result


def _manifest_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("corpora").glob("*.yaml"))}


def _raw(name: str) -> dict[str, Any]:
    """A manifest's keys. One that says `cut_of` takes its files and their origin from another."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    raw: dict[str, Any] = yaml.load(_manifest_paths()[name].read_text(encoding="utf-8"), loader)
    whole = _raw(raw.pop("cut_of")) if "cut_of" in raw else {"folder": name}
    return {key: whole[key] for key in ("folder", "files", "origin", "credit") if key in whole} | raw


def find_manifest(name: str) -> Manifest:
    if name not in (names := _manifest_paths()):
        hint = did_you_mean(name, names) or f"; there are {', '.join(names)}. For your own files, use `train`"
        raise Error(f"data.corpus: there is no corpus named {name}{hint}")
    return Manifest(name=name, **_raw(name))


def list_corpora() -> dict[str, str]:
    """Each corpus's description, by name."""
    return {name: _raw(name)["description"] for name in _manifest_paths()}
