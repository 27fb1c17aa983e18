"""Models of lineages: their answers, confidences, figures and promise."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import seqsvm
from seqsvm.core.lineages import Tree
from seqsvm.core.threads import limit_threads
from seqsvm.learners.lineages.descent import descend
from seqsvm.learners.lineages.rule import LineageRule
from seqsvm.metrics.lineages import measure_lineages
from seqsvm.metrics.marks import one_label_each
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import AllScores
from seqsvm.tasks.base import Target
from seqsvm.tasks.lineages import Lineages
from seqsvm.training.calls import FoldScores
from seqsvm.training.lineages.learn import learn_lineages
from seqsvm.training.training_set import TrainingSet
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LINEAGES = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(".".join)
TAXA = samples.taxa()


def some(wanted):
    rows = [row for row, label in enumerate(TAXA["label"]) if wanted(row % 6, label)]
    return {name: [column[row] for row in rows] for name, column in TAXA.items()}


TRAIN = some(lambda copy, label: copy < 5 and "g__2" not in label)
TEST = some(lambda copy, label: copy == 5 and "g__2" not in label)
NEW_GENERA = some(lambda copy, label: "g__2" in label)


def pipeline(train=TRAIN, test=None, labels=None, **svm):
    data = {"train": train, "labels": {"levels": ";", **(labels or {})}} | ({"test": test} if test else {})
    return {
        "data": data,
        "kernels": {"kmers": {"type": "spectrum", "k": 6}},
        "models": {"svm": {"type": "svm", "input": "kmers", **svm}},
    }


@pytest.fixture(scope="module")
def model():
    return seqsvm.run(pipeline(test=TEST)).models["svm"]


def within(lineage, node):
    return f"{lineage}.".startswith(f"{node}.")


@given(st.lists(LINEAGES, min_size=1, max_size=8, unique=True), st.integers(0, 99))
def test_the_descent_follows_the_best_class_and_sums_the_shares_below_each_node(lineages, seed):
    shares = dict(zip(lineages, np.random.default_rng(seed).uniform(1, 2, len(lineages)), strict=True))
    leaf = max(shares, key=shares.get)
    while below := [each for each in shares if each.startswith(f"{leaf}.")]:
        leaf = max(below, key=shares.get)
    tree = Tree(lineages, ".")
    descent = descend(tree.paths[None], np.log([list(shares.values())]), 1.0)
    nodes = [tree.labels[node] for node in descent.paths[0] if node >= 0]
    assert nodes == [leaf[:end] for end in range(1, len(leaf) + 1, 2)]
    for node, log_odds in zip(nodes, descent.log_odds[0], strict=False):
        own = sum(share for each, share in shares.items() if within(each, node))
        named = sum(share for each, share in shares.items() if len(each) >= len(node))
        assert expit(log_odds) == pytest.approx(own / named, abs=2e-3)


@given(st.lists(st.tuples(LINEAGES, LINEAGES | st.just("")), min_size=1, max_size=12))
def test_the_figures_are_those_of_comparing_names(pairs):
    names = sorted({label for pair in pairs for label in pair} - {""})
    truth, chosen = (
        one_label_each(np.array([[*names, ""].index(label) for label in side]), len(names) + 1)[:, :-1]
        for side in zip(*pairs, strict=True)
    )
    scores, fold = AllScores(np.zeros(truth.shape)), np.zeros(len(pairs), int)
    figures = measure_lineages(ScoredItems(tuple(names), truth, scores, chosen, None, fold), ".")
    exact = np.mean([true == given for true, given in pairs])
    shorter = np.mean([true != given and (not given or within(true, given)) for true, given in pairs])
    longer = np.mean([true != given and within(given, true) for true, given in pairs])
    assert figures["lineages"] == pytest.approx(
        {"exact": exact, "shorter": shorter, "longer": longer, "no_wrong_name": exact + shorter + longer}
    )
    for level in figures["levels"]:
        end = 2 * level["level"] - 1
        known = [(true[:end], given[:end]) for true, given in pairs if len(true) >= end]
        named = [true == given for true, given in known if len(given) == end]
        assert level["support"] == len(known)
        assert level["accuracy"] == (pytest.approx(sum(named) / len(known)) if known else None)
        assert level["precision"] == (pytest.approx(np.mean(named)) if named else None)
        assert level["unchecked"] == sum(len(given) >= end > len(true) for true, given in pairs)


@limit_threads(1)
def test_the_promise_holds_on_new_items():
    names = tuple(f"{a}.{b}.{c}" for a in "abc" for b in "abc" for c in "abc")
    paths = Tree(names, ".").paths
    kinship = (paths[:, None] == paths).sum(axis=2)
    kept, depths = [], []
    for seed in range(10):
        random = np.random.default_rng(seed)
        labels = random.integers(27, size=3000)
        scores = 1.2 * kinship[labels] + random.normal(size=(3000, 27))
        target = Target(Lineages("."), names, one_label_each(labels[:1000], 27))
        training_set = TrainingSet(np.arange(1000), target)
        rule, record = learn_lineages(training_set, FoldScores(AllScores(scores[:1000]), training_set), None)
        answers = rule.answer(scores[1000:]).stopped_below(record.cut_for(0.9))
        pairs = zip(labels[1000:], answers.labels, strict=True)
        kept.append(np.mean([within(names[true], given) for true, given in pairs if given]) >= 0.9)
        species = [
            (true, given) for true, given in zip(labels[1000:], answers.labels, strict=True) if given[4:]
        ]
        assert np.mean([names[true] == given for true, given in species]) > 0.85
        depths.append(answers.depths.mean())
    assert sum(kept) >= 9
    assert 1.5 < np.mean(depths) < 2.8


def test_a_short_lineage_is_no_rival_to_the_names_below_it():
    rule = replace(LineageRule.unlearned(["a", "a.x", "a.y"], "."), intercepts=np.array([0.0, -1]))
    answers = rule.answer(np.log([[10, 9, 1], [10, 2, 1], [1, 2, 1]]))
    assert answers.labels == ["a.x", "a", "a.x"]
    assert answers.confidences[0, 1] == pytest.approx(9 / (9 + np.e), abs=1e-3)


def test_known_species_are_named_and_new_genera_stop_above_the_genus(model):
    assert model.predict(TEST["content"]) == model.predict(TEST["content"], precision=0.9) == TEST["label"]
    families = [label.split("; g__")[0] for label in NEW_GENERA["label"]]
    assert all("s__" in label for label in model.predict(NEW_GENERA["content"]))
    for options in ({"abstain": True}, {"precision": 0.9}):
        labels = model.predict(NEW_GENERA["content"], **options)
        assert (
            np.mean([label in (family, None) for label, family in zip(labels, families, strict=True)]) > 0.9
        )
    assert np.mean(np.array(labels) == families) > 0.3  # the rest get no label


def test_confidences_fall_along_a_real_path(model):
    known, new, empty = model.confidences([TEST["content"][0], NEW_GENERA["content"][0], ""])
    assert list(known) == ["f__0", "f__0; g__0", "f__0; g__0; s__0"] and min(known.values()) > 0.8
    assert list(new)[-1] in model.categories and list(new.values()) == sorted(new.values(), reverse=True)
    assert empty == {} and model.confidences([]) == []


def test_predict_and_evaluate_stop_at_the_same_ranks(model, cli):
    model.save("svm.seqsvm")
    respelled = [label.replace("; ", ";") + ";" for label in NEW_GENERA["label"]]
    samples.write_csv(Path("new.csv"), NEW_GENERA | {"label": respelled})
    expected = [label or "" for label in model.predict(NEW_GENERA["content"], precision=0.9)]
    table = cli("predict", "svm.seqsvm", "new.csv", "--precision", "0.9", "--format", "tsv").out
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    assert [row["label"] for row in rows] == expected
    assert list(rows[0])[-4:] == ["lineage", "confidence_1", "confidence_2", "confidence_3"]
    stopped = next(row for row in rows if row["label"] == "f__2")
    assert stopped["probability"] == stopped["confidence_1"] and stopped["note"] != "abstained"
    lines = cli("predict", "svm.seqsvm", "new.csv", "--precision", "0.9", "--format", "jsonl").out
    assert ["".join(json.loads(line)["labels"]) for line in lines.splitlines()] == expected

    said = cli("evaluate", "svm.seqsvm", "new.csv", "--precision", "0.9", "--out", "scored").out
    entry = json.loads(Path("scored/metrics.json").read_text())["models"]["svm"]
    assert [level["name"] for level in entry["levels"]] == ["family", "genus", "species"]
    assert entry["levels"][1]["coverage"] == np.mean(["g__" in label for label in expected])
    assert entry["coverage"] == np.mean(list(map(bool, expected)))
    assert "No wrong name" in said and "2 genus" in said


def test_a_run_stops_early_and_can_be_compared(cli):
    both = {name: TEST[name] + NEW_GENERA[name] for name in TEST}
    careful = seqsvm.run(pipeline(test=both, precision=0.9, probabilities=True), "careful")
    bold = seqsvm.run(pipeline(test=both), "bold")
    share = len(TEST["label"]) / len(both["label"])
    assert bold.metrics["models"]["svm"]["lineages"]["no_wrong_name"] == pytest.approx(share)
    entry = careful.metrics["models"]["svm"]
    assert entry["accuracy"] == entry["lineages"]["exact"] == pytest.approx(share)
    assert entry["lineages"]["no_wrong_name"] > 0.9
    assert "\tf__2\t" in Path("careful/scores/svm.tsv").read_text()
    assert "The commonest wrong names" in Path("bold/report.html").read_text()
    cli("compare", "careful", "bold")


def test_cross_validation_with_short_lineages_and_items_of_no_class():
    random = np.random.default_rng(0)
    labels = [
        label.split("s__")[0] + "s__" if row % 5 == 0 else label for row, label in enumerate(TRAIN["label"])
    ]
    repeats = [samples.mutated(random, "AT" * 75, 0.1, list("ACGT")) for _ in range(10)]
    train = {"content": TRAIN["content"] + repeats, "label": labels + ["unknown"] * 10}
    run = seqsvm.run(pipeline(train, labels={"none": "unknown"}) | {"evaluation": {"folds": 3}})
    entry = run.metrics["models"]["svm"]
    assert [level["support"] for level in entry["levels"]] == [120, 120, 96]
    assert entry["levels"][1]["accuracy"] == 1 and entry["lineages"]["no_wrong_name"] > 0.95
    assert run.models["svm"].predict([*TEST["content"], "AT" * 75]) == [*TEST["label"], None]
