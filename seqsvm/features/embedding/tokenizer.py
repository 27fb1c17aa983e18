"""From items to the windows of token ids that an encoder reads."""

import threading
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.features.embedding.loading import SAFELY, loading
from seqsvm.features.embedding.state import Usage

_PROBE = "ACGT"
_RARE_AMINO_ACIDS = "UZOB"


@dataclass(frozen=True)
class Window:
    """What the encoder reads at once: the start marker, the prefix, a part of an item, and the end marker."""

    item: int
    ids: list[int]
    pooled: slice
    """The tokens whose vectors count towards the item's."""


class WindowTokenizer:
    """A model's own tokenizer. It splits long items where that would cut them off."""

    def __init__(self, name: str, folder: Path) -> None:
        with loading(name) as transformers:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **SAFELY)
        self.name = name
        self.padding: int = self._tokenizer.pad_token_id or 0
        self._unknown: int | None = self._tokenizer.unk_token_id
        self._lock = threading.Lock()  # a tokenizer keeps state between calls

        # Tokenizing one string with and without the markers shows what they are.
        (bare,) = self._tokenize([_PROBE])
        framed: list[int] = self._tokenizer(_PROBE)["input_ids"]
        if not bare or len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise Error(f"{name} has no tokenizer files")
        start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
        self._opening, self._closing = framed[:start], framed[start + len(bare) :]
        # The ProtTrans models, such as ProtBert and ProtT5, know residues only as separate words.
        self._spaces_residues = self._unknown in bare
        letters = zip(ascii_uppercase, self._tokenize(list(ascii_uppercase)), strict=True)
        self._known_letters = {letter for letter, ids in letters if ids and self._unknown not in ids}

    def windows(self, texts: list[str], size: int, usage: Usage, alphabet: str) -> list[Window]:
        """Each text in as few equal windows of at most `size` tokens as hold it all."""
        if alphabet != "text":
            texts = self._spelled(texts, usage, alphabet)
        # A word's tokens can depend on what precedes it, so the prefix is tokenized with each text.
        strings = [usage.prefix, *(usage.prefix + text for text in texts)]
        prefix, *tokenized = self._tokenize(
            [string.lower() for string in strings] if usage.lowercase else strings
        )
        self._warn_of_unknown_tokens(tokenized)
        windows = []
        for item, ids in enumerate(tokenized):
            shared = _shared_length(prefix, ids)
            head, body = self._opening + ids[:shared], ids[shared:]
            room = size - len(head) - len(self._closing)
            if room < 1:
                raise Error(f"the prefix fills the window of {size} tokens; shorten it, or raise window")
            for part in _equal_parts(body, room):
                framed = head + part + self._closing
                if alphabet != "text" and not usage.pooling:  # protein models are not trained to pool markers
                    pooled = slice(len(head), len(head) + len(part))
                elif prefix and not usage.pools_prefix:
                    pooled = slice(min(len(self._opening) + len(prefix), len(framed) - 1), len(framed))
                else:
                    pooled = slice(0, len(framed))
                windows.append(Window(item, framed, pooled))
        return windows

    def _spelled(self, sequences: list[str], usage: Usage, alphabet: str) -> list[str]:
        if usage.respell_residues:
            table = str.maketrans(self._replacements(alphabet))
            sequences = [sequence.translate(table) for sequence in sequences]
        return [" ".join(sequence) for sequence in sequences] if self._spaces_residues else sequences

    def _replacements(self, alphabet: str) -> dict[str, str]:
        """What stood in the model's training data for each letter that it did not meet there."""
        known = self._known_letters
        if alphabet == "protein" and self._spaces_residues:
            known = known - set(_RARE_AMINO_ACIDS)  # ProtTrans has tokens for these, but was trained on X
        wildcard = "X" if alphabet == "protein" else "N"
        replacements = dict.fromkeys(set(ascii_uppercase) - known, wildcard) if wildcard in known else {}
        if alphabet == "dna" and "T" not in known and "U" in known:  # a model of RNA
            replacements["T"] = "U"
        return replacements

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        with self._lock:
            encoded = self._tokenizer(texts, add_special_tokens=False, truncation=False, verbose=False)
        return list(encoded["input_ids"])

    def _warn_of_unknown_tokens(self, tokenized: list[list[int]]) -> None:
        if self._unknown is None:
            return
        unknown = sum(ids.count(self._unknown) for ids in tokenized)
        if unknown > 10 + 0.1 * sum(map(len, tokenized)):
            warn(
                f"{self.name} does not know over a tenth of the tokens; is it a model for this kind of data?"
            )


def _shared_length(first: list[int], second: list[int]) -> int:
    """How many ids the two begin with in common."""
    differences = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _equal_parts(ids: list[int], most: int) -> list[list[int]]:
    parts = -(-len(ids) // most)
    cuts = [len(ids) * part // max(parts, 1) for part in range(parts + 1)]
    return [ids[start:end] for start, end in pairwise(cuts)]
