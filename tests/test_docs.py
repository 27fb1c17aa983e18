"""The docs' examples work, their links lead somewhere, and the generated pages are current."""

import re
import shlex
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import jsonschema
import pytest
import typer
import yaml

from scripts.write_reference import files
from seqsvm.cli.app import app
from seqsvm.pipeline.extends import bundled_files
from seqsvm.pipeline.load import load_pipeline
from seqsvm.pipeline.schema import json_schema
from tests import samples

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


def commands(page):
    lines = (line.removeprefix("$ ") for block in blocks(page, "console") for line in block.splitlines())
    words = (
        shlex.split(re.split(r" [|>] ", line)[0], comments=True)
        for line in lines
        if line.startswith("seqsvm ")
    )
    return [command[1:] for command in words]


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with("yaml")
def test_yaml_examples_are_valid_pipelines(page, tmp_path):
    for block in blocks(page, "yaml"):
        jsonschema.validate(yaml.safe_load(block), json_schema())
        has_data = re.search("^(data|extends):", block, re.M)
        (tmp_path / "example.yaml").write_text(
            block + ("" if has_data else "data: {corpus: viral}\n"), "utf-8"
        )
        load_pipeline(tmp_path / "example.yaml", {})


@pages_with("console")
def test_commands_parse(page):
    known = typer.main.get_command(app).commands
    for name, *arguments in commands(page):
        known[name].make_context(name, arguments)


def test_getting_started_can_be_followed(cli, tmp_path):
    import pandas as pd

    tickets = pd.DataFrame(samples.documents(45, noise=0.3)).set_axis(["body", "team"], axis=1)
    tickets.to_excel(tmp_path / "tickets.xlsx", index=False)
    tickets[["body"]].to_excel(tmp_path / "new-tickets.xlsx", index=False)
    proteins = samples.proteins(45)
    samples.write_fasta(tmp_path / "all.fasta", proteins)
    samples.write_fasta(tmp_path / "new.fasta", samples.proteins(3, seed=1))
    for first, name in enumerate(["kinases", "proteases"]):
        samples.write_fasta(
            tmp_path / f"{name}.fasta", {key: part[first::3] for key, part in proteins.items()}
        )
    (tmp_path / "labels.tsv").write_text(
        "".join(f"p{n}\t{label}\n" for n, label in enumerate(proteins["label"]))
    )
    for command in commands(ROOT / "docs/getting-started.md"):
        if command[0] == "init":
            (tmp_path / "pipeline.yaml").unlink(missing_ok=True)
        cli(*command)
    assert (pd.read_excel(tmp_path / "labelled.xlsx")["label"] == tickets["team"]).mean() > 0.9
    assert (tmp_path / "why.html").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            }


def test_the_architecture_names_functions_that_exist():
    named = re.findall(r"`([\w/]+)\.py:([\w.]+)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert len(named) > 30
    for path, name in named:
        assert callable(attrgetter(name)(import_module(f"seqsvm.{path.replace('/', '.')}"))), name


def test_the_reference_and_schema_are_current():
    for path, text in files().items():
        assert path.read_text("utf-8") == text, "run `make reference`"


def test_the_schema_takes_the_bundled_files_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(json_schema())
    for path in bundled_files("pipelines", "configs").values():
        validator.validate(yaml.safe_load(path.read_text("utf-8")))
    for mistake in (
        "modles: {}",
        "kernels: {a: {type: mismatch, mismaches: 1}}",
        "models: {a: {type: svm, C: -1}}",
    ):
        assert not validator.is_valid(yaml.safe_load(mistake))
