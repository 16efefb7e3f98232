"""Access to a real Prometheus through a proxy on loopback, which guards it or answers in its place."""

import base64
import json
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from dashgen.demo.client import request
from dashgen.demo.servers import free_port
from dashgen.demo.sim.sized import sized
from tests.doctor.asking import Diagnosis, run
from tests.support.prometheus import prometheus

SECRET = "hunter2-token"


@pytest.fixture(scope="module")
def upstream():
    with prometheus(sized(2, ["dcgm"], end=None, span=60)) as running:
        yield running


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dashgen.yaml").write_text("catalogs: {dcgm: {}}\n")
    for name in ("PROMETHEUS_TOKEN", "PROMETHEUS_USER", "PROMETHEUS_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")


@pytest.fixture
def proxy(upstream):
    """`answer(path)` gives a status, a body and headers, or None to pass the request on."""

    def start(answer=lambda path: None, certificate=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
                server.log.append((self.path.partition("?")[0], dict(self.headers)))
                forwarded = upstream.url + self.path.removeprefix("/sub")
                status, text, headers = answer(self.path) or (200, request(forwarded, body).decode(), {})
                with suppress(OSError):
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.log, server.url = [], f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}/sub"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def init(capsys, url, *options):
    status, out, error = run(capsys, "init", "-c", "-", "--prometheus", url, *options)
    assert SECRET not in out + error
    return status, out + error


def test_token_tenant_and_sub_path_on_every_request_and_only_reads(capsys, proxy, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_TOKEN", f"Bearer {SECRET}\n")
    front = proxy()
    status, out, _ = run(capsys, "doctor", "--prometheus", f"{front.url}/", "--tenant", "team-a", "--json")
    assert (status, list(Diagnosis(json.loads(out)).exporters), SECRET in out) == (0, ["dcgm"], False)
    assert {(sent["Authorization"], sent["X-Scope-OrgID"]) for _, sent in front.log} == {(f"Bearer {SECRET}", "team-a")}
    assert {path for path, _ in front.log} == {
        f"/sub/api/v1/{end}" for end in ("query", "label/__name__/values", "rules")
    }


@pytest.mark.parametrize("in_url", [True, False])
def test_basic_auth(capsys, proxy, monkeypatch, in_url):
    front = proxy()
    if not in_url:
        monkeypatch.setenv("PROMETHEUS_USER", "me")
        monkeypatch.setenv("PROMETHEUS_PASSWORD", SECRET)
    assert init(capsys, front.url.replace("//", f"//me:{SECRET}@") if in_url else front.url)[0] == 0
    assert front.log[0][1]["Authorization"] == "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()


@pytest.mark.parametrize(
    "page", ["/query", "/query/", "/query?g0.expr=up&g0.tab=table", "/graph?g0.expr=up", "/api/v1/query"]
)
def test_a_pasted_page_of_prometheus(capsys, upstream, page):
    status, text = init(capsys, upstream.url + page)
    assert (status, "dcgm: {}" in text) == (0, True), text


def test_a_sub_path_may_be_named_query(capsys, proxy, upstream):
    def answer(path):
        if not path.startswith("/sub/query/"):
            return (404, "not found", {})
        return (
            (200, request(upstream.url + path.removeprefix("/sub/query")).decode(), {})
            if "/label/" in path
            else (200, success({"result": []}), {})
        )

    front = proxy(answer)
    assert "found no exporter" in init(capsys, f"{front.url}/query")[1]
    assert all(path.startswith("/sub/query/api/v1/") for path, _ in front.log)


def test_a_private_ca(capsys, proxy):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *name, "-out", "ca.pem"], check=True, capture_output=True)
    front = proxy(certificate=("ca.pem", "key.pem"))
    status, text = init(capsys, front.url)
    assert (status, "--ca-file" in text, front.log) == (1, True, [])
    assert init(capsys, front.url, "--ca-file", "ca.pem")[0] == 0
    assert init(capsys, front.url, "--ca-file", "none.pem")[1].startswith("dashgen: --ca-file: cannot read")


def test_a_redirect_is_not_followed(capsys, proxy, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_TOKEN", SECRET)
    other = proxy()
    status, text = init(capsys, proxy(lambda _: (307, "", {"Location": f"{other.url}/login?t={SECRET}"})).url)
    assert (status, f"redirects to {other.url}/login," in text, other.log) == (1, True, [])


def success(data):
    return json.dumps({"status": "success", "data": data})


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, "<!doctype html><title>Sign in</title>", "a web page"),
        (404, "404 page not found", "sub-path"),
        (401, f"bad header: Bearer {SECRET}", "check PROMETHEUS_TOKEN"),
        (503, "<html>", "busy or failing"),
        (501, "Unsupported method", "does not answer as"),
        (422, '{"status": "error", "error": "too many samples"}', "too many samples"),
        (200, "", "does not answer as"),
        (200, "[" * 100_000, "does not answer as"),
        (200, success(7), "no query result"),
        (200, success({"result": [{"metric": {}, "value": []}]}), "without samples"),
        (200, success({"result": [{"metric": {"job": 1}, "value": [0, "1"]}]}), "not text"),
        (200, success({"result": []}), "did not list"),
    ],
    ids=range(12),
)
def test_each_bad_reply_has_its_message(capsys, proxy, monkeypatch, status, body, message):
    monkeypatch.setenv("PROMETHEUS_TOKEN", SECRET)
    got, text = init(capsys, proxy(lambda _: (status, body, {})).url)
    assert (got, message in text) == (1, True), text


def test_a_server_that_is_absent_silent_or_too_talkative(capsys, proxy, monkeypatch):
    assert "cannot reach" in init(capsys, f"http://127.0.0.1:{free_port()}")[1]
    released = threading.Event()
    assert "--timeout" in init(capsys, proxy(lambda _: released.wait(30) and None).url, "--timeout", "0.2")[1]
    released.set()
    monkeypatch.setattr("dashgen.doctor.client.MAX_REPLY_BYTES", 2**20)
    assert "sent over 1 MiB" in init(capsys, proxy(lambda _: (200, " " * 2**21, {})).url)[1]


def test_no_rules_api_and_a_partial_answer_are_findings_not_failures(capsys, proxy):
    def answer(path):
        if "/label/" in path:
            return (
                200,
                json.dumps({"status": "success", "data": ["DCGM_FI_DEV_SM_CLOCK"], "warnings": ["no store"]}),
                {},
            )
        return (404, "not found", {}) if "/rules" in path else None

    status, out, _ = run(capsys, "doctor", "--json", "--prometheus", proxy(answer).url)
    diagnosis = Diagnosis(json.loads(out))
    assert status == 0
    assert "HTTP 404" in diagnosis.text("rules-unknown")
    assert diagnosis.finding("partial-answer")["details"] == ["no store"]
    assert "rules-not-loaded" not in diagnosis.causes
