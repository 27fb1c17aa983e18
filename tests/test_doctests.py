import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WITH_EXAMPLES = [path for path in sorted(ROOT.glob("seqsvm/**/*.py")) if ">>> " in path.read_text("utf-8")]


@pytest.mark.parametrize("name", [".".join(p.relative_to(ROOT).with_suffix("").parts) for p in WITH_EXAMPLES])
def test_the_examples_in_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed
