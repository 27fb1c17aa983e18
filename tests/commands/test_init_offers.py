"""What `init` offers as context, and its options for variants and presets."""

import numpy as np
import pandas as pd
import pytest
import yaml

from seqsvm.cli.app import invoke
from seqsvm.commands.init.starter import write_starter
from seqsvm.core.errors import Error
from tests.samples import sites

SIZE = 600


def starter(table, folder, **given):
    table.to_csv(folder / "t.csv", index=False)
    given = {f"data.{key}": value for key, value in given.items()}
    findings = write_starter(folder / "p.yaml", [str(folder / "t.csv")], [], given)
    return " ".join(findings), (folder / "p.yaml").read_text()


def offered(pipeline):
    assert "context" not in yaml.safe_load(pipeline)["data"]["columns"]
    return yaml.safe_load(pipeline.replace("# context:", "context:"))["data"]["columns"].get("context")


def test_context_is_offered_but_not_ids_or_what_leaks_the_label(tmp_path):
    random = np.random.default_rng(0)
    classes = np.sort(random.integers(2, size=SIZE))
    table = pd.DataFrame(
        {
            "text": [f"some words about item {number}" for number in range(SIZE)],
            "amount": np.where(random.random(SIZE) < 0.1, np.nan, random.lognormal(classes * 2).round(2)),
            "channel": np.where(random.random(SIZE) < 0.85, classes, 1 - classes).astype(str).astype(object)
            + "x",
            "opened": np.datetime64("2024-01-01") + random.integers(300, size=SIZE),
            "queue": [f"q{each}{random.integers(3)}" for each in classes],
            "refund": classes * 100 + random.random(SIZE),
            "order": random.choice(900_000, SIZE, replace=False) + 100_000,
            "customer": [f"name{number}" for number in range(SIZE)],
            "random_fold": random.integers(5, size=SIZE),
            "company": "ours",
            "due": random.choice(["01/02/2024", "03/04/2024"], SIZE),
            "label": np.array(["a", "b"])[classes],
        }
    )
    findings, pipeline = starter(table, tmp_path)
    assert offered(pipeline) == ["amount", "channel", "opened"]
    assert "amount (numbers), channel (categories), opened (dates)" in findings
    assert "may leak through: columns queue, refund." in findings
    assert "column due: 0" in findings


def test_what_is_made_from_a_measured_label_is_not_offered(tmp_path):
    random = np.random.default_rng(1)
    score = random.normal(size=SIZE)
    columns = {"logged": np.exp(score), "good": score > 0, "pH": score + random.normal(size=SIZE)}
    table = pd.DataFrame({"sequence": "MKVLAAGIW", **columns, "label": score})
    assert offered(starter(table, tmp_path)[1]) == ["pH"]


def test_a_reference_and_a_preset_are_written_down(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wt.fasta").write_text(">wt\nMKVDGWLYEF\n")
    (tmp_path / "v.csv").write_text("mutant,label\nK2R,a\nV3I:D4W,b\nWT,a\nG5A,b\n")
    invoke(["init", "v.csv", "--reference", "wt.fasta", "--preset", "quick", "-o", "p.yaml"])
    assert "a reference of 10 residues" in capsys.readouterr().out
    pipeline = yaml.safe_load((tmp_path / "p.yaml").read_text())
    assert (pipeline["preset"], pipeline["data"]["reference"]) == ("quick", "wt.fasta")
    with pytest.raises(Error, match="--preset should be quick, standard or best"):
        write_starter(tmp_path / "q.yaml", ["v.csv"], [], {}, "fast")


def from_fasta(folder, header):
    headers = [
        header.format(n=n, c=n % 3 + 1, strand="+-"[n % 2], kind=["up", "down"][n % 2]) for n in range(30)
    ]
    (folder / "p.fa").write_text("".join(map(">{}\n{}\n".format, headers, sites(30))))
    findings = write_starter(folder / "p.yaml", [str(folder / "p.fa")], [], {})
    return " ".join(findings), yaml.safe_load((folder / "p.yaml").read_text())["data"]


@pytest.mark.parametrize(
    "header",
    [
        "chr{c}:{n}00-{n}40",
        "chr{c}:{n}00-{n}40({strand})",
        "peak{n}::{c}:{n}00-{n}40",
        "NC_00000{c}.11:{n}00-{n}40",
        "chr{c}_{n}00_{n}40_{strand}",
        "hg38_{n} range=chr{c}:{n}00-{n}40 strand={strand}",
        "1",
    ],
)
def test_one_file_of_positives_gets_shuffles(tmp_path, header):
    findings, data = from_fasta(tmp_path, header)
    assert (data["negatives"], data.get("labels")) == ("shuffle", None)
    assert "Found 30 DNA sequences" in findings
    assert "1 category: positive" in findings


@pytest.mark.parametrize("header", ["chr{c}:{n}00-{n}40 {kind}", "{kind}_chr{c}:{n}00-{n}40"])
def test_a_label_beside_a_place_is_found(tmp_path, header):
    findings, data = from_fasta(tmp_path, header)
    assert "2 categories: down, up" in findings
    assert "negatives" not in data


def test_shuffles_are_offered_where_labels_may_lie_elsewhere(tmp_path, cli):
    with pytest.raises(Error, match="--negatives shuffle"):
        from_fasta(tmp_path, "s{n}")
    assert "1 category: positive" in cli("init", "p.fa", "--negatives", "shuffle").out


def test_a_table_of_peaks_gets_shuffles(tmp_path):
    table = pd.DataFrame({"chrom": ["chr1", "chr2", "chrX"] * 10, "start": range(30), "sequence": sites(30)})
    assert yaml.safe_load(starter(table, tmp_path)[1])["data"]["negatives"] == "shuffle"
    assert "3 categories" in starter(table, tmp_path, **{"columns.label": "chrom"})[0]
