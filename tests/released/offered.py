"""What seqsvm offers now, seen only through its public interface, in the form of the records here.

The records describe the first release (commit 7f4d9cc) and are never regenerated.
"""

import importlib
import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

import seqsvm

HERE = Path(__file__).parent
MODULES = ["seqsvm", "seqsvm.kernels", "seqsvm.learners", "seqsvm.sklearn", "seqsvm.cli"]

# `main` takes over signals and the garbage collector, so it gets a process, which all the commands share.
COMMAND_RUNNER = """
import contextlib, io, json, sys
from seqsvm.cli import main

results = {}
for command in json.loads(sys.stdin.read()):
    sys.argv, code = ["seqsvm", *command.split()], 0
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        try:
            main()
        except SystemExit as ending:
            code = ending.code or 0
    results[command] = code, out.getvalue(), err.getvalue()
print(json.dumps(results))
"""


def record(name):
    return yaml.safe_load((HERE / f"{name}.yaml").read_text("utf-8"))


def python(script, folder, given=""):
    environment = os.environ | {"SEQSVM_CACHE": str(folder / "cache"), "COLUMNS": "200", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=given, cwd=folder, env=environment, capture_output=True, encoding="utf-8",
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout


class Session:
    """Commands that were run in a folder, one after another."""

    def __init__(self, folder, commands):
        self.folder = folder
        self.results = json.loads(python(COMMAND_RUNNER, folder, json.dumps(list(commands))))

    def output(self, command, code=0):
        found, out, err = self.results[command]
        assert found == code, f"seqsvm {command}\n{err}"
        return re.sub(r"\x1b\[[\d;]*m", "", out)


def parameters(function):
    """Each as Python writes it, without annotations. `*` goes before those that are keyword-only."""
    found = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in found if each.name != "self"]
    prefixes = {inspect.Parameter.KEYWORD_ONLY: "* ", inspect.Parameter.POSITIONAL_ONLY: "/ "}
    return [prefixes.get(each.kind, "") + str(each) for each in plain]


def named(name):
    """The object with a dotted name, such as `seqsvm.kernels.Rbf.gram`."""
    module = max((each for each in MODULES if name.startswith(f"{each}.")), key=len)
    found = importlib.import_module(module)
    for part in name.removeprefix(f"{module}.").split("."):
        found = getattr(found, part)
    return found


def results():
    """One of each kind of object that the public functions return."""
    from seqsvm.kernels import Linear, check_mercer
    from seqsvm.learners import SVM
    from seqsvm.sklearn import KernelSVC, KernelSVR, KernelTransformer

    rows, labels = np.array([[0.0, 1.0], [0.2, 0.9], [1.0, 0.1], [0.9, 0.0]]), ["a", "a", "b", "b"]
    data = {"train": {"content": rows, "label": labels}}
    stages = {"kernels": {"dot": {"type": "linear"}}, "models": {"svm": {"type": "svm", "input": "dot"}}}
    run = seqsvm.run({"data": data, "evaluation": {"folds": 2}, **stages})
    fitted = SVM().fit(Linear().gram(rows), labels)
    return {
        "run": run,
        "model": run.models["svm"],
        "fitted": fitted,
        "summary": fitted.summary,
        "mercer_check": check_mercer(np.eye(2)),
        "classifier": KernelSVC().fit(rows, labels),
        "regressor": KernelSVR().fit(rows, rows[:, 0]),
        "transformer": KernelTransformer().fit(rows),
    }


def command_line(page):
    """A help page's arguments in order, and its options with their short forms, values and defaults."""
    usage = re.search(r"Usage: (.*)", page)[1]
    arguments = [
        ("optional " if "[" in word else "") + ("many" if "..." in word else "one")
        for word in re.findall(r"\[?\{.*?\}\S*|\S+", usage.partition("[OPTIONS]")[2])
    ]
    options = {}
    for line in page.splitlines():
        if found := re.match(r"[│|\s*]{1,8}(--[\w-]+),?\s+(?:(-\w)\s+)?(\S*)", line):
            name, short, value = found.groups()
            facts = [short] if short else []
            if "|" in value:
                facts += value.split("|")
            else:
                facts.append("takes a value" if value.isupper() else "switch")
            facts += re.findall(r"\[(default: .*?|required)\]", line)
            options[name] = facts
    return {"arguments": arguments, "options": options}


def listed(page):
    """The names under each heading of `seqsvm list`."""
    sections = {}
    for line in page.splitlines():
        if line[:1].strip():
            names = sections[line.partition(",")[0].strip()] = []
        elif found := re.match(r" (\S+)", line):
            names.append(found[1])
    return sections


def forms(entry, schema):
    if "$ref" in entry:
        entry = schema["$defs"][entry["$ref"].rpartition("/")[2]]
    parts = entry.get("anyOf") or entry.get("oneOf")
    return [form for part in parts for form in forms(part, schema)] if parts else [entry]


def takes(form):
    if "enum" in form or "const" in form:
        return [json.dumps(value) for value in form.get("enum") or [form["const"]]]
    kinds = form.get("type", [])
    if isinstance(kinds, str):
        return [kinds]
    return kinds[:1] if "number" in kinds else kinds  # the others only allow for editors' guesses


def yaml_keys(schema):
    """Each key of a pipeline, by section or stage type, with its default and the values that it takes."""
    sections = {}

    def add(section, properties):
        keys = sections.setdefault(section, {})
        for key, entry in properties.items():
            if entry is True:
                continue
            keys[key] = {"takes": [each.strip('"') for form in forms(entry, schema) for each in takes(form)]}
            if "default" in entry:
                keys[key]["default"] = entry["default"]
            for form in forms(entry, schema):
                if "properties" in form:
                    add(f"{section}.{key}".removeprefix("pipeline."), form["properties"])

    add("pipeline", schema["properties"])
    for section in ("features", "kernels", "models"):
        stage = schema["properties"][section]["additionalProperties"]
        add(section, stage["properties"])
        for case in stage["allOf"]:
            add(
                f"{section}: {case['if']['properties']['type']['const']}",
                forms(case["then"], schema)[0]["properties"],
            )
    return sections
