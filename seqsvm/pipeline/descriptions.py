"""The docstring under each setting.

Pydantic's `use_attribute_docstrings` collects these too, but it parses the source as each class is made,
which every command would wait for. Only the schema and the reference need them.
"""

import ast
import inspect
import textwrap
from itertools import pairwise

from seqsvm.core.settings import Settings


def descriptions(settings: type[Settings]) -> dict[str, str]:
    """Each field's description on one line, by the key that YAML uses. It is empty if there is none."""
    docstrings: dict[str, str] = {}
    for owner in reversed(settings.__mro__):
        if issubclass(owner, Settings):
            docstrings |= _field_docstrings(owner)
    return {
        field.alias or name: " ".join((field.description or docstrings.get(name, "")).split())
        for name, field in settings.model_fields.items()
    }


def _field_docstrings(owner: type[Settings]) -> dict[str, str]:
    """The strings that follow the fields in one class's own body."""
    try:
        module = ast.parse(textwrap.dedent(inspect.getsource(owner)))
    except (OSError, TypeError, SyntaxError):  # a class that was typed at a prompt has no source
        return {}
    docstrings = {}
    for statements in pairwise(ast.iter_child_nodes(module.body[0])):
        match statements:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docstrings[name] = text
    return docstrings
