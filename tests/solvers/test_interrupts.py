import ast
import threading
from pathlib import Path

import pytest

import seqsvm
from seqsvm.core.threads import in_threads, interruptibly, limit_threads


def test_compiled_code_gives_python_no_arrays():
    """numba runs Python code to hand one over, and turns a Ctrl-C that arrives then into a SystemError."""
    checked = 0
    for path in Path(seqsvm.__file__).parent.glob("solvers/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            decorators = map(ast.unparse, getattr(node, "decorator_list", []))
            if any(name.startswith("compiled") for name in decorators) and not node.name.startswith("_"):
                assert not {"Array", "Floats", "Indices", "Mask"} & {
                    part.id for part in ast.walk(node.returns) if isinstance(part, ast.Name)
                }, node.name
                checked += 1
    assert checked


def test_a_native_call_is_not_waited_for_once_its_work_is_cancelled():
    started, release, ended = threading.Event(), threading.Event(), threading.Event()

    def endless():
        started.set()
        release.wait(60)
        ended.set()

    def interrupt():
        started.wait(60)
        raise KeyboardInterrupt

    with limit_threads(2), pytest.raises(KeyboardInterrupt):
        in_threads(lambda work: work(), [lambda: interruptibly(endless), interrupt])
    assert not ended.is_set()
    release.set()
