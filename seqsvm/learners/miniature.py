"""Training on a sample as it would go on all the items, so that it can be timed."""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from seqsvm.core.scoped import scoped

_stood_for: ContextVar[float] = ContextVar("categories_stood_for", default=1.0)


def categories_stood_for() -> float:
    """How many categories each one counts as, for a learner that picks its method by their number."""
    return _stood_for.get()


def each_category_standing_for(categories: float) -> AbstractContextManager[None]:
    return scoped(_stood_for, categories)
