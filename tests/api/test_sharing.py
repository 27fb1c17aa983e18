"""What is promised of threads, fork and pickling."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from operator import methodcaller
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seqsvm
from tests import samples

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.filterwarnings("ignore:.*fork")]

STORED = Path(__file__).parent.parent / "formats/1/models"
TEXTS, PROTEINS = samples.documents(600, seed=5)["content"], samples.families(seed=0, size=8)["content"]


@pytest.fixture(scope="module")
def saved(run, tmp_path_factory):
    """The default models' files, each with items for it."""
    folder = tmp_path_factory.mktemp("proteins")
    seqsvm.run({"data": {"train": samples.families()}, "evaluation": {"folds": 2}}, folder, cache=False)
    texts = [(path, TEXTS) for path in sorted(run.folder.glob("models/*"))]
    return texts + [(path, PROTEINS) for path in sorted(folder.glob("models/*"))]


def test_threads_can_share_a_model_from_its_first_call(saved):
    for path, items in saved:
        parts = [items[start::8] for start in range(8)]
        expected = list(map(seqsvm.load(path).decision_function, parts))
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(seqsvm.load(path, threads=2).decision_function, parts * 3))
        np.testing.assert_allclose(np.vstack(found), np.vstack(expected * 3), atol=1e-6, err_msg=path.name)


def test_threads_can_train_at_once():
    pipelines = [samples.text_pipeline(samples.documents(seed=seed, noise=0.7)) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        found = [done.metrics for done in pool.map(seqsvm.run, pipelines)]
    assert found == [seqsvm.run(pipeline).metrics for pipeline in pipelines]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_a_forked_process_can_predict_and_train_after_its_parent_has(saved):
    def work():
        scores = [model.decision_function(items).tolist() for model, items in models]
        return scores, seqsvm.run(samples.text_pipeline(samples.documents(noise=0.7)), threads=2).metrics

    models = [(seqsvm.load(path, threads=2), items) for path, items in saved]
    expected = work()  # which starts the pool, whose threads the child will lack
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(work()))
    child.start()
    try:
        assert receiver.poll(120), "the child hangs"
        assert receiver.recv() == expected
    finally:
        child.kill()
        child.join()


def test_models_and_runs_can_be_sent_to_a_new_process(saved, run):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for path, items in saved:
            model = seqsvm.load(path)
            expected = model.decision_function(items)  # so it is sent with all that it has worked out since
            np.testing.assert_array_equal(pool.submit(model.decision_function, items).result(), expected)
        found = pool.submit(methodcaller("predictions", "nb"), run).result()
        pd.testing.assert_frame_equal(found, run.predictions("nb"))
        returned = pool.submit(seqsvm.run, samples.text_pipeline(samples.documents())).result()
    assert returned.models["svm"].predict(["wheat barley"]) == ["farm"]
    assert len(seqsvm.compare(returned, seqsvm.run(samples.text_pipeline(samples.documents()))).table()) == 2


@pytest.mark.parametrize("path", sorted(STORED.glob("*.seqsvm")), ids=lambda path: path.stem)
def test_every_kind_of_model_pickles_whole(path, tmp_path):
    model = seqsvm.load(path)
    model.save(tmp_path / "before")
    pickle.loads(pickle.dumps(model)).save(tmp_path / "after")
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()


def test_a_run_pickles_though_its_data_would_not():
    train = samples.documents(30)
    done = seqsvm.run(samples.text_pipeline(train | {"content": (text for text in train["content"])}))
    assert list(pickle.loads(pickle.dumps(done)).predictions()["content"]) == train["content"]
