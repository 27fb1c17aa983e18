"""The two layouts of a scores file: every category's score, or each item's best few."""

from collections.abc import Sequence

from seqsvm.report.cells import safe_cell

GROUPS_FILE = "groups.tsv"
TEXT_COLUMNS = ["id", "fold", "truth", "label"]
CELLS_AT_ONCE = 2**16


def whole_header(names: Sequence[str]) -> list[str]:
    return [*TEXT_COLUMNS, *(f"score:{name}" for name in names)]


def best_header(count: int) -> list[str]:
    """The names are those of `predict --top`.

    >>> best_header(2)[4:]
    ['label_1', 'score_1', 'label_2', 'score_2']
    """
    places = range(1, count + 1)
    return [*TEXT_COLUMNS, *(f"{column}_{place}" for place in places for column in ("label", "score"))]


def probability_header(header: Sequence[str]) -> list[str]:
    """The last columns for a model with probabilities: one for each column of scores, in either layout.

    >>> probability_header(whole_header(["a"])), probability_header(best_header(1))
    (['probability:a'], ['probability_1'])
    """
    return ["probability" + column.removeprefix("score") for column in header if column.startswith("score")]


def is_guarded(cell: str) -> bool:
    """Whether a cell is a formula after one or more apostrophes."""
    return cell.startswith("'") and safe_cell(cell.lstrip("'")).startswith("'")
