"""The stand-in over real HTTP(S) on loopback, with faults that tests inject."""

import json
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.push.standin import StandIn


@dataclass
class Fault:
    request: str  # how "METHOD /path" starts
    times: int = 1
    skip: int = 0
    status: int = 0  # answer this, and leave the stand-in out
    body: object = None  # text is sent as HTML
    headers: dict = field(default_factory=dict)
    before: Callable = lambda: None
    after: Callable = lambda: None  # between the work and the reply
    reply: str = "whole"  # or "lost" or "cut"


@dataclass
class Exchange:
    request: str
    headers: dict
    sent: object
    route: str | None = None  # None unless the stand-in answered
    status: int = 0
    answered: object = None


class Server(ThreadingHTTPServer):
    def __init__(self, release, sub_path="", certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.grafana = StandIn(release)
        self.sub_path = sub_path
        self.faults, self.log, self.crashes = [], [], []
        self.lock = threading.Lock()
        self.closing = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}{sub_path}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def inject(self, request, **how):
        self.faults.append(Fault(request, **how))

    def writes(self):
        return [exchange.request for exchange in self.log if not exchange.request.startswith("GET")]

    def take_fault(self, request):
        for fault in self.faults:
            if fault.times and request.startswith(fault.request):
                if not fault.skip:
                    fault.times -= 1
                    return fault
                fault.skip -= 1
        return Fault("")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except OSError:
            pass  # the client gave up or was killed, as the test intended
        except Exception as crash:
            self.server.crashes.append(crash)

    def log_message(self, *_):
        pass

    def _serve(self):
        server, parts = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        path = parts.path.removeprefix(f"{server.sub_path}/api")
        exchange = Exchange(f"{self.command} {path}", dict(self.headers), sent)
        with server.lock:
            server.log.append(exchange)
            fault = server.take_fault(exchange.request)
        fault.before()
        if fault.status:
            exchange.status, exchange.answered = fault.status, fault.body
        elif path == parts.path:
            exchange.status, exchange.answered = 404, "<html>Not found</html>"
        else:
            with server.lock:
                answer = server.grafana.answer(self.command, path, dict(parse_qsl(parts.query)), self.headers, sent)
            exchange.route, exchange.status, exchange.answered = answer
        fault.after()
        self.close_connection = fault.reply != "whole"
        if fault.reply != "lost":
            self._reply(exchange, fault)

    def _reply(self, exchange, fault):
        page = isinstance(exchange.answered, str)
        data = (exchange.answered if page else json.dumps(exchange.answered)).encode()
        self.send_response(exchange.status)
        headers = {"Content-Type": "text/html" if page else "application/json", "Content-Length": len(data)}
        for name, value in (headers | fault.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if fault.reply == "cut" else data)

    do_GET = do_POST = do_DELETE = _serve
