import seqsvm
from seqsvm.core.threads import thread_count
from tests import samples


def test_a_model_predicts_on_its_own_threads(tmp_path):
    def documents():
        seen.append(thread_count())
        yield "wheat barley"

    seen = []
    trained = seqsvm.run(samples.text_pipeline(samples.documents()), tmp_path, threads=1).models["svm"]
    loaded = seqsvm.load(tmp_path / "models" / "svm.seqsvm", threads=5)
    assert trained.predict(documents()) == loaded.predict(documents()) == ["farm"]
    loaded.threads = 7
    loaded.predict(documents())
    assert seen == [1, 5, 7]
