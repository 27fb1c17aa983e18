"""NLTK's stemmers, without the wait for the rest of NLTK."""

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Literal

Stemmer = Literal[
    "porter", "lancaster", "arabic", "danish", "dutch", "english", "finnish", "french", "german",
    "hungarian", "italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish",
]  # fmt: skip

_LONGEST_WORD = 100  # anything longer is no word, and some stemmers take quadratic time
# Each step of Porter's algorithm changes only words with one of these endings.
_PORTER_ENDINGS = {
    "_step1a": "s",
    "_step1b": "ed ing",
    "_step1c": "y",
    "_step2": "onal ci izer li tion tor ism ness ti gi",
    "_step3": "ate ive ize ti cal ful ness",
    "_step4": "al nce er ic ble nt ion ou ism ate iti ous ive ize",
}


@cache
def stemmer(name: Stemmer) -> Callable[[str], str]:
    """A function from a word to its stem. It remembers recent words, which every fold meets again."""
    module = name if name in ("porter", "lancaster") else "snowball"
    nltk = getattr(_nltk_module(f"nltk.stem.{module}"), f"{name.title()}Stemmer")()
    if name == "porter":  # trying every rule on every word is most of its time
        for step, endings in _PORTER_ENDINGS.items():
            if hasattr(nltk, step):
                setattr(nltk, step, _only_for(tuple(endings.split()), getattr(nltk, step)))

    @lru_cache(maxsize=2**17)
    def remembered(word: str) -> str:
        return (len(word) <= _LONGEST_WORD and nltk.stem(word)) or word

    return remembered


def _only_for(endings: tuple[str, ...], step: Callable[[str], str]) -> Callable[[str], str]:
    return lambda word: step(word) if word.endswith(endings) else word


def _nltk_module(name: str) -> Any:
    """`import nltk` takes over a second, as it brings in scikit-learn and scipy.stats. The stemmers need
    none of that, so we run just their files, privately: a later `import nltk` is not affected.
    """
    if "nltk" not in sys.modules:
        try:
            return _run_alone(name)
        except (ImportError, OSError, AttributeError):  # NLTK is laid out in a way that we do not know
            pass
    return importlib.import_module(name)


@cache
def _run_alone(name: str) -> Any:
    if name == "nltk.corpus":  # Snowball imports its stop lists, and reads them only when asked to
        return SimpleNamespace(stopwords=None)
    package: Any = importlib.util.find_spec("nltk")
    path = Path(package.origin).parent.joinpath(*name.split(".")[1:])
    if path.is_dir():
        folder: Any = ModuleType(name)
        folder.__getattr__ = lambda member: _member(name, member)
        return folder
    spec: Any = importlib.util.spec_from_file_location(name, path.with_suffix(".py"))
    module = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _member(package: str, member: str) -> Any:
    if member.startswith("__"):
        raise AttributeError(member)
    return _run_alone(f"{package}.{member}")


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if name.partition(".")[0] == "nltk":
        return _run_alone(name if fromlist else "nltk")
    return builtins.__import__(name, globals, locals, fromlist, level)
