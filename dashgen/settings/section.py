"""The validated settings, a mapping at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dashgen.dsl.document import Json
from dashgen.settings.problems import Keys, Problems

_T = TypeVar("_T")


@dataclass(frozen=True)
class Sections:
    """A converter raises ValueError for a bad value, which is then reported and left out."""

    data: Json
    problems: Problems

    def typed(self, keys: Keys) -> Any:
        """The mapping or list at these keys, as the user wrote it, not converted or sorted. It is empty if absent."""
        found: Any = self.data
        for key in keys:
            found = found.get(key, {})
        return found

    def mapping(self, keys: Keys, /, **converters: Callable[[Any], Any]) -> Json:
        """The mapping at these keys, converted and sorted."""
        result = {}
        for key, value in sorted(self.typed(keys).items()):
            try:
                result[key] = converters.get(key, _in_order)(value)
            except ValueError as error:
                self.problems.bad_value((*keys, key), str(error))
        return result

    def items(self, keys: Keys, convert: Callable[[Any], _T]) -> list[_T]:
        result = []
        for index, value in enumerate(self.typed(keys)):
            try:
                result.append(convert(value))
            except ValueError as error:
                self.problems.bad_value((*keys, index), str(error))
        return result


def _in_order(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(sorted(set(value)))
    return dict(sorted(value.items())) if isinstance(value, dict) else value
