import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from seqsvm import Error
from seqsvm.data.files import limits
from tests.data.reading import load, rows, streamed, workbook, write, zipped

LINES = "ACDEFGHIK\n" * 300
OVERSIZED = {
    "line.txt": "a" * 3000,
    "p.fasta": f">a\nMKV\n>b\n{LINES}>c\nMKV\n",
    "p.fastq": f"@a\n{LINES}+\n{LINES}",
    "p.gb": f"LOCUS       A\n{LINES}//\n",
    "r.sgm": f"<REUTERS>\n{LINES}</REUTERS>\n",
    "t.csv": f'id,text\n1,"{LINES}"\n',
    "t.json": "[\n" + '{"text": "a b"},\n' * 300 + '{"text": "a b"}]',
    "folder/document.txt": LINES,
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_the_size_of_a_record(name, monkeypatch):
    write(name, OVERSIZED[name])
    monkeypatch.setattr("seqsvm.data.files.unpacked.BLOCK", 256)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    with pytest.raises(Error, match=f"{name}.*over the limit of 1,000 characters"):
        streamed(name.partition("/")[0], "text")


def tarred(files, *entries):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
        for entry in entries:
            archive.addfile(entry)
    return content.getvalue()


REPETITIVE = ">a\n" + "A" * 2_000_000


def padded_workbook():
    with zipfile.ZipFile(content := io.BytesIO(workbook(("text",))), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", REPETITIVE)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("p.fa.gz", lambda: gzip.compress(REPETITIVE.encode())),
        ("p.zip", lambda: zipped({"p.fa": REPETITIVE})),
        ("p.tgz", lambda: tarred({"p.fa": REPETITIVE})),
        ("p.xlsx", padded_workbook),
    ],
)
def test_expansion(name, pack, monkeypatch):
    write(name, pack())
    if name != "p.xlsx":
        assert len(streamed(name)[0][1]) == 2_000_000
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 100_000)
    with pytest.raises(Error, match=f"{name}: .* over the limit of 200 times"):
        streamed(name)


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tgz", tarred)])
def test_the_number_of_members(name, pack, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 2)
    with pytest.raises(Error, match="over the limit of 2 files"):
        load(write(name, pack({"x/1": "a", "x/2": "b", "y/3": "c"})))


@pytest.mark.parametrize("name", ["inner/a.zip", "inner/a.tgz"])
def test_archives_write_nothing_and_follow_no_link(name, tmp_path, monkeypatch):
    files = {
        "x/1.txt": "one",
        "x/2.txt": "two",
        "y/3.txt": "three",
        "../escaped.txt": "out",
        "x/../../up.txt": "out",
    }
    link = tarfile.TarInfo("y/link.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / write("private.txt", "not data"))
    write(name, zipped(files) if name.endswith("zip") else tarred(files, link))
    before = set(tmp_path.rglob("*"))
    monkeypatch.chdir("inner")
    assert [text for _, text, _ in rows(load(Path(name).name))] == ["one", "two", "three"]
    assert set(tmp_path.rglob("*")) == before


def test_deeply_nested_json():
    with pytest.raises(Error, match=r"t.jsonl:1: .*nested too deeply"):
        load(write("t.jsonl", '{"a":' * 100_000))
