"""An explanation, as Python programs see it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from seqsvm.api.frames import frame_of_rows
from seqsvm.commands.explain import format_of, write_explanation
from seqsvm.explain.results import ItemExplanations, ModelExplanation
from seqsvm.predictions.text import opened_for_text
from seqsvm.report.explanation.terminal import print_explanation
from seqsvm.report.explanation.tsv import explanation_rows
from seqsvm.report.explanation.wording import in_brief
from seqsvm.report.notebook import show_explanation
from seqsvm.report.terminal import as_text

if TYPE_CHECKING:
    from pandas import DataFrame


class Explanation:
    """What `Model.explain` gives. It prints as text, and in a notebook shades words or residues."""

    def __init__(self, found: ModelExplanation | ItemExplanations) -> None:
        self._found = found

    def table(self) -> "DataFrame":
        """What `seqsvm explain --format tsv` writes: a model's terms, or each item's words or residues."""
        header, *rows = explanation_rows(self._found)
        return frame_of_rows(list(map(str, header)), rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of it to a `.html`, `.tsv` or `.txt` file."""
        form = format_of(Path(path))
        with opened_for_text(Path(path)) as stream:
            write_explanation(self._found, form, stream)

    def __repr__(self) -> str:
        shown, rest = in_brief(self._found)
        return f"{as_text(lambda console: print_explanation(shown, console))}\n{rest}".rstrip()

    def _repr_html_(self) -> str:
        return show_explanation(self._found)
