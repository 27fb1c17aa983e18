"""Vectors from a pretrained language model."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.progress import note, step, warn
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import require
from seqsvm.core.wording import count, first_few
from seqsvm.features.base import Features
from seqsvm.features.embedding import declared, hub
from seqsvm.features.embedding.cache import VectorCache
from seqsvm.features.embedding.encoder import Embedder
from seqsvm.features.embedding.pooling import finish
from seqsvm.features.embedding.state import DIGEST, SMALLEST_WINDOW, Pretrained, Usage
from seqsvm.features.embedding.tokenizer import WindowTokenizer
from seqsvm.letters.alphabets import batches
from seqsvm.letters.residues import Alphabet, residues

_CHARACTERS_AT_ONCE = 2**17  # tokenized together, and so sorted into batches together
_NOT_LETTERS = re.compile("[^A-Za-z]+")
# These were trained with `query: ` before each text, but only their model cards say so.
_E5_MODELS = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")

_loading = threading.Lock()


class Embedding(Features[Pretrained, list[str]]):
    """A pretrained Hugging Face model's vector for each document or sequence, pooled as the model declares.

    It needs the `embeddings` extra. Long items are split into windows, never cut, and vectors are cached.
    Where a model declares no pooling, it is the mean (1 / n) Σ hᵢ of the last layer's n token vectors.

    >>> stage = Embedding(model="intfloat/e5-small-v2", prefix="query: ")
    >>> stage.learns_from_items  # so the vectors are computed once, for all folds
    False
    >>> stage.fit_apply(["Wheat exports rose."])[1].shape  # doctest: +SKIP
    (1, 384)
    """

    type: ClassVar[str] = "embedding"
    phrase: ClassVar[str] = "embeddings from a pretrained model"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)
    paths: ClassVar[tuple[str, ...]] = ("model",)
    pinned_by: ClassVar[tuple[str, ...]] = ("model",)

    model: str = Field(min_length=1)
    """A name on the hub, such as `facebook/esm2_t6_8M_UR50D`, or a folder, with safetensors weights."""
    revision: str | None = None
    """A commit, tag or branch on the hub. By default the copy already downloaded, or else the newest."""
    window: int | None = Field(None, ge=SMALLEST_WINDOW)
    """The most tokens that the model reads at once. By default, as many as it was trained on."""
    alphabet: Alphabet = "text"
    """What the items are; a pipeline sets it from the data. Sequences are read in upper case, less
    gaps and stops."""
    prefix: str | None = None
    """Text to put before each item, such as `"query: "` for the e5 models. By default, the prompt that the
    model declares as its default, if any."""
    normalize: bool | None = None
    """Whether to scale each vector to length 1. By default, only if the model declares that step."""

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        if kind == "vectors":
            raise Error("embedding reads text or sequences, but the data holds vectors")
        hub.require_extra()
        return super().in_pipeline(kind, seed)

    def fingerprint(self) -> str:
        folder, revision = hub.locate(self.model, self.revision)
        hub.fetch_declarations(self.model, revision)
        return f"{revision} {hub.declarations_digest(folder)}"

    def pinned(self) -> Self:
        _, revision = hub.locate(self.model, self.revision)
        return self if revision.startswith(DIGEST) else self.replace(revision=revision)

    def fit(self, *inputs: list[str]) -> Pretrained:
        folder, revision = hub.locate(self.model, self.revision)
        if not hub.fetch_declarations(self.model, revision):
            warn(
                f"the cached copy of {self.model} may lack the files that declare its window, pooling and "
                "prompt, and Hugging Face cannot be asked; run once with a network, or give a complete "
                "folder as `model`"
            )
        most = declared.largest_window(folder)
        if self.window and self.window > most:
            raise Error(
                f"{self.model} reads at most {most:,} tokens at once; lower window from {self.window:,}"
            )
        name = str(folder.resolve()) if revision.startswith(DIGEST) else self.model
        window = self.window or declared.intended_window(folder)
        state = Pretrained(name, revision, window, declared.vector_size(folder), self._usage(folder))
        state.check_layers()
        return state

    def apply(self, state: Pretrained, *inputs: list[str]) -> Floats:
        (items,) = inputs
        reserve(4 * len(items) * state.pooled_size, f"the embeddings of {count(len(items), 'item')}")
        pooled = np.zeros((len(items), state.pooled_size), np.float32)
        rows: dict[str, list[int]] = {}
        for row, item in enumerate(items):
            if text := self._cleaned(item, state.usage):
                rows.setdefault(text, []).append(row)

        distinct = len(rows)
        with VectorCache(self._recipe(state)) as cache:
            for text, vector in cache.read(list(rows)):
                pooled[rows.pop(text)] = vector
            if 0 < len(rows) < distinct:
                note(f"{distinct - len(rows):,} of {count(distinct, 'embedding')} came from the cache")
            if rows:
                for text, vector in self._computed(state, list(rows)):
                    cache.add(text, vector)
                    pooled[rows[text]] = vector
        return finish(pooled, state.usage)

    def _usage(self, folder: Path) -> Usage:
        """What the model declares, but for what the settings say."""
        usage = declared.intended_usage(self.model, folder)
        if self.normalize is not None:
            usage = replace(usage, normalize=self.normalize)
        if self.prefix is not None:
            return replace(usage, prefix=self.prefix)
        if usage.prefix:
            return usage
        if _E5_MODELS.fullmatch(Path(self.model).name):
            warn(
                f'{self.model} was trained with a prefix; set prefix: "query: ", or prefix: "" to go without'
            )
        elif prompts := declared.named_prompts(folder):
            offered = first_few([f"{prompt!r} for {task}" for task, prompt in prompts.items()])
            note(f"{self.model} has no default prompt, but offers these for `prefix`: {offered}")
        return usage

    def _cleaned(self, item: str, usage: Usage) -> str:
        if self.alphabet == "text":
            return unicodedata.normalize("NFC", item.strip().encode(errors="replace").decode())
        letters = _NOT_LETTERS.sub("", item)  # no model has a token for an inner stop
        return residues(letters, self.alphabet) if usage.respell_residues else letters.upper()

    def _recipe(self, state: Pretrained) -> str:
        """All that a pooled vector depends on but the item. The steps after pooling are not cached."""
        usage = replace(state.usage, layers=(), normalize=False)
        return repr([self.version, state.revision, state.window, state.size, self.alphabet, *usage.values()])

    def _computed(self, state: Pretrained, texts: list[str]) -> Iterator[tuple[str, Floats]]:
        folder = self._folder(state)
        require(
            state.size == declared.vector_size(folder) and state.window <= declared.largest_window(folder),
            f"the saved embedding's sizes are not those of {state.model}",
        )
        with _loading:  # so that it is loaded once, however many stages and threads ask
            embedder = _load(state.model, folder, state.revision)
        texts = sorted(texts, key=len, reverse=True)
        with step(f"Embedding {count(len(texts), 'item')}", sum(map(len, texts))) as advance:
            for batch in batches(texts, _CHARACTERS_AT_ONCE):
                for text, vector in embedder.embed(texts[batch], state, self.alphabet):
                    advance(len(text))
                    yield text, vector

    def _folder(self, state: Pretrained) -> Path:
        """Where the network of a fitted stage is now.

        A user whose folder has moved sets `model` to the new place. But a relative `model` may simply be
        the one from training, so the folder found then is preferred for as long as it is there.
        """
        given = Path(self.model).expanduser()
        moved = given.is_absolute() or (given.is_dir() and not Path(state.model).is_dir())
        as_saved = state.revision.startswith(DIGEST) and not moved
        folder, _ = hub.locate(state.model if as_saved else self.model, state.revision)
        return folder


@lru_cache(maxsize=4)
def _load(name: str, folder: Path, revision: str) -> Embedder:
    """The revision is an argument so that a folder whose files changed is loaded again."""
    with step(f"Loading {name}"):
        from seqsvm.features.embedding.torch_encoder import TorchEncoder  # PyTorch is an extra, and slow

        return Embedder(WindowTokenizer(name, folder), TorchEncoder(name, folder))
