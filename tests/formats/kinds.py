"""Writes the files that stand for a format version: a small model of each kind, and a run folder.

Stored files are never written again. When a format number rises, add a folder for it:

    python -m tests.formats.kinds 2

When stage types, states or their fields are added within a format, store just the kinds that use them:

    python -m tests.formats.kinds 1-searched placed variants context phrases

The kind `run` is a run folder. Each release stores one:

    python -m tests.formats.kinds 1-release-0.2.0 run
"""

import json
import os
import sys
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import yaml

import seqsvm
from seqsvm.core.stage import Stage
from seqsvm.data.matrices.write import write_matrix
from seqsvm.model.file import read_model, write_model
from tests import samples
from tests.features.embedding.folders import add_dense, declare, make_bert
from tests.formats.own_kernels import OWN_KERNELS

FOLDER = Path(__file__).parent

_XY, _NEW_XY = np.split(np.random.default_rng(0).normal(size=(33, 2)).round(3), [30])
_BLOBS = (3 * np.eye(8)[np.arange(400) % 8] + np.random.default_rng(0).normal(size=(400, 8))).round(2)
_IDS = [f"item{number}" for number in range(8)]
_DNA = {"content": ["ACGTTGCAAC", "ACGTTGCATT", "GGGCCCGGAT", "GGGCCAGGAT"], "label": list("aabb")}
_NEW_PROTEINS = samples.proteins(3, seed=1)["content"]
_RANDOM_DNA = ["".join(bases) for bases in np.random.default_rng(0).choice(list("ACGT"), (40, 40))]
_VARIANTS = {
    "content": ["K2D", "K2R", "V3D", "V3I", "L4D", "K2R:V3I", "WT", "A5G"],
    "label": np.arange(8) % 3,
}
_TICKETS = samples.documents(12) | {
    "amount": [n % 3 * 10 + n for n in range(12)],
    "channel": ["web", "phone"] * 6,
}

KINDS = {  # the data to train on, and new items
    "text": ({"train": samples.documents(24)}, ["Wheat harvests", "bank loan rates", ""]),
    "tags": ({"train": samples.tagged_documents(30)}, ["wheat port cargo", "today"]),
    "protein": ({"train": samples.proteins(12)}, _NEW_PROTEINS),
    "dna": ({"train": _DNA, "kind": "dna", "positive": "a"}, ["acguugca", "ATCCGGGCCC"]),
    "vectors": ({"train": {"content": _XY, "label": _XY.prod(axis=1) > 0}}, _NEW_XY.tolist()),
    "values": ({"train": {"content": _XY, "label": _XY.sum(axis=1)}, "task": "regression"}, _NEW_XY.tolist()),
    "clusters": ({"train": {"content": _XY}, "task": "clustering"}, _NEW_XY.tolist()),
    "supplied": (
        {"train": {"id": _IDS, "label": list("abababab")}, "columns": {"content": []}},
        _IDS[:3],
    ),
    "embedded": ({"train": samples.proteins(6)}, _NEW_PROTEINS),
    "placed": ({"train": _DNA, "kind": "dna"}, ["acguugca", "ATCCGGGCCC"]),
    "variants": ({"train": _VARIANTS, "reference": "MKVLAAGIVG", "task": "regression"}, ["K2E", "V3D:A5G"]),
    "context": (
        {"train": _TICKETS, "columns": {"context": ["amount", "channel"]}},
        [{"content": "wheat port", "amount": 3, "channel": "web"}],
    ),
    "homologues": ({"train": samples.families(4, 2)}, samples.families(4, 3)["content"][-3:]),
    "cautious": (
        {"train": {"content": _BLOBS, "label": [f"c{n % 8}" for n in range(400)]}},
        [*_BLOBS[:4].tolist(), [9.0] * 8, [0.0] * 8],
    ),
    "familiar": (
        {"train": samples.documents(60, noise=0.3)},
        ["the wheat barley said", "qwfp zzyzx arst wheat"],
    ),
    "families": (
        {"train": samples.families(6, 3)},
        [samples.families(6, 4)["content"][-1], _NEW_PROTEINS[0]],
    ),
    "described": ({"train": samples.proteins(6)}, _NEW_PROTEINS),
    "nearest": ({"train": samples.documents(6)}, ["Wheat harvests!", "giraffe"]),
    "phrases": ({"train": samples.documents(12)}, ["Wheat harvests!", "giraffe."]),
    "none": ({"train": samples.documents(24), "labels": {"none": "ships"}}, ["Wheat harvests", "port cargo"]),
    "lineages": (
        {"train": samples.taxa(2, 4), "labels": {"levels": ";"}},
        [samples.taxa(2, 4)["content"][0], samples.taxa(2, 4)["content"][0][:60], "ACGT" * 9],
    ),
    "shuffles": ({"train": {"content": samples.sites(12)}, "negatives": "shuffle"}, [samples.SITE, "AT" * 9]),
    "folded": (
        {"train": {"content": samples.sites(40) + _RANDOM_DNA, "label": ["site"] * 40 + ["other"] * 40}},
        [samples.SITE * 2, "AT" * 9],
    ),
    "sparse": ({"train": samples.documents(60, noise=0.3)}, ["Wheat harvests", "port cargo", "giraffe"]),
    "letters": ({"train": samples.documents(6)}, ["Wheat harvests", "prot crago"]),
    "grid": (
        {"train": {"content": _XY, "label": _XY.prod(axis=1) > 0}},
        [*_NEW_XY.tolist(), _XY[0].tolist()],
    ),
    "ratings": (
        {"train": samples.documents(6) | {"label": np.arange(6) / 2}, "task": "regression"},
        ["Wheat harvests", "port cargo"],
    ),
    "activities": (
        {"train": samples.proteins(6) | {"label": np.arange(6) / 2}, "task": "regression"},
        _NEW_PROTEINS,
    ),
    "own": ({"train": samples.documents(6)}, ["wheat harvest", "port cargo"]),
    "embedded_locally": ({"train": samples.documents(6)}, ["Wheat harvests", "port cargo"]),
}
RUN = {
    "data": {"corpus": "viral"},
    "kernels": {
        "letters": {"type": "spectrum", "k": 1},
        "ends": {"type": "spectrum", "k": 1, "first": 30, "last": 30},
        "mix": {"type": "sum", "input": ["letters", "ends"], "weights": "search"},
    },
    "models": {"svm": {"type": "svm", "input": "mix", "probabilities": True}},
}


def answers(model, items):
    found = {"labels": model.predict(items), "scores": model.decision_function(items).tolist()}
    for key, method in [("probabilities", model.predict_proba), ("familiarity", model.familiarity)]:
        with suppress(seqsvm.Error):  # not every model gives these
            found[key] = method(items).tolist()
    with suppress(seqsvm.Error):
        found["confidences"] = [each for ranks in model.confidences(items) for each in ranks.values()]
    return found


@contextmanager
def supplied_matrix():
    write_matrix(Path("matrix.csv"), (_XY[:8] @ _XY[:8].T).round(6), _IDS, _IDS, None, None)
    yield


@contextmanager
def local_encoder():
    """A network of a few kilobytes, which declares every step that a model file can record."""
    folder = make_bert(Path("encoder"))
    declare(folder, "Dense", "Normalize", flags=["cls_token", "mean_tokens"], include_prompt=False)
    add_dense(folder, 2, 16, 5, "torch.nn.modules.activation.Tanh")
    yield
    # A model file says where its network lay in training, and a stored one must not depend on that.
    path = Path("models/embedded_locally-svm.seqsvm")
    predictor = read_model(path)
    states = {**predictor.states, "vectors": replace(predictor.states["vectors"], model=str(folder))}
    node = predictor.node.changed({"vectors.model": str(folder)})
    write_model(replace(predictor, node=node, states=states), path)


SETUPS = {  # what some kinds must be trained and saved under
    "supplied": supplied_matrix,
    "embedded_locally": local_encoder,
    "own": lambda: patch.dict(Stage.registry, OWN_KERNELS),
    "sparse": lambda: patch("seqsvm.kernels.linear.MOST_WEIGHTS", 10),  # as if for thousands of classes
}


def write(folder, kinds):
    folder.mkdir()
    os.chdir(folder)  # so that every stored path is relative
    stages, lines = yaml.safe_load((FOLDER / "kinds.yaml").read_text()), []
    for kind in kinds:
        if kind == "run":
            seqsvm.run(RUN, "run")
            continue
        data, items = KINDS[kind]
        with SETUPS.get(kind, nullcontext)():
            for name, model in seqsvm.run({"data": data, **stages[kind]}).models.items():
                model.save(f"models/{kind}-{name}.seqsvm")
                lines.append(f' "{kind}-{name}": {json.dumps({"items": items, **answers(model, items)})}')
    if lines:
        Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write(FOLDER / sys.argv[1], sys.argv[2:] or [*KINDS, "run"])
