"""`seqsvm cache`: what the cache holds."""

from seqsvm.storage.cache import RESULT_FOLDERS, clear_cache, folder_size


def cache_sizes(clear: bool = False) -> dict[str, int]:
    """The bytes in each of the cache's folders, after deleting the stored results if asked. Corpora stay."""
    if clear:
        clear_cache()
    return {name: folder_size(name) for name in (*RESULT_FOLDERS, "corpora")}
