"""The command, on a real Prometheus behind a proxy that can misbehave."""

import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from dashgen.backtest import history, run
from dashgen.backtest.ruler import Ruler
from dashgen.cli import main
from dashgen.demo.client import request
from tests.backtest.witness import run_backtest
from tests.support.prometheus import Series, prometheus

HOUR = 3600
END = 1_728_000_000 + 3 * HOUR  # 2024-10-04 03:00 UTC
GAP = (END - 2 * HOUR, END - HOUR)
HOT = (END - 4 * HOUR, END - 3 * HOUR + 600)  # at 90 degrees; the last half hour is at 80
WAIT = 600


def temperature(before_end):
    time = END + before_end
    return None if GAP[0] <= time < GAP[1] else 90 if HOT[0] <= time < HOT[1] else 80 if time >= END - 1800 else 60


@pytest.fixture(scope="module")
def server():
    """Five hours of one GPU."""
    target = {"job": "dcgm", "instance": "a:9400"}
    gpu = {**target, "Hostname": "gpu-1", "gpu": "0", "UUID": "GPU-1", "modelName": "H100"}
    series = [Series("DCGM_FI_DEV_GPU_TEMP", gpu, temperature), Series("up", target, lambda t: temperature(t) and 1)]
    with prometheus(series=series, end=END, span=5 * HOUR, step=60) as running:
        yield running


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(history, "RETRY_SECONDS", (0, 0))

    def write(threshold):
        alerts = {"GPUTemperatureHigh": {"threshold": threshold, "for": f"{WAIT}s"}}
        (tmp_path / "dashgen.yaml").write_text(json.dumps({"catalogs": {"dcgm": {}, "neuron": {}}, "alerts": alerts}))

    write(85)
    return write


@contextmanager
def proxy(server, refuse=lambda form: None):
    """`refuse` gives a range query's status and error, or None to pass it on. Yields the URL and the requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            form = {key: int(text) if text.isdigit() else text for key, text in parse_qsl(body)}
            seen.append((self.path.partition("?")[0], self.headers, form))
            status, error = (form and refuse(form)) or (200, "")
            reply = json.dumps({"status": "error", "error": error}).encode()
            reply = reply if error else request(server.url + self.path + (f"?{body}" if body else ""))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}", seen
        finally:
            listener.shutdown()


def spans(report):
    return [(episode["alert"], episode["start"], episode["end"]) for episode in report["episodes"]]


def outcome(report, name="GPUTemperatureHigh"):
    return next(alert for alert in report["alerts"] if alert["alert"] == name)


def command(url, *more):
    return main(["backtest", "--prometheus", url, "--until", "2024-10-04T03:00:00Z", "--since", "6h", *more])


ONE_EPISODE = [("GPUTemperatureHigh", HOT[0] + WAIT, HOT[1])]


def test_episodes_gaps_and_alerts_without_data(server):
    report = run_backtest(server.url, END, "6h")
    assert spans(report) == ONE_EPISODE
    assert report["episodes"][0]["labels"].items() >= {"node": "gpu-1", "device": "0"}.items()
    assert outcome(report).items() >= {"hours_firing": 1, "hours_judged": 4, "nodes": {"gpu-1": 1}}.items()
    gaps = [(gap["start"], gap["end"], gap["before_first_data"]) for gap in report["gaps"]]
    assert gaps == [(END - 6 * HOUR, END - 5 * HOUR, True), (*GAP, False)]
    assert outcome(report, "GPULost")["status"] == "quiet"
    assert "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL" in outcome(report, "GPUUncorrectedECC")["reason"]
    assert {alert["status"] for alert in report["alerts"] if alert["catalog"] == "neuron"} == {"no-data"}


def test_the_report_as_text(server, capsys):
    assert command(server.url) == 0
    printed = capsys.readouterr()
    lines = [" ".join(line.split()) for line in printed.out.splitlines()]
    assert printed.err == ""
    assert {
        "From 2024-10-03 21:00 to 2024-10-04 03:00 UTC, evaluated every 1m.",
        "GPUTemperatureHigh warning 1 1.0 gpu-1 (1)",
        "2024-10-03 + 0 critical, 1 warning, data incomplete",
        "Quiet in the 4.0 of 6.0 hours that could be judged",
        "dcgm: no data from 2024-10-04 01:00 to 2024-10-04 02:00",
        "No data to judge",
    } <= set(lines)


def test_days_before_the_data_are_neither_replayed_nor_called_quiet(server, capsys):
    with proxy(server) as (url, seen):
        assert command(url, "--since", "3d") == 0
    assert "2024-10-02 no data" in [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert min(form["end"] for _, _, form in seen if "start" in form and "> 85" in form["query"]) >= END - 5 * HOUR


def test_the_future_is_refused(server, capsys):
    assert command(server.url, "--until", "2100-01-01T00:00:00Z") == 2
    assert "--until is in the future" in capsys.readouterr().err


def test_a_lower_threshold_shows_its_effect(server, settings):
    settings(75)
    assert spans(run_backtest(server.url, END, "6h")) == [*ONE_EPISODE, ("GPUTemperatureHigh", END - 1800 + WAIT, None)]


def test_an_episode_that_began_earlier_is_no_new_page(server, capsys):
    assert command(server.url, "--since", "210m") == 0
    assert "Not counted: 1 that began before the period." in capsys.readouterr().out
    report = run_backtest(server.url, END, "210m")
    assert spans(report) == [("GPUTemperatureHigh", END - 210 * 60, HOT[1])]
    assert report["episodes"][0]["already_firing"]
    assert sum(day["warning"] for day in report["pages_by_day"].values()) == 0


def test_it_only_reads_and_sends_the_credentials(server, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_TOKEN", "secret")
    with proxy(server) as (url, seen):
        run_backtest(url, END, "6h", "--tenant", "a")
    assert {path for path, _, _ in seen} == {
        f"/api/v1/{path}" for path in ("label/__name__/values", "query", "query_range")
    }
    assert {(headers["Authorization"], headers["X-Scope-OrgID"]) for _, headers, _ in seen} == {("Bearer secret", "a")}
    assert not any("dashgen:" in form.get("query", "") for _, _, form in seen)


@pytest.mark.parametrize("page", ["/query", "/query?g0.expr=up&g0.tab=table", "/graph"])
def test_a_url_pasted_from_the_browser(server, page):
    assert spans(run_backtest(server.url + page, END, "6h")) == ONE_EPISODE


def test_a_query_that_is_too_large_is_split(server):
    def refuse(form):
        return form.get("end", 0) - form.get("start", 0) > 2 * HOUR and (
            422,
            "query processing would load too many samples",
        )

    with proxy(server, refuse) as (url, _):
        report = run_backtest(url, END, "6h")
    assert (spans(report), report["failures"]) == (ONE_EPISODE, [])


def test_a_busy_server_is_asked_again(server):
    def refuse(form):
        return [each for _, _, each in seen].count(form) == 1 and (429, "too many outstanding requests")

    with proxy(server, refuse) as (url, seen):
        report = run_backtest(url, END, "6h")
    assert (spans(report), report["failures"]) == (ONE_EPISODE, [])


@pytest.mark.parametrize("status", [422, 500])
def test_a_failed_stretch_is_reported_and_is_not_quiet(server, monkeypatch, status):
    monkeypatch.setattr(run, "POINTS_IN_A_QUERY", 119)  # two hours at a time
    monkeypatch.setenv("PROMETHEUS_TOKEN", "secret")

    def refuse(form):
        return "> 85" in form["query"] and form.get("start") == HOT[0] and (status, "a store is down for secret")

    with proxy(server, refuse) as (url, _):
        report = run_backtest(url, END, "6h")
    (failure,) = report["failures"]
    assert (failure["start"], failure["end"]) == (HOT[0], HOT[0] + 2 * HOUR)
    assert failure["reason"] == f"HTTP {status}: a store is down for ***"
    assert "GPUTemperatureHigh" in failure["alerts"]
    assert (outcome(report)["hours_judged"], report["episodes"]) == (2, [])
    assert outcome(report)["approximate"]


@pytest.mark.parametrize("status", [200, 422, 503])
def test_a_server_that_refuses_the_screening_still_gives_the_episodes(server, status):
    def refuse(form):
        return "time" in form and (status, "the query time range exceeds the limit")

    with proxy(server, refuse) as (url, seen):
        report = run_backtest(url, END, "6h")
    assert any("time" in form for _, _, form in seen)
    assert (spans(report), report["failures"]) == (ONE_EPISODE, [])


def test_no_exporter_or_no_readable_data_is_exit_1(server, capsys):
    assert main(["backtest", "--prometheus", server.url, "--until", str(END - 100 * HOUR), "--since", "1h"]) == 1
    assert "no data from any exporter" in capsys.readouterr().err
    with proxy(server, lambda form: (500, "broken")) as (url, _):
        assert command(url, "--json") == 1
    assert "HTTP 500: broken" in json.loads(capsys.readouterr().out)["error"]


def test_progress_on_a_terminal_is_cleared_at_ctrl_c(server, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(Ruler, "evaluate", interrupt)
    assert command(server.url) == 130
    printed = capsys.readouterr()
    assert "Replaying: 0%" in printed.err
    assert (printed.out, printed.err[-4:]) == ("", "\r\x1b[K")


@pytest.mark.parametrize("option", ["--since=7", "--since=0s", "--since=9y", "--step=1h", "--until=yesterday"])
def test_a_bad_option_is_exit_2(server, option):
    with pytest.raises(SystemExit, match="2"):
        command(server.url, option)
