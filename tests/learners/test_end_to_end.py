"""Every kernel with every machine, for every task: from YAML to a saved model, and from Python alike."""

import warnings

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

import seqsvm
from seqsvm import kernels, learners
from seqsvm.core.stage import Stage

RANDOM = np.random.default_rng(0)
GROUPS, TRAIN = np.arange(60) % 3, 45
IDS = [f"item{row}" for row in range(60)]
RESIDUES = np.array(list("ACDEFGHIKLMNPQRSTVWY"))
FAMILIES = RANDOM.choice(RESIDUES, (3, 30))[GROUPS]
PROTEINS = ["".join(row) for row in np.where(RANDOM.random((60, 30)) < 0.08, RESIDUES[:1], FAMILIES)]
POINTS = (np.eye(3)[GROUPS] + RANDOM.normal(scale=0.1, size=(60, 3))).round(3)

SPECTRUM, GAPPY = kernels.Spectrum(k=2), kernels.GappyPair(max_distance=3)
PARTS = {"a": {"type": "spectrum", "k": 2}, "b": {"type": "gappy_pair", "max_distance": 3}}
KERNELS = {  # the settings in YAML, the same kernel in Python, and its items
    "linear": ({}, kernels.Linear(), POINTS),
    "cosine": ({}, kernels.Cosine(), POINTS),
    "polynomial": ({"degree": 3}, kernels.Polynomial(degree=3), POINTS),
    "sigmoid": ({"gamma": 0.7}, kernels.Sigmoid(gamma=0.7), POINTS),
    "rbf": ({"sigma": [1, 0.8, 1.2]}, kernels.Rbf(sigma=[1, 0.8, 1.2]), POINTS),
    "matern": ({"input": "a", "nu": 0.8}, kernels.Matern(kernel=SPECTRUM, nu=0.8), PROTEINS),
    "spectrum": ({}, kernels.Spectrum(), PROTEINS),
    "mismatch": ({}, kernels.Mismatch(), PROTEINS),
    "substring": ({"decay": 0.6}, kernels.Substring(decay=0.6), PROTEINS),
    "gappy_pair": ({"first": 20}, kernels.GappyPair(first=20), PROTEINS),
    "gapped_kmer": ({"l": 4, "k": 3}, kernels.GappedKmer(l=4, k=3), PROTEINS),
    "positional": ({"k": 2, "shift": 20}, kernels.Positional(k=2, shift=20), PROTEINS),
    "edit": ({"scale": 15}, kernels.Edit(scale=15), PROTEINS),
    "local_alignment": ({}, kernels.LocalAlignment(), PROTEINS),
    "homology": ({"min_bits": 25}, kernels.Homology(min_bits=25), PROTEINS),
    "precomputed": ({"path": "matrix.npz"}, SPECTRUM, PROTEINS),
    "sum": ({"input": ["a", "b"]}, kernels.Sum(kernels=[SPECTRUM, GAPPY]), PROTEINS),
    "product": ({"input": ["a", "b"]}, kernels.Product(kernels=[SPECTRUM, GAPPY]), PROTEINS),
    "repair": ({"input": "bent"}, kernels.Repair(kernel=kernels.Sigmoid()), POINTS),
}
MACHINES = {
    "svm": learners.SVM(),
    "ovo": learners.SVM(multiclass="ovo"),
    "svr": learners.SVR(),
    "knn": learners.KNN(k=3),
    "ridge": learners.Ridge(bias=True),
    "l2vm": learners.GLM(),
    "l1vm": learners.GLM(norm="l1", penalty=0.3),
    "network": learners.GLM(centroids=3, penalty=0.1),
    "rvm": learners.RVM(),
    "kmedoids": learners.KMedoids(k=3),
}
MEMBERS = np.column_stack([GROUPS == 0, GROUPS != 2])
TASKS = {  # the label column, and y
    "multiclass": (np.array(list("abc"))[GROUPS], GROUPS),
    "multilabel": (np.array(["a|b", "b", ""])[GROUPS], MEMBERS),
    "regression": (GROUPS + 0.5, GROUPS + 0.5),
    "clustering": (np.array(list("abc"))[GROUPS], GROUPS),
}


def test_every_kernel_and_machine_is_covered():
    stages = Stage.registry.items()
    assert set(KERNELS) == {name for name, stage in stages if stage.section == "kernels"}
    covered = {machine.type for machine in MACHINES.values()} | {"naive_bayes", "tree", "best_hit"}
    assert covered == {name for name, stage in stages if stage.section == "models"}


def write_pipeline(folder, kind, task, machines):
    settings, _, items = KERNELS[kind]
    table = pd.DataFrame(items, columns=list("xyz") if items is POINTS else ["sequence"])
    columns = {"content": list(table.columns), "id": "id", "label": "label", "split": "split"}
    table = table.assign(id=IDS, label=TASKS[task][0], split=["train"] * TRAIN + ["test"] * (60 - TRAIN))
    table.to_csv(folder / "items.csv", index=False)
    np.savez(folder / "matrix.npz", matrix=SPECTRUM.gram(PROTEINS), ids=IDS)
    data = {"train": "items.csv", "task": task, "columns": columns}
    data |= {"labels": {"separator": "|"}} if task == "multilabel" else {}
    parts = PARTS | {"bent": {"type": "sigmoid"}}
    inputs = np.atleast_1d(settings.get("input", [])).tolist()
    pipeline = {
        "data": data,
        "kernels": {name: parts[name] for name in inputs} | {"k": {"type": kind, **settings}},
        "models": {
            name: {"type": machine.type, "input": "k", "title": f"The {name}"}
            | machine.model_dump(exclude_unset=True)
            for name, machine in machines.items()
        },
    }
    (folder / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
    return table[TRAIN:]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", KERNELS)
def test_it_trains_reports_saves_loads_and_predicts(kind, task, tmp_path):
    machines = {name: machine for name, machine in MACHINES.items() if task in machine.tasks}
    if task == "multilabel":
        del machines["ovo"]
    new = write_pipeline(tmp_path, kind, task, machines)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(near-duplicate|not positive semi-definite)")
        run = seqsvm.run(tmp_path / "pipeline.yaml", out=tmp_path / "out")
    (tmp_path / "items.csv").unlink()

    _, kernel, items = KERNELS[kind]
    y = TASKS[task][1]
    known, across = kernel.gram(items[:TRAIN]), kernel.gram(items[TRAIN:], items[:TRAIN])
    own = kernel.gram(items[TRAIN:]).diagonal()
    for name, machine in machines.items():
        for report in "report.md", "report.html":
            assert f"The {name}" in (tmp_path / "out" / report).read_text("utf-8")
        model = seqsvm.load(tmp_path / "out" / "models" / f"{name}.seqsvm")
        scores, metrics = model.decision_function(new), run.metrics["models"][name]
        np.testing.assert_allclose(scores, run.models[name].decision_function(new), atol=1e-9)
        written = pd.read_csv(tmp_path / "out" / "scores" / f"{name}.tsv", sep="\t")
        np.testing.assert_allclose(
            scores, written.iloc[-len(new) :, -scores.shape[1] :], atol=1e-4, rtol=1e-4
        )

        direct = machine.fit(known, y[:TRAIN])
        if task == "clustering":  # equally central medoids may be numbered in any order
            assert adjusted_rand_score(y[TRAIN:], model.predict(new)) == 1
            assert adjusted_rand_score(y[TRAIN:], direct.predict(across, own)) == 1
        else:
            assert metrics["r2" if task == "regression" else "accuracy"] > 0.85, name
            np.testing.assert_allclose(scores, direct.decision_function(across), atol=0.01, err_msg=name)


def test_the_xor_example_needs_more_than_a_line():
    models = seqsvm.run("xor").metrics["models"]
    assert models.pop("linear-svm")["accuracy"] < 0.8
    assert min(metrics["accuracy"] for metrics in models.values()) >= 0.99
    assert models["network"]["kept"] == 4


def test_the_sinc_example_shows_which_machines_are_sparse():
    models = seqsvm.run("sinc").metrics["models"]
    assert max(metrics["rmse"] for metrics in models.values()) < 0.06
    kept = {name: metrics["kept"] for name, metrics in models.items()}
    assert kept["l2vm"] == 100 and max(kept["rvm"], kept["l1vm"]) < kept["svr"] / 2
