"""Explanations as one HTML file, which needs no network."""

from seqsvm.explain.results import ItemExplanation, ItemExplanations, Listing, ModelExplanation
from seqsvm.report.explanation import wording
from seqsvm.report.html import template


def explanation_html(explanation: ModelExplanation | ItemExplanations) -> str:
    if isinstance(explanation, ModelExplanation):
        return _page(explanation.title, explanation.method, explanation.categories, [])
    items = list(explanation.items)
    return _page(explanation.title, items[0].method if items else "", {}, items)


def _page(title: str, method: str, categories: dict[str, list[Listing]], items: list[ItemExplanation]) -> str:
    return template("explanation.html").render(
        title=title,
        method=method,
        categories=categories,
        items=items,
        heading=wording.heading,
        prediction_line=wording.prediction_line,
        shaded=wording.shaded,
        signed=wording.signed,
        sum_of_parts=wording.sum_of_parts,
        largest=_largest,
        line=wording.RESIDUES_PER_LINE,
    )


def _largest(listing: Listing) -> float:
    return max((abs(value) for _, value in listing.positive + listing.negative), default=1)
