"""What a model's files declare, read without loading PyTorch.

`config.json` and `tokenizer_config.json` are those of transformers. The others are those of
sentence-transformers, where `modules.json` lists the steps from text to vector.
"""

from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.features.embedding.state import DenseLayer, PoolingMode, Usage

Contents = TypeVar("Contents")

_UNBOUNDED = 10**6  # tokenizers write a huge number for "no limit"
_USUAL_WINDOW = 512


class _ConfigFile(BaseModel):
    """The keys that we read from a file. It may have others."""

    model_config = ConfigDict(defer_build=True)


class _NetworkFile(_ConfigFile):
    size: int | None = Field(None, validation_alias=AliasChoices("hidden_size", "d_model", "dim", "n_embd"))
    max_position_embeddings: int | None = None
    n_positions: int | None = None


class _TokenizerFile(_ConfigFile):
    model_max_length: float | None = None


class _ShardsFile(_ConfigFile):
    weight_map: dict[str, str] = {}


class _SentenceFile(_ConfigFile):
    max_seq_length: int | None = None
    do_lower_case: bool = False


class _PromptsFile(_ConfigFile):
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None


class _Module(_ConfigFile):
    type: str
    path: str = ""

    @property
    def kind(self) -> str:
        """The name of the class, whose package varies by version."""
        return self.type.rpartition(".")[2]


class _PoolingFile(_ConfigFile):
    """Newer files name their modes. Older ones have a flag for each."""

    pooling_mode: PoolingMode | tuple[PoolingMode, ...] = ()
    pooling_mode_cls_token: bool = False
    pooling_mode_max_tokens: bool = False
    pooling_mode_mean_tokens: bool = False
    pooling_mode_mean_sqrt_len_tokens: bool = False
    pooling_mode_weightedmean_tokens: bool = False
    pooling_mode_lasttoken: bool = False
    include_prompt: bool = True

    @property
    def modes(self) -> tuple[PoolingMode, ...]:
        if isinstance(self.pooling_mode, str):
            return (self.pooling_mode,)
        flags: dict[PoolingMode, bool] = {
            "cls": self.pooling_mode_cls_token,
            "max": self.pooling_mode_max_tokens,
            "mean": self.pooling_mode_mean_tokens,
            "mean_sqrt_len_tokens": self.pooling_mode_mean_sqrt_len_tokens,
            "weightedmean": self.pooling_mode_weightedmean_tokens,
            "lasttoken": self.pooling_mode_lasttoken,
        }
        return self.pooling_mode or tuple(mode for mode, is_set in flags.items() if is_set) or ("mean",)


class _DenseFile(_ConfigFile):
    activation_function: str = "Tanh"
    use_residual: bool = False


def weight_files(folder: Path) -> list[Path]:
    shards = _read(folder / "model.safetensors.index.json", _ShardsFile).weight_map.values()
    return [folder / name for name in set(shards) or ["model.safetensors"]]


def vector_size(folder: Path) -> int:
    size = _read(folder / "config.json", _NetworkFile).size
    if not size:
        raise Error(
            f"{folder / 'config.json'} gives no hidden size, so this is not a text or sequence encoder"
        )
    return size


def largest_window(folder: Path) -> int:
    """The most tokens that the model can read at once."""
    network = _read(folder / "config.json", _NetworkFile)
    positions = network.max_position_embeddings or network.n_positions
    limit = _read(folder / "tokenizer_config.json", _TokenizerFile).model_max_length
    if limit and limit < _UNBOUNDED:
        return int(min(limit, positions or limit))
    return positions - 2 if positions else _USUAL_WINDOW  # ESM and RoBERTa number their positions from 2


def intended_window(folder: Path) -> int:
    """The tokens that the model is meant to read at once."""
    largest = largest_window(folder)
    return min(_read(folder / "sentence_bert_config.json", _SentenceFile).max_seq_length or largest, largest)


def named_prompts(folder: Path) -> dict[str, str]:
    """The prompts that the model offers, by the task that each is for."""
    prompts = _read(folder / "config_sentence_transformers.json", _PromptsFile).prompts
    return {name: prompt for name, prompt in prompts.items() if prompt}


def intended_usage(model: str, folder: Path) -> Usage:
    """How the authors mean the model to be used. A step that we cannot take gets a warning."""
    listing = folder / "modules.json"
    modules = _read(listing, list[_Module]) if listing.is_file() else []
    pooling: _PoolingFile | None = None
    layers: list[DenseLayer] = []
    normalize = False
    for module in modules:
        config = folder / module.path / "config.json"
        if module.kind == "Pooling" and config.is_file():
            pooling = _read(config, _PoolingFile)
        elif module.kind == "Dense" and not normalize and (layer := _dense_layer(config)):
            layers.append(layer)
        elif module.kind == "Normalize":
            normalize = True
        elif module.kind != "Transformer":
            warn(
                f"{model} declares a {module.kind} step whose files are missing or of a kind that seqsvm "
                "does not read; its vectors are made without that step or any later one"
            )
            break
    prompts = _read(folder / "config_sentence_transformers.json", _PromptsFile)
    return Usage(
        prefix=prompts.prompts.get(prompts.default_prompt_name or "") or "",
        lowercase=_read(folder / "sentence_bert_config.json", _SentenceFile).do_lower_case,
        respell_residues=True,
        pooling=pooling.modes if pooling else (),
        pools_prefix=pooling.include_prompt if pooling else True,
        layers=tuple(layers),
        normalize=normalize,
    )


def _dense_layer(config: Path) -> DenseLayer | None:
    """None for a layer that we cannot apply."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    declared = _read(config, _DenseFile)
    activation = declared.activation_function.rpartition(".")[2]
    if declared.use_residual or activation not in ("Tanh", "Identity"):
        return None
    try:
        tensors = load_file(config.with_name("model.safetensors"))
        weights = tensors["linear.weight"].astype(np.float32)
    except (OSError, KeyError, TypeError, SafetensorError):  # NumPy has no bfloat16, hence TypeError
        return None
    bias = tensors.get("linear.bias", np.zeros(len(weights))).astype(np.float32)
    return DenseLayer(weights, bias, tanh=activation == "Tanh")


def _read(path: Path, form: type[Contents]) -> Contents:
    """A JSON file in this form. One that is absent declares nothing."""
    try:
        return TypeAdapter(form).validate_json(path.read_bytes() if path.is_file() else "{}")
    except OSError as error:
        raise Error(f"cannot read {path}: {error}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        key = "".join(f"{name}: " for name in problem["loc"][:1])
        raise Error(f"cannot read {path}: {key}{problem['msg']}") from error
