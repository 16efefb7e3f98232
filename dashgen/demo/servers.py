"""Starts Prometheus and Alertmanager on loopback, and stops them again."""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from dashgen.demo.client import request
from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError

LOOPBACK = "127.0.0.1"
START_SECONDS = 90
# Prometheus takes samples up to half a block older than its newest, so this allows 30 days of backfill.
BLOCK = "60d"


@dataclass(frozen=True)
class Program:
    title: str
    commands: tuple[str, ...]
    install: str

    def find(self) -> str | None:
        return next(filter(None, map(shutil.which, self.commands)), None)

    def require(self) -> str:
        if path := self.find():
            return path
        raise DashgenError(f"{self.title} is not on PATH. {self.install}")


PROMETHEUS = Program(
    "Prometheus",
    ("prometheus",),
    "Install it with `sudo apt install prometheus` or `brew install prometheus`, "
    "or from https://prometheus.io/download/",
)
ALERTMANAGER = Program(
    "Alertmanager",
    ("alertmanager", "prometheus-alertmanager"),
    "Install it with `sudo apt install prometheus-alertmanager`, or from https://prometheus.io/download/",
)


@dataclass(frozen=True)
class RunningServer:
    program: Program
    url: str
    process: subprocess.Popen[bytes]
    folder: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            log = (self.folder / "log").read_text(errors="replace").strip().splitlines()[-5:]
            raise DashgenError(
                "\n  ".join([f"{self.program.title} stopped with status {self.process.returncode}:", *log])
            )

    def reconfigure(self, config: Json) -> None:
        write_yaml(self.folder / "config.yaml", config)
        request(f"{self.url}/-/reload", b"")


def write_yaml(path: Path, content: object) -> None:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)  # the rules are written again at each fault
    path.write_text(yaml.dump(content, Dumper=dumper, sort_keys=False), encoding="utf-8")


def free_port(wanted: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, wanted))
        except OSError as error:
            raise DashgenError(
                f"cannot listen on {LOOPBACK}:{wanted}: {error.strerror}. Choose another port."
            ) from None
        return int(probe.getsockname()[1])


def prometheus(
    folder: Path, port: int = 0, flags: Sequence[str] = (), config: Json | None = None, block: str = BLOCK
) -> AbstractContextManager[RunningServer]:
    """A Prometheus that takes remote writes. Without a `config` it scrapes nothing until it is reconfigured."""
    own = [
        f"--storage.tsdb.path={folder / 'data'}",
        f"--storage.tsdb.min-block-duration={block}",
        f"--storage.tsdb.max-block-duration={block}",
        "--storage.tsdb.retention.time=10y",
        "--web.enable-remote-write-receiver",
        "--web.enable-lifecycle",
    ]
    return _serve(PROMETHEUS, folder, config or {}, port, [*own, *flags])


def alertmanager(folder: Path, config: Json, port: int = 0) -> AbstractContextManager[RunningServer]:
    # An empty cluster address stops it from listening for peers on every interface.
    return _serve(
        ALERTMANAGER, folder, config, port, [f"--storage.path={folder / 'data'}", "--cluster.listen-address="]
    )


@contextmanager
def _serve(program: Program, folder: Path, config: Json, port: int, flags: Sequence[str]) -> Iterator[RunningServer]:
    command, address = program.require(), f"{LOOPBACK}:{free_port(port)}"
    folder.mkdir(parents=True, exist_ok=True)
    write_yaml(folder / "config.yaml", config)
    arguments = [command, f"--config.file={folder / 'config.yaml'}", f"--web.listen-address={address}"]
    arguments += [f"--web.external-url=http://{address}", *flags]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder)
    try:
        server = RunningServer(program, f"http://{address}", process, folder)
        _wait_until_ready(server)
        yield server
    finally:
        process.kill()  # its data is thrown away, so there is nothing to shut down gently for
        process.wait()


def _wait_until_ready(server: RunningServer) -> None:
    deadline = time.monotonic() + START_SECONDS
    while True:
        server.check()
        try:
            request(f"{server.url}/-/ready", timeout=5)
        except DashgenError as error:
            if time.monotonic() > deadline:
                raise DashgenError(f"{server.program.title} was not ready after {START_SECONDS} s: {error}") from None
            time.sleep(0.05)
        else:
            return
