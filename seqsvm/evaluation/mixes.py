"""What a search among kernels found, for the terminal, the report and metrics.json."""

from dataclasses import dataclass

from seqsvm.core.wording import count, listed
from seqsvm.metrics.entries import CandidateEntry, SearchEntry


@dataclass(frozen=True)
class Candidate:
    """One input of a searched sum."""

    name: str
    score: float | None = None
    """By itself. None if it was left out."""
    share: float = 0.0
    """Its part of the mix, with every kernel scaled to unit variance."""
    weight: float = 0.0
    """What its values are multiplied by in the sum: its share, over its variance."""
    left_out: str = ""
    """Why it was not tried, to follow the word "because"."""


@dataclass(frozen=True)
class Mix:
    """The weights that cross-validation chose for a sum."""

    name: str
    candidates: tuple[Candidate, ...]
    measure: str
    """What the scores are, such as "ROC"."""
    score: float
    items: int
    """How many training items the candidates were compared on."""

    @property
    def chosen(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.share]

    def in_words(self) -> str:
        """The mix, and why it was taken.

        >>> Mix("sum", (Candidate("a", 0.8, 0.25), Candidate("b", 0.9, 0.75)), "ROC", 0.92, 300).in_words()
        '‘sum’ is 75% b and 25% a, which did best in cross-validation on 300 training items (ROC 0.920).'
        """
        largest_first = sorted(self.chosen, key=lambda part: -part.share)
        best = f"which did best in cross-validation on {count(self.items, 'training item')}"
        if len(largest_first) == 1:  # it has a score as a candidate, which `score` would seem to contradict
            return f"‘{self.name}’ is {largest_first[0].name} alone, {best}."
        parts = listed([f"{part.share:.0%} {part.name}" for part in largest_first])
        return f"‘{self.name}’ is {parts}, {best} ({self.measure} {self.score:.3f})."

    def left_out_in_words(self) -> list[str]:
        """A sentence for each reason why candidates were not tried."""
        by_reason: dict[str, list[str]] = {}
        for candidate in self.candidates:
            if candidate.left_out:
                by_reason.setdefault(candidate.left_out, []).append(candidate.name)
        return [f"Not tried: {', '.join(names)}, because {reason}." for reason, names in by_reason.items()]

    def entry(self) -> SearchEntry:
        """For metrics.json."""
        candidates = {
            each.name: CandidateEntry(score=each.score, share=each.share, left_out=each.left_out or None)
            for each in self.candidates
        }
        return SearchEntry(measure=self.measure, score=self.score, items=self.items, candidates=candidates)
