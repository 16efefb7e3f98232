"""Exporters that have stopped working: dead, answering with nothing, or repeating old readings."""

from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import WORKLOAD_LABELS
from dashgen.dsl.helper_series import recorded
from dashgen.dsl.lowered import Context
from dashgen.dsl.memory import held, last_seen, older_than
from dashgen.dsl.query import Query
from dashgen.dsl.stored import stored_series
from dashgen.dsl.units import NONE
from dashgen.expr.tree import Matcher

TARGET_KEY = ("job", "instance")

_TARGET = (*TARGET_KEY, *WORKLOAD_LABELS)  # an address alone may pass to another pod
_FAMILY = ("job", "namespace", "container")
_NAMES_TARGETS = ("job", "service", "container", "app", "app_kubernetes_io_name")

_UP = stored_series("up", _TARGET)
_CONTAINERS = stored_series("up", _TARGET, matchers=lambda _: [Matcher("container", "!=", "")])
# Long enough for a restart. A target that is dead last served within _UNSERVED, so it is never taken for empty.
_ANSWERED = stored_series("up", _TARGET, highest_over="6m").equals(1)
_UNSERVED = "8m"


class ExporterHealth:
    """`serving` has a series for each job and instance that serves the exporter's metrics, and may carry `node`.

    A target is the exporter's if it has served, or if it has the job, namespace and container of one that has.
    A selector that names the exporter's targets also finds a dead one that is neither. Where it covers targets of
    several kinds, pass `trust_selector=False` for all but one kind, so that a dead target is still one alert.
    """

    def __init__(self, name: str, serving: Query, trust_selector: bool = True) -> None:
        require("what an exporter serves", serving, Query)
        if not serving.exporters:
            raise DeclarationError("ExporterHealth needs a query on the exporter's own metrics, not on `up`.")
        self.serving = serving
        now_serving = serving.as_unit(NONE).top(1, *TARGET_KEY).max(*TARGET_KEY, carry=serving.carry)
        answering = now_serving.derive((_UP.equals(1) * now_serving).printer, key=_TARGET)
        served = last_seen(f"{name}:last_served", answering, "When each target last served metrics.", keep=_UP)
        proven = served.only(_UP)
        successors = _CONTAINERS.only(served, on=_FAMILY).unless(proven, on=("namespace", "pod")) * 0
        self.targets = recorded(
            f"{name}:targets",
            proven.otherwise(successors.named("A target that has never served, but is of their kind.")),
            "The exporter's present targets, and when each last served.",
        )
        known = self.targets.latest().top(1, *_TARGET)
        scraping = stored_series("up", ())  # nothing at all is a gap in the data, not a target that has left

        unserved = older_than(known, _UNSERVED).only(_UP).only(_ANSWERED).top(1, "instance")
        empty = held(f"{name}:empty", unserved, scraping, "Targets that answer, but without the metrics.")
        failing = known.only(_UP.equals(0))
        if trust_selector:
            failing = _with_selected(failing, serving.exporters[0].name)
        dead = failing.unless(empty).top(1, "instance")  # once, even if two jobs scrape it
        dead = held(f"{name}:dead", dead, scraping, "Targets that do not answer.")
        carry = (*(label for label in serving.carry if label not in _TARGET), "namespace")
        self.empty = empty.max(*TARGET_KEY, carry=carry)
        self.dead = dead.max(*TARGET_KEY, carry=carry)


def _with_selected(failing: Query, catalog: str) -> Query:
    selected = stored_series("up", _TARGET, matchers=lambda context: context.site.catalog(catalog).selector)
    either_way = failing.otherwise(selected.equals(0))

    def choose(context: Context) -> Query:
        selector = context.site.catalog(catalog).selector
        return either_way if any(m.label in _NAMES_TARGETS and "!" not in m.op for m in selector) else failing

    return failing.depending(choose)


def frozen(name: str, changes: Query, more_than: int = 0) -> Query:
    """The keys whose readings used to move and now stand still. `changes` counts how often they have lately moved.

    Readings used to move if that count was once above `more_than`.
    """
    counted = recorded(f"{name}:changes", changes, "How often readings that never rest have changed lately.")
    moved = last_seen(f"{name}:last_changed", counted > more_than, "When those readings last changed.", keep=counted)
    return counted.equals(0).only(moved)
