import shlex
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.core.wording import printable, shell_quote


def test_every_control_that_changes_direction_is_spelled_out():
    explicit = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    letters = map(chr, range(sys.maxunicode + 1))
    controls = [letter for letter in letters if unicodedata.bidirectional(letter) in explicit]
    assert len(controls) == 9
    for control in [*controls, "\N{LEFT-TO-RIGHT MARK}", "\N{RIGHT-TO-LEFT MARK}", "\N{ARABIC LETTER MARK}"]:
        assert printable(f"a{control}b") == f"a\\u{ord(control):04x}b"


@pytest.mark.parametrize("hidden", "\t\n\x00\x7f\x9b\xad\u200b\u2028\u2060\ufeff\u3164\U000e0041")
def test_what_cannot_be_seen_is_spelled_out(hidden):
    assert printable(f"a{hidden}b") == ascii(f"a{hidden}b")[1:-1]


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "क्\u200dष",
        "👩\u200d🔬 ❤\ufe0f",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "10\xa0kDa # שלום C:\\new",
    ],
    ids=["Persian", "Hindi", "emoji", "flag", "other"],
)
def test_ordinary_writing_is_untouched(text):
    assert printable(text) == text


@given(st.text())
def test_a_posix_shell_reads_a_quoted_argument_back(argument):
    assert shlex.split(shell_quote(argument, "linux")) == [argument]


@pytest.mark.parametrize(
    ("argument", "quoted"),
    [
        (r"C:\data\träin.csv", r"C:\data\träin.csv"),
        ("my data.csv", '"my data.csv"'),
        ("R&D.csv", '"R&D.csv"'),
        ("data.delimiter=|", '"data.delimiter=|"'),
        ("it's.csv", '"it\'s.csv"'),
        ('a "b"', '"a ""b"""'),
        ("my folder\\", '"my folder\\\\"'),
        ("", '""'),
    ],
)
def test_windows_gets_double_quotes(argument, quoted):
    assert shell_quote(argument, "win32") == quoted
