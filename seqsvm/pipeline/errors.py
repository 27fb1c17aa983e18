"""Collecting what is wrong with a pipeline, so that the user can mend it all at once."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from pydantic import ValidationError

from seqsvm.core.errors import Error
from seqsvm.core.settings import KeyPath, Settings, problems, unknown_key
from seqsvm.pipeline.document import Document, Location, YamlValue

Validated = TypeVar("Validated", bound=Settings)


class Errors:
    """The mistakes that have been found in one document."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._places: dict[str, tuple[str, int]] = {}  # each message's file and line, to sort by

    def location(self, keys: KeyPath) -> Location:
        return self._document.location(keys)

    def add(self, keys: KeyPath, message: str) -> None:
        location = self.location(keys)
        self._places[self._document.describe(keys, message)] = (location.source, location.line or 0)

    def add_unknown_keys(self, keys: KeyPath, written: Iterable[str], known: Collection[str]) -> None:
        for key in written:
            if key not in known:
                self.add((*keys, key), unknown_key(key, known))

    def validate(self, settings: type[Validated], values: YamlValue, keys: KeyPath) -> Validated | None:
        """The values under `keys` as settings; or None, after adding what is wrong with them."""
        try:
            return settings.model_validate(values)
        except ValidationError as error:
            for inner_keys, message in problems(error, settings):
                self.add((*keys, *inner_keys), message)
        except Error as error:
            self.add(keys, str(error))
        return None

    def raise_any(self) -> None:
        """Raise one `Error` with a line for each mistake, in the order in which they were written."""
        if self._places:
            raise Error("\n".join(sorted(self._places, key=lambda message: self._places[message])))
