"""The docstring under each setting.

Pydantic can collect these, but only by parsing the source as each class is made, which every command
would wait for. Only the schema and the reference need them.
"""

import ast
import inspect
from itertools import pairwise

from seqsvm.core.settings import Settings


def descriptions(settings: type[Settings]) -> dict[str, str]:
    """On one line each, by the key that YAML uses."""
    found = {}
    for owner in reversed(settings.__mro__):
        if issubclass(owner, Settings):
            (definition,) = ast.parse(inspect.getsource(owner)).body
            assert isinstance(definition, ast.ClassDef)
            for pair in pairwise(definition.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = " ".join(text.split())
    return {
        field.alias or name: found[name] for name, field in settings.model_fields.items() if name in found
    }
