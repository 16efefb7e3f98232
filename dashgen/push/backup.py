"""Keep the server's copy of a dashboard before --force replaces it."""

import hashlib
import json
import os
import re
import tempfile
from pathlib import Path

from dashgen.push.errors import GrafanaRefused
from dashgen.push.grafana import StoredDashboard


def save_copy(stored: StoredDashboard, folder: Path) -> Path:
    """The file is ready for Grafana's import page. Its name holds a hash, so no other backup is overwritten."""
    data = (json.dumps({**stored.model, "id": None}, indent=2, sort_keys=True) + "\n").encode()
    name = re.sub(r"[^\w-]", "_", stored.uid, flags=re.ASCII)[:40]
    path = folder / f"{name}-v{stored.version}-{hashlib.sha256(data).hexdigest()[:12]}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
            partial = Path(scratch, path.name)
            with partial.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
    except OSError as error:
        raise GrafanaRefused(
            f"cannot save a copy of {stored.uid} in {folder} ({error.strerror}), so it was not replaced: "
            "push from a folder where that can be written"
        ) from None
    return path
