"""Users' own vectors, keyed by id."""

import json

import numpy as np
import pytest

import seqsvm
from seqsvm import Error
from tests.data.reading import load, workbook, write
from tests.samples import proteins, write_fasta

FASTA = ">sp|P1|A_HUMAN x\nMKVL\n>P2 y\nWWCC\n"
IDS, MATRIX = ["P9", "P2", "P1"], np.array([[9, 9], [0.5, -2], [1, 0]])


def with_vectors(path):
    return load(write("p.fa", FASTA), labels={"pattern": " (.)"}, vectors={"esm": path})


def npy(matrix, ids):
    np.save("v.npy", matrix)
    write("v.ids", "\r\n".join(ids))
    return "v.npy"


def npz(**arrays):
    np.savez("v.npz", **arrays)
    return "v.npz"


@pytest.mark.parametrize(
    "save",
    [
        lambda: npz(ids=IDS, vectors=MATRIX),
        lambda: npz(ids=np.array(IDS, "S"), X=MATRIX.astype(np.float16)),
        lambda: npz(**dict(zip(IDS, MATRIX, strict=True))),
        lambda: npy(np.asfortranarray(MATRIX), IDS),
        lambda: write("v.csv", "id,d0,d1\nP9,9,9\nP2,0.5,-2\nP1,1,0\n"),
        lambda: write("v.csv", ",0,1\nP9,9,9\nP2,0.5,-2\nP1,1,0\n"),
        lambda: write("v.txt", "P9 9 9\nP2 0.5 -2\nP1 1 0\n"),
        lambda: write("v.xlsx", workbook(("P9", 9, 9), ("P2", 0.5, -2), ("P1", 1, 0))),
        lambda: write("v.jsonl", '{"id": "P2", "v": [0.5, -2]}\n{"id": "P1", "v": [1, 0]}\n'),
    ],
    ids=range(9),
)
def test_vectors_follow_their_ids(save):
    dataset = with_vectors(path := save())
    assert dataset.items.content("esm").tolist() == [[1, 0], [0.5, -2]]
    assert (dataset.items.content(), dataset.kind) == (["MKVL", "WWCC"], "protein")
    assert path in dataset.hashes


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda: npz(ids=IDS[:2], X=MATRIX[:2]), r"no vector for 1 item: sp\|P1"),
        (lambda: npz(ids=["P1", "P2", "P1"], X=MATRIX), "the id P1 is in both rows 1 and 3"),
        (lambda: npz(ids=IDS, X=MATRIX * [[1], [np.nan], [1]]), "the vector for P2 holds NaN"),
        (lambda: npz(ids=np.array(IDS, object), X=MATRIX), "arrays of objects are not loaded"),
        (lambda: npz(X=MATRIX), "should hold an array named ids"),
        (lambda: npy(MATRIX, IDS[:2]), "3 rows but 2 ids"),
        (lambda: write("v.npy", "text"), "needs its ids"),
        (lambda: write("v.npz", "text"), "truncated or damaged"),
        (lambda: write("v.csv", "P1,1,0\nP2,1,\n"), "v.csv:2, column 3: a number is missing"),
        (lambda: "v.npz", "there is no file"),
    ],
    ids=range(10),
)
def test_vectors_that_do_not_fit(save, message):
    with pytest.raises(Error, match=message):
        with_vectors(save())


def test_a_table_of_only_ids_and_labels():
    dataset = load(write("t.csv", "id,label\nP1,x\nP2,y\n"), vectors={"esm": npz(ids=IDS, X=MATRIX)})
    assert (dataset.kind, dataset.items.content().tolist()) == ("vectors", [[1, 0], [0.5, -2]])


def test_vectors_mix_with_a_string_kernel_in_training_and_prediction(cli, tmp_path):
    """The sequences say nothing of these labels, so only vectors that are joined rightly can score."""
    rng = np.random.default_rng(0)
    data = proteins(40) | {"label": rng.choice(["in", "out"], 40).tolist()}
    matrix = rng.normal(0, 0.1, (40, 3)) + (np.array(data["label"]) == "in")[:, None]
    order = rng.permutation(40)
    path, fasta = npz(ids=[f"p{n}" for n in order], X=matrix[order]), write_fasta(tmp_path / "p.fa", data)
    pipeline = {
        "data": {"train": fasta, "labels": {"pattern": "=(.*)"}, "vectors": {"esm": path}},
        "kernels": {
            "strings": {"type": "spectrum", "k": 3},
            "own": {"type": "rbf", "field": "esm", "sigma": 1},
            "both": {"type": "sum", "input": ["strings", "own"]},
        },
        "models": {"svm": {"type": "svm", "input": "both"}},
    }
    run = seqsvm.run(pipeline)
    assert run.metrics["models"]["svm"]["accuracy"] == 1
    model = run.models["svm"]
    model.save("m.seqsvm")
    assert "--set data.vectors.esm=FILE" in cli("predict", "m.seqsvm", fasta, code=2).err
    lines = cli("predict", "m.seqsvm", fasta, "--set", f"data.vectors.esm={path}", "--format", "jsonl").out
    scores = [list(json.loads(line)["scores"].values()) for line in lines.splitlines()]
    items = [{"content": residues, "esm": row} for residues, row in zip(data["content"], matrix, strict=True)]
    np.testing.assert_allclose(scores, model.decision_function(items), atol=1e-6)
    assert model.predict(items) == data["label"]
    narrow = npz(ids=["p0"], X=[[1.0]])
    assert (
        "the model needs 3"
        in cli("predict", "m.seqsvm", fasta, "--set", f"data.vectors.esm={narrow}", code=2).err
    )
