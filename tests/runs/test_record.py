import json
from types import SimpleNamespace

import pytest

import seqsvm
from seqsvm.core.progress import Listener
from seqsvm.runs.record import Recorder
from seqsvm.runs.short_paths import with_short_paths
from tests import samples


def test_no_time_is_counted_twice(monkeypatch):
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)
    monkeypatch.setattr("seqsvm.runs.record.time", clock)
    recorder = Recorder(Listener())
    with recorder.step("Reading", None):
        clock.now += 1
        with recorder.step("Reading", None), recorder.step("Parsing", None):
            clock.now += 2
        clock.now += 4
    clock.now += 8
    with recorder.step("Reading", None):
        clock.now += 16
    assert recorder.seconds == {"Reading": 23, "Parsing": 2}


def test_paths_are_cut_down_and_other_text_is_not(tmp_path, monkeypatch):
    far, here = tmp_path / "my data" / "a (1).csv", tmp_path / "work"
    for path in (far, here / "in" / "b.csv"):
        path.parent.mkdir(parents=True)
        path.touch()
    monkeypatch.chdir(here)
    assert with_short_paths(f"x ({far}:3), {here}/in/b.csv.") == "x (…/my data/a (1).csv:3), in/b.csv."
    assert with_short_paths(f"{here}/in holds no items") == "in holds no items"
    for text in ["labels /sport/golf, /usr/lib/golf and /usr", "a / b, 1/2, and/or", "https://host/usr/lib"]:
        assert with_short_paths(text) == text


def test_a_runs_warnings_name_files_without_the_machines_folders(tmp_path):
    data = samples.write_csv(tmp_path / "docs.csv", samples.documents())
    text = data.read_text()
    data.write_text(text + text.partition("\n")[0] + "\n")
    with pytest.warns(UserWarning) as told:
        seqsvm.run(samples.text_pipeline(str(data)), out=tmp_path / "run")
    assert any(str(data) in str(warning.message) for warning in told)
    recorded = json.loads((tmp_path / "run" / "run.json").read_text())["warnings"]
    (warning,) = [warning for warning in recorded if "docs.csv" in warning]
    assert str(tmp_path) not in warning
    assert warning in (tmp_path / "run" / "report.html").read_text()
