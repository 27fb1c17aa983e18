"""Training on a sample as it would go on all the items, so that it can be timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_stood_for: ContextVar[float] = ContextVar("categories_stood_for", default=1.0)


def categories_stood_for() -> float:
    """How many categories each one counts as, for a learner that picks its method by their number."""
    return _stood_for.get()


@contextmanager
def each_category_standing_for(categories: float) -> Iterator[None]:
    token = _stood_for.set(categories)
    try:
        yield
    finally:
        _stood_for.reset(token)
