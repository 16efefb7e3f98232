"""A rule engine that evaluates rules in order, as one group, on the server's answers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dashgen.backtest.functions import INSTANT_FUNCTIONS, OfWholeVector, instant_function
from dashgen.backtest.operators import AGGREGATES, Aggregation, PerSeries, SetOperation, VectorJoin, with_scalar
from dashgen.backtest.plan import ALERTS, PlannedRule
from dashgen.backtest.server_query import ServerQuery
from dashgen.backtest.server_share import ServerShare
from dashgen.backtest.spans import Span
from dashgen.backtest.steps import Step, drained
from dashgen.backtest.summaries import RANGE_FUNCTIONS
from dashgen.backtest.values import NO_LABELS, NOW, ReplayClock, SeriesKey, Value, key_of
from dashgen.backtest.window import LAST, Window, WindowShape
from dashgen.dsl.duration import seconds
from dashgen.dsl.regex import accepts
from dashgen.expr.printer import one_line
from dashgen.expr.tree import SET_OPERATORS, Aggregate, Binary, Call, Expr, Number, Selector, Subquery, Text, walk
from dashgen.promql.functions import ABSENCE

_QUOTED_BRACES = re.compile(r'\{\{ "(\{+)" \}\}')  # how a label's text is kept from the ruler's templates


class CannotReplay(Exception):
    """PromQL that only the server can evaluate, applied to series that the server does not have."""


class _WriteSeries(Step):
    def __init__(self, operand: Step, target: Step) -> None:
        super().__init__(operand)
        self._operand, self._changed, self._target = operand, operand.watch(), target
        target.inputs.append(self)

    def update(self) -> None:
        for key in drained(self._changed) if self._changed else ():
            self._target.put(key, self._operand.values.get(key))


@dataclass
class Firing:
    labels: SeriesKey
    start: int
    end: int | None = None  # the first evaluation at which it no longer fired


class AlertState(Step):
    """Applies `for`. Its values are the alert's series of ALERTS."""

    def __init__(self, clock: ReplayClock, rule: PlannedRule, condition: Step) -> None:
        super().__init__(condition)
        self.rule = rule
        self.firings: list[Firing] = []
        self.unread: list[Span] = []  # while an input could not be read, nothing starts or ends
        self._clock, self._condition, self._changed = clock, condition, condition.watch()
        self._active_since: dict[SeriesKey, int] = {}
        self._firing: dict[SeriesKey, Firing] = {}

    def update(self) -> None:
        now = self._clock.now
        if not self._changed or any(span.start <= now < span.end for span in self.unread):
            return
        for key in drained(self._changed):
            state = ""
            if key not in self._condition.values:
                self._active_since.pop(key, None)
                if firing := self._firing.pop(key, None):
                    firing.end = now
            elif now < (due := self._active_since.setdefault(key, now) + self.rule.wait):
                state = "pending"
                self._clock.recheck(due)
                self._clock.settle(self._changed, key)
            else:
                state = "firing"
                if key not in self._firing:
                    self._firing[key] = Firing(key, now)
                    self.firings.append(self._firing[key])
            for each in ("pending", "firing"):
                self.put(key | {("alertname", self.rule.name), ("alertstate", each)}, 1.0 if each == state else None)


class Ruler:
    def __init__(self, rules: Sequence[PlannedRule], step: int) -> None:
        self.clock = ReplayClock(step)
        self.alerts: list[AlertState] = []
        self.unsupported: dict[Step, str] = {}  # stand-ins for rules that cannot be evaluated, and why
        self._share = ServerShare(rules, step)
        self._series = {name: Step() for name in (ALERTS, *(rule.writes for rule in rules))}
        self._steps: list[Step] = []  # inputs first
        self._built: dict[Expr, Step] = {}
        self._asked: dict[str, ServerQuery] = {}
        live = [(rule, rule.expr) for rule in rules if not isinstance(rule.expr, frozenset)]
        for index, (rule, expr) in enumerate(live):
            # These are recorded at or after this rule, which therefore sees their previous evaluation.
            self._unwritten = {later.name for later, _ in live[index:] if not later.is_alert}
            self._add_rule(rule, expr)
        replayed = (alert for alert in self.alerts if self.unsupported.keys().isdisjoint(alert.upstream()))
        needed = set[Step]().union(*(alert.upstream() for alert in replayed))
        self._steps = [step for step in self._steps if step in needed]
        self.asked = [step for step in self._steps if isinstance(step, ServerQuery)]
        self.evaluated = {name for name, step in self._series.items() if step in needed}  # helper series

    def evaluate(self, times: range) -> None:
        """`times` follow those of the last call, and each of `asked` has its answer for them."""
        updates = [step.update for step in self._steps]
        for time in times:
            self.clock.advance(time)
            for update in updates:
                update()

    def _add_rule(self, rule: PlannedRule, expr: Expr) -> None:
        try:
            result = self._step(expr)
        except CannotReplay as error:
            self.unsupported[result := Step()] = str(error)
        if labels := {name: _QUOTED_BRACES.sub(r"\1", text) for name, text in rule.labels.items()}:
            result = self._add(PerSeries(self.clock, result, lambda key, value: (key_of(dict(key) | labels), value)))
        if rule.is_alert:
            self.alerts.append(result := AlertState(self.clock, rule, result))
            self._add(result)
        self._add(_WriteSeries(result, self._series[rule.writes]))
        # Later rules see this evaluation's result, so they cannot share the steps that saw the last one's.
        self._built = {each: step for each, step in self._built.items() if rule.writes not in self._share.reads(each)}

    def _add(self, step: Step) -> Step:
        self._steps.append(step)
        return step

    def _step(self, expr: Expr) -> Step:
        if expr not in self._built:
            query = None if _is_time_arithmetic(expr) else self._share.query_for(expr)
            self._built[expr] = self._ask(query) if query else self._local(expr)
        return self._built[expr]

    def _ask(self, query: Expr, partner: Step | None = None) -> Step:
        text = one_line(query)
        if text in self._asked:
            self._asked[text].partner = None
        else:
            self._asked[text] = asked = ServerQuery(self.clock, query, partner)
            if any(isinstance(node, Selector | Subquery) and "(" in node.at for node in walk(query)):
                asked.doubts.add("@ start() and @ end() mean another time in a range query")
            self._add(asked)
        return self._asked[text]

    def _local(self, expr: Expr) -> Step:
        match expr:
            case Number(value=value) if value is not None:
                return _constant(value)
            case Call(name="time"):
                return _constant(NOW)
            case Selector():
                return self._window(LAST, expr)
            case Binary():
                return self._binary(expr)
            case Aggregate() if expr.op in AGGREGATES:
                parameter = _fixed(expr.parameter) if expr.parameter and expr.op != "count_values" else 0
                return self._add(Aggregation(self.clock, expr, self._step(expr.operand), parameter))
            case Call():
                return self._call(expr)
        raise CannotReplay(f"backtest cannot evaluate {one_line(expr)[:40]}... on helper series")

    def _binary(self, expr: Binary) -> Step:
        left = self._step(expr.left)
        if expr.op in ("and", "unless") and (query := self._share.query_for(expr.right)):
            # Only its labels matter, and one constant series for each match is the smallest answer.
            right = self._ask(Aggregate("group", query, expr.matching.labels, without=not expr.matching.on), left)
        else:
            right = self._step(expr.right)
        if expr.op in SET_OPERATORS:
            return self._add(SetOperation(expr, left, right))
        return self._add((VectorJoin if expr.joins else with_scalar)(self.clock, expr, left, right))

    def _call(self, expr: Call) -> Step:
        name, first = expr.name, expr.args[0]
        if name in ("vector", "sort", "sort_desc"):
            return self._step(first)
        if name == "scalar":
            return self._add(OfWholeVector(self._step(first)))
        if name in ABSENCE:
            present = self._step(first) if name == "absent" else self._window(LAST, first)
            fixed = {m.label: m.value for m in first.matchers if m.op == "="} if isinstance(first, Selector) else {}
            return self._add(OfWholeVector(present, key_of(fixed)))
        if name in RANGE_FUNCTIONS:
            (ranged,) = (arg for arg in expr.args if arg.type == "matrix")
            return self._window(name, ranged, *(_fixed(arg) for arg in expr.args if arg is not ranged))
        if name in INSTANT_FUNCTIONS:
            scalars = [self._step(arg) for arg in expr.args[1:] if arg.type == "scalar"]
            texts = [arg.value for arg in expr.args if isinstance(arg, Text)]
            return self._add(instant_function(self.clock, name, self._step(first), scalars, texts))
        raise CannotReplay(f"backtest cannot evaluate {name}() on helper series")

    def _window(self, function: str, expr: Expr, parameter: float = 0) -> Step:
        assert isinstance(expr, Selector | Subquery)
        try:
            length, offset = seconds(expr.window), seconds(expr.offset)
        except ValueError:
            length = offset = math.nan  # a negative offset, or arithmetic
        if expr.at or math.isnan(offset) or (isinstance(expr, Selector) and len(expr.names) != 1):
            raise CannotReplay(f"backtest cannot select helper series as in {one_line(expr)[-60:]}")
        late = isinstance(expr, Selector) and expr.names[0] in self._unwritten
        every = (seconds(expr.step) if isinstance(expr, Subquery) else 0) or self.clock.step
        exact = every % self.clock.step == 0
        stride = int(every) if exact and every != self.clock.step else 0
        shape = WindowShape(function, length, offset, self.clock.step * late, parameter, stride)
        step = self._series[expr.names[0]] if isinstance(expr, Selector) else self._step(expr.operand)
        if length or offset or late:
            step = self._add(Window(self.clock, step, shape))
        if isinstance(expr, Subquery):
            if not exact:
                step.doubts.add(f"a subquery of helper series was sampled at the replay's step, not every {expr.step}")
        elif matchers := [matcher for matcher in expr.matchers if matcher.label != "__name__"]:

            def select(key: SeriesKey, value: Value) -> tuple[SeriesKey, Value] | None:
                labels = dict(key)
                return (key, value) if all(accepts(m, labels.get(m.label, "")) for m in matchers) else None

            step = self._add(PerSeries(self.clock, step, select))
        return step


def ruler_for(rules: Sequence[PlannedRule], step: int) -> Ruler:
    """A ruler that reads each helper series once: where it needs the whole series, it also does the comparisons."""
    evaluated: set[str] = set()
    while not (ruler := Ruler(rules, step)).evaluated <= evaluated:
        evaluated |= ruler.evaluated
        rules = [replace(rule, local_only=True) if rule.name in evaluated else rule for rule in rules]
    return ruler


def _is_time_arithmetic(expr: Expr) -> bool:
    """Whether it is arithmetic on numbers and time() alone."""
    return all(
        isinstance(node, Number | Binary) or (isinstance(node, Call) and node.name == "time") for node in walk(expr)
    )


def _constant(value: Value) -> Step:
    step = Step()
    step.put(NO_LABELS, value)
    return step


def _fixed(expr: Expr) -> float:
    if not isinstance(expr, Number) or expr.value is None:
        raise CannotReplay(f"on helper series, backtest needs a plain number in place of {one_line(expr)[:40]}")
    return expr.value
