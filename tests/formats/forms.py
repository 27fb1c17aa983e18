"""The forms in which model files can hold learned state, and those that a given file does hold.

A form is named by a state's tag, a field and a kind of value, as in `linear_weights.matrix: sparse`.
"""

import inspect
import json
import types
import zipfile
from typing import Union, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

import seqsvm.extend
import seqsvm.model.file  # noqa: F401  (these two imports register every state that a file can name)
from seqsvm.core.state import State

ONLY_IN_THE_CACHE = {"search_candidates"}
_KINDS = {np.ndarray: "array", csr_array: "sparse", list: "strings"}


def possible_forms():
    """Each of our tags, and each of its fields with every kind of value but None that its type allows."""
    forms = set()
    for tag, state in State.registry.items():
        if _is_ours(state) and tag not in ONLY_IN_THE_CACHE:
            hints = get_type_hints(state)
            forms.add(tag)
            for name in state.saved_fields():
                is_union = get_origin(hints[name]) in (Union, types.UnionType)
                options = set(get_args(hints[name]) if is_union else [hints[name]]) - {types.NoneType}
                forms |= {f"{tag}.{name}: {_KINDS.get(get_origin(each) or each, 'set')}" for each in options}
    return forms


def _is_ours(state):
    """A docstring's example names our module as its own, but is not found there."""
    module = inspect.getmodule(state)
    return state.__module__.startswith("seqsvm.") and getattr(module, state.__name__, None) is state


def stored_forms(path):
    """They are read from the file's own JSON, since loading would fill in the fields that it lacks."""
    forms = set()

    def note(entry):
        if "state" in entry and "fields" in entry:
            forms.add(entry["state"])
            for name, value in entry["fields"].items():
                if value not in (None, []):
                    keys = value if isinstance(value, dict) else {}
                    kind = next((kind for kind in _KINDS.values() if kind in keys), "set")
                    forms.add(f"{entry['state']}.{name}: {kind}")
        return entry

    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("contents.json"), object_hook=note)
    return forms
