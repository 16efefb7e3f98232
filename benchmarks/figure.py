from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_most: float | None = None
    detail: str = ""

    @property
    def missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most

    def __str__(self) -> str:
        verdict = "" if self.at_most is None else f"{'MISSED' if self.missed else 'met'}, target {self.at_most:g}"
        return f"{self.what:<62} {self.value:>10.3g}  {verdict:<22} {self.detail}"
