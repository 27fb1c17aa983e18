"""Explanations as one HTML file, which needs no network."""

from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from seqsvm.explain.results import ItemExplanation, Listing, ModelExplanation
from seqsvm.report.blocks import plain
from seqsvm.report.explanation import RESIDUES_PER_LINE, shaded, signed, sum_of_parts, verdict


def model_html(explanation: ModelExplanation) -> str:
    return _page(
        title=explanation.title, method=explanation.method, categories=explanation.categories, items=[]
    )


def items_html(title: str, items: Iterable[ItemExplanation]) -> str:
    found = list(items)
    return _page(title=title, method=found[0].method if found else "", categories={}, items=found)


def _page(**content: Any) -> str:
    helpers = {function.__name__: function for function in (shaded, signed, sum_of_parts, verdict)}
    pages = Environment(loader=PackageLoader("seqsvm.report"), autoescape=True, undefined=StrictUndefined)
    pages.trim_blocks = pages.lstrip_blocks = True
    pages.finalize = lambda value: plain(value) if type(value) is str else value
    return pages.get_template("explanation.html").render(
        **content, **helpers, largest=_largest, line=RESIDUES_PER_LINE
    )


def _largest(listing: Listing) -> float:
    return max((abs(value) for _, value in listing.positive + listing.negative), default=1)
