"""The step for a part of a rule that the server evaluates."""

from collections.abc import Callable

from dashgen.backtest.history import Answer
from dashgen.backtest.steps import Step
from dashgen.backtest.values import ReplayClock
from dashgen.expr.printer import one_line
from dashgen.expr.tree import Expr


class ServerQuery(Step):
    """Plays back the server's answer, one evaluation at a time."""

    def __init__(self, clock: ReplayClock, expr: Expr, partner: Step | None) -> None:
        super().__init__()
        self.expr, self.query = expr, one_line(expr)
        self.partner = partner  # the left side of its `and` or `unless`, if only series that match that matter
        self.answer = Answer()
        self.refill: Callable[[int], None] | None = None  # may replace `answer`, from the given time on
        self._clock = clock

    def update(self) -> None:
        if self.refill:
            self.refill(self._clock.now)
        changes = self.answer.changes.pop(self._clock.now, {})
        if self._clock.now in self.answer.starts:
            changes = dict.fromkeys(self.values) | changes
        for key, value in changes.items():
            self.put(key, value)
