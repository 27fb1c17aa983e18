"""`predict --window` and `--mutations`, and the warning for long items."""

import csv
import io
import json
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqsvm
from seqsvm.data.reading import Reading
from seqsvm.data.stream import read_batches
from seqsvm.predictions.scans.mutations import substitutions
from seqsvm.predictions.scans.windows import Slider
from tests.samples import AMINO_ACIDS, MOTIFS, documents, protein, proteins, text_pipeline

PROTEIN = protein(np.random.default_rng(1), MOTIFS["kinase"], 30)


def trained(folder, data, learner="svm", **settings):
    pipeline = {
        "data": data,
        "evaluation": {"folds": 2},
        "kernels": {"words": {"type": "spectrum", "k": 3}},
        "models": {"m": {"type": learner, "input": "words", **settings}},
    }
    seqsvm.run(pipeline).models["m"].save(folder / "m.seqsvm")
    return folder / "m.seqsvm"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("proteins"), {"train": proteins()})


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "m.seqsvm"
    seqsvm.run(text_pipeline(documents()) | {"evaluation": {"folds": 2}}).models["svm"].save(path)
    return path


def rows_of(cli, model, text, *options, name="new.fasta"):
    Path(name).write_text(text)
    return list(csv.DictReader(io.StringIO(cli("predict", model, name, *options).out), delimiter="\t"))


def lines_of(cli, model, text, *options):
    Path("new.fasta").write_text(text)
    return list(
        map(json.loads, cli("predict", model, "new.fasta", "--format=jsonl", *options).out.splitlines())
    )


def slow_spans(length, size, step):
    starts = {*range(0, length - size + 1, step), max(length - size, 0)}
    return [(start + 1, min(start + size, length)) for start in sorted(starts)]


@given(
    st.lists(st.lists(st.sampled_from("ACGT"), max_size=12), min_size=1, max_size=5),
    st.integers(1, 9),
    st.integers(1, 12),
    st.sampled_from(["dna", "text"]),
)
def test_windows_do_not_depend_on_the_parts_that_an_item_comes_in(parts, size, step, kind):
    gap = " " if kind == "text" else ""
    units = [unit for part in parts for unit in part]
    expected = [(gap.join(units[a - 1 : b]), (a, b)) for a, b in slow_spans(len(units), size, step)]
    slider = Slider(size, step, kind)
    for _ in range(2):  # one item leaves nothing behind for the next
        found = [
            window
            for number, part in enumerate(parts, 1)
            for window in slider.windows("".join(unit + gap for unit in part), number < len(parts))
        ]
        assert found == expected


def test_a_window_scores_as_it_does_by_itself(cli, model):
    long = PROTEIN[:9].lower() + "--" + PROTEIN[9:] * 3
    lines = lines_of(cli, model, f">a\n{long}*\n>b\nMKVL\n>c\n", "--window=40", "--step=7")
    spans = [("a", *span) for span in slow_spans(len(long), 40, 7)]
    assert [(line["id"], line["start"], line["end"]) for line in lines] == [*spans, ("b", 1, 4), ("c", 1, 0)]
    alone = seqsvm.load(model).decision_function([long[start - 1 : end] for _, start, end in spans])
    assert np.allclose([list(line["scores"].values()) for line in lines[:-2]], alone, atol=1e-7, rtol=0)
    assert lines[-1]["note"] == "no_features"


def test_windows_go_with_rank_top_and_keep(cli, model):
    table = f"id,sequence,start\np,{'A' * 100}{MOTIFS['kinase']}{'A' * 92},x\n"
    options = "--window=8", "--rank=kinase", "--top=2", "--keep=start"
    rows = rows_of(cli, model, table, *options, name="new.csv")
    assert len(rows) == 49
    assert list(rows[0].items())[-3:] == [("input_start", "x"), ("start", "101"), ("end", "108")]
    assert rows[0]["label_1"] == "kinase"


def test_a_text_is_scanned_by_words(cli, text_model):
    text = "Wheat, barley\n\n  harvest soil. Bank loan\nrates 東京"
    rows = rows_of(cli, text_model, text, "--window=4", "--step=4", "--set=data.format=text", name="a.txt")
    assert [(row["start"], row["end"], row["label"], row["passage"]) for row in rows] == [
        ("1", "4", "farm", "Wheat, barley harvest soil."),
        ("5", "8", "money", "Bank loan rates 東"),
        ("6", "9", "money", "loan rates 東京"),
    ]


@pytest.mark.parametrize("width", [60, 10_000])
@pytest.mark.parametrize("header", ["chr1 a genome", ""])
def test_a_record_that_is_read_in_parts_has_the_same_windows(cli, model, monkeypatch, width, header):
    long = protein(np.random.default_rng(0), length=5000)
    wrapped = "\n".join(long[start : start + width] for start in range(0, len(long), width))
    text = f">a\n{PROTEIN}\n>{header}\n{wrapped}\n>\n{wrapped}"
    whole = rows_of(cli, model, text, "--window=90", "--step=70")
    monkeypatch.setattr("seqsvm.data.files.unpacked.BLOCK", 250)
    monkeypatch.setattr("seqsvm.data.files.limits.RECORD_CHARACTERS", 2000)
    assert rows_of(cli, model, text, "--window=90", "--step=70") == whole
    assert (whole[-1]["id"], whole[-1]["end"]) == ("3", "5000")
    Path("joined.fasta").write_text(text + "\nMK>b\n")
    error = cli("predict", model, "joined.fasta", "--window=90", code=2).err
    assert f"joined.fasta:{text.count(chr(10)) + 2}" in error


@pytest.mark.parametrize("line_end", ["\n", ""])
def test_reading_a_long_record_takes_no_more_memory_than_a_short_one(tmp_path, monkeypatch, line_end):
    monkeypatch.setattr("seqsvm.data.files.unpacked.BLOCK", 10_000)
    monkeypatch.setattr("seqsvm.data.stream.BATCH_CHARACTERS", 40_000)

    def peak(lines):
        (path := tmp_path / "genome.fa").write_text(">chr\n" + ("ACGTTGCA" * 100 + line_end) * lines)
        tracemalloc.start()
        batches = read_batches([str(path)], Reading(kind="dna", fields=("content",)), {}, in_parts=True)
        assert sum(len(part) for batch in batches for part in batch.items.content()) == 800 * lines
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert 1.5 * peak(2500) > peak(10_000)


def test_a_mutation_scores_as_its_mutant_does_by_itself(cli, model):
    lines = lines_of(cli, model, f">p\n{PROTEIN}\n>q\nnot a protein, but words\n", "--mutations")
    *lines, refused = lines
    names = [f"{old}{n}{new}" for n, old in enumerate(PROTEIN, 1) for new in AMINO_ACIDS if new != old]
    assert [line["mutation"] for line in lines] == names
    mutants = [PROTEIN[: int(name[1:-1]) - 1] + name[-1] + PROTEIN[int(name[1:-1]) :] for name in names]
    before, *after = seqsvm.load(model).decision_function([PROTEIN, *mutants])
    assert np.allclose([list(line["scores"].values()) for line in lines], after, atol=1e-7, rtol=0)
    assert {line["change_for"] for line in lines} == {"kinase"}
    assert np.allclose([line["change"] for line in lines], (after - before)[:, 1], atol=1e-7, rtol=0)
    worst = min(lines, key=lambda line: line["change"])
    assert int(worst["mutation"][1:-1]) - 1 - PROTEIN.index(MOTIFS["kinase"]) in range(8)
    assert (refused["mutation"], refused["change"], refused["note"]) == ("", None, "not_residues")


def test_rank_chooses_the_label_whose_change_is_given(cli, model):
    rows = rows_of(cli, model, f">p\n{PROTEIN}\n", "--mutations", "--rank=other")
    before = seqsvm.load(model).decision_function([PROTEIN])[0, 2]
    assert [float(row["change"]) + before for row in rows] == pytest.approx(
        [float(row["score:other"]) for row in rows]
    )


def test_a_regression_reads_back_the_names_of_its_mutations(cli, tmp_path):
    names = [name for _, name in substitutions(PROTEIN, "protein")][::9]
    train = {"content": names, "label": [int(name[1:-1]) / 10 for name in names]}
    model = trained(tmp_path, {"train": train, "task": "regression", "reference": PROTEIN}, "ridge")
    scan = rows_of(cli, model, f">wt\n{PROTEIN}\n", "--mutations")
    named = rows_of(
        cli, model, "\n".join(["variant", "WT", *(row["mutation"] for row in scan)]), name="v.csv"
    )
    before, *after = (float(row["value"]) for row in named)
    assert [float(row["change"]) for row in scan] == pytest.approx(np.array(after) - before, abs=1e-5)
    assert list(scan[0])[-3:] == ["mutation", "change", "sd"]


def test_substitutions_pass_over_gaps_and_stops():
    assert [name for _, name in substitutions("a-N*", "dna")] == [
        "A1C",
        "A1G",
        "A1T",
        "N2A",
        "N2C",
        "N2G",
        "N2T",
    ]


@pytest.mark.parametrize("option", ["--window=5", "--mutations"])
def test_an_empty_input_has_the_same_header(cli, model, option):
    Path("empty.fasta").write_text("")
    assert cli("predict", model, "empty.fasta", option).out.split() == list(
        rows_of(cli, model, ">a\nMKV\n", option)[0]
    )


def test_what_cannot_be_scanned_is_refused(cli, model, text_model):
    Path("new.txt").write_text("MKVL\n")
    vectors = Path("xor.seqsvm")
    next(iter(seqsvm.run("xor").models.values())).save(vectors)
    for which, options, message in [
        (model, ["--step=3"], "needs --window"),
        (model, ["--window=3", "--mutations"], "give one of them"),
        (text_model, ["--mutations"], "for proteins and DNA"),
        (vectors, ["--window=3"], "model of vectors"),
    ]:
        assert message in cli("predict", which, "new.txt", *options, code=2).err


def test_a_model_warns_of_far_longer_items(cli, model):
    Path("new.fasta").write_text(f">short\n{'MKVL' * 43}\n>titin\n{'MKVL' * 44}\n")
    warning = " ".join(cli("predict", model, "new.fasta").err.split())
    assert "1 item is far longer" in warning
    assert "titin has 176 residues, against at most 58" in warning
    assert "--window 58" in warning
    assert "longer" not in cli("predict", model, "new.fasta", "--window=58").err
    with pytest.warns(UserWarning, match="far longer"):
        seqsvm.load(model).predict(["MKVL" * 44])


def test_a_model_from_before_lengths_were_stored_is_silent():
    older = seqsvm.load(Path(__file__).parents[1] / "formats/1/models/protein-weights.seqsvm")
    with warnings.catch_warnings(action="error"):
        older.predict(["MKVL" * 5000])
