"""How long a model's training items were, and the warning for new ones that are far longer."""

from statistics import median_low

from seqsvm.core.items import Items
from seqsvm.core.progress import on_command_line, warn
from seqsvm.core.wording import count
from seqsvm.data.reading import Lengths, Reading
from seqsvm.letters.positions import position_starts

_FAR_LONGER = 3
"""An item is far longer if it is this many times as long as the longest training item."""
_SAMPLED = 200


def training_lengths(items: Items, training: int, reading: Reading) -> Lengths | None:
    """The lengths of the main field in the first `training` items. None if they have no text or sequence."""
    field = reading.main_field
    contents = [content for content in items.strings(field)[:training] if content] if field else []
    if not contents:
        return None
    sample = contents[:: len(contents) // _SAMPLED + 1]
    usual = median_low(len(position_starts(content, reading.kind)) for content in sample)
    return Lengths(longest=max(map(len, contents)), usual=max(usual, 1))


class LengthWatch:
    """Counts the items, in one batch after another, that are far longer than any that a model trained on."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._count = 0
        self._first = ""

    def look_at(self, items: Items) -> None:
        field, lengths = self._reading.main_field, self._reading.lengths
        if field is None or lengths is None:
            return
        contents, limit = items.strings(field), _FAR_LONGER * lengths.longest
        if max(map(len, contents), default=0) <= limit:
            return
        rows = [row for row, content in enumerate(contents) if len(content) > limit]
        self._count += len(rows)
        self._first = self._first or f"{items.ids[rows[0]]} has {len(contents[rows[0]]):,}"

    def report(self) -> None:
        if not self._count or (lengths := self._reading.lengths) is None:
            return
        unit = "characters" if self._reading.kind == "text" else "residues"
        scan = "predict --window {}" if on_command_line() else "model.table(items, window={})"
        warn(
            f"{count(self._count, 'item is', 'items are')} far longer than any that the model trained on "
            f"({self._first} {unit}, against at most {lengths.longest:,}), so a part that matters may be "
            f"drowned out. To score each part, use {scan.format(lengths.usual)}"
        )


def warn_of_long_items(items: Items, reading: Reading) -> None:
    """A `LengthWatch` for a single batch."""
    watch = LengthWatch(reading)
    watch.look_at(items)
    watch.report()
