"""A notebook, run in a real Jupyter kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

import seqsvm
from tests.report.made_up_runs import HOSTILE

CELLS = {
    "data": """
        import pandas as pd
        import seqsvm
        import seqsvm.api.progress

        seqsvm.api.progress._SECONDS_BETWEEN_DRAWINGS = 0.01  # so that even this small run is drawn
        tickets = pd.read_csv("tickets.csv", index_col=0)
        pipeline = {"data": {"train": tickets, "columns": {"content": "body", "label": "team"}}}
    """,
    "training": 'run = seqsvm.run(pipeline, "tickets", {"evaluation.folds": 3})',
    "run": "run",
    "table": "run.table()",
    "mistakes": """
        tested = run.predictions("svm")
        print(*tickets.loc[tested.index[~tested["correct"]]].index)
    """,
    "model": 'model = run.models["svm"]\nmodel',
    "explanation": "model.explain(tickets.head(12))",
    "saving": """
        model.save("tickets.seqsvm")
        seqsvm.load("tickets.seqsvm").table(tickets)["label"].to_csv("labels.csv")
    """,
    "reopened": 'seqsvm.open_run("tickets")',
    "comparison": 'seqsvm.compare({"fresh": run, "stored": "tickets"})',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("notebook")


class Client(NotebookClient):
    """Keeps each drawing of an output, where a notebook keeps only the last."""

    def process_message(self, msg, cell, cell_index):
        if msg["msg_type"] in ("display_data", "update_display_data"):
            cell.metadata.setdefault("drawings", []).append(msg["content"]["data"]["text/html"])
        return super().process_message(msg, cell, cell_index)


@pytest.fixture(scope="module")
def cells(tickets, folder):
    tickets.to_csv(folder / "tickets.csv")
    sources = [re.sub(r"(?m)^ {8}", "", source).strip() for source in CELLS.values()]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    Client(notebook, kernel_name="python3", timeout=600).execute(cwd=folder)
    return dict(zip(CELLS, notebook.cells, strict=True))


def shown(cell):
    return cell.outputs[-1]["data"]["text/html"]


def test_a_run_shows_its_verdict_and_so_does_its_folder(cells, folder):
    accuracy = seqsvm.open_run(folder / "tickets").metrics["models"]["svm"]["accuracy"]
    for name in ("run", "reopened", "comparison"):
        assert "the best accuracy" in shown(cells[name])
        assert f"{100 * accuracy:.1f}" in shown(cells[name])
    assert "always giving the commonest category" in shown(cells["run"])
    assert "<th>accuracy</th>" in shown(cells["table"])


def test_training_shows_its_steps_and_then_takes_them_away(cells):
    *during, last = cells["training"].metadata["drawings"]
    assert any("<progress" in drawing for drawing in during)
    assert "<progress" not in last


def test_the_mistakes_are_rows_of_the_users_frame(cells, folder, tickets):
    tested = seqsvm.open_run(folder / "tickets").predictions("svm")
    wrong = tickets.index[tested["label"].to_numpy() != tickets["team"].to_numpy()]
    assert len(wrong) > 0
    assert cells["mistakes"].outputs[-1]["text"].split() == list(map(str, wrong))


def test_a_model_and_an_explanation_show_themselves(cells):
    assert "90 items" in shown(cells["model"])
    explanation = shown(cells["explanation"])
    assert explanation.count("Predicted: ") == 10
    assert "<mark" in explanation and "the first 10 of 12 items" in explanation


def test_the_saved_model_labels_as_the_runs_does(cells, folder, tickets):
    labels = [line.split(",")[1] for line in (folder / "labels.csv").read_text().splitlines()[1:]]
    assert labels == seqsvm.open_run(folder / "tickets").models["svm"].predict(tickets)


def test_users_text_stays_text(tmp_path):
    script, image = HOSTILE[:2]
    train = {"content": [f"wheat {script}", f"bank {image}"] * 10, "label": [script, image] * 10}
    run = seqsvm.run({"data": {"train": train}, "preset": "quick", "evaluation": {"folds": 2}}, tmp_path)
    model, compared = run.models["svm"], seqsvm.compare({script: run, image: run})
    reviewed = seqsvm.review(run)
    for each in (model, model.explain(), model.explain(train["content"]), compared, reviewed):
        assert "&lt;img src" in each._repr_html_()
    for each in (run, seqsvm.open_run(tmp_path), model, model.explain(train["content"]), compared, reviewed):
        assert not re.search("<(script|img)", each._repr_html_())
