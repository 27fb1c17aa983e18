"""Small pieces of the sentences that we show."""

import re
import shlex
import sys
from collections.abc import Sequence


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun.

    >>> count(1, "item"), count(1200, "category", "categories")
    ('1 item', '1,200 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], limit: int = 5) -> str:
    """The start of a list that may be long.

    >>> first_few(["a", "b", "c"], limit=2)
    'a, b and 1 more'
    """
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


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
    r"""Users' text with control characters spelled out, so that it cannot steer a terminal.

    >>> printable("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    if text.isprintable():
        return text
    return "".join(
        repr(letter)[1:-1] if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text
    )
