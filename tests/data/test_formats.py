"""The table of formats, and readers as plain functions of their settings."""

from typing import get_args

from seqsvm.data.files.find import find_sources
from seqsvm.data.files.text import TextFile
from seqsvm.data.files.unpacked import open_unpacked
from seqsvm.data.formats.delimited import Dialect, read_delimited
from seqsvm.data.formats.known import FORMATS
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.file import open_file
from seqsvm.data.settings import Format
from tests.data.reading import write

TABLE = "sep=;\nText;Team\nwheat, oats and barley;farm\nthe bank cut its rates;money\n"


def test_the_settings_offer_each_format_in_the_table():
    assert set(FORMATS) == set(get_args(Format))


def test_guessing_gives_all_of_a_files_settings():
    (source,) = find_sources([write("t.txt", TABLE.encode("utf-16"))])
    with open_file(source, Clues()) as file:
        found = file.settings
    assert (found.format.name, found.encoding, found.header) == ("csv", "utf-16", True)
    assert found.dialect == Dialect(";", '"', skip=1, width=2)
    assert found.columns.settings.given() == {"content": "Text", "label": "Team"}


def test_a_reader_obeys_its_settings_however_badly_they_fit():
    (source,) = find_sources([write("t.txt", TABLE)])
    with open_unpacked(source) as file:
        rows = list(read_delimited(TextFile(file, "utf-8"), Dialect(",", '"', skip=2)))
    assert rows == [(3, ["wheat", "oats and barley;farm"]), (4, ["the bank cut its rates;money"])]
