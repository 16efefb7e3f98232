"""A made-up /sys/class/infiniband, and the real node_exporter reading it."""

import shutil
import subprocess
from contextlib import contextmanager

from dashgen.demo.servers import LOOPBACK, Program, free_port

NODE_EXPORTER = Program("node_exporter", ("prometheus-node-exporter", "node_exporter"), "Run `make test-exporters`.")
COUNTERS = ("link_downed", "symbol_error", "port_xmit_data", "local_link_integrity_errors")


class Tree:
    """Each adapter has one port."""

    def __init__(self, root):
        self.root, self._adapters = root, root / "class" / "infiniband"

    def add(self, name, gigabits=400, hca_type="MT4129", cabled=True):
        """It is built aside and moved in, since one missing file fails the whole collector."""
        folder = self.root / name
        (folder / "ports/1/counters").mkdir(parents=True)
        (folder / "ports/1/hw_counters").mkdir()
        files = {"fw_ver": "28.41.1000", "board_id": "MT_0000000838", "hca_type": hca_type}
        files |= {"ports/1/link_layer": "InfiniBand", "ports/1/rate": f"{gigabits} Gb/sec (4X NDR)"}
        files |= {"ports/1/state": "4: ACTIVE" if cabled else "1: DOWN"}
        files |= {"ports/1/phys_state": "5: LinkUp" if cabled else "2: Polling"}
        files |= {f"ports/1/counters/{counter}": "0" for counter in COUNTERS}
        for file, text in files.items():
            (folder / file).write_text(f"{text}\n")
        self._adapters.mkdir(parents=True, exist_ok=True)
        folder.rename(self._adapters / name)

    def write(self, name, file, text):
        """By renaming, so that no scrape reads half a file."""
        (self.root / "next").write_text(f"{text}\n")
        (self.root / "next").replace(self._adapters / name / "ports/1" / file)

    def unplug(self, name):
        self.write(name, "state", "1: DOWN")
        self.write(name, "phys_state", "2: Polling")
        self.write(name, "rate", "10 Gb/sec (4X SDR)")

    def remove(self, name):
        shutil.rmtree((self._adapters / name).rename(self.root / "removed"))

    def read(self, file):
        """The file's text, by adapter."""
        return {each.name: (each / "ports/1" / file).read_text().strip() for each in self._adapters.iterdir()}


@contextmanager
def node_exporter(tree):
    """Gives its address. It may need a moment to answer there."""
    address = f"{LOOPBACK}:{free_port()}"
    flags = [f"--web.listen-address={address}", f"--path.sysfs={tree.root}", "--web.disable-exporter-metrics"]
    flags += ["--collector.disable-defaults", "--collector.infiniband", "--collector.uname"]
    with (tree.root / "log").open("wb") as log:
        process = subprocess.Popen([NODE_EXPORTER.require(), *flags], stdout=log, stderr=log)
    try:
        yield address
    finally:
        process.kill()
        process.wait()
