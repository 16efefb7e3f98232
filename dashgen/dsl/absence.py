"""Why a metric can have no series although nothing is wrong. Each `when` ends the sentence "normal when ..."."""

from dataclasses import dataclass

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.version import require_versions


@dataclass(frozen=True)
class Quiet:
    """There is nothing to report, because the device is healthy or idle. A plain string means this too."""

    when: str
    zero_until: str = ""  # versions before this one serve a 0 instead, so there no series means not collected

    def __post_init__(self) -> None:
        check_fields(self)
        require_versions(self.zero_until)


@dataclass(frozen=True)
class Partitioned:
    """Only whole devices have the metric. A partitioned one is known by a label of its exporter's `part_key`."""

    when: str

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Unconfigured:
    """Every series reads 0 until the site changes a setting, so doctor takes a 0 for no series."""

    when: str
    fix: str

    def __post_init__(self) -> None:
        check_fields(self)


Absence = Quiet | Partitioned | Unconfigured
