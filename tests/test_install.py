"""The package as users get it: built, and installed away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def lend_compiled_code(site):
    """Give an installed copy the loops that other tests have compiled, to spare it compiling them again.

    numba takes kept code only for a source file with the time and size that it was compiled from.
    """
    for installed in site.glob("seqsvm/**/*.py"):
        source = ROOT / installed.relative_to(site)
        shutil.copystat(source, installed)
        for kept in source.parent.glob(f"__pycache__/{source.stem}.*.nb[ic]"):
            (installed.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(kept, installed.parent / "__pycache__")


def test_the_wheel_works_by_itself(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.partition("/")[0].partition("-")[0] for name in wheel.namelist()} == {"seqsvm"}
        wheel.extractall(tmp_path / "site")
    lend_compiled_code(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "SEQSVM_DATA": ""}

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert python("-c", "import seqsvm; print(seqsvm.__file__)").startswith(str(tmp_path))
    assert "capsid" in python("-m", "seqsvm", "run", "viral")
    new = tmp_path / "site/seqsvm/bundled/corpora/viral/new.fasta"
    rows = python("-m", "seqsvm", "predict", "runs/viral/models/svm.seqsvm", new).splitlines()[1:]
    assert len(rows) == new.read_text().count(">")
    assert {row.split("\t")[2] for row in rows} <= {"capsid", "other", "tail"}
