"""Whatever a reader is given, the outcome is a result or our own error. Sound input is never refused."""

import gzip
import io
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seqsvm import Error
from seqsvm.commands.init.survey import propose
from seqsvm.data.reading import Reading
from seqsvm.data.settings import DataSettings, Format
from tests.data.reading import as_items, load, streamed, write, zipped
from tests.data.test_layouts import MAIL, NLTK, SGML
from tests.data.test_limits import tarred
from tests.data.test_sequences import CLEAN, FLAT_FILES
from tests.data.test_tables import ROWS, SAME_AS_CLEAN

SAMPLES = {
    **{
        name: SAME_AS_CLEAN[name]
        for name in ("clean.csv", "tabs.tsv", "no-header.csv", "utf-16.txt", "book.xlsx")
    },
    **{name: SAME_AS_CLEAN[name] for name in ("lines.jsonl", "array.json")},
    "numbers.csv": "a;b;c;class\n0,5;1;3;x\n2;-3e2;4;y\n1;1;1;x\n",
    "vectors.jsonl": '{"vector": [1, 2], "label": ["a"]}\n{"vector": [0.5, 3], "label": ["b", "a"]}\n',
    "p.fasta": CLEAN * 2,
    "p.fasta.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "p.dat": FLAT_FILES[0][0],
    "p.gb": FLAT_FILES[3][0],
    "p.fastq": FLAT_FILES[4][0] * 2,
    "r.sgm": SGML,
    "fasttext.txt": "__label__a one two\n__label__b __label__a three\n",
    "t.libsvm": "1 qid:1 1:0.5 3:2 # one\n2,1 2:1\n",
    "mail.zip": zipped(MAIL),
    "nltk.tgz": tarred(NLTK),
}
CONTENTS = {
    "numbers.csv": ("vectors", 3),
    "vectors.jsonl": ("vectors", 2),
    "p.fasta": ("protein", 4),
    "p.fasta.gz": ("protein", 2),
    "p.dat": ("protein", 1),
    "p.gb": ("dna", 1),
    "p.fastq": ("dna", 2),
    "fasttext.txt": ("text", 2),
    "t.libsvm": ("vectors", 2),
    "mail.zip": ("text", 3),
    "nltk.tgz": ("text", 3),
}
"""The kind and number of items in each sample that is not five documents."""
MARKS = [
    *(mark.encode() for mark in "\n\r\t\0 \"',;|>#@+:{}[]\\-.01é"),
    b"\xff",
    b"\xef\xbb\xbf",
    b"//\n",
    b"null",
    b"",
]
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 0, 1, 1, 5, 40, 10**6]),
        st.sampled_from(MARKS) | st.binary(max_size=4),
    ),
    min_size=1,
    max_size=5,
)


def mangled(content, edits):
    content = content if isinstance(content, bytes) else content.encode()
    for place, removed, added in edits:
        start = int(place * len(content))
        content = content[:start] + added + content[start + removed :]
    return content


def read_every_way(name, **settings):
    with suppress(Error):
        dataset = load(name, **settings)
        assert len(dataset.items) == len(dataset.target) > 0
    with suppress(Error):
        assert propose(DataSettings(train=name, **settings)).findings
    for kind in ("text", "protein", "vectors"):
        with suppress(Error):
            assert all(item for item, _ in streamed(name, kind, **settings))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_read_before_they_are_mangled(name):
    kind, size = CONTENTS.get(name, ("text", 5))
    assert len(streamed(write(name, SAMPLES[name]), kind)) == size
    assert propose(DataSettings(train=name, task="clustering")).settings.kind == kind


@given(
    place=st.integers(0, 10),
    noise=st.text(st.characters(codec="ascii", min_codepoint=32, exclude_characters='"\\'), max_size=8),
)
def test_noise_within_a_quoted_cell_is_read_as_it_is(place, noise):
    text = f"a{'lease refund'[:place]}{noise}z"
    write("t.csv", SAMPLES["clean.csv"].replace(ROWS[0][1], text))
    assert load("t.csv").items.content() == [text, *(row[1] for row in ROWS[1:])]


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=EDITS)
def test_mangled_files(name, edits):
    read_every_way(write(name, mangled(SAMPLES[name], edits)))


@given(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"]), EDITS)
def test_a_workbook_mangled_within(member, edits):
    with zipfile.ZipFile(io.BytesIO(SAMPLES["book.xlsx"])) as book:
        files = {name: book.read(name) for name in book.namelist()}
    assert len(load(write("t.xlsx", zipped(files))).items) == len(ROWS)
    with suppress(Error):
        assert len(load(write("t.xlsx", zipped(files | {member: mangled(files[member], edits)}))).items)


@pytest.mark.parametrize("format", [None, *get_args(Format)])
@given(
    content=st.lists(st.sampled_from([*MARKS, b"text", b"label", b"id", b"MKVL", b"a b c"])).map(b"".join)
    | st.binary()
)
def test_generated_files(format, content):
    read_every_way(write("input", content), format=format)


@pytest.mark.parametrize("name", ["v.npz", "v.npy", "v.csv"])
@given(edits=EDITS)
def test_mangled_vectors(name, edits):
    np.savez("v.npz", ids=["a", "b"], X=np.eye(2))
    np.save("v.npy", np.eye(2))
    write("v.csv", "a,1,0\nb,0,1\n")
    write("v.ids", "a\nb\n")
    content = Path(name).read_bytes()
    sound = load(write("p.fa", CLEAN), labels={"from": "header"}, vectors={"v": name})
    assert sound.items.content("v").tolist() == [[1, 0], [0, 1]]
    with suppress(Error):
        dataset = load(
            write("p.fa", CLEAN),
            labels={"from": "header"},
            vectors={"v": write(name, mangled(content, edits))},
        )
        assert np.isfinite(dataset.items.content("v")).all()


TEXT = Reading(kind="text", fields=("content",))
VALUES = st.recursive(
    st.none() | st.text("ab 1", max_size=5) | st.integers(-2, 2) | st.floats() | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["content", "id", "a"]), inner)
    ),
    max_leaves=4,
)


@given(
    st.dictionaries(
        st.sampled_from(["content", "label", "id", "group", "text"]), st.lists(VALUES, min_size=2, max_size=2)
    )
)
@example({"content": [{}, {}]})
def test_generated_python_objects(columns):
    if all(isinstance(value, str) for value in columns.get("content", [None])):
        assert as_items(columns["content"], TEXT).content() == columns["content"]
    with suppress(Error):
        assert len(load(columns).items) <= 2
    for kind in ("text", "vectors"):
        for items in (columns, *columns.values()):
            with suppress(Error):
                assert len(as_items(items, Reading(kind=kind, fields=("content",)))) == (2 if columns else 0)
