import os
import subprocess
import sys


def test_only_the_run_that_compiles_says_so(tmp_path):
    (tmp_path / "loops.py").write_text(
        "from seqsvm.cli.console import ConsoleListener\n"
        "from seqsvm.core.compiled import compiled\n"
        "from seqsvm.core.progress import listening\n"
        "@compiled()\n"
        "def twice(number): return 2 * number\n"
        "with listening(ConsoleListener()): print(twice(1), twice(1.5))\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    for notes in (1, 0):
        done = subprocess.run(
            [sys.executable, tmp_path / "loops.py"], env=environment, capture_output=True, text=True
        )
        assert (done.stdout, done.stderr.count("Compiling")) == ("2 3.0\n", notes)
