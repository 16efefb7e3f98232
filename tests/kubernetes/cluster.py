"""A real kube-apiserver and etcd on loopback."""

import secrets
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from dashgen.demo.servers import LOOPBACK, free_port


@dataclass(frozen=True)
class Cluster:
    url: str
    token: str
    folder: Path

    @property
    def ca_file(self):
        return str(self.folder / "certs/apiserver.crt")

    def run(self, *arguments, text=None):
        access = [f"--server={self.url}", f"--certificate-authority={self.ca_file}", f"--token={self.token}"]
        command = ["kubectl", "--kubeconfig=/dev/null", f"--cache-dir={self.folder / 'cache'}", *access]
        return subprocess.run([*command, *map(str, arguments)], input=text, capture_output=True, encoding="utf-8")

    def kubectl(self, *arguments, text=None):
        done = self.run(*arguments, text=text)
        assert done.returncode == 0, done.stderr[:2000]
        return done.stdout


@contextmanager
def running(folder, program, flags):
    with (folder / f"{program}.log").open("wb") as log:
        arguments = [program, *(f"--{name}={value}" for name, value in flags.items())]
        process = subprocess.Popen(arguments, cwd=folder, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def cluster(folder):
    clients, peers = (f"http://{LOOPBACK}:{free_port()}" for _ in range(2))
    port = free_port()
    server = Cluster(f"https://{LOOPBACK}:{port}", secrets.token_hex(), folder)
    (folder / "tokens.csv").write_text(f"{server.token},tester,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key", "2048"], check=True, capture_output=True)
    etcd = {
        "data-dir": "etcd",
        "listen-client-urls": clients,
        "advertise-client-urls": clients,
        "listen-peer-urls": peers,
        "initial-advertise-peer-urls": peers,
        "initial-cluster": f"default={peers}",
    }
    apiserver = {
        "etcd-servers": clients,
        "bind-address": LOOPBACK,
        "advertise-address": LOOPBACK,
        "external-hostname": LOOPBACK,
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": "certs",
        "token-auth-file": "tokens.csv",
        "authorization-mode": "RBAC",
        "allow-privileged": "true",
        "disable-admission-plugins": "ServiceAccount",  # no controller runs to make the default accounts
        "service-cluster-ip-range": "127.0.0.0/24",
        "service-account-issuer": server.url,
        "service-account-key-file": "accounts.key",
        "service-account-signing-key-file": "accounts.key",
    }
    with ExitStack() as stack:
        stack.enter_context(running(folder, "etcd", etcd))
        process = stack.enter_context(running(folder, "kube-apiserver", apiserver))
        deadline = time.monotonic() + 180
        while server.run("get", "--raw", "/readyz").returncode:
            log = (folder / "kube-apiserver.log").read_text()[-2000:]
            assert process.poll() is None and time.monotonic() < deadline, log
            time.sleep(0.5)
        yield server
