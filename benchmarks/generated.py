"""Large inputs, generated from real ones with a fixed seed."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.inputs import corpus

_REPLACED = 0.3


def documents(count: int, side: str) -> Iterator[tuple[str, str]]:
    """Texts and their labels, from ModApte's `train` or `test` stories and from that side alone.

    Each is a story with three words in ten replaced by words of another story that has the same labels.
    """
    dataset = corpus("reuters21578")
    rows, texts, target = getattr(dataset.splits[0], side), dataset.items.content(), dataset.target
    words = [np.array(texts[row].split(), object) for row in rows]
    labels = ["|".join(np.compress(target.values[row], target.categories)) for row in rows]
    alike: dict[str, list[int]] = {}
    for story, label in enumerate(labels):
        alike.setdefault(label, []).append(story)
    rng = np.random.default_rng(0)
    for story in np.resize(rng.permutation(len(rows)), count):
        text, others = words[story].copy(), alike[labels[story]]
        places = np.flatnonzero(rng.random(len(text)) < _REPLACED)
        donor = words[others[rng.integers(len(others))]]
        text[places] = donor[rng.integers(len(donor), size=len(places))]
        yield " ".join(text), labels[story]


def write_documents(path: Path, count: int, side: str) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        writer.writerows(documents(count, side))
    return path


def proteins(count: int) -> Iterator[str]:
    """The bundled viral proteins, over and over, each time with one residue in twenty changed."""
    originals = [np.frombuffer(s.encode(), np.uint8) for s in corpus("viral").items.content()]
    letters, rng = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8), np.random.default_rng(0)
    for number in range(count):
        residues = originals[number % len(originals)].copy()
        draws = rng.integers(2**30, size=(2, len(residues) // 20))
        residues[draws[0] % len(residues)] = letters[draws[1] % len(letters)]
        yield residues.tobytes().decode()


def write_proteins(path: Path, count: int) -> Path:
    with path.open("w") as file:
        file.writelines(f">p{number}\n{residues}\n" for number, residues in enumerate(proteins(count)))
    return path
