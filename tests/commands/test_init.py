import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.data.reading import workbook, write, write_all
from tests.samples import documents, proteins, tagged_documents, write_csv, write_fasta

ONLY_SVM = [word for name in ("nb", "knn", "tree") for word in ("--set", f"models.{name}=null")]
QUICK = {
    "text": {
        "features": {"counts": {"type": "words"}},
        "kernels": {"kernel": {"type": "cosine", "input": "counts"}},
    },
    "sequences": {"kernels": {"kernel": {"type": "spectrum", "k": 3}}},
}


def data_of(path="pipeline.yaml"):
    return yaml.safe_load(Path(path).read_text(encoding="utf-8"))["data"]


def run(cli, *options, pipeline="pipeline.yaml"):
    cli("run", pipeline, "--out", "out", "--quiet", *options)
    return json.loads(Path("out/metrics.json").read_text())


def fasta(headers):
    sequences = proteins(len(headers))["content"]
    return "".join(f">{header}\n{residues}\n" for header, residues in zip(headers, sequences, strict=True))


def test_a_spreadsheet_is_two_commands_from_a_model(cli):
    data = documents(30)
    cells = [
        (900 + n, "Help", text, label) for n, (text, label) in enumerate(zip(*data.values(), strict=True))
    ]
    write(
        "my tickets.xlsx", workbook(["March"], [], ("Ticket #", "Via", "What happened", "Category"), *cells)
    )
    said = cli("init", "my tickets.xlsx").out
    for finding in ("30 documents", "column What happened", "Not read: column Via", "farm, money, ships"):
        assert finding in said
    assert data_of()["columns"] == {"id": "Ticket #", "label": "Category", "content": "What happened"}
    metrics = run(cli)
    assert (set(metrics["models"]), metrics["models"]["svm"]["accuracy"]) == ({"svm", "nb", "knn", "tree"}, 1)


def test_the_commented_examples_are_valid(cli, tmp_path):
    cli("init", write_csv(tmp_path / "t.csv", documents(30)))
    path = Path("pipeline.yaml")
    path.write_text(re.sub(r"(?m)^# (?= *\w+:)", "", path.read_text()))
    assert set(run(cli)["models"]) == {"svm", "nb", "knn"}


def test_the_pipeline_moves_with_its_data(cli):
    write_all({"a/data/p.fa": fasta([f"sp|P{n}|X" for n in range(9)])})
    write("a/data/l.csv", "".join(f"P{n},{'xy'[n % 2]}\n" for n in range(9)))
    cli("init", "a/data/p.fa", "--label-from", "a/data/l.csv", "-o", "a/jobs/p.yaml")
    shutil.move("a", "b")
    assert run(cli, *ONLY_SVM, pipeline="b/jobs/p.yaml")["data"]["test"] == 9


def test_an_existing_file_is_replaced_only_on_request(cli, tmp_path):
    path, _ = write_csv(tmp_path / "t.csv", documents(9)), write("pipeline.yaml", "mine")
    assert "--force" in cli("init", path, code=2).err
    assert Path("pipeline.yaml").read_text() == "mine"
    cli("init", path, "--force")
    assert data_of()["train"] == "t.csv"


def test_it_writes_the_separator(cli, tmp_path):
    said = cli("init", write_csv(tmp_path / "t.csv", tagged_documents()))
    assert (data_of()["labels"], data_of()["task"]) == ({"separator": "|"}, "multilabel")
    assert "3 categories" in said.out
    assert "warning" not in said.err


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Set", ["train", "test"], "split"),
        ("fold", ["train", "test"], "split"),
        ("partition", [0, 1, 2], "fold"),
        ("cluster", range(30), "group"),
        ("fold", [0], None),
        ("split", ["train", "dev"], None),
    ],
)
def test_it_finds_columns_that_lay_out_the_split(cli, name, values, role):
    cells = zip(*documents(60).values(), np.resize(values, 60), strict=True)
    cli("init", write("t.csv", f"text,label,{name}\n" + "".join(f"{a},{b},{c}\n" for a, b, c in cells)))
    assert data_of()["columns"] == {"content": "text", "label": "label"} | ({role: name} if role else {})


def test_it_writes_what_is_unusual_about_a_file(cli):
    cells = zip(*documents(12).values(), strict=True)
    write("t.csv", "".join(f"{label};{text} café\n" for text, label in cells).encode("cp1252"))
    assert "seems to be in cp1252" in cli("init", "t.csv").out
    assert [data_of()[key] for key in ("encoding", "delimiter", "header")] == ["cp1252", ";", False]
    assert "cp1252" not in cli("check", "pipeline.yaml").err


def test_it_guesses_regression(cli):
    cli("init", write("t.csv", "x,y\n" + "".join(f"{n / 7},{n * n / 9}\n" for n in range(30))))
    assert data_of() == {
        "train": "t.csv",
        "kind": "vectors",
        "task": "regression",
        "columns": {"content": ["x"], "label": "y"},
    }


@pytest.mark.parametrize(
    "header",
    [
        "{label}",
        "p{n} {label}",
        "p{n}|{label}",
        "{label}_{n}",
        "p{n} len={n} class={label} set=1",
        "p{n} [label={label}]",
    ],
)
def test_it_finds_labels_in_headers(cli, header):
    headers = [header.format(n=n, label=["kinase", "channel"][n % 2]) for n in range(12)]
    assert "2 categories: channel, kinase" in cli("init", write("p.fa", fasta(headers))).out


def test_words_of_descriptions_are_not_taken_for_labels(cli):
    headers = [f"p{n} Putative {'protein' if n % 3 else f'ligase{n}'} number {n}" for n in range(30)]
    assert "cannot tell where the labels are" in cli("init", write("p.fa", fasta(headers)), code=2).err
    cli("init", "p.fa", "--task", "clustering")


@pytest.mark.parametrize("inputs", [["d"], ["d/p.fa", "d/l.csv"]])
def test_it_finds_a_table_of_labels_beside_sequences(cli, inputs):
    write_all({"d/p.fa": fasta("abcd"), "d/l.csv": "a,x\nb,y\nc,x\nd,y\n", "d/README.md": "About"})
    cli("init", *inputs)
    assert (data_of()["train"], data_of()["labels"]) == (inputs[0], {"from": "table", "path": "d/l.csv"})


def test_where_it_cannot_tell_it_shows_candidates_that_work(cli):
    write("p.fa", fasta([f"d{n}/{'ab'[n % 2]}.{n % 4}.1.{n}" for n in range(24)]))
    shown = re.findall(r"--pattern '(.+)' gives (\d+) values", cli("init", "p.fa", code=2).err)
    assert [count for _, count in shown] == ["2", "4"]
    for pattern, count in shown:
        assert f"{count} categories" in cli("init", "p.fa", "--pattern", pattern, "--force").out
    cells = zip(*documents(12).values(), strict=True)
    write("t.csv", "ask,reply,team,urgent\n" + "".join(f"{a},{a},{b},{len(a) % 2}\n" for a, b in cells))
    assert "ask, reply. Set data.columns.content (--content" in cli("init", "t.csv", "--force", code=2).err
    assert "team, urgent. Set" in cli("init", "t.csv", "--content", "ask", "--force", code=2).err
    cli("init", "t.csv", "--content", "ask", "--label", "team", "--force")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kind", "proteins"], "data.kind: should be"),
        (["--label", "family"], "is not a table"),
        (["-"], "standard input"),
    ],
)
def test_flags_that_cannot_hold(cli, tmp_path, options, message):
    assert message in cli("init", write_fasta(tmp_path / "p.fa", proteins(9)), *options, code=2).err
    assert not Path("pipeline.yaml").exists()


@pytest.mark.parametrize(
    ("folder", "train", "test", "expected"),
    [
        ("sms", "sms.tsv", None, (5574, 5574, 2, "multiclass")),
        ("nltk", "reuters.zip", None, (7769, 3019, 90, "multilabel")),
        ("ctcf", "CTCF.train.fasta", "CTCF.test.fasta", (2000, 2000, 2, "multiclass")),
        ("deeploc2", "partition0.csv", None, (5963, 5963, 10, "multilabel")),
    ],
)
def test_real_data_runs_as_init_reads_it(cli, corpus, folder, train, test, expected):
    cli("init", corpus(folder) / train, *(["--test", corpus(folder) / test] if test else []))
    stages = QUICK["text" if data_of()["kind"] == "text" else "sequences"]
    models = {"svm": {"type": "svm", "input": "kernel"}}
    quick = {**stages, "models": models, "evaluation": {"max_identity": None}}  # clustering takes minutes
    write("quick.yaml", yaml.safe_dump({"extends": ["pipeline.yaml"], **quick}))
    metrics = run(cli, pipeline="quick.yaml")
    assert tuple(metrics["data"][key] for key in ("train", "test", "categories", "task")) == expected
    assert metrics["models"]["svm"]["macro"]["roc_auc"] > 0.55


def tickets(header, row):
    cells = enumerate(zip(*documents(60).values(), strict=True))
    return write("t.csv", header + "\n" + "".join(row(n, text, label) + "\n" for n, (text, label) in cells))


def test_a_row_that_was_exported_twice_does_not_cost_the_ids(cli):
    cli("init", tickets("Ticket #,text,label", lambda n, text, label: f"T-{min(n, 57)},{text},{label}"))
    assert data_of()["columns"]["id"] == "Ticket #"


def test_a_column_that_never_repeats_is_the_better_id(cli):
    cli("init", tickets("user id,post id,text,label", lambda n, a, b: f"{min(n, 57)},{n},{a},{b}"))
    assert data_of()["columns"]["id"] == "post id"


def test_it_names_the_other_columns_that_could_be_the_label(cli):
    tickets("text,Tags,Team,Hours", lambda n, text, label: f"{text},{label},{'ab'[n % 2]},{n % 3}")
    assert "To predict Team instead, give --label." in cli("init", "t.csv").out
    assert "instead" not in cli("init", "t.csv", "--label", "Team", "--force").out


def test_it_names_the_sheet_that_it_chose(cli):
    table = [("text", "label"), *zip(*documents(12).values(), strict=True)]
    write("t.xlsx", workbook(Notes=[["An export"]], March=table))
    assert "on the sheet March" in cli("init", "t.xlsx").out


def test_a_stray_word_does_not_make_classes_of_numbers(cli):
    tickets("text,target", lambda n, text, _: f"{text},{'n/a' if n == 5 else n // 2 / 10}")
    assert "t.csv:7: 'n/a' is not a finite number" in cli("init", "t.csv", code=2).err
    write("p.yaml", "data: {train: t.csv}")
    assert "set data.task to regression" in cli("check", "p.yaml").err
    assert "regression" not in cli("check", "p.yaml", "--set", "data.task=multiclass").err


def test_the_last_key_of_uniprot_headers_is_not_a_label(cli):
    headers = [f"sp|P{n}|N{n} Protein {n} PE=1 SV={1 + n % 2}" for n in range(12)]
    assert "cannot tell where the labels are" in cli("init", write("p.fa", fasta(headers)), code=2).err


@pytest.mark.parametrize("table", [["--label-from", "l.tsv"], ["l.tsv"]])
def test_a_wide_table_of_labels_has_its_column_chosen(cli, table):
    write("p.fa", fasta([f"P{n}" for n in range(24)]))
    cells = "".join(f"P{n}\t{'yn'[n % 2]}\t{'abc'[n % 3]}\t{n / 7}\n" for n in range(24))
    write("l.tsv", "Entry\tReviewed\tFamily\tMass\n" + cells)
    assert "column Reviewed of l.tsv, which also has Family, Mass" in cli("init", "p.fa", *table).out
    cli("init", "p.fa", *table, "--force", "--label", "mass")
    assert data_of()["task"] == "regression"
    assert "holds the ids" in cli("init", "p.fa", *table, "--force", "--label", "Entry", code=2).err
    cli("init", "p.fa", *table, "--force", "--label", "family")
    said = cli("check", "pipeline.yaml")
    assert "a (8), b (8), c (8)" in said.out
    assert "warning" not in said.err


def test_force_does_not_replace_the_data(cli):
    before = Path(write("p.fa", fasta("abab"))).read_text()
    assert "one of the inputs" in cli("init", "p.fa", "-o", "p.fa", "--force", code=2).err
    assert Path("p.fa").read_text() == before


def test_a_candidates_values_are_counted_in_all_the_headers(cli, monkeypatch):
    monkeypatch.setattr("seqsvm.commands.init.headers._SAMPLE", 20)
    headers = [f"p{n} class={'rare' if n == 1 else 'ab'[n % 4 // 2]}" for n in range(30)]
    said = cli("init", write("p.fa", fasta(headers))).out
    assert "gives 3 values" in said
    assert "min_count" in said


def test_columns_joined_by_commas_get_a_hint(cli):
    tickets("ask,reply,team", lambda n, text, label: f"{text},{text},{label}")
    assert "repeat the option" in cli("init", "t.csv", "--content", "ask,reply", code=2).err
