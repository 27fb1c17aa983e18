"""Finding a pretrained model's files, and what can be known of it without loading PyTorch."""

import hashlib
import json
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import step

DIGEST = "sha256:"
"""How the revision of a folder starts. That of a model on the hub is its commit."""

_WANTED = ["*.json", "*.txt", "*.model", "model*.safetensors"]  # no pickled weights and no code
_UNBOUNDED = 10**6  # tokenizers write a huge number for "no limit"


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise Error(
            "the embedding stage needs PyTorch and transformers; in the seqsvm folder, run: "
            'pip install ".[embeddings]"'
        )


def locate(model: str, revision: str | None) -> tuple[Path, str]:
    """The folder that holds a model, downloaded if need be, and its exact revision."""
    require_extra()
    folder = Path(model).expanduser()
    if not (revision.startswith(DIGEST) if revision else folder.is_dir()):
        if not (folder.is_absolute() or model.startswith(".")):
            folder = _snapshot(model, revision)
        elif not folder.is_dir():
            raise Error(f"cannot find the embedding model's folder {model}")
        elif folder.name != revision:  # the hub's client names each snapshot after its commit
            raise Error(
                f"{model} cannot stand for revision {revision}: give the snapshot folder of that name"
            )
        _check_weights(model, folder)
        return folder, folder.name
    if not folder.is_dir():
        raise Error(f"the folder {model} is gone; put it back, or use --set features.NAME.model=FOLDER")
    _check_weights(model, folder)
    files = sorted(path for pattern in _WANTED for path in folder.glob(pattern))
    found = _digest(tuple((path, path.stat().st_size, path.stat().st_mtime_ns) for path in files))
    if revision and found != revision:
        raise Error(f"the files in {model} have changed since training; restore them, or train again")
    return folder, found


def vector_size(folder: Path) -> int:
    config = _json(folder / "config.json")
    for key in ("hidden_size", "d_model", "dim", "n_embd"):
        if isinstance(config.get(key), int):
            return int(config[key])
    raise Error(f"{folder / 'config.json'} gives no hidden size, so this is not a text or sequence encoder")


def windows(folder: Path) -> tuple[int, int]:
    """The tokens that the model is meant to read at once, and the most that it can."""
    config = _json(folder / "config.json")
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    most = _json(folder / "tokenizer_config.json").get("model_max_length") or _UNBOUNDED
    if most >= _UNBOUNDED:
        most = positions - 2 if positions else 512  # ESM and RoBERTa number their positions from 2
    most = int(min(most, positions or most))
    return min(_json(folder / "sentence_bert_config.json").get("max_seq_length") or most, most), most


def _snapshot(model: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):  # a copy that is already here needs no network
        folder = Path(
            snapshot_download(model, revision=revision, allow_patterns=_WANTED, local_files_only=True)
        )
        if (folder / "config.json").is_file() and all(path.is_file() for path in _weights(folder)):
            return folder
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    try:
        with step(f"Downloading {model}"):
            return Path(snapshot_download(model, revision=revision, allow_patterns=_WANTED))
    except Exception as error:  # the hub's errors share no base, and its HTTP library varies by version
        cause = str(error).strip().partition("\n")[0]
        raise Error(
            f"cannot get revision {revision or 'main'} of {model} from Hugging Face ({cause}); "
            "check the name and the network, or download it elsewhere and give its folder as `model`"
        ) from error


def _weights(folder: Path) -> list[Path]:
    shards = _json(folder / "model.safetensors.index.json").get("weight_map", {}).values()
    return [folder / name for name in set(shards) or ["model.safetensors"]]


def _check_weights(model: str, folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise Error(f"{model} has no config.json, so it is not a Hugging Face model")
    if not all(path.suffix == ".safetensors" and path.is_file() for path in _weights(folder)):
        raise Error(
            f"{model} has no complete weights in safetensors, the only format that seqsvm loads, since the "
            "others can run code; choose another model, or convert this one and give its folder"
        )


@lru_cache(maxsize=16)
def _digest(files: tuple[tuple[Path, int, int], ...]) -> str:
    """Sizes and times are in the argument so that a changed file is read again."""
    total = hashlib.sha256()
    for path, _, _ in files:
        with path.open("rb") as content:
            total.update(path.name.encode() + hashlib.file_digest(content, "sha256").digest())
    return DIGEST + total.hexdigest()


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, TypeError, ValueError) as error:
        raise Error(f"cannot read {path}: {error}") from error
