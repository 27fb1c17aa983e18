"""Taking this machine's absolute paths out of a message that others will read."""

import os
import re
from pathlib import Path

_PATH_START = re.compile(r"(?<![^\s(\[\"'`=,])(?:/|[A-Za-z]:[/\\])(?![/\\\s])")
_PATH_END = re.compile(r"(?=[^\w-]|\Z)")
_LONGEST_PATH = 1024


def with_short_paths(message: str) -> str:
    """The message, with each absolute path cut down to what tells a reader which file is meant.

    A path may hold spaces, and a label such as `/sport/golf` only looks like one. So a path is taken to
    be the longest text from its root on that names a file or folder which exists.
    """
    parts, done = [], 0
    for start in _PATH_START.finditer(message):
        at = start.start()
        if at >= done and (path := _leading_path(message[at : at + _LONGEST_PATH])):
            parts += [message[done:at], _short(Path(path))]
            done = at + len(path)
    return "".join(parts) + message[done:]


def _leading_path(text: str) -> str | None:
    for end in reversed([match.start() for match in _PATH_END.finditer(text)]):
        path, goes_deeper = text[:end], text[end : end + 1] in ("/", "\\")
        # Unlike `Path`'s methods, these two never raise, whatever the text.
        is_file, is_folder = os.path.isfile(path), os.path.isdir(path)  # noqa: PTH112, PTH113
        if is_file or (is_folder and not goes_deeper and not path.endswith(("/", "\\", "."))):
            return path
    return None


def _short(path: Path) -> str:
    """Relative to the working folder if it lies within that, and otherwise its last two names."""
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    if len(path.parts) <= 2:  # such as /data, which is as likely a label
        return str(path)
    return str(Path("…", *path.parts[-2:]))
