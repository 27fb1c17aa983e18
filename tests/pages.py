"""The pages of the manual, and the fenced blocks and commands in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
JOBS = sorted(ROOT.glob("docs/jobs/*.md"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *JOBS]


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def file_name(self):
        """A block whose first line is a comment of one word is a file for the reader to save."""
        named = re.match(r"# (\S+)\n", self.text)
        return named and named[1]

    def commands(self):
        """Each command of a console block, with the output that is shown below it."""
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)


def blocks(page, language=None):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [Block(*block) for block in found if language in (None, block[0])]
