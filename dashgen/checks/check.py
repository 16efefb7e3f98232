"""What a check is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Level, Problem


@dataclass(frozen=True)
class Check:
    id: str
    run: Callable[[CheckContext], Iterable[Problem]]
    in_lint: Level | None  # None: the build alone runs it
    in_build: Level = "error"
