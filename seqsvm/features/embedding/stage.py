"""Vectors from a pretrained language model."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.progress import note, step
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import State, require
from seqsvm.core.wording import count
from seqsvm.features.base import Features
from seqsvm.features.embedding.cache import VectorCache
from seqsvm.features.embedding.hub import DIGEST, locate, require_extra, vector_size, windows

_SMALLEST_WINDOW = 8
_CHARACTERS_AT_ONCE = 2**17  # tokenized together, and so sorted into batches together


class Pretrained(State, tag="pretrained"):
    """Which network to use. Its weights stay outside the model file."""

    model: str
    revision: str
    """A commit on the hub, or the digest of a folder's files."""
    window: int
    size: int

    def check(self) -> None:
        require(re.fullmatch(f"({DIGEST})?[0-9a-f]{{40,64}}", self.revision), "the revision is not a hash")
        require(self.window >= _SMALLEST_WINDOW and self.size > 0, "the embedding's sizes are damaged")


class Embedding(Features):
    """The mean of a pretrained Hugging Face model's token vectors, for each document or sequence.

    It needs the `embeddings` extra. Long items are split into windows, never cut, and vectors are cached.
    """

    type: ClassVar[str] = "embedding"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)
    paths: ClassVar[tuple[str, ...]] = ("model",)
    pinned_by: ClassVar[tuple[str, ...]] = ("model",)

    model: str = Field(min_length=1)
    """A name on the hub, such as `facebook/esm2_t6_8M_UR50D`, or a folder, with safetensors weights."""
    revision: str | None = None
    """A commit, tag or branch on the hub. By default the copy already downloaded, or else the newest."""
    window: int | None = Field(None, ge=_SMALLEST_WINDOW)
    """The most tokens that the model reads at once. By default, as many as it was trained on."""
    alphabet: Literal["text", "protein", "dna"] = "text"
    """What the items are; a pipeline sets it from the data. Sequences are read in upper case, less
    gaps and stops."""

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        if kind == "vectors":
            raise Error("embedding reads text or sequences, but the data holds vectors")
        require_extra()
        return super().in_pipeline(kind, seed)

    def fingerprint(self) -> str:
        return locate(self.model, self.revision)[1]

    def pinned(self) -> Self:
        revision = self.fingerprint()
        return self if revision.startswith(DIGEST) else self.replace(revision=revision)

    def fit(self, *inputs: Any) -> Pretrained:
        folder, revision = locate(self.model, self.revision)
        usual, most = windows(folder)
        if self.window and self.window > most:
            raise Error(
                f"{self.model} reads at most {most:,} tokens at once; lower window from {self.window:,}"
            )
        name = str(folder.resolve()) if revision.startswith(DIGEST) else self.model
        return Pretrained(name, revision, self.window or usual, vector_size(folder))

    def apply(self, state: Pretrained, *inputs: Any) -> Floats:
        (items,) = inputs
        reserve(4 * len(items) * state.size, f"the embeddings of {count(len(items), 'item')}")
        out = np.zeros((len(items), state.size), np.float32)
        rows: dict[str, list[int]] = {}
        for row, item in enumerate(items):
            if text := self._cleaned(item):
                rows.setdefault(text, []).append(row)

        cache = VectorCache(f"{self.version} {state.revision} {state.window} {state.size} {self.alphabet}")
        distinct = len(rows)
        for text, vector in cache.read(list(rows)):
            out[rows.pop(text)] = vector
        if 0 < len(rows) < distinct:
            note(f"{distinct - len(rows):,} of {count(distinct, 'embedding')} came from the cache")
        if rows:
            for vectors in self._computed(state, list(rows)):
                cache.write(vectors)
                for text, vector in vectors.items():
                    out[rows[text]] = vector
        return out

    def column_names(self, state: Pretrained, input_names: list[str] | None) -> None:
        return None

    def _cleaned(self, item: str) -> str:
        if self.alphabet != "text":
            return re.sub("[^A-Za-z]+", "", item).upper()
        return unicodedata.normalize("NFC", item.strip().encode(errors="replace").decode())

    def _computed(self, state: Pretrained, texts: list[str]) -> Iterator[dict[str, Floats]]:
        # `model` may have been set to where the folder now lies. A relative path means the one found in
        # training, for as long as that is there.
        given = Path(self.model).expanduser()
        moved = given.is_absolute() or (given.is_dir() and not Path(state.model).is_dir())
        as_saved = state.revision.startswith(DIGEST) and not moved
        folder, _ = locate(state.model if as_saved else self.model, state.revision)
        require(
            state.size == vector_size(folder) and state.window <= windows(folder)[1],
            f"the saved embedding's sizes are not those of {state.model}",
        )
        from seqsvm.features.embedding.torch_encoder import network

        loaded = network(state.model, folder, state.revision)
        texts = sorted(texts, key=len, reverse=True)
        groups = np.cumsum([len(text) for text in texts]) // _CHARACTERS_AT_ONCE
        with step(f"Embedding {count(len(texts), 'item')}", sum(map(len, texts))) as advance:
            for group in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(groups)) + 1):
                some = texts[group[0] : group[-1] + 1]
                for vectors in loaded.embed(some, state.window, residues=self.alphabet != "text"):
                    advance(sum(map(len, vectors)))
                    yield vectors
