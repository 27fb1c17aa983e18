"""The docs' examples work, their links lead somewhere, and the generated pages are current."""

import re
import shlex
import subprocess
import sys
from importlib import import_module
from operator import attrgetter

import jsonschema
import pytest
import typer
import yaml

import seqsvm
from scripts.write_reference import files
from seqsvm.cli.app import app
from seqsvm.pipeline.extends import bundled_files
from seqsvm.pipeline.load import load_pipeline
from seqsvm.pipeline.schema import json_schema
from tests.pages import JOBS, PAGES, ROOT, blocks

OTHER_THAN_JOBS = [page for page in PAGES if page not in JOBS]  # tests/jobs follows those from start to end


def pages_with(language, pages=PAGES):
    return pytest.mark.parametrize("page", [p for p in pages if blocks(p, language)], ids=lambda p: p.name)


def commands(page):
    lines = (command for block in blocks(page, "console") for command, _ in block.commands())
    words = (shlex.split(part, comments=True) for line in lines for part in re.split(r" [|>] ", line))
    return [command[1:] for command in words if command[0] == "seqsvm"]


@pages_with("python", OTHER_THAN_JOBS)
def test_python_examples_run(page, tmp_path):
    script = "\n".join(block.text for block in blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with("yaml", OTHER_THAN_JOBS)
def test_yaml_examples_are_valid_pipelines(page, tmp_path):
    for block in (found.text for found in blocks(page, "yaml")):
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


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\((docs/[^)#]*)", (ROOT / "README.md").read_text("utf-8"))
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= set(linked)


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


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == seqsvm.__version__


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
