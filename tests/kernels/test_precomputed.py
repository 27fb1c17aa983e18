import gc
import gzip
import shutil
import subprocess
import weakref
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.core.errors import Error
from seqsvm.data.matrices.read import read_matrix
from seqsvm.data.matrices.write import write_matrix
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.precomputed import Precomputed, PrecomputedPoints

FORMATS = ["npz", "npy", "tsv", "csv", "libsvm"]
IDS = ["sp|P1|A", "=SUM(A1)", "-1", 'a,"b";c', "'@é", "010"]
ROWS = np.random.default_rng(0).normal(size=(6, 3))
GRAM = ROWS @ ROWS.T


def written(folder, name, matrix=GRAM, rows=IDS, columns=IDS, **extras):
    write_matrix(folder / name, matrix, rows, columns, **extras)
    return Precomputed(path=str(folder / name))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_what_is_written_is_read_back(tmp_path, format, dtype):
    path = tmp_path / f"k.{format}"
    for columns in 4, 6:  # the second must not inherit the first's column ids
        matrix = GRAM[:, :columns].astype(dtype)
        write_matrix(path, matrix, IDS, IDS[:columns], labels=list("ababab"))
        found = read_matrix(path)
        assert (found.row_ids, found.column_ids) == (IDS, IDS[:columns])
        assert (found.values.astype(dtype) == matrix).all()


def test_an_id_stays_text_in_a_table(tmp_path):
    written(tmp_path, "k.tsv")
    assert (tmp_path / "k.tsv").read_text("utf-8").split("\t")[2:4] == ["'=SUM(A1)", "-1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("k.csv", b'"a","b"\n"a",2,0.5\n"b",0.5,3'),
        ("k.csv", b"\xef\xbb\xbf;a;b\r\na;2;0,5\r\n\r\nb;0,5;3\r\n;;\r\n"),
        ("k.tsv", "\tb\ta\na\t0.5\t2\nb\t3\t5e-1\n".encode("utf-16")),
        ("k.tsv.gz", gzip.compress(b"id\ta\tb\na\t2\t.5\nb\t.5\t3\n", mtime=0)),
        ("k.svm", b"10 0:2 1:0.5 2:3\n-1 0:1 1:2 2:0.5\n"),
    ],
)
def test_files_are_read_as_other_tools_write_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "k.svm.ids").write_text("b\na\n")
    assert Precomputed(path=str(tmp_path / name)).gram(["a", "b"]).tolist() == [[2, 0.5], [0.5, 3]]


def test_arrays_are_read_as_people_save_them(tmp_path):
    np.savez_compressed(tmp_path / "k.npz", K=np.array([[2, 1], [1, 3]]), ids=[7, 8])
    np.save(tmp_path / "k.npy", [[2, 1], [1, 3]])
    (tmp_path / "names.txt").write_text("7\n8")
    for settings in {"path": "k.npz"}, {"path": "k.npy", "ids": "names.txt"}:
        kernel = Precomputed(**{key: str(tmp_path / name) for key, name in settings.items()})
        assert kernel.gram(["8", "7"]).tolist() == [[3, 1], [1, 2]]


def test_a_saved_model_scores_new_items_from_another_file(tmp_path):
    fitted, points = fit_kernel(written(tmp_path, "train.npz", GRAM[:4, :4], IDS[:4], IDS[:4]), IDS[:4])
    support = PrecomputedPoints(**dict(points.take(np.array([1, 3])).values()))
    own = GRAM.diagonal()[4:]
    new = written(tmp_path, "new.npz", GRAM[4:, 3::-1], IDS[4:], IDS[3::-1], diagonal=own)
    points, out = new.apply(fitted.state, IDS[4:]), np.empty((2, 2))
    points.cross(support, out)
    assert (out == GRAM[4:, [1, 3]]).all()
    assert (points.diagonal() == own).all()
    with pytest.warns(UserWarning, match=r"lacks k\(x, x\)"):
        written(tmp_path, "new.csv", GRAM[4:, :4], IDS[4:], IDS[:4]).apply(fitted.state, IDS[4:])
    test_by_test = written(tmp_path, "wrong.npz", GRAM[4:, 4:], IDS[4:], IDS[4:])
    with pytest.raises(Error, match="no column for 2 items"):
        test_by_test.apply(fitted.state, IDS[4:]).cross(support, out)


def test_a_matrix_is_read_once_for_a_model_and_freed_with_it(tmp_path):
    fitted, points = fit_kernel(written(tmp_path, "k.npz"), IDS)
    assert fitted.points(IDS[:2]).table is points.table
    table = weakref.ref(points.table)
    del fitted, points
    gc.collect()
    assert table() is None


@pytest.mark.parametrize("format", FORMATS)
def test_faulty_matrices_are_refused(tmp_path, format):
    name, path = f"k.{format}", tmp_path / f"k.{format}"
    for message, matrix, ids in [
        ("not symmetric", GRAM + np.eye(6, k=1), IDS),
        ("nan at row sp.P1.A, column -1", np.where(np.eye(6, k=2), np.nan, GRAM), IDS),
        ("no row for 1 item .010.", GRAM[:5, :5], IDS[:5]),
        ("more than one row for -1", GRAM, [*IDS[:5], "-1"]),
    ]:
        with pytest.raises(Error, match=message):
            written(tmp_path, name, matrix, ids, ids).gram(IDS)
    kernel = written(tmp_path, name)
    with pytest.raises(Error, match="several have the id 010"):
        kernel.gram([*IDS, "010"])
    whole = path.read_bytes()
    for size in range(0, len(whole) - 25, 13):
        path.write_bytes(whole[:size])
        with pytest.raises(Error):
            kernel.gram(IDS)
    path.unlink()
    with pytest.raises(Error, match="cannot read"):
        kernel.gram(IDS)


def test_a_matrix_must_say_which_items_it_is_of(tmp_path):
    np.save(tmp_path / "k.npy", GRAM)
    np.savez(tmp_path / "k.npz", matrix=GRAM)
    np.savez(tmp_path / "pickled.npz", matrix=GRAM, ids=np.array(IDS, object))
    for name, message in {
        "k.npy": "rows' ids",
        "k.npz": "list its items",
        "pickled.npz": "dtype=str",
    }.items():
        with pytest.raises(Error, match=message):
            read_matrix(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", FORMATS)
@given(place=st.integers(0, 10**4), noise=st.binary(max_size=4))
def test_a_mangled_file_gives_a_matrix_or_our_error(tmp_path, format, place, noise):
    path = tmp_path / f"k.{format}"
    write_matrix(path, GRAM, IDS, IDS)
    whole = path.read_bytes()
    place %= len(whole)
    path.write_bytes(whole[:place] + noise + whole[place + 2 :])
    with suppress(Error):
        assert np.isfinite(read_matrix(path).values).all()


def test_the_fingerprint_follows_the_values_and_the_ids(tmp_path):
    versions = [(GRAM, IDS), (GRAM[:5, :5], IDS[:5]), (GRAM, list("abcdef")), (GRAM, IDS)]
    prints = [written(tmp_path, "k.npy", matrix, ids, ids).fingerprint() for matrix, ids in versions]
    assert len(set(prints)) == 3
    assert prints[0] == prints[3]


@pytest.fixture
def plane(tmp_path):
    """A pipeline over 120 training and 80 test points."""
    rows = np.random.default_rng(0).normal(size=(200, 2))
    lines = [
        f"item{n},{x},{y},{'same' if x * y > 0.1 else 'other'},{'train' if n < 120 else 'test'}"
        for n, (x, y) in enumerate(rows)
    ]
    (tmp_path / "plane.csv").write_text("\n".join(["id,x,y,label,split", *lines]))
    (tmp_path / "plane.yaml").write_text(
        "data: {train: plane.csv, columns: {id: id, content: [x, y], label: label, split: split}}\n"
        "kernels: {bell: {type: rbf}}\n"
        "models: {svm: {type: svm, input: bell, C: 2}}\n"
    )
    return "plane.yaml"


def run_scores(cli, *arguments):
    cli("run", *arguments, "--out", "out")
    return pd.read_csv("out/scores/svm.tsv", sep="\t")


def test_libsvm_reads_our_export_and_predicts_as_we_do(cli, plane, tmp_path, need):
    need(shutil.which("svm-train"), "needs svm-train, from the package libsvm-tools")
    assert "1 is other" in cli("gram", plane, "bell", "-o", "k.libsvm").err
    for command in "svm-train -q -t 4 -c 2 k.libsvm model", "svm-predict -q k.libsvm.t model theirs":
        subprocess.run(command.split(), check=True)
    theirs = [{"1": "other", "2": "same"}[word] for word in (tmp_path / "theirs").read_text().split()]
    assert theirs == run_scores(cli, plane)["label"].tolist()


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_matrix_trains_the_same_model(cli, plane, format):
    cli("gram", plane, "bell", "-o", f"k.{format}")
    supplied = run_scores(cli, plane, "--set", f"kernels.bell={{type: precomputed, path: k.{format}}}")
    np.testing.assert_allclose(supplied["score:same"], run_scores(cli, plane)["score:same"], atol=5e-3)


def test_an_indefinite_matrix_is_reported_and_repaired_only_on_request(cli, tmp_path):
    (tmp_path / "items.csv").write_text("id,text,label,split\na,one,x,train\nb,two,y,train\nc,three,x,test\n")
    (tmp_path / "k.csv").write_text(",a,b\na,1,2\nb,2,1\nc,1,2\n")
    (tmp_path / "p.yaml").write_text(
        "data: {train: items.csv, columns: {id: id, content: text, label: label, split: split}}\n"
        "kernels: {mine: {type: precomputed, path: k.csv}}\n"
        "models: {svm: {type: svm, input: mine}}\n"
    )
    assert "mine is not positive semi-definite" in " ".join(cli("run", "p.yaml").err.split())
    repair = "--set", "kernels.mended={type: repair, input: mine}", "--set", "models.svm.input=mended"
    assert "semi-definite" not in cli("run", "p.yaml", *repair).err
