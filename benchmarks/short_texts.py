"""Made-up short texts in many classes, like the titles of a catalogue. The seed is fixed.

Words follow Zipf's law. Classes come in families that share words, a class's own words are used by other
classes too, and half of each text says nothing of its class. So no model gets every text right.
"""

import csv
from pathlib import Path

import numpy as np

from seqsvm.core.arrays import Floats, Indices

_VOCABULARY = 60_000
_STOP_WORDS = 200  # the commonest words, which no class or family has as its own
_CLASSES_PER_FAMILY = 20
_WORDS_PER_CLASS, _WORDS_PER_FAMILY = 8, 30
_SHARES = 0.25, 0.25, 0.5  # of a text's words: from its class, from its family, and from the whole language
_FEWEST_WORDS, _MOST_WORDS = 6, 20


def write_catalogue(folder: Path, items: int, classes: int, tested: int) -> tuple[Path, Path]:
    """A training file, in which every class has an item, and a test file."""
    random = np.random.default_rng(0)
    words = _made_up_words(random)
    telling = _zipf(_VOCABULARY, 0.7)
    telling[:_STOP_WORDS] = 0
    telling /= telling.sum()
    of_class = random.choice(_VOCABULARY, (classes, _WORDS_PER_CLASS), p=telling)
    of_family = random.choice(_VOCABULARY, (classes // _CLASSES_PER_FAMILY + 1, _WORDS_PER_FAMILY), p=telling)
    popularity = random.permutation(_zipf(classes, 0.5))

    def write(name: str, labels: Indices) -> Path:
        shape = (len(labels), _MOST_WORDS)
        families = labels // _CLASSES_PER_FAMILY
        sources = [
            of_class[labels[:, None], random.choice(_WORDS_PER_CLASS, shape, p=_zipf(_WORDS_PER_CLASS, 1))],
            of_family[
                families[:, None], random.choice(_WORDS_PER_FAMILY, shape, p=_zipf(_WORDS_PER_FAMILY, 1))
            ],
            random.choice(_VOCABULARY, shape, p=_zipf(_VOCABULARY, 1)),
        ]
        texts = words[np.choose(random.choice(len(sources), shape, p=_SHARES), sources)]
        lengths = random.integers(_FEWEST_WORDS, _MOST_WORDS + 1, len(labels))
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "label"])
            for text, length, label in zip(texts, lengths, labels, strict=True):
                writer.writerow([" ".join(text[:length]), f"c{label:05}"])
        return folder / name

    further = random.choice(classes, items - classes, p=popularity)
    train = write("train.csv", random.permutation(np.concatenate([np.arange(classes), further])))
    return train, write("test.csv", random.choice(classes, tested, p=popularity))


def _zipf(count: int, exponent: float) -> Floats:
    """Probabilities that fall as `rank ** -exponent`."""
    weights = np.arange(1.0, count + 1) ** -exponent
    probabilities: Floats = weights / weights.sum()
    return probabilities


def _made_up_words(random: np.random.Generator) -> np.ndarray:
    """Distinct words of one to four syllables, with the shortest first, as common words are."""
    syllables = [a + b + c for a in "bcdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "s", "l")]
    draws = random.choice(syllables, (3 * _VOCABULARY, 4))
    lengths = random.choice([1, 2, 3, 4], len(draws), p=[0.05, 0.45, 0.4, 0.1])
    distinct = dict.fromkeys("".join(draw[:length]) for draw, length in zip(draws, lengths, strict=True))
    return np.array(sorted(list(distinct)[:_VOCABULARY], key=len), object)
