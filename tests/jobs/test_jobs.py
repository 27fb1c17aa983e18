"""Each job's page is followed on made-up files with a known answer, and must reach that answer."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import seqsvm
from tests import samples
from tests.jobs import inputs
from tests.pages import JOBS, ROOT


def metrics(run):
    return json.loads(Path("runs", run, "metrics.json").read_text())["models"]


def test_every_job_has_a_test():
    assert JOBS
    for page in JOBS:
        assert f"test_{page.stem.replace('-', '_')}" in globals()


def test_getting_started(reader):
    proteins = inputs.enzymes(["kinases", "proteases"], per_family=2, seed=1)
    for name in ("kinases", "proteases"):
        members = [residues for function, residues in proteins if function == name]
        inputs.write_fasta(f"{name}.fasta", {f"{name}{n}": residues for n, residues in enumerate(members)})
    new = inputs.enzymes(["kinases", "proteases"], per_family=1, seed=2)
    inputs.write_fasta("new.fasta", {f"new{n}": pair[1] for n, pair in enumerate(new)})

    reader.follow("docs/getting-started.md")

    assert pd.read_csv("labelled.tsv", sep="\t")["label"].tolist() == [function for function, _ in new]


def test_route_messages(reader):
    inputs.tickets(400).to_excel("tickets.xlsx", index=False)
    inputs.tickets(40, seed=1).to_excel("april.xlsx", index=False)
    inbox = inputs.tickets(40, seed=2)
    inbox.loc[40] = {"ticket": "foreign", "message": "wo bleibt mein Paket bitte sehr geehrte Damen"}
    inbox.drop(columns="team").to_excel("inbox.xlsx", index=False)

    reader.follow("docs/jobs/route-messages.md")

    routed = pd.read_excel("routed.xlsx", engine="openpyxl")
    assert routed["message"].equals(inbox["message"])
    has_team = inbox["team"].notna() & (inbox["team"] != "other")
    assert (routed["label"] == inbox["team"])[has_team].mean() > 0.85
    assert routed["label"][~has_team].isna().all()
    assert "shipping" in reader.output_of("seqsvm explain")
    assert metrics("april")["svm"]["micro"]["precision"] >= 0.95


def test_annotate_a_proteome(reader):
    functions, rng = ["kinase", "protease", "lipase"], np.random.default_rng(3)
    known = inputs.enzymes(functions, per_family=4, seed=1)
    inputs.write_fasta("enzymes.fasta", {f"sp|P{n:05}|E{n}_YEAST": pair[1] for n, pair in enumerate(known)})
    Path("functions.tsv").write_text("".join(f"P{n:05}\t{pair[0]}\n" for n, pair in enumerate(known)))
    members = inputs.enzymes(functions, per_family=1, seed=2)
    proteome = members + [("", inputs.random_sequence(rng, 120)) for _ in range(20)]
    inputs.write_fasta("proteome.fasta", {f"gene{n}": pair[1] for n, pair in enumerate(proteome)})
    inputs.write_fasta("candidates.fasta", {"gene0": members[0][1]})

    reader.follow("docs/jobs/annotate-a-proteome.md")

    assert "max_identity" in Path("pipeline.yaml").read_text()
    assert metrics("pipeline").keys() >= {"svm", "hit"}
    annotations = pd.read_csv("annotations.tsv", sep="\t", keep_default_na=False)
    truth = [function for function, _ in proteome]
    assert annotations["label"].tolist() == annotations["nearest_label"].tolist() == truth
    assert len(pd.read_csv("confirmed.tsv", sep="\t")) == len(members)
    assert "no homologue" in " ".join(reader.output_of("seqsvm inspect").split())
    assert "gene0" in Path("why.html").read_text("utf-8")


def test_find_regulatory_sites(reader):
    rng = np.random.default_rng(0)
    inputs.write_fasta("peaks.fasta", {f"chr1:{n}000-{n}100": inputs.peak(rng) for n in range(1, 41)})
    left, right = (inputs.random_sequence(rng, length, inputs.BASES) for length in (700, 500))
    inputs.write_fasta("region.fasta", {"chr2": left + samples.SITE + right})
    inputs.write_fasta("enhancer.fasta", {"enhancer": left[-40:] + samples.SITE + right[:46]})

    reader.follow("docs/jobs/find-regulatory-sites.md")

    name, start, end = Path("sites.bed").read_text().splitlines()[0].split()
    assert name == "chr2"
    assert samples.SITE in (left + samples.SITE + right)[int(start) : int(end)]
    most_damaging = pd.read_csv("mutations.tsv", sep="\t")["mutation"].tail(10)
    assert most_damaging.str[1:-1].astype(int).between(41, 40 + len(samples.SITE)).all()


def test_rank_variants(reader):
    singles = np.random.default_rng(0).permutation(inputs.single_mutants())
    measured, candidates = singles[:150], singles[150:]
    inputs.write_fasta("parent.fasta", {"parent": inputs.PARENT})
    scan = pd.DataFrame({"variant": measured, "fitness": map(inputs.fitness, measured)})
    scan.to_csv("scan.csv", index=False)
    pd.DataFrame({"variant": candidates}).to_csv("candidates.csv", index=False)

    reader.follow("docs/jobs/rank-variants.md")

    for name, column in [("ranked.csv", "id"), ("singles.csv", "mutation"), ("with-sd.csv", "id")]:
        truth = pd.read_csv(name)[column].map(inputs.fitness)
        assert truth.head(10).mean() > truth.mean() + 0.3 > truth.tail(10).mean() + 0.6, name
    assert (pd.read_csv("with-sd.csv")["sd"] > 0).all()


def test_start_with_few_labels(reader):
    every = inputs.tickets(300).drop(columns="opened").set_axis(["id", "text", "label"], axis=1)
    every[:32].to_csv("first.csv", index=False)
    every[32:].drop(columns="label").to_csv("unlabelled.csv", index=False)
    truth = every.set_index("id")["label"]

    def label_the_sheet():
        sheet = pd.read_excel("round2.xlsx", engine="openpyxl")
        assert sheet["label"].isna().tolist() == [True] * 40 + [False] * 32
        sheet.assign(label=sheet["id"].map(truth)).to_excel("round2.xlsx", index=False)

    reader.follow("docs/jobs/start-with-few-labels.md", before={"seqsvm run round2": label_the_sheet})

    rest = every[32:]
    first = seqsvm.load("runs/pipeline/models/svm.seqsvm").predict(rest["text"])
    second = pd.read_csv("labelled.csv")["label"].tolist()
    assert (rest["label"] == second).mean() > (rest["label"] == first).mean()


def test_reproduce_reuters(reader, monkeypatch):
    """The corpus is swapped for a small one in its format. tests/test_corpora.py checks the real table."""
    folder = Path("corpora/reuters21578")
    folder.mkdir(parents=True)
    (folder / "stories.sgm").write_bytes(stories := inputs.reuters_stories(150).encode())
    manifest = yaml.safe_load((ROOT / "corpora/reuters21578.yaml").read_text("utf-8"))
    manifest |= {"files": {"stories.sgm": hashlib.sha256(stories).hexdigest()}, "origin": {}}
    folder.with_suffix(".yaml").write_text(yaml.safe_dump(manifest))
    monkeypatch.setattr("seqsvm.data.corpora.manifests.bundled", lambda name: Path(name).resolve())
    monkeypatch.delenv("SEQSVM_DATA", raising=False)

    reader.follow("docs/jobs/reproduce-reuters.md")

    assert len(metrics("reuters")) == 6
    assert metrics("reuters")["svm"]["micro"]["break_even"] > 0.9
    assert list(metrics("unstemmed")) == ["svm"]
    assert "harvest" in reader.output_of("seqsvm explain")
    assert "unstemmed" in reader.output_of("seqsvm compare")


def test_deploy(reader, need):
    need(shutil.which("curl") and shutil.which("sh"), "needs curl and sh")
    pipeline = samples.text_pipeline(inputs.tickets(120)[["message", "team"]])
    seqsvm.run(pipeline).models["svm"].save("tickets.seqsvm")
    monday = inputs.tickets(12, seed=1)
    Path("incoming").mkdir()
    monday.drop(columns="team").to_csv("incoming/monday.csv", index=False)

    reader.follow("docs/jobs/deploy.md")

    assert "Holds" in reader.output_of("seqsvm inspect")
    batch, rule = pd.read_csv("labelled/monday.csv"), pd.read_csv("labelled/monday.tsv", sep="\t")
    assert rule["label"].tolist() == monday["team"].tolist()
    assert (batch["label"] == monday["team"]).mean() > 0.8
