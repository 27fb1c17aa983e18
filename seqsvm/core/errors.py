"""The one kind of error that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class Error(Exception):
    """A problem with the config, data, network or disk. Its message says where, why and what to do."""


class SettingsError(Error, ValueError):
    """A stage was built in Python with settings that it does not allow."""


class NothingFound(Error):
    """A stage finds no features in the training items. A search then goes on without it."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint to end a message with, or nothing when no choice is close.

    >>> did_you_mean("sigam", ["sigma", "kernel"])
    '; did you mean sigma?'
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""
