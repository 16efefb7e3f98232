"""A server on loopback that drips its reply, each byte well within the timeout."""

import socketserver
import ssl
import subprocess
import threading
from contextlib import ExitStack, closing, suppress

import pytest

from dashgen.demo.client import request
from dashgen.doctor.client import Client
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.site import GrafanaSettings
from dashgen.net.access import Access
from dashgen.net.client import Failure, HttpClient, RequestFailed
from dashgen.push.sync import push
from dashgen.push.transport import RetryPolicy

TIMEOUT = 0.2
DRIPS = 500  # 10 ms apart. A client without a deadline gets the whole reply, and so fails its test.
OK = b"HTTP/1.1 200 OK\r\n"
REPLIES = {  # the start, one drip, the end
    "headers": (OK + b"X-Slow: ", b"a", b"\r\nContent-Length: 0\r\n\r\n"),
    "sized body": (OK + b"Content-Length: %d\r\n\r\n" % DRIPS, b" ", b""),
    "chunked body": (OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n", b"0\r\n\r\n"),
    "body until close": (OK + b"Connection: close\r\n\r\n", b" ", b""),
}


@pytest.fixture
def dripping(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    over = threading.Event()

    def start(part="sized body", drips=DRIPS, certificate=None):
        first, drip, last = REPLIES[part]

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with suppress(OSError):
                    while self.request.recv(2**16):
                        self.request.sendall(first)
                        for _ in range(drips):
                            over.wait(0.01)
                            self.request.sendall(drip)
                        self.request.sendall(last)
                        if part == "body until close":
                            return

        server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return f"http{'s' if certificate else ''}://127.0.0.1:{server.server_address[1]}"

    with ExitStack() as stack:
        yield start
        over.set()


def failure_of(url, **options):
    with closing(HttpClient(Access(url), TIMEOUT, **options)) as http, pytest.raises(RequestFailed) as caught:
        http.request("GET", "/", max_bytes=2**20)
    return caught.value.failure


@pytest.mark.parametrize("part", REPLIES)
def test_the_timeout_bounds_the_whole_reply(dripping, part):
    assert failure_of(dripping(part)) is Failure.TIMEOUT


def test_it_does_over_tls_too(dripping, tmp_path):
    files = str(tmp_path / "ca.pem"), str(tmp_path / "key.pem")
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", files[1]]
    name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *name, "-out", files[0]], check=True, capture_output=True)
    assert failure_of(dripping(certificate=files), ca_file=files[0]) is Failure.TIMEOUT


@pytest.mark.parametrize("part", ["chunked body", "body until close"])
def test_slow_replies_within_the_timeout_arrive_whole(dripping, part):
    with closing(HttpClient(Access(dripping(part, drips=3)), 60)) as http:
        assert [http.request("GET", "/", max_bytes=3).body for _ in range(2)] == [b"   "] * 2


def test_push_retries_and_then_names_the_timeout(dripping):
    pauses = []
    with pytest.raises(DashgenError, match=r"after 4 tries: no answer within 0\.2 s"):
        push([], GrafanaSettings(), Access(dripping()), timeout=TIMEOUT, retry=RetryPolicy(sleep=pauses.append))
    assert pauses == [1, 2, 4]


def test_doctor_names_the_timeout(dripping):
    client = Client(Access(dripping()), timeout=TIMEOUT)
    with closing(client), pytest.raises(DashgenError, match=r"no whole answer within 0\.2 s"):
        client.get("rules")


def test_the_demo_names_the_timeout(dripping):
    with pytest.raises(DashgenError, match="did not answer: timed out"):
        request(dripping(), timeout=TIMEOUT)
