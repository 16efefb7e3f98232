"""A real Slurm cluster with made-up GPUs, and a real Prometheus that scrapes it as dashgen's scrape configs say.

Slurm listens on every address, so `observe` runs this file in namespaces of its own, with only a loopback interface.
Every daemon ends with that process.
"""

import getpass
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from dashgen.demo import servers
from dashgen.demo.rehearsal import with_short_waits
from tests.formats.building import NOTHING, built, loaded
from tests.support.prometheus import Prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

REPOSITORY = Path(__file__).parents[2]
SLURM = REPOSITORY / ".tools/slurm"
GPUS = {"gpu1": 8, "gpu2": 8, "gpu3": 8, "gpu4": 4, "cpu1": 0}
PARTITIONS = {"all": "ALL Default=YES", "h100": "gpu[1-3]"}
CONTROLLER_PORT, ACCOUNTING_PORT, DATABASE_PORT, FIRST_NODE_PORT = 6817, 6819, 3306, 7001
PATIENCE = 180  # seconds
STATS = ("GPUs", "GPUs allocated", "GPUs free", "Jobs running", "Jobs pending", "Nodes", "Nodes down", "Nodes drained")
_DAEMONS = {}


def observe(folder):
    """What Slurm's commands and our queries say, by stage: "busy", then "faults"."""
    assert SLURM.is_dir(), "Slurm is missing: run scripts/get-slurm.sh"
    as_user = ["--map-current-user", "--keep-caps"] if os.getuid() else []  # root's daemons must be able to set groups
    isolated = ["unshare", *as_user, "--net", "--uts", "--pid", "--mount-proc"]
    command = [*isolated, "--kill-child", sys.executable, "-m", "tests.exporters.slurm_cluster", str(folder)]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    logs = "".join(f"\n{log.name}:\n{log.read_text()[-1000:]}" for log in sorted(folder.glob("*.log")))
    assert done.returncode == 0, done.stderr + logs
    return json.loads(done.stdout)


def _run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _start(name, *command):
    with Path(f"{name}.log").open("wb") as log:
        _DAEMONS[name] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def _wait_for(what, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        stopped = [name for name, process in _DAEMONS.items() if process.poll() is not None]
        assert not stopped, f"{stopped} stopped"
        time.sleep(0.5)


def _wait_for_port(port):
    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    _wait_for(f"port {port}", listening)


def _write(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    Path(name).chmod(0o600)


def _configure(here, user):
    common = ("AuthType=auth/none", f"SlurmUser={user}", "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny")
    for index in range(max(GPUS.values())):
        Path(f"gpu{index}.device").symlink_to(os.devnull)
    files = {name: ",".join(f"{here}/gpu{index}.device" for index in range(gpus)) for name, gpus in GPUS.items()}
    _write("gres.conf", *(f"NodeName={name} Name=gpu File={each}" for name, each in files.items() if each))
    _write("cgroup.conf", "CgroupPlugin=disabled")
    _write(
        "slurmdbd.conf",
        *common,
        *("DbdHost=localhost", f"DbdPort={ACCOUNTING_PORT}", f"PidFile={here}/dbd.pid"),
        *("StorageType=accounting_storage/mysql", "StorageHost=127.0.0.1", f"StoragePort={DATABASE_PORT}"),
    )
    _write(
        "slurm.conf",
        *common,
        *("ClusterName=lab", "SlurmctldHost=localhost", f"SlurmctldPort={CONTROLLER_PORT}"),
        *("MetricsType=metrics/openmetrics", "CredType=cred/none", "ProctrackType=proctrack/pgid"),
        *(f"SlurmdUser={user}", "SlurmdParameters=config_overrides", "DefMemPerCPU=4000", "GresTypes=gpu"),
        *(f"StateSaveLocation={here}/state", f"SlurmctldPidFile={here}/ctld.pid"),
        *(f"SlurmdPidFile={here}/%n.pid", f"SlurmdSpoolDir={here}/spool-%n"),
        *("AccountingStorageType=accounting_storage/slurmdbd", f"AccountingStoragePort={ACCOUNTING_PORT}"),
        "AccountingStorageTRES=gres/gpu",
        *(
            f"NodeName={name} NodeHostname=localhost Port={port} CPUs=64 RealMemory=512000"
            + (f" Gres=gpu:{gpus}" if gpus else "")
            for port, (name, gpus) in enumerate(GPUS.items(), FIRST_NODE_PORT)
        ),
        *(f"PartitionName={name} Nodes={nodes}" for name, nodes in PARTITIONS.items()),
    )
    for name in ("db", "state", *(f"spool-{node}" for node in GPUS)):
        Path(name).mkdir()


def _start_slurm(here):
    user = getpass.getuser()
    os.environ |= {"SLURM_CONF": f"{here}/slurm.conf", "PATH": f"{os.environ['PATH']}:/usr/sbin"}
    _run("ip", "link", "set", "lo", "up")
    _run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # with 127.0.0.1 alone, Slurm resolves no name
    socket.sethostname("localhost")
    _run("mount", "-t", "overlay", "overlay", "-o", f"lowerdir={SLURM}/usr:/usr", "/usr")
    _configure(here, user)
    database = [f"--user={user}", f"--datadir={here}/db", "--socket=db.sock", "--bind-address=127.0.0.1"]
    database += [f"--port={DATABASE_PORT}", "--skip-grant-tables", "--innodb-snapshot-isolation=OFF"]
    _start("database", "mariadbd", "--no-defaults", *database)
    _wait_for_port(DATABASE_PORT)
    _start("slurmdbd", "slurmdbd", "-D")
    _wait_for_port(ACCOUNTING_PORT)
    _start("slurmctld", "slurmctld-wlm", "-D")
    _wait_for_port(CONTROLLER_PORT)
    for node in GPUS:
        _start(node, "slurmd-wlm", "-D", "-N", node, "-d", "/usr/sbin/slurmstepd-wlm")
    _wait_for(
        "idle nodes", lambda: _run("sinfo", "-h", "-p", "all", "-t", "idle", "-o", "%D").strip() == str(len(GPUS))
    )


def _submit(*options):
    _run("sbatch", "-o", os.devnull, *options, "--wrap", "sleep 3600")


def _jobs(state):
    return len(_run("squeue", "-h", "--array", "-t", state).splitlines())


def _prometheus_config(documents):
    scrape = dict.fromkeys(("slurmctld", "slurmctld-owners"), {"hosts": ["127.0.0.1"], "interval": "2s"})  # noqa: RUF024
    rendered = built(NOTHING, outputs=["scrape-configs"], catalogs={"slurm": {}}, scrape=scrape)
    servers.write_yaml(Path("rules.yaml"), {"groups": with_short_waits(rule_groups(documents), 2)})
    return loaded(rendered, "scrape-configs")["scrape_configs"] | {"rule_files": [str(Path("rules.yaml").resolve())]}


def _now(url):
    return Prometheus(url, 0, time.time(), 2)


def _alerts(url):
    return sorted(alert["metric"]["alertname"] for alert in _now(url).query('ALERTS{severity!="info"}'))


def _stage(url, documents):
    began = time.time()
    fresh = f"count(up == 1 and timestamp(up) > {began}) == 5"
    _wait_for("all five endpoints", lambda: _now(url).query(fresh))
    _wait_for("the rules", lambda: _now(url).query(f"dashgen:slurm_cluster:last_seen > {began + 15}"))
    _wait_for("the alerts' waits", lambda: not _now(url).query('ALERTS{alertstate="pending", severity!="info"}'))

    def panel(page, title, **options):
        return shown(_now(url), dashboard(documents, page), title, **options)

    nodes = _run("sinfo", "-h", "-N", "-O", "NodeList:20,Partition:20,StateLong:20,Gres:40,GresUsed:60")
    return {
        "sinfo": [line.split() for line in nodes.splitlines()],
        "squeue": {state: _jobs(state) for state in ("running", "pending")},
        "stats": {title: panel("slurm", title) for title in STATS},
        "partition GPUs": panel("slurm", "Partitions", column=1, by=("partition",)),
        "on offer": panel("slurm", "Nodes with unallocated GPUs", by=("node",)),
        "user GPUs": panel("slurm-jobs", "By user", column=1, by=("user",)),
        "alerts": _alerts(url),
    }


def main(here):
    documents = build(only("slurm"))
    os.chdir(here)
    config = _prometheus_config(documents)
    _start_slurm(here)
    _submit("-w", "gpu1", "--gres=gpu:8")
    _submit("-w", "gpu2", "--gres=gpu:3", "-p", "h100")
    _submit("-w", "gpu1", "--gres=gpu:1", "--array=1-3")
    _submit("--hold")
    _wait_for("two running jobs", lambda: _jobs("running") == 2)
    with servers.prometheus(here / "prometheus", config=config) as server:
        seen = {"version": _run("sinfo", "--version"), "busy": _stage(server.url, documents)}
        _run("scontrol", "update", "nodename=gpu3", "state=down", "reason=test")
        _run("scontrol", "update", "nodename=gpu4", "state=drain", "reason=test")
        print(json.dumps(seen | {"faults": _stage(server.url, documents)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
