"""The `Encoder` that runs on PyTorch. Importing this module imports PyTorch."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.core.threads import checkpoint, thread_count
from seqsvm.core.wording import first_few
from seqsvm.features.embedding.loading import SAFELY, loading

_TOKENS_PER_THREAD = 1024  # a batch's activations then stay in the processor's cache
_TOKENS_ON_GPU = 2**15
_UNUSED_WEIGHTS = ("pooler", "contact_head", "decoder")
# Only CUDA has an exception class for this. Apple's GPU and the CPU raise a plain RuntimeError.
_OUT_OF_MEMORY = ("out of memory", "Invalid buffer size", "can't allocate memory", "not enough memory")

_turn = threading.Lock()  # networks keep state between calls, and each call uses all our threads


class TorchEncoder:
    """A transformers model in 32-bit floats, on a GPU if PyTorch has one."""

    def __init__(self, name: str, folder: Path) -> None:
        self._device = _best_device()
        with _our_threads():
            network = _load(name, folder)
            try:
                with _memory_errors():
                    self._network = network.to(self._device, torch.float32).eval()
            except MemoryError as error:
                raise Error(f"{name} does not fit in memory ({error}); choose a smaller model") from error
        for path, layer in list(self._network.named_modules()):
            if isinstance(layer, torch.nn.Linear):
                layer.register_forward_pre_hook(lambda *_: checkpoint())  # to hear Ctrl-C within a batch
            elif type(layer).__name__ == "EsmIntermediate":
                # ESM spells GELU out, in five passes over memory. PyTorch's own takes one.
                self._network.set_submodule(path, torch.nn.Sequential(layer.dense, torch.nn.GELU()))

    def tokens_per_batch(self) -> int:
        return _TOKENS_PER_THREAD * thread_count() if self._device == "cpu" else _TOKENS_ON_GPU

    def states(self, ids: Indices, mask: Mask) -> Floats:
        with _our_threads(), _memory_errors(), torch.inference_mode():
            output = self._network(
                input_ids=torch.from_numpy(ids).to(self._device),
                attention_mask=torch.from_numpy(mask).to(self._device, torch.int64),
            )
            states: Floats = output.last_hidden_state.cpu().numpy()
        return states


def _load(name: str, folder: Path) -> torch.nn.Module:
    """The model, or its encoder if it also has a decoder."""
    with loading(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(folder, **SAFELY)
        # For the T5 family AutoModel adds a decoder, even to weights that were saved without one.
        has_encoder_class = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        loader = transformers.AutoModelForTextEncoding if has_encoder_class else transformers.AutoModel
        model, report = loader.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **SAFELY
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(_UNUSED_WEIGHTS)):
        raise Error(f"the weights of {name} are incomplete: they lack {first_few(missing, 3)}")
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def _our_threads() -> Iterator[None]:
    """Take our turn with PyTorch on `thread_count()` threads, and then give it back its own number."""
    with _turn:
        before = torch.get_num_threads()
        torch.set_num_threads(thread_count())
        try:
            yield
        finally:
            torch.set_num_threads(before)


@contextmanager
def _memory_errors() -> Iterator[None]:
    """Raise `MemoryError` when any device runs out."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY):
            raise MemoryError(str(error).partition(". ")[0]) from error
        raise
