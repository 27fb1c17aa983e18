"""Running a pretrained encoder. Importing this module imports PyTorch."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.progress import step, warn
from seqsvm.core.threads import checkpoint, thread_count
from seqsvm.core.wording import first_few

_TOKENS_PER_THREAD = 1024  # a batch's activations then stay in the processor's cache
_TOKENS_ON_GPU = 2**15
_PROBE = "ACGT"

_turn = threading.Lock()  # networks and tokenizers keep state between calls, and each call uses every core


class Network:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        try:
            with _quiet():
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
                model, report = transformers.AutoModel.from_pretrained(
                    folder, use_safetensors=True, output_loading_info=True, **safely
                )
        except Exception as error:  # transformers raises every kind for files that it cannot use
            cause = " ".join(str(error).split())[:300]
            if "trust_remote_code" in str(error):
                cause = "it needs code of its own, which seqsvm never runs"
            elif "ignore_mismatched_sizes" in str(error):
                cause = "its weights do not have the shapes that its config.json gives"
            raise Error(f"cannot load the embedding model {name}: {cause}") from error
        unused = ("pooler", "contact_head", "decoder")
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
            raise Error(f"the weights of {name} are incomplete: they lack {first_few(missing, 3)}")
        self._device = (
            "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        )
        encoder = model.get_encoder() if model.config.is_encoder_decoder else model
        self._encoder = encoder.to(self._device, torch.float32).eval()
        for layer in self._encoder.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.register_forward_pre_hook(lambda *_: checkpoint())
            elif type(layer).__name__ == "EsmIntermediate":  # it spells GELU out, in five passes over memory
                layer.forward = torch.nn.Sequential(layer.dense, torch.nn.GELU()).forward

        (bare,), framed = self._tokenize([_PROBE]), self._tokenizer(_PROBE)["input_ids"]
        if not bare or len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise Error(f"{name} has no tokenizer files")
        start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
        self._opening, self._closing = framed[:start], framed[start + len(bare) :]
        self._spaces_residues = self._tokenizer.unk_token_id in bare  # as ProtBert wants them

    def embed(self, texts: list[str], window: int, *, residues: bool) -> Iterator[dict[str, Floats]]:
        """The mean of each text's token vectors, given a few at a time as they are finished."""
        pieces = self._pieces(texts, window, residues)
        waiting = Counter(text for text, _ in pieces)
        sums: dict[str, Any] = {}
        sizes: Counter[str] = Counter()
        for batch in self._batches(pieces):
            finished = {}
            for (text, tokens), states in zip(
                batch, self._states([tokens for _, tokens in batch]), strict=True
            ):
                # Sentence encoders are trained to pool the start and end markers too; protein models are not.
                framed = len(self._opening) + len(tokens) + len(self._closing)
                pooled = (
                    states[len(self._opening) : framed - len(self._closing)] if residues else states[:framed]
                )
                sums[text] = sums.get(text, 0) + pooled.sum(axis=0, dtype=np.float64)
                sizes[text] += len(pooled)
                waiting[text] -= 1
                if not waiting[text]:
                    finished[text] = (sums.pop(text) / sizes[text]).astype(np.float32)
            yield finished

    def _pieces(self, texts: list[str], window: int, residues: bool) -> list[tuple[str, list[int]]]:
        """Each text's tokens in as few equal windows as hold them all, longest first."""
        spaced = residues and self._spaces_residues
        tokenized = self._tokenize([" ".join(text) for text in texts] if spaced else texts)
        unknown = sum(tokens.count(self._tokenizer.unk_token_id) for tokens in tokenized)
        if unknown > 10 + 0.1 * sum(map(len, tokenized)):
            warn(
                f"{self.name} does not know over a tenth of the tokens; is it a model for this kind of data?"
            )
        room = window - len(self._opening) - len(self._closing)
        pieces = []
        for text, tokens in zip(texts, tokenized, strict=True):
            parts = -(-len(tokens) // room)
            cuts = [len(tokens) * part // max(parts, 1) for part in range(parts + 1)]
            pieces += [(text, tokens[start:end]) for start, end in pairwise(cuts)]
        return sorted(pieces, key=lambda piece: -len(piece[1]))

    def _batches(self, pieces: list[tuple[str, list[int]]]) -> Iterator[list[tuple[str, list[int]]]]:
        budget = _TOKENS_PER_THREAD * thread_count() if self._device == "cpu" else _TOKENS_ON_GPU
        start = 0
        while start < len(pieces):
            size = max(budget // (len(pieces[start][1]) + 2), 1)
            yield pieces[start : start + size]
            start += size

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        with _turn:
            encoded = self._tokenizer(texts, add_special_tokens=False, truncation=False, verbose=False)
        return list(encoded["input_ids"])

    def _states(self, windows: list[list[int]]) -> Floats:
        """(windows, tokens, size): the last layer's output, with padding at the end."""
        framed = [self._opening + tokens + self._closing for tokens in windows]
        mask = np.arange(len(framed[0])) < np.array([[len(tokens)] for tokens in framed])
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = np.concatenate(framed)
        with _turn, torch.inference_mode():
            before = torch.get_num_threads()
            torch.set_num_threads(thread_count())
            try:
                output = self._encoder(
                    input_ids=torch.from_numpy(ids).to(self._device),
                    attention_mask=torch.from_numpy(mask).to(self._device, torch.int64),
                )
            except torch.OutOfMemoryError as error:
                if len(windows) == 1:
                    raise Error(f"{self.name} does not fit in the GPU's memory; lower window") from error
            else:
                states: Floats = output.last_hidden_state.cpu().numpy()
                return states
            finally:
                torch.set_num_threads(before)
        half = len(windows) // 2
        first, second = self._states(windows[:half]), self._states(windows[half:])
        return np.concatenate(
            [first, np.pad(second, [(0, 0), (0, first.shape[1] - second.shape[1]), (0, 0)])]
        )


_loading = threading.Lock()


def network(name: str, folder: Path, revision: str) -> Network:
    """The model, loaded once however many stages and threads ask for it."""
    with _loading:
        return _loaded(name, folder, revision)


@lru_cache(maxsize=4)
def _loaded(name: str, folder: Path, revision: str) -> Network:
    with step(f"Loading {name}"):
        return Network(name, folder)


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading an encoder without its prediction head prints a table of the weights left over."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
