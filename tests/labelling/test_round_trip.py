"""A review's sheet, read back by the pipeline beside it, holds all that the run read."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import yaml

from seqsvm.data.load import load_dataset
from seqsvm.pipeline.load import load_pipeline
from tests.labelling.sheets import read_sheet, write_sheet, write_table
from tests.samples import documents, proteins, sites, tagged_documents, taxa, text_pipeline, write_fasta

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:The negatives")

SPECTRUM = {
    "kernels": {"letters": {"type": "spectrum", "k": 3}},
    "models": {"svm": {"type": "svm", "input": "letters"}},
}
AWKWARD = [
    "=SUM(A1) wheat", "'=quoted bank", "@helpdesk port", '"wheat" and "barley', "two\nlines, bank\tloan",
    "-/- cargo", "naïve 小麦 wheat 🌾", "back\\slash bank", "# port", "a_x0041_b wheat", "007", "TRUE",
]  # fmt: skip


def contents(pipeline):
    """All that the models would be given: by side and id, the content, labels, context, group and time."""
    data = load_dataset(load_pipeline(pipeline, {}).data, distinct_ids=False)
    items, found = data.items, {}
    for row, name in enumerate(items.ids):
        group = [] if data.groups is None else np.flatnonzero(data.groups == data.groups[row])
        fields = {key: np.asarray(column[row]).tolist() for key, column in items.fields.items()}
        found[tuple(row in split.test for split in data.splits), name] = (
            fields,
            [data.target.categories[column] for column in data.target.members[[row]].indices],
            items.descriptions and items.descriptions[row],
            items.context and {key: str(column[row]) for key, column in items.context.columns.items()},
            {items.ids[other] for other in group},
            data.times is not None and str(data.times[row]),
        )
    assert len(found) == len(items)
    return found, data.kind, data.target.task.name, data.target.task.joiner, data.settings.positive


@pytest.fixture
def reviewed(cli):
    """Run a pipeline and review it. It checks that the sheet's pipeline reads what the run read."""

    def reviewed(pipeline, *arguments, sheet="sheet.csv"):
        Path("first.yaml").write_text(yaml.safe_dump(pipeline | {"evaluation": {"folds": 2}}))
        cli("run", "first.yaml", "--out", "run")
        cli("review", "run", *arguments, "-o", sheet)
        assert contents("sheet.yaml") == contents("first.yaml")
        return read_sheet(sheet) if sheet.endswith(".csv") else None

    return reviewed


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx"])
def test_awkward_text_ids_and_labels_come_back_unchanged(reviewed, ending):
    def table(name, seed):
        columns = documents(30, seed)
        names = {"farm": "=farm", "money": "007", "ships": 'a, "b"'}
        ids = [f"{start}{seed}{n}" for n, start in enumerate(["-x", "00", "SEPT"] * 10)]
        labels = [names[label] for label in columns["label"]]
        return write_table(name, {"Ticket": ids, "@body": AWKWARD + columns["content"][12:], "queue": labels})

    pipeline = text_pipeline(table("train.csv", 0), table("test.csv", 1))
    pipeline["data"]["columns"] = {"id": "Ticket", "content": "@body", "label": "queue"}
    reviewed(pipeline, sheet=f"sheet.{ending}")
    if ending == "xlsx":
        cells = [cell for row in openpyxl.load_workbook("sheet.xlsx").active for cell in row]
        assert "=SUM(A1) wheat" in [cell.value for cell in cells if cell.data_type == "s"]
        assert not [cell for cell in cells if cell.data_type == "f"]
    else:
        text = Path(f"sheet.{ending}").read_text(encoding="utf-8")
        assert text.count("=farm") == text.count("'=farm") > 0


def test_fields_context_groups_times_and_spare_columns_are_kept(reviewed):
    columns = documents(36)
    table = {
        "subject": [text[:12].strip() for text in columns["content"]],
        "body": columns["content"],
        "queue": columns["label"],
        "label": [f"old {n}" for n in range(36)],
        "label.1": ["x"] * 36,
        "customer": [f"c{n // 2}" for n in range(36)],
        "opened": [f"2024-{n // 3 + 1:02}-01" for n in range(36)],
        "amount": [str(n) if n % 5 else "" for n in range(36)],
        "agent": [f"agent {n}" for n in range(36)],
    }
    pipeline = text_pipeline(write_table("train.csv", table))
    roles = {"content": ["subject", "body"], "label": "queue", "group": "customer", "time": "opened"}
    pipeline["data"]["columns"] = roles | {"context": ["amount", "opened"]}
    write_table("new.csv", {"body": ["wheat loan"], "subject": ["both"], "Customer": ["c9"], "note": ["new"]})
    first, *rows = reviewed(pipeline, "new.csv")
    assert [first[key] for key in ("id", "label", "customer", "note")] == ["new.csv:1", "", "c9", "new"]
    row = next(row for row in rows if row["id"] == "8")
    assert [row[key] for key in ("agent", "input_label", "read_from")] == ["agent 7", "old 7", "train.csv:9"]


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_proteins_keep_their_headers_and_their_test_set(reviewed, sheet):
    sides = {
        side: write_fasta(Path(f"{side}.fasta"), proteins(24, seed)).name
        for seed, side in enumerate(["train", "test"])
    }
    write_fasta(Path("new.fasta"), proteins(6, 2))
    reviewed({"data": sides | {"labels": {"pattern": r"family=(\w+)"}}, **SPECTRUM}, "new.fasta", sheet=sheet)


def test_multilabel_items_that_are_still_to_label_are_not_taken_for_negatives(reviewed, cli):
    columns = tagged_documents(60)
    names = {"farm": "farm|field", "money": "money", "ships": "ships"}
    lines = [
        {"text": text, "tags": [names[tag] for tag in tags]}
        for text, tags in zip(*columns.values(), strict=True)
    ]
    Path("train.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    write_table("new.csv", {"text": tagged_documents(5, seed=1)["content"]})
    rows = reviewed(text_pipeline("train.jsonl"), "new.csv")
    assert [row["label"] for row in rows[:5]] == ["<to label>"] * 5
    rows[0]["label"], rows[1]["label"] = "farm|field;ships", ""
    write_sheet("sheet.csv", rows)
    found = contents("sheet.yaml")[0]
    assert len(found) == 62
    assert [found[(), row["id"]][1] for row in rows[:2]] == [["farm|field", "ships"], []]


def test_multilabel_proteins_in_columns_of_0_and_1_with_folds(reviewed):
    columns = proteins(30)
    flags = {name: [int(label == name) for label in columns["label"]] for name in ("kinase", "channel")}
    train = write_table("train.csv", {"sequence": columns["content"], "part": [0, 1] * 15, **flags})
    reviewed({"data": {"train": train, "columns": {"label": list(flags), "fold": "part"}}, **SPECTRUM})


def test_documents_in_folders(reviewed):
    for n, (text, label) in enumerate(zip(*documents(18).values(), strict=True)):
        Path("mail", label).mkdir(parents=True, exist_ok=True)
        Path("mail", label, f"{n}.txt").write_text(f"Dear all,\n\n{text}")
    reviewed(text_pipeline("mail"))


def test_rows_that_the_run_left_out_stay_in_the_sheet(reviewed):
    columns = documents(33)
    columns["label"][:3] = ["", "#N/A", "rare"]
    pipeline = text_pipeline(write_table("train.csv", columns))
    pipeline["data"]["labels"] = {"min_count": 2}
    rows = {row["id"]: row for row in reviewed(pipeline)}
    assert len(rows) == 33
    assert [(rows[n]["label"], rows[n]["label_as_written"]) for n in "123"] == [
        ("", ""),
        ("", "#N/A"),
        ("rare", ""),
    ]


@pytest.mark.parametrize(("none", "blank"), [("other", ""), ("", "<to label>")])
def test_items_of_no_class_stay_so(reviewed, none, blank):
    columns = documents(30)
    columns["label"] = [none if label == "ships" else label for label in columns["label"]]
    columns["label"][2] = "farm"
    pipeline = text_pipeline(write_table("train.csv", columns))
    pipeline["data"]["labels"] = {"none": none}
    new, doubted, *_ = reviewed(pipeline, write_table("new.csv", {"content": ["port cargo dock tanker"]}))
    assert (new["label"], new["suggested_label"]) == (blank, none)
    assert (doubted["id"], doubted["suggested_label"]) == ("3", none)


def test_shuffles_are_left_for_the_next_run_to_make(reviewed):
    Path("sites.fasta").write_text("".join(f">s{n}\n{site}\n" for n, site in enumerate(sites(20))))
    rows = reviewed({"data": {"train": "sites.fasta", "negatives": "shuffle"}, **SPECTRUM})
    assert sorted(row["id"] for row in rows) == sorted(f"s{n}" for n in range(20))


def test_lineages_that_were_cut_keep_their_lower_ranks_beside_them(reviewed):
    train = write_table("train.csv", taxa(families=2, copies=2))
    rows = reviewed({"data": {"train": train, "labels": {"levels": ";", "level": 2}}, **SPECTRUM})
    assert all(row["label_as_written"].startswith(f"{row['label']}; s__") for row in rows)


def test_vectors_keep_every_digit(reviewed):
    x, y = np.random.default_rng(0).normal(size=(2, 30)) / 3
    train = write_table("train.csv", {"x": x, "y": y, "label": np.where(x > y, "up", "down")})
    reviewed({"data": {"train": train}, "models": {"svm": {"type": "svm"}}}, sheet="sheet.xlsx")


def test_variants_keep_their_names_and_reference(reviewed):
    names = [f"{old}{place}{new}" for place, old in enumerate("MKVLATGH", 1) for new in "WCD"]
    train = write_table("train.csv", {"mutant": names, "label": ["dead", "dead", "live"] * 8})
    rows = reviewed({"data": {"train": train, "reference": "MKVLATGH"}, **SPECTRUM})
    assert sorted(row["id"] for row in rows) == sorted(names)


def test_two_rounds_of_the_loop(reviewed, cli):
    columns = documents(45)
    columns["label"][:2] = "ships", "ships"
    pool = write_table("pool.csv", {"content": documents(12, seed=1, noise=0.5)["content"]})
    rows = reviewed(text_pipeline(write_table("train.csv", columns)), pool, "--count", 4)
    by_id = {row["id"]: row for row in rows}
    assert {(row["id"], row["review_action"]) for row in rows[4:6]} == {("1", "check"), ("2", "check")}
    by_id["1"]["label"], by_id["2"]["review_action"] = by_id["1"]["suggested_label"], "checked"
    rows[0]["label"] = rows[0]["suggested_label"]
    write_sheet("sheet.csv", rows)
    assert "46 items" in cli("run", "sheet.yaml", "--out", "second").err
    cli("review", "second", pool, "-o", "again.csv")

    again = read_sheet("again.csv")
    assert list(again[0]) == list(rows[0])
    assert sorted(row["id"] for row in again if row["label"]) == sorted(
        [rows[0]["id"], *map(str, range(1, 46))]
    )
    assert len({row["content"] for row in again}) == len(again) == 45 + 12
    assert [again[-1][key] for key in ("id", "review_action", "read_from")] == ["2", "checked", "train.csv:3"]
    assert next(row["label"] for row in again if row["id"] == "1") == "farm"
