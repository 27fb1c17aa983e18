"""Writes the files that stand for a format version: a small model of each kind, and a run folder.

Stored files are never written again. When a format number rises, add a folder for it:

    python -m tests.formats.kinds 2

When stage types are added within a format, store just the kinds that use them:

    python -m tests.formats.kinds 1-searched placed variants context phrases
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import yaml

import seqsvm
from seqsvm.data.matrices.write import write_matrix
from tests import samples

FOLDER = Path(__file__).parent

_XY, _NEW_XY = np.split(np.random.default_rng(0).normal(size=(33, 2)).round(3), [30])
_BLOBS = (3 * np.eye(8)[np.arange(400) % 8] + np.random.default_rng(0).normal(size=(400, 8))).round(2)
_IDS = [f"item{number}" for number in range(8)]
_DNA = {"content": ["ACGTTGCAAC", "ACGTTGCATT", "GGGCCCGGAT", "GGGCCAGGAT"], "label": list("aabb")}
_NEW_PROTEINS = samples.proteins(3, seed=1)["content"]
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
}
RUN = {
    "data": {"corpus": "viral"},
    "kernels": {"letters": {"type": "spectrum", "k": 1}},
    "models": {"svm": {"type": "svm", "input": "letters"}},
}


def answers(model, items):
    found = {"labels": model.predict(items), "scores": model.decision_function(items).tolist()}
    for key, method in [("probabilities", model.predict_proba), ("familiarity", model.familiarity)]:
        with suppress(seqsvm.Error):  # not every model gives these
            found[key] = method(items).tolist()
    with suppress(seqsvm.Error):
        found["confidences"] = [each for ranks in model.confidences(items) for each in ranks.values()]
    return found


def write(folder, kinds):
    folder.mkdir()
    os.chdir(folder)  # so that every stored path is relative
    if "supplied" in kinds:
        write_matrix(Path("matrix.csv"), (_XY[:8] @ _XY[:8].T).round(6), _IDS, _IDS, None, None)
    stages, lines = yaml.safe_load((FOLDER / "kinds.yaml").read_text()), []
    for kind in kinds:
        data, items = KINDS[kind]
        for name, model in seqsvm.run({"data": data, **stages[kind]}).models.items():
            model.save(f"models/{kind}-{name}.seqsvm")
            lines.append(f' "{kind}-{name}": {json.dumps({"items": items, **answers(model, items)})}')
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    if folder.name.isdigit():
        seqsvm.run(RUN, "run")


if __name__ == "__main__":
    write(FOLDER / sys.argv[1], sys.argv[2:] or list(KINDS))
