"""Loading a model's parts with transformers: quietly, safely, and with errors that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from seqsvm.core.errors import Error

SAFELY = {"trust_remote_code": False, "local_files_only": True}
"""Options for every `from_pretrained`."""


@contextmanager
def loading(name: str) -> Iterator[ModuleType]:
    """The transformers package, silenced within the block.

    Loading an encoder without its prediction head would print a table of the weights left over.
    """
    import transformers

    logging = transformers.utils.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if had_bars:
        logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # transformers raises every kind for files that it cannot use
        cause = " ".join(str(error).split())[:300]
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which seqsvm never runs"
        elif "ignore_mismatched_sizes" in str(error):
            cause = "its weights do not have the shapes that its config.json gives"
        raise Error(f"cannot load the embedding model {name}: {cause}") from error
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
