"""Collecting what is wrong with a pipeline."""

from typing import Any, TypeVar

from pydantic import ValidationError

from seqsvm.core.errors import Error
from seqsvm.core.settings import KeyPath, Settings, problems
from seqsvm.pipeline.document import Document

Validated = TypeVar("Validated", bound=Settings)


class Problems:
    """All that is wrong with a document, to be told together."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[str, tuple[str, int]] = {}

    def add(self, keys: KeyPath, problem: str) -> None:
        origin = self.document.origin(keys)
        self._found[self.document.describe(keys, problem)] = (origin.source, origin.line or 0)

    def validate(self, settings: type[Validated], values: Any, keys: KeyPath) -> Validated | None:
        try:
            return settings.model_validate(values)
        except ValidationError as error:
            for inner, problem in problems(error, settings):
                self.add((*keys, *inner), problem)
        except Error as error:
            self.add(keys, str(error))
        return None

    def raise_any(self) -> None:
        if self._found:
            raise Error("\n".join(sorted(self._found, key=self._found.__getitem__)))
