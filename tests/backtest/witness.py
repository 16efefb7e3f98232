"""Episodes according to Prometheus's own rule engine, and according to backtest."""

import json
import re
import subprocess
from collections import defaultdict
from contextlib import closing, redirect_stdout
from io import StringIO

from dashgen.backtest.feeder import Feeder
from dashgen.backtest.history import History
from dashgen.backtest.ruler import ruler_for
from dashgen.backtest.run import rules_to_replay
from dashgen.backtest.values import key_of, value_at
from dashgen.cli import main
from dashgen.net.access import Access
from dashgen.net.client import HttpClient


def run_backtest(url, until, since, *more):
    with redirect_stdout(StringIO()) as printed:
        status = main(["backtest", "--prometheus", url, "--until", f"{until:.0f}", "--since", since, "--json", *more])
    assert status == 0
    return json.loads(printed.getvalue())


def replay_of(server, rules, stretches, few=3):
    """The ruler, the value of its last alert's condition for each series and time, and the queries read in detail."""
    stored = [series["metric"]["__name__"] for series in server.query('last_over_time({__name__=~"stored.+"}[1d])')]
    ruler, results, queries = ruler_for(rules_to_replay(rules, stored), 60), {}, []
    evaluate, (condition,) = ruler.evaluate, ruler.alerts[-1].inputs

    def one_at_a_time(times):
        for time in times:
            evaluate(range(time, time + 1))
            results.update({(key, time): value_at(value, time) for key, value in condition.values.items()})

    class Watched(History):
        def read(self, query, times):
            queries.append(query)
            return super().read(query, times)

    ruler.evaluate = one_at_a_time
    with closing(HttpClient(Access(server.url), 60)) as http:
        feeder = Feeder(ruler, Watched(http), few)
        feeder.run(stretches, lambda share: None)
    assert not any(feeder.failures.values())
    return ruler, results, queries


def values_by_prometheus(server, query):
    return {
        (key_of(series["metric"]), time): float(value)
        for series in server.query_range(query)
        for time, value in series["values"]
    }


def input_series(fleet, names):
    """The fleet's history in promtool's notation. promtool's clock starts at 0."""
    position = {time: index for index, time in enumerate(fleet.times)}
    found = defaultdict(lambda: ["_"] * len(position))
    stems = tuple(name for name in names if "_" in name)  # a regex may go on from one
    for target in fleet.targets:
        for labels, times, readings, timestamped in fleet.history(target, fleet.times):
            pairs = ",".join(f"{name}={json.dumps(value)}" for name, value in sorted(labels.items()))
            for name in (name for name in readings if name in names or name.startswith(stems)):
                column, values = found[f"{name}{{{pairs}}}"], readings[name]
                for index, time in enumerate(times):
                    column[position[time]] = repr(float(values[index] if isinstance(values, list) else values))
                after = position[times[-1]] + 1
                if not timestamped and after < len(column) and column[after] == "_":
                    column[after] = "stale"
    return [{"series": series, "values": " ".join(column)} for series, column in found.items()]


def promtool_episodes(folder, rules, series, minutes, interval="1m"):
    """(alert, labels, first minute, minute after the last or None), with the rules as one group.

    promtool prints a query's result only when it is not the expected one, so this expects nothing.
    """
    firing = 'ALERTS{alertstate="firing"}'
    edges = [
        {"record": "began", "expr": f"{firing} unless {firing} offset 1m"},
        {"record": "ended", "expr": f"{firing} offset 1m unless {firing}"},
    ]
    rules = [{key: value for key, value in rule.items() if key != "annotations"} for rule in rules]
    (folder / "rules.json").write_text(json.dumps({"groups": [{"name": "all", "rules": [*rules, *edges]}]}))
    # count_values turns each edge's time into a label, so that one result holds them all.
    query = 'present_over_time(count_values without () ("{0}", {0} * 0 + time() / 60)[{1}m:1m])'
    checks = [{"expr": query.format(edge, minutes + 1), "eval_time": f"{minutes}m"} for edge in ("began", "ended")]
    test = {"interval": interval, "input_series": series, "promql_expr_test": checks}
    (folder / "test.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": [test]}))
    done = subprocess.run(["promtool", "test", "rules", "test.json"], cwd=folder, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert "err:" not in said, said[:2000]
    times = defaultdict(lambda: {"began": [], "ended": []})
    for inside in re.findall(r"\{(.*?)\} 1E\+00", "\n".join(re.findall(r"got: (.*)", said))):
        labels = dict(re.findall(r'(\w+)="(.*?)"', inside))
        edge = "began" if "began" in labels else "ended"
        minute, alert = int(labels.pop(edge)), labels.pop("alertname")
        del labels["alertstate"]
        times[alert, tuple(sorted(labels.items()))][edge].append(minute)
    return {
        (*key, began, ended)
        for key, found in times.items()
        for began, ended in zip(sorted(found["began"]), [*sorted(found["ended"]), None], strict=False)
    }


def in_minutes(episodes, start):
    """The command's episodes in the form of `promtool_episodes`."""
    return {
        (
            each["alert"],
            tuple(sorted(each["labels"].items())),
            (each["start"] - start) // 60,
            each["end"] and (each["end"] - start) // 60,
        )
        for each in episodes
    }
