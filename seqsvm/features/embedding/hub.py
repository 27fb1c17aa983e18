"""Finding a pretrained model's files, in a folder or on the Hugging Face hub."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from seqsvm.core.errors import Error
from seqsvm.core.progress import on_command_line, step
from seqsvm.features.embedding.declared import weight_files
from seqsvm.features.embedding.state import DIGEST

_NETWORK_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]  # no pickled weights and no code
_DENSE_FILES = "*_Dense/model.safetensors"
_ALL_FILES = [*_NETWORK_FILES, _DENSE_FILES]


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
    is_own_folder = revision.startswith(DIGEST) if revision else folder.is_dir()
    if is_own_folder:
        return folder, _folder_revision(model, folder, revision)
    if not _is_path(model):
        folder = _snapshot(model, revision)
    elif not folder.is_dir():
        raise Error(f"cannot find the embedding model's folder {model}")
    elif folder.name != revision:  # the hub's client names each snapshot after its commit
        raise Error(f"{model} cannot stand for revision {revision}: give the snapshot folder of that name")
    _check_weights(model, folder)
    return folder, folder.name


def fetch_declarations(model: str, revision: str) -> bool:
    """Complete the copy that `locate` found. False if the hub cannot be asked whether it is complete.

    transformers downloads only the files that it reads. A copy that it made runs, but lacks those in which
    the authors declare the window, the pooling and the prompt.
    """
    if revision.startswith(DIGEST) or _is_path(model):
        return True
    return _is_complete(model, revision) or _download_the_rest(model, revision)


def declarations_digest(folder: Path) -> str:
    """A digest of the files that say how to use a model. A folder's revision omits its subfolders."""
    return _digest(folder, ["modules.json", "*sentence*.json", "*/config.json", _DENSE_FILES])


def _is_path(model: str) -> bool:
    return Path(model).expanduser().is_absolute() or model.startswith(".")


def _folder_revision(model: str, folder: Path, expected: str | None) -> str:
    if not folder.is_dir():
        elsewhere = ", or use --set features.NAME.model=FOLDER" if on_command_line() else ""
        raise Error(f"the folder {model} is gone; put it back{elsewhere}")
    _check_weights(model, folder)
    found = _digest(folder, _NETWORK_FILES)
    if expected and found != expected:
        raise Error(f"the files in {model} have changed since training; restore them, or train again")
    return found


def _snapshot(model: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):  # a copy that is already here needs no network
        found = snapshot_download(
            model, revision=revision, allow_patterns=_NETWORK_FILES, local_files_only=True
        )
        folder = Path(found)
        if (folder / "config.json").is_file() and all(path.is_file() for path in weight_files(folder)):
            return folder
    return _download(model, revision)


def _is_complete(model: str, commit: str) -> bool:
    """Whether the hub's client has kept the list of the commit's files, and has all that we read."""
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    try:
        get_cached_repo_tree(model, revision=commit)
        snapshot_download(model, revision=commit, allow_patterns=_ALL_FILES, local_files_only=True)
    except (CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
        return False
    return True


@lru_cache(maxsize=16)
def _download_the_rest(model: str, commit: str) -> bool:
    """Whether the copy is now complete. It is cached, so that with no network only the first fold waits."""
    _download(model, commit)
    return _is_complete(model, commit)


def _download(model: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError
    from huggingface_hub.utils import disable_progress_bars

    try:
        with step(f"Downloading {model}"), disable_progress_bars():
            return Path(snapshot_download(model, revision=revision, allow_patterns=_ALL_FILES))
    except Exception as error:  # the hub's errors share no base, and its HTTP library varies by version
        cause = " ".join(str(error).split())[:500]
        if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
            raise Error(
                f"{model} is gated: ask for access on its Hugging Face page, and then run `hf auth login` "
                f"or set HF_TOKEN ({cause})"
            ) from error
        raise Error(
            f"cannot get revision {revision or 'main'} of {model} from Hugging Face ({cause}); "
            "check the name and the network, or download it elsewhere and give its folder as `model`"
        ) from error


def _check_weights(model: str, folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise Error(f"{model} has no config.json, so it is not a Hugging Face model")
    if not all(path.suffix == ".safetensors" and path.is_file() for path in weight_files(folder)):
        raise Error(
            f"{model} has no complete weights in safetensors, the only format that seqsvm loads, since the "
            "others can run code; choose another model, or convert this one and give its folder"
        )


def _digest(folder: Path, patterns: list[str]) -> str:
    total = hashlib.sha256()
    for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        status = path.stat()
        total.update(path.name.encode() + _file_digest(path, status.st_size, status.st_mtime_ns))
    return DIGEST + total.hexdigest()


@lru_cache(maxsize=256)
def _file_digest(path: Path, size: int, modified: int) -> bytes:
    """The size and time are arguments so that a changed file is read again."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()
