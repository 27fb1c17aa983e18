"""Small pieces of the sentences that we show."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from itertools import accumulate

_LONGEST_LIST = 300  # characters
_UNSEEN = re.compile(
    r"""
    (?P<flag> \U0001f3f4 [\U000e0061-\U000e007a]{5} \U000e007f )  # Wales's and the like are spelled in tags
    | [\x00-\x1f\x7f-\x9f\u2028\u2029]                  # control characters and line ends
    | [\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]    # these change the direction of the text around them
    | [\xad\u200b\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb\u3164\uffa0]  # these show as nothing
    | [\U0001d173-\U0001d17a\U000e0000-\U000e007f]      # and so do musical controls and tags
    """,
    re.VERBOSE,
)


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun.

    >>> count(1, "item"), count(1200, "category", "categories")
    ('1 item', '1,200 categories')
    """
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def percent(share: float) -> str:
    """A share, with no more digits than it has.

    >>> percent(0.3), percent(0.985)
    ('30%', '98.5%')
    """
    return f"{100 * share:g}%"


def duration(seconds: float) -> str:
    """An estimated time, to no more digits than it deserves.

    >>> [duration(seconds) for seconds in (0.2, 43, 130, 1400, 6000)]
    ['1 second', '45 seconds', '2 minutes', '25 minutes', '1.7 hours']
    """
    if seconds >= 90 * 60:
        return f"{seconds / 3600:,.1f} hours"
    number, unit = (seconds, "second") if seconds < 90 else (seconds / 60, "minute")
    return count(max(round(number), 1) if number < 20 else 5 * round(number / 5), unit)


def first_few(names: Sequence[str], limit: int = 5) -> str:
    """The start of a list that may be long. Of long names, such as lineages, fewer are given.

    >>> first_few(["a", "b", "c"], limit=2), first_few(["a" * 200] * 3)[198:]
    ('a, b and 1 more', 'aa and 2 more')
    """
    fitting = sum(end <= _LONGEST_LIST for end in accumulate(map(len, names[:limit])))
    limit = max(fitting, 1)
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def listed(names: Sequence[str]) -> str:
    """A whole list, as in a sentence.

    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def as_written(value: object) -> str:
    """A setting as YAML has it. A long list is cut short.

    >>> as_written((0.5, None, {"spam": True}))
    '[0.5, null, {spam: true}]'
    """
    if isinstance(value, list | tuple):
        return f"[{first_few([as_written(each) for each in value], 30)}]"
    if isinstance(value, Mapping):
        return "{" + first_few([f"{key}: {as_written(each)}" for key, each in value.items()], 30) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)


def shell_quote(argument: str, platform: str = sys.platform) -> str:
    """An argument of a suggested command, quoted so that the user can paste it into their shell.

    On Windows, cmd.exe passes single quotes on as part of the argument, so double quotes are used there.

    >>> print(shell_quote("R&D notes.csv", "linux"), shell_quote("R&D notes.csv", "win32"))
    'R&D notes.csv' "R&D notes.csv"
    """
    if platform != "win32":
        return shlex.quote(argument)
    if re.fullmatch(r"[\w.:/\\=+-]+", argument):
        return argument
    # A backslash escapes a quote that follows it, so those before a quote or at the end are doubled.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'


def printable(text: str) -> str:
    r"""Users' text with its controls spelled out, so that it can neither steer a terminal nor hide anything.

    The zero-width joiner and non-joiner stay, since Persian, Hindi and emoji are spelled with them.

    >>> print(printable("a\x1b[2Jb"), printable("photo\u202egpj.exe"))
    a\x1b[2Jb photo\u202egpj.exe
    """
    return _UNSEEN.sub(lambda found: found["flag"] or found[0].encode("unicode_escape").decode(), text)
