"""Explanations in HTML, which needs no network."""

from markupsafe import Markup

from seqsvm.explain.results import ItemExplanation, ItemExplanations, Listing, ModelExplanation
from seqsvm.report.explanation import wording
from seqsvm.report.html import template


def explanation_page(explanation: ModelExplanation | ItemExplanations) -> str:
    return template("explanation/page.html").render(
        title=explanation.title, body=explanation_markup(explanation)
    )


def explanation_markup(explanation: ModelExplanation | ItemExplanations) -> Markup:
    """For any element of the class "seqsvm". It brings its own styles."""
    if isinstance(explanation, ModelExplanation):
        return _markup(explanation.method, explanation.categories, [])
    items = list(explanation.items)
    return _markup(items[0].method if items else "", {}, items)


def _markup(method: str, categories: dict[str, list[Listing]], items: list[ItemExplanation]) -> Markup:
    markup = template("explanation/body.html").render(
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
    return Markup(markup)


def _largest(listing: Listing) -> float:
    return max((abs(value) for _, value in listing.positive + listing.negative), default=1)
