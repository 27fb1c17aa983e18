"""Commands on tiny generated data for each task, and the columns and keys of what they write."""

import csv
import io
import json
import random

import numpy as np
import openpyxl
import yaml

from tests.released.offered import Session

TOPICS = {
    "farm": ["wheat", "barley", "harvest", "field", "grain", "tractor"],
    "money": ["bank", "loan", "rate", "credit", "bond", "yield"],
    "sea": ["ship", "port", "cargo", "tanker", "wave", "dock"],
}
TEXT = {"content": "text", "label": "label"}
VECTORS = {"content": ["x", "y"], "label": "label"}
SEQUENCES = {"train": "proteins.fasta", "labels": {"from": "header", "pattern": r"class=(\w+)"}}
GENES = SEQUENCES | {"train": "genes.fasta"}
PIPELINES = {
    "multiclass": {"data": {"train": "texts.csv", "columns": TEXT | {"group": "source"}}},
    "multilabel": {
        "data": {"train": "texts.csv", "columns": TEXT | {"label": "tags"}, "labels": {"separator": ";"}}
    },
    "regression": {
        "data": {"train": "texts.csv", "task": "regression", "columns": TEXT | {"label": "amount"}}
    },
    "clustering": {
        "data": {"train": "texts.csv", "task": "clustering", "columns": TEXT},
        "models": {"kmedoids": {"k": 3}},
    },
    "protein": {"data": SEQUENCES | {"test": "new.fasta"}},
    "protein-large": {"extends": "protein-large", "data": SEQUENCES},
    "dna": {"data": GENES},
    "dna-large": {"extends": "dna-large", "data": GENES},
    "vectors": {"data": {"train": "texts.csv", "columns": VECTORS}},
    "vectors-regression": {
        "data": {"train": "texts.csv", "task": "regression", "columns": VECTORS | {"label": "amount"}}
    },
    "weighted": {
        "data": SEQUENCES,
        "kernels": {
            "one": {"type": "spectrum", "k": 1},
            "two": {"type": "spectrum", "k": 2},
            "both": {"type": "sum", "input": ["one", "two"], "weights": "auto"},
        },
        "models": {"svm": {"type": "svm", "input": "both"}},
    },
}
# For each of these: its model, something to give it, and options for `predict`.
USES = {
    "multiclass": ("svm", "new.csv", ["", "--top 2", "--rank farm", "--keep source --keep label"]),
    "multilabel": ("svm", "new.csv", ["", "--top 2 --rank farm --keep source"]),
    "regression": ("svm", "new.csv", ["", "--rank value --keep source"]),
    "clustering": ("kmedoids", "new.csv", ["", "--top 2 --keep source"]),
    "protein": ("svm", "new.fasta", ["", "--top 2 --rank farm"]),
}
COMPARED = ["multiclass", "multilabel", "regression"]
# Per-category tasks come only with a published corpus.
TASKS = {
    "data": {"corpus": "scop153"},
    "kernels": {"letters": {"type": "spectrum", "k": 1}},
    "models": {"svm": {"type": "svm", "input": "letters"}},
}


def write_data(folder):
    choose, names = random.Random(0), list(TOPICS)
    rows = [["id", "text", "label", "tags", "amount", "source", "x", "y"]]
    for n in range(60):
        tags = [names[n % 3], names[(n + 1) % 3]][: 1 + (n % 4 == 0)]
        text = " ".join(word for tag in tags for word in choose.choices(TOPICS[tag], k=8))
        numbers = [n % 3 + choose.random(), choose.random()]
        rows.append([f"t{n}", text, tags[0], ";".join(tags), numbers[0] * 2, f"s{n // 2}", *numbers])
    unknown = ["unknown", "zebra", *rows[1][2:]]
    for name, table in {"texts.csv": rows, "new.csv": [*rows[:31], unknown]}.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    residues, bases = ["ACDEFGHIK", "HIKLMNPQR", "PQRSTVWYA"], ["AAACGT", "ACCCGT", "ACGGGT"]
    for name, letters in {"proteins": residues, "new": residues, "genes": bases}.items():
        (folder / f"{name}.fasta").write_text(
            "".join(
                f">{name}{n} class={names[n % 3]}\n{''.join(choose.choices(letters[n % 3], k=50))}\n"
                for n in range(30)
            )
        )


def commands():
    """Each command, with the file or folder that it writes, if any."""
    for name in PIPELINES:
        yield f"run {name}.yaml --out runs/{name}", f"runs/{name}"
    for name, (model, new, options) in USES.items():
        model = f"runs/{name}/models/{model}.seqsvm"
        for number, option in enumerate(options):
            for form in ("tsv", "csv", "jsonl", "xlsx"):
                path = f"{name}-{number}.{form}"
                yield " ".join(f"predict {model} {new} {option} -o {path}".split()), path
        yield f"predict {model} {new}", None
        yield f"evaluate {model} {new} --out evaluated/{name}", f"evaluated/{name}"
        yield f"explain {model} -o {name}-model.tsv", f"{name}-model.tsv"
        yield f"explain {model} {new} --limit 2 -o {name}-items.tsv", f"{name}-items.tsv"
        yield f"inspect {model}", None
    for name in COMPARED:
        yield f"run {name}.yaml --set models.svm.title=Again --out again/{name}", None
        yield f"compare runs/{name} again/{name}", None
    for form in ("npz", "npy", "csv", "tsv", "libsvm"):
        yield f"gram protein.yaml pairs -o gram-{form}/matrix.{form}", f"gram-{form}"
    yield "init texts.csv --content text --label label -o started.yaml", "started.yaml"
    yield "check started.yaml", None


def session(folder):
    write_data(folder)
    for name, pipeline in PIPELINES.items():
        quick = {
            "evaluation": {"inner_folds": 2} | ({} if name in ("protein", "clustering") else {"folds": 2})
        }
        # The first release's default stages are now those of the preset `quick`.
        preset = {} if "extends" in pipeline or "kernels" in pipeline else {"preset": "quick"}
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(pipeline | quick | preset))
    for form in ("npz", "npy", "csv", "tsv", "libsvm"):
        (folder / f"gram-{form}").mkdir()
    return Session(folder, dict(commands()))


def tasks_run(folder):
    (folder / "tasks.yaml").write_text(yaml.safe_dump(TASKS))
    Session(folder, [command := "run tasks.yaml --out tasks"]).output(command)
    found = written(folder / "tasks")
    found["scores/svm.tsv"] = found["scores/svm.tsv"][:6]
    return found


def keys(value, path="", found=None):
    """The keys of each mapping, by its path. `[]` stands for a list's entries, and `*` for any name."""
    found = {} if found is None else found
    if isinstance(value, list):
        for each in value:
            keys(each, f"{path}[]", found)
    elif isinstance(value, dict):
        # Which models are best, the names of steps and the libraries in use are not promised.
        varying = path.endswith((".others", ".categories", ".timings", ".cache", ".versions", ".inputs"))
        if not varying:
            found[path or "."] = list(dict.fromkeys([*found.get(path or ".", []), *value]))
        for key, each in value.items():
            keys(each, f"{path}.{'*' if varying or path == '.models' else key}", found)
    return found


def header(text, delimiter="\t"):
    return next(csv.reader(io.StringIO(text), delimiter=delimiter))


def written(path):
    """A list of columns for a table, a mapping of keys for a document, and None for any other file."""
    if path.is_dir():
        files = sorted(each for each in path.rglob("*") if each.is_file())
        return {each.relative_to(path).as_posix(): written(each) for each in files}
    if path.suffix in (".tsv", ".csv"):
        columns = header(path.read_text("utf-8-sig"), "," if path.suffix == ".csv" else "\t")
        return columns[:4] if path.stem == "matrix" else columns
    if path.suffix == ".xlsx":
        return list(next(openpyxl.load_workbook(path).active.values))
    if path.suffix == ".json":
        return keys(json.loads(path.read_text("utf-8")))
    if path.suffix == ".jsonl":
        return keys([json.loads(line) for line in path.read_text("utf-8").splitlines()])
    if path.suffix == ".yaml":
        document = yaml.safe_load(path.read_text("utf-8"))
        found = keys({key: value for key, value in document.items() if key != "models"})
        for section in ("features", "kernels", "models"):
            for name, stage in document.get(section, {}).items():
                found[f".{section}.{name}"] = [f"type={stage['type']}", *stage]
        return found
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return {".": arrays.files}
    return None


def described(session, command):
    printed, path = session.output(command), dict(commands())[command]
    if path:
        return written(session.folder / path)
    if command.startswith("predict"):
        return header(printed)
    return None
