"""Which column is worth offering as `columns.time`."""

from seqsvm.commands.init.context import ContextOffer
from seqsvm.data.dataset import Dataset
from seqsvm.data.settings import Column
from seqsvm.data.tables.table import name_key

_NAMES_OF_NUMBERS = frozenset(("year", "timestamp", "date"))
_WORDS_FOR_ARRIVAL = frozenset(("created", "opened", "received", "submitted", "published", "posted", "sent"))
_WORDS_FOR_BIRTH = frozenset(("birth", "born", "birthday", "birthdate", "dob"))


def offer_time(dataset: Dataset, context: ContextOffer) -> Column | None:
    """Among the unread columns of dates or years, the likeliest to say when each item arose."""
    if dataset.splits or not dataset.target.task.supervised:
        return None
    words = {column: set(name_key(column).split()) for column in context.columns}
    candidates = [
        column
        for column, holds in context.columns.items()
        if holds == "dates" or (holds == "numbers" and words[column] & _NAMES_OF_NUMBERS)
        if not words[column] & _WORDS_FOR_BIRTH
    ]
    return max(candidates, key=lambda column: bool(words[column] & _WORDS_FOR_ARRIVAL), default=None)


def describe_time_offer(column: Column | None) -> list[str]:
    if column is None:
        return []
    return [
        f"The column {column} may say when each item arose. If the model is for future items, remove the # "
        "before `time` in the pipeline: it is then tested on the latest ones, as random folds may flatter it."
    ]
