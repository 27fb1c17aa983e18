import subprocess
import sys

from pydantic import Field

from seqsvm.core.settings import Settings
from seqsvm.pipeline.descriptions import descriptions

STAGE_WITH_NO_SOURCE = """
from seqsvm.kernels import Spectrum
from seqsvm.pipeline.schema import json_schema

class Bare(Spectrum):
    type = "bare"
    width: int = 3

print(json_schema()["$defs"]["bare"]["properties"]["width"])
"""


def test_a_field_is_described_by_its_docstring_or_by_pydantic_or_not_at_all():
    class Nested(Settings):
        first: int = 1
        """On two
        lines."""
        second: int = Field(2, description="In the call.")
        third: int = 3

    assert descriptions(Nested) == {"first": "On two lines.", "second": "In the call.", "third": ""}


def test_a_stage_with_no_docstrings_is_in_the_schema():
    done = subprocess.run([sys.executable, "-c", STAGE_WITH_NO_SOURCE], capture_output=True, text=True)
    assert done.stdout.strip() == "{'default': 3, 'type': 'integer'}", done.stderr
