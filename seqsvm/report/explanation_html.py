"""Explanations as one HTML file, which needs no network."""

from collections.abc import Iterable
from typing import Any

from seqsvm.explain.results import ItemExplanation, Listing, ModelExplanation
from seqsvm.report.explanation import RESIDUES_PER_LINE, heading, shaded, signed, sum_of_parts, verdict
from seqsvm.report.html import template


def model_html(explanation: ModelExplanation) -> str:
    return _page(
        title=explanation.title, method=explanation.method, categories=explanation.categories, items=[]
    )


def items_html(title: str, items: Iterable[ItemExplanation]) -> str:
    found = list(items)
    return _page(title=title, method=found[0].method if found else "", categories={}, items=found)


def _page(**content: Any) -> str:
    helpers = {function.__name__: function for function in (heading, shaded, signed, sum_of_parts, verdict)}
    return template("explanation.html").render(**content, **helpers, largest=_largest, line=RESIDUES_PER_LINE)


def _largest(listing: Listing) -> float:
    return max((abs(value) for _, value in listing.positive + listing.negative), default=1)
