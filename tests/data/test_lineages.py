"""Reading labels as lineages."""

from pathlib import Path

import pytest
import yaml

from seqsvm.core.errors import Error
from seqsvm.data.guess.separators import lineage_separator
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings


def columns(labels):
    return {"content": [f"wheat and barley {number}" for number in range(len(labels))], "label": list(labels)}


def read(labels, task=None, **settings):
    target = load_dataset(DataSettings(train=columns(labels), task=task, labels=settings)).target
    return ["|".join(target.categories[column] for column in row.nonzero()[0]) for row in target.values]


@pytest.mark.parametrize(
    ("levels", "written", "tidied"),
    [
        (";", ["k__A; g__B; s__", "k__A; g__; s__", "k__A;g__C"], ["k__A; g__B", "k__A", "k__A; g__C"]),
        (";", ["A;B;", "A;;", "A;unclassified;", "Unassigned"], ["A;B", "A", "A"]),
        (";", ["k__A;f__;g__B", "k__A;f__;g__unidentified"], ["k__A;f__;g__B", "k__A"]),
        (".", ["1.1.1.-", "1.-.-.-", "1.10.1.n2"], ["1.1.1", "1", "1.10.1.n2"]),
        ("/", ["/Arts/Music/", "/Arts"], ["/Arts/Music", "/Arts"]),
        (">", ["Home > Tools", "Home"], ["Home > Tools", "Home"]),
    ],
)
def test_lineages_are_written_one_way_and_as_far_as_they_are_known(levels, written, tidied):
    assert read(written, levels=levels) == tidied


def test_level_cuts_them():
    assert read(["1.1.1.1", "1.1.2.-", "2.-.-.-"], levels=".", level=2) == ["1.1", "1.1", "2"]
    with pytest.raises(Error, match="level needs"):
        read(["1.1", "1.2"], level=1)


def test_several_lineages_are_refused_unless_they_are_cut_to_categories():
    labels = ["1.1.1.1; 2.7.1.1", "1.1.1.2; 1.1.3.-", "2.7.7.7"]
    with pytest.raises(Error, match="several EC numbers"):
        read(labels, levels=".")
    with pytest.raises(Error, match="several lineages"):
        read(labels, levels=".", separator=";")
    assert read(labels, levels=".", separator=";", level=2) == ["1.1|2.7", "1.1", "2.7"]
    assert read(labels, levels=".", pattern=r"^([\d.n-]+)", **{"from": "column"})[0] == "1.1.1.1"
    with pytest.raises(Error, match="is for classes"):
        read(["1.5", "2.5"], task="regression", levels=".")


@pytest.mark.parametrize(
    ("labels", "mark"),
    [
        (["k__A; p__B; g__C", "k__A; p__B; g__D", "k__A; p__E; g__F"], ";"),
        (["k__A|p__B", "k__A|p__C"], "|"),
        (["d:A,p:B,g:C", "d:A,p:B,g:D"], ","),
        (["1.1.1.1", "1.1.1.-", "3.4.21.4"], "."),
        (["a.1.1.2", "a.1.2.1", "b.1.1.1"], "."),
        (["/Arts/Music", "/Arts/Film", "/Sport"], "/"),
        (["Smith, John", "Smith, Jane"], None),
        (["1.1", "1.2", "2.5"], None),
        (["2020.01.05", "2020.01.06"], None),
        (["HIV/AIDS", "Flu", "N/A"], None),
        (["a", "b", "a;b", "a;c", "c"], None),
    ],
)
def test_init_finds_the_mark_between_ranks(labels, mark, cli):
    assert lineage_separator(set(labels)) == mark
    rows = zip(*columns(labels * 4).values(), strict=True)
    Path("data.tsv").write_text("text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows))
    cli("init", "data.tsv")
    assert yaml.safe_load(Path("pipeline.yaml").read_text())["data"].get("labels", {}).get("levels") == mark


def test_a_run_on_flat_lineages_advises_levels(warnings):
    read(["1.1.1.1", "1.1.1.2", "2.7.1.1"])
    assert "set data.labels.levels to '.'" in warnings[0]
