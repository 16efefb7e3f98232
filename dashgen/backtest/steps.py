"""The steps of a query. Each holds its current result, and works only on the series whose inputs have changed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from dashgen.backtest.values import ReplayClock, SeriesKey, Value, shared_key

Signature = Callable[[SeriesKey], SeriesKey]

DUPLICATE_SERIES = "it met duplicate series, on which a ruler fails the whole evaluation"


class Step:
    """An instant vector. A scalar is one series with no labels."""

    def __init__(self, *inputs: "Step") -> None:
        self.inputs = list(inputs)
        self.values: dict[SeriesKey, Value] = {}
        self.doubts: set[str] = set()  # why a ruler's result may differ
        self._watchers: list[set[SeriesKey]] = []

    def watch(self) -> set[SeriesKey]:
        """A set to which each series is added when it appears, changes or ends."""
        self._watchers.append(set(self.values))
        return self._watchers[-1]

    def put(self, key: SeriesKey, value: Value | None) -> None:
        if self.values.get(key) != value:
            if value is None:
                del self.values[key]
            else:
                self.values[key] = value
            for watcher in self._watchers:
                watcher.add(key)

    def update(self) -> None:
        """Called once for each evaluation."""

    def upstream(self) -> set["Step"]:
        found, waiting = {self}, [self]
        while waiting:
            new = set(waiting.pop().inputs) - found
            found |= new
            waiting += new
        return found


def drained(keys: set[SeriesKey]) -> list[SeriesKey]:
    taken = list(keys)
    keys.clear()
    return taken


def signature(labels: Iterable[str], keep: bool) -> Signature:
    names = frozenset(labels)
    if not (names or keep):
        return lambda key: key
    return lambda key: shared_key(frozenset([pair for pair in key if (pair[0] in names) is keep]))


class Groups:
    """A step's series, by the labels that group or match them."""

    def __init__(self, step: Step, group_of: Signature) -> None:
        self.values = step.values
        self.members: dict[SeriesKey, set[SeriesKey]] = {}
        self.group: dict[SeriesKey, SeriesKey] = {}
        self.pending = step.watch()
        self._group_of = group_of

    def refresh(self) -> dict[SeriesKey, SeriesKey]:
        """The series that have changed, each with its group."""
        changed = {}
        for key in drained(self.pending):
            group = self.group.get(key)
            if key in self.values:
                if group is None:
                    group = self.group[key] = self._group_of(key)
                    self.members.setdefault(group, set()).add(key)
            elif group is None:
                continue
            else:
                del self.group[key]
                self.members[group].remove(key)
                if not self.members[group]:
                    del self.members[group]
            changed[key] = group
        return changed

    def members_of(self, groups: Iterable[SeriesKey]) -> list[SeriesKey]:
        return [key for group in set(groups) for key in self.members.get(group, ())]


class Derived(Step, ABC):
    """A step in which each source, a series or a group of them, gives results of its own."""

    def __init__(self, clock: ReplayClock, *inputs: Step) -> None:
        super().__init__(*inputs)
        self.clock = clock
        self.outdated: set[SeriesKey] = set()  # sources
        self._given: dict[SeriesKey, list[SeriesKey]] = {}

    @abstractmethod
    def results(self, source: SeriesKey) -> Iterable[tuple[SeriesKey, Value]]: ...

    def update(self) -> None:
        if not self.outdated:
            return
        sources = drained(self.outdated)
        # All are withdrawn first, since one source can take over another's labels within an evaluation.
        staged: dict[SeriesKey, Value | None] = {key: None for each in sources for key in self._given.pop(each, ())}
        for source in sources:
            for key, value in self.results(source):
                if staged.get(key, self.values.get(key)) is None:
                    staged[key] = value
                    self._given.setdefault(source, []).append(key)
                else:
                    self.doubts.add(DUPLICATE_SERIES)
                    self.clock.recheck()
            self.clock.settle(self.outdated, source)
        for key, new in staged.items():
            self.put(key, new)
