import pandas as pd
import pytest

import seqsvm
from tests import samples


@pytest.fixture(scope="session")
def tickets():
    """Its index is not the rows' numbers, so a result that ignored it would join the wrong rows."""
    columns = samples.documents(90, noise=0.7)
    return pd.DataFrame({"body": columns["content"], "team": columns["label"]}, index=range(189, 99, -1))


@pytest.fixture(scope="session")
def run(tickets, tmp_path_factory):
    data = {"train": tickets, "columns": {"content": "body", "label": "team"}}
    pipeline = {"data": data, "preset": "quick", "evaluation": {"folds": 3}}
    return seqsvm.run(pipeline, tmp_path_factory.mktemp("run") / "tickets", cache=False)


@pytest.fixture(scope="session")
def model(run):
    return run.models["svm"]


@pytest.fixture(scope="session")
def protein_model():
    models = {"svm": {"type": "svm", "input": "spectrum", "probabilities": True, "keep_items": True}}
    pipeline = {"data": {"train": samples.proteins()}, "kernels": {"spectrum": {"type": "spectrum"}}}
    return seqsvm.run(pipeline | {"models": models, "evaluation": {"folds": 2}}).models["svm"]
