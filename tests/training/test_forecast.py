import json
import re
import time
from contextlib import nullcontext
from itertools import count

import numpy as np
import pytest

import seqsvm
from seqsvm.cli.console import ConsoleListener
from seqsvm.commands.check import check_pipeline
from seqsvm.core import memory
from seqsvm.core.items import Items
from seqsvm.core.progress import expect, listening, step
from seqsvm.kernels.counting.windowed import WindowPoints
from seqsvm.learners import KNN
from seqsvm.pipeline.load import load_pipeline
from seqsvm.tasks import MULTICLASS
from seqsvm.tasks.base import Target
from seqsvm.training.forecast.growth import Parabola, PowerLaw
from seqsvm.training.forecast.samples import samples_of
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("fixed", "power"), [(0, 1), (0, 2), (0.02, 1), (0.02, 1.5), (0.02, 2)])
def test_growth_finds_a_power_law_beneath_a_fixed_cost(fixed, power):
    def seconds(items):
        return fixed + (items / 2000) ** power

    growth = PowerLaw(2, timed=[(items, seconds(items)) for items in (100, 300, 900)])
    assert growth.seconds(8100) == pytest.approx(seconds(8100), rel=0.3)


@pytest.mark.parametrize("samples", [(300, 900), (33, 100, 300, 900)])
def test_a_matrix_is_timed_as_counting_items_and_multiplying_pairs(samples):
    def seconds(items):
        return items / 1000 + (items / 2000) ** 2

    growth = Parabola(timed=[(items, seconds(items)) for items in samples])
    assert growth.seconds(20_000) == pytest.approx(seconds(20_000))


@pytest.mark.parametrize(("compiling", "seconds", "runs"), [(100, 1, 2), (0.0625, 1.0625, 1)])
def test_work_is_timed_again_unless_compiling_was_a_small_part(monkeypatch, compiling, seconds, runs):
    from seqsvm.core.compiled import global_compiler_lock

    clock, calls = [0.0], count()
    monkeypatch.setattr(time, "process_time", lambda: clock[0])

    def work():
        clock[0] += 1
        if not next(calls):
            with global_compiler_lock, global_compiler_lock:
                clock[0] += compiling

    growth = PowerLaw(2)
    growth.time(10, work)
    assert (growth.timed, next(calls)) == ([(10, seconds)], runs)


def test_samples_take_small_classes_whole():
    labels = np.arange(9000) // 3
    target = Target(MULTICLASS, tuple(map(str, range(3000))), labels[:, None] == np.arange(3000))
    drawn = list(samples_of(target))
    assert [len(rows) for rows in drawn] == pytest.approx([111, 333, 1000], abs=3)
    assert all(len(np.unique(labels[rows])) <= len(rows) / 3 + 1 for rows in drawn)


@pytest.fixture
def slow_neighbours(monkeypatch):
    """On the clock that the rehearsal reads, only kNN takes time: 0.1 s an item, and on one thread."""
    clock, train = [0.0], KNN.train

    def slowly(learner, inputs, rows, target):
        clock[0] += 0.1 * len(rows)
        return train(learner, inputs, rows, target)

    monkeypatch.setattr(KNN, "train", slowly)
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    monkeypatch.setattr("seqsvm.training.forecast.seconds.thread_count", lambda: 1)
    models = {"svm": {"type": "svm", "input": "linear"}, "knn": {"type": "knn", "input": "linear"}}
    return samples.text_pipeline(samples.documents(900)) | {"models": models}


def test_the_estimate_counts_every_fold_and_is_recorded(slow_neighbours, tmp_path):
    record = json.loads((seqsvm.run(slow_neighbours, tmp_path / "run").folder / "run.json").read_text())
    trainings = 5 * 0.1 * 720 + 0.1 * 900
    assert trainings <= record["estimated_seconds"] <= trainings + record["seconds"] + 5
    assert memory.resident() / 2 < record["planned_memory"] <= record["memory_budget"]


def test_check_names_the_costly_part_and_the_quicker_choice(slow_neighbours):
    assert check_pipeline(load_pipeline(slow_neighbours, {}))["Time"][1] == (
        "The costliest part is cross-validating knn, at about 6 minutes; for a quicker run, "
        "give a test set, or fewer `evaluation.folds`."
    )


@pytest.mark.parametrize("kernel", ["homology", "spectrum"])
def test_no_part_of_a_rehearsal_fails(monkeypatch, kernel):
    """A failure is passed over, and would leave that model's time out of the estimate."""
    monkeypatch.setattr("seqsvm.training.forecast.rehearsal._only_a_trial", nullcontext)
    sides = {"train": samples.families(30, 10), "test": samples.families(30, 1)}
    pipeline = {"data": sides, "preset": "quick", "kernels": {"kernel": {"type": kernel}}}
    assert check_pipeline(load_pipeline(pipeline, {}))["Time"][0].startswith("It should take")


def test_the_rehearsal_changes_no_result(tmp_path):
    pipeline = {"data": {"train": samples.documents(300, noise=0.6)}, "evaluation": {"folds": 2}}
    assert seqsvm.run(pipeline, tmp_path / "run").metrics["models"] == seqsvm.run(pipeline).metrics["models"]


def test_progress_gives_the_time_left(capsys):
    with listening(ConsoleListener()):
        expect(300)
        with step("Training"):
            pass
        expect(None)
        with step("Writing"):
            pass
    first, second = capsys.readouterr().err.splitlines()
    assert first.endswith("; about 5 minutes left in all")
    assert "left" not in second


def test_the_figure_of_a_refusal_will_do_as_the_budget(monkeypatch):
    monkeypatch.setattr(memory, "resident", lambda: 200_000_000)
    pipeline = {"data": {"train": samples.documents(600)}, "preset": "quick", "evaluation": {"folds": 2}}
    with pytest.raises(seqsvm.Error, match="but the memory budget is 220 MB") as refusal:
        seqsvm.run(pipeline, memory="220MB")
    needed = re.search(r"needs (\d+) MB", str(refusal.value))[1]
    assert seqsvm.run(pipeline, memory=f"{needed}MB").metrics["models"]["svm"]["accuracy"] > 0.9
    with pytest.raises(seqsvm.Error, match="but the memory budget"):
        seqsvm.run(pipeline, memory=f"{0.9 * int(needed)}MB")


def test_a_search_that_cannot_fit_gives_a_figure_for_the_whole_run(monkeypatch):
    monkeypatch.setattr(memory, "resident", lambda: 200_000_000)
    with pytest.raises(seqsvm.Error, match=r"comparing the candidates .* The whole run may need \d+ MB"):
        seqsvm.run({"data": {"train": samples.documents(900)}}, memory="210MB")


def test_a_tight_budget_scores_in_pieces_with_the_same_result(monkeypatch):
    data = samples.proteins()
    stages = {"kernels": {"pairs": {"type": "spectrum", "k": 2}, "rbf": {"type": "rbf", "input": "pairs"}}}
    pipeline = {"data": {"train": data}, "models": {"svm": {"type": "svm", "input": "rbf"}}, **stages}
    roomy, tight = (seqsvm.run(pipeline).models["svm"] for _ in range(2))
    expected = roomy.decision_function(data["content"])

    items = Items(list(map(str, range(len(expected)))), {"content": data["content"]})
    shapes, cross = [], WindowPoints.cross
    monkeypatch.setattr(WindowPoints, "cross", lambda *given: shapes.append(given[2].shape) or cross(*given))
    monkeypatch.setattr(memory, "LEAST_PIECE", 20_000)
    with memory.limit_memory(1):
        scores = np.vstack([batch.scores for _, batch in tight._predictor.batches(items)])
    np.testing.assert_allclose(scores, expected, atol=1e-6)
    assert max(rows for rows, _ in shapes) < len(data["content"]) / 2
    assert len({columns for _, columns in shapes}) <= 2 < len(shapes) / 4
