"""Embedding items with any encoder: cut them into windows, run those in batches, and pool."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.features.embedding.pooling import Pool
from seqsvm.features.embedding.state import Pretrained
from seqsvm.features.embedding.tokenizer import Window, WindowTokenizer


class Encoder(Protocol):
    """A network from token ids to token vectors. This is all that a back end such as PyTorch provides."""

    def tokens_per_batch(self) -> int:
        """How many tokens, with padding, it runs best on."""

    def states(self, ids: Indices, mask: Mask) -> Floats:
        """The last layer's (windows, tokens, size) output, for (windows, tokens) ids padded at the end.

        `mask` is false at the padding. Raises `MemoryError` if the batch does not fit on the device.
        """


@dataclass(frozen=True)
class Embedder:
    """A loaded model."""

    tokenizer: WindowTokenizer
    encoder: Encoder

    def embed(self, texts: list[str], state: Pretrained, alphabet: str) -> Iterator[tuple[str, Floats]]:
        """Each text's pooled vector, as soon as its last window has run. One with no tokens is left out."""
        windows = self.tokenizer.windows(texts, state.window, state.usage, alphabet)
        windows.sort(key=lambda window: -len(window.ids))  # so that a batch needs little padding
        waiting = Counter(window.item for window in windows)
        pools: dict[int, Pool] = {}
        for window, states in self._run(windows):
            if window.item not in pools:
                pools[window.item] = Pool(state.usage.pooling, state.size)
            pools[window.item].add(states[window.pooled], window.pooled.start)
            waiting[window.item] -= 1
            if not waiting[window.item]:
                yield texts[window.item], pools.pop(window.item).vector()

    def _run(self, windows: list[Window]) -> Iterator[tuple[Window, Floats]]:
        """Each window with its token vectors. The longest must come first."""
        budget, done = self.encoder.tokens_per_batch(), 0
        while done < len(windows):
            longest = len(windows[done].ids)
            batch = windows[done : done + max(budget // longest, 1)]
            try:
                states = self.encoder.states(*self._padded(batch, longest))
            except MemoryError as error:
                if len(batch) == 1:
                    problem = f"{self.tokenizer.name} runs out of memory on {longest:,} tokens"
                    raise Error(f"{problem} ({error}); lower window") from error
                budget = len(batch) // 2 * longest
            else:
                yield from zip(batch, states, strict=True)
                done += len(batch)

    def _padded(self, batch: list[Window], length: int) -> tuple[Indices, Mask]:
        mask = np.arange(length) < np.array([[len(window.ids)] for window in batch])
        ids = np.full(mask.shape, self.tokenizer.padding, np.int64)
        ids[mask] = np.concatenate([window.ids for window in batch])
        return ids, mask
